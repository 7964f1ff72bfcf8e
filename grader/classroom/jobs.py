"""One notebook's grading as a job that any process on any machine can do."""

import atexit
import threading
from dataclasses import dataclass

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
    rubric: Rubric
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
        return failed(job.rubric, error)


def failed(rubric: Rubric, error: BaseException) -> Done:
    """Only the kind of error, since its wording could quote a hidden test."""
    note = f"The grader failed on this notebook ({type(error).__name__}). It is tried again at the next run."
    return Done(Record(Result("", rubric.name, "error", None, rubric.max_score, [note])))


def _graded(job: Job) -> Done:
    scoring = Scoring(parse_notebook(job.content), job.modules, job.rubric, _sandbox(job.setup))
    record = scoring.record()
    return Done(record, autograded_notebook(job.rubric.blank, scoring.notebook, scoring.written, record))


def _sandbox(setup: Setup) -> Sandbox:
    """Kept warm between jobs."""
    sandbox = getattr(_this_thread, "sandbox", None)
    if sandbox is None or sandbox.setup != setup:
        _close_sandbox()
        sandbox = _this_thread.sandbox = Sandbox(setup)
        atexit.register(sandbox.close)
    return sandbox


def _close_sandbox() -> None:
    if sandbox := vars(_this_thread).pop("sandbox", None):
        atexit.unregister(sandbox.close)
        sandbox.close()
