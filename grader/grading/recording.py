"""Adds what a download and its roster say to the record's facts, and tells what came of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.grading.class_list import ClassList, teams_taken
from grader.grading.sorting import Arrival
from grader.lms.moodle import unused_times
from grader.names import plain
from grader.notebooks.naming import split_name
from grader.records import attempts, deadlines, extensions, facts, store, students
from grader.records.attempts import Attempt, Key, Upload
from grader.records.database import Database
from grader.records.deriving import derive
from grader.records.facts import MOODLE, Receipt
from grader.records.file_digests import FileDigests
from grader.records.folder import CourseFolder
from grader.scoring.results import UNKNOWN_NOTEBOOK
from grader.wording import counted, listed

# Added to a file's time, in seconds, it makes the file count as saved just after another.
A_MOMENT = 0.001
TIMES_IN_AN_LMS = "With Moodle, give the grading worksheet as --roster; with Canvas, set it there."
TIMES_BY_HAND = (
    "To give a student's time, put their notebook into a folder named after them, beside a timestamp.txt "
    "that holds a line such as 2027-02-03 14:00 Europe/Helsinki, and grade again."
)


class Recording:
    def __init__(self, folder: CourseFolder, class_list: ClassList) -> None:
        self._folder, self._list = folder, class_list

    def record(self, source: Path, arrivals: Sequence[Arrival]) -> tuple[set[Key], list[str]]:
        """Keeps the files, and then saves the facts in one transaction.

        Returns the students and notebooks that the download concerns, and notes for the instructor.
        """
        kept = self._keep_files(arrivals)
        source, own = source.resolve(), self._folder.step("submitted").resolve()
        is_in_place = source.is_relative_to(own) or source in (self._folder.root, own.parent)
        receipts = [self._receipt(arrival, source, is_in_place, kept) for arrival in arrivals]
        assignments = _class_assignments(receipts)
        with self._folder.transaction() as db:
            receipts, own_copies = _without_own_copies(db, receipts)
            self._apply_list(db, assignments, has_new_work=_save(db, receipts))
            outcome = _Outcome(db, receipts)
            keys = outcome.keys(self._listed(db), assignments) | own_copies
            notes = [
                *outcome.notes(),
                *self._notes_on_sheet(db, assignments, outcome),
                *_open_matters(db, self._folder, keys),
            ]
        return keys, notes

    def amend(self, assignment: str | None) -> tuple[set[Key], list[str]]:
        """Saves a roster that came without a download. It is for `assignment`, or for the only one."""
        with self._folder.transaction() as db:
            on_record = {key.assignment for key in attempts.enrolled(db, assignment)} - {UNKNOWN_NOTEBOOK}
            is_of_one = self._list.teams or (self._list.sheet and self._list.sheet.is_worksheet)
            if is_of_one and len(on_record) != 1:
                raise ValueError("Say which graded assignment that is for, with --assignment.")
            assignments = on_record if len(on_record) == 1 else set()
            self._apply_list(db, assignments, has_new_work=False)
            keys = attempts.enrolled(db, assignment)
            return keys, [
                *self._notes_on_sheet(db, assignments, _Outcome(db, [])),
                *_open_matters(db, self._folder, keys),
            ]

    def _apply_list(self, db: Database, assignments: Collection[str], has_new_work: bool) -> None:
        """Saves the roster, and works out who is who again if it or the work is new."""
        if self._list.save(db, assignments) or has_new_work:
            derive(db)
        self._list.refuse_teams_of_one_name(db, assignments)

    def _keep_files(self, arrivals: Sequence[Arrival]) -> dict[Path, str]:
        """Returns the name in attempts/ of each file."""
        root, digests, kept = self._folder.root, FileDigests(self._folder), {}
        for arrival in (arrival for arrival in arrivals if arrival.file_name):
            path, digest = arrival.submission.files[arrival.file_name], arrival.digest[: store.DIGEST_LENGTH]
            if not store.has_notebook(root, path, digest) and digests.of(path) != digest:
                raise ValueError(f"{path} changed during the run. Run the same command again.")
            kept[path] = store.keep(root, path, digest, is_notebook=True)
        others = {
            path for arrival in arrivals if arrival.is_attempt for path in arrival.submission.files.values()
        }
        for path in others - kept.keys():
            with suppress(PermissionError):  # inspection has named it, if it matters
                kept[path] = store.keep(root, path, digests.of(path))
        digests.save()
        return kept

    def _receipt(
        self, arrival: Arrival, source: Path, is_in_place: bool, kept: Mapping[Path, str]
    ) -> Receipt:
        submission = arrival.submission
        files = {name: path for name, path in submission.files.items() if arrival.is_attempt and path in kept}
        # Unpacking gives files new times, so those in a zip go by the zip's.
        loose = [] if source.is_file() else [path for path in files.values() if path.is_relative_to(source)]
        upload = Upload(
            {name: kept[path] for name, path in sorted(files.items())},
            arrival.file_name,
            arrival.failure,
            time=submission.time,
            order=submission.order,
            origin=submission.origin,
            source=str(source),
            is_in_place=is_in_place,
            saved=max(path.stat().st_mtime for path in loose or [source]),
            is_spare=arrival.is_spare,
            notes=arrival.notes,
            doubts=arrival.doubts,
        )
        sheet = self._list.sheet
        sheets = (sheet.digest,) if sheet and sheet.is_worksheet else ()
        return Receipt(
            arrival.notebook,
            submission.author,
            upload,
            arrival.is_attempt,
            submission.other_usernames,
            sheets,
        )

    def _listed(self, db: Database) -> set[str]:
        return set(students.of_sheet(db, self._list.sheet.digest)) if self._list.sheet else set()

    def _notes_on_sheet(
        self, db: Database, assignments: Collection[str], outcome: "_Outcome"
    ) -> Iterator[str]:
        roster, sheet = self._list.roster, self._list.sheet
        if not roster or not sheet:
            return
        strangers = sorted(outcome.students - self._listed(db))
        if strangers and len(strangers) == len(outcome.students):
            yield f"None of these students is in {sheet.file_name}. Is it the list of this class?"
        if strangers:
            people = students.people(db)
            yield f"Not on the roster, but graded: {listed([str(people[student]) for student in strangers])}."
        if sheet.is_worksheet and any(students.is_foreign(db, sheet.digest, name) for name in assignments):
            yield (
                f"{sheet.file_name} is the worksheet of another assignment, "
                "so it gives times only to work from that one's download."
            )
        elif outcome.is_from_moodle and not any(row.time for row in sheet.rows):
            yield from unused_times(roster.table, roster.rows)
        if self._list.gives_teams:
            for assignment in assignments:
                yield from teams_taken(db, sheet, assignment)
        elif outcome.has_group_work:
            yield "Graded as group work."
        elif not sheet.is_worksheet and any(row.groups for row in sheet.rows) and outcome.students:
            yield "Each student was graded alone. If the roster's groups worked together, add --teams COLUMN."


class _Outcome:
    """What the receipts of one download have become."""

    def __init__(self, db: Database, receipts: Sequence[Receipt]) -> None:
        self._db, self._receipts = db, receipts
        self._assignments = sorted({split_name(receipt.notebook)[0] for receipt in receipts})
        self._handed_in = {
            key: own
            for name in self._assignments
            for key, own in attempts.read(db, name, with_scores=False).items()
        }
        if UNKNOWN_NOTEBOOK in self._assignments:  # it is no assignment, so only a look at all finds it
            self._handed_in |= {
                key: own
                for key, own in attempts.read(db, with_scores=False).items()
                if key.notebook == UNKNOWN_NOTEBOOK
            }
        ids = {receipt.id for receipt in receipts}
        self._own: dict[Key, list[Attempt]] = {
            key: found
            for key, own in self._handed_in.items()
            if (found := [attempt for attempt in own if not ids.isdisjoint(attempt.upload.receipts)])
        }
        self.students = {key.student for key in self._own}
        self.has_group_work = any(own[0].upload.team for own in self._own.values())
        self.is_from_moodle = any(receipt.upload.origin.startswith(MOODLE) for receipt in receipts)

    def keys(self, listed_students: set[str], assignments: Collection[str]) -> set[Key]:
        """The download's own results, and the missing ones of its authors and of the roster's students."""
        enrolled = {
            key for name in {*self._assignments, *assignments} for key in attempts.enrolled(self._db, name)
        }
        concerned = self.students | listed_students
        others = {key for key in enrolled if key.student in concerned}
        return self._own.keys() | {
            key for key in others if key.student in listed_students or key not in self._handed_in
        }

    def notes(self) -> Iterator[str]:
        for name in self._assignments:
            own = {key: found for key, found in self._own.items() if key.assignment == name}
            has_times = any(attempt.upload.time for found in own.values() for attempt in found)
            if own and not has_times and deadlines.terms(self._db, name).percent_per_day:
                advice = (
                    TIMES_IN_AN_LMS
                    if any(receipt.upload.origin for receipt in self._receipts)
                    else TIMES_BY_HAND
                )
                yield (
                    f"{name} has a late penalty, but these submissions carry no times, so it is not "
                    f"applied. {advice}"
                )
            if overtaken := {
                key.student for key, found in own.items() if found[0] is not self._handed_in[key][0]
            }:
                names = students.names(self._db, overtaken)
                who = listed([names.get(student) or student for student in sorted(overtaken)])
                yield f"A newer attempt at {name} was read before, and is not replaced: {who}."
            if any(plain(facts.value_of(receipt.author.ids[0])) == plain(name) for receipt in self._receipts):
                yield (
                    f"One student is called {name}, after their file. Name such a file <student>.ipynb, "
                    "or the next one counts as the same student's."
                )


def _class_assignments(receipts: Sequence[Receipt]) -> set[str]:
    """The assignments that every author has a receipt for. One student's extra notebook is not one."""
    authors = defaultdict(set)
    for receipt in receipts:
        authors[split_name(receipt.notebook)[0]].add(receipt.author)
    everybody = {receipt.author for receipt in receipts}
    return {name for name, own in authors.items() if own == everybody} - {UNKNOWN_NOTEBOOK}


def _without_own_copies(db: Database, receipts: Sequence[Receipt]) -> tuple[list[Receipt], set[Key]]:
    """Leaves out the copies that the grader itself put into submitted/, since the record has those attempts.

    Also returns whose copies they were.
    """
    if not any(receipt.upload.is_in_place for receipt in receipts):
        return list(receipts), set()
    handed_in, copies, kept = attempts.read(db, with_scores=False), set(), []
    for receipt in (receipt for receipt in receipts if receipt.is_attempt):
        key, upload = Key(receipt.notebook, facts.value_of(receipt.author.ids[0])), receipt.upload
        drawn = (attempt.upload for attempt in handed_in.get(key, []) if not attempt.upload.is_in_place)
        if upload.is_in_place and any(
            own.work == upload.work and upload.time in (None, own.last_time) for own in drawn
        ):
            copies.add(key)
        else:
            kept.append(receipt)
    authors = {receipt.author for receipt in kept}
    return [
        *kept,
        *(receipt for receipt in receipts if not receipt.is_attempt and receipt.author in authors),
    ], copies


def _save(db: Database, receipts: Sequence[Receipt]) -> bool:
    """Returns whether any receipt is new or has changed."""
    known = facts.receipts(db, {receipt.notebook for receipt in receipts})
    by_id = {receipt.id: receipt for receipt in receipts}
    # A folder that is graded again holds what is meant to count, even if that is an earlier version.
    replaced: dict[object, float] = defaultdict(float)
    for receipt in (receipt for key, receipt in known.items() if key not in by_id and receipt.is_attempt):
        place = receipt.notebook, receipt.author, receipt.upload.source
        replaced[place] = max(replaced[place], receipt.upload.saved + A_MOMENT)
    is_new = False
    for key, receipt in by_id.items():
        if key in known:
            receipt = facts.seen_again(known[key], receipt)
        if (
            saved := replaced[receipt.notebook, receipt.author, receipt.upload.source]
        ) > receipt.upload.saved:
            receipt = replace(receipt, upload=replace(receipt.upload, saved=saved))
        if receipt != known.get(key):
            facts.save_receipt(db, receipt)
            is_new = True
    return is_new


def _open_matters(db: Database, folder: CourseFolder, keys: Collection[Key]) -> Iterator[str]:
    for assignment in sorted({key.assignment for key in keys}):
        yield from extensions.unplaced(db, assignment)
    if questions := students.questions(db):
        yield f"`{folder.command('students')}` has {counted(len(questions), 'question')} on who is who."
