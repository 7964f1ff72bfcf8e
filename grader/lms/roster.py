"""The people in a roster or a grade sheet, and which of them each submission belongs to."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from grader.lms import tables
from grader.lms.tables import Row, Table, TableError, plain

# Moodle's "Participant 123", in any language.
PARTICIPANT = re.compile(r"[^\W\d][^\d@]{3,}?\s?(\d+)")
SUMMARIES = {"total", "totals", "average", "mean", "sum"}
MAXIMA_SIGNS = {"pointspossible", "readonly"}


@dataclass(frozen=True, eq=False)
class Person:
    row: Row
    name: str


@dataclass(frozen=True)
class Matching:
    people: dict[str, Person]
    # Those to whom no student can belong.
    absent: list[Person]
    strangers: list[str]
    notes: list[str]
    id_of: Callable[[Person], str]


class Roster:
    def __init__(self, table: Table) -> None:
        self.table = table
        # Canvas's row of each column's maximum, below the header.
        self.maxima = next((row for row in table.body[:3] if MAXIMA_SIGNS & set(map(plain, row.cells))), None)
        rows = [row for row in table.body if row is not self.maxima and not _is_filler(row)]
        numbered = sum(bool(PARTICIPANT.fullmatch(row[0])) for row in rows)
        # Moodle's worksheet is known by its shape, since its headers are translated.
        is_worksheet = table.columns(("identifier",)) == [0] or (
            len(table.titles) >= 7 and all(" " in row[0] or "/" in row[0] for row in rows)
        )
        self.is_moodle = is_worksheet and 2 * numbered > len(rows)
        self._id_columns = [0] if self.is_moodle else table.columns(tables.ID_HEADERS)
        halves = table.columns(tables.FIRST_NAME_HEADERS)[:1] + table.columns(tables.LAST_NAME_HEADERS)[:1]
        whole = [1] if self.is_moodle else table.columns(tables.NAME_HEADERS)[:1]
        self._name_columns = halves if len(halves) == 2 else halves + whole
        telling = self._id_columns + self._name_columns
        self.people = [
            Person(row, " ".join(filter(None, (row[column] for column in self._name_columns))))
            for row in rows
            if not telling or any(row[column] for column in telling)
        ]
        if not self.people:
            raise TableError(f"{table.path.name} lists no students.")

    def match(self, students: Mapping[str, str]) -> Matching:
        """`students` holds names by id. Names decide only where ids are of no use, as with Brightspace."""
        column, candidates = self._best_id_column(students)
        by_name = self._by_name(students)
        notes = []
        if 2 * len(candidates) <= len(by_name):
            candidates, column = by_name, next(iter(self._id_columns), 0)
            notes += [f"No column of {self.table.path.name} holds the students' ids, so names were matched."]
        if not candidates:
            example = next(iter(students), "")
            raise TableError(
                f"None of the students, such as {example!r}, is in {self.table.path.name} by id or by name. "
                "Is it the list of this class? Moodle's ids differ from one assignment to the next."
            )
        claims = Counter(person for people in candidates.values() for person in people)
        people = {}
        for student, (person, *others) in candidates.items():
            if others or claims[person] > 1:
                lines = " and ".join(str(each.row.line) for each in (person, *others))
                doubt = f"fits lines {lines}" if others else f"shares line {lines} with another student"
                notes.append(f"{student} {doubt} of {self.table.path.name}, and was matched to none.")
            else:
                people[student] = person
        return Matching(
            people,
            [person for person in self.people if person not in claims],
            [student for student in students if student not in candidates],
            notes,
            lambda person: self._id(person, column) or person.name or f"line {person.row.line}",
        )

    def participant(self, person: Person) -> str:
        """The person's id in Moodle's worksheet. Empty in any other table."""
        found = PARTICIPANT.fullmatch(person.row[0])
        return found[1] if found and self.is_moodle else ""

    def _best_id_column(self, students: Mapping[str, str]) -> tuple[int, dict[str, list[Person]]]:
        """Marks and row numbers may look like ids by chance, so a column not titled as ids must fit most."""
        width = max(len(person.row.cells) for person in self.people)
        fits = {column: self._by_id(students, column) for column in range(width)}
        most = max(map(len, fits.values()))
        titled = [column for column in self._id_columns if 2 * len(fits.get(column, ())) > most]
        column = max(titled or fits, key=lambda each: len(fits[each]))
        is_credible = titled or 2 * most > min(len(students), len(self.people))
        return column, fits[column] if is_credible else {}

    def _id(self, person: Person, column: int) -> str:
        if column == 0 and (participant := self.participant(person)):
            return participant
        cell = person.row[column].lstrip("#'")  # Brightspace's prefix, and a spreadsheet's
        return re.sub(r'^="(.*)"$|^(\d+)[.,]0$', r"\1\2", cell)

    def _by_id(self, students: Mapping[str, str], column: int) -> dict[str, list[Person]]:
        exact, loose = defaultdict(list), defaultdict(list)
        for person in self.people:
            if given := self._id(person, column):
                exact[given].append(person)
                if given not in students:
                    loose[_loosely(given)].append(person)
                    if "@" in given:
                        loose[_loosely(given.partition("@")[0])].append(person)
        return {
            student: people for student in students if (people := exact[student] or loose[_loosely(student)])
        }

    def _by_name(self, students: Mapping[str, str]) -> dict[str, list[Person]]:
        spelled = defaultdict(list)
        for person in self.people:
            words = list(filter(None, map(plain, re.split(r"[\s,]+", person.name))))
            for order in {"".join(words[cut:] + words[:cut]) for cut in range(len(words))}:
                spelled[order].append(person)
        return {
            student: people
            for student, name in students.items()
            if (people := spelled[plain(name or student)])
        }


def _is_filler(row: Row) -> bool:
    """A rule of dashes, or a row of totals. Wai Sum is a student."""
    first, *others = [*filter(None, map(plain, row.cells)), ""]
    return not first or (first in SUMMARIES and not any(map(str.isalpha, "".join(others))))


def _loosely(student: str) -> str:
    """A spreadsheet drops leading zeros, and people type in any case."""
    return unicodedata.normalize("NFKC", student).casefold().lstrip("0")
