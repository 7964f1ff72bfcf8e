"""IPython inside a worker. It runs magics and whole cells, and keeps their outputs as a notebook has them."""

import base64
import builtins
import importlib
import io
import os
import re
import shutil
import sys
import traceback
import types
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from grader.answers.running import no_keyboard

MAX_OUTPUTS = 50
MAX_TEXT = 10_000
MAX_PICTURE_CHARACTERS = 2_000_000
MAX_FRAMES = 20
IPYTHON_FOLDER = ".ipython"
INLINE = "module://matplotlib_inline.backend_inline"
OTHER_PROGRAMS = ("bash", "cmd", "perl", "pypy", "python", "python2", "python3", "ruby", "script", "sh")
TIMEIT_COUNTS = re.compile(r"(?<!\S)-[nr] *\d+(?!\S)")

Json = dict[str, Any]


class Outputs(list[Json]):
    """Clipped as they arrive. An error, a result and the first text on stderr always get in."""

    def __init__(self) -> None:
        self._room = {"stdout": MAX_TEXT, "stderr": MAX_TEXT, "image/png": MAX_PICTURE_CHARACTERS}

    def add_text(self, stream: str, text: str) -> None:
        if text := text[: self._room[stream]]:
            is_first = self._room[stream] == MAX_TEXT
            self._room[stream] -= len(text)
            if self and self[-1].get("name") == stream:
                self[-1]["text"] += text
            elif is_first or len(self) < MAX_OUTPUTS:
                self.append({"output_type": "stream", "name": stream, "text": text})

    def add_bundle(self, kind: str, bundle: Json) -> None:
        data = {"text/plain": str(bundle.get("text/plain", ""))[:MAX_TEXT]}
        picture = bundle.get("image/png", "")
        picture = base64.b64encode(picture).decode() if isinstance(picture, bytes) else picture
        if 0 < len(picture) <= self._room["image/png"]:
            self._room["image/png"] -= len(picture)
            data["image/png"] = picture
        if kind == "execute_result" or len(self) < MAX_OUTPUTS:
            self.append({"output_type": kind, "data": data})


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: "Shell", name: str) -> None:
        self._shell, self._name = shell, name

    def write(self, text: str) -> int:
        self._shell.outputs.add_text(self._name, text)
        return len(text)


class ResultHook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Json, md_dict: Any = None) -> None:
        self.shell.outputs.add_bundle("execute_result", format_dict)  # type: ignore[union-attr]

    def finish_displayhook(self) -> None:
        self._is_active = False


class Publisher(DisplayPublisher):
    def publish(self, data: Json, *arguments: Any, **options: Any) -> None:  # type: ignore[override]
        self.shell.outputs.add_bundle("display_data", data)  # type: ignore[attr-defined]

    def clear_output(self, wait: bool = False) -> None:
        pass


class Shell(InteractiveShell):
    outputs = Outputs()
    # The number of each cell that has run, from 0, by its file name in tracebacks.
    _cells: dict[str, int]

    def outputs_of(self, source: str) -> list[Json]:
        if not self._cells:
            # Once, since a cell may redirect a stream for the cells after it.
            sys.stdout, sys.stderr = Stream(self, "stdout"), Stream(self, "stderr")
            _draw_inline()
            if os.environ.get("IMPORT_FROM_FOLDER"):
                _import_from_folder()
        self.outputs = Outputs()
        transformed = self.transform_cell(source)
        self._cells[self.compile.cache(transformed, self.execution_count, source)] = len(self._cells)
        self.run_cell(source, store_history=True)
        return list(self.outputs)

    def showtraceback(self, exc_tuple: Any = None, *arguments: Any, **options: Any) -> None:
        error: Any = (exc_tuple or sys.exc_info())[1]
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno or 1))
        frames = [(self._cells[file], line) for file, line in places if file in self._cells]
        if len(frames) > MAX_FRAMES:
            frames[1 : 1 - MAX_FRAMES] = []
        text = error.msg if isinstance(error, SyntaxError) else error
        name, value = type(error).__name__, str(text)[:MAX_TEXT]
        self.outputs.append({"output_type": "error", "ename": name, "evalue": value, "frames": frames})

    def _format_exception_for_storage(self, *arguments: Any, **options: Any) -> Json:
        """IPython would spend longer on a traceback for its history than the whole notebook takes."""
        return {}

    def showsyntaxerror(self, *arguments: Any, **options: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name == "timeit":  # it would repeat for seconds
            line = f"-n1 -r1 {TIMEIT_COUNTS.sub('', line)}"
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        return None if magic_name in OTHER_PROGRAMS else super().run_cell_magic(magic_name, line, cell)

    def system(self, cmd: str) -> None:  # type: ignore[override]
        """Shell commands are not run."""

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        return SList()

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "inline"

    def ask_exit(self) -> None:
        raise SystemExit


def new_shell(main: types.ModuleType) -> Shell:
    Shell.clear_instance()
    before = dict(vars(main))
    # A confined worker may not set a file's mode or times, and a copy is as good without them.
    vars(shutil).update(copymode=_if_permitted(shutil.copymode), copystat=_if_permitted(shutil.copystat))
    shell = Shell.instance(
        user_module=main,
        config=Config({"HistoryManager": {"enabled": False}}),
        ipython_dir=IPYTHON_FOLDER,
        displayhook_class=ResultHook,
        display_pub_class=Publisher,
    )
    shell._cells = {}
    vars(main).update(before)
    vars(builtins)["input"] = no_keyboard  # where a test would patch it
    return shell


def _if_permitted(function: Callable[..., None]) -> Callable[..., None]:
    def attempt(*arguments: Any, **options: Any) -> None:
        with suppress(PermissionError):
            function(*arguments, **options)

    return attempt


def _import_from_folder() -> None:
    """As in a kernel, the current folder comes after Python's own library and before all else."""
    own = [each for each in sys.path if each.startswith(sys.base_prefix) and "-packages" not in each]
    sys.path[:] = dict.fromkeys([*own, "", *sys.path])
    if Path("grader.py").exists() or Path("grader").exists():
        for name in [name for name in sys.modules if name.partition(".")[0] == "grader"]:
            del sys.modules[name]


def _warm_up() -> None:
    """What every new shell would import and compile, so that the fork server does it once."""
    for name in ("application", "completer", "completerlib", "logger", "magics", "oinspect"):
        importlib.import_module(f"IPython.core.{name}")
    TransformerManager().transform_cell("1")


def _draw_inline() -> None:
    os.environ["MPLBACKEND"] = INLINE
    if matplotlib := sys.modules.get("matplotlib"):
        matplotlib.rcParams["backend"] = INLINE


_warm_up()
