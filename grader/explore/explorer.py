"""An explorer: a figure built once, its controls, and a function that updates its artists."""

import json
from base64 import b64encode
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import ipywidgets as widgets
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from grader.checks.calling import quiet
from grader.checks.deadline import TooSlow, deadline
from grader.explore.controls import DelayedSync, ProgressBar
from grader.explore.painter import Painter
from grader.explore.screen import Screen, show_live, show_still
from grader.explore.training import Cancelled, Trainer
from grader.student import runs
from grader.student.display import as_jpeg
from grader.student.guarded import Unusable
from grader.student.session import kernel_shell

SECONDS_PER_MOVE = 20.0
STOPPED = "Stopped. The faded picture belongs to earlier settings."


@dataclass(frozen=True)
class Pointer:
    """A press (`first`) or a step of the drag after it, in data coordinates within the pressed axes."""

    axes: Axes
    x: float
    y: float
    first: bool


class Explorer:
    """`update(**values of the controls)` changes the figure's artists and returns the read-out.

    `on_pointer` and each of `buttons` change state or controls, and one update follows. An explorer with a
    `progress` bar does long work: it waits until a slider is let go, and can be cancelled at each call of
    the bar. `view_only` names the controls that do not change that work, and so do not cancel it.
    """

    def __init__(
        self,
        figure: Figure,
        update: Callable[..., str],
        controls: Mapping[str, widgets.Widget],
        alt: str,
        *,
        on_pointer: Callable[[Pointer], None] | None = None,
        buttons: Mapping[str, Callable[[], None]] | None = None,
        progress: ProgressBar | None = None,
        view_only: Collection[str] = (),
    ) -> None:
        self.figure, self.update, self.controls, self.progress = figure, update, dict(controls), progress
        self._painter = Painter(figure)
        self._on_pointer, self._delayed_sync = on_pointer, DelayedSync(self.controls.values())
        self._is_held, self._readout = False, ""
        width, height = map(int, figure.bbox.size)
        self.picture = Image.new("RGB", (width, height), "white")
        self.screen = Screen(alt=alt, size=[width, height], clickable=bool(on_pointer))
        self.screen.observe(self._pointer_moved, "gestures")
        for name, control in self.controls.items():
            control.observe(lambda _, name=name: self.refresh(keep_working=name in view_only), "value")
            if progress and control.has_trait("continuous_update"):
                control.continuous_update = False
        self.buttons = {label: self._button(label, action) for label, action in (buttons or {}).items()}
        self._trainer = Trainer(progress, self._redraw, self.screen) if progress and kernel_shell() else None
        if not self._trainer:  # a trainer starts once its progress bar is on the page
            self._redraw_now()

    def refresh(self, keep_working: bool = False) -> None:
        if self._is_held:
            return
        if self._trainer:
            self._trainer.start(keep_working)
        else:
            self._redraw_now()

    def _redraw_now(self) -> None:
        with self.holding(), runs.running() as run, quiet():
            self._redraw(run)

    def _redraw(self, run: runs.Run) -> None:
        try:
            error = run.recover(self._attempt(), self._attempt)
        except (KeyboardInterrupt, Cancelled):
            if not (self._trainer and self._trainer.is_superseded()):
                self.screen.say(STOPPED, stale=True)
            raise
        remark = "\n".join(run.remarks())
        if error:
            self.screen.say(_explain(error), remark, stale=True, failed=True)
            return
        with self.screen.hold_sync():
            # JPEG takes a tenth of the time of PNG.
            self.screen.picture = b64encode(as_jpeg(self.picture)).decode()
            self.screen.say(f"{self._readout}\n{run.line()}".strip(), remark)

    def _attempt(self) -> BaseException | None:
        try:
            with deadline(None if self.progress else SECONDS_PER_MOVE):
                values = {name: control.value for name, control in self.controls.items()}
                self._readout = self.update(**values)
            self.picture = self._painter.paint()
        except (Exception, TooSlow) as error:
            return error
        return None

    def point(self, axes: Axes, x: float, y: float, first: bool = True) -> None:
        """Act as a click or a drag at these data coordinates does."""
        self._act([Pointer(axes, x, y, first)])

    def _act(self, pointers: list[Pointer]) -> None:
        assert self._on_pointer
        with self._delayed_sync.holding():
            with self.holding():
                for pointer in pointers:
                    self._on_pointer(pointer)
            if pointers:
                self.refresh()

    def _pointer_moved(self, change: Any) -> None:
        """The page repeats its last gestures in each message, so only what is new in them counts."""
        seen = {gesture["id"]: gesture["at"] for gesture in json.loads(change.old)}
        pointers = []
        for gesture in json.loads(change.new):
            steps = [] if gesture["id"] in seen else [(gesture["press"], True)]
            if gesture["at"] != seen.get(gesture["id"], gesture["press"]):
                steps.append((gesture["at"], False))
            if steps and (axes := self._axes_at(gesture["press"])):
                for place, first in steps:
                    pixel = self.figure.transFigure.transform(place).clip(axes.bbox.min, axes.bbox.max)
                    x, y = axes.transData.inverted().transform(pixel)
                    pointers.append(Pointer(axes, x, y, first))
        self._act(pointers)

    def _axes_at(self, place: list[float]) -> Axes | None:
        x, y = self.figure.transFigure.transform(place)
        return next((axes for axes in self.figure.axes if axes.bbox.padded(4).contains(x, y)), None)

    def _button(self, label: str, action: Callable[[], None]) -> widgets.Button:
        def clicked(_: widgets.Button) -> None:
            with self.holding():
                action()
            self.refresh()

        button = widgets.Button(description=label, layout={"width": "auto"})
        button.on_click(clicked)
        return button

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Let several controls change for one update."""
        was_held, self._is_held = self._is_held, True
        try:
            yield
        finally:
            self._is_held = was_held

    def _ipython_display_(self) -> None:
        training = [self.progress, *self._trainer.buttons] if self._trainer else []
        show_live(self.screen, [*self.controls.values(), *self.buttons.values(), *training])
        try:
            if self._trainer and not self.screen.picture:
                self._trainer.run_here()
        finally:
            show_still(self.screen, self.picture)


def _explain(error: BaseException) -> str:
    if isinstance(error, TooSlow):
        return f"Stopped after {SECONDS_PER_MOVE:g} s. The faded picture belongs to earlier settings."
    if isinstance(error, Unusable):
        return str(error)
    return f"The picture is not updated. {type(error).__name__}: {str(error)[:300]}"
