"""Questions on principal components, and on the layers of a convolutional network."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import RandomState

from course.bank.typeset import ABCD, factor, matrix, number, terms, vector
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="5.5",
    minutes=6,
    points=3,
    answer={
        "variances": Blank("the variances along $u$ and along $v$", "whole", count=2),
        "kept": Blank("the share of the variance that is kept, from 0 to 1"),
        "rebuilt": Blank("the rebuilt sample", count=2, decimals=1),
    },
)
def keep_one_component(rng: RandomState) -> Posed:
    """Rebuilding a sample from one component."""
    u = rng.permutation([0.6, 0.8])
    v = np.array([-u[1], u[0]])
    small = rng.randint(2, 16)
    variances = rng.permutation([small, small + 25 * rng.randint(1, 3)])
    C = (variances[0] * np.outer(u, u) + variances[1] * np.outer(v, v)).round()
    name, first, second = ("u", u, v) if variances[0] > variances[1] else ("v", v, u)
    mean, along, across = rng.randint(9, 15, 2), rng.choice([-10, -5, 5, 10]), rng.choice([-5, 5])
    x = (mean + along * first + across * second).round()
    kept, rebuilt = variances.max() / variances.sum(), mean + along * first
    return Posed(
        rf"Some samples have the mean $\mu = {vector(mean)}$ and the covariance matrix $C = {matrix(C)}$. "
        f"Its eigenvectors are $u = {vector(u)}$ and $v = {vector(v)}$. Find the variance along each. You "
        "keep only the first principal component. What share of the variance is that, and what becomes of "
        f"the sample $x = {vector(x)}$ when it is rebuilt from its one number?",
        steps=[
            f"$Cu = {vector(C @ u)} = {variances[0]}u$ and $Cv = {vector(C @ v)} = {variances[1]}v$. "
            "These eigenvalues are the variances.",
            f"The first component is ${name}$, with the larger one. "
            f"It keeps ${variances.max()}/{variances.sum()} = {kept:.2f}$.",
            rf"The position of $x - \mu = {vector(x - mean)}$ along ${name}$ is ${along}$. "
            rf"So it is rebuilt as $\mu + {factor(along)}{name} = {vector(rebuilt)}$.",
        ],
        answer={"variances": variances, "kept": kept, "rebuilt": rebuilt},
        slips=[
            Slip({"variances": np.diag(C)}, "the variances of the two features are read off the diagonal"),
            Slip({"rebuilt": along * first}, "the mean is not added back"),
            Slip({"rebuilt": (x @ first) * first}, "the mean is neither subtracted nor added back"),
            Slip({"rebuilt": mean + across * second}, "the component with less variance is kept"),
        ],
        given={"C": C, "u": u, "v": v, "mean": mean, "x": x},
    )


@short_question(
    section="5.6",
    minutes=7,
    points=4,
    answer={
        "sums": Blank("the feature map", "whole", count=4),
        "dw": Blank("the gradient with respect to $w$", "whole", count=2),
        "dx": Blank("the gradient with respect to $x$", "whole", count=5),
    },
)
def blame_through_two_layers(rng: RandomState) -> Posed:
    """Forwards and backwards through a filter and pooling."""
    while True:
        x, b = rng.randint(0, 5, 5), rng.randint(1, 4)
        w, blame = (rng.choice([1, 2, 3], 2, replace=False) * rng.permutation([1, -1]) for _ in range(2))
        sums = b + w[0] * x[:-1] + w[1] * x[1:]
        if sums[0] != sums[1] and sums[2] != sums[3]:
            break
    i, j = winners = sums.reshape(2, 2).argmax(axis=1) + np.array([0, 2])
    delta = np.zeros(4, dtype=int)
    delta[winners] = blame
    dw, dx = np.array([delta @ x[:-1], delta @ x[1:]]), np.convolve(delta, w)
    return Posed(
        f"A row of pixels $x = {vector(x)}$ meets the filter $w = {vector(w)}$ with the bias $b = {b}$. The "
        r"feature map is $m[i] = b + w[0]\,x[i] + w[1]\,x[i + 1]$, for $i = 0$ to 3. Max pooling then keeps "
        "the larger of $m[0]$ and $m[1]$, and the larger of $m[2]$ and $m[3]$. There is no ReLU. The loss's "
        f"gradient with respect to these two outputs is ${vector(blame)}$. Work out the map, and send the "
        "gradient back to $w$ and to $x$.",
        steps=[
            f"The map is $m = {vector(sums)}$.",
            f"The winners $m[{i}]$ and $m[{j}]$ take the whole gradient, "
            rf"so the map's is $\delta = {vector(delta)}$.",
            rf"For $w$, add the winners' windows, each times its $\delta$: ${blame[0]} \cdot "
            rf"{vector(x[i : i + 2])} + {factor(blame[1])} \cdot {vector(x[j : j + 2])} = {vector(dw)}$.",
            rf"For $x$, each winner stamps $\delta w$ on its window: ${vector(blame[0] * w)}$ "
            rf"from pixel {i}, "
            f"and ${vector(blame[1] * w)}$ from pixel {j}. Together they give ${vector(dx)}$.",
        ],
        answer={"sums": sums, "dw": dw, "dx": dx},
        slips=[
            Slip({"sums": b + np.convolve(x, w, "valid")}, "the filter is flipped"),
            Slip({"sums": sums - b}, "the bias is left out"),
            Slip({"dx": np.convolve(delta, w[::-1])}, "the filter is stamped back to front"),
            Slip({"dx": np.convolve(blame.repeat(2), w)}, "the losers of the pooling get the gradient too"),
        ],
        given={"x": x, "w": w, "b": b, "blame": blame},
    )


@short_question(
    section="5.6",
    minutes=4,
    points=3,
    answer={
        "loss": Blank("the loss"),
        "gradient": Blank("its gradient with respect to the three scores", count=3),
    },
)
def loss_of_three_scores(rng: RandomState) -> Posed:
    """Softmax and cross-entropy."""
    pair = rng.choice(np.arange(2, 9), 2, replace=False)
    powers, label, shift = rng.permutation([*pair, 20 - pair.sum()]), rng.randint(3), 100 * rng.randint(5, 10)
    p, target = powers / 20, np.eye(3)[label]
    scores = r",\ ".join(rf"{shift} + \ln {power}" for power in powers)
    return Posed(
        f"For one sample a network gives the classes 0, 1 and 2 the scores $({scores})$. The true class is "
        f"{label}. Softmax turns the scores into probabilities. Give the cross-entropy loss, "
        "with the natural "
        "logarithm, and its gradient.",
        steps=[
            f"The common factor $e^{{{shift}}}$ cancels, so $p = {vector(powers)}/20 = {vector(p)}$.",
            rf"The loss is $-\ln {number(p[label])} = {-np.log(p[label]):.2f}$.",
            f"The gradient is $p$ minus the one-hot target ${vector(target)}$, which is "
            f"${vector(p - target)}$.",
        ],
        answer={"loss": -np.log(p[label]), "gradient": p - target},
        slips=[
            Slip({"loss": -np.log10(p[label])}, "the logarithm has the base 10"),
            Slip({"loss": -np.log(p.max())}, "the largest probability is used, and not the true class's"),
            Slip({"gradient": target - p}, "the direction of descent is given, which is minus the gradient"),
        ],
        given={"scores": shift + np.log(powers), "label": label},
    )


@short_question(
    section="5.7",
    minutes=4,
    points=3,
    answer={
        "filters": Blank("the parameters of the convolutional layer", "whole"),
        "features": Blank("the inputs of the dense layer", "whole"),
        "dense": Blank("the parameters of the dense layer", "whole"),
    },
)
def size_of_a_network(rng: RandomState) -> Posed:
    """Counting a network's parameters."""
    count, taps, pool = rng.choice([4, 6, 8, 10]), rng.choice([3, 5]), rng.choice([2, 4])
    blocks, classes = rng.randint(4, 8), rng.randint(3, 6)
    side = blocks * pool + taps - 1
    filters, features = count * (3 * taps**2 + 1), count * blocks**2
    return Posed(
        f"A network takes colour pictures (3 channels) of {side} × {side} pixels. It has {count} filters of "
        f"{taps} × {taps}, which stay wholly inside the picture. Then come max pooling in blocks of {pool} × "
        f"{pool}, a ReLU, and a dense layer with {classes} outputs. Every filter and every "
        "output has a bias. Count the parameters of each layer, and the inputs of the dense one.",
        steps=[
            rf"A filter reaches through all channels: ${count} \cdot (3 \cdot {taps}^2 + 1) = {filters}$.",
            f"A map has the side ${side} - {taps} + 1 = {blocks * pool}$, and {blocks} after pooling. "
            rf"That leaves ${count} \cdot {blocks}^2 = {features}$ features.",
            r"The dense layer has "
            rf"$({features} + 1) \cdot {classes} = {(features + 1) * classes}$ parameters.",
        ],
        answer={"filters": filters, "features": features, "dense": (features + 1) * classes},
        slips=[
            Slip({"filters": count * (taps**2 + 1)}, "a filter has taps for only one channel"),
            Slip({"filters": filters - count}, "the filters' biases are left out"),
            Slip({"features": 3 * features}, "a filter makes a map for each colour, where it sums over them"),
            Slip({"dense": features * classes}, "the outputs' biases are left out"),
        ],
        given={"side": side, "count": count, "taps": taps, "pool": pool, "classes": classes},
    )


@short_question(
    section="5.7",
    minutes=4,
    points=3,
    answer={
        "map": Blank("the filter's map", "text", options=ABCD),
        "negated": Blank("the map if every tap changes its sign", "text", options=ABCD),
        "bias": Blank("the largest bias with which the map is 0 everywhere", "whole"),
    },
)
def map_of_an_edge_filter(rng: RandomState) -> Posed:
    """What a filter responds to."""
    outer, middle = rng.randint(1, 3), rng.randint(2, 5)
    x = np.zeros((18, 18))
    x[4:14, 4:8] = x[10:14, 4:14] = 1
    x = np.rot90(x, rng.randint(4))
    filters = [np.rot90(np.outer([outer, middle, outer], [-1, 0, 1]), turn) for turn in range(4)]
    windows = np.lib.stride_tricks.sliding_window_view(x, (3, 3))
    letters, turn = rng.permutation(ABCD).tolist(), rng.randint(4)
    maps = {
        letter: np.maximum(np.tensordot(windows, w), 0) for letter, w in zip(letters, filters, strict=True)
    }
    right, opposite, peak = letters[turn], letters[turn - 2], 2 * outer + middle
    sides = ["left", "lower", "right", "upper"]

    def picture(figure: Figure) -> None:
        shown = {"picture": x[1:-1, 1:-1]} | {letter: maps[letter] for letter in ABCD}
        for axes, (title, levels) in zip(figure.subplots(1, 5), shown.items(), strict=True):
            axes.imshow(levels, cmap="gray_r")
            axes.set(title=title, xticks=[], yticks=[])

    return Posed(
        "In the picture, ink (black) is 1 and paper (white) is 0. In the maps, white is 0 and darker is "
        f"larger. The filter $w = {matrix(filters[turn])}$ is laid on each window as it stands, without a "
        "flip. Its bias is 0, and a ReLU follows. Which map does it make, and which does $-w$ make? "
        "To what value must the bias of $w$ fall before nothing passes the ReLU?",
        steps=[
            "The sum is positive where the positive taps have more ink under them than the negative ones. "
            f"That is along the {sides[turn]} edges of the shape, as in {right}.",
            "With $-w$ every sum changes its sign, so the ReLU passes "
            f"the {sides[turn - 2]} edges: {opposite}.",
            "The largest sum has ink under the positive taps alone: "
            f"${terms([outer, middle, outer])} = {peak}$. "
            f"So the map is blank from the bias $-{peak}$ down.",
        ],
        answer={"map": right, "negated": opposite, "bias": -peak},
        slips=[
            Slip({"map": opposite, "negated": right}, "the filter is flipped, or ink is taken to be 0"),
            Slip({"bias": -middle}, "the bias cancels only the largest tap, and not the largest sum"),
            Slip({"bias": -2 * peak}, "the negative taps add to the sum, although they lie on paper"),
        ],
        given={"x": x, "w": filters[turn], "maps": maps},
        picture=picture,
        alt="An L-shaped patch of ink, and four feature maps, A to D, each with the edges of one side.",
    )


@short_question(
    section="5.9",
    minutes=5,
    points=3,
    answer={
        "shape": Blank("the output's channels, rows and columns", "whole", count=3),
        "field": Blank("the side of one output's receptive field, in pixels", "whole"),
    },
)
def stack_of_three_layers(rng: RandomState) -> Posed:
    """Reading a stack of layers."""
    (first, second), pool = rng.choice([3, 5, 7], 2), rng.choice([2, 3])
    (inner, outer), last = np.sort(rng.choice([4, 6, 8, 12, 16], 2, replace=False)), rng.randint(4, 9)
    pooled = last + second - 1
    side, field = pooled * pool + first - 1, second * pool + first - 1
    return Posed(
        f"A grey picture of {side} × {side} pixels passes through PyTorch's "
        f"`Conv2d(1, {inner}, kernel_size={first})`, `MaxPool2d({pool})`, `ReLU()` and "
        f"`Conv2d({inner}, {outer}, kernel_size={second})`, in that order. The first two numbers of `Conv2d` "
        "are its input and output channels. Filters move one pixel at a time, with no padding, and the "
        "pooling blocks do not overlap. What is the shape of the output? The pixels of the picture that can "
        "affect one entry of it form a square. How wide is that?",
        steps=[
            f"The side goes from {side} to {pooled * pool}, to {pooled}, and to {last}. "
            f"There is a map for each of the last {outer} filters.",
            f"Go backwards. One output sees {second} pooled values across, "
            rf"and those see ${second} \cdot {pool} = {second * pool}$ entries of the first maps.",
            f"The first filter widens that by {first - 1}, to {field} pixels.",
        ],
        answer={"shape": (outer, last, last), "field": field},
        slips=[
            Slip({"shape": (inner * outer, last, last)}, "each filter makes a map for each input channel"),
            Slip({"field": first + second - 1}, "the pooling is ignored"),
            Slip({"field": first + second + pool - 2}, "the pooling blocks are taken to overlap"),
            Slip({"field": first * pool + second - 1}, "the two filters are taken in the wrong order"),
        ],
        given={"side": side, "first": first, "pool": pool, "second": second, "outer": outer},
    )
