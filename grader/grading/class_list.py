"""What --roster and --teams say, and where that needs a word with the instructor."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.grading.sorting import Arrival
from grader.lms.roster import Roster
from grader.lms.tables import read_table
from grader.notebooks.naming import split_name
from grader.records import facts, students
from grader.records.database import Database
from grader.records.facts import Sheet
from grader.scoring.results import UNKNOWN_NOTEBOOK
from grader.wording import listed

NO_TEAMS = "none"


@dataclass(frozen=True)
class ClassList:
    roster: Roster | None
    sheet: Sheet | None
    teams: str | None

    @classmethod
    def read(cls, path: Path | None, teams: str | None) -> "ClassList":
        column = None if teams is None or teams.casefold() == NO_TEAMS else teams
        if column is not None and not path:
            raise ValueError("--teams names a column of the roster. Give that with --roster.")
        try:
            roster = Roster(read_table(path)) if path else None
        except OSError as error:
            raise ValueError(f"Cannot read {path}: {error.strerror}.") from error
        return cls(roster, roster.sheet(column) if roster else None, teams if column else teams and NO_TEAMS)

    @property
    def gives_teams(self) -> bool:
        return self.teams not in (None, NO_TEAMS)

    def refuse_teams_for_several(self, arrivals: Sequence[Arrival]) -> None:
        """A folder may hold the whole term, and nothing in it tells which assignments were team work."""
        held = sorted({split_name(arrival.notebook)[0] for arrival in arrivals} - {UNKNOWN_NOTEBOOK})
        if self.teams and len(held) > 1:
            raise ValueError(
                f"These submissions are of several assignments: {', '.join(held)}. "
                "Say which one --teams is for, with --assignment."
            )

    def refuse_teams_of_one_name(self, db: Database, assignments: Collection[str]) -> None:
        """Two sections may each have a Team 1, or the second file may add members to the first's."""
        if not (self.gives_teams and self.sheet):
            return
        own, sheets, teams = _teams_in(db, self.sheet), facts.sheets(db), students.teams(db)
        for use in facts.uses(db):
            if use.purpose != "teams" or use.assignment not in assignments:
                continue
            other = sheets[use.sheet]
            for name, theirs in _teams_in(db, other).items():
                members = set(teams.get((use.assignment, name), ()))
                if members & theirs and members & own[name] and not theirs & own[name]:
                    raise ValueError(
                        f"Is {name} in {self.sheet.file_name} the same team as {name} in {other.file_name}, "
                        "which has other members? If not, rename one of them. If it is, list all its members "
                        f"in {self.sheet.file_name}. To withdraw the earlier teams, grade with --teams none."
                    )

    def save(self, db: Database, assignments: Collection[str]) -> bool:
        """Returns whether any of it is new."""
        successor = self.sheet if self.gives_teams else None
        changes = [facts.withdraw_teams(db, name, successor) for name in assignments if self.teams]
        if self.sheet:
            purpose: facts.Purpose = "teams" if self.gives_teams else "class"
            changes.append(facts.save_sheet(db, self.sheet, assignments or [""], purpose))
        return any(changes)


def teams_taken(db: Database, sheet: Sheet, assignment: str) -> Iterator[str]:
    """Only the instructor can tell a team's name from a word for none, so all of them are shown."""
    teams = {name: members for (its, name), members in students.teams(db).items() if its == assignment}
    sizes = [f"{name} ({len(teams[name])})" for name in sorted(teams, key=lambda name: -len(teams[name]))]
    yield (
        f"The teams of {assignment}, with their sizes: {listed(sizes, len(sizes)) or 'there are none'}. "
        f"If that is wrong, correct {sheet.file_name} and grade again. An empty cell means no team."
    )
    team_of = {member: name for name, members in teams.items() for member in members}
    if overruled := [
        row.name or student
        for row, student in zip(sheet.rows, students.of_sheet(db, sheet.digest), strict=True)
        if team_of.get(student) not in (row.groups or [None])
    ]:
        yield (
            f"These keep the teams that another sheet gave them: {listed(overruled)}. "
            f"To go by {sheet.file_name} alone, grade with --teams none first."
        )


def _teams_in(db: Database, sheet: Sheet) -> defaultdict[str, set[str]]:
    """By name, the members of each team, as this sheet alone has them."""
    found = defaultdict(set)
    for row, student in zip(sheet.rows, students.of_sheet(db, sheet.digest), strict=True):
        for name in row.groups:
            found[name].add(student)
    return found
