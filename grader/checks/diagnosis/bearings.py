"""Where the wrong result came from in the watched run, for an answer whose fault is not known.

These sentences report values and the lines that made them. None says that a line is at fault.
"""

import ast
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from grader.checks.calling import is_unchanged
from grader.checks.compare import as_numbers, difference, wrong_entries
from grader.checks.diagnosis.facts.scene import Scene
from grader.checks.diagnosis.rows import Row
from grader.checks.formatting import MAX_BRIEF_ENTRIES, brief
from grader.checks.suite import size_of
from grader.checks.syntax import names_in
from grader.checks.verdict import Fact

MOST_OPERANDS, MOST_ITEMS, MOST_TURNS = 4, 6, 8
ABSENT = object()

Place = tuple[int, ...]


def bearings(scene: Scene, rows: list[Row]) -> list[Fact]:
    own = [row for row in rows if not row.depth]
    if not own or not isinstance(own[-1].statement, ast.Return):
        return []
    found: list[Fact] = []
    finders = [_way_out, _running_total, _end_of_loop]
    if scene.spec.reveal and "accept" not in scene.spec.hooks:
        finders = [_items, _first_wrong_entry, *finders]
    for finder in finders:
        if finder is not _end_of_loop or not found:
            with suppress(Exception):  # a strange value must not cost the card its trace
                found += finder(scene, own)
    return found


def telling_operands(statement: ast.stmt) -> Iterator[ast.AST]:
    """The parts of a statement's own line whose values a reader would ask for, the outermost first."""
    waiting: deque[ast.AST] = deque([statement])
    while waiting:
        node = waiting.popleft()
        if isinstance(node, ast.Name | ast.Subscript | ast.Call):
            yield node
        match node:
            case ast.Call(ast.Name("len")) | ast.Subscript() | ast.Lambda() | ast.Attribute():
                pass
            case ast.Call(ast.Attribute(owner, method), arguments) if method != "append":
                waiting += [owner, *arguments]
            case ast.Call(_, arguments):
                waiting += arguments
            case ast.ListComp(_, loops) | ast.GeneratorExp(_, loops) | ast.SetComp(_, loops):
                waiting.append(loops[0].iter)
            case _:
                waiting += [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def _items(scene: Scene, rows: list[Row]) -> Iterator[Fact]:
    """How a list differs from the expected one, taken as a whole."""
    got, expected = scene.outcome.value, scene.case.expected
    if not isinstance(got, list | tuple) or not isinstance(expected, list) or not got:
        return
    # Floats are right within a tolerance, so they cannot be counted as equal or not.
    parts = (part for item in [*got, *expected] for part in (item if isinstance(item, tuple) else [item]))
    if not all(isinstance(part, int | str) for part in parts):
        return
    lacking, extra = Counter(expected) - Counter(got), Counter(got) - Counter(expected)
    sentences = []
    if any(is_unchanged(given, got) for given in scene.case.arguments):
        sentences.append("On this input your result is the same as the input.")
    if list(got) == expected[::-1] != expected:
        sentences.append("Here yours is the expected list in reverse order.")
    elif expected and (lacking + extra).total() <= MOST_ITEMS:
        for title, items in (("Missing from yours", lacking), ("Extra in yours", extra)):
            if items:
                sentences.append(f"{title}: {', '.join(f'`{brief(item)}`' for item in items.elements())}.")
    if sentences:
        yield Fact(" ".join(sentences), scene.spec.name, "")
    yield from islice(_passed_over(scene, rows, [item for item in lacking if item not in got]), 1)


def _passed_over(scene: Scene, rows: list[Row], missing: list[Any]) -> Iterator[Fact]:
    """The turns in which the loop held a missing item, and the test before the only storing line failed."""
    returned = names_in(rows[-1].statement)
    stores = {row.statement for row in rows if row.turns and any(_writes(row, name) for name in returned)}
    for row in rows:
        branch = row.statement
        if isinstance(branch, ast.If) and row.note == "False" and stores and stores <= {*branch.body}:
            match scene.loops_round(branch):
                case [ast.For(ast.Name(name))] if not branch.orelse and row.state[name] in missing:
                    item = brief(row.state[name])
                    sentence = f"`{item}` is passed over, since this test is False{_when(scene, row)}."
                    yield scene.fact(sentence, branch)


def _first_wrong_entry(scene: Scene, rows: list[Row]) -> Iterator[Fact]:
    """Of a list or an array that is built up step by step."""
    returned, got, expected = rows[-1].statement.value, scene.outcome.value, scene.case.expected
    parts = [(returned, got, expected)]
    if isinstance(returned, ast.Tuple):
        parts = [*zip(returned.elts, got, expected, strict=True)]
    tolerance = scene.spec.tolerance
    returned, got, expected = next(part for part in parts if difference(part[1], part[2], tolerance))
    place = _first_difference(got, expected, tolerance)
    value, right = _entry(got, place), _entry(expected, place)
    holders = [name for name in sorted(names_in(returned)) if _holds(rows[-1].state.get(name), got)]
    # In a list that lacks items, an entry may be wrong only because an earlier one is missing.
    if not holders or len(got) < len(expected):
        return
    name = holders[0]
    writes = [row for row in rows if _writes(row, name)]
    if not any(row.turns or not isinstance(row.statement, ast.Assign) for row in writes):
        return
    wanted = "the expected result has no such entry" if right is ABSENT else f"`{brief(right)}` is expected"
    subject = f"On this input, entry {list(place)} of the result is `{brief(value)}`, where {wanted}."
    at = _last_change(rows, name, place)
    if at is None or not (rows[at].turns or isinstance(rows[at].statement, ast.Expr)):
        if at is None or rows[at] is writes[0]:
            yield Fact(f"{subject} In `{name}` it has that value from the start.", scene.spec.name, "")
        return
    has_moved_up = at > 0 and len(rows[at].state[name]) < len(rows[at - 1].state.get(name, ()))
    if _writes(rows[at], name) and not has_moved_up:
        row = _source_of_copy(rows[: at + 1], place[1:])
        yield scene.fact(f"{subject} It gets that value from this line{_when(scene, row)}.", row.statement)


def _first_difference(got: Any, expected: Any, tolerance: float) -> Place:
    if isinstance(expected, np.ndarray):
        numbers = as_numbers(got)
        assert numbers is not None and numbers.shape == expected.shape and expected.ndim
        return tuple(np.argwhere(wrong_entries(numbers, expected, tolerance))[0].tolist())
    pairs = enumerate(zip_longest(got, expected, fillvalue=ABSENT))
    return (next(at for at, (a, b) in pairs if a is ABSENT or b is ABSENT or difference(a, b, tolerance)),)


def _holds(variable: Any, result: Any) -> bool:
    if isinstance(result, np.ndarray):
        return isinstance(variable, list | np.ndarray) and np.array_equal(variable, result)
    return isinstance(variable, list | tuple) and is_unchanged(list(variable[: len(result)]), list(result))


def _entry(value: Any, place: Place) -> Any:
    try:
        for index in place:
            value = value[index]
    except (LookupError, TypeError):
        return ABSENT
    return value.item() if isinstance(value, np.generic) else value


def _writes(row: Row, name: str) -> bool:
    match row.statement:
        case ast.Expr(ast.Call(ast.Attribute(target))) | ast.AugAssign(target):
            return name in names_in(target)
        case ast.Assign(targets) | ast.Delete(targets):
            return any(name in names_in(target) for target in targets)
    return False


def _last_change(rows: list[Row], name: str, place: Place) -> int | None:
    final = _entry(rows[-1].state.get(name), place)
    for at in reversed(range(len(rows))):
        before = _entry(rows[at - 1].state.get(name, ABSENT), place) if at else ABSENT
        if before is ABSENT or not is_unchanged(before, final):
            return at if at or _writes(rows[0], name) else None
    return None


def _source_of_copy(rows: list[Row], place: Place) -> Row:
    """A line that only stores a variable says less than the line that gave the variable its value."""
    match rows[-1].statement:
        case ast.Expr(ast.Call(ast.Attribute(_, "append"), [ast.Name(name)])):
            pass
        case ast.Assign([ast.Subscript()], ast.Name(name)):
            place = ()
        case _:
            return rows[-1]
    at = _last_change(rows, name, place)
    is_known = at is not None and _writes(rows[at], name) and rows[at].turns[:1] == rows[-1].turns[:1]
    return rows[at] if at is not None and is_known else rows[-1]


def _way_out(scene: Scene, rows: list[Row]) -> Iterator[Fact]:
    """The tests that led to the `return`, or else one that never held."""
    last, tests = rows[-1], defaultdict(list)
    for row in rows:
        if isinstance(row.statement, ast.If | ast.While):
            tests[row.statement].append(row)
    never = [
        (statement, len(seen))
        for statement, seen in tests.items()
        if all(row.note == "False" for row in seen) and (len(seen) > 1 or isinstance(statement, ast.While))
    ]
    function = scene.function_of(last.statement)
    if sum(isinstance(node, ast.Return) for node in ast.walk(function)) > 1:
        sentences = [f"On this input the result comes from this `return`{_when(scene, last)}."]
        if never:
            sentences.append(f"{scene.code(never[0][0].test)} was never true on the way there.")
        before = rows[-2] if len(rows) > 1 else last
        if before.statement in tests and before.statement not in dict(never) and before.turns == last.turns:
            test = scene.code(before.statement.test)
            sentences.append(f"Just before, {test} was {before.note}{_where(scene, before)}.")
        if last.statement in function.body[:-1]:
            sentences.append("The lines below it can never run.")
        if len(sentences) > 1 or last.statement.end_lineno != function.end_lineno or last.turns:
            yield scene.fact(" ".join(sentences), last.statement)
        return
    for statement, count in never[:1]:
        first = _where(scene, tests[statement][0])
        if isinstance(statement, ast.While):
            yield scene.fact(f"On this input the loop has no turns: its test is False{first}.", statement)
        # A test against a fixed number mostly guards against a rare case.
        elif not any(isinstance(part, ast.Constant) for part in ast.iter_child_nodes(statement.test)):
            sentence = f"On this input this test is made {_times(count)} and is never true"
            yield scene.fact(f"{sentence}. The first time it is False{first}.", statement)


def _end_of_loop(scene: Scene, rows: list[Row]) -> Iterator[Fact]:
    """The `while` that ended just before the `return`."""
    if len(rows) > 1 and isinstance((ending := rows[-2]).statement, ast.While) and not ending.turns:
        turns = _times(sum(row.statement is ending.statement for row in rows) - 1)
        sentence = f"On this input the loop runs {turns}. Then its test is False{_where(scene, ending)}."
        yield scene.fact(sentence, ending.statement)


def _running_total(scene: Scene, rows: list[Row]) -> Iterator[Fact]:
    """The course of a returned number that one line of a loop builds up."""
    if not isinstance(scene.outcome.value, int | float):
        return
    for name in sorted(names_in(rows[-1].statement)):
        steps = [row for row in rows if row.turns and name in row.variables]
        is_one_line = len({row.statement for row in steps}) == 1 and _writes(steps[0], name)
        if is_one_line and 1 < len(steps) <= MOST_TURNS and np.isscalar(rows[-1].state[name]):
            course = ", then ".join(brief(row.variables[name]) for row in steps)
            yield scene.fact(f"On this input this line makes `{name}` {course}.", steps[0].statement)
            return


def _when(scene: Scene, row: Row) -> str:
    """The turn, by the loops' own variables where they have any, and the values that the line reads."""
    loops = [loop for loop in scene.loops_round(row.statement) if isinstance(loop, ast.For)]
    names = [name for loop in loops for name in sorted(names_in(loop.target)) if name in row.state]
    turn = ""
    if row.turns and (len(row.turns) == 1 or len(loops) < len(row.turns)):
        turn = f", in turn {row.turns[0].number} of the {'outer ' * (len(row.turns) > 1)}loop"
    stored = names_in(row.statement, ast.Store)
    return turn + _where(scene, row, {f"`{name}`": row.state[name] for name in names if name not in stored})


def _where(scene: Scene, row: Row, counters: dict[str, Any] | None = None) -> str:
    read = {
        scene.code(node): row.operands[node]
        for node in telling_operands(row.statement)
        if node in row.operands
    }
    shown = {**(counters or {}), **dict([*read.items()][:MOST_OPERANDS])}
    parts = [
        f"{code} is `{brief(value)}`"
        if size_of(value) <= MAX_BRIEF_ENTRIES
        else f"{code} has the shape {value.shape}"
        for code, value in shown.items()
        if size_of(value) <= MAX_BRIEF_ENTRIES or isinstance(value, np.ndarray)
    ]
    return f", where {', '.join(parts)}" if parts else ""


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
