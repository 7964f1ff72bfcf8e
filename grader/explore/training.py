"""Runs an explorer's long work on a thread, so that the kernel still hears a new setting or a stop."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import ClassVar
from weakref import WeakSet

import ipywidgets as widgets

from grader.checks.calling import quiet
from grader.explore.controls import ProgressBar
from grader.explore.screen import Screen
from grader.student import runs
from grader.student.session import kernel_shell

STOP, AGAIN = "Stop", "Run again"


class Cancelled(BaseException):
    """Not an Exception, so that nothing on the way takes it for a failure."""


class Trainer:
    _all: ClassVar[WeakSet["Trainer"]] = WeakSet()

    def __init__(self, bar: ProgressBar, redraw: Callable[[runs.Run], None], screen: Screen) -> None:
        self._bar, self._redraw, self._screen = bar, redraw, screen
        # The one thread whose result is still wanted.
        self._wanted: threading.Thread | None = None
        self.button = widgets.Button(description=AGAIN, layout={"width": "100px"})
        self.button.on_click(lambda _: self.stop() if self._wanted else self.start())
        self._all.add(self)

    def start(self) -> None:
        # Between messages ipykernel ignores Jupyter's stop button, by putting this handler back.
        kernel_shell().kernel.saved_sigint_handler = _stop_all
        self._wanted = thread = threading.Thread(target=self._work, kwargs={"can_pause": True}, daemon=True)
        thread.start()

    def run_here(self) -> None:
        """The first run is part of its cell, so that the saved picture shows its result."""
        self._wanted = threading.current_thread()
        self.button.disabled = True  # the kernel is busy, and would hear the click afterwards
        try:
            self._work(can_pause=False)
        finally:
            self.button.disabled = False

    def stop(self) -> None:
        self._wanted = None

    def is_superseded(self) -> bool:
        return self._wanted not in (threading.current_thread(), None)

    def _work(self, can_pause: bool) -> None:
        def step() -> None:
            if can_pause and runs.others_wait():
                silence.close()
                runs.give_way()
                silence.enter_context(quiet())
            if self._wanted is not threading.current_thread():
                raise Cancelled
            self._bar.on_step = step

        with runs.running() as run, ExitStack() as silence, suppress(Cancelled):
            silence.enter_context(quiet())
            try:
                if self.is_superseded():
                    return
                self._bar.on_step = step
                self.button.description, self._bar.value = STOP, 0
                self._screen.say("Working. The faded picture belongs to earlier settings.", stale=True)
                self._redraw(run)
                self._bar.value = 1
            finally:
                if not self.is_superseded():
                    self._wanted, self.button.description = None, AGAIN


def _stop_all(*_: object) -> None:
    for trainer in Trainer._all:
        trainer.stop()
