"""The scores of a notebook's test cells, and the doubts about them."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

from grader.sandbox.processes import Sandbox
from grader.scoring.plain import ordering
from grader.scoring.plain.key import PlainKey
from grader.scoring.plain.matching import Slot
from grader.scoring.plain.obstacles import meets_a_stub, needs_the_shell, obstacles
from grader.scoring.plain.running import CellRunner, Ran, Run
from grader.scoring.results import Doubt

WRITES_TO_STDERR = re.compile(r"stderr|\bwarn\(|\blogging\b|unittest\.main|TextTestRunner|print_exc")
# Any other test may give the source a part of the points on purpose, as for a model's accuracy.
CATCHES_ERRORS = re.compile(r"\bexcept\b|unittest|doctest|pytest")

_failed_by_source: WeakKeyDictionary[PlainKey, dict[str, str]] = WeakKeyDictionary()


class Tests:
    def __init__(
        self, key: PlainKey, slots: Sequence[Slot], files: Mapping[str, bytes], sandbox: Sandbox
    ) -> None:
        self._key, self._sandbox = key, sandbox
        self.points = {name: part.points for name, part in key.parts.items() if part.kind == "test"}
        self.slots = {slot.origin.name: slot for slot in slots if slot.origin and slot.role == "test"}
        self.notes: list[str] = []
        self.doubts: list[Doubt] = []
        sandbox.preload(key.libraries, trusted=True)
        self._runner = CellRunner(sandbox, {**files, **key.files}, key)
        self.code = ordering.as_submitted(key, slots)
        self.run = self._runner.run(self.code) if self.code else {}
        self._try_other_orders()
        self.scores = {name: self._settled(name) for name in self.points}

    @cached_property
    def without_hidden(self) -> Run:
        """The same notebook in a kernel that has never seen a hidden test."""
        return self._runner.run(self.code, with_hidden=False)

    @property
    def has_run_without_hidden(self) -> bool:
        return "without_hidden" in vars(self)

    def showable(self, slot: Slot) -> Ran:
        ran = self.run.get(slot, Ran())
        return self.without_hidden.get(slot, Ran()) if ran.is_secret else ran

    def _earned(self, ran: Ran | None, points: float) -> float:
        return 0.0 if ran is None or (ran.stderr and self._fails_by_stderr) else ran.score(points)

    def _total(self, run: Run) -> float:
        return sum(
            min(self._earned(run.get(self.slots[name]), points), points)
            for name, points in self.points.items()
        )

    def _try_other_orders(self) -> None:
        full = sum(self.points.values())
        if (
            self._total(self.run) < full
            and (intended := ordering.as_intended(self._key, self.code)) != self.code
        ):
            run = self._runner.run(intended)
            if self._total(run) > self._total(self.run):
                self.code, self.run = intended, run
                self.notes.append(
                    "Some cells were moved, retyped or deleted, and were run where they belong."
                )
        if self._total(self.run) < full and (firsts := ordering.with_first_copies(self.code)) != self.code:
            total = self._total(self._runner.run(firsts))
            if total > self._total(self.run):
                self.doubts.append(
                    Doubt(f"With the first copy of each answer, the tests would give {total:g}.")
                )

    def _settled(self, name: str) -> float | None:
        """None, with a doubt, where a lost point may not be the student's fault."""
        test, points = self.slots[name], self.points[name]
        score = self._earned(ran := self.run.get(test), points)
        if points and needs_the_shell(test, self.code):
            doubt = Doubt(f"{name} needs the result of a shell command, which was not run.")
        elif score == points:
            return score
        elif ran is None:
            doubt = Doubt(f"{name} was not run: the notebook used up its {self._runner.seconds:g} seconds.")
        elif score > points:
            doubt = Doubt(f"{name} ends in a number that is larger than its {points:g} points.")
        elif cause := self._source_failures().get(name):
            doubt = Doubt(f"The instructor's own solution fails {name} here.", evidence={"Its error": cause})
        elif found := next(obstacles(test, self.code, self.run, self._sandbox.setup.confined), None):
            why, said = found
            doubt = Doubt(
                f"{name} failed after a cell {why}.", evidence={"Python says": said} if said else {}
            )
        elif ran.score(points) > score and self._may_be_students(ran.stderr):
            doubt = Doubt(f"{name} passed, but with text on stderr.", evidence={"The text": ran.stderr})
        else:
            return score
        doubt.part = name
        self.doubts.append(doubt)
        return None

    @cached_property
    def _fails_by_stderr(self) -> bool:
        """nbgrader gives 0 for any text there. That is only meant where the instructor's code writes it."""
        texts = [cell.worked for cell in self._key.cells if cell.kind == "code" and cell.role != "solution"]
        texts += [
            text.decode(errors="replace") for name, text in self._key.files.items() if name.endswith(".py")
        ]
        return any(map(WRITES_TO_STDERR.search, texts))

    def _may_be_students(self, stderr: str) -> bool:
        own = (slot.text for slot in self.code if slot.is_students)
        return "Warning: " in stderr or any(map(WRITES_TO_STDERR.search, own))

    def _source_failures(self) -> dict[str, str]:
        """A source that needs a library or a file which is not here must not cost the class its marks."""
        key = self._key
        if key not in _failed_by_source:
            code = ordering.worked(key)
            run = CellRunner(self._sandbox, key.files | key.worked_files, key).run(code)
            said = "\n".join(
                f"{error['ename']}: {error['evalue']}" for ran in run.values() if (error := ran.error)
            )
            _failed_by_source[key] = {
                slot.origin.name: said or "It earns less than its points, or does not finish."
                for slot in code
                if slot.origin
                and (points := self.points.get(slot.origin.name))
                and (earned := self._earned(run.get(slot), points)) < points
                and (not earned or said or CATCHES_ERRORS.search(slot.full_text))
                and not meets_a_stub(slot, run)
            }
        return _failed_by_source[key]
