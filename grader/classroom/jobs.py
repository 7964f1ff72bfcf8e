"""One notebook's grading as a job that any process on any machine can do."""

import pickle
import threading
from dataclasses import dataclass
from functools import lru_cache
from multiprocessing.util import Finalize

from grader.answers.reading import parse_notebook
from grader.classroom.autograded import autograded_notebook
from grader.classroom.records import Record
from grader.classroom.results import Result
from grader.classroom.rubric import Rubric
from grader.classroom.scoring import Scoring
from grader.sandbox.processes import Sandbox
from grader.sandbox.settings import SandboxError, Setup

_this_thread = threading.local()


@dataclass(frozen=True)
class Job:
    content: bytes
    modules: dict[str, str]
    # Pickled by the grader, so that it is taken apart once a process and not once a job.
    rubric: bytes
    setup: Setup


@dataclass(frozen=True)
class Done:
    record: Record
    autograded: str = ""


def do(job: Job) -> Done:
    try:
        try:
            return _graded(job)
        except SandboxError:
            # The nursery may have been killed. Where no sandbox can start, this fails too and stops the run.
            _close_sandbox()
            return _graded(job)
    except SandboxError:
        _close_sandbox()
        raise
    except Exception as error:
        return failed(_unpickled(job.rubric), error)


def failed(rubric: Rubric, error: BaseException) -> Done:
    """Only the kind of error, since its wording could quote a hidden test."""
    note = f"The grader failed on this notebook ({type(error).__name__}). It is tried again at the next run."
    return Done(Record(Result("", rubric.name, "error", None, rubric.max_score, [note])))


@lru_cache(maxsize=8)
def _unpickled(rubric: bytes) -> Rubric:
    return pickle.loads(rubric)


def _graded(job: Job) -> Done:
    rubric = _unpickled(job.rubric)
    scoring = Scoring(parse_notebook(job.content), job.modules, rubric, _sandbox(job.setup))
    record = scoring.record()
    return Done(record, autograded_notebook(rubric.blank, scoring.notebook, scoring.written, record))


def _sandbox(setup: Setup) -> Sandbox:
    """Kept warm between jobs."""
    sandbox = getattr(_this_thread, "sandbox", None)
    if sandbox is None or sandbox.setup != setup:
        _close_sandbox()
        sandbox = _this_thread.sandbox = Sandbox(setup)
        # Unlike atexit, this runs at the end of a pool's process too.
        _this_thread.close = Finalize(None, sandbox.close, exitpriority=0)
    return sandbox


def _close_sandbox() -> None:
    if vars(_this_thread).pop("sandbox", None):
        _this_thread.close()
