"""The numbers that the mathematics notebook states."""

import numpy as np
import pytest
from scipy.stats import norm

from course.mathematics import figures
from tests.support.notebooks import prose, running

NAME = "90_mathematics"


@pytest.fixture(scope="module")
def run():
    with running(NAME) as run:
        yield run


def says(*phrases):
    return all(phrase in prose(NAME) for phrase in phrases)


def test_the_matrix_and_complex_examples(run):
    first, second = run.A @ run.x
    assert says(rf"{first} \\ {second}", rf"1\cdot1 = {np.linalg.det(run.A):g}")
    assert 1j * (3 + 4j) == -4 + 3j and abs(run.steps.sum()) < 1e-12


def test_slopes_and_descent(run):
    assert says(rf"8\cdot3 = {(run.chained(1 + 1e-7) - run.chained(1)) / 1e-7:.0f}", f"to {3.01**2:.4f},")
    assert says(r"({:g},\ {:g})".format(*run.path[1]))
    assert (np.diff([a**2 + 2 * b**2 for a, b in run.path]) < 0).all()


def test_the_bell(run):
    one, two = (f"{2 * norm.cdf(widths) - 1:.0%}" for widths in (1, 2))
    assert says(f"about {one} of the area", f"{two} within two", f"it is about {norm.pdf(0, 0, 0.1):.0f},")
    assert figures.bell(run.heights, 1.7, 0.1) == pytest.approx(norm.pdf(run.heights, 1.7, 0.1))


def test_covariance(run):
    C = np.cov(run.samples, rowvar=False)
    assert says(f"variances are {C[0, 0]:g} and {C[1, 1]:g}, and the covariance is {C[0, 1]:g}")
    assert says(*(rf"w\cdot Cw = {np.var(run.samples @ w, ddof=1):g}$" for w in ([1, 1], [1, -1])))


def test_dividing_by_one_less_gives_the_coins_true_variance():
    tosses = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
    assert says(f"its true variance is {np.var(tosses, axis=1, ddof=1).mean():g}.")


def test_the_inverse_divides_by_the_variance_along_each_axis(run):
    deviation = np.array([3, 1])
    along_axes = np.sum((deviation @ run.vectors) ** 2 / run.values)
    by_inverse = deviation @ np.linalg.solve(run.C, deviation)
    assert says(f"2/1 = {3 * along_axes:g}/3", f"C^{{-1}}d = {3 * by_inverse:g}/3")


def test_the_explorer_finds_just_the_two_eigenvectors(run):
    update = run.explorers["turning_vector"].update
    unturned = [angle for angle in range(0, 181, 5) if "by 0°" in update(angle)]
    assert says("They are {}° and {}°".format(*unturned), r"$\lambda$ is {1:g} or {0:g}".format(*run.values))
    assert len(unturned) == 2
