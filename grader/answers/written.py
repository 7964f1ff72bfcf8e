"""Finds the answers to the written questions: by cell id, or else by their place near the question.

An answer is blank only if the student added no cell with text or a comment, typed into none of the course's
cells, and wrote the question's name in no other answer.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, takewhile
from pathlib import PurePosixPath
from textwrap import dedent

from grader.answers.course_cells import PLACEHOLDER, CourseCells, Typed
from grader.answers.pictures import PHOTOGRAPHS, AnswerPictures
from grader.answers.question_line import asked_names, opens_with_question
from grader.answers.reading import FINDS_THE_COURSE, Cell, Notebook
from grader.answers.statements import statements
from grader.checks.syntax import UNPARSABLE, nodes_in
from grader.notebooks.cells import check_id

SHOWN_WHOLE = "It includes the whole of a changed cell of the course's."
MAX_FIGURES_ABOVE = 2
MAX_FIGURES = 8
IN_QUOTES = re.compile(r"""(?s)r?["'].*["']""")
COMMENT_SIGN = re.compile(r"(?m)^[ \t]*#+")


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
        self._course = CourseCells(blank)
        # The indices of the cells, by id, by text, and by the name of each question that they ask.
        self._with_id: dict[str, list[int]] = defaultdict(list)
        self._with_text: dict[str, list[int]] = defaultdict(list)
        self._asking: dict[str, list[int]] = defaultdict(list)
        for index, cell in enumerate(self._cells):
            self._with_id[cell.id].append(index)
            self._with_text[cell.source.strip()].append(index)
            for name in asked_names(cell.source):
                self._asking[name].append(index)
        # The questions' own cells, and the questions whose answer cell is still there.
        self._claimed: set[Cell] = set()
        self._kept: set[str] = set()

    def take_from_its_place(self, name: str, question: Cell) -> WrittenAnswer:
        """From the answer's cell, the question's cell, and the cells that the student added under them."""
        cells, own = self._cells, self._with_id[name]
        # An earlier version may word the question differently, but it gives it the same name.
        alike = {*self._with_id[question.id], *self._with_text[question.source.strip()], *self._asking[name]}
        asked = sorted(alike.difference(own))
        places = sorted(asked + own)
        if own or any(cell.source.strip() == PLACEHOLDER for cell in self._next_cells(asked)):
            self._kept.add(name)
        asking = [cells[index] for index in asked]
        added = [cell for index in places for cell in self._added_under(index) if cell not in asking]
        self._claimed.update(cells[index] for index in places)
        typed = [self._course.typed_into(cell, question).cell for cell in asking]
        in_place = [replace(cells[index], kind="markdown") for index in own if has_text(cells[index])]
        if not in_place and not any(map(has_text, added)):
            # A double-click that missed the answer's cell opens the code below it.
            below = (self._course.typed_into(cell) for cell in self._next_cells(own) if cell.kind == "code")
            typed += [found.cell for found in below if found.is_sure]
        answer = composed(name, question.source, [*typed, *in_place, *added], self._files)
        answer.figures[:0] = self._figures_above(min(places, default=0))
        if len(own) > 1:
            answer.notes.append(f"The cell for {name} was duplicated; every version is shown.")
        elif own and answer.text and not in_place:
            answer.notes.append(f"The answer to {name} was found beside its cell.")
        return answer

    def from_elsewhere(self, name: str, question: str) -> WrittenAnswer | None:
        """Any other text of the student's may be the answer, so that a person has to give the mark."""
        is_kept, found = name in self._kept, [typed.cell for typed in self._unclaimed_text]
        named = re.compile(rf"\b{re.escape(name)}\b")
        found += [cell for cell in self._other_answers if named.search(cell.source)]
        if not found:
            return None
        answer = composed(name, question, found, self._files)
        note = f"The cell for {name} is {'blank' if is_kept else 'gone'}; text from elsewhere is shown."
        if not all(typed.is_sure for typed in self._unclaimed_text):
            return replace(answer, doubt=f"{note} {SHOWN_WHOLE}")
        return replace(answer, notes=[note]) if is_kept else replace(answer, doubt=note)

    @cached_property
    def _unclaimed_text(self) -> list[Typed]:
        """The text outside the questions' own cells. Use it only after each question has taken its own."""
        found = []
        for cell in (cell for cell in self._cells if cell not in self._claimed):
            if cell in self._course:
                found.append(self._course.typed_into(cell))
            elif (
                self._is_added(cell) and (_is_prose(cell) or _remarks(cell)) and not asked_names(cell.source)
            ):
                found.append(Typed(cell))
        return [typed for typed in found if has_text(typed.cell)]

    @cached_property
    def _other_answers(self) -> list[Cell]:
        """The written answers, and the comments in the exercises' answers."""
        written = [self._cells[index] for name in sorted(self._kept) for index in self._with_id[name]]
        coded = (cell for cell in self._cells if cell in self._answer_cells)
        return [*written, *(Cell("markdown", _remarks(cell)) for cell in coded)]

    def _next_cells(self, places: list[int]) -> list[Cell]:
        return [self._cells[index + 1] for index in places if index + 1 < len(self._cells)]

    def _is_added(self, cell: Cell) -> bool:
        return not (cell in self._course or cell in self._answer_cells or FINDS_THE_COURSE in cell.source)

    def _added_under(self, index: int) -> list[Cell]:
        return list(takewhile(self._is_added, self._cells[index + 1 :]))

    def _figures_above(self, index: int) -> list[str]:
        """The last figures above a cell, within its section and since the last question."""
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


def _is_prose(cell: Cell) -> bool:
    """True also of a code cell with nothing but text in quotes, or words that are not Python."""
    if cell.kind != "code":
        return True
    parts = statements(cell.source)
    return bool(parts) and all(
        part.kind == "broken" or IN_QUOTES.fullmatch(part.source.strip()) for part in parts
    )


def _remarks(cell: Cell) -> str:
    """Its comment lines, unless they are code."""
    comments = "\n".join(filter(COMMENT_SIGN.match, cell.source.split("\n")))
    return "" if _is_commented_out_code(comments) else dedent(COMMENT_SIGN.sub("", comments)).strip()


def _is_commented_out_code(comments: str) -> bool:
    """To be valid Python is not enough, since `Answer: yes` is."""
    try:
        tree = ast.parse(dedent(COMMENT_SIGN.sub("", comments)))
    except UNPARSABLE:
        return False
    return bool(nodes_in(tree, ast.Call, ast.FunctionDef, ast.Import, ast.ImportFrom))


def has_text(cell: Cell) -> bool:
    return cell.source.strip() not in ("", PLACEHOLDER)
