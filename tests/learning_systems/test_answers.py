"""What the checks accept, refuse and say, beyond the proofs that every exercise passes."""

import importlib
import os
import subprocess
import sys
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from course import COURSE
from grader.checks.calling import caller
from grader.checks.pictures import own_picture
from grader.checks.verdict import judge
from grader.notebooks import catalogue
from tests.learning_systems.sections import CHAPTER

EXERCISES = catalogue.declared(COURSE, CHAPTER)


def verdict(name, *lines):
    exercise = EXERCISES[name]
    namespace = {"np": np, "plt": plt, **{f"right_{name}": EXERCISES[name].reference for name in EXERCISES}}
    body = "".join(f"\n    {line}" for line in lines)
    exec(exercise.source_parts()[0] + body, namespace)
    return judge(exercise.practice, caller(exercise.spec, namespace))


@pytest.mark.parametrize(
    "drawing",
    [
        "ax.plot(*X2.T, 'g+', *X1.T, 'r.')",
        "ax.plot(*X1.T, 'o', mfc='none', mec='tab:red'); ax.plot(*X2.T, 'x', c='lime')",
        "ax.plot(*X1.T, 'o', mfc='w', c='darkred'); ax.plot(*X2.T, 'x', mec='seagreen')",
        "ax.plot(*X1.T, c='#D55E00', marker='o', lw=0); ax.plot(*X2.T, c='#009E73', marker='x', ls='')",
        "ax.scatter(*X1.T, c='r', edgecolors='k', alpha=0.5); ax.scatter(*X2.T, c='g', marker='x')",
        "ax.scatter(*X1.T, c=['red'] * len(X1)); ax.scatter(*X2.T, color=(0, 0.6, 0), marker='P')",
        "[ax.scatter(x, y, c='r') for x, y in X1]; [ax.scatter(x, y, c='g', marker='+') for x, y in X2]",
        "ax.plot(*X1.T, 'ro', label='1'); ax.plot(*X2.T, 'gx'); ax.legend(); ax.axhline(0); ax.grid()",
        "ax.plot(*X1.astype('f4').T, 'ro'); ax.plot(*X2.T.tolist(), 'gx'); ax.axis('equal')",
        "plt.sca(ax); plt.plot(*X1.T, 'ro', *X2.T, 'gx'); plt.tight_layout(); plt.show()",
    ],
)
def test_plot_classes_is_judged_on_what_is_drawn(drawing):
    figures = plt.get_fignums()
    assert verdict("plot_classes", drawing).status == "solved"
    assert plt.get_fignums() == figures


def test_a_wrong_threshold_is_told_its_errors_and_the_projections():
    message = verdict(
        "best_threshold", "return min(X1 @ w, key=lambda c: right_accuracy(w, c, X1, X2))"
    ).message
    assert "gets 3 of the samples wrong, and the best gets 1" in message
    assert "[1.0, 4.0, 5.0] for class 2" in message


@pytest.mark.parametrize(
    ("drawing", "words"),
    [
        ("ax.plot(*X1.T, 'bo', *X2.T, 'gx')", "neither red circles nor green crosses"),
        ("ax.scatter(*X1.T, c='r'); ax.scatter(*X2.T, c='g')", "neither red circles nor green crosses"),
        ("ax.plot(*X1.T, 'o', c='orange'); ax.plot(*X2.T, 'gx')", "neither red circles nor green crosses"),
        ("ax.plot(*X1.T, 'rs', *X2.T, 'gx')", "neither red circles nor green crosses"),
        ("ax.plot(*X1.T, 'ro')", "The green crosses should be at the rows of `X2`"),
        ("ax.plot(*X1[1:].T, 'ro', *X2.T, 'gx')", "The red circles should be at the rows of `X1`"),
        ("ax.plot(*X1.T, 'r', *X2.T, 'g')", "Lines join"),
        ("plt.figure(); plt.plot(*X1.T, 'ro', *X2.T, 'gx')", "Nothing was drawn on `ax`"),
        ("ax.plot(*X1.T, 'ro', *X2.T, 'gs')", "Look at the marker"),
        ("ax.plot(*X1.T, 'ro', *X2.T, 'bx')", "Look at the colour that"),
    ],
)
def test_a_wrong_drawing_is_explained_and_shown(drawing, words):
    found = verdict("plot_classes", drawing)
    assert words in found.message
    assert own_picture(found).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("spoilt", "words"),
    [
        (
            "g[-1][0] *= 2",
            "In the output layer `layers[1]` the biases' gradient is right, but not the weights'",
        ),
        (
            "g[-1][1] *= 2",
            "In the output layer `layers[1]` the weights' gradient is right, but not the biases'",
        ),
        ("g[0][1] *= 2", "Every later layer is right. In the hidden layer `layers[0]` the weights' gradient"),
        (
            "g[0] = [2 * part for part in g[0]]",
            "`layers[0]` the gradients of both weights and biases are wrong",
        ),
        (
            "g = [[3 * part for part in pair] for pair in g]",
            "In the output layer `layers[1]` the gradients of",
        ),
    ],
)
def test_backprop_feedback_names_the_layer_and_the_part(spoilt, words):
    lines = "g = [list(pair) for pair in right_backprop(layers, X, D)]", spoilt, "return g"
    assert words in verdict("backprop", *lines).message


@pytest.mark.parametrize(
    "name", [name for name, exercise in EXERCISES.items() if "picture" in exercise.spec.hooks]
)
def test_a_picture_can_be_drawn_for_every_group_of_cases(name):
    exercise = EXERCISES[name]
    call = caller(exercise.spec, {name: exercise.mistakes[0].function})
    verdicts = (
        judge(replace(exercise.practice, cases=[case], mistakes=[]), call) for case in exercise.practice.cases
    )
    failing = {verdict.case.group: verdict for verdict in verdicts if verdict.status == "wrong"}
    assert len(failing) >= 2
    assert all(own_picture(verdict).startswith(b"\x89PNG") for verdict in failing.values())


@pytest.mark.parametrize(
    ("name", "module", "call"),
    [
        ("knn_predict", "sklearn.neighbors", "KNeighborsClassifier(k).fit(X_train, y_train).predict(X)"),
        ("fisher_direction", "sklearn.discriminant_analysis", "LinearDiscriminantAnalysis()"),
        ("accuracy", "sklearn.metrics", "accuracy_score([1], [1])"),
        ("best_threshold", "sklearn.metrics", "roc_curve([0, 1], [0, 1])"),
        ("best_threshold", "sklearn.tree", "DecisionTreeClassifier()"),
        ("quadratic_features", "sklearn.preprocessing", "PolynomialFeatures(2).fit_transform(X)"),
        ("inhomogeneous_features", "sklearn.preprocessing", "PolynomialFeatures(2).fit_transform(X)"),
        ("polynomial_kernel", "sklearn.metrics.pairwise", "polynomial_kernel(X, Z, degree, 1, c)"),
        ("rbf_kernel", "sklearn.metrics.pairwise", "rbf_kernel(X, Z, gamma)"),
        ("rbf_kernel", "sklearn.gaussian_process.kernels", "RBF((2 * gamma) ** -0.5)(X, Z)"),
        ("sigmoid", "scipy.special", "expit(a * t)"),
        ("softmax", "scipy.special", "softmax(scores, axis=1)"),
        ("softmax", "sklearn.utils.extmath", "softmax(scores)"),
        ("logistic_gradient", "scipy.optimize", "approx_fprime(w, np.sum)"),
        ("logistic_gradient", "sklearn.linear_model", "LogisticRegression()"),
        ("count_parameters", "sklearn.neural_network", "MLPRegressor()"),
        ("forward", "sklearn.neural_network", "MLPRegressor()"),
        ("backprop", "sklearn.neural_network", "MLPRegressor()"),
    ],
)
def test_a_call_that_does_the_exercise_is_refused(name, module, call):
    importlib.import_module(module)
    assert verdict(name, f"import {module}", f"return {module}.{call}").status == "forbidden"


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        (
            "knn_predict",
            ["from scipy.stats import mode", "from sklearn.metrics import pairwise_distances as far"]
            + ["return mode(y_train[far(X, X_train).argsort()[:, :k]], axis=1).mode"],
        ),
        (
            "rbf_kernel",
            ["from sklearn.metrics.pairwise import euclidean_distances as far"]
            + ["return np.exp(-gamma * far(X, Z, squared=True))"],
        ),
        (
            "logistic_gradient",
            [
                "from scipy.special import expit",
                "e = expit(X @ w + b) - y",
                "return e @ X / len(y), e.mean()",
            ],
        ),
        ("best_threshold", ["return right_best_threshold(w, X1, X2) - 0.0001"]),
        ("inhomogeneous_features", ["return -right_inhomogeneous_features(X)[:, ::-1]"]),
    ],
)
def test_other_right_answers_pass(name, lines):
    assert verdict(name, *lines).status == "solved"


@pytest.mark.parametrize("step", [1, 0.1])
def test_a_search_in_fixed_steps_does_not_find_the_best_threshold(step):
    steps = f"np.arange((X2 @ w).min(), (X1 @ w).max(), {step})"
    answer = f"return max({steps}, key=lambda c: right_accuracy(w, c, X1, X2))"
    assert verdict("best_threshold", answer).status != "solved"


def test_no_case_leaves_the_order_of_neighbours_to_rounding():
    exercise = EXERCISES["knn_predict"]
    for case in exercise.practice.cases + exercise.hidden.cases:
        X_train, _, X, k = case.arguments
        steps = np.diff(np.sort(cdist(X, X_train)))
        assert steps.min() > 0
        assert steps[:, k - 1].min() > 1e-5


def test_no_sample_lies_within_rounding_of_a_threshold_unless_the_arithmetic_is_exact():
    exercise = EXERCISES["accuracy"]
    for case in exercise.practice.cases + exercise.hidden.cases:
        w, c, *classes = case.arguments
        X = np.vstack(classes)
        assert np.abs(X @ w - c).min() > 1e-3 or not (np.any(X % 1) or np.any(w % 1))


def test_a_letter_is_a_cross_also_after_the_font_has_changed():
    drawing = "ax.plot(*X1.T, 'ro'); ax.scatter(*X2.T, c='g', marker='$x$')"
    for style in ({"font.size": 10}, {"font.size": 9.5}, {"mathtext.fontset": "stix"}):
        with plt.rc_context(style):
            assert verdict("plot_classes", drawing).status == "solved", style


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("midpoint_threshold", "return abs(np.mean(X1 @ w) + np.mean(X2 @ w)) / 2"),
        ("midpoint_threshold", "return np.mean(X2 @ w) + abs(np.mean(X1 @ w) - np.mean(X2 @ w)) / 2"),
        (
            "best_threshold",
            "return max(np.linspace(np.mean(X2 @ w), np.mean(X1 @ w), 500), "
            "key=lambda c: (X1 @ w >= c).sum() + (X2 @ w < c).sum())",
        ),
        ("segment", "return image @ w >= abs(c)"),
        ("margin", "return min(10, *(y * (X @ w + b) / np.linalg.norm(w)))"),
    ],
)
def test_an_answer_that_is_right_only_on_easy_inputs_is_refused(name, body):
    assert verdict(name, body).status != "solved"


@pytest.mark.parametrize(("chosen", "loaded"), [("", "agg"), ("svg", "svg")])
def test_the_plotting_exercise_looks_for_no_window_toolkit_and_keeps_a_chosen_backend(chosen, loaded):
    program = """
import matplotlib.pyplot as plt
switch, asked = plt.switch_backend, []
plt.switch_backend = lambda name: (asked.append(name), switch(name))
import course.learning_systems.drawn
print(*set(asked))
"""
    said = subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"MPLBACKEND": chosen})
    assert said.decode().split() == [loaded]
