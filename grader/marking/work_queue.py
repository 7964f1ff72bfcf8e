"""Hands answers to the markers, and saves their marks."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from grader.marking.classroom import Classroom, StudentAnswer, alias, mark_of
from grader.marking.entry import EnteredMark, version
from grader.marking.questions import Question
from grader.marking.undo import Marking, remember
from grader.records import decisions, groups, history, rubrics
from grader.records.database import Database
from grader.records.marks import Mark
from grader.records.standing import Standing
from grader.records.unmarked import awaits

# An open page renews its claim. Browsers let a hidden tab do so once a minute.
CLAIM_SECONDS = 90
SAVED_COMMENTS = 200


@dataclass(frozen=True)
class Tab:
    """One marker's browser tab."""

    marker: str
    id: str


class Clash(ValueError):
    """What the marker saw has changed since. Nothing was saved."""

    def __init__(self, message: str, changed: Sequence[Standing]) -> None:
        super().__init__(message)
        # The answers that have another mark, or another text, than the marker saw.
        self.changed = changed


class WorkQueue:
    def __init__(self, classroom: Classroom) -> None:
        self.classroom = classroom
        self._claims: dict[Tab, tuple[Question, frozenset[str], float]] = {}

    def claim(self, tab: Tab, question: Question, students: Sequence[str]) -> None:
        self._claims[tab] = question, frozenset(students), time.monotonic() + CLAIM_SECONDS

    def renew(self, tab: Tab, question: Question, students: Sequence[str]) -> None:
        """Prolongs the tab's claim. A save may outdate `students`, so they count only after a restart."""
        question, claimed, _ = self._claims.get(tab, (question, students, 0))
        self.claim(tab, question, list(claimed))

    def release(self, tab: Tab) -> None:
        self._claims.pop(tab, None)

    def held_by_others(self, marker: str, question: Question) -> dict[str, str]:
        """By student, the other marker who has their answer open.

        A marker's own tabs do not count, or one that was closed without a word would keep them out.
        """
        return {
            student: other.marker
            for other, (claimed, students, until) in self._claims.items()
            if other.marker != marker and claimed == question and until > time.monotonic()
            for student in students
        }

    def pile_of(self, question: Question, student: str) -> list[str]:
        piles = self._piles(question, self.classroom.identical_answers(question, student))
        return next(pile for pile in piles if student in pile)

    def beside(self, question: Question, student: str | None, step: int) -> list[str]:
        """The pile before or after this student's, marked or not."""
        piles = self._piles(question)
        at = next((at for at, pile in enumerate(piles) if student in pile), 0 if step < 0 else -1)
        return piles[(at + step) % len(piles)] if piles else []

    def fetch_next(self, db: Database, tab: Tab, question: Question, after: str | None) -> list[str]:
        """The next pile that awaits a mark and that nobody else has open. Empty if there is none."""
        classroom, held = self.classroom, self.held_by_others(tab.marker, question)
        order = [answer.student for answer in classroom.answers(question)]
        at = order.index(after) + 1 if after in order else 0
        waiting: Iterable[str] = (
            student
            for student in order[at:] + order[:at]
            if awaits(classroom.standing(question, student), question.name)
        )
        if held and after is None:
            # Far from the others, so that each marker gets a run of similar answers.
            left = list(waiting)
            waiting = left[len(left) // 2 :] + left[: len(left) // 2]
        for student in waiting:
            if student not in held and held.keys().isdisjoint(pile := self.pile_of(question, student)):
                found = classroom.reload(db, question, pile)
                if students := [
                    standing.key.student for standing in found if awaits(standing, question.name)
                ]:
                    return students
        return []

    def save(
        self,
        db: Database,
        tab: Tab,
        question: Question,
        entry: EnteredMark,
        seen: Mapping[str, str],
        seen_rubric: str,
        is_alone: bool,
        may_be_empty: bool,
    ) -> list[str]:
        """`seen` holds the version of each student's answer and mark, by alias. Returns whose changed."""
        classroom, part = self.classroom, question.name
        found = classroom.reload(db, question, list(map(classroom.student, seen)))
        unseen = [own for own in found if _answer_version(own, part) != seen[alias(own.key.student)]]
        rubric = classroom.rubric(db, question)
        if version(rubric) != seen_rubric:
            raise Clash("The rubric has changed meanwhile. Look at it, and save again.", unseen)
        mark = entry.mark(rubric)
        needs_mark = any(not (result := groups.automatic(own, part)) or result.score is None for own in found)
        if mark.score is None and needs_mark and not may_be_empty:
            how = "Press an item's digit, 9 for full marks or 0 for none." if rubric.items else "Type one."
            raise ValueError(f"There is no mark yet. {how}")
        changing = [own for own in found if not _says_the_same(own, part, entry, mark)]
        if overwritten := [own for own in changing if own in unseen]:
            raise Clash("This has changed since you opened it.", overwritten)
        if not changing:
            return []
        if mark.detail:
            rubrics.record(db, question.notebook, part, rubric)
        for own in changing:
            if _keeps_the_mark(own, part, entry):
                decisions.set_comment(db, own.key, part, mark.comment, tab.marker)
            else:
                decisions.set_mark(db, own.key, part, mark.score, mark.comment, tab.marker, mark.detail)
        if mark.score is None:
            groups.apply_group_marks(db, classroom.folder, [mate for own in changing for mate in own.team])
        classroom.catch_up(db)
        students = [own.key.student for own in changing]
        before, after = (
            {own.key.student: vars(replace(mark_of(own, part), out_of=question.points)) for own in standings}
            for standings in (changing, [classroom.standing(question, student) for student in students])
        )
        remember(db, tab.marker, Marking(question.notebook, part, before, after, is_alone))
        return students

    def open_sheet(
        self, db: Database, tab: Tab, question: Question, students: Sequence[str]
    ) -> dict[str, Any]:
        """Claims one pile for this marker, and returns what the page shows of it."""
        classroom, part = self.classroom, question.name
        self.claim(tab, question, students)
        found = classroom.reload(db, question, students)
        graded = classroom.graded(question.notebook)
        marks = [standing.marks[part] for standing in graded if part in standing.marks]
        comments = Counter(mark.comment for mark in marks)
        held = self.held_by_others(tab.marker, question)
        sheet = {
            "question": question,
            "rubric": classroom.rubric(db, question),
            "uses": Counter(item for mark in marks for item in rubrics.chosen_items(mark) or ()),
            "total": len(graded),
            "left": sum(awaits(standing, part) for standing in graded),
            "others": sorted(set(held.values())),
            "standing": None,
        }
        if not found:
            return sheet
        standing, mark, detail = found[0], mark_of(found[0], part), classroom.detail(found[0], part)
        is_waiting = awaits(standing, part)
        borrowed = (
            self._mark_of_an_identical_answer(question, students[0])
            if is_waiting and not mark.comment
            else None
        )
        return sheet | {
            "standing": standing,
            "pile": found,
            "seen": {alias(standing.key.student): _answer_version(standing, part) for standing in found},
            "detail": detail,
            "model_answer": question.model_answer_for(detail.answer.get("variant")),
            "automatic": groups.automatic(standing, part),
            "mark": mark,
            "entry": EnteredMark.of(borrowed or mark),
            "is_borrowed": bool(borrowed),
            "is_waiting": is_waiting,
            "holder": next((held[student] for student in students if student in held), None),
            "doubts": [doubt for doubt in standing.doubts if doubt.part in ("", part)],
            "comments": [text for text, _ in comments.most_common(SAVED_COMMENTS) if text],
            "changes": [change for change in history.read(db, standing.key, part) if change.what != "rubric"],
        }

    def _piles(self, question: Question, among: Sequence[StudentAnswer] | None = None) -> list[list[str]]:
        return [[answer.student for answer in pile] for pile in self.classroom.piles(question, among)]

    def _mark_of_an_identical_answer(self, question: Question, student: str) -> Mark | None:
        for same in self.classroom.identical_answers(question, student):
            standing = self.classroom.standing(question, same.student)
            mark = mark_of(standing, question.name)
            if mark.score is not None and not awaits(standing, question.name):
                return mark
        return None


def _answer_version(standing: Standing, part: str) -> str:
    return version(groups.answer_digest(standing, part), EnteredMark.of(mark_of(standing, part)))


def _keeps_the_mark(standing: Standing, part: str, entry: EnteredMark) -> bool:
    """The marker has touched only the comment of a mark that stands."""
    now = mark_of(standing, part)
    is_untouched = replace(EnteredMark.of(now), comment=entry.comment) == entry
    return is_untouched and now.score is not None and not awaits(standing, part)


def _says_the_same(standing: Standing, part: str, entry: EnteredMark, mark: Mark) -> bool:
    """As when a marker only looks, or saves again because the server's reply was lost."""
    now = mark_of(standing, part)
    is_equal = (now.score, now.comment, now.detail) == (mark.score, mark.comment, mark.detail)
    is_equal = is_equal or EnteredMark.of(now) in (entry, EnteredMark.of(mark))
    return is_equal and not (now.score is not None and awaits(standing, part))
