"""The plain facts of Python and NumPy that a failing run bears out.

A finder gives a sentence about what it has seen, or None. It never says what the student meant. Each keeps
to what right answers hardly ever do, which `tests/checks/test_facts.py` holds it to.
"""

import ast
from collections.abc import Callable, Iterable
from typing import Any

from grader.checks.diagnosis.facts import arrays, errors, flow, language
from grader.checks.diagnosis.facts.scene import Scene
from grader.checks.suite import Outcome

OF_OPERATIONS = (*arrays.FINDERS, *language.FINDERS, flow.right_before_the_end, flow.taken_again)
OPERATIONS = (ast.BinOp, ast.BoolOp, ast.Call, ast.Compare, ast.Subscript)


def about_value(scene: Scene, node: ast.expr, value: Any) -> None:
    if isinstance(node, OPERATIONS):
        _ask(OF_OPERATIONS, scene, node, value)
    elif isinstance(node, ast.Name):
        _ask([flow.leftover_of_loop, flow.item_as_index], scene, node)
    elif isinstance(node, ast.Attribute):
        _ask([language.not_called], scene, node, value)
    match statement := scene.parents[node]:
        case ast.Assign(value=stored) | ast.AugAssign(value=stored) if stored is node:
            _ask([*arrays.OF_ASSIGNMENTS, flow.overwritten, flow.loop_variable_set], scene, statement, value)
        case ast.Expr():
            _ask([language.discarded], scene, node, value)
        case ast.Return():
            _ask([flow.return_in_first_turn], scene, statement)
        case ast.If():
            _ask([flow.record_never_moves], scene, statement)


def about_statement(scene: Scene, statement: ast.stmt) -> None:
    _ask([language.changed_input, language.two_names, language.half_a_swap], scene, statement)


def about_turn(scene: Scene, loop: ast.For | ast.While, turn: int) -> None:
    _ask([flow.list_changes_under_loop, flow.stale_range, flow.carried_over, flow.stuck], scene, loop, turn)


def about_end_of_loop(scene: Scene, loop: ast.For, turns: int, depth: int) -> None:
    if not turns and not depth:
        _ask([flow.no_turns], scene, loop)
    flow.note_end_of_loop(scene, loop)
    _ask([flow.list_changes_under_loop], scene, loop, None)


def about_end_of_function(scene: Scene, function: ast.FunctionDef) -> None:
    _ask([flow.no_return], scene, function)


def about_error(scene: Scene, statement: ast.stmt, outcome: Outcome) -> None:
    _ask([errors.never_set], scene, statement, outcome)
    if scene.latest:
        _ask([errors.operands], scene, scene.latest, outcome)


def _ask(finders: Iterable[Callable[..., str | None]], scene: Scene, node: ast.AST, *more: Any) -> None:
    for finder in finders:
        if finder not in scene.facts and (sentence := finder(scene, node, *more)):
            scene.facts[finder] = scene.fact(sentence, node)
