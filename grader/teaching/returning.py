"""Packs each final feedback page for the LMS that its work came from, and names those that it cannot."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from grader.files import write_zip
from grader.lms import feedback
from grader.notebooks.naming import split_name
from grader.records import details, rubrics, students
from grader.records.attempts import Upload
from grader.records.facts import MOODLE, kind_of, value_of
from grader.records.folder import CourseFolder
from grader.records.standing import Standing
from grader.teaching.marks import Marks
from grader.wording import listed, name_and_id


def pack_feedback(folder: CourseFolder, marks: Marks, has_moodle_groups: bool = False) -> list[str]:
    """`marks` are of one assignment. Returns what to tell the instructor."""
    assignment, by_student = marks.assignments[0], defaultdict(list)
    final = {
        result.student: result.final_score
        for result in marks.by_assignment()
        if result.final_score is not None
    }
    for standing in marks.standings:
        if standing.counted and standing.key.student in final:
            by_student[standing.key.student].append(standing)
    numbers = _moodle_numbers(folder, marks, has_moodle_groups)
    zips: dict[str, dict[str, bytes]] = {lms: {} for lms in feedback.HOW_TO_UPLOAD}
    delivered, groups = set(), defaultdict(list)
    for student, own in by_student.items():
        upload = _in_the_lms(own)
        if upload.group:
            groups[upload.origin, upload.group].append(student)
            continue
        pages = {_stem(one): folder.feedback_path(student, one.key.notebook).read_bytes() for one in own}
        for origin in {upload.origin, f"{MOODLE}/{numbers[student]}" if student in numbers else ""}:
            if files := feedback.packed(origin, pages, own[0].name, is_group=False):
                zips[origin.partition("/")[0]] |= files
                delivered.add(student)
    for (origin, group), members in groups.items():
        # All the members get the one page, so it must be true of each.
        is_shared = len({(final[member], *_counted(by_student[member])) for member in members}) == 1
        pages = {_stem(one): _group_page(folder, one, group) for one in by_student[members[0]]}
        if is_shared and (files := feedback.packed(origin, pages, group, is_group=True)):
            zips[origin.partition("/")[0]] |= files
            delivered.update(members)
    lines = []
    for lms, files in zips.items():
        path = folder.root / f"{assignment}-{lms.lower()}-feedback.zip"
        if files:
            write_zip(path, files)
            lines.append(f"Wrote {path}. {feedback.HOW_TO_UPLOAD[lms]}")
        else:
            path.unlink(missing_ok=True)  # an earlier export's may hold what no longer counts
    return lines + _undeliverable(folder, assignment, list(by_student.values()), delivered)


def _moodle_numbers(folder: CourseFolder, marks: Marks, has_moodle_groups: bool) -> dict[str, str]:
    """They also serve for work that came by mail, but not where Moodle would take one for a group's."""
    uploads = [one.upload for standing in marks.standings for one in standing.attempts]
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
    return next((one.upload for standing in own for one in standing.attempts if one.upload.origin), Upload())


def _stem(standing: Standing) -> str:
    return split_name(standing.key.notebook)[1]


def _counted(own: Sequence[Standing]) -> list[str]:
    return [standing.counted.digest for standing in own if standing.counted]


def _group_page(folder: CourseFolder, member: Standing, group: str) -> bytes:
    from grader.views.feedback import student_page  # Jinja and Markdown are slow to import

    assert member.counted
    with folder.reading() as db:
        in_use = rubrics.read(db)
    standing = replace(member, name="", result=replace(member.result, student=group))
    return student_page(standing, details.read_scoresheet(folder, member.counted), in_use).encode(
        errors="replace"
    )


def _undeliverable(
    folder: CourseFolder, assignment: str, everyone: Sequence[Sequence[Standing]], delivered: Collection[str]
) -> list[str]:
    def is_in_exchange(own: Sequence[Standing]) -> bool:
        return any(attempt.upload.secret for standing in own for attempt in standing.attempts)

    left = [own[0] for own in everyone if own[0].key.student not in delivered and not is_in_exchange(own)]
    if not left:
        return []
    place = f"{folder.step('feedback')}/<student>/{assignment}/"
    if len(left) == len(everyone):
        return [f"The feedback is undeliverable by upload. Send each student their page, from {place}."]
    who = [name_and_id(one.name, one.key.student) for one in left]
    return [f"Undeliverable by upload, so send these their page from {place}: {listed(who, len(who))}."]
