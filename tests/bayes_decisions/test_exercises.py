"""What the generic proofs leave out: refused libraries, the worked examples and the feedback hooks."""

import numpy as np
import pytest

from course import COURSE
from grader.checks.calling import caller
from grader.checks.pictures import own_picture
from grader.checks.verdict import judge
from grader.notebooks import catalogue
from tests.support.answers import mark

EXERCISES = catalogue.declared(COURSE, "03_bayes_decisions")


def verdict_of(name, imports, expression):
    exercise, namespace = EXERCISES[name], {"np": np}
    exec(f"{imports}\ndef {name}({', '.join(exercise.spec.parameters)}): return {expression}", namespace)
    return judge(exercise.practice, caller(exercise.spec, namespace))


@pytest.mark.parametrize(
    ("name", "module", "call"),
    [
        ("nearest_prototype", "sklearn.neighbors", "KNeighborsClassifier(1).fit(prototypes, labels)"),
        ("nearest_prototype", "sklearn.metrics", "pairwise_distances_argmin(X, prototypes)"),
        ("nearest_prototype", "sklearn.metrics", "pairwise_distances_argmin_min(X, prototypes)"),
        ("nearest_prototype", "scipy.cluster.vq", "vq(X, prototypes)"),
        ("nearest_prototype", "scipy.interpolate", "NearestNDInterpolator(prototypes, labels)(X)"),
        ("nearest_prototype", "scipy.spatial", "KDTree(prototypes).query(X)"),
        ("gaussian_density", "scipy.stats", "multivariate_normal.pdf(X, mean, cov)"),
        ("gaussian_density", "sklearn.mixture", "GaussianMixture().score_samples(X)"),
        ("likelihood_ratio", "sklearn.metrics", "class_likelihood_ratios([0, 1, 0], [1, 1, 0])"),
    ],
)
def test_a_library_that_does_the_job_is_refused(name, module, call):
    assert verdict_of(name, f"import {module} as library", f"library.{call}").status == "forbidden"


@pytest.mark.parametrize(
    ("name", "imports", "expression"),
    [
        (
            "nearest_prototype",
            "from scipy.spatial import distance_matrix",
            "labels[distance_matrix(X, prototypes).argmin(1)]",
        ),
        (
            "nearest_prototype",
            "from sklearn.metrics import pairwise_distances",
            "labels[pairwise_distances(X, prototypes).argmin(1)]",
        ),
        (
            "gaussian_density",
            "from scipy.spatial.distance import mahalanobis",
            "[np.exp(-mahalanobis(x, mean, np.linalg.pinv(cov)) ** 2 / 2) for x in X]"
            " / np.linalg.det(2 * np.pi * cov) ** 0.5",
        ),
    ],
)
def test_a_library_for_distances_is_allowed(name, imports, expression):
    assert verdict_of(name, imports, expression).status == "solved"


@pytest.mark.parametrize(
    ("name", "part", "by_hand"),
    [
        ("linear_discriminants", 0, [1, 4]),
        ("nearest_prototype", 1, 0),
        ("bisector", 0, [2, 2]),
        ("bisector", 1, -6),
        ("gaussian_density", slice(1, 3), [0.048, 0.011]),
        ("posterior", 0, [0.5, 0.5]),
        ("mean_loss", None, 2.4),
        ("conditional_risk", 0, [2, 0.8]),
        ("ratio_threshold", None, 2.5),
        ("minimax_rule", None, (1, 0.75)),
        ("post_test_probability", None, 0.5),
    ],
)
def test_each_example_gives_what_the_text_works_out_by_hand(name, part, by_hand):
    result = EXERCISES[name](*EXERCISES[name].example)
    assert (result if part is None else result[part]) == pytest.approx(by_hand, abs=5e-4)


def test_only_a_slip_on_a_special_case_keeps_most_of_the_points():
    generous = set()
    for exercise in EXERCISES.values():
        for mistake in exercise.mistakes:
            call = caller(exercise.spec, {exercise.name: mistake.function})
            if mark(exercise.hidden, exercise.practice, 1, call).score > 0.5:
                generous.add(f"{exercise.name}.{mistake.name}")
    assert generous == {
        "posterior.padded_divisor",
        "conditional_risk.square_only",
        "bayes_decide.never_rejects",
        "mean_loss.diagonal_ignored",
        "minimax_rule.classes_by_rows",
    }


@pytest.mark.parametrize(
    ("name", "expression", "words"),
    [
        ("bisector", "e1 + e2, 0.0", "`w` is wrong"),
        ("bisector", "e1 - e2, 7.0", "`w` is right, but `b` is not"),
        ("posterior", "2 * likelihoods", "Each row must sum to 1"),
        ("posterior", "0 * likelihoods + priors", "The rows sum to 1, but"),
        (
            "gaussian_density",
            "np.exp(-((X - mean) @ np.linalg.inv(cov) * (X - mean)).sum(1) / 2)",
            "12.57 times the right one",
        ),
        ("gaussian_density", "np.ones(len(X))", "densities are wrong"),
        ("minimax_rule", "1, 99.0", "the index is right, but"),
        ("minimax_rule", "0, 99.0", "not the rule whose"),
    ],
)
def test_an_unlisted_mistake_is_told_which_part_is_wrong(name, expression, words):
    assert words in verdict_of(name, "", expression).message


def test_wrong_labels_are_drawn_among_the_prototypes():
    verdict = verdict_of("nearest_prototype", "", "[labels[1]] * len(X)")
    assert verdict.status == "wrong"
    assert own_picture(verdict).startswith(b"\x89PNG")
