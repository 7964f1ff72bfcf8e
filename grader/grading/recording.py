"""Puts a download's attempts into the record: who they belong to, and their files."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.grading.people import record_ids
from grader.grading.sorting import Arrival
from grader.grading.teams import (
    UNCONFIRMED,
    confirm_group_work,
    dissolve_unconfirmed,
    doubt_split_groups,
    share_marks,
    teams_of,
    unproven_groups,
)
from grader.lms.submission import Member, Submission
from grader.names import plain
from grader.records import attempts, deadlines, extensions, gradebook, store, students
from grader.records.attempts import Attempt, Key, Upload
from grader.records.database import Database, set_setting, setting
from grader.records.folder import CourseFolder
from grader.scoring.results import UNKNOWN_NOTEBOOK
from grader.wording import listed


class Recording:
    def __init__(self, folder: CourseFolder, source: Path) -> None:
        self._folder, self._source = folder, source.resolve()
        self._kept_as: dict[Path, str] = {}
        # The students and notebooks of this download.
        self._keys: set[Key] = set()
        self._notes: list[str] = []

    def record(self, arrivals: Sequence[Arrival]) -> tuple[set[Key], list[str]]:
        """The files first, and then all the attempts or none. Returns whose work it is, and notes."""
        self._keep_files(arrivals)
        by_assignment = defaultdict(list)
        for arrival in arrivals:
            by_assignment[Key(arrival.notebook, "").assignment].append(arrival)
        with self._folder.transaction() as db:
            set_setting(db, "run", (setting(db, "run") or 0) + 1)
            gradebook.take_in(db)
            for assignment, own in by_assignment.items():
                self._record_assignment(db, assignment, own)
            unplaced = {key.student for key in self._keys if key.notebook == UNKNOWN_NOTEBOOK}
            for student in {key.student for key in self._keys} - unplaced:
                attempts.withdraw(db, Key(UNKNOWN_NOTEBOOK, student))
        return self._keys, self._notes

    def _keep_files(self, arrivals: Sequence[Arrival]) -> None:
        for arrival in (each for each in arrivals if each.file_name):
            path = arrival.submission.files[arrival.file_name]
            self._kept_as[path] = store.keep(self._folder.root, path, is_notebook=True)
            if not arrival.digest.startswith(Path(self._kept_as[path]).stem):
                raise ValueError(f"{path} changed during the run. Run the same command again.")
        others = {path for each in arrivals if each.is_attempt for path in each.submission.files.values()}
        for path in others - self._kept_as.keys():
            with suppress(PermissionError):  # inspection has named it, if it matters
                self._kept_as[path] = store.keep(self._folder.root, path)

    def _record_assignment(self, db: Database, assignment: str, arrivals: Sequence[Arrival]) -> None:
        submissions = [arrival.submission for arrival in arrivals]
        ids, before = record_ids(db, assignment, submissions), attempts.read(db, assignment)
        if alone := unproven_groups(db, assignment, submissions, ids, before):
            arrivals = [each for arrival in arrivals for each in _ungrouped(arrival, alone)]
            submissions = [arrival.submission for arrival in arrivals]
            self._notes.append(
                "Graded alone, as too few groups handed in to tell that this is group work, or other members "
                f"have work of their own: {listed(sorted(each.name for each in alone))}."
            )
        teams = teams_of(db, assignment, submissions, ids)
        is_confirmed = confirm_group_work(db, assignment, submissions)
        senders = {each.sender for each in submissions}
        run, zone = setting(db, "run"), str(deadlines.course_zone(db))
        seen: dict[Key, set[int]] = defaultdict(set)
        for arrival in arrivals:
            submission = arrival.submission
            team = teams[submission.author]
            members = submission.members or ([] if team else [submission.author])
            credited = {ids[each]: each for each in members}
            for student in team or credited:
                key, person = Key(arrival.notebook, student), credited.get(student, Member(student))
                students.add(db, student, person.name, person.identity, person.email)
                is_sender = submission.files and person == (submission.sender or submission.author)
                attempts.enrol(
                    db, key, person.id if person.identity or (is_sender and submission.origin) else ""
                )
                self._keys.add(key)
                if arrival.is_attempt:
                    upload = self._upload(arrival, team, zone)
                    if submission.sender and person not in senders and not is_confirmed:
                        upload = replace(upload, doubts=[*upload.doubts, UNCONFIRMED])
                    seen[key].add(
                        attempts.record(db, key, upload, run, self._is_current(upload, before.get(key)))
                    )
                elif arrival.notes:
                    attempts.explain_absence(db, key, " ".join(arrival.notes))
        on_their_own = {ids[each.author] for each in submissions if each.files and not teams[each.author]}
        dissolve_unconfirmed(db, assignment, self._keys - seen.keys(), on_their_own)
        extensions.place(db, assignment)
        if any(plain(each.student) == plain(assignment) for each in submissions):
            self._notes.append(
                f"One student is called {assignment}, after their file. Name such a file <student>.ipynb, "
                "or the next one counts as the same student's."
            )
        for notebook, author in {(each.notebook, each.submission.author) for each in arrivals}:
            if teams[author]:
                share_marks(db, Key(notebook, ids[author]), teams[author])
        doubt_split_groups(db, assignment)
        self._note(db, assignment, seen, any(each.time for each in submissions))
        self._notes += extensions.unplaced(db, assignment)

    def _note(self, db: Database, assignment: str, seen: Mapping[Key, set[int]], has_times: bool) -> None:
        if seen and not has_times and deadlines.terms(db, assignment).percent_per_day:
            self._notes.append(
                f"{assignment} has a late penalty, but these submissions carry no times, so it is not "
                "applied. With Moodle, give the grading worksheet as --roster; with Canvas, set it there."
            )
        after, names = attempts.read(db, assignment), students.names(db)
        if overtaken := [
            key.student for key, own in seen.items() if key in after and after[key][0].id not in own
        ]:
            who = listed([names[each] or each for each in dict.fromkeys(overtaken)])
            self._notes.append(
                f"A newer attempt at {assignment} was read before, and is not replaced: {who}."
            )

    def _upload(self, arrival: Arrival, team: list[str], zone: str) -> Upload:
        submission = arrival.submission
        own = self._folder.step("submitted").resolve()
        return Upload(
            {name: self._kept_as[path] for name, path in submission.files.items() if path in self._kept_as},
            arrival.file_name,
            arrival.failure,
            time=submission.time,
            last_time=submission.time,
            zone=zone,
            order=submission.order,
            origin=submission.origin,
            source=str(self._source),
            is_in_place=any(
                path.resolve().is_relative_to(own) for path in list(submission.files.values())[:1]
            ),
            saved=self._source.stat().st_mtime if self._source.is_file() else 0.0,
            team=team,
            notes=arrival.notes,
            doubts=arrival.doubts,
        )

    def _is_current(self, upload: Upload, earlier: Sequence[Attempt] | None) -> bool:
        """A folder that is graded again holds what is meant to count, even if that is an earlier version."""
        is_same_folder = earlier and earlier[0].upload.source == upload.source and self._source.is_dir()
        return bool(is_same_folder and not upload.time and not upload.order)


def _ungrouped(arrival: Arrival, groups: Collection[Member]) -> Iterator[Arrival]:
    """The work of one of these groups is its sender's, and the other members are merely on the roster."""
    submission = arrival.submission
    if submission.author not in groups or not submission.sender:
        yield arrival
        return
    yield replace(arrival, submission=submission.by(submission.sender))
    for member in submission.members:
        yield Arrival(Submission(member.id, {}).by(member), arrival.notebook, is_attempt=False)
