"""The scores of a notebook's test cells, read as nbgrader reads them, and the doubts about them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from grader.answers.statements import statements
from grader.answers.work import Located
from grader.sandbox.obstacles import LIMITS_OF_AN_ANSWER
from grader.scoring.execution import Execution, Ran
from grader.scoring.obstacles import obstacle_above, quoted
from grader.scoring.plain.key import PlainKey
from grader.scoring.plain.matching import Slot
from grader.scoring.results import MAX_CODE_SHOWN, Doubt

WRITES_TO_STDERR = re.compile(r"stderr|\bwarn\(|\blogging\b|unittest\.main|TextTestRunner|print_exc")
LACKING = ("NameError", "NotImplementedError")


class Tests:
    def __init__(self, key: PlainKey, slots: Sequence[Slot], execution: Execution) -> None:
        self._key, self._execution, self._work = key, execution, execution.work
        self.points = {name: part.points for name, part in key.parts.items() if part.kind == "test"}
        self.slots = {slot.origin.name: slot for slot in slots if slot.origin and slot.role == "test"}
        # The solution cells that each test follows.
        self.answers = {name: _answers_above(self.slots[name], slots) for name in self.points}
        self.notes = [
            f"The answer for {self._work.cells[cell].id} was found outside its cell."
            for cell in sorted({stub.cell for stub in self._work.replaced_stubs})
            if key.is_ordinary and len(self._work.copies(self._work.cells[cell].id)) == 1
        ]
        self.doubts: list[Doubt] = []
        self.scores: dict[str, float | None] = {}
        self._slot_at = dict(enumerate(slots, 1))
        self._cell_of = {slot: cell for cell, slot in self._slot_at.items()}
        ran = {step.cell: index for index, step in enumerate(execution.steps)}
        self._steps = {slot: ran[cell] for cell, slot in self._slot_at.items() if cell in ran}
        execution.sandbox.preload(key.libraries, trusted=True)

    def run(self) -> None:
        for name in self.points:
            self._execution.scored.result(self._steps[self.slots[name]])

    def scored(self, slot: Slot) -> Ran | None:
        """None if the run did not get to it."""
        results, step = self._execution.scored.results, self._steps.get(slot)
        return results[step] if step is not None and step < len(results) else None

    def showable(self, slot: Slot) -> Ran:
        return self._execution.showable(self._steps[slot]) if slot in self._steps else Ran()

    def already_showable(self, slot: Slot) -> Ran:
        """Without running anything more."""
        return (self._execution.already_showable(self._steps[slot]) if slot in self._steps else None) or Ran()

    def second_chances(self) -> Iterator[tuple[str, list[Located]]]:
        """The tests that lost points, and need a cell that the student added or moved too far down."""
        order = {origin: position for position, origin in enumerate(self._key.cells)}
        for name, points in self.points.items():
            test = self.slots[name]
            if self._earned(self.scored(test), points) < points and test.origin:
                needed = self._needed(name, len(self._work.cells))
                late = self._execution.too_far_down(needed, self._cell_of[test])
                below = {self._slot_at[found.cell] for found in needed if found.cell >= late}
                # A later question may reuse the name, which answers nothing here.
                if any(not slot.origin or order[slot.origin] < order[test.origin] for slot in below):
                    yield name, needed

    def mark_at_end(self, name: str, needed: list[Located]) -> None:
        execution, test, points = self._execution, self.slots[name], self.points[name]
        step = execution.append(execution.steps[self._steps[test]])
        if self._earned(execution.scored.result(step), points) > self._earned(self.scored(test), points):
            self._steps[test] = step
            self.notes.append(
                f"{name} needs code that stands too far down, and was marked at the end of the notebook."
            )

    def settle(self) -> None:
        self.scores = {name: self._settled(name) for name in self.points}

    def is_unanswered(self, name: str) -> bool:
        """Whether the test failed for want of an answer."""
        ran, answers = self.scored(self.slots[name]), self.answers[name]
        if not (ran and ran.error and answers) or any(slot.is_students for slot in answers):
            return False
        needed = self._needed(name, self._cell_of[self.slots[name]])
        return ran.error["ename"] in LACKING or not any(map(self._is_students, needed))

    def first_errors(self) -> dict[str, str]:
        """By failed test, the first exception since the last test that passed."""
        errors, first = {}, ""
        for slot in self._steps:
            ran = self.scored(slot) or Ran()
            first = first or _said(ran)
            if slot.origin and slot.role == "test":
                if ran.error:
                    errors[slot.origin.name] = first
                else:
                    first = ""
        return errors

    def _needed(self, name: str, before: int) -> list[Located]:
        return self._work.needed(_free_names(self.slots[name].full_text), before)

    def _is_students(self, located: Located) -> bool:
        return located.cell in self._slot_at and self._slot_at[located.cell].is_students

    def _earned(self, ran: Ran | None, points: float) -> float:
        return 0.0 if ran is None or (ran.stderr and _fails_by_stderr(self._key)) else _score(ran, points)

    def _settled(self, name: str) -> float | None:
        """None, with a doubt, where a lost point may not be the student's fault."""
        points = self.points[name]
        score = self._earned(ran := self.scored(self.slots[name]), points)
        if score == points:
            return score
        if ran is None:
            seconds = self._execution.seconds
            doubt = Doubt(f"{name} was not run: the notebook used up its {seconds:g} seconds.", kind="time")
        elif score > points:
            doubt = Doubt(
                f"{name} ends in a number that is larger than its {points:g} points.", kind="points"
            )
        elif not self.is_unanswered(name) and (obstacle := self._obstacle(name, ran)):
            doubt = obstacle
        elif _score(ran, points) > score and self._may_be_students(ran.stderr):
            doubt = Doubt(
                f"{name} passed, but with text on stderr.", name, {"The text": ran.stderr}, "stderr"
            )
        else:
            self._doubt_other_versions(name)
            return score
        doubt.part = name
        self.doubts.append(doubt)
        return None

    def _obstacle(self, name: str, ran: Ran) -> Doubt | None:
        test, work = self.slots[name], self._work
        cells = self._execution.scored.latest(self._steps[test])
        cells.pop(self._cell_of[test], None)
        # The time limit is the instructor's own, and holds for a test's answer as it does for the test.
        for cell in (self._cell_of[slot] for slot in self.answers[name] if slot.role == "solution"):
            if cell in cells and (stopped := cells[cell].stopped) and stopped.failure == "timeout":
                del cells[cell]
        lacks_a_name = bool(ran.error and ran.error["ename"] == "NameError")
        if found := obstacle_above(work, cells, self._needed(name, self._cell_of[test]), lacks_a_name):
            cell, hindered = found
            is_hidden = cell in self._slot_at and self._slot_at[cell].text != self._slot_at[cell].full_text
            why = (
                f"{'an earlier test' if is_hidden else quoted(work, cell, hindered.line)} {hindered.obstacle}"
            )
            ran = cells[cell]
        elif own := [found.obstacle for found in ran.hindered if found.obstacle not in LIMITS_OF_AN_ANSWER]:
            why = f"it {own[0]}"
        else:
            return None
        evidence = {"Python says": _said(ran)} if ran.error else {}
        return Doubt(f"{name} could not be graded here: {why}.", name, evidence, "obstacle")

    def _doubt_other_versions(self, name: str) -> None:
        """A copy of an answer that the run passed over, or one typed elsewhere that its blank cell undid."""
        needed = self._needed(name, self._cell_of[self.slots[name]])
        judged = {located.statement.source for located in needed}
        for located in needed:
            slot = self._slot_at.get(located.cell)
            if slot is None or slot.role != "solution":
                continue
            for other in (other for bound in located.statement.binds for other in self._work.binders(bound)):
                holder = self._slot_at.get(other.cell)
                is_a_version = (
                    holder
                    and holder is not slot
                    and holder.is_students
                    and (
                        holder.origin is slot.origin
                        or (
                            not holder.origin
                            and (other.statement.kind in ("def", "class") or not slot.is_students)
                        )
                    )
                )
                if is_a_version and other.statement.source not in judged:
                    note = f"{name} lost points, and cell {other.cell} holds another version of its answer."
                    evidence = {"The other version": other.statement.source[:MAX_CODE_SHOWN]}
                    self.doubts.append(Doubt(note, name, evidence, "versions"))
                    return

    def _may_be_students(self, stderr: str) -> bool:
        own = (slot.text for slot in self._steps if slot.is_students)
        return "Warning: " in stderr or any(map(WRITES_TO_STDERR.search, own))


def _score(ran: Ran, points: float) -> float:
    """A test that ends in a number earns that. The instructor's own may be too large."""
    if ran.stopped or ran.error:
        return 0.0
    results = [output for output in ran.outputs if output["output_type"] == "execute_result"]
    try:
        stated = float(results[-1]["data"]["text/plain"])
    except (IndexError, ValueError):
        return points
    return stated if stated >= 0 else points


def _said(ran: Ran) -> str:
    return f"{ran.error['ename']}: {ran.error['evalue']}" if ran.error else ""


def _free_names(source: str) -> set[str]:
    """Those that a cell needs from the others."""
    bound: set[str] = set()
    used: set[str] = set()
    for statement in statements(source):
        used |= (statement.uses | statement.uses_when_called) - bound
        bound |= statement.binds
    return used


@lru_cache(maxsize=8)
def _fails_by_stderr(key: PlainKey) -> bool:
    """nbgrader gives 0 for any text there. That is only meant where the instructor's code writes it."""
    texts = [cell.worked for cell in key.cells if cell.kind == "code" and cell.role != "solution"]
    texts += [text.decode(errors="replace") for name, text in key.files.items() if name.endswith(".py")]
    return any(map(WRITES_TO_STDERR.search, texts))


def _answers_above(test: Slot, slots: Sequence[Slot]) -> list[Slot]:
    """The nearest solution cells, with the code that the student added among them."""
    found: list[Slot] = []
    is_near = True
    for slot in reversed(slots[: slots.index(test)]):
        has_solution = any(cell.role == "solution" for cell in found)
        if slot.role == "test" and has_solution:
            break
        is_near = slot.role == "solution" or (is_near and not (has_solution and slot.kind == "markdown"))
        if is_near and slot.kind == "code" and slot.role in ("solution", "added") and slot.text.strip():
            found.append(slot)
    return found[::-1]
