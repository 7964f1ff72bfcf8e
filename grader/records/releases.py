"""The course's notebooks in a folder's source/, each with the seal that it is graded by."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from grader.notebooks.assignment import Assignment
from grader.notebooks.document import read_notebook
from grader.notebooks.seal import Seal, seal_path
from grader.records.paths import Paths

REPLACE = "or release it again with --replace"


def released(
    folder: Paths, chapters: Sequence[Assignment], was_sealed: Callable[[str], bool]
) -> Iterator[Assignment]:
    """What an earlier version released is sealed now, from `chapters`.

    One that cannot be graded says why in its `obstacle`, and stops no other.
    """
    for path in sources(folder):
        source = read_notebook(path)
        if "course" in source.metadata:
            assignment = Assignment(path.stem, source, {})
            try:
                yield replace(assignment, sealed=_seal(folder, assignment, chapters, was_sealed))
            except ValueError as error:
                yield replace(assignment, sealed=Seal({}, {}, {}, None), obstacle=f"{error}, {REPLACE}.")


def sources(folder: Paths) -> list[Path]:
    """A notebook of the course's is named after its folder."""
    return [path for path in sorted(folder.step("source").glob("*/*.ipynb")) if path.stem == path.parent.name]


def _seal(
    folder: Paths, assignment: Assignment, chapters: Sequence[Assignment], was_sealed: Callable[[str], bool]
) -> Seal:
    path = seal_path(folder.root, assignment.name)
    if not path.exists():
        if was_sealed(assignment.name):
            raise ValueError(f"{path} is missing. Put it back from your own copy")
        _from_the_checkout(assignment, chapters).write(path)
    seal = Seal.read(path)
    if added := [name for name in assignment.points if name not in seal.hidden]:
        raise ValueError(f"Its source has the exercise {added[0]}, which was not released. Take that out")
    return seal


def _from_the_checkout(assignment: Assignment, chapters: Sequence[Assignment]) -> Seal:
    from grader.notebooks import problem_cells  # it imports NumPy, which an export does without

    chapter = next((chapter for chapter in chapters if chapter.name == assignment.chapter), None)
    if chapter is None:
        raise ValueError(f"It is not sealed yet, and its chapter {assignment.chapter} is gone. Put that back")
    try:
        for edition in problem_cells.editions(assignment.source).values():
            for role in edition.hooks:
                edition.hook(role)
        return replace(assignment, declared=chapter.declared, course=chapter.course).seal
    except Exception as error:  # the declarations are the author's code, and may be half written
        raise ValueError(
            f"It is not sealed yet, and the course no longer declares all of it ({error!r}). Put that back"
        ) from error
