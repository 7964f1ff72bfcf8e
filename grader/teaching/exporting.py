"""The files that carry final marks out of the course folder."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from grader.files import write_whole
from grader.lms import export
from grader.lms.roster import Roster
from grader.lms.tables import csv_bytes, read_table
from grader.records import attempts, cells, details, extensions, facts, groups, students
from grader.records.database import set_setting, setting
from grader.records.deriving import derive
from grader.records.folder import CourseFolder
from grader.records.renamings import possible_renamings
from grader.teaching import changes
from grader.teaching.marks import TOTAL, Marks, publish_marks
from grader.teaching.parts_table import parts_table
from grader.teaching.returning import pack_feedback
from grader.views.publishing import marks_table
from grader.wording import listed, name_and_id, number


@dataclass(frozen=True)
class ExportRequest:
    assignment: str | None = None
    is_total: bool = False
    unmarked_as_zero: bool = False
    # These say how a sheet is filled.
    column: str | None = None
    is_new_column: bool = False
    scale: bool = True
    out_of: float | None = None
    # The answers that `unmarked_as_zero` covered, for when the column is filled again without it.
    waived: Sequence[str] = ()

    @property
    def subject(self) -> str | None:
        """What is exported. A sheet has one column for each subject."""
        return "the total" if self.is_total else self.assignment

    def covered(self, marks: Marks) -> Marks:
        if not self.assignment:
            return marks
        return marks.of(*self.assignment.split(",") if self.is_total else [self.assignment])

    def select(self, marks: Marks) -> Marks:
        marks = self.covered(marks)
        return marks.for_export(set(marks.unmarked if self.unmarked_as_zero else self.waived))


@dataclass(frozen=True)
class _GradeSheet:
    """A grade sheet, and the student of each of its rows."""

    roster: Roster
    sheet: facts.Sheet
    students: list[str]

    @property
    def has_moodle_groups(self) -> bool:
        return self.sheet.is_worksheet and any(row.groups for row in self.sheet.rows)


def export_marks(
    folder: CourseFolder, request: ExportRequest, sheet: Path | None, with_parts: bool = False
) -> list[str]:
    """Returns what to tell the instructor."""
    with folder.locked("export"):
        term, grade_sheet = publish_marks(folder), None
        marks = request.select(term)
        _refuse_unless_current(folder, marks)
        if sheet and not request.is_total:
            if len(marks.assignments) > 1:
                raise ValueError(f"Say which assignment, with --assignment: {', '.join(marks.assignments)}.")
            request = replace(request, assignment=marks.assignments[0])
        if sheet:
            grade_sheet, term = _take_in_sheet(folder, term, request, sheet)
            lines = _write_filled_sheet(folder, term, request, grade_sheet)
        marks = _selected(folder, term, request, grade_sheet)
        if not sheet:
            lines = [_write_totals(folder, marks) if request.is_total else _write_plain_sheet(folder, marks)]
        if request.is_total:
            lines.append(_what_the_total_covers(marks))
        for assignment in marks.assignments if with_parts else ():
            path = _write_export(
                folder, folder.root / f"{assignment}-parts.csv", parts_table(marks.of(assignment))
            )
            lines.append(f"Wrote {path}, with a column for each part.")
        for assignment in [] if request.is_total else marks.assignments:
            lines += pack_feedback(
                folder, marks.of(assignment), bool(grade_sheet and grade_sheet.has_moodle_groups)
            )
        return [*lines, *_cautions(folder, marks)]


def _take_in_sheet(
    folder: CourseFolder, term: Marks, request: ExportRequest, path: Path
) -> tuple[_GradeSheet, Marks]:
    """Records the sheet like any other. Its people and times may change marks, so those are returned anew."""
    roster = Roster(read_table(path))
    sheet, assignment = roster.sheet(), "" if request.is_total else request.assignment or ""
    with folder.transaction() as db:  # a sheet that is refused here leaves no trace
        # Only a worksheet speaks of the assignment. Another sheet's groups may be tutorial groups.
        if is_new := facts.save_sheet(db, sheet, [assignment if sheet.is_worksheet else ""], "export"):
            derive(db)
            groups.apply_group_marks(db, folder)
        if assignment and not request.column and students.is_foreign(db, sheet.digest, assignment):
            raise ValueError(
                f"{path.name} is the worksheet of another assignment: {assignment} numbers the students "
                "otherwise. If the marks do belong there, name the column with --column."
            )
        grade_sheet = _GradeSheet(roster, sheet, students.of_sheet(db, sheet.digest))
        on_record = {key.student for key in attempts.enrolled(db, None)} | students.in_doubt(db)
        if on_record.isdisjoint(grade_sheet.students):
            raise ValueError(
                f"None of the students is in {path.name} by id, name or group. Is it this class's?"
            )
    return grade_sheet, publish_marks(folder) if is_new else term


def _selected(
    folder: CourseFolder, term: Marks, request: ExportRequest, grade_sheet: _GradeSheet | None
) -> Marks:
    marks = request.select(term)
    with folder.reading() as db:
        if request.is_total:
            renamed = {student for pair in possible_renamings(db, marks.assignments) for student in pair}
            return marks.with_owner_in_doubt(renamed, True).without_anonymous(
                {key for key, person in students.people(db).items() if person.is_anonymous}
            )
        if not grade_sheet or students.is_foreign(db, grade_sheet.sheet.digest, marks.assignments[0]):
            return marks
    # Work that came under the very id of a row belongs in that row, even if its owner is in doubt.
    lms, in_sheet = grade_sheet.roster.lms, set(grade_sheet.students)
    if not grade_sheet.sheet.is_worksheet and lms not in (facts.CANVAS, facts.BLACKBOARD):
        return marks
    own = (
        standing
        for standing in marks.standings
        if standing.counted and standing.counted.upload.origin.startswith(f"{lms}/")
    )
    return marks.with_owner_in_doubt({standing.key.student for standing in own} & in_sheet, False)


def _refuse_unless_current(folder: CourseFolder, marks: Marks) -> None:
    """No mark may reach an LMS while a run is unfinished, or after its tests or points have changed."""
    with folder.reading() as db:
        if (source := setting(db, "unfinished")) is not None:
            command = folder.command("grade", *filter(None, [source]))
            raise ValueError(f"`{command}` did not finish, so no mark is final. Run it again.")
        edited = cells.edited_sources(db, folder, (standing.key.notebook for standing in marks.standings))
    outdated = [
        f"{standing.key.student} ({standing.key.notebook})"
        for standing in marks.standings
        if standing.is_pending or (standing.counted and standing.key.notebook in edited)
    ]
    if outdated:
        raise ValueError(
            f"The assignment has changed since these were graded: {listed(outdated)}. "
            f"Run `{folder.command('grade')}`, which needs no download."
        )


def _write_plain_sheet(folder: CourseFolder, marks: Marks) -> str:
    name = marks.assignments[0] if len(marks.assignments) == 1 else "all"
    results = marks.by_assignment()
    path = _write_export(folder, folder.root / f"{name}-marks.csv", marks_table(results, marks.names))
    final = sum(result.final_score is not None for result in results)
    return f"Wrote {path}: {final} of {len(results)} scores are final."


def _what_the_total_covers(marks: Marks) -> str:
    worth = {result.assignment: result.max_score for result in marks.by_assignment()}
    parts = "; ".join(f"{name} {number(worth[name])}" for name in marks.assignments)
    return f"The total covers: {parts}. To choose, list them as --assignment A,B."


def _write_totals(folder: CourseFolder, marks: Marks) -> str:
    results = {(result.student, result.assignment): result for result in marks.by_assignment()}
    assignments, names, totals = marks.assignments, marks.names, marks.totals()
    rows: list[list[str | float | None]] = [
        ["student", "name", *assignments, TOTAL, "max_score", "missing", "not_final"]
    ]
    for total in totals:
        own = {name: results.get((total.student, name)) for name in assignments}
        scores = {
            name: result.final_score for name, result in own.items() if result and result.status != "missing"
        }
        missing = [name for name in assignments if name not in scores]
        not_final = [name for name, score in scores.items() if score is None]
        marked = [*map(scores.get, assignments), total.final_score, total.max_score]
        rows.append(
            [total.student, names.get(total.student, ""), *marked, " ".join(missing), " ".join(not_final)]
        )
    path = _write_export(folder, folder.root / f"{TOTAL}-marks.csv", csv_bytes(rows))
    final = sum(result.final_score is not None for result in totals)
    return f"Wrote {path}: {final} of {len(totals)} totals are final."


def _write_filled_sheet(
    folder: CourseFolder, term: Marks, request: ExportRequest, grade_sheet: _GradeSheet
) -> list[str]:
    """The columns that earlier exports filled in this very sheet are filled again, with today's marks."""
    filled, sheet = _filled(folder, term, request, grade_sheet), grade_sheet.roster.table.path
    if not filled.count:
        cautions = _cautions(folder, _selected(folder, term, request, grade_sheet))
        raise ValueError("\n".join(["There is no final mark to export.", *filled.notes, *cautions]))
    label = f"exports to {hashlib.sha256(sheet.read_bytes()).hexdigest()}"
    with folder.reading() as db:
        earlier = {
            title: replace(ExportRequest(**fields), unmarked_as_zero=False)
            for title, fields in json.loads(setting(db, label) or "{}").items()
        }
    earlier = {title: other for title, other in earlier.items() if other.subject != request.subject}
    if (
        (replaced := earlier.pop(filled.column, None))
        and not request.column
        and not grade_sheet.roster.worksheet
    ):
        raise ValueError(
            f"{filled.column!r} of {sheet.name} was filled with {replaced.subject} before. "
            "Name the column with --column, or add one with --new-column."
        )
    so_far = grade_sheet
    for other in earlier.values():
        _refuse_unless_current(folder, other.select(term))
        write_whole(draft := folder.scratch / sheet.name, _filled(folder, term, other, so_far).content)
        so_far = replace(so_far, roster=Roster(read_table(draft)))
    filled = _filled(folder, term, request, so_far) if earlier else filled
    path = _write_export(folder, sheet.with_stem(f"{sheet.stem}-filled"), filled.content)

    if request.unmarked_as_zero:
        request = replace(request, waived=request.covered(term).unmarked)
    with folder.transaction() as db:
        set_setting(db, label, json.dumps(earlier | {filled.column: request}, default=vars))
    lines = [f"Wrote {path}: {filled.column!r}, out of {number(filled.out_of)}. Rows filled: {filled.count}."]
    if earlier:
        lines.append(
            f"It also holds, as they stand now, the columns exported before: {listed(list(earlier))}."
        )
    for title, other in earlier.items():
        standings = other.select(term).standings
        if waiting := sorted({own.name or own.key.student for own in standings if own.result.awaiting}):
            lines.append(f"Awaiting marking, so left as it was in {title!r}: {listed(waiting)}.")
    return [*lines, *filled.notes, *export.how_to_import(grade_sheet.roster, filled.column)]


def _filled(
    folder: CourseFolder, term: Marks, request: ExportRequest, grade_sheet: _GradeSheet
) -> export.Filled:
    marks = _selected(folder, term, request, grade_sheet)
    results = {
        result.student: result for result in (marks.totals() if request.is_total else marks.by_assignment())
    }
    first = next(iter(results.values()))
    with folder.reading() as db:
        in_moodle = facts.maximum_in_moodle(db, first.notebook)
    out_of = request.out_of if request.scale else first.max_score
    target = export.Target(
        first.notebook, first.max_score, request.column, request.is_new_column, out_of, in_moodle
    )
    filled = export.fill(
        grade_sheet.roster, [results.get(student) for student in grade_sheet.students], target
    )
    names, in_sheet = marks.names, set(grade_sheet.students)
    if strangers := [
        name_and_id(names.get(student, ""), student)
        for student, result in results.items()
        if student not in in_sheet and result.status != "missing"
    ]:
        filled.notes.append(
            f"Not in the sheet, so not exported: {listed(strangers, len(strangers))}. "
            f"If one is there under another name or id, use `{folder.command('students', '--join')}`."
        )
    return filled


def _cautions(folder: CourseFolder, marks: Marks) -> list[str]:
    kinds = (_cautions_on_marks, _cautions_on_people, _cautions_on_pages)
    return [line for cautions in kinds for line in cautions(folder, marks)]


def _cautions_on_marks(folder: CourseFolder, marks: Marks) -> list[str]:
    lines = changes.reminder(folder, marks.standings)
    if unmarked := sum(len(result.awaiting) for result in marks.results):
        review = folder.command("review")
        lines.append(f"Answers still to mark: {unmarked}. Run `{review}`, or pass --unmarked-as-zero.")
    if beyond := [
        f"{standing.name or standing.key.student}, {name}: {number(part.score)} of {number(part.max_score)}"
        for standing in marks.standings
        for name in standing.marks
        if (part := standing.result.exercises.get(name))
        and part.score
        and not 0 <= part.score <= part.max_score
    ]:
        lines.append(f"Out of range, and exported as they are: {listed(beyond, len(beyond))}.")
    if doubtful := [standing.name or standing.key.student for standing in marks.standings if standing.doubts]:
        lines.append(
            f"The grader asked you to look at: {listed(doubtful)}. `{folder.command('review')}` says why."
        )
    return lines


def _cautions_on_people(folder: CourseFolder, marks: Marks) -> list[str]:
    lines = []
    with folder.reading() as db:
        people, in_doubt = students.people(db), students.in_doubt(db)
        held = (own for own in marks.standings if own.is_owner_in_doubt or own.key.student in in_doubt)
        if asked := sorted({standing.key.student for standing in held}):
            who = listed([str(people[student]) for student in asked])
            lines.append(
                f"`{folder.command('students')}` asks who these are, "
                f"and a mark whose owner is in doubt waits: {who}."
            )
        if any(standing.result.status == "error" and not standing.attempts for standing in marks.standings):
            lines.append(
                "The totals stay open while work is anonymous. Grade it again once the LMS shows names."
            )
        lines += [note for name in marks.assignments for note in extensions.unplaced(db, name)]
    return lines


def _cautions_on_pages(folder: CourseFolder, marks: Marks) -> list[str]:
    with details.opened(folder) as db:
        kept = details.kept(db)
    scored = [standing.counted.scored for standing in marks.standings if standing.counted and standing.scores]
    if lost := sum(scoring.details not in kept for scoring in scored if scoring):
        return [
            f"{folder.state} has lost the answers and cards of {lost} feedback pages. The marks are whole. "
            f"`{folder.command('grade')}` makes the pages again."
        ]
    return []


def _write_export(folder: CourseFolder, path: Path, content: bytes) -> Path:
    """Replaces an earlier export, so that no stale marks are uploaded. An edited one stays, beside it."""

    def receipt(content: bytes) -> Path:
        return folder.state / "exported" / hashlib.sha256(content).hexdigest()

    write_whole(receipt(content), b"")
    numbered = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    free = next(
        candidate
        for candidate in numbered
        if not candidate.exists() or receipt(candidate.read_bytes()).exists()
    )
    write_whole(free, content)
    return free
