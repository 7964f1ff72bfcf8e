"""Whether an obstacle that a cell met may have cost an exercise or a test its points.

`grader.sandbox.obstacles` says what an obstacle is. Nothing here quotes an error, since the run that is
scored may have met a hidden test.
"""

from collections.abc import Collection, Iterator, Mapping

from grader.answers.statements import ANY_NAME
from grader.answers.work import Located, Work
from grader.sandbox.kernel import Hindered
from grader.scoring.execution import Ran

MAX_LINE = 80
MAX_NOTED = 5


def obstacle_above(
    work: Work, cells: Mapping[int, Ran], needed: Collection[Located], lacks_a_name: bool
) -> tuple[int, Hindered] | None:
    """The cell and the statement whose obstacle may have spoilt what is `needed`."""
    hindered = [(cell, found) for cell, ran in cells.items() for found in ran.hindered]
    shared = _shared_variables(work, needed) if hindered else set()
    for cell, found in hindered:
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


def notes_on_departures(work: Work, cells: Mapping[int, Ran]) -> list[str]:
    """Where the student's own statements went another way than in their kernel."""
    notes: list[str] = []
    for cell, ran in cells.items():
        found = next((found for found in ran.hindered if found.has_failed), None)
        if (
            found
            and len(notes) < MAX_NOTED
            and _statement_at(work, cell, found.line) not in work.handed_out.statements
        ):
            outcome = "Its cell was ended there." if ran.ended_at == found.line else "It was skipped."
            notes.append(f"{quoted(work, cell, found.line)} {found.obstacle}. {outcome}")
    if any(ran.has_skipped_a_command for ran in cells.values()):
        notes.append("Shell commands and %pip were not run.")
    return notes


def _statement_at(work: Work, cell: int, line: int) -> str:
    found = (located.statement for located in work.statements if located.cell == cell)
    return next((statement.source for statement in found if line < statement.lines.stop), "")


def _affected(work: Work, cell: int, line: int, ended_at: int) -> Iterator[Located]:
    """The statement at the line, and the rest of its cell if that ended there."""
    for located in work.statements:
        lines = located.statement.lines
        if located.cell == cell and (line < lines.stop if line == ended_at else line in lines):
            yield located


def _shared_variables(work: Work, needed: Collection[Located]) -> set[str]:
    """The names through which a statement could change the data that is needed, such as by an alias."""
    code = [located.statement for located in work.statements if located.origin != "text"]
    fixed = {name for part in code if part.kind == "import" for name in part.binds} | {
        ANY_NAME,
        *work.exercises,
    }
    variables = {name for part in code if part.kind in ("assignment", "other") for name in part.binds} - fixed
    functions = {name for part in code if part.kind in ("def", "class") for name in part.binds} - fixed
    functions -= {name for located in needed for name in located.statement.binds}
    shared = {name for located in needed for name in located.statement.binds} & variables
    own = [located.statement for located in work.statements if located.origin == "student"]
    while (
        more := {name for part in own if part.names & shared for name in part.binds & (variables | functions)}
        - shared
    ):
        shared |= more
    return shared
