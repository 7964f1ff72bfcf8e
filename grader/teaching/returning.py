"""Packs each final feedback page for the LMS that its work came from, and sets aside the others."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.files import write_whole, write_zip
from grader.lms import feedback
from grader.notebooks.naming import split_name
from grader.records import details, rubrics, students
from grader.records.attempts import Upload
from grader.records.facts import MOODLE, kind_of, value_of
from grader.records.folder import CourseFolder
from grader.records.standing import Standing
from grader.teaching.marks import Marks
from grader.wording import listed, name_and_id

TO_SEND = "to-send"

# Each student's standings in one assignment, one for each of its notebooks.
ByStudent = Mapping[str, Sequence[Standing]]
# Where in the LMS some files go, the students who get them, and the files.
Packed = tuple[str, list[str], dict[str, bytes]]


def pack_feedback(folder: CourseFolder, marks: Marks, has_moodle_groups: bool = False) -> list[str]:
    """`marks` are of one assignment. Returns what to tell the instructor."""
    assignment, lines = marks.assignments[0], []
    zips: dict[str, dict[str, bytes]] = {lms: {} for lms in feedback.HOW_TO_UPLOAD}
    final, delivered = _with_final_marks(marks), set()
    numbers = _moodle_numbers(folder, marks, has_moodle_groups)
    for origin, recipients, files in (*_for_students(folder, final, numbers), *_for_groups(folder, final)):
        if files:
            zips[origin.partition("/")[0]] |= files
            delivered.update(recipients)
    for lms, files in zips.items():
        path = folder.root / f"{assignment}-{lms.lower()}-feedback.zip"
        if files:
            write_zip(path, files)
            lines.append(f"Wrote {path}. {feedback.HOW_TO_UPLOAD[lms]}")
        else:
            path.unlink(missing_ok=True)  # an earlier export's may hold what no longer counts
    return lines + _to_send_by_hand(folder, assignment, final, delivered)


def _with_final_marks(marks: Marks) -> ByStudent:
    final = {result.student for result in marks.by_assignment() if result.final_score is not None}
    by_student = defaultdict(list)
    for standing in marks.standings:
        if standing.counted and standing.key.student in final:
            by_student[standing.key.student].append(standing)
    return by_student


def _for_students(folder: CourseFolder, final: ByStudent, numbers: Mapping[str, str]) -> Iterator[Packed]:
    for student, own in final.items():
        upload = _in_the_lms(own)
        origins = {upload.origin, f"{MOODLE}/{numbers[student]}" if student in numbers else ""} - {""}
        for origin in () if upload.group else origins:
            pages = {
                _stem(standing): folder.feedback_path(student, standing.key.notebook).read_bytes()
                for standing in own
            }
            yield origin, [student], feedback.packed(origin, pages, own[0].name, is_group=False)


def _for_groups(folder: CourseFolder, final: ByStudent) -> Iterator[Packed]:
    groups = defaultdict(list)
    for student, own in final.items():
        if (upload := _in_the_lms(own)).group:
            groups[upload.origin, upload.group].append(student)
    for (origin, group), members in groups.items():
        # All the members get the one page, so it must be true of each.
        outcomes = {
            tuple(
                (standing.result.score, standing.counted and standing.counted.digest)
                for standing in final[member]
            )
            for member in members
        }
        if len(outcomes) == 1:
            pages = {_stem(standing): _group_page(folder, standing, group) for standing in final[members[0]]}
            yield origin, members, feedback.packed(origin, pages, group, is_group=True)


def _moodle_numbers(folder: CourseFolder, marks: Marks, has_moodle_groups: bool) -> dict[str, str]:
    """Each student's number in Moodle, by which it also takes feedback on work that came by mail.

    There are none for group work, where Moodle would take such a number for a group's.
    """
    uploads = [attempt.upload for standing in marks.standings for attempt in standing.attempts]
    from_moodle = [upload for upload in uploads if upload.origin.startswith(MOODLE)]
    if any(upload.group for upload in from_moodle) or (has_moodle_groups and not from_moodle):
        return {}
    with folder.reading() as db:
        people = students.people(db).values()
    kind = f"{MOODLE} {marks.assignments[0]}"
    return {
        person.student: value_of(an_id) for person in people for an_id in person.ids if kind_of(an_id) == kind
    }


def _in_the_lms(own: Sequence[Standing]) -> Upload:
    """The LMS shows a student's newest attempt, so feedback goes there whichever counts."""
    return next(
        (attempt.upload for standing in own for attempt in standing.attempts if attempt.upload.origin),
        Upload(),
    )


def _stem(standing: Standing) -> str:
    return split_name(standing.key.notebook)[1]


def _group_page(folder: CourseFolder, member: Standing, group: str) -> bytes:
    from grader.views.feedback import student_page  # Jinja and Markdown are slow to import

    assert member.counted
    with folder.reading() as db:
        in_use = rubrics.read(db)
    standing = replace(member, name="", result=replace(member.result, student=group))
    return student_page(standing, details.read_scoresheet(folder, member.counted), in_use).encode(
        errors="replace"
    )


def _to_send_by_hand(
    folder: CourseFolder, assignment: str, final: ByStudent, delivered: Collection[str]
) -> list[str]:
    """Copies the pages that neither an LMS nor nbgrader's exchange takes, each under its student's id."""
    left = [
        own
        for student, own in final.items()
        if student not in delivered
        and not any(attempt.upload.secret for standing in own for attempt in standing.attempts)
    ]
    place = folder.root / TO_SEND / assignment
    standings = [standing for own in left for standing in own]
    # With several notebooks each student gets a folder, or ana's 2-lab would be named like ana-2's lab.
    has_several = len(set(map(_stem, standings))) > 1
    pages = {}
    for standing in standings:
        notebook, student = standing.key
        path = place.joinpath(student if has_several else "", f"{student}-{_stem(standing)}.html")
        pages[path] = folder.feedback_path(student, notebook).read_bytes()
    lines = _replace_pages(folder, place, pages)
    if not left:
        return lines
    if len(left) == len(final):
        return [*lines, f"Each student's feedback is a page in {place}, for you to send."]
    who = listed([name_and_id(own[0].name, own[0].key.student) for own in left], len(left))
    return [*lines, f"These students' pages cannot be uploaded. Send them from {place}: {who}."]


def _replace_pages(folder: CourseFolder, place: Path, pages: Mapping[Path, bytes]) -> list[str]:
    """Leaves no other page in `place`, but keeps a copy of any that the last export did not write."""
    digests = [hashlib.sha256(page).hexdigest() for page in pages.values()]
    generated, kept = {*details.recall(folder, TO_SEND).get(place.name, ()), *digests}, []
    for path in sorted(place.rglob("*.html")):
        if hashlib.sha256(old := path.read_bytes()).hexdigest() not in generated:
            folder.keep(path, old)
            kept.append(path.name)
        if path not in pages:
            path.unlink()
            with suppress(OSError):  # it is not empty
                path.parent.rmdir()
    for path, page in pages.items():
        write_whole(path, page)
    details.remember(folder, TO_SEND, {place.name: digests})
    if not kept:
        return []
    return [f"These pages may hold your own edits, so they are now in {folder.replaced}: {listed(kept)}."]
