"""A submission's cells, run in order in a confined IPython shell. Every mark comes from here.

The scored run meets the hidden tests. What a student may read comes from a second run of the same cells
without them, which goes only as far as the feedback needs.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from grader.answers.statements import statements, trimmed
from grader.answers.work import LocatedStatement, Work
from grader.sandbox.kernel import CellReport, Kernel, KernelOptions
from grader.sandbox.messages import Json
from grader.sandbox.processes import Sandbox


class OutOfTime(Exception):
    """The notebook has used up its seconds."""


@dataclass(frozen=True)
class CellStep:
    """A cell to run."""

    # Its index in `Work.cells`.
    cell: int
    source: str
    # The source as students have it, where the two differ.
    without_hidden: str | None = None
    # Whether a person will look at its figures.
    draws: bool = False


@dataclass(frozen=True)
class StepReport(CellReport):
    """What came of a step."""

    # Where its error was raised: the line of this cell, from 1, and the text of each line of the traceback.
    line: int | None = None
    trace: tuple[str, ...] = ()
    # The kernel had met a hidden test by then, so the outputs could quote it.
    is_secret: bool = False

    @property
    def error(self) -> Json | None:
        return next((output for output in self.outputs if output["output_type"] == "error"), None)

    @property
    def stderr(self) -> str:
        return "".join(output["text"] for output in self.outputs if output.get("name") == "stderr")


class Execution:
    """The steps of one notebook, and its two runs. Both share one allowance of time."""

    def __init__(
        self, work: Work, steps: Sequence[CellStep], sandbox: Sandbox, options: KernelOptions, seconds: float
    ) -> None:
        self.work, self.steps = work, list(steps)
        imports = {module for step in steps for part in statements(step.source) for module in part.imports}
        packages = frozenset(module.partition(".")[0] for module in imports)
        self.sandbox, self.options = sandbox, replace(options, packages=packages)
        self.seconds, self.deadline = seconds, sandbox.seconds + seconds
        # The cells that stopped a worker, by step and source. An endless loop is waited for only once.
        self.stops: dict[tuple[int, str], CellReport] = {}
        self.scored, self.shown = KernelRun(self, with_hidden=True), KernelRun(self, with_hidden=False)
        self._cells = [step.cell for step in steps]
        self._preload(imports)

    def _preload(self, imports: set[str]) -> None:
        """Of the course's modules, the fork server loads only those that the handed-out notebook imports."""
        package, sandbox = self.sandbox.setup.package, self.sandbox
        given = (name for name in imports & self.work.handed_out.imports if name.startswith(f"{package}."))
        if not self.options.is_ordinary:
            sandbox.preload(sorted(name for name in given if name.split(".")[1] != "notebook"), trusted=True)
        sandbox.preload(sorted(imports))

    def close(self) -> None:
        self.scored.close()
        self.shown.close()

    def steps_above(self, cell: int) -> int:
        return bisect_left(self._cells, cell)

    def showable(self, step: int) -> StepReport:
        """A step's result from a kernel that had met no hidden test. It is empty if time has run out."""
        try:
            return self.already_showable(step) or self.shown.result(step)
        except OutOfTime:
            return StepReport()

    def already_showable(self, step: int) -> StepReport | None:
        results = (run.results[step] for run in (self.scored, self.shown) if step < len(run.results))
        return next((report for report in results if not report.is_secret), None)

    def first_late_cell(self, needed: Iterable[LocatedStatement], check: int) -> int:
        """The first cell whose definitions come too late for the check at the cell `check`.

        That is the check itself, unless a needed cell above it has already failed for want of a name.
        """
        cells = self.scored.latest(self.steps_above(check))
        errors = ((located.cell, cells[located.cell].error) for located in needed if located.cell in cells)
        return next((cell + 1 for cell, error in errors if error and error["ename"] == "NameError"), check)

    def run_again(self, cells: Iterable[int]) -> None:
        """Finishes the run, then repeats those of `cells` that failed, for as long as they get further."""
        self.scored.kernel_after(len(self.steps))
        latest = {
            step.cell: (step, report) for step, report in zip(self.steps, self.scored.results, strict=True)
        }
        failed = [latest[cell] for cell in sorted(latest.keys() & set(cells)) if latest[cell][1].error]
        while failed:
            tried = [(step, self.scored.result(self.append(step))) for step, _ in failed]
            if [report.ended_at for _, report in tried] == [report.ended_at for _, report in failed]:
                return
            failed = [(step, report) for step, report in tried if report.error]

    def append(self, step: CellStep) -> int:
        self.steps.append(step)
        return len(self.steps) - 1


class KernelRun:
    """Goes through the steps as far as it is asked to. If its worker is stopped, a new one catches up."""

    def __init__(self, execution: Execution, with_hidden: bool) -> None:
        self._execution, self._with_hidden = execution, with_hidden
        # One for each step that it has run so far.
        self.results: list[StepReport] = []
        self.has_met_hidden = False
        self._kernel: Kernel | None = None
        # How many steps the kernel has run.
        self._count = 0

    def close(self) -> None:
        if self._kernel:
            self._kernel.close()

    def result(self, step: int) -> StepReport:
        while len(self.results) <= step:
            self._advance(step + 1)
        return self.results[step]

    def kernel_after(self, count: int) -> Kernel:
        """A kernel that has run just the first `count` steps."""
        while not (kernel := self._advance(count)).is_alive or self._count < count:
            pass
        return kernel

    def latest(self, count: int) -> dict[int, StepReport]:
        """Each cell's latest result within the first `count` steps."""
        return {
            step.cell: report
            for step, report in zip(self._execution.steps, self.results[:count], strict=False)
        }

    def _advance(self, count: int) -> Kernel:
        execution = self._execution
        if execution.sandbox.seconds > execution.deadline:
            raise OutOfTime
        if not (self._kernel and self._kernel.is_alive and self._count <= count):
            self.close()
            self._kernel, self._count = Kernel(execution.sandbox, execution.options), 0
        if self._count < count:
            self._run_step(self._kernel, self._count)
            self._count += 1
        return self._kernel

    def _run_step(self, kernel: Kernel, index: int) -> None:
        """A cell that once stopped a worker ends above that statement, as if it had been interrupted."""
        execution, source = self._execution, self._source(index)
        step, stop = execution.steps[index], execution.stops.get((index, source))
        self.has_met_hidden = self.has_met_hidden or source != self._source(index, with_hidden=False)
        done = CellReport()
        if not stop or stop.ended_at > 1:
            draws = step.draws and not self.has_met_hidden and not execution.already_showable(index)
            saved_error = execution.work.cells[step.cell].saved_error
            done = kernel.run_cell(source, index, stop.ended_at if stop else None, saved_error, draws)
        if done.stopped:
            if stop and done.ended_at >= stop.ended_at:  # only a worker that misreports its line gets here
                done = CellReport(obstacles_met=done.obstacles_met, ended_at=1, stopped=done.stopped)
            stop = execution.stops[index, source] = done
        if stop or index == len(self.results):
            self.results[index : index + 1] = [self._traced(index, stop or done)]

    def _source(self, index: int, with_hidden: bool | None = None) -> str:
        step = self._execution.steps[index]
        is_whole = self._with_hidden if with_hidden is None else with_hidden
        return step.source if is_whole or step.without_hidden is None else step.without_hidden

    def _traced(self, index: int, done: CellReport) -> StepReport:
        frames: list[tuple[int, int]] = next(
            (output["frames"] for output in done.outputs if "frames" in output), []
        )
        places = [(trimmed(self._source(step)), line) for step, line in frames if 0 <= step <= index]
        trace = tuple(text.strip() for source, line in places for text in source.split("\n")[line - 1 : line])
        source = self._source(index)
        blank_lines = source.count("\n") - trimmed(source).count("\n")
        line = next((line + blank_lines for step, line in frames if step == index), None)
        return StepReport(**vars(done), line=line, trace=trace, is_secret=self.has_met_hidden)
