"""Whether an obstacle that a cell met may have cost an exercise or a test its points.

`grader.sandbox.obstacles` says what an obstacle is. Nothing here quotes an error, since the run that is
scored may have met a hidden test.
"""

from collections.abc import Collection, Iterator, Mapping

from grader.answers.statements import ANY_NAME
from grader.answers.work import LocatedStatement, Work
from grader.sandbox.kernel import ObstacleMet
from grader.scoring.execution import StepReport

MAX_LINE = 80
MAX_NOTED = 5


def obstacle_above(
    work: Work, cells: Mapping[int, StepReport], needed: Collection[LocatedStatement], lacks_a_name: bool
) -> tuple[int, ObstacleMet] | None:
    """The cell and the statement whose obstacle may have spoilt what is `needed`."""
    obstacles_met = [(cell, found) for cell, report in cells.items() for found in report.obstacles_met]
    shared = _shared_variables(work, needed) if obstacles_met else set()
    for cell, found in obstacles_met:
        for located in _affected(work, cell, found.line, cells[cell].ended_at):
            statement = located.statement
            if (
                located in needed
                or statement.names & shared
                or (lacks_a_name and ANY_NAME in statement.binds)
            ):
                return cell, found
    return None


def quoted(work: Work, cell: int, line: int) -> str:
    """The start of the statement at a line of a cell, as code in a sentence."""
    text = _statement_at(work, cell, line)
    typed = "".join(work.code[cell].strip().split("\n")[line - 1 : line])
    # A magic reads better as it was typed, and a line does not tell which of its statements is meant.
    if "get_ipython()" in text or typed.strip().startswith(f"{text};"):
        text = typed
    return f"`{' '.join(text.split())[:MAX_LINE]}`"


def notes_on_departures(work: Work, cells: Mapping[int, StepReport]) -> list[str]:
    """Notes on the student's statements that ran differently here than in their own kernel."""
    notes: list[str] = []
    for cell, report in cells.items():
        found = next((found for found in report.obstacles_met if found.has_failed), None)
        if (
            found
            and len(notes) < MAX_NOTED
            and _statement_at(work, cell, found.line) not in work.handed_out.statements
        ):
            outcome = "Its cell was ended there." if report.ended_at == found.line else "It was skipped."
            notes.append(f"{quoted(work, cell, found.line)} {found.obstacle}. {outcome}")
    if any(report.has_skipped_a_command for report in cells.values()):
        notes.append("Shell commands and %pip were not run.")
    return notes


def _statement_at(work: Work, cell: int, line: int) -> str:
    found = (located.statement for located in work.statements if located.cell == cell)
    return next((statement.source for statement in found if line < statement.lines.stop), "")


def _affected(work: Work, cell: int, line: int, ended_at: int) -> Iterator[LocatedStatement]:
    """The statement at the line, and the rest of its cell if that ended there."""
    for located in work.statements:
        lines = located.statement.lines
        if located.cell == cell and (line < lines.stop if line == ended_at else line in lines):
            yield located


def _shared_variables(work: Work, needed: Collection[LocatedStatement]) -> set[str]:
    """The names through which a statement could change the data that is needed, such as by an alias."""
    code = [located.statement for located in work.statements if located.origin != "text"]

    def bound_by(*kinds: str) -> set[str]:
        return {name for statement in code if statement.kind in kinds for name in statement.binds}

    needed_names = {name for located in needed for name in located.statement.binds}
    fixed = {*bound_by("import"), ANY_NAME, *work.exercises}
    variables = bound_by("assignment", "other") - fixed
    aliases = variables | (bound_by("def", "class") - fixed - needed_names)
    own = [located.statement for located in work.statements if located.origin == "student"]
    shared: set[str] = set()
    new = needed_names & variables
    while new:
        shared |= new
        new = {name for part in own if part.names & shared for name in part.binds & aliases} - shared
    return shared
