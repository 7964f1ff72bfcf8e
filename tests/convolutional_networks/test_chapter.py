"""Each figure's point, the numbers in the prose and the explorers, on the notebook's own variables.

Each section runs after the set-up cell alone, with the library stand-ins.
"""

import itertools
import re
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from course import COURSE
from course.convolutional_networks import network, samples
from grader.authoring.sections import sections
from grader.explore.painter import Painter
from grader.notebooks import catalogue
from tests.support.notebooks import empty_notebook, prose

CHAPTER = catalogue.assignment(COURSE, "05_convolutional_networks")
CELLS = {section.number: section.cells for section in sections(CHAPTER.source) if section.number}
SETUP = next(cell for cell in CHAPTER.source.cells if cell.id == "setup")
TEXT = prose(CHAPTER.name)
EXPLORERS = {"rare_class": 2, "folds": 3, "coverage": 3, "overlap": 4, "components": 5, "layer": 6}
EXPLORERS |= {"training": 7, "drawing": 7, "distortion": 8, "adversary": 8}
X_TEST, Y_TEST = samples.held_out_digits()


@cache
def section(number):
    with empty_notebook() as run:
        for cell in [SETUP, *CELLS[number]]:
            if (
                cell.cell_type == "code"
                and not cell.id.endswith("-check")
                and cell.id not in CHAPTER.exercises
            ):
                run.cell(cell.source)
    return run


@contextmanager
def moved(which, /, **values):
    explorer = section(EXPLORERS[which]).explorers[which]
    before = {name: explorer.controls[name].value for name in values}
    for name, value in values.items():
        explorer.controls[name].value = value
    assert not explorer.screen.failed, explorer.screen.readout
    yield explorer
    for name, value in before.items():
        explorer.controls[name].value = value


def numbers(which, /, **values):
    with moved(which, **values) as explorer:
        return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", explorer.screen.readout)]


def example(name):
    return CHAPTER.exercises[name](*CHAPTER.exercises[name].example)


def accuracy(net, x):
    return np.mean(network.probabilities(net, x).argmax(axis=1) == Y_TEST[: len(x)])


@pytest.mark.parametrize("number", range(1, 11))
def test_a_section_stands_alone_is_listed_and_has_a_study_time(number):
    section(number)
    heading, _, study_time = CELLS[number][0].source.removeprefix("## ").splitlines()[:3]
    assert f"[{heading}](#{heading.replace(' ', '-')})" in TEXT
    assert re.fullmatch(r"\*Study time: about \d+ minutes\.\*", study_time)


def test_every_explorer_follows_a_prediction_and_code_lines_are_short():
    predicted = False
    for cell in CHAPTER.source.cells:
        predicted |= cell.id.startswith("predict-")
        if cell.cell_type == "code":
            assert max(map(len, cell.source.splitlines())) <= 100, cell.source
            if "explorers." in cell.source:
                assert predicted, cell.source
                predicted = False


def test_the_cases_worked_by_hand():
    close = np.testing.assert_allclose
    close(example("confusion_matrix"), [[2, 1, 0], [0, 2, 0], [0, 1, 0]])
    close(example("precision_recall"), [[1, 2 / 4, 0], [2 / 3, 2 / 2, 0]])
    assert [list(fold) for fold in example("k_folds")] == [[0, 1, 2], [3, 4], [5, 6]]
    close(example("wilson_interval"), [0.6875 - 0.225, 0.6875 + 0.225], atol=5e-4)
    close(example("principal_components"), [[0.8, 0.6], [-0.6, 0.8]])
    covariance = np.cov(CHAPTER.exercises["principal_components"].example[0].T)
    close(covariance * 3 / 2, [[16.36, 11.52], [11.52, 9.64]])
    close(example("conv_forward")[0, 0], [[1, 2], [4, 3]])
    close(section(6).small_map, [[1, 2], [4, 3]])
    close(example("max_pool").ravel(), [5, 4])
    close(example("max_pool_backward").ravel(), [0, 7, 0, -2, 0, 0, 0, 0])
    loss, d_scores = example("cross_entropy")
    close([loss, *d_scores.ravel()], [0.490, 0.25, -0.25, -0.125, 0.125], atol=5e-4)
    dx, dw, db = example("conv_backward")
    close([*dx.ravel(), *dw.ravel(), *db], [1, 2, 0, 2, 2, -2, 0, -2, 1, 4, -1, 1, 6, 2])


def test_the_intervals_of_the_written_question():
    for right in (46, 43):
        assert "{:.0%} to {:.0%}".format(*CHAPTER.exercises["wilson_interval"](right, 50, 1.96)) in TEXT


@pytest.mark.parametrize("seed", range(3))
def test_four_features_beat_the_pixels_which_beat_the_baseline(seed):
    baseline, pixels, features = section(1).first_scores(seed).values()
    assert baseline + 0.15 < pixels < features - 0.15


def test_brick_is_smooth_and_gravel_has_more_contrast_than_grass():
    run = section(1)
    brick, grass, gravel = (run.roughness(run.pictures.images[run.pictures.labels == k]) for k in range(3))
    assert brick[:, 2].max() < min(grass[:, 2].min(), gravel[:, 2].min())
    assert gravel[:, 1].mean() > grass[:, 1].mean() + grass[:, 1].std()


def test_the_nearest_mean_muddles_4_with_9_and_is_fond_of_1():
    run = section(2)
    assert (run.true, run.called) == (4, 9)
    assert run.table[1].sum() - run.table[1, 1] <= 2 < 40 < run.table[:, 1].sum() - run.table[1, 1]
    np.testing.assert_allclose([run.precision, run.recall], run.theirs[:2])


def test_a_rare_class_ruins_precision_and_flatters_accuracy():
    common, rare = numbers("rare_class"), numbers("rare_class", mix="1 in 100")
    assert abs(common[0] - rare[0]) < 3 and abs(common[2] - rare[2]) < 10
    assert common[1] > 85 and rare[1] < 20
    _, precision, recall = numbers("rare_class", mix="1 in 100", threshold=1)
    assert precision > rare[1] + 20 and recall < rare[2] - 20
    assert numbers("rare_class", mix="1 in 100", threshold=3) == [99, 0, 0]


def test_folds_differ_two_are_too_few_and_sorted_ones_score_nothing():
    _, lowest, highest = numbers("folds")
    assert highest - lowest >= 8
    assert numbers("folds", k=2)[0] < numbers("folds", k=20)[0] - 3
    assert numbers("folds", k=10, order="sorted by digit") == [0, 0, 0]
    assert (section(3).ours == section(3).theirs).all()


def test_wilsons_interval_keeps_its_promise_where_the_normal_one_fails():
    for n, width in ((100, 16), (400, 8)):
        assert numbers("coverage", n=n)[1:] == pytest.approx([95, width], abs=1.1)
    assert numbers("coverage", accuracy=97)[1] > 93
    assert 45 < numbers("coverage", accuracy=97, method="normal")[1] < 58


def test_the_nearest_mean_underfits_and_the_nearest_neighbour_wants_more_data():
    training, validation = section(3).curves["nearest_mean"]
    assert [*training[-2:], *validation[-2:]] == pytest.approx([0.8] * 4, abs=0.025)
    training, validation = section(3).curves["nearest_neighbour"]
    assert training.min() == 1 and np.diff(validation).min() > 0.015


@pytest.mark.parametrize("seed", range(3))
def test_the_best_of_a_hundred_gains_nine_points(seed):
    assert [round(section(3).winners(tries, seed).mean()) for tries in (1, 100)] == [80, 89]


def test_overlapping_patches_give_a_score_that_fresh_ground_refutes():
    claimed, real = zip(*(numbers("overlap", step=step)[::3] for step in (1, 2, 4, 28)), strict=True)
    assert claimed[0] > 98 and np.diff(claimed).max() < 0
    assert max(real) < 50 and abs(claimed[-1] - real[-1]) < 5


def test_features_chosen_before_the_split_find_a_pattern_in_noise():
    run = section(4)
    noises = (np.random.default_rng(seed).normal(size=(260, 2000)) for seed in range(8))
    scores = [run.scores_on_noise(X[:60], run.coin[:60], X[60:], run.coin[60:260]) for X in noises]
    before, inside, new = np.transpose([list(score.values()) for score in [run.noise_scores, *scores]])
    assert before.min() > 0.85
    assert [inside.mean(), new.mean()] == pytest.approx([0.5, 0.5], abs=0.06)
    assert 0.05 < inside.std() < 0.15
    assert run.leaky > 0.85 and run.sealed < 0.7


def test_principal_components_keep_most_and_part_0_from_1_but_not_4_from_9():
    run = section(5)
    first_feature, first_component = run.kept_share.values()
    assert first_component > first_feature + 0.2

    def separation(a, b):
        A, B = run.codes[run.y == a, :2], run.codes[run.y == b, :2]
        return np.abs((A.mean(axis=0) - B.mean(axis=0)) / (A.std(axis=0) + B.std(axis=0))).max()

    assert separation(0, 1) > 2.5 and separation(4, 9) < 0.3
    assert run.U[0].reshape(28, 28)[14, 14] < 0 < run.codes[run.y == 0, 0].mean()
    assert numbers("components", k=8)[2] < 50
    assert numbers("components", k=80)[2] == pytest.approx(90, abs=1.5)
    assert run.on_components.mean() > run.on_pixels.mean() - 0.01


def test_a_bias_is_a_threshold_and_the_wall_has_more_upright_edges():
    assert numbers("layer", bias=-0.15)[0] < numbers("layer")[0] / 4
    assert numbers("layer", size=8)[1:] == [15**2, 120**2]
    menu = section(6).explorers["layer"].controls["photo"].menu
    menu.value = "brick"
    upright, level = (
        numbers("layer", name=f"{way} edges", bias=-0.15)[0] for way in ("vertical", "horizontal")
    )
    menu.value = "camera"
    assert upright > 2 * level


def test_the_gradient_check_agrees_and_notices_a_wrong_gradient():
    assert max(section(6).gradient_gaps.values()) < 1e-8
    exercise = CHAPTER.exercises["conv_backward"]
    with empty_notebook() as run:
        run.cell(SETUP.source)
        run.cell(exercise.source(exercise.mistakes[0].function))
        run.cell(next(cell.source for cell in CELLS[6] if cell.source.startswith("def tiny_network")))
    assert run.gradient_gaps["dx"] > 0.01 and run.gradient_gaps["dw"] < 1e-8


@pytest.mark.parametrize("seed", range(2))
def test_the_three_networks_on_clean_shifted_turned_and_adversarial_digits(seed):
    kinds = ("dense", "convolutional", "augmented")
    nets = [(network.reader(kind, seed) if seed else network.reader(kind))[0] for kind in kinds]
    assert [sum(array.size for array in net.values()) for net in nets] == [50_890, 4642, 4642]
    dense, plain, augmented = clean = np.array([accuracy(net, X_TEST) for net in nets])
    assert (1 - plain) / (1 - dense) == pytest.approx(0.5, abs=0.12)
    assert -0.005 < plain - augmented < 0.03

    x = X_TEST[:500]
    kept = [accuracy(net, samples.shifted(x, 0, 3)) for net in nets] / clean
    assert kept == pytest.approx([0.5, 0.75, 0.97], abs=0.07)
    assert accuracy(nets[1], samples.shifted(x, 0, 2)) > 0.85
    assert max(accuracy(net, samples.turned(x, 60)) for net in nets) < 0.3

    as_they_are, at_random, *changed = section(8).ordeals(nets[1]).values()
    assert as_they_are[0] == pytest.approx(as_they_are[1], abs=2)
    assert at_random[0] > 88
    assert all(right < 45 and confidence > 67 for right, confidence in changed)

    likeness = [section(7).nearest_sobel(w)[1] for w in nets[1]["w"][:, 0]]
    by_chance = [section(7).nearest_sobel(w)[1] for w in np.random.default_rng(seed).normal(size=(12, 5, 5))]
    assert sorted(likeness)[-4] > 0.7 > max(by_chance)


def test_the_intervals_do_not_overlap_and_a_few_filters_are_dead():
    wilson = CHAPTER.exercises["wilson_interval"]
    dense, convolutional = (wilson(1000 - wrong, 1000, 1.96) for wrong in section(7).mistakes.values())
    assert dense[1] < convolutional[0]
    net = network.reader("convolutional")[0]
    maps = CHAPTER.exercises["conv_forward"](X_TEST[:100], net["w"], net["b"])
    assert 2 <= np.sum(np.mean(maps > 0, axis=(0, 2, 3)) < 0.01) <= 4


def test_shuffled_pixels_cost_only_the_convolutional_network():
    order = np.random.default_rng(0).permutation(784)
    x, y = samples.training_digits()
    x, x_test = (samples.flat(pictures)[:, order].reshape(pictures.shape) for pictures in (x, X_TEST))
    starts = {network.dense: network.random_dense, network.convolutional: network.random_convolutional}
    scores = []
    for model, start in starts.items():
        net = start((1, 28, 28), 10)
        list(network.train(model, net, x, y, network.EPOCHS))
        scores.append(accuracy(net, x_test))
    assert scores[0] == pytest.approx(0.925, abs=0.015) and scores[1] < scores[0]


def test_random_filters_do_less_well_and_extreme_rates_fail():
    learnt = numbers("training")[1]
    assert 50 < numbers("training", frozen=True)[1] < learnt - 5
    assert numbers("training", filters=1)[1] < numbers("training", filters=16)[1] - 5
    assert max(numbers("training", rate=rate)[1] for rate in (0.0001, 1.0)) < 30


def test_the_drawing_explorer_reads_ready_digits_and_strokes():
    with moved("drawing", name="a 3") as explorer:
        names = explorer.controls["name"].options
        assert [numbers("drawing", name=name)[0] for name in names[1:11]] == list(range(10))
        assert numbers("drawing", name="a cross")[1] > 50
        corner = [numbers("drawing", name="a small 3 in the corner", centred=on)[0] for on in (True, False)]
        assert corner[0] == 3 != corner[1]

        def drawn(*points):
            for at, point in enumerate(points):
                explorer.point(explorer.figure.axes[0], *point, first=at == 0)
            return numbers("drawing")[0]

        assert drawn((75, 20), (55, 95)) == 1
        assert drawn((25, 22), (75, 20)) == 7
        explorer.buttons["clear"].click()
        assert "blank" in explorer.screen.readout
        drawn((-0.5, -0.5))
        assert "blank" not in explorer.screen.readout


def test_the_settings_that_the_text_names_break_the_networks():
    answers = [numbers("distortion", shift=shift)[::2] for shift in (2, 4, 8)]
    assert np.equal(answers, 3).tolist() == [[True] * 3, [False, False, True], [False] * 3]
    assert numbers("distortion", digit=6, turn=180)[::2] == [9, 9, 9]
    assert numbers("adversary", epsilon=0.2)[0] != 8 == numbers("adversary", epsilon=0.2, signs="random")[0]


def test_each_layer_widens_the_receptive_field_by_two():
    for depth, field in section(9).fields.items():
        assert np.count_nonzero(field) == (2 * depth + 1) ** 2
        assert field[depth, depth] == field.max()


def test_the_worked_project_gives_the_numbers_of_its_report():
    run = section(10)
    y = run.pictures.labels
    features, net = (np.mean(p.argmax(axis=1) == y) for p in run.held_out.values())
    assert features == pytest.approx(0.90, abs=0.005)
    assert net == pytest.approx(0.85, abs=0.03)
    table = CHAPTER.exercises["confusion_matrix"](y, run.held_out["features"].argmax(axis=1), 3)
    assert ", ".join(str(tuple(row)) for row in table.tolist()) in TEXT
    report = "mean loss {:.2f}, trusting the likeliest class {:.2f}, and least risk {:.2f}"
    assert report.format(*run.bills.values()) in TEXT


def test_the_students_cells_run_on_the_supplied_digits():
    run = section(10)
    for cell in CELLS[10]:
        if cell.cell_type == "code" and "my_folder" in cell.source:
            source = cell.source.replace("my_folder = None", 'my_folder = supplied.folder("digits")')
            run.cell(source.replace("my_loss = None", "my_loss = 1 - np.eye(3)"))
    assert run.mine.images.shape == (270, 3, 28, 28)
    features, net = (np.mean(p.argmax(axis=1) == run.mine.labels) for p in run.my_held_out.values())
    assert 120 / 270 < features < 0.9 < net
    model = run.my_candidates["network"].fit(run.mine.images, run.mine.labels)
    assert model.score(run.mine.images, run.mine.labels) > 0.9
    with pytest.raises(ValueError, match="a cost for each of"):
        run.decide(run.mine, run.my_held_out["network"], [[0, 1], [1, 0]])


def test_groups_that_each_hold_one_class_still_give_a_fair_baseline(capsys):
    run = section(10)
    by_object = replace(run.pictures, groups=2 * run.pictures.labels + run.pictures.groups // 2)
    capsys.readouterr()
    run.compare(by_object, {"features": run.on_features})
    assert "2 folds\nbaseline: 33.3%" in capsys.readouterr().out


@pytest.mark.parametrize("name", [name for name in EXPLORERS if name != "training"])
def test_every_combination_of_the_controls_ends_works(name):
    explorer = section(EXPLORERS[name]).explorers[name]
    controls = {key: control for key, control in explorer.controls.items() if key != "photo"}

    def ends(control):
        if hasattr(control, "options"):
            return control.options[0], control.options[-1]
        return (control.min, control.max) if hasattr(control, "min") else (False, True)

    for values in itertools.product(*map(ends, controls.values())):
        with moved(name, **dict(zip(controls, values, strict=True))):
            assert len(explorer.screen.readout.splitlines()[0]) <= 125
    # A quick redraw skips what it takes to be unchanged.
    np.testing.assert_array_equal(explorer.picture, Painter(explorer.figure).paint())


@pytest.mark.slow
def test_answers_that_loop_and_return_lists_give_the_same_results():
    with empty_notebook() as run:
        for cell in CHAPTER.source.cells:
            if exercise := CHAPTER.exercises.get(cell.id):
                run.cell(exercise.source(exercise.alternatives[0]))
            elif cell.cell_type == "code" and not cell.id.endswith("-check"):
                run.cell(cell.source)
    assert max(run.gradient_gaps.values()) < 1e-8
    assert run.mistakes["convolutional"] < 45
    assert run.bills["least risk"] < run.bills["the best fixed action"]
