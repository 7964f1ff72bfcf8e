"""The people in a roster or a grade sheet: their ids, names and groups."""

import re
from collections import defaultdict

from grader.lms import tables
from grader.lms.moodle import is_gradebook, worksheet
from grader.lms.tables import Table, TableError, TableRow
from grader.names import plain
from grader.records import facts
from grader.records.facts import BLACKBOARD, CANVAS, EMAIL, MOODLE, Sheet

SUMMARIES = {"total", "totals", "average", "mean", "sum"}
MAXIMA_SIGNS = {"pointspossible", "readonly", "maxpoints", "maximum", "maximumpoints", "maxscore", "outof"}
# What people type for no group, as `plain` leaves it. So "" also stands for a dash or a question mark.
NO_GROUP = {"", "na", "no", "none", "nogroup", "noteam", "unassigned", "tbd", "tba"}
NO_GROUP |= {"solo", "alone", "individual"}
# A spreadsheet's formula gives 0 for an empty cell, but teams may also be numbered from 0.
ZERO, TEAM_NUMBER = re.compile(r"0+([.,]0+)?"), re.compile(r"0*[1-9][\d.,]*")
ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")
CANVAS_TITLE = re.compile(r"\(\d+\)$")
# A mark or a row's number, and so no id unless its title says so.
SMALL_NUMBER = re.compile(r"\d{1,3}([.,]\d+)?")


class Roster:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.maxima = next((row for row in table.body[:3] if _holds_maxima(table, row)), None)
        rows = [row for row in table.body if row is not self.maxima and not _is_filler(row)]
        self.worksheet = worksheet(table, rows)
        self.lms = self._lms(rows)
        self._names = self._name_columns(rows)
        # The kind of id in each column that holds ids.
        self._kinds = self._id_columns(rows)
        # The columns that say who each row is.
        self.identifying = [*self._kinds, *self._names]
        self.rows = [
            row for row in rows if not self.identifying or any(row[column] for column in self.identifying)
        ]
        if not self.rows:
            raise TableError(f"{table.path.name} lists no students.")

    def name(self, row: TableRow) -> str:
        return " ".join(filter(None, (row[column] for column in self._names)))

    def sheet(self, teams: str | None = None) -> Sheet:
        """What the record keeps of it. `teams` is the title of the column to take the groups from."""
        groups = self._groups() if teams is None else self._teams(teams)
        rows = [
            facts.SheetRow(ids, self.name(row), own)
            for row, ids, own in zip(self.rows, self._ids(), groups, strict=True)
        ]
        path, saved = self.table.path, self.table.path.stat().st_mtime
        if not self.worksheet:
            return Sheet(path.name, saved, rows)
        rows = self.worksheet.with_statuses(dict(zip(self.rows, rows, strict=True)))
        return Sheet(path.name, saved, rows, True, self.worksheet.has_due_date, self.worksheet.maximum)

    def _groups(self) -> list[tuple[str, ...]]:
        """Of each row, spelled as they are, since an LMS may have two that differ only in case."""
        columns = self.table.columns(tables.GROUP_HEADERS)[:1]
        if self.worksheet and not columns and not self.table.columns(("grade",)):  # it is translated
            columns = self.worksheet.before_grade()
        return [tuple(row[column] for column in columns if self._is_group(row[column])) for row in self.rows]

    def _teams(self, title: str) -> list[tuple[str, ...]]:
        """Of each row, from a column that people typed. Case and spaces make no other team."""
        columns, spellings = self._team_columns(title), dict[str, str]()
        cells = [row[column] for row in self.rows for column in columns]
        if sum(bool(ZERO.fullmatch(cell)) for cell in cells) > 1 and any(map(TEAM_NUMBER.fullmatch, cells)):
            raise TableError(
                f"Is 0 a team in the column {title!r} of {self.table.path.name}? "
                "If it is, give it another name. If those students work alone, empty their cells."
            )
        return [
            tuple(
                spellings.setdefault("".join(cell.casefold().split()), cell)
                for cell in (row[column] for column in columns)
                if self._is_group(cell) and not ZERO.fullmatch(cell)
            )
            for row in self.rows
        ]

    def _is_group(self, cell: str) -> bool:
        """Moodle writes nothing for no group, but people and spreadsheets do."""
        return bool(cell if self.worksheet else plain(cell) not in NO_GROUP)

    def _lms(self, rows: list[TableRow]) -> str:
        """Whose gradebook or worksheet it is. Empty for somebody's own."""
        table = self.table
        if self.worksheet or is_gradebook(table, rows):
            return MOODLE
        if any(map(tables.BLACKBOARD_TITLE.search, table.titles)):
            return BLACKBOARD
        if table.columns(("endoflineindicator",)):
            return facts.BRIGHTSPACE
        ids, has_canvass_titles = table.columns(("id",)), any(map(CANVAS_TITLE.search, table.titles))
        return (
            CANVAS if ids and (table.columns(("sisloginid",)) or (ids == [1] and has_canvass_titles)) else ""
        )

    def _name_columns(self, rows: list[TableRow]) -> list[int]:
        table = self.table
        halves = table.columns(tables.FIRST_NAME_HEADERS)[:1] + table.columns(tables.LAST_NAME_HEADERS)[:1]
        if titled := halves if len(halves) == 2 else halves + table.columns(tables.NAME_HEADERS)[:1]:
            return titled
        if self.worksheet:
            # Anonymous marking leaves the names out, and their column then repeats a status or two.
            is_english = table.columns(("status",))
            return [1] if not is_english and 2 * len({row[1] for row in rows}) > len(rows) else []
        if self.lms in (BLACKBOARD, MOODLE) and not table.columns(tables.ID_HEADERS):
            return [1, 0] if self.lms == BLACKBOARD else [0, 1]  # translated, but always in this order
        if self.lms == CANVAS or table.titles[:1] == [""]:
            return [0]
        # Without a title that is known, the first column of words is the names, unless ids have a title.
        for column in range(0 if table.columns(tables.ID_HEADERS) else _width(rows)):
            cells = [row[column] for row in rows]
            if any(" " in cell for cell in cells) and not re.search(r"[\d@]", "".join(cells)):
                return [column]
        return []

    def _id_columns(self, rows: list[TableRow]) -> dict[int, str]:
        table = self.table
        if self.worksheet:
            numbers = dict.fromkeys(table.columns(("idnumber",)), "idnumber")
            return {self.worksheet.id_column: MOODLE} | numbers
        kinds = {column: plain(table.titles[column]) for column in table.columns(tables.ID_HEADERS)}
        own = {"canvasuserid": CANVAS, "email": EMAIL, "emailaddress": EMAIL}
        own |= {CANVAS: {"id": CANVAS}, BLACKBOARD: {"username": BLACKBOARD}}.get(self.lms, {})
        if kinds or self.lms == MOODLE:
            return {column: own.get(kind, kind) for column, kind in kinds.items()}
        if self.lms == BLACKBOARD and len(table.titles) > 3:
            return {2: BLACKBOARD}
        # No title is known, so any column may hold ids, if it has one for each row.
        for column in (column for column in range(_width(rows)) if column not in self._names):
            cells = [row[column] for row in rows]
            is_first = column == 0 and not self._names
            is_fit = (
                all(cells) and len(set(cells)) == len(cells) and not any(map(SMALL_NUMBER.fullmatch, cells))
            )
            if is_first or (is_fit and not any(" " in cell for cell in cells)):
                title = plain(table.header[column]) if table.header else ""
                kinds[column] = (
                    EMAIL if all(map(ADDRESS.fullmatch, cells)) else title or f"column{column + 1}"
                )
        return kinds

    def _ids(self) -> list[tuple[str, ...]]:
        """Of each row. What stands in the rows of several people, such as "n/a", is no id."""
        found, bearers = [], defaultdict(set)
        for row in self.rows:
            ids = [
                f"{kind}:{value}" for column, kind in self._kinds.items() if (value := self._id(row, column))
            ]
            address = next(filter(ADDRESS.fullmatch, row.cells), "")
            ids = [an_id for an_id in ids if facts.kind_of(an_id) != EMAIL]
            found.append(ids := [*ids, f"{EMAIL}:{address.casefold()}"] if address else ids)
            for an_id in ids:
                bearers[an_id].add((plain(self.name(row)), ids[0]))
        return [tuple(an_id for an_id in ids if len(bearers[an_id]) == 1) for ids in found]

    def _id(self, row: TableRow, column: int) -> str:
        if self.worksheet and column == self.worksheet.id_column:
            return self.worksheet.participant(row)
        cell = row[column].lstrip("#'")  # Brightspace's prefix, and a spreadsheet's
        return re.sub(r'^="(.*)"$|^(\d+)[.,]0$', r"\1\2", cell) if plain(cell) else ""

    def _team_columns(self, teams: str) -> list[int]:
        table = self.table
        if not (columns := table.columns((plain(teams),))):
            choices = (
                f"Name one of these: {', '.join(table.titles)}." if table.titles else "It has no titles."
            )
            raise TableError(f"{table.path.name} has no column {teams!r} to take the teams from. {choices}")
        return columns


def _width(rows: list[TableRow]) -> int:
    return max((len(row.cells) for row in rows), default=0)


def _holds_maxima(table: Table, row: TableRow) -> bool:
    """In any language, Canvas indents that row, and gives it no id and a number for each assignment."""
    ids = table.columns(("id",))
    cells = [row[column] for column, title in enumerate(table.titles) if CANVAS_TITLE.search(title)]
    is_nobody = ids and not row[ids[0]] and row.raw.lstrip('"').startswith(" ")
    is_canvass = is_nobody and cells and all(re.fullmatch(r"[\d., ]+", cell) for cell in cells)
    return bool(is_canvass or MAXIMA_SIGNS & set(map(plain, row.cells)))


def _is_filler(row: TableRow) -> bool:
    """A rule of dashes, or a row of totals. Wai Sum is a student."""
    first, *others = [*filter(None, map(plain, row.cells)), ""]
    return not first or (first in SUMMARIES and not any(map(str.isalpha, "".join(others))))
