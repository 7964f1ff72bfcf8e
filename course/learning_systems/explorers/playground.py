"""Every classifier at once, on points that the student adds and drags."""

from collections.abc import Callable, Mapping

import numpy as np

from course import datasets
from course.explore import Explorer, Pointer, choice, new_figure, slider
from course.learning_systems import plots
from course.learning_systems.samples import labelled, ring, standardised

REACH = (3.2, 2.4)
GRIP = 0.18
FEWEST_IN_A_CLASS, MOST_POINTS = 3, 120
KINDS = {"cross": 1, "circle": 0}


class Points:
    """The samples, one of which is selected."""

    def reset(self, classes: tuple[np.ndarray, np.ndarray]) -> None:
        X, self.y = labelled(classes[0][:15], classes[1][:15])
        self.X, self.selected, self.refusal = standardised(X, X).round(2), 0, ""

    def add(self, place: tuple[float, float], label: int) -> None:
        if len(self.y) == MOST_POINTS:
            self.refusal = f"\nThere is room for {MOST_POINTS} points."
        else:
            self.X, self.y, self.selected = np.vstack([self.X, place]), np.append(self.y, label), len(self.y)

    def remove(self) -> None:
        if np.sum(self.y == self.y[self.selected]) == FEWEST_IN_A_CLASS:
            self.refusal = f"\nEach class keeps at least {FEWEST_IN_A_CLASS} points."
        else:
            self.X, self.y = np.delete(self.X, self.selected, axis=0), np.delete(self.y, self.selected)
            self.selected %= len(self.y)


def side_by_side(classifiers: Mapping[str, Callable[[np.ndarray, np.ndarray], plots.Score]]) -> Explorer:
    """Each of the six classifiers takes X and y (0 or 1), and returns a score, positive for label 1."""
    from sklearn import config_context

    starts = {"two clouds": datasets.main_set(), "overlapping": datasets.overlapping_set(), "ring": ring()}
    points = Points()
    figure = new_figure(4.5)
    panels = []
    for ax, name in zip(figure.subplots(2, 3).flat, classifiers, strict=True):
        marks = plots.classes(ax, *starts["ring"])
        ax.set(xlim=(-REACH[0], REACH[0]), ylim=(-REACH[1], REACH[1]), title=name)
        ax.set(xticks=[], yticks=[], xlabel="", ylabel="")
        panels.append((marks, plots.ringed(ax, np.zeros((1, 2))), plots.TwoClassRegions(ax, 48)))
    figure.supxlabel(f"$x_1$ from −{REACH[0]} to {REACH[0]}", size="medium")
    figure.supylabel(f"$x_2$ from −{REACH[1]} to {REACH[1]}", size="medium")
    start, kind = choice("start from", starts), choice("a new point is a", KINDS)
    across, up = (
        slider(f"ringed point, {name}", -end, end, 0.0, step=0.05)
        for name, end in zip(("x₁", "x₂"), REACH, strict=True)
    )
    shown_start = None

    def follow_selection() -> None:
        across.value, up.value = points.X[points.selected]

    def restart() -> None:
        nonlocal shown_start
        shown_start = start.value
        points.reset(starts[shown_start])
        follow_selection()

    def update(**_: object) -> str:
        if start.value != shown_start:
            restart()
        points.X[points.selected] = across.value, up.value
        X, y, errors = points.X, points.y, []
        for (name, fit), (marks, ringed, regions) in zip(classifiers.items(), panels, strict=True):
            with config_context(assume_finite=True, skip_parameter_validation=True):
                scores = np.asarray(fit(X, y)(np.vstack([X, regions.grid.points])))
            regions.show(scores[len(X) :])
            for mark, label in zip(marks, KINDS.values(), strict=True):
                mark.set_data(*X[y == label].T)
            ringed.set_data([across.value], [up.value])
            errors.append(f"{name} {np.sum((scores[: len(X)] > 0) != y)}")
        refusal, points.refusal = points.refusal, ""
        return f"Wrong, of {len(X)} training points: {', '.join(errors)}.{refusal}"

    def on_pointer(pointer: Pointer) -> None:
        if pointer.first:
            distances = np.hypot(*(points.X - (pointer.x, pointer.y)).T)
            if distances.min() < GRIP:
                points.selected = int(distances.argmin())
            else:
                points.add((pointer.x, pointer.y), KINDS[kind.value])
            follow_selection()
        else:
            across.value, up.value = pointer.x, pointer.y

    def add() -> None:
        points.add((0, 0), KINDS[kind.value])
        follow_selection()

    def select_next() -> None:
        points.selected = (points.selected + 1) % len(points.y)
        follow_selection()

    def remove() -> None:
        points.remove()
        follow_selection()

    return Explorer(
        figure,
        update,
        {"start": start, "kind": kind, "across": across, "up": up},
        "The regions of six classifiers, all trained on the same crosses and circles.",
        on_pointer=on_pointer,
        buttons={
            "add a point": add,
            "ring the next point": select_next,
            "remove it": remove,
            "start again": restart,
        },
    )
