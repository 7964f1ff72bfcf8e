"""The one rule for whether the grader, and not the student, may have made some code fail.

It goes by the exception's type and by what the worker saw the code try, for cells and for calls alike.
"""

import sys
from collections.abc import Iterator
from enum import StrEnum
from importlib.util import find_spec
from types import FrameType, ModuleType
from typing import Any

OUTSIDE_EVENTS = frozenset(
    ["os.system", "os.fork", "os.posix_spawn", "subprocess.Popen", "socket.getaddrinfo", "socket.connect"]
)
# An audit hook slows every traced call, so it is installed only for code that imports one of these modules.
OUTSIDE_MODULES = frozenset(["concurrent", "http", "multiprocessing", "os", "socket", "subprocess", "urllib"])
MAX_CAUSES = 10


class Obstacle(StrEnum):
    """Why code may have failed here and not in the student's kernel.

    A value completes a sentence about a line of code. Students read it, so it quotes no hidden test.
    """

    LIBRARY = "needs a library or module that the grader lacks"
    MAGIC = "needs a magic or a shell command that the grader cannot run"
    FILE = "needs a file that the grader does not have, or cannot use"
    REFUSED = "does what the grader refuses: to start a process, to use the network or to leave its folder"
    PYTHON = "may need a newer Python than the grader's"
    STAND_IN = "failed where `yours` may have given a stand-in"
    SCRATCH = "went past the grader's limit on threads or files"
    MEMORY = "went past the grader's limit on memory"
    KEYBOARD = "waits for someone to type"
    STOPPED = "did not finish, or stopped Python"


# These are the student's fault when the function or test that is being judged meets them. When a cell that it
# builds on meets them, a person decides.
LIMITS_OF_AN_ANSWER = (Obstacle.MEMORY, Obstacle.KEYBOARD, Obstacle.STOPPED)


class NotRun(Exception):
    """Raised in place of a shell command whose output the cell goes on to use."""


class ObstacleDetector:
    """Lives in a worker, and tells what stood in the way of the code that has just run."""

    def __init__(self, watches_outside: bool, students_python: tuple[int, ...]) -> None:
        self._students_python = students_python
        self._seen: Obstacle | None = None
        # The names that a statement would have bound but for an obstacle.
        self.unbound: dict[str, Obstacle] = {}
        sys.meta_path.append(self)
        if watches_outside:
            sys.addaudithook(self._on_event)

    def seen(self) -> Obstacle | None:
        """The obstacle that the code has met since the last call, even if it caught the error."""
        seen, self._seen = self._seen, None
        return seen

    def obstacle(self, error: BaseException) -> Obstacle | None:
        return next(filter(None, map(self._by_type, _with_causes(error))), None)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """Python asks this finder last, so the module is missing."""
        if path is None and _is_students(sys._getframe(1)):
            self._seen = Obstacle.LIBRARY

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in OUTSIDE_EVENTS and _is_students(sys._getframe(1)):
            self._seen = Obstacle.REFUSED

    def _by_type(self, error: BaseException) -> Obstacle | None:
        from IPython.core.error import UsageError  # the grader's own process has no need of IPython

        may_be_newer = not self._students_python or self._students_python > sys.version_info[:2]
        match error:
            case ImportError():
                return Obstacle.LIBRARY
            case UsageError() | NotRun():
                return Obstacle.MAGIC
            case PermissionError() | ConnectionError():
                return Obstacle.REFUSED
            case OSError():
                return Obstacle.FILE
            case MemoryError():
                return Obstacle.MEMORY
            case EOFError():
                return Obstacle.KEYBOARD
            case NameError(name=str(name)):
                return self.unbound.get(name)
            case AttributeError(obj=ModuleType(__name__=module) as holder, name=str(name)):
                if hasattr(holder, "__path__") and name.isidentifier() and find_spec(f"{module}.{name}"):
                    return Obstacle.LIBRARY  # a cell that was left out may have imported the submodule
                return Obstacle.PYTHON if may_be_newer and _is_standard(module) else None
            case SyntaxError(msg=str(message)) if may_be_newer:
                # Python 3.12 allows much more in an f-string, and Colab does not record its version.
                in_f_string = sys.version_info < (3, 12) and message.startswith("f-string")
                return Obstacle.PYTHON if self._students_python or in_f_string else None
        return None


def _with_causes(error: BaseException) -> Iterator[BaseException]:
    """The error and its causes, since libraries wrap errors. A failed assertion ends the chain."""
    cause: BaseException | None = error
    for _ in range(MAX_CAUSES):
        if cause is None or isinstance(cause, AssertionError):
            return
        yield cause
        cause = cause.__cause__ or cause.__context__


def _is_students(frame: FrameType | None) -> bool:
    """Whether a cell made this call, through nothing but Python's own library."""
    while frame and (_is_standard(name := str(frame.f_globals.get("__name__"))) or name == __name__):
        if frame.f_code.co_name == "<module>":
            return False  # that library's own optional import
        frame = frame.f_back
    return frame is not None and frame.f_globals.get("__name__") == "__main__"


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names
