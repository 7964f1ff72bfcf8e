"""Runs cells in order in a confined kernel, and reads a test's score from its outputs as nbgrader does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from grader.checks.suite import Outcome
from grader.sandbox.kernel import Kernel
from grader.sandbox.processes import Sandbox
from grader.scoring.plain.key import PlainKey
from grader.scoring.plain.matching import Slot
from grader.scoring.plain.ordering import definitions

ENVIRONMENT = {"NBGRADER_EXECUTION": "autograde"}

Json = dict[str, Any]


@dataclass(frozen=True)
class Ran:
    """What came of one cell."""

    outputs: list[Json] = field(default_factory=list)
    stopped: Outcome | None = None
    # Of its error: the line of this cell, from 1, and the text of each line on the way down.
    line: int | None = None
    trace: tuple[str, ...] = ()
    # The kernel had run a hidden test by then, so the outputs could quote it.
    is_secret: bool = False

    @property
    def error(self) -> Json | None:
        return next((each for each in self.outputs if each["output_type"] == "error"), None)

    @property
    def stderr(self) -> str:
        return "".join(each["text"] for each in self.outputs if each.get("name") == "stderr")

    def score(self, points: float) -> float:
        """A test that ends in a number earns that. The instructor's own may be too large."""
        if self.stopped or self.error:
            return 0.0
        results = [each for each in self.outputs if each["output_type"] == "execute_result"]
        try:
            stated = float(results[-1]["data"]["text/plain"])
        except (IndexError, ValueError):
            return points
        return stated if stated >= 0 else points


Run = dict[Slot, Ran]


class CellRunner:
    """Runs versions of one notebook within one allowance of time. What it has no time for is left out."""

    def __init__(self, sandbox: Sandbox, files: Mapping[str, bytes], key: PlainKey) -> None:
        self._sandbox, self._files = sandbox, files
        # A chapter's cells need the installed course, whatever was handed in with them.
        self._environment = ENVIRONMENT | ({"IMPORT_FROM_FOLDER": "1"} if key.is_ordinary else {})
        allowed = sandbox.setup.limits.submission_seconds
        self._cell_seconds = allowed if key.cell_seconds == float("inf") else key.cell_seconds
        # One endless loop may hold up every test, and must leave time for the others.
        self.seconds = max(allowed, self._cell_seconds * (2 + sum(cell.role == "test" for cell in key.cells)))
        self._end = sandbox.seconds + self.seconds
        # One endless loop is enough to wait for: by the cell's text and all that ran before it.
        self._stopped: dict[tuple[str, ...], Outcome] = {}

    def run(self, code: Sequence[Slot], with_hidden: bool = True) -> Run:
        run: Run = {}
        history: list[str] = []
        is_secret = False
        with Kernel(self._sandbox, self._files, self._environment) as kernel:
            in_kernel: list[str] = []
            for slot in code:
                if self._sandbox.seconds > self._end:
                    break
                text = slot.full_text if with_hidden else slot.text
                is_secret = is_secret or text != slot.text
                situation = (text,) if slot.role == "added" else (*history, text)
                if situation in self._stopped:
                    ran = Ran(stopped=self._stopped[situation])
                else:
                    ran = self._run_after(kernel, in_kernel, history, text)
                if ran.stopped:
                    self._stopped[situation] = ran.stopped
                    text = definitions(slot)
                history.append(text)
                run[slot] = replace(ran, is_secret=is_secret)
        return run

    def _run_after(self, kernel: Kernel, in_kernel: list[str], history: list[str], text: str) -> Ran:
        """A kernel that was stopped starts empty, so it first catches up with the history."""
        while len(in_kernel) < len(history):
            earlier = history[len(in_kernel)]
            if kernel.run_cell(earlier, self._cell_seconds).stopped:
                if not earlier:
                    raise RuntimeError("No kernel stays alive.")
                history[len(in_kernel)] = ""
                in_kernel.clear()
            else:
                in_kernel.append(earlier)
        done = kernel.run_cell(text, self._cell_seconds)
        if done.stopped:
            in_kernel.clear()
            return Ran(stopped=done.stopped)
        in_kernel.append(text)
        ran = Ran(done.outputs)
        frames = ran.error["frames"] if ran.error else []
        lines = [
            in_kernel[cell].split("\n")[line - 1 : line]
            for cell, line in frames
            if 0 <= cell < len(in_kernel)
        ]
        own = next((line for cell, line in frames if cell == len(in_kernel) - 1), None)
        return replace(ran, line=own, trace=tuple(each[0].strip() for each in lines if each))
