"""Downloads in any order, with repeats, strays, kills, manual marks and extensions, against a model."""

import random
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from grader.records import gradebook
from grader.teaching import student_record
from tests.support.term import DUE, WEEKS, brightspace, work

STUDENTS = "123"
DUE_DAY = {week: int(due[-2:]) for week, due in DUE.items()}


@dataclass(frozen=True)
class Attempt:
    week: str
    student: str
    day: int
    content: bytes
    # None where it is unreadable, or another week's notebook.
    points: float | None


def make_attempts(chance):
    for week, assignment in WEEKS.items():
        for student in STUDENTS:
            made = []
            for day in sorted(chance.sample(range(DUE_DAY[week] - 3, DUE_DAY[week] + 5), 4)):
                solved = [name for name in assignment.points if chance.random() < 0.7]
                unsolved = dict.fromkeys(assignment.points.keys() - set(solved))
                fresh = (
                    work(week, why=f"Said on day {day}.", **unsolved),
                    sum(map(assignment.points.get, solved)),
                )
                stray = work(*WEEKS.keys() - {week}, why=f"Astray on day {day}."), None
                made.append(chance.choice([fresh] * 4 + [stray, (b"{" * day, None), *made[-2:]]))
                yield Attempt(week, student, day, *made[-1])


class Killer:
    """Stops the command at one of its writes: a file's or a transaction's."""

    def __init__(self, patch, writes):
        self.left, replace, connect, killer = writes, Path.replace, sqlite3.connect, self

        class Connection(sqlite3.Connection):
            def commit(self):
                if self.total_changes:
                    killer.count()
                super().commit()

        patch.setattr(Path, "replace", lambda draft, path: self.count() or replace(draft, path))
        patch.setattr(
            sqlite3, "connect", lambda *given, **named: connect(*given, **named, factory=Connection)
        )

    def count(self):
        self.left -= 1
        if self.left < 0:
            raise KeyboardInterrupt


class Model:
    def __init__(self):
        self.read, self.marks, self.extensions = set(), {}, {}

    def scores(self, week, student):
        """What each attempt comes to, the newest last; None for one that cannot be graded."""
        own = sorted(
            (upload for upload in self.read if (upload.week, upload.student) == (week, student)),
            key=lambda upload: upload.day,
        )
        found = []
        for attempt in own:
            first_day = min(upload.day for upload in own if upload.content == attempt.content)
            days = max(0, first_day - self.extensions.get((week, student), DUE_DAY[week]))
            total = (attempt.points or 0) + self.marks.get((week, student), 0)
            found.append(None if attempt.points is None else round(total * (1 - days / 10), 2))
        return found

    def hold_to(self, standings):
        by_key = {standing.key: standing for standing in standings}
        for key in {(upload.week, upload.student) for upload in self.read}:
            standing, scores = by_key[key], self.scores(*key)
            graded, result = [points for points in scores if points is not None], standing.result
            assert result.score == (pytest.approx(graded[-1]) if graded else None)
            if graded and (scores[-1] is None or graded[-1] < max(graded)):
                assert result.status == "needs_review"
            elif graded and key not in self.marks:
                assert result.status == "graded"
            assert (standing.marks["why"].score if standing.marks else None) == self.marks.get(key)


@pytest.mark.parametrize("seed", range(3))
def test_no_mark_falls_without_a_flag_and_nothing_is_lost(term, course, monkeypatch, seed):
    chance, model = random.Random(seed), Model()
    attempts, downloads = list(make_attempts(chance)), []
    for _ in range(24):
        week, student, step = chance.choice(list(WEEKS)), chance.choice(STUDENTS), chance.random()
        if step < 0.65:
            some = [
                attempt for attempt in attempts if attempt.week == week and chance.random() < 0.3
            ] or attempts[:1]
            downloads.append(chance.choice(downloads) if downloads and step < 0.1 else some)
            some = downloads[-1]
            path = term.download({brightspace(upload.student, upload.day): upload.content for upload in some})
            # Content tells the assignment only where most of the class handed in the right file.
            usable = {upload.student for upload in some if upload.points is not None}
            strays = {upload.student for upload in some if b"Astray" in upload.content}
            named = None if len(usable) > 2 * len(strays) else some[0].week
            if 2 * len(usable) < len(strays):
                continue
            with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
                Killer(patch, chance.randrange(40))
                term.grade(path, named)
            term.grade(path, named)
            model.read.update(some)
        elif step < 0.85 and any(points is not None for points in model.scores(week, student)):
            model.marks[week, student] = score = chance.choice([0, 1.5, 3])
            chance.choice([term.mark, term.mark_in_formgrader])(week, student, score)
        else:
            model.extensions[week, student] = day = DUE_DAY[week] + chance.randrange(4)
            student_record.extend(term.folder, week, student, f"2027-01-{day}")
        with term.folder.transaction() as db:
            standings = gradebook.refresh(db)
        model.hold_to(standings)
    for attempt in model.read:
        (standing,) = [standing for standing in standings if standing.key == (attempt.week, attempt.student)]
        kept = [name for attempt in standing.attempts for name in attempt.upload.files.values()]
        assert attempt.content in [(term.root / "attempts" / name).read_bytes() for name in kept]
    assert len(model.read) > 10
