"""Each figure's point, the numbers in the prose and the explorers, on the notebook's own variables."""

import itertools
import math
import re
from contextlib import contextmanager

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.svm import SVC

from course import COURSE, datasets
from course.learning_systems import plots
from course.learning_systems.samples import labelled, standardised
from grader.explore.painter import Painter
from grader.notebooks import catalogue
from tests.learning_systems.sections import CHAPTER
from tests.support.notebooks import prose, running

TEXT = prose(CHAPTER)
X, Y = labelled(*datasets.main_set())
STRAYS = range(156, 160)


@pytest.fixture(scope="module")
def run():
    with running(CHAPTER) as run:
        yield run


@contextmanager
def moved(explorer, **values):
    """Yields the numbers in the read-out, and puts the controls back."""
    before = {name: explorer.controls[name].value for name in values}
    for name, value in values.items():
        explorer.controls[name].value = value
    assert not explorer.screen.failed, explorer.screen.readout
    yield [float(number) for number in re.findall(r"\d+(?:\.\d+)?", explorer.screen.readout)]
    for name, value in before.items():
        explorer.controls[name].value = value


def numbers(explorer, **values):
    with moved(explorer, **values) as found:
        return found


def pieces(area):
    return ndimage.label(area)[1] + ndimage.label(~area)[1]


@pytest.mark.parametrize(
    ("name", "worked_by_hand"),
    [
        ("knn_predict", [0, 0, 1, 1, 1, 1]),
        ("project", [[2, 2], [2, 2], [0, 0]]),
        ("fisher_direction", [-0.5, 1.5]),
        ("midpoint_threshold", 1.75),
        ("accuracy", 500 / 6),
        ("project_image", [[172.5, -60], [62.5, 105]]),
        ("margin", 1),
        ("logistic_gradient", [-0.5, 0.5, -1 / 6]),
        ("count_parameters", 13),
        ("forward", 0.5),
        ("backprop", [-0.1, 0.05, 0, 0, -0.1, 0.05, -0.05, -0.05, -0.1]),
        ("early_stopping", 3),
    ],
)
def test_the_first_case_of_a_check_is_the_one_worked_by_hand(name, worked_by_hand):
    def flat(value):
        return (
            np.hstack([flat(part) for part in value]) if isinstance(value, list | tuple) else np.ravel(value)
        )

    exercise = catalogue.declared(COURSE, CHAPTER)[name]
    np.testing.assert_allclose(flat(exercise(*exercise.example)), flat(worked_by_hand), atol=1e-12)


def test_the_small_numbers_in_the_prose(run):
    assert f"{math.comb(5 + 8, 8):,} for five features at degree 8" in TEXT
    assert f"a score of 2 gives {run.sigmoid(2):.2f}" in TEXT
    assert "given 0.9 costs {:.2f}. One given 0.5 costs {:.2f}".format(*-np.log([0.9, 0.5])) in TEXT
    assert "give ({:.2f}, {:.2f}, {:.2f})".format(*run.softmax(np.array([[1, 2, 3]]))[0]) in TEXT
    assert f"It has {run.count_parameters([2, 10, 2])} parameters" in TEXT
    assert f"It has {run.count_parameters([100, 40, 34]):,} parameters" in TEXT
    assert f"describe {len(run.cancer.data)} tumours" in TEXT
    assert f"comes with {len(run.digits.data):,} handwritten" in TEXT


def test_fishers_small_case_has_the_stated_covariances_and_criteria(run):
    X1, X2 = map(np.array, run.three_each)
    assert np.cov(X1.T).tolist() == np.cov(X2.T).tolist() == [[4, 1], [1, 1]]
    best, plain = (
        np.mean(X1 @ w - X2 @ w) ** 2 / (np.var(X1 @ w, ddof=1) + np.var(X2 @ w, ddof=1))
        for w in ([-0.5, 1.5], [-1, 2])
    )
    assert f"$J = {best:g}$, where $\\Delta$ itself has {plain:g}" in TEXT


def test_a_solver_finds_the_street_and_the_alphas_of_the_four_samples(run):
    samples, labels = labelled(*map(np.array, run.four_samples), second=-1)
    svm = SVC(kernel="linear", C=1e6).fit(samples, labels)
    assert dict(zip(svm.support_, svm.dual_coef_[0], strict=True)) == pytest.approx({0: 0.25, 2: -0.25})
    assert svm.decision_function([*samples, (2, 2)]) == pytest.approx([1, 2.5, -1, -2, 0.5])


def test_strays_bend_1nn_more_than_9nn_and_only_1nn_has_islands(run):
    with_strays = run.main_areas
    low, high = X.min(0) - 0.08 * np.ptp(X, axis=0) - 0.2, X.max(0) + 0.08 * np.ptp(X, axis=0) + 0.2
    grid = np.dstack(np.meshgrid(np.linspace(low[0], high[0], 120), np.linspace(low[1], high[1], 90)))
    bent = {
        k: np.mean(run.knn_predict(X[:-4], Y[:-4], grid.reshape(-1, 2), k) != area.ravel())
        for k, area in with_strays.items()
    }
    assert bent[1] > 2.5 * bent[9]
    assert pieces(run.overlapping_areas[1]) >= 5
    assert pieces(run.overlapping_areas[9]) == 2
    assert run.tumours_wrong["standardised"] < run.tumours_wrong["raw"]


def test_from_five_neighbours_on_the_sparse_grid_misses_no_island(run):
    grid = plots.Grid(run.explorers["neighbours"].figure.axes[0], 88)
    numbers_of = {tuple(point): number for number, point in enumerate(grid.points.tolist())}
    apart, together = np.array(datasets.main_set()), np.array(datasets.overlapping_set())
    for overlap in np.linspace(0, 1, 21):
        samples, labels = labelled(*(apart + overlap * (together - apart)))
        votes = labels[cdist(grid.points, samples).argsort(axis=1)].cumsum(axis=1)
        for k in range(5, 46, 2):
            full = 2 * votes[:, k - 1] > k
            found = grid.labels(
                lambda points, full=full: full[[numbers_of[tuple(p)] for p in points.tolist()]]
            )
            np.testing.assert_array_equal(found, full)


def test_more_neighbours_trade_training_error_for_fresh_error(run):
    explorer = run.explorers["neighbours"]
    one, nine = numbers(explorer, k=1), numbers(explorer, k=9)
    assert one[1] == 0 < nine[1]
    assert nine[2] < one[2]
    assert numbers(explorer, k=45)[2] < explorer.figure.axes[1].get_ylim()[1]
    assert max(numbers(explorer, k=k, overlap=0)[2] for k in (1, 9, 25)) < 2


def test_the_nearest_mean_errs_where_lda_does_not(run):
    assert len(run.missed_by_means) >= 5
    assert run.gap[0] < run.c_main < run.gap[1]
    assert set(run.close_calls) <= set(STRAYS)


def test_turning_w_starts_at_the_means_and_peaks_at_fishers_direction(run):
    explorer, (X1, X2) = run.explorers["turn"], datasets.main_set()
    start, peak = (round(np.degrees(np.arctan2(*w[::-1]))) for w in (X1.mean(0) - X2.mean(0), run.w_main))
    assert explorer.controls["angle"].value == start
    ratios = {angle: numbers(explorer, angle=angle)[2] for angle in (start, peak - 2, peak, peak + 2)}
    assert max(ratios, key=ratios.get) == peak
    assert (numbers(explorer)[3], numbers(explorer, angle=peak)[3]) == (len(run.missed_by_means), 0)
    explorer.point(explorer.figure.axes[0], 2, -2)
    assert explorer.controls["angle"].value == 135


def test_the_exercise_set_gives_the_original_answers(run):
    assert [*run.w_exercise.round(3), round(run.c_exercise, 3)] == [-1.527, 2.106, -0.659]
    assert run.percent_right == {"midpoint": 96.5, "best": 96.5}
    assert "$w = (-1.527,\\ 2.106)$ and $c = -0.659$" in TEXT
    assert "The midpoint gets 96.5% right, and no threshold does better" in TEXT


def test_three_support_vectors_at_equal_distance_hold_the_boundary(run):
    distances = np.abs(run.hard_svm.support_vectors_ @ run.w_svm + run.b_svm) / np.linalg.norm(run.w_svm)
    assert distances == pytest.approx([run.margins["SVM"]] * 3, rel=1e-3)
    assert run.margins["SVM"] > 2 * run.margins["LDA"] > 0
    assert run.three_svm.coef_[0] == pytest.approx(run.w_svm, abs=1e-3)
    wide, narrow = run.soft_svms.values()
    assert np.linalg.norm(wide.coef_) < np.linalg.norm(narrow.coef_) / 2
    assert len(wide.support_) > 2 * len(narrow.support_)


def test_the_quadratic_kernel_equals_the_lifted_linear_svm(run):
    points = np.random.default_rng(0).uniform(1, 12, (500, 2))
    np.testing.assert_allclose(run.by_kernel(points), run.by_lifting(points), atol=0.02)
    np.testing.assert_array_equal(run.by_kernel(X) > 0, Y)


def test_narrow_bumps_wrap_one_cloud_and_then_memorise(run):
    top_left = {gamma: area[-1, 0] for gamma, area in run.rbf_areas.items()}
    assert top_left == {0.1: True, 2: False}
    explorer = run.explorers["support_vectors"]
    supports, _, wrong = numbers(explorer, gamma=100)
    assert (supports > 150, wrong) == (True, 0)
    assert min(numbers(explorer, samples="ring", kernel="linear", C=C)[2] for C in (0.01, 1, 100)) > 40
    assert numbers(explorer, samples="ring", kernel="polynomial", degree=2)[2] <= 3


def test_logistic_regression_separates_the_main_set_and_doubts_the_strays(run):
    p = run.probability_of_cross(X)
    np.testing.assert_array_equal(p > 0.5, Y)
    assert all(0.1 < p[index] < 0.5 for index in run.close_calls)
    assert run.probability_of_cross(np.array([[0, 100]])) > 0.999
    chances = run.three_probabilities(run.three_clouds)
    np.testing.assert_allclose(chances, run.three_way.predict_proba(run.three_clouds))
    assert np.mean(chances.argmax(axis=1) == run.three_labels) > 0.9


def test_doubling_the_weights_keeps_the_errors_and_the_goal_can_be_reached(run):
    explorer = run.explorers["probability"]
    loss, wrong, _ = numbers(explorer)
    for _ in range(4):
        explorer.buttons["double w and b"].click()
        assert numbers(explorer)[1] == wrong
    assert numbers(explorer)[0] != loss
    raw, y = labelled(*datasets.overlapping_set())
    best = LogisticRegression(C=1e9).fit(standardised(raw, raw), y)
    lowest = log_loss(y, best.predict_proba(standardised(raw, raw)))
    found = numbers(explorer, w1=best.coef_[0, 0], w2=best.coef_[0, 1], b=best.intercept_[0])[0]
    assert found == round(lowest, 3) < 0.26 < loss
    assert "below 0.26" in TEXT


def test_the_l1_penalty_selects_features(run):
    explorer = run.explorers["sparsity"]
    used, _, right = numbers(explorer, penalty=0.05)
    assert (used, right > 91) == (5, True)
    assert "five features still get over 91%" in TEXT
    assert numbers(explorer, penalty=0.5)[0] == 0
    assert numbers(explorer)[0] > 10


def test_the_penalty_is_chosen_on_tumours_that_are_neither_trained_nor_tested_on(run):
    rows = np.arange(len(run.tumours))
    assert sorted([*rows[::2], *rows[run.validation], *rows[run.test]]) == list(rows)
    assert run.on_validation == max(right for _, right in run.sparse_fits.values())
    assert f"the best of {len(run.sparse_fits)}" in TEXT
    assert run.tested > run.on_validation and f"only {len(rows[run.test])} tumours" in TEXT


def test_a_steep_neuron_fires_above_minus_its_bias(run):
    explorer = run.explorers["slope"]
    with moved(explorer, a=100, b=2):
        total, output = explorer.figure.axes[0].lines[1].get_data()
        clear = np.abs(total + 2) > 0.1
        np.testing.assert_allclose(output[clear], total[clear] > -2, atol=1e-3)
    assert run.exclusive_or.round().ravel().tolist() == [0, 1, 1, 0]


def test_three_runs_separate_the_classes_with_three_boundaries(run):
    assert run.by_backprop == pytest.approx(run.by_nudging, rel=1e-6)
    Z = standardised(X, X)

    def wrong(layers):
        return np.sum(run.forward(layers, Z).argmax(axis=1) != Y)

    assert list(map(wrong, run.three_runs)) == [0, 0, 0]
    assert min(np.mean(a != b) for a, b in itertools.combinations(run.run_areas, 2)) > 0.03
    for rate in (20, 0.0001):
        with np.errstate(over="ignore"):
            assert (
                max(wrong(run.descend(start, Z, run.targets(Y, 2), 400, rate)) for start in run.starts) > 20
            )


def test_the_large_network_has_no_training_error_and_loses_to_lda(run):
    lda, network = run.rival_errors.values()
    assert network[0] == 0 < lda[0]
    assert network[1] > lda[1] + 0.03
    explorer = run.explorers["network"]
    small, large = numbers(explorer)[-2:], numbers(explorer, neurons=20, depth=2)[-2:]
    assert large[0] < small[0]
    assert large[1] > small[1]


def test_the_gap_shrinks_and_the_training_error_grows_over_the_four_sizes(run):
    assert list(run.readers) == [500, 1000, 5000, 10_000]
    curves = [curve for curve, _ in run.readers.values()]
    training, test = (np.array([curve[name][-1] for curve in curves]) for name in ("training", "test"))
    assert all(np.diff(test - training) < 0)
    assert all(np.diff(training) > 0)
    assert curves[0]["test"].argmin() < 50
    assert test[0] > 1.05 * curves[0]["test"].min()
    assert curves[-1]["test accuracy"][-1] > 0.93


def test_the_network_reads_y_and_3_and_real_digits_teach_the_same(run):
    for character, outputs in run.readings.items():
        assert datasets.CHARACTERS[outputs.argmax()] == character
        assert outputs.max() > 2 * np.sort(outputs)[-2]
    training, test = np.transpose(list(run.digit_errors.values()))
    assert training.max() < 1
    assert all(np.diff(test) < 0)


def test_early_stopping_helps_but_less_than_more_data(run):
    explorer = run.explorers["stopping"]
    kept, stopped, _, unstopped, _ = numbers(explorer)
    assert 0.02 < unstopped - stopped < 0.1
    assert numbers(explorer, patience=1)[0] <= kept
    assert round((unstopped - numbers(explorer, size=2000)[3]) / (unstopped - stopped)) == 3
    assert "about three times as much" in TEXT
    assert explorer.progress.value == 1


def test_points_can_be_added_dragged_and_removed(run):
    explorer = run.explorers["side_by_side"]
    axes = explorer.figure.axes[4]
    crosses = explorer.figure.axes[0].lines[0]
    explorer.point(axes, 2.5, 2)
    explorer.point(axes, -0.3, -1.2, first=False)
    assert crosses.get_xydata()[-1].tolist() == [-0.3, -1.2]
    assert re.match(r"Wrong, of 31 training points: 1-NN 0, LDA [1-9]", explorer.screen.readout)
    explorer.controls["across"].value = 1.0
    assert crosses.get_xydata()[-1].tolist() == [1.0, -1.2]
    for _ in range(30):
        explorer.buttons["remove it"].click()
    assert "Each class keeps at least 3 points" in explorer.screen.readout
    explorer.buttons["start again"].click()
    explorer.buttons["add a point"].click()
    explorer.buttons["ring the next point"].click()
    assert numbers(explorer)[0] == 31


@pytest.mark.parametrize(
    "name", ["neighbours", "turn", "support_vectors", "probability", "sparsity", "slope", "side_by_side"]
)
def test_every_combination_of_the_controls_ends_works(run, name):
    explorer = run.explorers[name]

    def ends(control):
        if hasattr(control, "options"):
            return control.options
        return [10**end if hasattr(control, "base") else end for end in (control.min, control.max)]

    for values in itertools.product(*map(ends, explorer.controls.values())):
        for control, value in zip(explorer.controls.values(), values, strict=True):
            control.value = value
        assert not explorer.screen.failed, (values, explorer.screen.readout)
        assert max(map(len, explorer.screen.readout.splitlines())) <= 125
    # A quick redraw skips what it takes to be unchanged.
    np.testing.assert_array_equal(explorer.picture, Painter(explorer.figure).paint())
