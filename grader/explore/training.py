"""Runs an explorer's long work on a thread, so that the kernel still hears a new setting or a stop."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, ClassVar
from weakref import WeakSet

import ipywidgets as widgets

from grader.checks.calling import quiet
from grader.explore.controls import ProgressBar
from grader.explore.screen import Screen
from grader.student import runs
from grader.student.session import kernel_shell


class Cancelled(BaseException):
    """Not an Exception, so that nothing on the way takes it for a failure."""


class Trainer:
    _all: ClassVar[WeakSet["Trainer"]] = WeakSet()

    def __init__(self, bar: ProgressBar, redraw: Callable[[runs.Run], None], screen: Screen) -> None:
        self._bar, self._redraw, self._screen = bar, redraw, screen
        # Only the thread that started last may show its result.
        self._latest: threading.Thread | None = None
        self._is_working = self._is_stopped = self._view_has_changed = False
        self._state = threading.RLock()
        # These are two buttons, because a double click on a single one would stop and start again.
        self._stop = widgets.Button(description="Stop", disabled=True, layout={"width": "100px"})
        self._again = widgets.Button(description="Run again", layout={"width": "100px"})
        self._stop.on_click(lambda _: self.stop())
        self._again.on_click(lambda _: self.start())
        self.buttons = [self._stop, self._again]
        if not self._all:
            kernel_shell().events.register("post_run_cell", _stop_with_cell)
        self._all.add(self)

    def start(self, keep_working: bool = False) -> None:
        """With `keep_working`, work that is under way goes on, and is drawn again when it is done."""
        with self._state:
            if keep_working and self._is_working and not self._is_stopped:
                self._view_has_changed = True
                return
            # ipykernel installs this handler whenever it is idle, so Jupyter's stop button reaches us.
            kernel_shell().kernel.saved_sigint_handler = _stop_all
            self._begin(thread := threading.Thread(target=self._work, args=[True], daemon=True))
        thread.start()

    def run_here(self) -> None:
        """The first run is part of its cell, so that the saved picture shows its result."""
        self._begin(threading.current_thread())
        self._stop.disabled = True  # the kernel is busy, and would hear the click afterwards
        self._work(can_pause=False)

    def stop(self) -> None:
        self._is_stopped = True

    def is_superseded(self) -> bool:
        return self._latest is not threading.current_thread()

    def _begin(self, thread: threading.Thread) -> None:
        self._latest, self._is_stopped, self._view_has_changed = thread, False, False
        self._set_working(True)

    def _set_working(self, is_working: bool) -> None:
        self._is_working = self._again.disabled = is_working
        self._stop.disabled = not is_working

    def _work(self, can_pause: bool) -> None:
        def step() -> None:
            if can_pause and runs.others_wait():
                silence.close()
                runs.give_way()
                silence.enter_context(quiet())
            if self._is_stopped or self.is_superseded():
                raise Cancelled
            self._bar.on_step = step

        with runs.running() as run, ExitStack() as silence, suppress(Cancelled):
            silence.enter_context(quiet())
            try:
                if self.is_superseded():
                    return
                self._bar.on_step, self._bar.value = step, 0
                self._screen.say("Working. The faded picture belongs to earlier settings.", stale=True)
                self._redraw(run)
                while self._needs_drawing_again():
                    self._redraw(run)
                self._bar.value = 1
            finally:
                with self._state:
                    if not self.is_superseded():
                        self._set_working(False)

    def _needs_drawing_again(self) -> bool:
        with self._state:
            if self.is_superseded():
                return False
            self._is_working, self._view_has_changed = self._view_has_changed, False
            return self._is_working


def _stop_all(*_: object) -> None:
    for trainer in Trainer._all:
        trainer.stop()


def _stop_with_cell(result: Any) -> None:
    """While a cell runs, Jupyter's stop button interrupts only the cell, so this passes the stop on."""
    if result and isinstance(result.error_in_exec, KeyboardInterrupt):
        _stop_all()
