"""Watches the notebook's cells, so that a wrong answer cannot stop the course's own."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import clear_output, display

from grader.checks.calling import MAX_TEXT
from grader.checks.syntax import names_in
from grader.settings import Course
from grader.student import handed_out, runs, skipped
from grader.student.runs import CodeUsed, Run
from grader.student.session import student_namespace
from grader.student.yours import Yours
from grader.wording import sentence_html

REMARK_STYLE = "border-left:5px solid rgb(213,94,0);padding:4px 12px;margin:4px 0;max-width:820px"
STOPPED = "Stopped. Run the cell again to finish it."


class CellWatcher:
    """An example is a cell of the course's that the student has not changed. Errors elsewhere are theirs."""

    def __init__(self, course: Course, yours: Yours, shell: Any) -> None:
        self._course, self._yours, self._shell = course, yours, shell
        # The student's functions whose results went into each of the examples' variables.
        self._origins: dict[str, list[CodeUsed]] = {}
        # Magics run cells within cells.
        self._open: list[tuple[Any, Run, ExitStack]] = []
        shell.events.register("pre_run_cell", self._before)
        shell.events.register("post_run_cell", self._after)

    def _before(self, cell: Any) -> None:
        with ExitStack() as stack:
            run = stack.enter_context(runs.running())
            # A training in the background may have held the streams when this cell began, so tell them again.
            self._shell.set_parent(self._shell.get_parent())
            stack.callback(sys.stdout.flush)
            source = cell.raw_cell.strip()
            given = handed_out.code(self._course).get(source)
            if not self._open:
                running = skipped.RunningCell(getattr(cell, "cell_id", None) or "", source)
                skipped.note_running(running, given.notebook if given else None)
            if handed_out.is_example(self._course, source):
                stack.enter_context(self._holding_errors_back())
            elif not given:
                stack.callback(self._yours.judge_failures_again)
            self._open.append((cell, run, stack.pop_all()))

    def _after(self, result: Any) -> None:
        if not self._open or (result and result.info is not self._open[-1][0]):
            return  # a blank cell, or the set-up cell itself
        cell, run, stack = self._open.pop()
        with stack:
            if result and not result.error_before_exec and handed_out.is_example(self._course, cell.raw_cell):
                result.error_in_exec = error = self._recover(cell.raw_cell, run, result.error_in_exec)
                if isinstance(error, KeyboardInterrupt):
                    print(STOPPED)
                elif error:
                    self._shell.showtraceback((type(error), error, error.__traceback__))
            for name in skipped.undefined(result and result.error_in_exec):
                if verb := re.search(rf"\b(check|hint|solution|draw)\( *{name}\b", cell.raw_cell):
                    run.set_aside[name] = f'Put the name in quotes: `{verb[1]}("{name}")`.'
                else:
                    run.lacking += skipped.lacking([name])
            _report(run)

    def _recover(self, source: str, run: Run, error: BaseException | None) -> BaseException | None:
        """Tries again with stand-ins. Returns the error if the student's functions do not account for it."""
        # No function is at fault for a missing variable, unless it stopped the example that sets it.
        if set(skipped.undefined(error)) - self._origins.keys():
            return error
        read, written = _variables(source)
        inherited = runs.likeliest([note for name in sorted(read) for note in self._origins.get(name, [])])
        # Where only an earlier cell's function fails its check, this cell's own are left alone.
        is_inherited = any(note.fault for note in inherited) and not any(
            note.fault for note in run.suspects()
        )
        if isinstance(error, Exception) and not is_inherited:
            try:
                error = run.recover(error, lambda: _execute_again(source))
            except KeyboardInterrupt as stop:
                error = stop
        self._origins |= dict.fromkeys(written, list(dict.fromkeys([*inherited, *run.suspects()])))
        if isinstance(error, Exception):
            plt.close("all")
        if not isinstance(error, Exception) or not inherited:
            return error
        run.notes = {}
        run.set_aside = {note.name: _rests_on(note, error) for note in inherited}
        return None

    @contextmanager
    def _holding_errors_back(self) -> Iterator[None]:
        """Keeps errors from showing until `_after` has judged them. Warnings are dropped too."""
        shell = self._shell
        usual = shell.custom_exceptions, shell.CustomTB
        shell.set_custom_exc((Exception, KeyboardInterrupt), lambda *_, **__: [])
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                yield
        finally:
            shell.custom_exceptions, shell.CustomTB = usual


def _rests_on(note: CodeUsed, error: BaseException) -> str:
    """Earlier cells are not run again, so which of their results is unfit cannot be known."""
    start = f"This cell cannot be shown. It uses an earlier result of your `{note.name}`, which"
    again = "run this section's cells again from the top"
    if note.fault:
        return f"{start} fails its check. {note.fault} Mend it, then {again}."
    said = f"{type(error).__name__}: {str(error)[:200]}"
    return f"{start} passes its check, so {again}. Python says {said}"


def _execute_again(source: str) -> Exception | None:
    plt.close("all")
    clear_output(wait=True)
    tree, namespace = ast.parse(source), student_namespace()
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    try:
        exec(compile(tree, "<example>", "exec"), namespace)
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), "<example>", "eval"), namespace)
            if value is not None:
                display(value)
    except Exception as error:
        return error
    return None


def _variables(source: str) -> tuple[set[str], set[str]]:
    """The names that the cell takes from earlier ones, and those that it sets."""
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    written = names_in(tree, ast.Store) | {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return names_in(tree) - written - parameters, written


def _report(run: Run) -> None:
    for remark in run.remarks():
        html = f'<div class="whose-fault tex2jax_ignore mathjax_ignore" style="{REMARK_STYLE}">'
        display({"text/html": f"{html}{sentence_html(remark)}</div>", "text/plain": remark}, raw=True)
    if line := run.line():
        html = f'<small class="whose-code">{sentence_html(line)}</small>'
        display({"text/html": html, "text/plain": line}, raw=True)
    if printed := run.printed.text:
        more = "\n… and more." if len(printed) >= MAX_TEXT else ""
        print(f"Your code printed:\n{printed.rstrip()}{more}")
