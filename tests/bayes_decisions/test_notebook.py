"""Each figure's point, the numbers in the prose, and each explorer's behaviour, after one Run All."""

import itertools
import re
from contextlib import contextmanager

import numpy as np
import pytest
from pytest import approx
from scipy.stats import multivariate_normal, norm

from course.bayes_decisions import clinic
from course.bayes_decisions.drawing import borders
from tests.support.notebooks import prose, running

CHAPTER = "03_bayes_decisions"


@pytest.fixture(scope="module")
def run():
    with running(CHAPTER) as finished:
        yield finished


def says(*phrases):
    return all(phrase in prose(CHAPTER) for phrase in phrases)


@contextmanager
def set_to(explorer, **values):
    before = {name: control.value for name, control in explorer.controls.items()}
    for name, value in values.items():
        explorer.controls[name].value = value
    try:
        assert not explorer.screen.failed, explorer.screen.readout
        yield explorer.screen.readout
    finally:
        for name, value in before.items():
            explorer.controls[name].value = value


def numbers(explorer, **values):
    with set_to(explorer, **values) as readout:
        return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", readout.replace(",", ""))]


def test_marker_1_is_the_reference_problem():
    X, truth = clinic.patients(200_000, seed=0)
    assert (truth > 0).mean() == approx(0.2, abs=0.005)
    for s, mean in enumerate((0, 2, 2)):
        assert (X[truth == s, 0].mean(), X[truth == s, 0].std()) == approx((mean, 1), abs=0.03)


def test_b1_b2_three_kinds_of_feature_and_regions_that_linear_scores_draw(run):
    assert (run.counts.dtype.kind, run.signs.dtype.kind) == ("i", "b")
    assert list(run.rule_of_thumb(clinic.MEANS)) == [0, 1, 2]
    scores = run.linear_discriminants(run.grid, run.weights, np.array([0, -2.5, -2.5]))
    assert (scores.argmax(axis=1) == run.rule_of_thumb(run.grid)).mean() > 0.999


def test_b3_only_crossings_of_the_highest_scores_are_borders(run):
    x = np.linspace(-4, 4, 801)
    assert borders(x, run.linear_scores.argmax(axis=1)) == approx([-1.4, 1.2], abs=0.01)
    for scores in (run.linear_scores, run.curved_scores):
        assert len(borders(x, scores.argmax(axis=1))) == 2
        assert borders(x, scores[:, 1] > scores[:, 2]) == approx([0], abs=0.2)


def test_b6_only_the_map_separates(run):
    assert len(borders(run.salt, run.salt_ill)) == 2
    assert np.array_equal(run.salt_mapped[:, 1] > 1.7, run.salt_ill)
    X, truth = clinic.salts()
    separating = [
        name for name, z in run.new_features.items() if z(X)[truth == 0].max() < z(X)[truth == 1].min()
    ]
    assert separating == ["x₁² + x₂²"]
    with set_to(run.explorers["phi"], feature="x₁² + x₂²", height=1.7) as readout:
        assert "gets 0 of 100" in readout


def test_b7_cones_meet_in_a_hyperbola_above_the_border(run):
    w, along = run.border_w, np.linspace(-3, 3, 7)
    line = -run.border_b * w / (w @ w) + np.outer(along, [-w[1], w[0]])
    height, other = (np.linalg.norm(line - e, axis=1) for e in (run.e_healthy, run.e_ill))
    assert height == approx(other)
    assert np.diff(height**2, 3) == approx(0, abs=1e-9)
    assert np.abs(np.diff(height, 3)).max() > 0.1


def test_b8_a_second_prototype_helps(run):
    assert run.prototype_errors[1] < 0.6 * run.prototype_errors[0]


def test_prototypes_follow_pointer_and_keyboard_alike(run):
    explorer = run.explorers["prototypes"]
    axes = explorer.figure.axes[0]
    border, first_errors = axes.lines[0], numbers(explorer)[0]
    assert np.nanmean(border.get_xdata()) == approx(1, abs=0.08)
    with set_to(explorer, x=4.0):
        assert np.nanmean(border.get_xdata()) == approx(2, abs=0.08)
    explorer.point(axes, 2, 0)
    explorer.point(axes, 2, 2.2, first=False)
    explorer.point(axes, 2.1, -2.3)
    assert [control.value for control in explorer.controls.values()] == ["ill, second", True, 2.1, -2.3]
    assert numbers(explorer)[0] < 0.6 * first_errors
    explorer.controls["chosen"].value = "ill, first"
    assert (explorer.controls["x"].value, explorer.controls["y"].value) == (2, 2.2)


def test_the_densities_that_are_worked_by_hand():
    assert says(f"= {norm.cdf(1.05) - norm.cdf(0.95):.1%}".replace("%", r"\%"), f"= {norm.pdf(1):.2f}$")
    level = multivariate_normal.pdf([(3, 0), (1, 2)], (1, 0), [[4, 0], [0, 1]])
    tilted = multivariate_normal.pdf([(3, 1), (3, -1)], (1, 0), [[4, 1], [1, 1]])
    assert says(*(f"= {density:.3f}$" for density in (*level, tilted[0])), f"the density {tilted[1]:.3f}")


def test_priors_and_costs_move_the_crossing(run):
    assert borders(np.linspace(-3, 5, 1601), run.beliefs.argmax(axis=1)) == approx([1.69], abs=0.01)
    assert borders(np.linspace(-1.5, 1.2, 541), run.risks.argmin(axis=1)) == approx([0.54], abs=0.005)
    assert run.tried[[np.argmin(run.tried_losses), np.argmin(run.tried_errors)]] == approx([0.5, 1.7])
    beliefs = run.posterior(run.marker_likelihoods(np.array([1, 0.542, 12])), np.array([0.8, 0.2]))
    assert beliefs[:, 1] == approx([0.2, 1 / 11, 1], abs=1e-4)
    assert beliefs[:, 1] == approx(1 / (1 + 4 * np.exp(2 - 2 * np.array([1, 0.542, 12]))))
    assert says("from 1 to 1.69", "cross at 0.54", "1 in 11")


def test_referrals_shrink_with_their_cost_and_never_raise_the_loss(run):
    explorer = run.explorers["reject_option"]
    cheap, usual, dear = (numbers(explorer, referral=cost) for cost in (0.1, 0.3, 2))
    assert cheap[1] > usual[1] > dear[1] == 0
    assert cheap[0] < usual[0] < dear[0]
    assert numbers(explorer, miss=50)[2] < usual[2]


def test_b9_and_its_table(run):
    assert list(run.borders.values()) == approx([0.542, 1.693, 1, -0.151], abs=5e-4)
    table = np.array([[0.380, 0.250], [0.795, 0.112], [0.444, 0.159], [0.480, 0.451]])
    assert np.array(list(run.integrated_table.values())) == approx(table, abs=5e-4)
    assert np.array(list(run.simulated_table.values())) == approx(table, abs=0.01)
    missed = norm.cdf(list(run.borders.values()), 2)
    assert says("costs 0.380", "25.0%", "11.2%", "costs 0.795", f"from {missed[0]:.0%} to {missed[1]:.0%}")


def test_the_prior_moves_the_point_and_not_the_roc_curve(run):
    explorer = run.explorers["threshold"]
    _, roc, point = explorer.figure.axes[1].lines
    assert numbers(explorer) == approx([2.5, 0.54, 92.8, 29.4, 0.38, 25.0])
    curve, place = roc.get_xydata().copy(), point.get_xydata().copy()
    with set_to(explorer, prior=0.6):
        assert np.array_equal(roc.get_xydata(), curve)
        assert (point.get_xydata() > place).all()
    with set_to(explorer, spread=2) as readout:
        assert "borders at -" in readout


def test_minimax_levels_the_line(run):
    explorer = run.explorers["minimax"]
    assert numbers(explorer) == approx([11.3, 34.0, -2.57, 1.24, 22.7, 34.0])
    assert numbers(explorer, assumed=0.645)[:2] == approx([24.5, 24.5], abs=0.4)
    assert 3 < numbers(explorer, assumed=0.05)[4] < 4
    assert (run.assumed_priors[run.chosen_rule], run.worst_case) == approx((0.647, 0.245), abs=0.015)
    assert says("−2.57 and 1.24", "11.3%", "34.0%", "$P_1 = 0.647$ and $P_0 = 0.353$", "under 4%")


def test_a_bayes_rules_line_is_a_tangent_to_the_arch(run):
    priors = np.array([0.1, 0.5, 0.9])
    errors = np.array([run.class_errors(assumed) for assumed in priors])
    heights = errors @ [1 - priors, priors]
    assert list(heights.argmin(axis=0)) == [0, 1, 2]
    assert says("| {:.3f} | {:.3f} | {:.2f} | **{:.2f}** | {:.2f} |".format(*errors[1], *heights[1]))


def test_a_negative_result_and_the_value_of_a_test(run):
    def value(sensitivity):
        joint = np.array([[0.2, sensitivity], [0.8, 1 - sensitivity]]) * [0.8, 0.2]
        return run.conditional_risk(joint.sum(axis=0)[None], run.loss).min() - sum(
            run.conditional_risk(joint, run.loss).min(axis=1)
        )

    assert says(f"= {value(0.9):.2f}$, is the", f"1/33 = {100 * run.post_test_probability(0.2, 0.125):.1f}")
    assert value(0.5) == approx(0)


def test_principal_components_by_hand_and_of_the_characters(run):
    variances, directions = np.linalg.eigh(np.cov([(4, 3), (-4, -3), (-0.6, 0.8), (0.6, -0.8)], rowvar=False))
    assert abs(directions[:, 1]) == approx([0.8, 0.6])
    assert says(f"= {100 * variances[1] / variances.sum():.0f}\\%$ of the variance")
    assert says(*(f"{3 * entry:.2f}" for entry in (directions * variances @ directions.T).ravel()))
    assert run.rebuilt[100] == approx(run.samples[:8])
    assert np.bincount(run.train_codes) == approx(200, rel=0.25)


def test_prevalence_decides_what_a_sign_means(run):
    explorer = run.explorers["prevalence"]
    assert numbers(explorer) == approx([30, 0.1, 2.92, 100_000, 30, 999])
    assert says(f"means {numbers(explorer, prior=0.1)[2]:.0f}%", "1,029 people with the sign, or 2.9%")
    assert run.after_one_test == approx(run.is_ill[run.positive].mean(), abs=0.01)
    assert run.after_one_test < 0.5


def test_cancer_costs_and_overconfidence(run):
    explorer = run.explorers["missed_cancer"]
    assert (numbers(explorer), numbers(explorer, cost=100)) == ([27, 110, 9, 174, 87], [0, 110, 145, 174, 49])
    assert says("misses 27 of the 110 cancers and raises 9", "misses none, and raises 145")
    assert sum(run.cancer_counts[30, 1]) < sum(run.cancer_counts[2, 1])
    assert says(f"the rule misses {run.cancer_counts[30, 100][0]} cancers")
    assert says("Among {} patients".format(*run.cancer_confidence[30]))
    assert says(f"it is wrong on {run.cancer_confidence[30][1]}.")
    assert says("{} benign or {} malignant".format(*np.bincount(run.train_truth)))


def test_flexible_classifiers_approach_the_bayes_error_and_none_passes_it(run):
    X, truth = clinic.patients(400_000, seed=9)
    p = np.column_stack(
        [run.gaussian_density(X, *g) for g in zip(clinic.MEANS, clinic.COVARIANCES, strict=True)]
    )
    says_ill = run.bayes_decide(p, clinic.PRIORS, np.array([[0, 1, 1], [1, 0, 0]]))
    assert (says_ill != (truth > 0)).mean() == approx(run.bayes_error, abs=0.001)
    assert np.min(list(run.true_errors.values())) > run.bayes_error
    excess = {name: errors[-1] - run.bayes_error for name, errors in run.true_errors.items()}
    assert {name for name in excess if excess[name] < 0.006} == {
        "9-NN",
        "SVM, RBF kernel",
        "network, 10 neurons",
    }
    assert 0.015 < excess["1-NN"] < run.bayes_error
    assert min(excess[name] for name in ("nearest mean", "LDA", "logistic regression")) > 0.05


def test_what_each_stage_of_the_project_buys(run):
    raw, restored, equalized, both, rejecting, brightened, clean = run.project_table.values()
    assert raw[0] == restored[0] == approx(33 / 34)
    assert equalized[2] > both[2] > run.CLERK > rejecting[2] > brightened[2] + 0.1 > clean[2]
    assert says(
        f"misreads {raw[0]:.0%}",
        f"and {equalized[0]:.0%} are misread",
        f"with both, {both[0]:.0%} are misread",
        f"hands {rejecting[1]:.0%}",
        f"{rejecting[0]:.0%} are still misread",
        f"from {both[2]:.1f} to {rejecting[2]:.1f}",
        f"reaches {brightened[2]:.1f}, close to the clean page's {clean[2]:.1f}",
    )


def test_every_explorer_survives_every_combination_of_ends(run):
    assert len(run.explorers) == 7
    for explorer in run.explorers.values():
        ends = [
            (control.options[0], control.options[-1])
            if hasattr(control, "options")
            else (control.base**control.min, control.base**control.max)
            if hasattr(control, "base")
            else (control.min, control.max)
            if hasattr(control, "min")
            else (False, True)
            for control in explorer.controls.values()
        ]
        for values in itertools.product(*ends):
            with set_to(explorer, **dict(zip(explorer.controls, values, strict=True))) as readout:
                assert "nan" not in readout.split()
                assert max(map(len, readout.partition("\nRunning")[0].splitlines())) <= 115
