"""The pages that lay evidence side by side: the grader's doubts, and similar work."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from grader.answers.reading import Unreadable
from grader.marking.comparison import Side, side_by_side
from grader.marking.entry import version
from grader.marking.pages import Page
from grader.records import regrades, source_tests
from grader.records.attempts import Attempt, Key
from grader.records.database import Database
from grader.records.standing import RaisedDoubt, Standing

# Everyone was given the same one, so it is no evidence.
DOCSTRING = re.compile(r'(?s)(?<=\n)[ \t]+r?""".*?"""\n')


class DoubtsPage(Page):
    template = "doubts"

    def values(self, db: Database) -> dict[str, Any]:
        found = self.classroom.in_alias_order()
        page = self.paged(
            [(standing, doubt) for standing in found for doubt in standing.doubts if doubt.kind != "falls"]
        )
        falls, failed = regrades.waiting(found), source_tests.of_assignment(db, self.classroom.assignment)
        return page | {
            "entries": [
                (standing, doubt, list(self._rows(standing, doubt))) for standing, doubt in page["entries"]
            ],
            "falls": [(self.classroom.standings[fall.key], fall) for fall in falls],
            "source_tests": [
                *self.classroom.source_questions(db),
                *(test for test in failed if test.decision != "ask"),
            ],
            "seen_falls": version(falls),
            "settled": [(standing, doubt) for standing in found for doubt in standing.settled],
            "ungraded": [standing for standing in found if standing.result.status in ("unreadable", "error")],
        }

    def _rows(self, standing: Standing, doubt: RaisedDoubt) -> Iterator[list[Side]]:
        # The evidence about a part is the student's answer. Any other may name classmates.
        sides = [
            (self.discreet(title, standing), text if doubt.part else self.discreet(text, standing))
            for title, text in doubt.evidence.items()
        ]
        if sides:
            yield side_by_side(sides[0], sides[1]) if len(sides) == 2 else sides
        notebook = standing.key.notebook
        by_id = {attempt.id: attempt for attempt in standing.attempts}
        attempts = [(standing.attempt_numbers[compared], by_id[compared]) for compared in doubt.attempts]
        if len(attempts) == 2 and all(attempt.scored for _, attempt in attempts):
            for part in [doubt.part] if doubt.part else standing.result.exercises:
                left, right = (
                    (
                        f"{self.classroom.titled(part, notebook)} in attempt {at}",
                        self.classroom.answer_text(attempt, part),
                    )
                    for at, attempt in attempts
                )
                if left[1] != right[1]:
                    yield side_by_side(left, right)
        elif doubt.part and not sides:
            yield [
                (
                    self.classroom.titled(doubt.part, notebook),
                    self.classroom.answer_text(standing.counted, doubt.part),
                )
            ]
        elif doubt.kind == "upload" and standing.counted:
            yield from self._copies(standing.counted, doubt)

    def _copies(self, attempt: Attempt, doubt: RaisedDoubt) -> Iterator[list[Side]]:
        """The cells in which the graded file differs from another that the doubt names."""
        graded = attempt.upload.file_name
        for name in attempt.upload.files:
            if name != graded and name.endswith(".ipynb") and PurePosixPath(name).name in doubt.note:
                with suppress(Unreadable):
                    own, other = self._sources(attempt, graded), self._sources(attempt, name)
                    for cell in filter(None, own | other):
                        if own.get(cell) != other.get(cell):
                            yield side_by_side(
                                (f"{cell} as graded", own.get(cell, "")),
                                (f"{cell} in the other file", other.get(cell, "")),
                            )

    def _sources(self, attempt: Attempt, file_name: str) -> dict[str, str]:
        return {cell.id: cell.source for cell in self.cells(attempt, file_name)}


class SimilarPage(Page):
    template = "similar"

    def values(self, db: Database) -> dict[str, Any]:
        path = self.classroom.folder.root / "similar.json"
        matches = json.loads(path.read_bytes()) if path.exists() else []
        shown = {
            name
            for question in self.classroom.questions.values()
            for name in (question.notebook, question.assignment)
        }
        page = self.paged([match for match in matches if match["assignment"] in shown])
        people = {key.student: standing for key, standing in self.classroom.standings.items()}
        page["entries"] = [
            match
            | {
                "shown": list(self._parts(match)),
                "people": [people[student] for student in match["students"] if student in people],
            }
            for match in page["entries"]
        ]
        return page

    def _parts(self, match: dict[str, Any]) -> Iterator[tuple[str, list[Side]]]:
        for question in self.classroom.questions.values():
            is_meant = match["assignment"] in (question.notebook, question.assignment)
            if not is_meant or question.name not in match["parts"]:
                continue
            found = [
                self.classroom.standings.get(Key(question.notebook, student)) for student in match["students"]
            ]
            sides = [
                (self.label(standing), self.classroom.answer_text(standing.counted, question.name))
                for standing in filter(None, found)
            ]
            if len(match["students"]) == 1:
                own = question.model_answer.removeprefix("````python\n").removesuffix("\n````")
                sides.append((f"The {match['source']}", own))
            if question.is_automatic:
                sides = [(title, DOCSTRING.sub("", text, 1)) for title, text in sides]
            if len(sides) == 2:
                yield question.name, side_by_side(sides[0], sides[1], mark_shared=True)
