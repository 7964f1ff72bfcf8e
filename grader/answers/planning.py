"""Says which code of a notebook runs: all that the student wrote, and what that needs of the rest."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from grader.answers.statements import ANY_NAME, trimmed
from grader.answers.work import LocatedStatement, Work


def code_to_run(work: Work, checked: Iterable[str], whole_cells: Collection[int] = ()) -> dict[int, str]:
    """The code to run, by cell and in order. The names in `checked` are judged. `whole_cells` always run."""
    by_cell: dict[int, list[LocatedStatement]] = defaultdict(list)
    for located in work.statements:
        by_cell[located.cell].append(located)
    whole = {*whole_cells, *(cell for cell, found in by_cell.items() if found[0].origin == "student")}
    new = {located for located in work.statements if located.cell in whole or _is_star_import(located)}
    new.update(located for name in checked for located in work.needed([name], work.checked_before(name)))
    chosen: set[LocatedStatement] = set()
    while new:
        chosen |= new
        # A statement may rely on what stands above it in its cell. What stands below it is left out.
        last = {located.cell: located.position for located in sorted(new, key=_position) if _is_data(located)}
        above = [
            located
            for cell, end in last.items()
            for located in by_cell[cell]
            if located.position < end and _is_data(located)
        ]
        new = {*above, *work.needed_by(new)} - chosen
    code = {}
    for cell in sorted(whole | {located.cell for located in chosen}):
        if cell in whole:
            code[cell] = _without(work.code[cell], work.replaced_stubs.intersection(by_cell[cell]))
        else:
            code[cell] = _only(chosen.intersection(by_cell[cell]) - work.replaced_stubs)
    return code


def _without(source: str, left_out: Collection[LocatedStatement]) -> str:
    """A cell's source without some statements. The other lines keep their numbers."""
    gone = {line for located in left_out for line in located.statement.lines}
    lines = trimmed(source).split("\n")
    return "\n".join("#" if number in gone else line for number, line in enumerate(lines, 1))


def _only(kept: Iterable[LocatedStatement]) -> str:
    """A cell of just these statements. Each keeps its line number, so that an error can be traced to it."""
    lines: list[str] = []
    for located in sorted(kept, key=_position):
        lines += ["#"] * (located.statement.lines.start - 1 - len(lines))
        lines += located.statement.source.split("\n")
    return "\n".join(lines)


def _position(located: LocatedStatement) -> int:
    return located.position


def _is_data(located: LocatedStatement) -> bool:
    return located.statement.kind != "import"


def _is_star_import(located: LocatedStatement) -> bool:
    statement = located.statement
    return located.origin == "course" and statement.kind == "import" and ANY_NAME in statement.binds
