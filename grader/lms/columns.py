"""Which column of a grade sheet takes an assignment's marks, and on what scale."""

import re
from string import digits

from grader.lms.roster import Roster
from grader.lms.tables import BLACKBOARD_TITLE, TableError
from grader.names import plain
from grader.records.facts import MOODLE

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
# In Moodle's gradebook: "Assignment: week2 (Real)", or "Essay (Real)" for an item of one's own.
MOODLE_ITEM = re.compile(r"(?:[^:]+: )?(?P<name>.+) \((?P<shown>[^()\d]+)\)")
# The first number after a colon, in Blackboard's last square brackets or Brightspace's pointed ones.
STATED_MAXIMUM = re.compile(r"[\[<][^\[\]<>:]*:[^\[\]<>\d]*(\d+(?:[., ]\d+)*)?([^\[\]<>]*)[\]>][\s|\d]*$")
THOUSANDS = re.compile(r"(\d{1,3}(?:([., ])\d{3})+)(?:(?!\2)[.,](\d+))?")
NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
MARK_HEADERS = ("grade", "mark", "marks", "score", "points")
ANY_MARK = re.compile(r"\d|^(?:[A-F][+-]?|(?:in)?complete|pass|fail)$", re.IGNORECASE)
# The ways in which Blackboard and Moodle show a column, other than as points.
PERCENTAGE = re.compile(r"p(?:er|or|our|ro)[cz]ent", re.IGNORECASE)
WORDS = ("letter", "text", "completeincomplete", "feedback")
# What Moodle makes a new item out of.
MOODLES_MAXIMUM = 100.0


def find_column(roster: Roster, wanted: str | None, assignment: str) -> int | None:
    """None where the sheet is a bare class list."""
    table, titles = roster.table, dict(enumerate(roster.table.titles))
    if roster.worksheet and not wanted:
        return roster.worksheet.grade_column
    key = plain(wanted or assignment)
    # By column, its title without what the LMS adds. Canvas's totals, such as "Final Score", have nothing.
    items = {index: item for index, title in titles.items() if (item := _item(roster, title)) is not None}
    items = items or {index: titles[index] for index in table.columns(MARK_HEADERS)}
    fits = [index for index, title in titles.items() if key in (plain(title), plain(items.get(index, "")))]
    fits = [index for index in fits if titles[index].endswith(" (Real)")] or fits
    if not fits and not wanted:
        if not items:
            return None
        (index, only), *others = items.items()
        # "Week 2" is not week1's, even if it is the only one.
        is_sibling = plain(only).rstrip(digits) == key.rstrip(digits)
        is_used = any(ANY_MARK.search(row[index]) for row in roster.rows)
        fits = [] if others or is_sibling or is_used or roster.lms == MOODLE else [index]
    if len(fits) == 1:
        return fits[0]
    choices = "".join(f"\n  {titles[index]}" for index in fits or items or titles)
    raise TableError(
        f"{table.path.name} has {'several columns' if fits else 'no column'} called "
        f"{wanted or assignment!r}. Add one with --new-column, or name one of these with --column:{choices}"
    )


def is_named_after(roster: Roster, index: int, assignment: str) -> bool:
    return plain(_item(roster, roster.table.titles[index]) or "") == plain(assignment)


def refuse_unless_numeric(roster: Roster, index: int) -> None:
    table, title = roster.table, roster.table.titles[index]
    if roster.worksheet and (scale := table.columns(("scale",))):
        raise TableError(
            f"In Moodle this assignment is graded on a scale ({roster.rows[0][scale[0]]}), which takes no "
            "points. In its settings, set the grade's type to Point, and download the worksheet again."
        )
    shown = _shown_as(roster, title)
    is_percent = PERCENTAGE.search(shown) or any(row[index].endswith("%") for row in roster.rows)
    if plain(shown) in WORDS or (roster.lms == MOODLE and is_percent):
        raise TableError(
            f"{title!r} of {table.path.name} does not hold points. Have the LMS show it as points "
            "(Score, or in Moodle Real), and download the sheet again."
        )


def stated_maximum(roster: Roster, index: int) -> float | None:
    """What full marks are in this column, if the sheet says."""
    table, title = roster.table, roster.table.titles[index]
    if PERCENTAGE.search(_shown_as(roster, title)):
        return 100.0
    if stated := STATED_MAXIMUM.search(title):
        text = stated[1] or ""
    elif roster.maxima:
        text = roster.maxima[index]
    elif roster.worksheet and roster.worksheet.maximum_column is not None:
        text = roster.rows[0][roster.worksheet.maximum_column]
    elif beside := table.columns(("maximumgrade",)):
        text = roster.rows[0][beside[0]]
    elif typed := TYPED_MAXIMUM.search(title):
        text = typed[1]
    else:
        return None
    maximum = value(text)
    if grouped := THOUSANDS.fullmatch(text):
        # 1,250 may be one and a quarter, except in a title: those have no zero at the end of a fraction.
        is_clear = grouped[3] or grouped[2] == " " or maximum is None or (stated and text.endswith("0"))
        maximum = float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}") if is_clear else None
    if not maximum:
        raise TableError(
            f"{table.path.name} gives {text!r} as the maximum of {title!r}, which is no clear "
            "number. Correct it, or give it with --out-of."
        )
    return maximum


def value(text: str) -> float | None:
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def _item(roster: Roster, title: str) -> str | None:
    if roster.lms == MOODLE and not roster.worksheet:
        return found["name"] if (found := MOODLE_ITEM.fullmatch(title)) else None
    return DECORATION.sub("", title) if DECORATION.search(title) else None


def _shown_as(roster: Roster, title: str) -> str:
    if roster.lms == MOODLE and not roster.worksheet:
        return found["shown"] if (found := MOODLE_ITEM.fullmatch(title)) else ""
    return found[2] if BLACKBOARD_TITLE.search(title) and (found := STATED_MAXIMUM.search(title)) else ""
