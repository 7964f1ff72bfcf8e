"""The point sets show what chapter 2 says they show."""

import numpy as np
import pytest
from scipy import ndimage
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from course import datasets
from data import make_points


def labelled(X1, X2):
    return np.vstack([X1, X2]), np.repeat([1, -1], [len(X1), len(X2)])


def lda(X1, X2):
    w = np.linalg.solve(np.cov(X1.T) + np.cov(X2.T), X1.mean(0) - X2.mean(0))
    return w, w @ (X1.mean(0) + X2.mean(0)) / 2


def accuracy(w, c, X1, X2):
    X, y = labelled(X1, X2)
    return np.mean(np.sign(X @ w - c) == y)


def knn_map(X, y, k, extent, pad=0.5, n=150):
    grid = np.meshgrid(*np.linspace(extent.min(0) - pad, extent.max(0) + pad, n).T)
    return KNeighborsClassifier(k).fit(X, y).predict(np.dstack(grid).reshape(-1, 2)).reshape(n, n) > 0


def regions(decisions):
    return ndimage.label(decisions)[1] + ndimage.label(~decisions)[1]


@pytest.mark.parametrize("name", ["main_set", "overlapping_set", "exercise_set"])
def test_the_script_reproduces_the_file(name):
    np.testing.assert_allclose(getattr(datasets, name)(), make_points.generate()[name], atol=1e-10)


def test_the_nearest_mean_errs_on_several_points():
    X1, X2 = datasets.main_set()
    w = X1.mean(0) - X2.mean(0)
    assert 0.9 < accuracy(w, w @ (X1.mean(0) + X2.mean(0)) / 2, X1, X2) < 0.96


def test_lda_is_right_but_passes_close_to_two_circles():
    X1, X2 = datasets.main_set()
    w, c = lda(X1, X2)
    X, y = labelled(X1, X2)
    distance = y * (X @ w - c) / np.linalg.norm(w)
    assert distance.min() > 0.1
    assert list(y[distance < 0.4]) == [-1, -1]


def test_the_svm_has_three_support_vectors_and_differs_from_lda():
    X, y = labelled(*datasets.main_set())
    svm = SVC(kernel="linear", C=1e6).fit(X, y)
    margins = np.sort(y * svm.decision_function(X))
    assert len(svm.support_) == 3
    np.testing.assert_allclose(margins[:3], 1, atol=0.01)
    assert margins[3] > 1.1
    w, v = lda(*datasets.main_set())[0], svm.coef_[0]
    assert np.degrees(np.arccos(w @ v / np.linalg.norm(w) / np.linalg.norm(v))) > 5


def test_the_homogeneous_quadratic_kernel_separates_the_main_set():
    X, y = labelled(*datasets.main_set())
    assert X.min() > 1
    assert SVC(kernel="poly", degree=2, gamma=1, coef0=0, C=1e6).fit(X, y).score(X, y) == 1


def test_the_strays_bend_1nn_far_more_than_9nn():
    X, y = labelled(*datasets.main_set())
    moved = {k: np.mean(knn_map(X, y, k, X) != knn_map(X[:-4], y[:-4], k, X)) for k in (1, 9)}
    assert moved[1] > 0.025
    assert moved[1] > 3 * moved[9]


@pytest.mark.parametrize(("pad", "n"), [(0.5, 150), (1, 200)])
def test_1nn_has_islands_and_9nn_one_border(pad, n):
    X, y = labelled(*datasets.overlapping_set())
    assert regions(knn_map(X, y, 1, X, pad, n)) >= 5
    assert regions(knn_map(X, y, 9, X, pad, n)) == 2


def test_a_network_without_training_errors_loses_to_lda_on_fresh_data():
    X, y = labelled(*datasets.overlapping_set())
    centre = X.mean(0)
    # Some starts stall a point or two short, and which ones depends on rounding.
    networks = (
        MLPClassifier((20, 20), "tanh", solver="lbfgs", alpha=0, tol=1e-7, max_iter=5000, random_state=seed)
        for seed in range(10)
    )
    network = next(n for n in networks if n.fit(X - centre, y).score(X - centre, y) == 1)
    fresh = datasets.fresh_overlapping(2000, seed=0)
    X_fresh, y_fresh = labelled(*fresh)
    assert (
        network.score(X_fresh - centre, y_fresh) < accuracy(*lda(*datasets.overlapping_set()), *fresh) - 0.02
    )


def test_fresh_draws_follow_the_seed_and_the_overlapping_set():
    fresh = datasets.fresh_overlapping(5000, seed=1)
    np.testing.assert_array_equal(fresh, datasets.fresh_overlapping(5000, seed=1))
    assert not np.allclose(fresh, datasets.fresh_overlapping(5000, seed=2))
    for new, old in zip(fresh, datasets.overlapping_set(), strict=True):
        assert new.shape == (5000, 2)
        np.testing.assert_allclose(new.mean(0), old.mean(0), atol=0.5)


def test_the_exercise_set_gives_the_original_answers():
    X1, X2 = datasets.exercise_set()
    assert X1.shape == X2.shape == (100, 2)
    np.testing.assert_allclose([X1.mean(0), X2.mean(0)], [[-0.1938, 0.9319], [1.0688, -0.9237]], atol=1e-10)
    np.testing.assert_allclose(np.cov(X1.T), [[2.1641, 1.0957], [1.0957, 1.0313]], atol=1e-10)
    np.testing.assert_allclose(np.cov(X2.T), [[2.8631, 1.9483], [1.9483, 2.0557]], atol=1e-10)
    w, c = lda(X1, X2)
    np.testing.assert_allclose([*w, c], [-1.527, 2.106, -0.659], atol=5e-4)
    assert accuracy(w, c, X1, X2) == pytest.approx(0.965)
