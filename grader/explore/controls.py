"""Controls of one size, so that two fit side by side."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as widgets


def _labelled(label: str) -> dict[str, Any]:
    return {"description": label, "style": {"description_width": "135px"}, "layout": {"width": "400px"}}


def slider(label: str, low: float, high: float, value: float, step: float = 1) -> widgets.Widget:
    """Whole numbers if all four are ints."""
    if all(isinstance(number, int) for number in (low, high, value, step)):
        return widgets.IntSlider(value, low, high, step, **_labelled(label))
    decimals = len(f"{step:f}".rstrip("0").partition(".")[2])
    return widgets.FloatSlider(
        value, min=low, max=high, step=step, readout_format=f".{decimals}f", **_labelled(label)
    )


def log_slider(label: str, low: float, high: float, value: float) -> widgets.Widget:
    return widgets.FloatLogSlider(
        value, min=math.log10(low), max=math.log10(high), step=0.1, readout_format=".2r", **_labelled(label)
    )


def choice(label: str, options: Iterable[Any], value: Any = None) -> widgets.Widget:
    listed = list(options)
    return widgets.Dropdown(options=listed, value=listed[0] if value is None else value, **_labelled(label))


def toggle(label: str, value: bool = False) -> widgets.Widget:
    return widgets.Checkbox(value, **_labelled(label))


class ProgressBar(widgets.FloatProgress):
    """Call it with the share of the work that is done."""

    def __init__(self, label: str = "progress") -> None:
        super().__init__(0.0, min=0.0, max=1.0, **_labelled(label))
        # Where the work can be paused or cancelled.
        self.on_step: Callable[[], None] = lambda: None

    def __call__(self, share: float) -> None:
        self.on_step()
        self.value = round(share, 2)  # rounded, so that at most a hundred messages go out
