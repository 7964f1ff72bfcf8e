"""Finds the answers to the written questions: by cell id, or else by their place near the question."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from pathlib import PurePosixPath

from grader.answers.pictures import PHOTOGRAPHS, AnswerPictures
from grader.answers.question_line import asked_names, opens_with_question, without_points
from grader.answers.reading import Cell, Notebook
from grader.answers.statements import statements
from grader.answers.work import appended_to_source, is_named_after_source
from grader.notebooks.cells import check_id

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
    def __init__(
        self, notebook: Notebook, blank: Notebook, answer_cells: Collection[Cell], files: Mapping[str, bytes]
    ) -> None:
        self._cells, self._answer_cells, self._files = notebook.cells, answer_cells, files
        self._handed_out = {cell.id: cell for cell in blank.cells}
        self._course_texts = {cell.source.strip() for cell in blank.cells} - {PLACEHOLDER}
        # The cells that belong to some question, and the questions whose answer cell is still there.
        self._claimed: set[Cell] = set()
        self._kept: set[str] = set()
        # By question: the cells just under it and its answer, where a double-click that missed would land.
        self._below: dict[str, list[Cell]] = {}

    def take_from_its_place(self, name: str, question: Cell) -> WrittenAnswer:
        """From the answer's cell, the question's cell, and the cells that the student added under them."""
        cells = self._cells
        asked = [at for at, cell in enumerate(cells) if _asks(cell, question, name)]
        homes = [at for at, cell in enumerate(cells) if cell.id == name]
        places = sorted(asked + homes)
        self._below[name] = self._next_cells(places)
        if homes or any(cell.source.strip() == PLACEHOLDER for cell in self._next_cells(asked)):
            self._kept.add(name)
        added = [cell for at in places for cell in self._added_under(at) if not _asks(cell, question, name)]
        self._claimed.update(added, (cells[at] for at in places))
        typed = [self._typed_into(cells[at], question) for at in asked]
        in_place = [replace(cells[at], kind="markdown") for at in homes if has_text(cells[at])]
        if not in_place and not any(map(has_text, added)):
            # The cell below, where a double-click that missed would land.
            typed += [self._typed_into(cell) for cell in self._next_cells(homes) if cell.kind == "code"]
        answer = composed(name, question.source, [*typed, *in_place, *added], self._files)
        answer.figures[:0] = self._figures_above(min(places, default=0))
        if len(homes) > 1:
            answer.notes.append(f"The cell for {name} was duplicated; every version is shown.")
        elif homes and answer.text and not in_place:
            answer.notes.append(f"The answer to {name} was found beside its cell.")
        return answer

    def from_elsewhere(self, name: str, question: str) -> WrittenAnswer | None:
        """The text that no question has taken, so it is to be asked for last."""
        unclaimed = [cell for cell in self._cells if cell not in self._claimed]
        is_kept = name in self._kept
        likely = self._below[name] if is_kept else unclaimed
        typed = [
            cell if self._is_added(cell) else self._typed_into(cell, is_likely_place=cell in likely)
            for cell in unclaimed
            if cell.kind != "code"
        ]
        found = [cell for cell in typed if has_text(cell) and not asked_names(cell.source)]
        if not is_kept:
            found += [cell for cell in unclaimed if self._is_added(cell) and _is_prose_in_code(cell)]
        if not found:
            return None
        # Whether this answers the question is for a person to say, so it must not become a 0.
        note = f"The cell for {name} is {'blank' if is_kept else 'gone'}; text from elsewhere is shown."
        answer = composed(name, question, found, self._files)
        return replace(answer, notes=[note]) if is_kept else replace(answer, doubt=note)

    def _next_cells(self, places: list[int]) -> list[Cell]:
        return [self._cells[at + 1] for at in places if at + 1 < len(self._cells)]

    def _is_added(self, cell: Cell) -> bool:
        has_course_id = cell.id in self._handed_out or cell.id.startswith(COURSE_IDS)
        return not (has_course_id or cell.source.strip() in self._course_texts or cell in self._answer_cells)

    def _added_under(self, index: int) -> list[Cell]:
        return list(takewhile(self._is_added, self._cells[index + 1 :]))

    def _typed_into(self, cell: Cell, original: Cell | None = None, is_likely_place: bool = False) -> Cell:
        """A cell of the course's, with only the text that the student put into it."""
        original = original or (self._handed_out.get(cell.id) if cell.id.startswith("course-") else None)
        if cell.source.strip() in self._course_texts or is_named_after_source(cell):
            return Cell("markdown", "")
        if cell.kind == "markdown" and (appended := appended_to_source(cell)):
            return Cell("markdown", appended, attachments=cell.attachments)
        if original is None:
            # It is of another edition. That it differs from its name proves nothing, as a release rewords
            # links and references, so it is shown only where an answer is to be expected.
            is_prose = cell.id.startswith("course-") and cell.kind == "markdown"
            return cell if is_prose and is_likely_place else Cell("markdown", "")
        known = sorted(filter(None, map(str.strip, without_points(original.source).split("\n"))), key=len)
        text = without_points(cell.source)
        for line in reversed(known):
            text = text.replace(line, "", 1)
        if original.kind == "code":
            text = "\n".join(re.findall(r"(?m)^\s*#+ *(.*)", text))
        return Cell("markdown", text.strip(), attachments=cell.attachments)

    def _figures_above(self, index: int) -> list[str]:
        """Within the question's section."""
        found: list[str] = []
        for cell in reversed(self._cells[:index]):
            is_boundary = cell.source.startswith("## ") or opens_with_question(cell.source)
            if is_boundary or len(found) >= MAX_FIGURES_ABOVE:
                break
            if not cell.id.endswith(check_id("")):
                found[:0] = cell.figures
        return found[-MAX_FIGURES_ABOVE:]


def written_answers(
    notebook: Notebook,
    blank: Notebook,
    questions: Collection[str],
    answer_cells: Collection[Cell],
    files: Mapping[str, bytes],
) -> dict[str, WrittenAnswer]:
    """`answer_cells` hold the answers to the exercises. `files` came with the notebook."""
    finder = _Finder(notebook, blank, answer_cells, files)
    answers = {
        own.id: finder.take_from_its_place(own.id, above)
        for above, own in pairwise(blank.cells)
        if own.id in questions
    }
    for name, answer in answers.items():
        if not answer.text:
            answers[name] = finder.from_elsewhere(name, answer.question) or answer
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
    distinct = {(cell.source, *map(str, cell.attachments.values())): cell for cell in cells if has_text(cell)}
    pictures, parts = AnswerPictures(files), []
    for cell in distinct.values():
        parts.append(_fenced(cell.source, "python") if cell.kind == "code" else pictures.add(cell))
        if cell.printed.strip():
            parts.append(_fenced(cell.printed, "text"))
    parts += pictures.add_files_named(name, "\n".join(parts))
    notes = [
        f"The answer to {name} shows {path[:80]}, which was not handed in." for path in pictures.missing[:3]
    ]
    figures = [figure for cell in distinct.values() for figure in cell.figures][:MAX_FIGURES]
    return WrittenAnswer(question, "\n\n".join(parts), pictures.attachments, figures, notes)


def _fenced(text: str, language: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _is_prose_in_code(cell: Cell) -> bool:
    return (
        cell.kind == "code"
        and has_text(cell)
        and {statement.kind for statement in statements(cell.source)} == {"broken"}
    )


def has_text(cell: Cell) -> bool:
    return cell.source.strip() not in ("", PLACEHOLDER)


def _asks(cell: Cell, question: Cell, name: str) -> bool:
    """An older build may word the question differently, but it names it the same."""
    is_named = name in asked_names(cell.source)
    return cell.id != name and (
        cell.id == question.id or cell.source.strip() == question.source.strip() or is_named
    )
