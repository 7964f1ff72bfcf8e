"""Cuts an assignment out of a chapter: chosen `##` sections, with points of the instructor's choice."""

import copy
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from grader.answers.course_cells import digests_to_keep
from grader.answers.question_line import restated
from grader.answers.reading import from_json
from grader.authoring import issuing, references
from grader.authoring.points import shared_out
from grader.notebooks import problem_cells
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import (
    EARLIER,
    NOTICE,
    STATEMENT,
    check_cell,
    check_id,
    insert_below_setup,
    left_out_cell,
    problem_name,
    text_digest,
)
from grader.notebooks.document import Node, new_cell
from grader.student.work_folder import PASTE_HERE

HEADING = re.compile(r"## +(?:(?P<number>\d+)\. +)?(?P<title>.*)")
# The id of a cell that is named after its text. Once reworded, it ends in its first id, to stay unique.
NAMED_AFTER_TEXT = re.compile(r"course-(?:[0-9a-f]{8}-)?(?P<first>[0-9a-f]{8}(?:-\d{1,3})?)")
RANGE = re.compile(r"(\d{1,3})(?:\s*[-–]\s*(\d{1,3}))?\.?")
OTHER_NOTEBOOKS = (
    "*The text mentions other notebooks of the course. They are not in this handout, "
    "and your instructor can hand them out.*"
)


@dataclass(frozen=True, eq=False)
class Section:
    number: int | None
    title: str
    cells: list[Node]

    @property
    def heading(self) -> str:
        return self.title if self.number is None else f"{self.number}. {self.title}"


def sections(notebook: Node) -> list[Section]:
    found: list[Section] = []
    for cell in notebook.cells:
        if is_prose(cell) and (heading := HEADING.match(cell.source)):
            found.append(Section(int(heading["number"]) if heading["number"] else None, heading["title"], []))
        if found:
            found[-1].cells.append(cell)
    return found


def listing(chapter: Assignment) -> list[tuple[str, dict[str, float]]]:
    """Each section's heading, and the points of each part in it."""
    points = {name: part.points for name, part in chapter.parts.items()}
    checks = filter(problem_name, chapter.source.cells)
    points |= {problem.name: problem.points for problem in map(problem_cells.declaration, checks)}
    return [
        (section.heading, {cell.id: points[cell.id] for cell in section.cells if cell.id in points})
        for section in sections(chapter.source)
    ]


def choose(chapter: Assignment, wanted: str) -> list[Section]:
    """`wanted` lists numbers, ranges and words from titles, as in "1-3, 5, more"."""
    available = sections(chapter.source)
    numbered = {section.number: section for section in available}
    chosen = set()
    for term in filter(None, (term.strip() for term in re.split(r"[,;]|(?<=\d) (?=\d)", wanted))):
        if span := RANGE.fullmatch(term):
            numbers = range(int(span[1]), int(span[2] or span[1]) + 1)
            fits = [numbered[number] for number in numbers] if numbered.keys() >= set(numbers) else []
        else:
            fits = [section for section in available if term.casefold() in section.heading.casefold()]
        if not fits or (len(fits) > 1 and not span):
            listed = "".join(f"\n  {section.heading}" for section in fits or available)
            fault = "fits several sections" if fits else "is not among the sections"
            raise ValueError(f"{term!r} {fault} of {chapter.name}:{listed}")
        chosen.update(fits)
    return [section for section in available if section in chosen]


def cut(
    chapter: Assignment,
    name: str,
    chosen: Sequence[Section] | None,
    without: Sequence[str] = (),
    earlier: Assignment | None = None,
) -> Assignment:
    """The chapter under another name. With `chosen`, only its title, its set-up and those sections.

    `earlier` is what was last released under this name.
    """
    source = copy.deepcopy(chapter.source)
    source.metadata.course = Node(source.metadata.get("course", {}), assignment=name, chapter=chapter.name)
    if chosen is not None:
        source.cells = _only_sections(source.cells, chosen)
    without = issuing.issue(source, without, earlier.source if earlier else None)
    source.cells = _leaving_out(replace(chapter, name=name, source=source), without)
    insert_below_setup(source, _earlier_cells(chapter, source.cells))
    assignment = replace(chapter, name=name, source=source)
    _make_prose_stand_alone(assignment, chapter, chosen)
    if earlier and (digests := digests_to_keep(from_json(earlier.source), from_json(source))):
        source.metadata.course.earlier_digests = digests
    if not assignment.max_score and (chosen is not None or chapter.max_score):
        raise ValueError("Those sections hold no exercise and no question.")
    return assignment


def with_points(assignment: Assignment, stated: Mapping[str, float], total: float | None) -> Assignment:
    """Sets the points of the parts in `stated`, and scales the others so that all come to `total`."""
    points = {name: part.points for name, part in assignment.parts.items()}
    if unknown := [name for name in stated if name not in points]:
        raise ValueError(f"{assignment.name} has no {unknown[0]}. It has: {', '.join(points)}.")
    if not points:
        return assignment
    points |= stated
    free = [name for name in points if name not in stated]
    if total is not None and free:
        points |= shared_out(total - sum(stated.values()), {name: points[name] for name in free})
    if min(points.values()) <= 0 or (total is not None and abs(sum(points.values()) - total) > 0.001):
        raise ValueError(
            "Every part needs more than 0 points, and the parts must come to the total. "
            "To leave one out, use --without."
        )
    source = copy.deepcopy(assignment.source)
    checks = {check_id(name): name for name in assignment.points}
    editions = problem_cells.editions(source)
    for position, cell in enumerate(source.cells):
        if name := checks.get(cell.id, ""):
            source.cells[position] = check_cell(assignment.declared[name], points[name])
        elif (name := problem_name(cell)) in editions:
            source.cells[position] = problem_cells.graded_check_cell(editions[name], points[name])
        elif cell.id in assignment.questions or cell.id in assignment.tests:
            cell.metadata.nbgrader.points = points[cell.id]
        elif cell.cell_type == "markdown":
            _reword(cell, restated(cell.source, points))
    return replace(assignment, source=source)


def with_notice(assignment: Assignment, notice: str) -> Assignment:
    """Puts Markdown just above the set-up cell, in place of an earlier notice."""
    source = copy.deepcopy(assignment.source)
    source.cells = [cell for cell in source.cells if cell.id != NOTICE]
    position = next((index for index, cell in enumerate(source.cells) if cell.id == "setup"), 0)
    source.cells.insert(position, new_cell("markdown", notice, NOTICE))
    return replace(assignment, source=source)


def _only_sections(cells: list[Node], chosen: Sequence[Section]) -> list[Node]:
    # The opening's last paragraph says how to work, and credits the sources.
    title, *paragraphs = cells[0].source.split("\n\n")
    opening = new_cell("markdown", "\n\n".join([title, *paragraphs[-1:]]), "release-title")
    setup = [cell for cell in cells if cell.id == "setup"]
    kept = [cell for section in chosen for cell in section.cells if cell.id != "setup"]
    return [opening, *setup, *copy.deepcopy(kept)]


def _make_prose_stand_alone(
    assignment: Assignment, chapter: Assignment, chosen: Sequence[Section] | None
) -> None:
    numbers = None if chosen is None else {section.number for section in chosen}
    links_elsewhere = False
    for cell in filter(is_prose, assignment.source.cells):
        if cell.id == "release-title":
            cell.source = references.without_pointers(cell.source)
        links_elsewhere |= bool(references.NOTEBOOK_LINK.search(cell.source))
        _reword(cell, references.standing_alone(cell.source, chapter, assignment, numbers))
    if links_elsewhere:
        assignment.source.cells.insert(1, new_cell("markdown", OTHER_NOTEBOOKS, "release-other-notebooks"))


def is_prose(cell: Node) -> bool:
    return cell.cell_type == "markdown" and "nbgrader" not in cell.metadata


def _reword(cell: Node, text: str) -> None:
    """A cell that is named after its text gets a new name, or the change would pass for a student's."""
    if text != cell.source and (named := NAMED_AFTER_TEXT.fullmatch(cell.id)):
        cell.id = f"course-{text_digest(text)}-{named['first']}"
    cell.source = text


def _leaving_out(assignment: Assignment, names: Sequence[str]) -> list[Node]:
    """The text that sets a part stays, since what follows may refer to it."""
    if unknown := [name for name in names if name not in assignment.parts]:
        raise ValueError(f"{assignment.name} has no {unknown[0]}. It has: {', '.join(assignment.parts)}.")
    checks = {assignment.parts[name].grade_id for name in names} - set(names)
    return [
        left_out_cell(cell.id) if cell.id in names else cell
        for cell in assignment.source.cells
        if cell.id not in checks
    ]


def _earlier_cells(chapter: Assignment, kept: list[Node]) -> list[Node]:
    """Stubs for the functions of other weeks that these answers build on.

    The reference would give the other week away, and a library stand-in may make a call that the
    answer is forbidden. So the student pastes their own, and follow-through marking covers the rest.
    """
    here = {cell.id for cell in kept if cell.id in chapter.declared}
    statements = " ".join(cell.source for cell in kept if cell.id.endswith(STATEMENT))
    wanted = here | _mentioned(chapter.declared, statements)
    for name, exercise in reversed(list(chapter.declared.items())):
        if name in wanted:
            wanted |= _mentioned(chapter.earlier(name), " ".join([exercise.source(), *exercise.spec.hints]))
    names = [name for name in chapter.declared if name in wanted - here]
    if not names:
        return []
    advice = (
        f"**From earlier sections.** Your answers may build on {', '.join(f'`{name}`' for name in names)}. "
        "To do so, run the code below, and paste your own over any stub. It earns no points here, and "
        "costs none: if it is wrong or missing, your answers are marked with a correct one in its place."
    )
    stubs = [
        new_cell("code", f"{chapter.declared[name].source_parts()[0]}\n{PASTE_HERE}", EARLIER + name)
        for name in names
    ]
    return [new_cell("markdown", advice, "release-earlier"), *stubs]


def _mentioned(exercises: Iterable[str], text: str) -> set[str]:
    return {name for name in exercises if re.search(rf"(?<![\w.]){name}\(|`{name}`|as in {name}\b", text)}
