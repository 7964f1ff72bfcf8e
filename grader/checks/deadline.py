"""A time limit inside one process, without signals. It cannot cut a single long C call short."""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager


class TooSlow(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


@contextmanager
def deadline(seconds: float | None, cpu_seconds: float | None = None) -> Iterator[None]:
    """Raises TooSlow after `seconds` on the clock, or sooner after `cpu_seconds` of computing."""
    if seconds is None:
        yield
        return
    thread = threading.get_ident()
    # A bare lock is released in one C call, which the exception cannot interrupt half-way.
    running = threading.Lock()
    running.acquire()

    started, used = time.monotonic(), time.process_time()

    def watch() -> None:
        wait = cpu_seconds or seconds
        while not running.acquire(timeout=wait):
            if (
                cpu_seconds
                and time.process_time() - used < cpu_seconds
                and time.monotonic() - started < seconds
            ):
                wait = cpu_seconds / 10
                continue
            if _is_importing(thread):
                continue  # a first import is slow through nobody's fault, and breaks if cut short
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(TooSlow))
            wait = 0.25  # again, in case a bare `except` swallowed it

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        running.release()
        watcher.join()


def _is_importing(thread: int) -> bool:
    stack = traceback.walk_stack(sys._current_frames()[thread])
    return any(frame.f_code.co_filename == "<frozen importlib._bootstrap>" for frame, _ in stack)
