"""CSV files: read as people save them, written back with only some cells changed, or written anew."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.names import plain
from grader.wording import number

MAX_BYTES = 20_000_000
SEPARATORS = ",;\t|"
# What LMSs write, and what Excel writes as "CSV" around the world.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "mac-roman", "cp874", "cp932", "gb18030"),
    *("cp949", "big5", *(f"cp{page}" for page in range(1250, 1259))),
)
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# The header is looked for among this many rows.
HEAD_ROWS = 30

# In order of preference, and spelled as `plain` leaves them.
ID_HEADERS = (
    *("id", "identifier", "canvasuserid", "studentid", "username", "orgdefinedid", "userid", "studentnumber"),
    *("studentno", "idnumber", "sisuserid", "sisloginid", "login", "loginid", "netid", "email"),
    "emailaddress",
)
NAME_HEADERS = ("name", "fullname", "studentname", "student")
FIRST_NAME_HEADERS = ("firstname", "givenname", "first")
LAST_NAME_HEADERS = ("lastname", "surname", "familyname", "last")
GROUP_HEADERS = ("team", "teamname", "teamid", "projectgroup", "pair", "group", "groupname", "groupid")
# Blackboard's "Title [Total Pts: 20 Score] |123", in any language.
BLACKBOARD_TITLE = re.compile(r"\[[^\[\]]*:[^\[\]]*\](?:\s*\|\d+)?$|\|\d+$")
KNOWN_HEADERS = {*ID_HEADERS, *NAME_HEADERS, *FIRST_NAME_HEADERS, *LAST_NAME_HEADERS}


class TableError(ValueError):
    """Says what is wrong with a roster or a grade sheet."""


@dataclass(frozen=True, eq=False)
class TableRow:
    line: int
    cells: list[str]
    raw: str

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True)
class Table:
    path: Path
    rows: list[TableRow]
    # None for a bare list.
    header: TableRow | None
    separator: str
    encoding: str

    @property
    def body(self) -> list[TableRow]:
        start = self.header.line if self.header else 0
        return [row for row in self.rows if row.line > start and row.filled]

    @property
    def titles(self) -> list[str]:
        return self.header.cells if self.header else []

    def columns(self, headers: tuple[str, ...]) -> list[int]:
        titles = [plain(title) for title in self.titles]
        return [titles.index(header) for header in headers if header in titles]

    def with_cells(self, column: int, texts: Mapping[TableRow, str], insert: bool = False) -> bytes:
        """The file with these cells replaced, or inserted before `column`. Every other byte stays."""
        edited = (
            self._edited(row, column, texts[row], insert) if row in texts else row.raw for row in self.rows
        )
        return "".join(edited).encode(self.encoding, errors="replace")

    def _edited(self, row: TableRow, column: int, text: str, insert: bool) -> str:
        line, separator = row.raw.rstrip("\r\n"), re.escape(self.separator)
        # With their quotes and spaces, which the csv module would drop.
        fields = re.findall(rf'((?: *"(?:[^"]|"")*")?[^{separator}]*){separator}', line + self.separator)
        fields += [""] * (column + (not insert) - len(fields))
        if re.search(rf'["\r\n{separator}]', text) or (not insert and fields[column].startswith('"')):
            text = '"' + text.replace('"', '""') + '"'
        fields[column : column + (not insert)] = [text]
        return self.separator.join(fields) + row.raw[len(line) :]


def read_table(path: Path) -> Table:
    if path.stat().st_size > MAX_BYTES:
        raise TableError(f"{path.name} is over {MAX_BYTES // 10**6} MB, which is too large for a class list.")
    content = path.read_bytes()
    import chardet  # slow to import, and most commands read no table

    encoding = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=MAX_BYTES)["encoding"]
    if not encoding:
        raise TableError(f"{path.name} is not a CSV file. In your spreadsheet, save it as CSV UTF-8.")
    text = content.decode(encoding, errors="replace")
    try:
        readings = {separator: _rows(text, separator) for separator in SEPARATORS}
    except csv.Error as error:
        raise TableError(f"{path.name} cannot be read as CSV: {error}.") from error
    separator = max(readings, key=lambda sign: _plausibility(readings[sign]))
    rows = readings[separator]
    if not any(row.filled for row in rows):
        raise TableError(f"{path.name} is empty.")
    return Table(path, rows, _header(rows), separator, encoding)


def csv_bytes(rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """The CSV starts with a byte order mark, since Excel garbles accents without one."""

    def cell(value: str | float | None) -> str:
        return "" if value is None else as_text(value) if isinstance(value, str) else number(value)

    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def as_text(text: str) -> str:
    """What a spreadsheet will show, and not run as a formula."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) or text.lstrip().startswith(FORMULA_STARTS) else text


def _rows(text: str, separator: str) -> list[TableRow]:
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, start = [], 0
    for cells in reader:
        cells = [" ".join(unicodedata.normalize("NFKC", cell).split()) for cell in cells]
        rows.append(TableRow(start + 1, cells, "".join(lines[start : reader.line_num])))
        start = reader.line_num
    return rows


def _plausibility(rows: list[TableRow]) -> tuple[int, int]:
    """The right separator uncovers the most known headers, and cuts the most rows alike."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(map(_known, rows[:HEAD_ROWS]), default=0), max((n * w for w, n in widths.items()), default=0)


def _known(row: TableRow) -> int:
    return sum(plain(cell) in KNOWN_HEADERS or bool(BLACKBOARD_TITLE.search(cell)) for cell in row.cells)


def _header(rows: list[TableRow]) -> TableRow | None:
    head = [row for row in rows if row.filled][:HEAD_ROWS]
    if _known(best := max(head, key=lambda row: (_known(row), row.filled if _known(row) else 0))):
        return best
    # In another language: the first full row, if it lacks the digits of the ids below it.
    widest = max(head, key=lambda row: row.filled)
    first = next(row for row in head if 2 * row.filled > widest.filled)
    if not first[0] and head[-1][0]:
        return first  # people leave the corner above the names empty
    numbered = [column for column, cell in enumerate(head[-1].cells) if re.search(r"[\d@]", cell)]
    return first if numbered and not re.search(r"[\d@]", first[numbered[0]]) else None
