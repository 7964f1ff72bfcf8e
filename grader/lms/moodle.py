"""Moodle's grading worksheet and gradebook. Where their titles are translated, shape tells the columns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from grader.lms.tables import KNOWN_HEADERS, Table, TableError, TableRow
from grader.lms.times import read_times
from grader.names import plain
from grader.records import facts

# "Participant 123" or "Participante123".
PARTICIPANT = re.compile(r"(?P<word>[^\W\d][^\d@]+?)\s?(?P<id>\d+)")
NUMBER = re.compile(r"\d[\d.,]*")
# More than a mark such as 10.00, or an address with digits in it.
DATE_AND_TIME = re.compile(r"\d.*\s\D*\d{1,2}[:.]\d\d|\d:\d\d")
MIN_COLUMNS = 7
NO_TIME = ("", "-")
DASH = re.compile("[–—]")
# How Status begins, in English.
STATES = {"submitted for grading": "submitted", "draft (not submitted)": "draft", "reopened": "reopened"}
SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}
LENGTH = re.compile(rf"(\d+) ({'|'.join(SECONDS)})s?\b")
# In any language, an extension is the one part of Status that has a date, after a colon.
EXTENSION = re.compile(r"[:：] ?((?:(?! - ).)*\d{4}(?:(?! - ).)*)")


@dataclass(frozen=True)
class Worksheet:
    table: Table
    rows: list[TableRow]
    id_column: int = 0

    def participant(self, row: TableRow) -> str:
        return found["id"] if (found := PARTICIPANT.fullmatch(row[self.id_column])) else ""

    @cached_property
    def maximum_column(self) -> int | None:
        """The grade is followed by its maximum, which is the same in each row."""
        if named := self.table.columns(("maximumgrade",)):
            return named[0]
        if self.table.columns(("scale",)):
            return None
        for column in range(len(self.table.titles) - 1, 2, -1):
            first, *others = {row[column] for row in self.rows}
            if not others and NUMBER.fullmatch(first):
                return column
        return None

    @property
    def grade_column(self) -> int:
        if named := self.table.columns(("grade",)):
            return named[0]
        if self.maximum_column is None:
            raise TableError(
                f"Cannot tell which column of {self.table.path.name} holds the grade. Name it with --column."
            )
        return self.maximum_column - 1

    @property
    def maximum(self) -> float | None:
        text = "" if self.maximum_column is None else self.rows[0][self.maximum_column]
        return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d\d?)?", text) else None

    @property
    def has_due_date(self) -> bool:
        signs = (" late", "overdue", "extension")
        statuses = " ".join(self._status(row) for row in self.rows).casefold()
        return any(sign in statuses for sign in signs) or any(map(self._due, self.rows))

    def before_grade(self) -> list[int]:
        """The columns among which a translated worksheet has the status, the dates and the group."""
        return [column for column in range(1, (self.maximum_column or 0) - 1) if self._is_about_work(column)]

    def with_statuses(self, people: Mapping[TableRow, facts.SheetRow]) -> list[facts.SheetRow]:
        """Adds when each handed in, when they were due, and what Status says of it."""
        handed_in = {row: "" if self._time_column is None else row[self._time_column] for row in people}
        dues = {row: (self._due(row), self._extension(row)) for row in people}
        texts = {*handed_in.values(), *(text for both in dues.values() for text in both)} - {*NO_TIME}
        read = read_times(texts) if texts else {}

        def time(row: TableRow, text: str) -> str:
            if text in NO_TIME:
                return ""
            if not (found := read[text]):
                raise TableError(
                    f"Line {row.line} of {self.table.path.name} gives the time {text!r}, which cannot be "
                    "read with certainty. Use the worksheet as Moodle wrote it, or write the times as "
                    "2027-01-31 17:00."
                )
            return found.isoformat()

        return [
            person._replace(
                time=time(row, handed_in[row]),
                due=max(time(row, text) for text in dues[row]),
                state=STATES.get(self._status(row).partition(" - ")[0].casefold(), ""),
                late=_lateness(self._status(row)),
            )
            for row, person in people.items()
        ]

    @cached_property
    def _status_columns(self) -> list[int]:
        return self.table.columns(("status",)) or self.before_grade()

    def _status(self, row: TableRow) -> str:
        return DASH.sub("-", " - ".join(row[column] for column in self._status_columns))

    def _extension(self, row: TableRow) -> str:
        cells = (DASH.sub("-", row[at]) for at in self._status_columns if at not in self._time_columns)
        return next((found[1] for cell in cells if (found := EXTENSION.search(cell))), "")

    def _due(self, row: TableRow) -> str:
        return "" if self._due_column is None else row[self._due_column]

    def _is_about_work(self, column: int) -> bool:
        """Names and addresses differ from row to row."""
        return "@" not in self.rows[0][column] and (
            column > 1 or len({row[1] for row in self.rows}) < len(self.rows)
        )

    @cached_property
    def _time_columns(self) -> list[int]:
        return _time_columns(self.table, self.rows)

    @cached_property
    def _due_column(self) -> int | None:
        """Where some have dates of their own, there are three: the opening, the due date and the cut-off."""
        if self.table.columns(("grade",)):
            return next(iter(self.table.columns(("duedate",))), None)
        first = next((column for column in self._time_columns if column < (self.maximum_column or 0)), None)
        while first and not any(row[first - 1] for row in self.rows):
            first -= 1
        return first and first + 1

    @cached_property
    def _time_column(self) -> int | None:
        """When the work was handed in: the first column of times after the grade."""
        if named := self.table.columns(("lastmodifiedsubmission",)):
            return named[0]
        after = [column for column in self._time_columns if column > (self.maximum_column or 0)]
        # A lone one may be the time of marking.
        return after[0] if len(after) > 1 or after == self._time_columns != [] else None


def is_gradebook(table: Table, rows: list[TableRow]) -> bool:
    """Its export ends each row with the time of the download, in seconds."""
    last = {row[len(table.titles) - 1] for row in rows} if table.titles else set()
    is_stamped = len(last) == 1 and re.fullmatch(r"1\d{9}", min(last)) and len(table.titles) > 4
    return bool(is_stamped) or any(title.endswith(" (Real)") for title in table.titles)


def _lateness(status: str) -> tuple[int, int]:
    """Of "1 day 2 hours late". Moodle gives the two largest units, and drops the rest."""
    said = next((part for part in status.split(" - ") if part.endswith(" late")), "")
    lengths = [(int(count), SECONDS[unit]) for count, unit in LENGTH.findall(said)]
    if not lengths:
        return 0, 0
    least = sum(count * unit for count, unit in lengths)
    second_unit = max((unit for unit in SECONDS.values() if unit < lengths[0][1]), default=1)
    return least, least + second_unit - 1


def unused_times(table: Table, rows: list[TableRow]) -> list[str]:
    """Notes for a roster that gave no times, although it seems to hold some."""
    return [
        f"The times under {table.titles[column]!r} were not used: the columns of {table.path.name} are not "
        "in the order of Moodle's worksheet. Use it as Moodle wrote it."
        for column in _time_columns(table, rows)
        if any(row[column] not in NO_TIME for row in rows)
    ][:1]


def _time_columns(table: Table, rows: list[TableRow]) -> list[int]:
    return [
        column
        for column, title in enumerate(table.titles)
        if any(row[column] for row in rows)
        and all(row[column] in NO_TIME or DATE_AND_TIME.search(row[column]) for row in rows)
        and not any(" - " in row[column] for row in rows)
        and plain(title) != "lastmodifiedgrade"
    ]


def _participant_words(rows: list[TableRow], column: int) -> list[str]:
    return [found["word"] for row in rows if (found := PARTICIPANT.fullmatch(row[column]))]


def worksheet(table: Table, rows: list[TableRow]) -> Worksheet | None:
    id_column = next(iter(table.columns(("identifier",))), 0)
    words = _participant_words(rows, id_column)
    if not table.titles or 2 * len(words) <= len(rows):
        return None
    sheet = Worksheet(table, rows, id_column)
    is_translated = (
        len(table.titles) >= MIN_COLUMNS
        and plain(table.titles[0]) not in KNOWN_HEADERS - {"id"}
        and len(set(words)) == 1
        and (sheet.maximum_column is not None or all(" " in row[0] for row in rows))
    )
    if id_column:
        return sheet if table.columns(("maximumgrade", "lastmodifiedsubmission")) else None
    return sheet if table.columns(("identifier",)) or is_translated else None
