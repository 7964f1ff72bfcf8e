"""Finds the answers to the written questions: by cell id, or else by their place near the question."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from pathlib import PurePosixPath

from grader.answers.pictures import PHOTOGRAPHS, Gallery
from grader.answers.question_line import asked_names, opens_with_question, without_points
from grader.answers.reading import Cell, Notebook
from grader.answers.statements import statements
from grader.answers.work import is_named_after_source

PLACEHOLDER = "YOUR ANSWER HERE"
COURSE_IDS = ("course-", "predict-")
MAX_FIGURES_ABOVE = 2
MAX_FIGURES = 8


@dataclass(frozen=True)
class WrittenAnswer:
    question: str
    # Markdown, empty for a blank answer, and its pictures by name and media type.
    text: str = ""
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)
    # In base64: the last ones that the notebook saved above the question, then those of the answer's cells.
    figures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Why a person has to look whether this is the answer at all.
    doubt: str = ""


class _Finder:
    def __init__(self, notebook: Notebook, blank: Notebook, answer_cells: Collection[Cell]) -> None:
        self.cells, self._answer_cells = notebook.cells, answer_cells
        self._handed_out = {cell.id: cell for cell in blank.cells}
        self._course_texts = {cell.source.strip() for cell in blank.cells} - {PLACEHOLDER}

    def is_added(self, cell: Cell) -> bool:
        has_course_id = cell.id in self._handed_out or cell.id.startswith(COURSE_IDS)
        return not (has_course_id or cell.source.strip() in self._course_texts or cell in self._answer_cells)

    def added_under(self, index: int) -> list[Cell]:
        return list(takewhile(self.is_added, self.cells[index + 1 :]))

    def typed_into(self, cell: Cell, original: Cell | None = None) -> Cell:
        """A cell of the course's, with only the text that the student put into it."""
        original = original or (self._handed_out.get(cell.id) if cell.id.startswith("course-") else None)
        if cell.source.strip() in self._course_texts or is_named_after_source(cell):
            return Cell("markdown", "")
        if original is None:  # it is from another build, so which part is the student's cannot be told
            is_edited_prose = cell.id.startswith("course-") and cell.kind == "markdown"
            return cell if is_edited_prose else Cell("markdown", "")
        known = sorted(filter(None, map(str.strip, without_points(original.source).split("\n"))), key=len)
        text = without_points(cell.source)
        for line in reversed(known):
            text = text.replace(line, "", 1)
        if original.kind == "code":
            text = "\n".join(re.findall(r"(?m)^\s*#+ *(.*)", text))
        return Cell("markdown", text.strip(), attachments=cell.attachments)

    def strays(self, claimed: Collection[Cell]) -> list[Cell]:
        prose = [cell for cell in self.cells if cell.kind != "code" and cell not in claimed]
        found = [cell if self.is_added(cell) else self.typed_into(cell) for cell in prose]
        return [cell for cell in found if _has_text(cell) and not asked_names(cell.source)]

    def figures_above(self, index: int) -> list[str]:
        """Within the question's section."""
        found: list[str] = []
        for cell in reversed(self.cells[:index]):
            is_boundary = cell.source.startswith("## ") or opens_with_question(cell.source)
            if is_boundary or len(found) >= MAX_FIGURES_ABOVE:
                break
            found[:0] = () if cell.id.endswith("-check") else cell.figures
        return found[-MAX_FIGURES_ABOVE:]


def written_answers(
    notebook: Notebook,
    blank: Notebook,
    questions: Collection[str],
    answer_cells: Collection[Cell],
    files: Mapping[str, bytes],
) -> dict[str, WrittenAnswer]:
    """`answer_cells` hold the answers to the exercises. `files` came with the notebook."""
    finder, cells = _Finder(notebook, blank, answer_cells), notebook.cells
    answers: dict[str, WrittenAnswer] = {}
    claimed: set[Cell] = set()
    # The questions whose answer cell is still there.
    kept: set[str] = set()
    for above, own in pairwise(blank.cells):
        if (name := own.id) not in questions:
            continue
        asked = [at for at, cell in enumerate(cells) if _asks(cell, above, name)]
        homes = [at for at, cell in enumerate(cells) if cell.id == name]
        if homes or any(
            cell.source.strip() == PLACEHOLDER for at in asked for cell in cells[at + 1 : at + 2]
        ):
            kept.add(name)
        added = [
            cell
            for at in sorted(asked + homes)
            for cell in finder.added_under(at)
            if not _asks(cell, above, name)
        ]
        typed = [finder.typed_into(cells[at], above) for at in asked]
        claimed.update(added, (cells[at] for at in asked + homes))
        in_place = [replace(cells[at], kind="markdown") for at in homes if _has_text(cells[at])]
        if not in_place and not any(map(_has_text, added)):
            # The cell below, where a double-click that missed would land.
            typed += [
                finder.typed_into(cell)
                for at in homes
                for cell in cells[at + 1 : at + 2]
                if cell.kind == "code"
            ]
        answer = composed(name, above.source, [*typed, *in_place, *added], files)
        answer.figures[:0] = finder.figures_above(min(asked + homes, default=0))
        if len(homes) > 1:
            answer.notes.append(f"The cell for {name} was duplicated; every version is shown.")
        elif homes and answer.text and not in_place:
            answer.notes.append(f"The answer to {name} was found beside its cell.")
        answers[name] = answer

    for name, answer in answers.items():
        if answer.text:
            continue
        found = finder.strays(claimed)
        if name not in kept:
            found += [
                cell
                for cell in cells
                if cell not in claimed and finder.is_added(cell) and _is_prose_in_code(cell)
            ]
        if found:
            # Whether this answers the question is for a person to say, so it must not become a 0.
            note = (
                f"The cell for {name} is {'blank' if name in kept else 'gone'}; text from elsewhere is shown."
            )
            answer = composed(name, answer.question, found, files)
            answers[name] = replace(answer, notes=[note]) if name in kept else replace(answer, doubt=note)
    return answers


def unused_pictures(
    notebook: Notebook, answers: Mapping[str, WrittenAnswer], files: Mapping[str, bytes]
) -> list[str]:
    """Photographs and scans that were handed in, and that neither a cell nor an answer refers to."""
    shown = {name for answer in answers.values() for name in answer.attachments}
    paths = [PurePosixPath(name) for name in files if name not in shown]
    return [
        str(path)
        for path in paths
        if path.suffix.lower() in PHOTOGRAPHS and not any(path.name in cell.source for cell in notebook.cells)
    ]


def composed(name: str, question: str, cells: list[Cell], files: Mapping[str, bytes]) -> WrittenAnswer:
    distinct = {
        (cell.source, *map(str, cell.attachments.values())): cell for cell in cells if _has_text(cell)
    }
    gallery, parts = Gallery(files), []
    for cell in distinct.values():
        parts.append(_fenced(cell.source, "python") if cell.kind == "code" else gallery.add(cell))
        if cell.printed.strip():
            parts.append(_fenced(cell.printed, "text"))
    parts += gallery.add_files_named(name, "\n".join(parts))
    notes = [
        f"The answer to {name} shows {path[:80]}, which was not handed in." for path in gallery.missing[:3]
    ]
    figures = [figure for cell in distinct.values() for figure in cell.figures][:MAX_FIGURES]
    return WrittenAnswer(question, "\n\n".join(parts), gallery.attachments, figures, notes)


def _fenced(text: str, language: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _is_prose_in_code(cell: Cell) -> bool:
    return (
        cell.kind == "code"
        and _has_text(cell)
        and {each.kind for each in statements(cell.source)} == {"broken"}
    )


def _has_text(cell: Cell) -> bool:
    return cell.source.strip() not in ("", PLACEHOLDER)


def _asks(cell: Cell, question: Cell, name: str) -> bool:
    """An older build may word the question differently, but it names it the same."""
    is_named = name in asked_names(cell.source)
    return cell.id != name and (
        cell.id == question.id or cell.source.strip() == question.source.strip() or is_named
    )
