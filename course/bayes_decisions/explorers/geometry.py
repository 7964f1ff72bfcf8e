"""The explorers of the map Φ and of prototypes."""

from collections.abc import Callable, Mapping

import numpy as np

from course.bayes_decisions import clinic, drawing
from course.bayes_decisions.drawing import TWO_CLASSES, Plane, Regions
from course.explore import Explorer, Pointer, choice, new_figure, slider, toggle
from course.yours import yours

PROTOTYPES = ("healthy", "ill, first", "ill, second")


def phi(features: Mapping[str, Callable[[np.ndarray], np.ndarray]]) -> Explorer:
    X, truth = clinic.salts()
    # With 130 a side, grid points lie exactly on the straight borders, and rounding frays them.
    plane = Plane((-2.6, 2.6, -2.6, 2.6), ("salt x₁", "salt x₂"), side=131)
    figure = new_figure(3.5)
    before, after = figure.subplots(1, 2, width_ratios=(1, 1.2))
    regions = Regions(before, plane)
    figure.legend(handles=drawing.samples(before, X, truth, TWO_CLASSES), loc="outside right center")
    plane.frame(before, "Measured features")
    mapped = drawing.samples(after, X, truth, TWO_CLASSES)
    cut = after.axhline(0, color="black")
    after.set(
        title="After Φ: called ill above the line", xlabel="salt x₁", ylabel="new feature z", ylim=(-3.6, 6)
    )

    def update(feature: str, height: float) -> str:
        z = features[feature](X)
        for s, line in enumerate(mapped):
            line.set_ydata(z[truth == s])
        cut.set_ydata([height, height])
        regions.show(features[feature](plane.points) > height)
        wrong = ((z > height) != truth).sum()
        return f"The rule “ill if {feature} > {height:.1f}” gets {wrong} of {len(X)} patients wrong."

    controls = {
        "feature": choice("new feature z", features),
        "height": slider("height of line", -3, 5.5, 1, 0.1),
    }
    alt = "A disc of healthy patients inside a ring of ill ones, beside the same patients after the map."
    return Explorer(figure, update, controls, alt)


def prototypes() -> Explorer:
    X, truth = clinic.patients(300, seed=1)
    ill, labels = np.minimum(truth, 1), np.array([0, 1, 1])
    places = np.array([[0.0, 0.0], [2.0, 0.0], [2.0, -2.2]])
    plane = Plane()
    figure = new_figure(3.9)
    axes = figure.subplots()
    regions = Regions(axes, plane)
    lines = drawing.samples(axes, X, ill, TWO_CLASSES)
    figure.legend(handles=lines, loc="center left", bbox_to_anchor=(0.74, 0.5))
    marks = [drawing.prototype(axes, place, label) for place, label in zip(places, labels, strict=True)]
    plane.frame(axes, "Drag a prototype (a large symbol)")
    controls = {
        "chosen": choice("prototype to move", PROTOTYPES, PROTOTYPES[1]),
        "second": toggle("use the second ill prototype"),
        "x": slider("its marker 1", -4, 6, 2, 0.1),
        "y": slider("its marker 2", -5, 5, 0, 0.1),
    }
    on_sliders = 1

    def update(chosen: str, second: bool, x: float, y: float) -> str:
        nonlocal on_sliders
        if PROTOTYPES.index(chosen) == on_sliders:
            places[on_sliders] = x, y
        else:
            on_sliders = PROTOTYPES.index(chosen)
            controls["x"].value, controls["y"].value = places[on_sliders]
        for mark, place in zip(marks, places, strict=True):
            mark.set_data(place[:, None])
        marks[2].set_alpha(1 if second else 0.25)
        used = slice(3 if second else 2)
        decide = yours.nearest_prototype
        regions.show(decide(plane.points, places[used], labels[used]))
        wrong = np.asarray(decide(X, places[used], labels[used])) != ill
        return (
            f"{wrong.sum()} of {len(X)} patients are wrong: {(wrong & (ill == 0)).sum()} healthy and "
            f"{(wrong & (ill == 1)).sum()} ill." + ("" if second else " The faint prototype is switched off.")
        )

    def drag(pointer: Pointer) -> None:
        nonlocal on_sliders
        if pointer.first:
            on_sliders = int(np.hypot(*(places - (pointer.x, pointer.y)).T).argmin())
            controls["chosen"].value = PROTOTYPES[on_sliders]
            controls["second"].value |= on_sliders == 2
        controls["x"].value, controls["y"].value = round(pointer.x, 1), round(pointer.y, 1)

    alt = "Healthy and ill patients, movable prototypes, and the regions of the minimum-distance rule."
    return Explorer(figure, update, controls, alt, on_pointer=drag)
