"""Silences IPython's `display` and `plt.show` for the thread that is calling a student's function."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_thread = threading.local()


@contextmanager
def displays_muted() -> Iterator[None]:
    ipython = sys.modules.get("IPython")
    if shell := ipython and ipython.get_ipython():
        _install(shell)
    was_muted, _thread.is_muted = getattr(_thread, "is_muted", False), True
    try:
        yield
    finally:
        _thread.is_muted = was_muted


@cache
def _install(shell: Any) -> None:
    """The wrappers stay, since swapping methods in and out would silence the other threads too."""
    publisher, formatter = shell.display_pub, shell.display_formatter
    publisher.publish = _unless_muted(publisher.publish, None)
    publisher.clear_output = _unless_muted(publisher.clear_output, None)
    # Nor is a figure drawn that nobody will see.
    formatter.format = _unless_muted(formatter.format, ({}, {}))


def _unless_muted(method: Callable[..., Any], nothing: Any) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        return nothing if getattr(_thread, "is_muted", False) else method(*arguments, **options)

    return call
