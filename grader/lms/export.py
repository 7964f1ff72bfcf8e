"""Fills marks into the grade sheet that an instructor downloaded, and changes nothing else in it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.lms import columns
from grader.lms.roster import Roster
from grader.lms.tables import Table, TableError, TableRow, as_text
from grader.names import plain
from grader.records.facts import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE
from grader.scoring.results import Result
from grader.wording import listed, number

EXCUSED = ("ex", "excused", "exempt")
INTO_WORKSHEET = (
    'In the assignment, choose "Upload grading worksheet". Tick "Allow updating records that have been '
    'modified more recently in Moodle than in the spreadsheet", or Moodle skips every correction.'
)
HOW_TO_IMPORT = {
    MOODLE: (
        'In Grades, choose Import and "CSV file". Map from and to "Email address", map {column!r} to its '
        'grade item, and leave the other columns at "Ignore". For a correction, also tick "Force import".'
    ),
    CANVAS: "In Grades, choose Import. For a correction, import it again.",
    BLACKBOARD: "In the gradebook, choose Upload, and tick only {column!r}. Do the same for a correction.",
    BRIGHTSPACE: "In Grades, under Enter Grades, choose Import. For a correction, import it again.",
}


@dataclass(frozen=True)
class Target:
    """Where the marks go, and on what scale."""

    assignment: str
    max_score: float
    column: str | None = None
    is_new: bool = False
    # What the instructor says that the column is out of.
    out_of: float | None = None
    # What the assignment's own worksheet said.
    maximum_in_moodle: float | None = None


@dataclass(frozen=True)
class Filled:
    content: bytes
    column: str
    out_of: float
    count: int
    notes: list[str]


def fill(roster: Roster, results: Sequence[Result | None], target: Target) -> Filled:
    """`results` has one for each of the roster's rows. A student with no final mark keeps their cell."""
    table, index = roster.table, _column(roster, target)
    out_of, notes = _out_of(roster, index, target), []
    if out_of != target.max_score:
        notes.append(
            f"The column is out of {number(out_of)}, so marks out of {number(target.max_score)} were scaled."
        )
    point, texts = _decimal_point(table), {}
    left: dict[str, list[str]] = defaultdict(list)
    for row, result in zip(roster.rows, results, strict=True):
        if why := _why_not(roster, row, index, result):
            left[why].append(_who(roster, row))
        elif result and result.final_score is not None:
            texts[row] = number(result.final_score * out_of / (target.max_score or 1)).replace(".", point)
    notes += [f"{why}, so left as it was: {listed(people)}." for why, people in left.items()]
    if index is None:
        title = target.column or target.assignment
        notes.append(f"Added the column {title!r}.")
        content = _with_new_column(roster, title, number(out_of).replace(".", point), texts)
        return Filled(content, title, out_of, len(texts), notes)
    if changed := [
        row for row, text in texts.items() if columns.value(row[index]) not in (None, columns.value(text))
    ]:
        notes.append(
            f"The sheet had another mark, now replaced: {listed([_who(roster, row) for row in changed])}."
        )
    return Filled(table.with_cells(index, texts), table.titles[index], out_of, len(texts), notes)


def how_to_import(roster: Roster, column: str) -> list[str]:
    if not roster.worksheet:
        return [HOW_TO_IMPORT[roster.lms].format(column=column)] if roster.lms else []
    has_workflow = roster.table.columns(("markingworkflowstate",))
    return [
        INTO_WORKSHEET + (" Students see the marks once you set them to Released." if has_workflow else "")
    ]


def _column(roster: Roster, target: Target) -> int | None:
    """The index of the column to fill. None if a new one is to be added."""
    table = roster.table
    if table.header is None:
        raise TableError(f"{table.path.name} has no header row, so its columns cannot be told apart.")
    if target.is_new and plain(target.column or "") in map(plain, table.titles):
        raise TableError(
            f"{table.path.name} already has a column {target.column!r}. To fill it, use --column."
        )
    index = None if target.is_new else columns.find_column(roster, target.column, target.assignment)
    if index in roster.identifying:
        raise TableError(
            f"That column of {table.path.name} says who the students are. Name another with --column."
        )
    if index is not None:
        columns.refuse_unless_numeric(roster, index)
    return index


def _out_of(roster: Roster, index: int | None, target: Target) -> float:
    """The column's maximum. An LMS's sheet must state it; an instructor's own has the assignment's."""
    if target.out_of:
        return target.out_of
    if index is None:
        return columns.MOODLES_MAXIMUM if roster.lms == MOODLE and not roster.worksheet else target.max_score
    if maximum := columns.stated_maximum(roster, index):
        return maximum
    is_in_moodle = roster.lms == MOODLE and columns.is_named_after(roster, index, target.assignment)
    if is_in_moodle and target.maximum_in_moodle:
        return target.maximum_in_moodle
    if not roster.lms:
        return target.max_score
    raise TableError(
        f"{roster.table.path.name} does not say what {roster.table.titles[index]!r} is out of. "
        f"If it takes points, look up its maximum in {roster.lms}, and give it with --out-of."
    )


def _why_not(roster: Roster, row: TableRow, index: int | None, result: Result | None) -> str:
    if result is None or result.status == "missing":
        return "Nothing handed in"
    if index is not None and plain(row[index]) in EXCUSED:
        return "Excused in the sheet"
    if result.final_score is None:
        if result.status == "needs_review" and result.score is None:
            return "Who this is awaits your answer"
        return "Awaiting marking" if result.awaiting else "Not graded"
    if roster.worksheet and any(
        row[column] == "No" for column in roster.table.columns(("gradecanbechanged",))
    ):
        return "Locked in Moodle"
    return ""


def _who(roster: Roster, row: TableRow) -> str:
    return roster.name(row) or next(
        filter(None, (row[column] for column in roster.identifying)), f"line {row.line}"
    )


def _with_new_column(roster: Roster, title: str, maximum: str, texts: Mapping[TableRow, str]) -> bytes:
    table = roster.table
    assert table.header
    brightspace_end = table.columns(("endoflineindicator",))
    cells = {**dict.fromkeys(table.body, ""), **texts}
    cells[table.header] = as_text(f"{title} Points Grade" if brightspace_end else title)
    if roster.maxima:
        cells[roster.maxima] = maximum
    width = max(len(row.cells) for row in cells)
    return table.with_cells(brightspace_end[0] if brightspace_end else width, cells, insert=True)


def _decimal_point(table: Table) -> str:
    """As the sheet's own numbers have it. Without any, semicolons mean a decimal comma."""
    points = [
        found[1]
        for row in table.body
        for cell in row.cells
        if (found := re.fullmatch(r"\d+([.,])\d\d?", cell))
    ]
    return max(".,", key=points.count) if points else "," if table.separator == ";" else "."
