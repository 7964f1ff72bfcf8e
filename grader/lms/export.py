"""Fills marks into the grade sheet that an instructor downloaded, and changes nothing else in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from string import digits

from grader.lms.feedback import moodle_place
from grader.lms.roster import Roster
from grader.lms.tables import BLACKBOARD_TITLE, Row, Table, TableError, as_text
from grader.names import plain
from grader.scoring.results import Result
from grader.wording import listed, number

# As people end a title: "(out of 20)", "/20", "(max 20)" or "(20 pts)". "10/12" is a date.
TYPED_MAXIMUM = re.compile(
    r"[(\[]?(?:(?:\bout of|\bmax\w*\.?|(?<!\d)/) ?|(?<=[(\[])(?=[\d.,]+ ?(?:pts?|points?|marks?)\b))"
    r"(\d+(?:[.,]\d+)?)(?: ?(?:pts?|points?|marks?))?[)\]]?$",
    re.IGNORECASE,
)
# What Canvas, Blackboard, Brightspace and people add to an assignment's name in its column's title.
DECORATION = re.compile(
    rf"\s*(?:\(\d+\)|{BLACKBOARD_TITLE.pattern}|Points.?Grade.*|<[^<>]*:[^<>]*>|{TYPED_MAXIMUM.pattern})$",
    re.IGNORECASE,
)
# The first number after a colon, in Blackboard's last square brackets or Brightspace's pointed ones.
STATED_MAXIMUM = re.compile(r"[\[<][^\[\]<>:]*:[^\[\]<>\d]*(\d+(?:[., ]\d+)*)?[^\[\]<>]*[\]>][\s|\d]*$")
THOUSANDS = re.compile(r"(\d{1,3}(?:([., ])\d{3})+)(?:(?!\2)[.,](\d+))?")
NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
MARK_HEADERS = ("grade", "mark", "marks", "score", "points")
ANY_MARK = re.compile(r"\d|^(?:[A-F][+-]?|(?:in)?complete|pass|fail)$", re.IGNORECASE)
EXCUSED = ("ex", "excused", "exempt")


@dataclass(frozen=True)
class Filled:
    content: bytes
    column: str
    out_of: float
    count: int
    notes: list[str]
    # By student with a final mark: where Moodle looks for their feedback. Empty for other LMSs.
    feedback_places: dict[str, list[str]]


def fill(
    table: Table,
    results: list[Result],
    names: Mapping[str, str],
    column: str | None = None,
    is_new: bool = False,
    scale: bool = True,
    origins: Mapping[str, str] | None = None,
    emails: Mapping[str, str] | None = None,
) -> Filled:
    """`results` are of one assignment. A student with no final mark keeps the cell that they had.

    `origins` holds, by student, the origin of the attempt that counts. It is "Moodle/" for one whose number
    in this worksheet is unknown.
    """
    if table.header is None:
        raise TableError(f"{table.path.name} has no header row, so its columns cannot be told apart.")
    roster, assignment, max_score = Roster(table), results[0].notebook, results[0].max_score
    handed_in = {result.student: result for result in results if result.status != "missing"}
    students = _by_sheet_id(roster, handed_in, origins or {})
    matching = roster.match(
        {given: names.get(student, "") for given, student in students.items()},
        {given: (emails or {}).get(student, "") for given, student in students.items()},
    )
    rows = [(students[given], person) for given, person in matching.people.items()]
    rows += [(students[given], person) for given, people in matching.groups.items() for person in people]
    numbers = {
        person.row: origin.removeprefix("Moodle/")
        for given, person in matching.people.items()
        if (origin := (origins or {}).get(students[given], "")).startswith("Moodle/")
    }
    if roster.worksheet and not column and roster.worksheet.numbers_otherwise(numbers):
        raise TableError(
            f"{table.path.name} is the worksheet of another assignment: the download of {assignment} "
            "numbered the students otherwise. If the marks do belong there, name the column with --column."
        )
    notes = list(matching.notes)
    index = None if is_new else _find_column(table, roster, column, assignment)
    if index in roster.telling:
        raise TableError(
            f"That column of {table.path.name} says who the students are. Name another with --column."
        )
    if is_new and plain(column or "") in map(plain, table.titles):
        raise TableError(f"{table.path.name} already has a column {column!r}. To fill it, use --column.")
    out_of = max_score if index is None or not scale else _maximum(table, roster, index) or max_score
    if out_of != max_score:
        notes.append(
            f"The column is out of {number(out_of)}, so marks out of {number(max_score)} were scaled."
        )

    marks: dict[Row, float] = {}
    left: dict[str, list[str]] = defaultdict(list)
    for student, person in rows:
        result, who = handed_in[student], person.name or student
        if index is not None and plain(person.row[index]) in EXCUSED:
            left["Excused in the sheet"].append(who)
        elif (score := result.final_score) is None:
            left["Awaiting marking" if result.awaiting else "Not graded"].append(who)
        else:
            marks[person.row] = score * out_of / max_score
    left["Nothing handed in"] = [person.name or matching.id_of(person) for person in matching.absent]
    notes += [f"{why}, so left as it was: {listed(people)}." for why, people in left.items() if people]
    if matching.strangers:
        strangers = [students[each] for each in matching.strangers]
        strangers = [f"{names[each]} ({each})" if names.get(each) else each for each in strangers]
        notes.append(f"Not in the sheet, so not exported: {listed(strangers, len(strangers))}.")

    places = defaultdict(list)
    for student, person in rows:
        if roster.worksheet and person.row in marks:
            places[student].append(moodle_place(person.name, roster.worksheet.participant(person.row)))

    point = _decimal_point(table)
    texts = {row: number(mark).replace(".", point) for row, mark in marks.items()}
    if index is None:
        title = column or assignment
        notes.append(f"Added the column {title!r}.")
        content = _with_new_column(roster, title, number(max_score).replace(".", point), texts)
        return Filled(content, title, out_of, len(texts), notes, places)
    changed = [
        person.name or student
        for student, person in rows
        if person.row in marks and _value(person.row[index]) not in (None, _value(texts[person.row]))
    ]
    if changed:
        notes.append(f"The sheet had another mark, now replaced: {listed(changed)}.")
    return Filled(table.with_cells(index, texts), table.titles[index], out_of, len(texts), notes, places)


def _find_column(table: Table, roster: Roster, wanted: str | None, assignment: str) -> int | None:
    """None where the sheet is a bare class list."""
    titles = dict(enumerate(table.titles))
    if roster.worksheet and not wanted:
        return roster.worksheet.grade_column
    key = plain(wanted or assignment)
    # Canvas's totals, such as "Final Score", are never decorated.
    items = [index for index, title in titles.items() if DECORATION.search(title)]
    items = items or table.columns(MARK_HEADERS)
    fits = [
        index for index, title in titles.items() if key in (plain(title), plain(DECORATION.sub("", title)))
    ]
    if not fits and not wanted:
        if not items:
            return None
        # "Week 2" is not week1's, even if it is the only one.
        is_sibling = plain(DECORATION.sub("", titles[items[0]])).rstrip(digits) == key.rstrip(digits)
        is_used = any(ANY_MARK.search(person.row[items[0]]) for person in roster.people)
        if len(items) == 1 and not is_sibling and not is_used:
            fits = items
    if len(fits) == 1:
        return fits[0]
    choices = "".join(f"\n  {titles[index]}" for index in fits or items or titles)
    fault = "several columns" if fits else "no column"
    raise TableError(
        f"{table.path.name} has {fault} called {wanted or assignment!r}. "
        f"Add one with --new-column, or name one of these with --column:{choices}"
    )


def _by_sheet_id(roster: Roster, students: Iterable[str], origins: Mapping[str, str]) -> dict[str, str]:
    """Moodle's worksheet knows a student by the number that this assignment's download gave them."""
    given = {student: origins.get(student, "").partition("Moodle/")[2] for student in students}
    uses = Counter(given.values())
    numbered = {number: student for student, number in given.items() if number and uses[number] == 1}
    numbered = numbered if roster.worksheet else {}
    placed = set(numbered.values())
    others = [each for each in given if each not in placed]
    stale = {each for each in others if roster.worksheet and origins.get(each) == "Moodle/"}
    # With a space after it an id fits no row, and the name decides.
    return numbered | {f"{each} " if each in numbered or each in stale else each: each for each in others}


def _maximum(table: Table, roster: Roster, index: int) -> float | None:
    title = table.titles[index]
    if stated := STATED_MAXIMUM.search(title):
        text = stated[1] or ""
    elif roster.maxima:
        text = roster.maxima[index]
    elif beside := table.columns(("maximumgrade",)) or ([index + 1] if roster.worksheet else []):
        text = roster.people[0].row[beside[0]]
    elif typed := TYPED_MAXIMUM.search(title):
        text = typed[1]
    else:
        return None
    value = _value(text)
    if grouped := THOUSANDS.fullmatch(text):
        # 1,250 may be one and a quarter, except in a title: those have no zero at the end of a fraction.
        is_clear = grouped[3] or grouped[2] == " " or value is None or (stated and text.endswith("0"))
        value = float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}") if is_clear else None
    if not value:
        raise TableError(
            f"{table.path.name} gives {text!r} as the maximum of {title!r}, which is no clear "
            "number. Correct it, or pass --no-scale to write the marks as they are."
        )
    return value


def _with_new_column(roster: Roster, title: str, maximum: str, texts: dict[Row, str]) -> bytes:
    table = roster.table
    assert table.header
    brightspace_end = table.columns(("endoflineindicator",))
    cells = dict.fromkeys(table.body, "") | texts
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


def _value(text: str) -> float | None:
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None
