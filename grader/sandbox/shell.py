"""IPython inside a worker. It runs whole cells, and reports their outputs and what stood in their way."""

import ast
import builtins
import dis
import importlib
import os
import re
import shutil
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from grader.checks.syntax import UNPARSABLE
from grader.sandbox.messages import Json
from grader.sandbox.obstacles import NotRun, Obstacle, ObstacleDetector
from grader.sandbox.outputs import MAX_TEXT, Outputs, Publisher, ResultHook, Stream

MAX_FRAMES = 20
MAX_OBSTACLES = 100
IPYTHON_FOLDER = ".ipython"
INLINE = "module://matplotlib_inline.backend_inline"
OTHER_PROGRAMS = ("bash", "cmd", "perl", "pypy", "python", "python2", "python3", "ruby", "script", "sh")
TIMEIT_COUNTS = re.compile(r"(?<!\S)-[nr] *\d+(?!\S)")


class CellInProgress:
    def __init__(self, number: int = 0, stop_at: int | None = None, saved_error: str = "") -> None:
        self.number, self.stop_at, self.saved_error = number, stop_at, saved_error
        # The line of the top-level statement that is running, and the error that it has raised.
        self.line = 1
        self.error: BaseException | None = None
        # Each is a line, its obstacle, and whether that made the statement fail.
        self.obstacles: list[tuple[int, str, bool]] = []
        self.first_failure: Obstacle | None = None
        self.has_ended_early = self.has_skipped_a_command = self.is_in_statement = False


class MagicTranslator(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> list[str]:
        """Valid Python holds no magic, and parsing it is faster than IPython's search for one."""
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse("".join(lines))
        except UNPARSABLE:
            return super().do_token_transforms(lines)
        return lines


class Shell(InteractiveShell):
    """It departs from a kernel in one thing: a cell goes on after an error that may be the grader's fault."""

    outputs = Outputs()
    detector: ObstacleDetector
    # Called with the line of each top-level statement as it starts.
    on_statement: Callable[[int], None]
    # IPython would keep this database in a folder that the worker cannot reach.
    db: dict[str, Any] = {}
    _cell = CellInProgress()
    # The number of each cell that has run, by its file name in tracebacks.
    _numbers: dict[str, int] = {}

    def take_over(self, detector: ObstacleDetector, on_statement: Callable[[int], None]) -> None:
        """Called after the fork. The streams are set only once, since a cell may redirect them for good."""
        self.detector, self.on_statement = detector, on_statement
        self.user_ns["_dh"][:] = [Path.cwd()]
        sys.stdout, sys.stderr = Stream(self, "stdout"), Stream(self, "stderr")

    def report(self, source: str, cell: CellInProgress, draws: bool) -> tuple[Any, ...]:
        """Runs a cell. Its figures become pictures only with `draws`, since that takes most of their time."""
        self._cell, self.outputs = cell, Outputs()
        assert self.display_formatter
        self.display_formatter.active_types = ["text/plain", "image/png"] if draws else ["text/plain"]
        result = self.run_cell(source, store_history=True)
        if result.error_before_exec:
            self._note_failure(result.error_before_exec, None)
            cell.has_ended_early = True
        ended_at = cell.line if cell.has_ended_early else 0
        return list(self.outputs), cell.obstacles[:MAX_OBSTACLES], ended_at, cell.has_skipped_a_command

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython would compile every cell a second time to find out."""
        return ("await" in raw_cell or "async" in raw_cell) and super().should_run_async(raw_cell, **options)

    async def run_code(self, code_obj: CodeType, result: Any = None, *, async_: bool = False) -> bool:
        """IPython calls it for each top-level statement. True ends the cell."""
        cell = self._cell
        if cell.is_in_statement:  # a magic runs a cell of its own
            return await super().run_code(code_obj, result, async_=async_)
        self._numbers[code_obj.co_filename] = cell.number
        cell.line = min((line for _, _, line in code_obj.co_lines() if line), default=cell.line)
        if cell.stop_at is not None and cell.line >= cell.stop_at:
            return True
        self.on_statement(cell.line)
        cell.error, cell.is_in_statement = None, True
        has_failed = await super().run_code(code_obj, result, async_=async_)
        cell.is_in_statement = False
        if cell.error:
            cell.has_ended_early = not self._note_failure(cell.error, code_obj) and has_failed
        elif seen := self.detector.seen():
            cell.obstacles.append((cell.line, seen.value, False))
        return cell.has_ended_early

    def _note_failure(self, error: BaseException, code: CodeType | None) -> bool:
        """Records a failure's obstacle, and returns whether the student's own kernel may have got past it."""
        cell, seen = self._cell, self.detector.seen()
        if type(error).__name__ == cell.saved_error:
            return False
        stand_in = Obstacle.STAND_IN if code and "yours" in code.co_names else None
        if obstacle := self.detector.obstacle(error) or seen or stand_in or cell.first_failure:
            cell.first_failure = cell.first_failure or obstacle
            cell.obstacles.append((cell.line, obstacle.value, True))
            steps = dis.get_instructions(code) if code else ()
            stored = (step.argval for step in steps if step.opname == "STORE_NAME")
            self.detector.unbound |= dict.fromkeys(stored, obstacle)
        return bool(obstacle)

    def showtraceback(self, exc_tuple: Any = None, *arguments: Any, **options: Any) -> None:
        error: Any = (exc_tuple or sys.exc_info())[1]
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        frames = [(self._numbers[file], line or 1) for file, line in places if file in self._numbers]
        if isinstance(error, SyntaxError) and not frames:
            frames = [(self._cell.number, error.lineno or 1)]
        if len(frames) > MAX_FRAMES:
            frames[1 : 1 - MAX_FRAMES] = []
        text = error.msg if isinstance(error, SyntaxError) else error
        name, value = type(error).__name__, str(text)[:MAX_TEXT]
        self._cell.error = error
        self.outputs.append({"output_type": "error", "ename": name, "evalue": value, "frames": frames})

    def showsyntaxerror(self, *arguments: Any, **options: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def _format_exception_for_storage(self, *arguments: Any, **options: Any) -> Json:
        """IPython would spend longer on a traceback for its history than the whole notebook takes."""
        return {}

    def _tee(self, channel: str) -> AbstractContextManager[None]:  # type: ignore[override]
        """IPython would keep all that is printed, however much it is."""
        return nullcontext()

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        return super().run_line_magic(magic_name, _run_once(magic_name, line), _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in OTHER_PROGRAMS:
            self.getoutput(cell)
        return super().run_cell_magic(magic_name, _run_once(magic_name, line), cell)

    def system(self, cmd: str) -> None:  # type: ignore[override]
        self._cell.has_skipped_a_command = True

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> NoReturn:
        raise NotRun("shell commands are not run while a notebook is graded")

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "inline"

    def ask_exit(self) -> None:
        raise SystemExit


def new_shell() -> Shell:
    # A confined worker may not set a file's mode or times, and a copy is as good without them.
    vars(shutil).update(copymode=_if_permitted(shutil.copymode), copystat=_if_permitted(shutil.copystat))
    os.environ.update(MPLBACKEND=INLINE, USER="student")
    shell = Shell.instance(
        user_module=ModuleType("__main__"),
        config=Config({"HistoryManager": {"enabled": False}}),
        ipython_dir=IPYTHON_FOLDER,
        input_transformer_manager=MagicTranslator(),
        displayhook_class=ResultHook,
        display_pub_class=Publisher,
    )
    vars(builtins)["input"] = _no_keyboard  # where a test would patch it
    for event in ("pre_execute", "post_execute"):
        shell.events.register(event, _keep_from_redrawing)
    # Load what the first cell and the first magic need, so that the fork server does it for every worker.
    shell.logger.log(shell.transform_cell("%time"), "")
    for magic in ("time", "matplotlib"):
        shell.find_line_magic(magic)
    for module in ("bdb", "IPython.utils.timing"):
        importlib.import_module(module)
    return shell


def _keep_from_redrawing() -> None:
    """After each cell and each `savefig`, pyplot would render the figure for a window that is not there."""
    if backend := sys.modules.get("matplotlib.backends.backend_agg"):
        backend.FigureCanvasAgg.draw_idle = lambda *arguments, **options: None


def _run_once(magic_name: str, line: str) -> str:
    """%timeit would repeat its code for seconds."""
    return f"-n1 -r1 {TIMEIT_COUNTS.sub('', line)}" if magic_name == "timeit" else line


def _no_keyboard(prompt: str = "") -> str:
    raise EOFError("nobody is there to type while an answer is graded")


def _if_permitted(function: Callable[..., None]) -> Callable[..., None]:
    def attempt(*arguments: Any, **options: Any) -> None:
        with suppress(PermissionError):
            function(*arguments, **options)

    return attempt
