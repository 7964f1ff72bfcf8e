"""The scores of a notebook's test cells, read as nbgrader reads them, and the doubts about them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from grader.answers.statements import Statement, statements
from grader.answers.work import LocatedStatement
from grader.sandbox.obstacles import LIMITS_OF_AN_ANSWER
from grader.scoring.execution import Execution, StepReport
from grader.scoring.obstacles import obstacle_above, quoted
from grader.scoring.plain.key import PlainKey, SourceCell
from grader.scoring.plain.matching import MatchedCell
from grader.scoring.results import MARKED_AT_END, MAX_CODE_SHOWN, Doubt

WRITES_TO_STDERR = re.compile(r"stderr|\bwarn\(|\blogging\b|unittest\.main|TextTestRunner|print_exc")


class PlainTestScorer:
    def __init__(self, key: PlainKey, matches: Sequence[MatchedCell], execution: Execution) -> None:
        self._key, self._execution, self._work = key, execution, execution.work
        self.points = {name: part.points for name, part in key.parts.items() if part.kind == "test"}
        self.cells = {cell.original.name: cell for cell in matches if cell.original and cell.role == "test"}
        # The solution cells that each test follows.
        self.answers = {name: _answers_above(self.cells[name], matches) for name in self.points}
        self.notes = [
            f"The answer for {self._work.cells[cell].id} was found outside its cell."
            for cell in sorted({stub.cell for stub in self._work.replaced_stubs if self._is_redefined(stub)})
            if key.is_ordinary and len(self._work.copies(self._work.cells[cell].id)) == 1
        ]
        self.doubts: list[Doubt] = []
        self.scores: dict[str, float | None] = {}
        self._matched_at = dict(enumerate(matches, 1))
        self._cell_of = {matched: cell for cell, matched in self._matched_at.items()}
        step_of = {step.cell: index for index, step in enumerate(execution.steps)}
        self._steps = {
            matched: step_of[cell] for cell, matched in self._matched_at.items() if cell in step_of
        }
        execution.sandbox.preload(key.libraries, trusted=True)

    def run(self) -> None:
        for name in self.points:
            self._execution.scored.result(self._steps[self.cells[name]])

    def scored(self, matched: MatchedCell) -> StepReport | None:
        """A cell's result in the scored run, or None if the run did not get to it."""
        results, step = self._execution.scored.results, self._steps.get(matched)
        return results[step] if step is not None and step < len(results) else None

    def showable(self, matched: MatchedCell) -> StepReport:
        return self._execution.showable(self._steps[matched]) if matched in self._steps else StepReport()

    def already_showable(self, matched: MatchedCell) -> StepReport:
        """Like `showable`, but it runs nothing, so the result may be empty."""
        if matched not in self._steps:
            return StepReport()
        return self._execution.already_showable(self._steps[matched]) or StepReport()

    def second_chances(self) -> Iterator[tuple[str, list[LocatedStatement]]]:
        """The tests that lost points, and need a cell that the student added or moved too far down."""
        for name, points in self.points.items():
            test = self.cells[name]
            if self._earned(self.scored(test), points) < points and test.original:
                needed = self._needed(name, len(self._work.cells))
                late = self._execution.first_late_cell(needed, self._cell_of[test])
                below = [found for found in needed if found.cell >= late]
                later = self._key.cells[self._key.cells.index(test.original) + 1 :]
                if self._is_only_misplaced(below, later):
                    yield name, needed

    def _is_only_misplaced(self, below: Sequence[LocatedStatement], later: Sequence[SourceCell]) -> bool:
        """False if the statements may belong to the `later` questions, whose work earns nothing here."""
        own = [found for found in below if self._matched_at[found.cell].original not in later]
        if any(found not in own and found.statement.kind != "import" for found in below):
            return False
        solutions = (cell.worked for cell in later if cell.role == "solution" and cell.kind == "code")
        reused = _names_set(part for solution in solutions for part in statements(solution))
        return bool(own) and not reused & _names_set(found.statement for found in own)

    def mark_at_end(self, name: str, needed: list[LocatedStatement]) -> None:
        execution, test, points = self._execution, self.cells[name], self.points[name]
        step = execution.append(execution.steps[self._steps[test]])
        if self._earned(execution.scored.result(step), points) > self._earned(self.scored(test), points):
            self._steps[test] = step
            self.notes.append(f"{name} {MARKED_AT_END}")

    def settle(self) -> None:
        self.scores = {name: self._settled(name) for name in self.points}

    def is_unanswered(self, name: str) -> bool:
        """Whether the test failed for want of an answer."""
        report, answers = self.scored(self.cells[name]), self.answers[name]
        if not (report and report.error and answers) or any(matched.has_student_text for matched in answers):
            return False
        needed = self._needed(name, self._cell_of[self.cells[name]])
        # A name that a function lacks, and not the test itself, may be misspelt there.
        lacks_a_name = report.error["ename"] == "NameError" and len(report.trace) <= 1
        is_stub = report.error["ename"] == "NotImplementedError"
        return lacks_a_name or is_stub or not any(map(self._has_student_text, needed))

    def first_errors(self) -> dict[str, str]:
        """By failed test, the first exception since the last test that passed."""
        errors, first = {}, ""
        for matched in self._steps:
            report = self.scored(matched) or StepReport()
            first = first or _error_text(report)
            if matched.original and matched.role == "test":
                if report.error:
                    errors[matched.original.name] = first
                else:
                    first = ""
        return errors

    def _needed(self, name: str, before: int) -> list[LocatedStatement]:
        return self._work.needed(_free_names(self.cells[name].full_text), before)

    def _is_redefined(self, stub: LocatedStatement) -> bool:
        """An assignment may only use the name again, for something else."""
        binders = (found for name in stub.statement.binds for found in self._work.binders(name))
        return any(found.statement.kind != "assignment" for found in binders)

    def _has_student_text(self, located: LocatedStatement) -> bool:
        return located.cell in self._matched_at and self._matched_at[located.cell].has_student_text

    def _earned(self, report: StepReport | None, points: float) -> float:
        if report is None or (report.stderr and _fails_by_stderr(self._key)):
            return 0.0
        return _score(report, points)

    def _settled(self, name: str) -> float | None:
        """A test's final score. It is None, with a doubt, if a lost point may be the grader's fault."""
        points = self.points[name]
        score = self._earned(report := self.scored(self.cells[name]), points)
        if score == points:
            return score
        if report is None:
            seconds = self._execution.seconds
            doubt = Doubt(f"{name} was not run: the notebook used up its {seconds:g} seconds.", kind="time")
        elif score > points:
            doubt = Doubt(
                f"{name} ends in a number that is larger than its {points:g} points.", kind="points"
            )
        elif not self.is_unanswered(name) and (obstacle := self._obstacle(name, report)):
            doubt = obstacle
        elif _score(report, points) > score and self._may_be_students(report.stderr):
            doubt = Doubt(
                f"{name} passed, but with text on stderr.", name, {"The text": report.stderr}, "stderr"
            )
        else:
            self._doubt_other_versions(name)
            return score
        doubt.part = name
        self.doubts.append(doubt)
        return None

    def _obstacle(self, name: str, report: StepReport) -> Doubt | None:
        test, work = self.cells[name], self._work
        cells = self._execution.scored.latest(self._steps[test])
        cells.pop(self._cell_of[test], None)
        # The time limit is the instructor's own, and holds for a test's answer as it does for the test.
        for cell in (self._cell_of[matched] for matched in self.answers[name] if matched.role == "solution"):
            if cell in cells and (stopped := cells[cell].stopped) and stopped.failure == "timeout":
                del cells[cell]
        lacks_a_name = bool(report.error and report.error["ename"] == "NameError")
        if found := obstacle_above(work, cells, self._needed(name, self._cell_of[test]), lacks_a_name):
            cell, met = found
            is_hidden = cell in self._matched_at and self._matched_at[cell].has_hidden_tests
            culprit = "an earlier test" if is_hidden else quoted(work, cell, met.line)
            why = f"{culprit} {met.obstacle}"
            report = cells[cell]
        elif own := [met.obstacle for met in report.obstacles_met if met.obstacle not in LIMITS_OF_AN_ANSWER]:
            why = f"it {own[0]}"
        else:
            return None
        evidence = {"Python says": _error_text(report)} if report.error else {}
        return Doubt(f"{name} could not be graded here: {why}.", name, evidence, "obstacle")

    def _doubt_other_versions(self, name: str) -> None:
        """Adds a doubt if the student wrote another version of the answer than the one that was tested."""
        needed = self._needed(name, self._cell_of[self.cells[name]])
        judged = {located.statement.source for located in needed}
        written = [located for located in self._work.statements if located not in self._work.replaced_stubs]
        for located in needed:
            matched = self._matched_at.get(located.cell)
            if matched is None or matched.role != "solution":
                continue
            for other in (other for other in written if other.statement.binds & located.statement.binds):
                if self._is_another_version(other, matched) and other.statement.source not in judged:
                    note = f"{name} lost points, and cell {other.cell} holds another version of its answer."
                    evidence = {"The other version": other.statement.source[:MAX_CODE_SHOWN]}
                    self.doubts.append(Doubt(note, name, evidence, "versions"))
                    return

    def _is_another_version(self, other: LocatedStatement, solution: MatchedCell) -> bool:
        """Whether a statement that binds the same name as the `solution` cell may be meant as its answer."""
        holder = self._matched_at.get(other.cell)
        if not holder or holder is solution or not holder.has_student_text:
            return False
        if holder.original:
            return holder.original is solution.original
        return other.statement.kind in ("def", "class") or not solution.has_student_text

    def _may_be_students(self, stderr: str) -> bool:
        own = (matched.text for matched in self._steps if matched.has_student_text)
        return "Warning: " in stderr or any(map(WRITES_TO_STDERR.search, own))


def _names_set(parts: Iterable[Statement]) -> set[str]:
    return {name for part in parts if part.kind != "import" for name in part.binds | part.changes}


def _score(report: StepReport, points: float) -> float:
    """A test whose last value is a number earns that number, even one that is larger than `points`."""
    if report.stopped or report.error:
        return 0.0
    results = [output for output in report.outputs if output["output_type"] == "execute_result"]
    try:
        stated = float(results[-1]["data"]["text/plain"])
    except (IndexError, ValueError):
        return points
    return stated if stated >= 0 else points


def _error_text(report: StepReport) -> str:
    return f"{report.error['ename']}: {report.error['evalue']}" if report.error else ""


def _free_names(source: str) -> set[str]:
    """The names that a cell needs from other cells."""
    bound: set[str] = set()
    used: set[str] = set()
    for statement in statements(source):
        used |= (statement.uses | statement.uses_when_called) - bound
        bound |= statement.binds
    return used


@lru_cache(maxsize=8)
def _fails_by_stderr(key: PlainKey) -> bool:
    """nbgrader gives a test 0 for any text on stderr. We do so only if the instructor's code writes there."""
    texts = [cell.worked for cell in key.cells if cell.kind == "code" and cell.role != "solution"]
    texts += [text.decode(errors="replace") for name, text in key.files.items() if name.endswith(".py")]
    return any(map(WRITES_TO_STDERR.search, texts))


def _answers_above(test: MatchedCell, matches: Sequence[MatchedCell]) -> list[MatchedCell]:
    """The nearest solution cells, with the code that the student added among them."""
    found: list[MatchedCell] = []
    is_near = True
    for matched in reversed(matches[: matches.index(test)]):
        has_solution = any(cell.role == "solution" for cell in found)
        if matched.role == "test" and has_solution:
            break
        if matched.role == "solution":
            is_near = True
        elif has_solution and matched.kind == "markdown":
            is_near = False
        has_code = matched.kind == "code" and matched.text.strip()
        if is_near and has_code and matched.role in ("solution", "added"):
            found.append(matched)
    return found[::-1]
