"""An explorer's controls. They have one size, so that two fit side by side."""

import asyncio
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import ipywidgets as widgets

# Long enough for the page to show a picture, and too short for the eye to see the sliders lag.
SYNC_DELAY_SECONDS = 0.04


def _labelled(label: str) -> dict[str, Any]:
    return {"description": label, "style": {"description_width": "135px"}, "layout": {"width": "400px"}}


class _FloatSlider(widgets.FloatSlider):
    """Keeps the page from sending back a value that the kernel has set.

    With `continuous_update`, the page rounds such a value to its step and reports that as the learner's move,
    which would undo the later steps of a drag. So that setting is off while the page takes in the value.
    """

    def get_state(self, key: Any = None, drop_defaults: bool = False) -> dict[str, Any]:
        state = super().get_state(key, drop_defaults)
        return {"continuous_update": False} | state if "value" in state else state

    def send_state(self, key: Any = None) -> None:
        super().send_state(key)
        if "value" in self.get_state(key):
            super().send_state("continuous_update")


def slider(label: str, low: float, high: float, value: float, step: float = 1) -> widgets.Widget:
    """It moves in whole numbers if all four numbers are ints."""
    if all(isinstance(number, int) for number in (low, high, value, step)):
        return widgets.IntSlider(value, low, high, step, **_labelled(label))
    decimals = len(f"{step:f}".rstrip("0").partition(".")[2])
    return _FloatSlider(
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
        # It is called at each step, and may pause or cancel the work.
        self.on_step: Callable[[], None] = lambda: None

    def __call__(self, share: float) -> None:
        self.on_step()
        self.value = round(share, 2)  # rounded, so that at most a hundred messages go out


class DelayedSync:
    """Tells the page a moment later about controls that a click or a drag in the picture has changed.

    The page lays itself out again for each slider that it moves, and would do so before it shows the picture.
    """

    def __init__(self, controls: Iterable[widgets.Widget]) -> None:
        self._controls = list(controls)
        self._holds: ExitStack | None = None

    @contextmanager
    def holding(self) -> Iterator[None]:
        if self._holds:  # these changes will go with those of an earlier step of the drag
            yield
            return
        self._holds = ExitStack()
        for control in self._controls:
            self._holds.enter_context(control.hold_sync())
        try:
            yield
        finally:
            try:
                asyncio.get_running_loop().call_later(SYNC_DELAY_SECONDS, self._send)
            except RuntimeError:  # outside a kernel there is no event loop
                self._send()

    def _send(self) -> None:
        holds, self._holds = self._holds, None
        assert holds
        holds.close()
