"""The plain facts of Python and NumPy that a failing run bears out.

A finder is a function that returns a sentence about what it has seen, or None. It never says what the student
meant. It reports only what right answers hardly ever do, and `tests/checks/test_facts.py` tests that.
"""

import ast
from collections.abc import Callable, Iterable
from typing import Any

from grader.checks.diagnosis.facts import arrays, errors, flow, language
from grader.checks.diagnosis.facts.watched_run import WatchedRun
from grader.checks.suite import Outcome

OF_OPERATIONS = (*arrays.FINDERS, *language.FINDERS, flow.right_before_the_end, flow.taken_again)
OPERATIONS = (ast.BinOp, ast.BoolOp, ast.Call, ast.Compare, ast.Subscript)


def about_value(run: WatchedRun, node: ast.expr, value: Any) -> None:
    if isinstance(node, OPERATIONS):
        _ask(OF_OPERATIONS, run, node, value)
    elif isinstance(node, ast.Name):
        _ask([flow.leftover_of_loop, flow.item_as_index], run, node)
    elif isinstance(node, ast.Attribute):
        _ask([language.not_called], run, node, value)
    match statement := run.parents[node]:
        case ast.Assign(value=stored) | ast.AugAssign(value=stored) if stored is node:
            _ask([*arrays.OF_ASSIGNMENTS, flow.overwritten, flow.loop_variable_set], run, statement, value)
        case ast.Expr():
            _ask([language.discarded], run, node, value)
        case ast.Return():
            _ask([flow.return_in_first_iteration], run, statement)
        case ast.If():
            _ask([flow.record_never_moves], run, statement)


def about_statement(run: WatchedRun, statement: ast.stmt) -> None:
    _ask([language.changed_input, language.two_names, language.half_a_swap], run, statement)


def about_iteration(run: WatchedRun, loop: ast.For | ast.While, iteration: int) -> None:
    _ask(
        [flow.list_changes_under_loop, flow.stale_range, flow.carried_over, flow.stuck], run, loop, iteration
    )


def about_end_of_loop(run: WatchedRun, loop: ast.For, iterations: int, depth: int) -> None:
    if not iterations and not depth:
        _ask([flow.no_iterations], run, loop)
    flow.note_end_of_loop(run, loop)
    _ask([flow.list_changes_under_loop], run, loop, None)


def about_end_of_function(run: WatchedRun, function: ast.FunctionDef) -> None:
    _ask([flow.no_return], run, function)


def about_error(run: WatchedRun, statement: ast.stmt, outcome: Outcome) -> None:
    _ask([errors.never_set], run, statement, outcome)
    if run.last_evaluated:
        _ask([errors.operands], run, run.last_evaluated, outcome)


def _ask(finders: Iterable[Callable[..., str | None]], run: WatchedRun, node: ast.AST, *more: Any) -> None:
    for finder in finders:
        if finder not in run.facts and (sentence := finder(run, node, *more)):
            run.facts[finder] = run.fact(sentence, node)
