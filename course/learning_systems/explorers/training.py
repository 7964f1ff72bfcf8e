"""Explorers that train a network."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from course import datasets
from course.explore import Explorer, ProgressBar, choice, new_figure, percent, slider
from course.learning_systems import plots
from course.learning_systems.samples import Layers, labelled, random_layers, standardised, targets
from course.style import BLUE, GREEN, GREY, RED, room_for
from course.yours import yours

CHECKPOINTS = 25


def network(train: Callable[..., Iterator[Layers]]) -> Explorer:
    raw, y = labelled(*datasets.overlapping_set())
    raw_fresh, fresh_y = labelled(*datasets.fresh_overlapping(500, seed=1))
    X, fresh = standardised(raw, raw), standardised(raw_fresh, raw)
    figure = new_figure(3.5)
    plane, history = figure.subplots(1, 2, width_ratios=[3, 2])
    plots.classes(plane, *datasets.overlapping_set())
    regions = plots.TwoClassRegions(plane, 110)
    (training_line,) = history.plot([], [], color=BLUE, label="training")
    (fresh_line,) = history.plot([], [], "--", color=RED, label="fresh")
    history.set(ylim=(-0.5, 25), xlabel="epoch", ylabel="wrong (%)")
    figure.legend(handles=[training_line, fresh_line], loc="outside upper right", ncols=2)
    progress = ProgressBar("training")

    def update(neurons: int, depth: int, seed: int, epochs: int) -> str:
        sizes, rows = [2, *[neurons] * depth, 2], []
        for epoch, layers in enumerate(train(random_layers(sizes, seed), X, targets(y, 2), epochs), 1):
            if epoch % (epochs // CHECKPOINTS) == 0:
                wrong = np.argmax(yours.forward(layers, np.vstack([X, fresh])), axis=1) != np.r_[y, fresh_y]
                rows.append((epoch, 100 * wrong[: len(X)].mean(), 100 * wrong[len(X) :].mean()))
            progress(epoch / epochs)
        when, on_training, on_fresh = np.transpose(rows)
        training_line.set_data(when, on_training)
        fresh_line.set_data(when, on_fresh)
        history.set(xlim=(0, epochs), ylim=(-0.5, room_for([on_training, on_fresh], 25)))
        regions.show(np.diff(yours.forward(layers, standardised(regions.grid.points, raw))))
        return (
            f"The {'-'.join(map(str, sizes))} network has {yours.count_parameters(sizes)} parameters.\n"
            f"Wrong: {on_training[-1]:.1f}% of the training samples and {on_fresh[-1]:.1f}% of fresh ones."
        )

    controls = {
        "neurons": slider("neurons in a layer", 1, 30, 1),
        "depth": slider("hidden layers", 1, 3, 1),
        "seed": slider("seed", 0, 20, 0),
        "epochs": slider("epochs", 100, 2000, 1000, step=100),
    }
    alt = "A network's regions on the overlapping set, and its training and fresh errors as training goes on."
    return Explorer(figure, update, controls, alt, progress=progress)


def stopping(learning_curves: Callable[..., Any]) -> Explorer:
    figure = new_figure(3.3)
    ax = figure.subplots()
    styles = {"training": ("-", BLUE), "validation": ("-.", GREEN), "test": ("--", RED)}
    lines = {
        name: ax.plot([], [], style, color=colour, label=name)[0] for name, (style, colour) in styles.items()
    }
    (kept_mark,) = ax.plot([], [], "kv", label="epoch kept")
    (stop_line,) = ax.plot([], [], ":", color=GREY, label="training stops")
    ax.set(ylim=(0, 0.45), xlabel="epoch", ylabel="squared error per sample")
    figure.legend(loc="outside right upper")
    progress = ProgressBar("training")

    @yours.remembering(16)
    def trained(size: int, neurons: int, epochs: int) -> dict[str, np.ndarray]:
        return learning_curves(size, neurons, epochs, progress)[0]

    def update(size: int, neurons: int, epochs: int, patience: int) -> str:
        curves = trained(size, neurons, epochs)
        for name, line in lines.items():
            line.set_data(np.arange(epochs), curves[name])
        top = room_for([curves[name][1:] for name in lines], 0.45)
        ax.set(xlim=(0, epochs), ylim=(0, top))
        if yours.written("early_stopping"):
            kept = int(yours.early_stopping(curves["validation"], patience))
            stop, advice = min(kept + patience, epochs - 1), ""
        else:
            kept, stop = int(np.argmin(curves["validation"])), epochs - 1
            advice = (
                "\nThis is the best epoch in hindsight. Patience works once you have written early_stopping."
            )
        kept_mark.set_data([kept], [curves["validation"][kept] + 0.012])
        stop_line.set_data([stop, stop], [0, top])
        test, right = curves["test"], curves["test accuracy"]
        return (
            f"Epoch {kept} is kept, with test error {test[kept]:.3f} ({percent(right[kept])} right). "
            f"The last epoch has {test[-1]:.3f} ({percent(right[-1])} right).{advice}"
        )

    controls = {
        "size": choice("training samples", [100, 200, 500, 1000, 2000, 5000, 10000], 200),
        "neurons": choice("hidden neurons", [10, 20, 40, 80], 40),
        "epochs": slider("epochs", 20, 200, 100, step=20),
        "patience": slider("patience", 1, 40, 10),
    }
    alt = "Training, validation and test error of the character network by epoch, with the kept epoch marked."
    return Explorer(figure, update, controls, alt, progress=progress, view_only=["patience"])
