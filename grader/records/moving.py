"""Writes the attempts that were derived. What was scored, marked or decided for some work goes with it."""

import json
from collections import defaultdict
from dataclasses import dataclass, replace

from grader.records import attempts, gradebook, marks
from grader.records.attempts import Key, as_json
from grader.records.database import Database
from grader.records.marks import Mark
from grader.records.uploads import Uploads

THE_RECORD = "the record"


@dataclass(frozen=True)
class _FormerAttempt:
    """An attempt that has changed, or is no longer this student's."""

    id: int
    key: Key
    receipts: list[str]
    scored: str | None
    is_gone: bool


def write_attempts(db: Database, wanted: Uploads) -> None:
    earlier, new = _update_those_that_stay(db, wanted)
    by_receipt = defaultdict(list)
    for attempt in earlier:
        for receipt in attempt.receipts:
            by_receipt[receipt].append(attempt)
    predecessors = {
        (key, digest): list(
            {old.id: old for own in wanted[key][digest].receipts for old in by_receipt[own]}.values()
        )
        for key, digest in new
    }
    gone = {attempt.id for attempt in earlier if attempt.is_gone}
    touched = {attempt.key for attempt in earlier if attempt.is_gone}
    touched |= {key for (key, _), own in predecessors.items() if own}
    decided = _Decided(db, touched | {old.key for own in predecessors.values() for old in own}, earlier)
    for key in touched:
        gradebook.remove_submission(db, key)  # its rows come back when the record is next shown
    db.executemany("DELETE FROM course_attempt WHERE id = ?", [[attempt] for attempt in gone])

    # By key, the id that each earlier attempt has there now.
    successors: dict[Key, dict[int, int]] = defaultdict(dict)
    free, last = set(gone), max([*gone, db.execute("SELECT max(id) FROM course_attempt").fetchone()[0] or 0])
    for (key, digest), own in predecessors.items():
        number = next((old.id for old in own if old.id in free), None) or (last := last + 1)
        free.discard(number)
        scored = next((old.scored for old in own if old.scored), None)
        attempts.add(db, key, wanted[key][digest], number, scored)
        successors[key] |= {old.id: number for old in own}
    decided.hand_on(touched, gone, successors)


def _update_those_that_stay(
    db: Database, wanted: Uploads
) -> tuple[list[_FormerAttempt], list[tuple[Key, str]]]:
    """Returns the attempts that are not as they were, and those that have no row yet."""
    earlier, present = [], set()
    for number, notebook, student, digest, stored in db.execute(
        "SELECT id, notebook, student, digest, upload FROM course_attempt ORDER BY id"
    ).fetchall():
        key = Key(notebook, student)
        upload = wanted[key].get(digest) if key in wanted else None
        if upload and (text := as_json(upload)) == stored:
            present.add((key, digest))
            continue
        receipts = json.loads(stored)["receipts"]
        stays = bool(upload and {*upload.receipts} & {*receipts})
        if stays:
            present.add((key, digest))
            db.execute("UPDATE course_attempt SET upload = ? WHERE id = ?", [text, number])
        (scored,) = db.execute("SELECT scored FROM course_attempt WHERE id = ?", [number]).fetchone()
        earlier.append(_FormerAttempt(number, key, receipts, scored, not stays))
    return earlier, [
        (key, digest) for key, own in wanted.items() for digest in own if (key, digest) not in present
    ]


class _Decided:
    """The marks, choices and doubts of some students, read before their attempts move."""

    def __init__(self, db: Database, keys: set[Key], earlier: list[_FormerAttempt]) -> None:
        self._db, self._earlier = db, {attempt.id: attempt for attempt in earlier}
        among = {key.student for key in keys}
        self._marks = marks.read(db, None, among) if among else {}
        # A mark of the first format may not say which attempt it was for.
        self._any_attempt = {attempt.key: attempt.id for attempt in earlier}
        own = "WHERE (notebook, student) = (?, ?)"
        self._chosen = {
            key: db.execute(f"SELECT chosen, chosen_among FROM course_entry {own}", key).fetchone()
            for key in keys
        }
        self._settled = {
            key: db.execute(f"SELECT doubt FROM course_settled {own}", key).fetchall() for key in keys
        }
        self._doubts = defaultdict(list)
        for attempt, *doubt in db.execute("SELECT attempt, topic, doubt FROM course_doubt") if keys else ():
            self._doubts[attempt].append(doubt)

    def hand_on(self, touched: set[Key], gone: set[int], successors: dict[Key, dict[int, int]]) -> None:
        db = self._db
        db.executemany("DELETE FROM course_doubt WHERE attempt = ?", [[attempt] for attempt in gone])
        now = attempts.read(db, None, {key.student for key in touched}) if touched else {}
        for key in sorted(touched):
            inherited, own = successors[key], now.get(key, [])
            sources = sorted({self._earlier[old].key for old in inherited})
            self._hand_on_marks(key, own, gone, inherited, sources)
            for source in sources:
                rows = [(*key, doubt) for (doubt,) in self._settled[source]]
                db.executemany("INSERT OR IGNORE INTO course_settled VALUES (?, ?, ?)", rows)
            doubts = {(*key, new, *doubt) for old, new in inherited.items() for doubt in self._doubts[old]}
            db.executemany("INSERT INTO course_doubt VALUES (?, ?, ?, ?, ?)", sorted(doubts))
            choices = [self._chosen[key]] if self._chosen[key] and self._chosen[key][0] not in gone else []
            choices += [
                (inherited[choice[0]], inherited.get(choice[1], inherited[choice[0]]))
                for source in sources
                if (choice := self._chosen[source]) and choice[0] in inherited
            ]
            chosen = next((choice for choice in choices if choice[0]), (None, None))
            db.execute(
                "UPDATE course_entry SET chosen = ?, chosen_among = ?, shown = NULL "
                "WHERE (notebook, student) = (?, ?)",
                [*chosen, *key],
            )

    def _hand_on_marks(
        self,
        key: Key,
        own: list[attempts.Attempt],
        gone: set[int],
        inherited: dict[int, int],
        sources: list[Key],
    ) -> None:
        """Of several marks for a part, the newest attempt's counts. The others are kept for a later move."""
        db, before = self._db, self._marks.get(key, {})
        offers: dict[str, list[Mark]] = defaultdict(list)
        for part, mark in before.items():
            attempt = mark.attempt or self._any_attempt.get(key)
            if attempt in gone:
                self._shelve(self._earlier[attempt].receipts, part, mark)
            else:
                offers[part].append(mark)
        for source in sources:
            for part, mark in self._marks.get(source, {}).items():
                if successor := inherited.get(mark.attempt or self._any_attempt[source]):
                    offers[part].append(replace(mark, attempt=mark.attempt and successor))
        for attempt_now in own:
            for part, shelved in db.execute(
                "SELECT part, mark FROM course_shelved_mark JOIN json_each(?) ON receipt = value",
                [json.dumps(attempt_now.upload.receipts)],
            ).fetchall():
                mark = Mark(**json.loads(shelved))
                offers[part].append(replace(mark, attempt=mark.attempt and attempt_now.id))
        age = {attempt.id: -at for at, attempt in enumerate(own)}
        receipts = {attempt.id: attempt.upload.receipts for attempt in own}
        for part in before.keys() - offers.keys():
            db.execute("DELETE FROM course_mark WHERE (notebook, student, part) = (?, ?, ?)", [*key, part])
        for part, competing in offers.items():
            *others, best = sorted(
                competing, key=lambda mark: (age.get(mark.attempt or 0, -len(own)), mark.time)
            )
            for other in (other for other in others if other.attempt != best.attempt):
                self._shelve(receipts.get(other.attempt or 0, []), part, other)
            if best != before.get(part):
                marks.save(db, key, part, best, THE_RECORD, "it goes with the work")

    def _shelve(self, receipts: list[str], part: str, mark: Mark) -> None:
        rows = [(receipt, part, json.dumps(vars(mark))) for receipt in receipts]
        self._db.executemany("REPLACE INTO course_shelved_mark VALUES (?, ?, ?)", rows)
