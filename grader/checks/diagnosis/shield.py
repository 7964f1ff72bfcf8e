"""Keeps a copy of the answer from leaving a trace: no file, process, connection, output or random draw."""

import os
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from grader.checks.calling import quiet

WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
HARMLESS = {"os.listdir", "os.scandir", "os.walk", "os.add_dll_directory"}
OUTSIDE = ("os.", "shutil.", "subprocess.", "socket.", "sqlite3.", "tempfile.", "_winapi.", "builtins.input")

_shielded_threads: set[int] = set()


def _refuse(event: str, arguments: tuple[Any, ...]) -> None:
    if _shielded_threads and threading.get_ident() in _shielded_threads:
        is_write = event == "open" and arguments[2] & WRITING
        if is_write or (event.startswith(OUTSIDE) and event not in HARMLESS):
            raise PermissionError(f"a trial of edited code may not use {event}")


@cache
def _install() -> None:
    """Python cannot remove an audit hook, so there is one, which is idle between searches."""
    sys.addaudithook(_refuse)


@contextmanager
def shielded() -> Iterator[None]:
    _install()
    states = random.getstate(), np.random.get_state()  # noqa: NPY002 - the global generator is the student's
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    _shielded_threads.add(threading.get_ident())
    try:
        with quiet():
            yield
    finally:
        _shielded_threads.discard(threading.get_ident())
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
