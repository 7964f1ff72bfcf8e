"""Coming back: a student runs the set-up cell and carries on anywhere, and what they skipped is caught up."""

import ast
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython.display import Markdown, display

from grader.answers.reading import Cell, Unreadable, load_notebook
from grader.checks.calling import SECONDS_PER_CALL, quiet
from grader.checks.deadline import TooSlow, deadline
from grader.checks.practice import chapters
from grader.settings import Course
from grader.student import handed_out, session

# What is taken from a cell that the student added. Its loops and calls may do things that are meant once.
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)
HEADING = re.compile(r"## +(.+)")


class Resumer:
    """Knows the notebook as it was saved when the set-up cell ran. Run All leaves it nothing to do."""

    def __init__(self, course: Course, shell: Any, run_example: Callable[[str], None]) -> None:
        self._course, self._shell, self._run_example = course, shell, run_example
        self._cells = _saved_cells()
        setup = next((at for at, cell in enumerate(self._cells) if cell.id == "setup"), -1)
        self._waiting = [at for at, cell in enumerate(self._cells) if cell.kind == "code" and at > setup]

    def welcome(self) -> None:
        answered = [at for at in self._waiting if self._is_answer(at)]
        if answered and (title := self._section(answered[-1])[1]):
            link = f"[{title}](#{title.replace(' ', '-')})"
            text = f"Welcome back. Carry on at any cell, and your saved work follows. You had reached {link}."
            display(Markdown(text))

    def catch_up(self, cell_id: str | None, source: str) -> None:
        """Before a cell runs: bring back the student's definitions, and the section's cells above it."""
        if not self._waiting:
            return
        at = self._place(cell_id, source)
        self._waiting = [each for each in self._waiting if each != at]
        start, title = self._section(at or 0)
        above = [each for each in self._waiting if each < (at or 0)]
        examples = [each for each in above if start <= each and self._is_example(each)]
        if at is None:  # a new cell
            words = set(re.findall(r"\w+", source))
            has_jumped = any(
                self._is_answer(each) and self._cells[each].id in words for each in self._waiting
            )
        else:
            # Other cells may have been deleted since the last save, and Run All must not bring those back.
            has_jumped = len(examples) > 1 or any(
                self._cells[each].id in chapters(self._course) for each in above
            )
        own = [
            each for each in self._waiting if has_jumped and (self._is_own(each) or self._is_opening(each))
        ]
        if not own and not examples:
            return
        restored = [self._cells[each].id for each in own if self._is_answer(each)]
        self._bring_back(sorted({*own, *examples}))
        done = [f"your saved {', '.join(f'`{name}`' for name in restored)}"] if restored else []
        if examples:
            done.append(f"the earlier cells of {f'*{title}*' if title else 'this section'}")
        display(Markdown(f"<small>Caught up with {', and '.join(done) or 'your saved cells'}.</small>"))

    def _bring_back(self, places: list[int]) -> None:
        namespace = session.student_namespace()
        # What the student has defined since is newer than what they saved.
        newer = {name: value for name, value in namespace.items() if session.is_defined_in_notebook(value)}
        newer.pop("_", None)
        for at in places:
            with quiet():
                if self._is_example(at):
                    with suppress(SyntaxError):
                        self._run_example(self._cells[at].source)
                else:
                    self._define(self._cells[at].source, is_whole=self._is_answer(at))
                    namespace.update(newer)
            self._waiting.remove(at)

    def _define(self, source: str, is_whole: bool) -> None:
        try:
            python = self._shell.transform_cell(source)
            statements = ast.parse(python).body
        except SyntaxError:
            return
        filename = self._shell.compile.cache(python)  # so that a check can quote a line
        for statement in statements:
            if isinstance(statement, DEFINITIONS) or (is_whole and not isinstance(statement, ast.Expr)):
                with suppress(Exception, SystemExit, TooSlow), deadline(SECONDS_PER_CALL):
                    exec(compile(ast.Module([statement], []), filename, "exec"), session.student_namespace())

    def _place(self, cell_id: str | None, source: str) -> int | None:
        by_id = [at for at, cell in enumerate(self._cells) if cell_id and cell.id == cell_id]
        by_text = [at for at, cell in enumerate(self._cells) if cell.source.strip() == source]
        return next(iter(by_id or [at for at in by_text if at in self._waiting] or by_text), None)

    def _section(self, at: int) -> tuple[int, str]:
        for start in range(at, -1, -1):
            cell = self._cells[start]
            if cell.kind == "markdown" and (heading := HEADING.match(cell.source)):
                return start, heading[1].strip()
        return 0, ""

    def _is_example(self, at: int) -> bool:
        cell = self._cells[at]
        return bool(handed_out.EXAMPLE.fullmatch(cell.id)) or handed_out.is_example(self._course, cell.source)

    def _is_own(self, at: int) -> bool:
        source = self._cells[at].source.strip()
        return bool(source) and source not in handed_out.code(self._course) and not self._is_example(at)

    def _is_opening(self, at: int) -> bool:
        """What an assignment adds to the set-up, before its first section."""
        return self._section(at) == (0, "") and not self._is_example(at)

    def _is_answer(self, at: int) -> bool:
        return self._cells[at].id in chapters(self._course) and self._is_own(at)


def _saved_cells() -> list[Cell]:
    """Jupyter's server and VS Code each say which file a kernel belongs to."""
    name = session.student_namespace().get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
    if name and not session.nbgrader_step():
        with suppress(Unreadable):
            return load_notebook(session.FOLDER / Path(name).name).cells
    return []
