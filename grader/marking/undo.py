"""Each marker's actions, kept in the record so that the last one can be taken back at any later time."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

from grader.marking.addresses import link
from grader.marking.classroom import Classroom, alias, mark_of
from grader.marking.entry import EnteredMark
from grader.records import (
    decisions,
    gradebook,
    groups,
    history,
    joining,
    regrades,
    rescaling,
    rubrics,
    source_tests,
)
from grader.records.attempts import Key
from grader.records.database import Database
from grader.records.marks import Mark
from grader.records.rubrics import Item, Rubric
from grader.records.standing import Standing
from grader.wording import counted, number

# The fields of a dataclass, as JSON keeps them.
Fields = dict[str, Any]


class Action(ABC):
    @abstractmethod
    def in_words(self) -> str:
        """What follows "Undo" in a sentence."""

    def overwrites(self, db: Database, classroom: Classroom, who: str) -> list[str]:
        """A sentence for each later change that taking this back would overwrite."""
        return []

    @abstractmethod
    def take_back(self, db: Database, classroom: Classroom, who: str) -> None: ...

    def address(self) -> str:
        """Of the page that shows the result."""
        return "doubts"

    def comment(self) -> str:
        """What the marker had written, which the page offers again."""
        return ""


@dataclass(frozen=True)
class Marking(Action):
    notebook: str
    part: str
    # Each student's mark.
    before: dict[str, Fields]
    after: dict[str, Fields]
    is_alone: bool

    def in_words(self) -> str:
        return f"your last mark for {self.part}"

    def overwrites(self, db: Database, classroom: Classroom, who: str) -> list[str]:
        question, told = classroom.question(self.notebook, self.part), []
        rubric = classroom.rubric(db, question)
        for standing in classroom.reload(db, question, list(self.after)):
            saved = rescaling.rescaled(Mark(**self.after[standing.key.student]), rubric)
            if saved.attempt not in (None, *(attempt.id for attempt in standing.attempts)):
                raise ValueError("That work has turned out to be another student's.")
            now = mark_of(standing, self.part)
            if (now.who, EnteredMark.of(now)) != (saved.who, EnteredMark.of(saved)):
                editor = _last_editor(db, standing.key, self.part, "mark")
                told.append(f"{editor} has changed it since, to {_mark_in_words(now.score, now.comment)}")
        return list(dict.fromkeys(told))

    def take_back(self, db: Database, classroom: Classroom, who: str) -> None:
        question = classroom.question(self.notebook, self.part)
        rubric, found = classroom.rubric(db, question), classroom.reload(db, question, list(self.before))
        for standing in found:
            old = rescaling.rescaled(Mark(**self.before[standing.key.student]), rubric)
            if old.detail and not 0 <= (old.score or 0) <= rubric.out_of:
                raise ValueError("The rubric has changed, and the earlier mark would be out of range.")
            old = replace(old, extra_credit=mark_of(standing, self.part).extra_credit)
            gradebook.save_mark(db, standing.key, self.part, old, who, "undo")
            for mate in gradebook.teammates(standing, classroom.standings):
                if mate.key.student not in self.before:
                    attempt = mate.counted_id if old.attempt == standing.counted_id else old.attempt
                    gradebook.save_mark(db, mate.key, self.part, replace(old, attempt=attempt), who, "undo")
        # Without a mark of their own, a student has their group's, as it is now.
        groups.apply_group_marks(db, classroom.folder, [mate for standing in found for mate in standing.team])

    def address(self) -> str:
        at = {"at": alias(next(iter(self.after)))} | ({"alone": "1"} if self.is_alone else {})
        return link("mark", notebook=self.notebook, part=self.part, **at)

    def comment(self) -> str:
        return next(iter(self.after.values()))["comment"]


@dataclass(frozen=True)
class RubricEdit(Action):
    notebook: str
    part: str
    out_of: float
    # The items.
    before: list[Fields]
    after: list[Fields]
    time: str

    def in_words(self) -> str:
        return f"your change to the rubric of {self.part}"

    def overwrites(self, db: Database, classroom: Classroom, who: str) -> list[str]:
        told = []
        if classroom.rubric(db, classroom.question(self.notebook, self.part)) != self._rubric(
            classroom, self.after
        ):
            editor = _last_editor(db, Key(self.notebook, ""), self.part, "rubric")
            told.append(f"{editor} has changed the rubric since.")
        changing = rubrics.changed_by(db, self.notebook, self.part, self._rubric(classroom, self.before))
        markers = [mark.who for mark in changing.values() if mark.who != who and mark.time > self.time]
        for marker in sorted(set(markers)):
            told.append(
                f"{counted(markers.count(marker), 'mark')} that {marker} has given since would change."
            )
        return told

    def take_back(self, db: Database, classroom: Classroom, who: str) -> None:
        rubrics.revise(db, self.notebook, self.part, self._rubric(classroom, self.before), who)

    def address(self) -> str:
        return link("mark", notebook=self.notebook, part=self.part)

    def _rubric(self, classroom: Classroom, items: list[Fields]) -> Rubric:
        rubric = Rubric(tuple(Item(**item) for item in items), self.out_of)
        return rubric.scaled(classroom.question(self.notebook, self.part).points)


@dataclass(frozen=True)
class GroupMarking(Action):
    notebook: str
    part: str
    group: str
    before: Fields | None
    after: Fields | None

    def in_words(self) -> str:
        return f"your mark for a group of wrong answers to {self.part}"

    def overwrites(self, db: Database, classroom: Classroom, who: str) -> list[str]:
        now = groups.read(db, self.notebook, self.part).get(self.group)
        if (now and vars(now)) == self.after:
            return []
        if not now:
            return ["The group's mark has been withdrawn since."]
        score = now.share * classroom.question(self.notebook, self.part).points
        return [f"{now.who} has changed it since, to {_mark_in_words(score, now.comment)}"]

    def take_back(self, db: Database, classroom: Classroom, who: str) -> None:
        before = groups.GroupMark(**self.before) if self.before else None
        groups.give(db, classroom.folder, self.notebook, self.part, self.group, before, who)

    def address(self) -> str:
        return link("code", notebook=self.notebook, part=self.part)


@dataclass(frozen=True)
class Settling(Action):
    # The notebook, student and id of each.
    doubts: list[list[str]]
    is_reopening: bool = False

    def in_words(self) -> str:
        return f"{'reopening' if self.is_reopening else 'settling'} {counted(len(self.doubts), 'doubt')}"

    def take_back(self, db: Database, classroom: Classroom, who: str) -> None:
        reverse = decisions.settle if self.is_reopening else decisions.reopen
        for notebook, student, doubt in self.doubts:
            reverse(db, Key(notebook, student), doubt, who)
        gradebook.refresh(db, classroom.assignment)


@dataclass(frozen=True)
class Choosing(Action):
    notebook: str
    student: str
    # The attempt that counted.
    before: int | None
    after: int

    def in_words(self) -> str:
        return "your choice of which attempt counts"

    def overwrites(self, db: Database, classroom: Classroom, who: str) -> list[str]:
        if (standing := self._standing(db, classroom)).counted_id == self.after:
            return []
        return [f"{_last_editor(db, standing.key, '', 'chosen')} has chosen another attempt since."]

    def take_back(self, db: Database, classroom: Classroom, who: str) -> None:
        key = Key(self.notebook, self.student)
        decisions.choose(db, key, None, who)
        if self._standing(db, classroom).counted_id != self.before:
            decisions.choose(db, key, self.before, who)
        team = self._standing(db, classroom).team
        groups.apply_group_marks(db, classroom.folder, team)
        gradebook.refresh(db, key.assignment, team)

    def address(self) -> str:
        return link("student", student=alias(self.student))

    def _standing(self, db: Database, classroom: Classroom) -> Standing:
        classroom.catch_up(db)
        return classroom.standings[Key(self.notebook, self.student)]


@dataclass(frozen=True)
class Accepting(Action):
    falls: list[Fields]

    def in_words(self) -> str:
        return f"accepting {counted(len(self.falls), 'lower mark')}"

    def take_back(self, db: Database, classroom: Classroom, who: str) -> None:
        regrades.hold_again(db, classroom.folder, [regrades.Fall(**fall) for fall in self.falls], who)


@dataclass(frozen=True)
class Deciding(Action):
    notebook: str
    test: str
    before: source_tests.Decision

    def in_words(self) -> str:
        return f"your decision on {self.test}"

    def take_back(self, db: Database, classroom: Classroom, who: str) -> None:
        source_tests.decide(db, source_tests.named(db, self.notebook, self.test), self.before, who)
        gradebook.refresh(db, classroom.assignment)


@dataclass(frozen=True)
class AnswerOnPeople(Action):
    answer: int
    one: str
    other: str

    def in_words(self) -> str:
        return f"your answer on {self.one} and {self.other}"

    def take_back(self, db: Database, classroom: Classroom, who: str) -> None:
        joining.take_back(db, self.answer)
        classroom.follow_people(db)

    def address(self) -> str:
        return "people"


def remember(db: Database, marker: str, action: Action) -> None:
    row = [marker, type(action).__name__, json.dumps(vars(action))]
    db.execute("INSERT INTO course_action VALUES (NULL, ?, ?, ?)", row)


def last(db: Database, marker: str) -> tuple[int, Action] | None:
    """With its number."""
    row = db.execute(
        "SELECT id, kind, fields FROM course_action WHERE marker = ? ORDER BY id DESC LIMIT 1", [marker]
    ).fetchone()
    kinds: dict[str, Any] = {kind.__name__: kind for kind in Action.__subclasses__()}
    return row and (row[0], kinds[row[1]](**json.loads(row[2])))


def forget(db: Database, marker: str, number: int) -> None:
    db.execute("DELETE FROM course_action WHERE (marker, id) = (?, ?)", [marker, number])


def _last_editor(db: Database, key: Key, part: str, what: str) -> str:
    editors = [change.who for change in history.read(db, key, part) if change.what == what]
    return editors[-1] if editors else "Someone"


def _mark_in_words(score: float | None, comment: str) -> str:
    return ("no mark" if score is None else number(score)) + (f": “{comment}”" if comment else ".")
