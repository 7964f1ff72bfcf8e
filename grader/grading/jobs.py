"""One notebook's grading as a job that any process on any machine can do."""

import pickle
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from multiprocessing.util import Finalize
from pathlib import Path
from typing import TYPE_CHECKING

from grader.checks.deadline import TooSlow
from grader.sandbox.settings import SandboxError, Setup
from grader.scoring.digests import grader_digest
from grader.scoring.results import Result, Scoresheet

# They import NumPy and all that scores, which a run with nothing to grade does without.
if TYPE_CHECKING:
    from grader.sandbox.processes import Sandbox
    from grader.scoring.answer_key import AnswerKey

TRIES = 2

# This process's sandbox, by its setup and the digest of its release's code, with the call that closes it.
_warm: dict[tuple[Setup, str], tuple["Sandbox", Finalize]] = {}


@dataclass(frozen=True)
class Job:
    # The notebook, or its file if the job stays on this machine: most of a notebook is saved pictures.
    notebook: bytes | Path
    # The files that came with it, by their path from its folder.
    files: dict[str, bytes]
    students: tuple[str, ...]
    # Pickled by the grader, so that it is taken apart once a process and not once a job.
    answer_key: bytes
    setup: Setup
    grader: str = field(default_factory=grader_digest)

    @property
    def content(self) -> bytes:
        return self.notebook.read_bytes() if isinstance(self.notebook, Path) else self.notebook


def do(job: Job) -> Scoresheet:
    if job.grader != grader_digest():
        raise SandboxError("A worker has another version of the engine, Python or NumPy than this machine.")
    answer_key = _unpickled(job.answer_key)
    with answer_key.in_force(job.setup) as setup:
        return _scored(job, answer_key, setup)


def _scored(job: Job, answer_key: "AnswerKey", setup: Setup) -> Scoresheet:
    from grader.sandbox.processes import Sandbox, Worker
    from grader.scoring.notebook import score_notebook

    code = answer_key.snapshot.digest if answer_key.snapshot else ""
    for _ in range(TRIES):
        try:
            return score_notebook(job.content, job.files, answer_key, _sandbox(setup, code), job.students)
        except SandboxError:
            _close_sandbox()
            # Where no sandbox can start, this raises and stops the run. Otherwise the last one was killed.
            with closing(Sandbox(setup)) as probe:
                Worker(probe).stop()
            cause = "its sandbox was killed"
        except (Exception, TooSlow) as error:
            cause = type(error).__name__  # its wording could quote a hidden test
            break
    return failure(
        answer_key.name, f"The grader failed on this notebook ({cause}). It is tried again at the next run."
    )


def failure(notebook: str, note: str) -> Scoresheet:
    return Scoresheet(Result("", notebook, "error", None, 0.0, [note]))


@lru_cache(maxsize=8)
def _unpickled(answer_key: bytes) -> "AnswerKey":
    return pickle.loads(answer_key)


def _sandbox(setup: Setup, code: str) -> "Sandbox":
    """Kept warm between jobs that have the same release's code."""
    from grader.sandbox.processes import Sandbox

    if (setup, code) not in _warm:
        _close_sandbox()
        sandbox = Sandbox(setup)
        # Unlike atexit, this runs at the end of a pool's process too.
        _warm[setup, code] = sandbox, Finalize(None, sandbox.close, exitpriority=0)
    return _warm[setup, code][0]


def _close_sandbox() -> None:
    if _warm:
        _, (_, close) = _warm.popitem()
        close()
