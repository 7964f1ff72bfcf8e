"""Questions on logistic regression, on networks, and on training them."""

import numpy as np
from numpy.random import RandomState

from course.bank.typeset import factor, number, table, terms, vector
from grader.problem.short import Blank, Posed, Slip, short_question

SIGMOID = {-2: 0.1192, -1: 0.2689, 0: 0.5, 1: 0.7311, 2: 0.8808}


@short_question(
    section="2.8",
    minutes=7,
    points=4,
    answer={"w": Blank("the new $w_1$ and $w_2$", count=2), "b": Blank("the new $b$")},
)
def one_step_of_descent(rng: RandomState) -> Posed:
    """A step of logistic regression."""
    y, rate = np.array([1, 0]), 0.5
    while True:
        w, b, X = rng.choice([-1, 1], 2), rng.choice([-1, 1]), rng.choice([-2, -1, 1, 2, 3], (2, 2))
        t = X @ w + b
        if abs(t).max() <= 2 and t.sum() and t[0] != t[1] and np.count_nonzero(t) == 1:
            errors = np.array([SIGMOID[score] for score in t]) - y
            dw, db = errors @ X / 2, errors.mean()
            if abs(w - rate * dw).min() > 0.05:
                break
    return Posed(
        rf"Logistic regression gives $p = \sigma(w \cdot x + b)$, and now has $w = {vector(w)}$ and "
        f"$b = {b}$. The training set is ${vector(X[0])}$ with the label $y = 1$, and ${vector(X[1])}$ with "
        "$y = 0$. A sample's loss has the derivative $p - y$ with respect to its score. Take one step of "
        f"gradient descent on the *mean* loss, with the learning rate {rate}.\n\n"
        + table({"$t$": list(SIGMOID), r"$\sigma(t)$": list(SIGMOID.values())}),
        steps=[
            f"The scores are ${vector(t)}$, so the errors $p - y$ are ${vector(errors)}$.",
            "The gradient for $w$ is the mean of error times sample: "
            rf"$[{number(errors[0])}\,{vector(X[0])} + {number(errors[1])}\,{vector(X[1])}]/2 = "
            f"{vector(dw)}$.",
            f"The gradient for $b$ is the mean error, ${number(db)}$.",
            f"Subtract {rate} times each: $w = {vector((w - rate * dw).round(2))}$ and "
            f"$b = {number(b - rate * db, 2)}$.",
        ],
        answer={"w": w - rate * dw, "b": b - rate * db},
        slips=[
            Slip({"w": w + rate * dw}, "the step goes along the gradient, and not against it"),
            Slip({"w": w - 2 * rate * dw}, "the samples' gradients are added, and not averaged"),
            Slip({"b": b}, "the bias is not trained"),
        ],
        given={"w": w, "b": b, "X": X, "y": y, "rate": rate},
    )


@short_question(
    section="2.8",
    minutes=4,
    points=3,
    answer={
        "w": Blank("the four new weights", count=4),
        "kept": Blank("the number of features still in use", "whole"),
    },
)
def shrinking_four_weights(rng: RandomState) -> Posed:
    """A round of descent with an L1 penalty."""
    rate, penalty = 0.5, rng.choice([0.2, 0.4])
    while True:
        w, gradient = rng.randint(-6, 7, 4) / 10, rng.choice([-7, -5, -3, -1, 1, 3, 5, 7], 4) / 10
        stepped = w - rate * gradient
        shrunk = stepped - stepped.clip(-rate * penalty, rate * penalty)
        if shrunk.min() < 0 < shrunk.max() and not shrunk.all():
            break
    return Posed(
        rf"A classifier is trained on the cross-entropy plus $\lambda \sum_j |w_j|$, with $\lambda = "
        rf"{penalty}$ and the learning rate $\eta = {rate}$. Its weights are ${vector(w)}$, and the gradient "
        f"of the cross-entropy alone is ${vector(gradient)}$. Do one round: the usual step of descent on "
        "the cross-entropy, and then the penalty's shrinking step, which stops at zero. How many features "
        "does the classifier still use?",
        steps=[
            rf"The usual step subtracts $\eta$ times the gradient, and gives ${vector(stepped)}$.",
            rf"Shrinking moves each weight $\eta\lambda = {number(rate * penalty)}$ towards zero, but not "
            f"past it: ${vector(shrunk)}$.",
            f"A feature whose weight is 0 has no effect, so {np.count_nonzero(shrunk)} are in use.",
        ],
        answer={"w": shrunk, "kept": np.count_nonzero(shrunk)},
        slips=[
            Slip({"w": stepped - rate * penalty * np.sign(stepped)}, "a small weight jumps over zero"),
            Slip({"w": stepped - stepped.clip(-penalty, penalty)}, r"the weights shrink by all of $\lambda$"),
            Slip({"w": shrunk.clip(0)}, "negative weights are set to zero too"),
        ],
        given={"w": w, "gradient": gradient, "rate": rate, "penalty": penalty},
    )


@short_question(
    section="2.9",
    minutes=4,
    points=3,
    answer={
        "weights": Blank("the number of weights", "whole"),
        "biases": Blank("the number of biases", "whole"),
        "more": Blank("the parameters that the extra neuron adds", "whole"),
    },
)
def count_of_weights(rng: RandomState) -> Posed:
    """The size of a network."""
    side, first, second = rng.randint(4, 10), rng.choice([20, 30, 40]), rng.choice([8, 10, 12, 15])
    classes, inputs = rng.randint(3, 8), side * side
    products = [inputs * first, first * second, second * classes]
    biases = first + second + classes
    return Posed(
        rf"A network sorts grey pictures of ${side}\times{side}$ pixels into {classes} classes, with an "
        f"output neuron for each. It has two hidden layers, of {first} and then {second} neurons. Every "
        "neuron has a bias, and is joined to everything in the layer before. Count its weights and its "
        "biases. How many parameters does one more neuron in the first hidden layer add?",
        steps=[
            rf"There are {inputs} inputs, so the weights number ${inputs} \cdot {first} + {first} \cdot "
            rf"{second} + {second} \cdot {classes} = {sum(products)}$.",
            f"The inputs are no neurons, so there are ${terms([first, second, classes])} = {biases}$ biases.",
            f"The new neuron brings {inputs} weights in, a bias, and {second} weights out: "
            f"{inputs + 1 + second} in all.",
        ],
        answer={"weights": sum(products), "biases": biases, "more": inputs + 1 + second},
        slips=[
            Slip({"weights": sum(products[:2])}, "the output layer is left out"),
            Slip({"biases": biases + inputs}, "the inputs get biases too"),
            Slip({"more": inputs + 1}, "the weights that leave the new neuron are forgotten"),
        ],
        given={"sizes": [inputs, first, second, classes]},
    )


@short_question(
    section="2.10",
    minutes=7,
    points=4,
    answer={
        "output": Blank(r"$\partial E / \partial v$", decimals=4),
        "hidden": Blank(r"$\partial E / \partial u$", decimals=4),
        "u": Blank("the new $u$", decimals=3),
    },
)
def one_step_of_backpropagation(rng: RandomState) -> Posed:
    """Blame along a chain of two neurons."""
    x, u, v = rng.choice([2, 3, 5]), rng.choice([-1, 1]), rng.choice([-4, -2, 2, 4])
    a, y = rng.choice([0.2, 0.4, 0.6, 0.8], 2, replace=False)
    d, rate = 0.9 if y < 0.5 else 0.1, 0.5
    last = (y - d) * y * (1 - y)
    first = last * v * a * (1 - a)
    return Posed(
        r"A network is a chain of two neurons, $a = \sigma(u x + b_1)$ and $y = \sigma(v a + b_2)$, with the "
        rf"weights $u = {u}$ and $v = {v}$. For the input $x = {x}$, the forward pass gave $a = {a}$ and "
        rf"$y = {y}$. The target is $d = {d}$, the error is $E = \tfrac12 (d - y)^2$, and "
        r"$\sigma' = \sigma\,(1 - \sigma)$. Find the derivatives of $E$ with respect to both weights, and "
        f"$u$ after one step of descent with the learning rate {rate}.",
        steps=[
            rf"At the output, $\delta_2 = (y - d)\,y\,(1 - y) = {number(y - d)} \cdot {number(y * (1 - y))} "
            f"= {number(last)}$.",
            rf"The weight $v$ carried $a$, so $\partial E / \partial v = a\,\delta_2 = {number(a * last)}$.",
            rf"One neuron back, $\delta_1 = v\,\delta_2\,a\,(1 - a) = {v} \cdot {factor(last)} \cdot "
            rf"{number(a * (1 - a))} = {number(first, 5)}$, so $\partial E / \partial u = x\,\delta_1 = "
            f"{number(x * first)}$.",
            rf"The new $u$ is ${u} - {rate} \cdot {factor(x * first)} = {number(u - rate * x * first, 3)}$.",
        ],
        answer={"output": a * last, "hidden": x * first, "u": u - rate * x * first},
        slips=[
            Slip({"output": -a * last}, "the error's derivative is taken as $d - y$"),
            Slip({"output": a * (y - d)}, "the output sigmoid's slope is left out"),
            Slip({"hidden": x * last * v}, "the hidden sigmoid's slope is left out"),
            Slip({"hidden": x * first / v}, "the blame is not multiplied by $v$ on its way back"),
            Slip({"u": u + rate * x * first}, "the step goes along the gradient, and not against it"),
        ],
        given={"x": x, "u": u, "v": v, "a": a, "y": y, "d": d, "rate": rate},
    )


@short_question(
    section="2.11",
    minutes=3,
    points=3,
    answer={
        "last": Blank("the last epoch that is run", "whole"),
        "kept": Blank("the epoch whose weights are kept", "whole"),
        "report": Blank("the error to report for new data, in per cent", "whole"),
    },
)
def when_to_stop(rng: RandomState) -> Posed:
    """Early stopping from a table."""
    patience, kept = rng.randint(2, 4), rng.randint(3, 6)
    last, record = kept + patience, rng.randint(14, 22)
    validation = record + rng.randint(1, 5, 10)
    validation[:kept] = record + np.cumsum(rng.randint(2, 5, kept))[::-1]
    # A bump on the way down, which patience outlasts, and a better epoch that is never reached.
    bump = rng.randint(1, kept)
    validation[bump], validation[kept], validation[9] = validation[bump - 1] + 1, record, record - 1
    training, test = (
        record + 4 - np.cumsum(rng.randint(1, 3, 10)) * 3 // 4,
        validation + rng.randint(1, 4, 10),
    )
    return Posed(
        "The table has a network's errors, in per cent, as they would be if it trained to the end. Early "
        f"stopping ends the training as soon as {patience} epochs in a row have brought no new lowest error "
        "on the set that it should watch. When does it stop, and which weights does it keep? Which error "
        "should be reported for them?\n\n"
        + table({"epoch": range(10), "training": training, "validation": validation, "test": test}),
        steps=[
            f"It watches the validation error. The rise at epoch {bump} lasts only one epoch, but after "
            f"epoch {kept} come {patience} without a record, so epoch {last} is the last.",
            f"It keeps the best so far, epoch {kept}, and never sees epoch 9.",
            f"The validation set has made a choice, so we report that epoch's test error, {test[kept]}%.",
        ],
        answer={"last": last, "kept": kept, "report": test[kept]},
        slips=[
            Slip({"kept": last}, "the last weights are kept, and not the best"),
            Slip({"kept": 9}, "an epoch after the stop is considered"),
            Slip({"report": record}, "the validation error is reported"),
        ],
        given={"validation": validation, "test": test, "patience": patience},
    )
