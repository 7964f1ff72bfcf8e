"""The student draws a digit, and watches their network read it."""

import numpy as np
from PIL import Image

from course.convolutional_networks import network, plots, samples
from course.explore import Explorer, Pointer, choice, new_figure, toggle
from course.yours import yours

PAD, PEN = 112, 4.5
# MNIST's digits fit a box of this side, and have their centre of mass in the middle of the frame.
BOX = 20
OWN = "my drawing"
PLACES = np.add.outer(1j * np.arange(PAD), np.arange(PAD)).astype(np.complex64)


def _with_stroke(pad: np.ndarray, start: complex, end: complex) -> np.ndarray:
    """Points are x + iy. The pen is round, with a soft edge."""
    offsets, stroke = PLACES - start, end - start
    along = np.clip((offsets * (1 / stroke)).real, 0, 1) if stroke else 0
    return np.maximum(pad, np.clip(PEN + 0.5 - np.abs(offsets - along * stroke), 0, 1))


def _scaled(ink: np.ndarray, factor: float) -> np.ndarray:
    size = max(1, round(ink.shape[1] * factor)), max(1, round(ink.shape[0] * factor))
    return np.asarray(Image.fromarray(ink.astype(np.float32)).resize(size, Image.Resampling.BILINEAR))


def _as_in_mnist(pad: np.ndarray) -> np.ndarray:
    rows, columns = np.nonzero(pad > 0.1)
    cut = pad[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    ink = _scaled(cut, BOX / max(cut.shape))
    frame = np.pad(ink, [(0, samples.SIDE - side) for side in ink.shape])
    down, right = (round(samples.SIDE / 2 - np.average(at, weights=frame)) for at in np.indices(frame.shape))
    return samples.shifted(frame[None, None], down, right)[0, 0]


def _ready_drawings() -> dict[str, np.ndarray]:
    typical = samples.typical_digits()[:, 0]
    ready = {f"a {digit}": _scaled(ink, PAD / samples.SIDE) for digit, ink in enumerate(typical)}
    small = _scaled(ready["a 3"], 0.6)
    ready["a small 3 in the corner"] = np.pad(small, (0, PAD - len(small)))
    ready["a cross"] = _with_stroke(
        _with_stroke(np.zeros((PAD, PAD)), 25 + 20j, 87 + 92j), 87 + 20j, 25 + 92j
    )
    return {name.replace("a 8", "an 8"): ink for name, ink in ready.items()}


def drawing(net: network.Weights) -> Explorer:
    pads = {OWN: np.zeros((PAD, PAD))} | _ready_drawings()
    figure = new_figure(3.3)
    axes = figure.subplot_mosaic(
        [["pad", "maps", "seen"], ["pad", "pooled", "bars"]], width_ratios=[2, 2.8, 1.3]
    )
    side, count = samples.SIDE - network.FILTER_SIDE + 1, len(net["w"])
    paper = plots.picture(axes["pad"], pads[OWN], "draw here")
    seen = plots.picture(axes["seen"], np.zeros((samples.SIDE, samples.SIDE)), "the input")
    sheets = [
        plots.sheet(axes[name], np.zeros((count, side // size, side // size)), 6, title, plots.SIGNED)
        for name, size, title in (("maps", 1, "feature maps"), ("pooled", network.POOL, "pooled, after ReLU"))
    ]
    bars = plots.ProbabilityBars(axes["bars"], "probabilities")
    shown, pen = choice("show", pads, "a 3"), 0j

    def update(name: str, centred: bool) -> str:
        pad = pads[name]
        ink = _as_in_mnist(pad) if centred and pad.any() else _scaled(pad, samples.SIDE / PAD)
        paper.set_data(pad)
        seen.set_data(ink)
        maps = np.asarray(yours.conv_forward(ink[None, None], net["w"], net["b"]))
        pooled = np.maximum(yours.max_pool(maps, network.POOL), 0)
        for sheet, stage in zip(sheets, (maps, pooled), strict=True):
            sheet.set_data(plots.mosaic(stage[0] / 3, 6))
        answer = bars.show(network.softmax_of(pooled.reshape(1, -1) @ net["V"] + net["c"])[0])
        return f"The network says {answer}{'' if pad.any() else ', although the page is blank'}."

    def on_pointer(pointer: Pointer) -> None:
        nonlocal pen
        if pointer.axes is not axes["pad"]:
            return
        if shown.value != OWN:
            clear()
        place = complex(pointer.x, pointer.y)
        pads[OWN], pen = _with_stroke(pads[OWN], place if pointer.first else pen, place), place

    def clear() -> None:
        pads[OWN], shown.value = np.zeros((PAD, PAD)), OWN

    return Explorer(
        figure,
        update,
        {"name": shown, "centred": toggle("centre and scale it", True)},
        "A drawn digit, the network's feature maps before and after pooling, and its ten probabilities.",
        on_pointer=on_pointer,
        buttons={"clear": clear},
    )
