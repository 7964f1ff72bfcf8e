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
from grader.checks.diagnosis.events import Event
from grader.checks.diagnosis.facts.flow import NO_ITERATIONS
from grader.checks.diagnosis.facts.watched_run import WatchedRun
from grader.checks.formatting import MAX_BRIEF_ENTRIES, brief
from grader.checks.suite import size_of
from grader.checks.syntax import names_in, nodes_in
from grader.checks.verdict import Fact

MOST_OPERANDS, MOST_ITEMS, MOST_ITERATIONS = 4, 6, 8
ABSENT = object()

Index = tuple[int, ...]


def provenance(run: WatchedRun, events: list[Event]) -> list[Fact]:
    own = [event for event in events if not event.depth]
    if not own or not isinstance(own[-1].statement, ast.Return):
        return []
    found: list[Fact] = []
    finders = [_way_out, _running_total, _end_of_loop]
    if run.spec.reveal and "accept" not in run.spec.hooks:
        finders = [_items, _first_wrong_entry, *finders]
    for finder in finders:
        if finder is not _end_of_loop or not found:
            with suppress(Exception):  # a strange value must not cost the card its trace
                found += finder(run, own)
    return found


def operands_to_show(statement: ast.stmt) -> Iterator[ast.AST]:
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


def _items(run: WatchedRun, events: list[Event]) -> Iterator[Fact]:
    """How a list differs from the expected one, taken as a whole."""
    got, expected = run.outcome.value, run.case.expected
    if not isinstance(got, list | tuple) or not isinstance(expected, list) or not got:
        return
    # Floats are right within a tolerance, so they cannot be counted as equal or not.
    parts = (part for item in [*got, *expected] for part in (item if isinstance(item, tuple) else [item]))
    if not all(isinstance(part, int | str) for part in parts):
        return
    lacking, extra = Counter(expected) - Counter(got), Counter(got) - Counter(expected)
    sentences = []
    if any(is_unchanged(given, got) for given in run.case.arguments):
        sentences.append("On this input your result is the same as the input.")
    if list(got) == expected[::-1] != expected:
        sentences.append("Here yours is the expected list in reverse order.")
    elif expected and (lacking + extra).total() <= MOST_ITEMS:
        for title, items in (("Missing from yours", lacking), ("Extra in yours", extra)):
            if items:
                sentences.append(f"{title}: {', '.join(f'`{brief(item)}`' for item in items.elements())}.")
    if sentences:
        yield Fact(" ".join(sentences), run.spec.name, "")
    yield from islice(_passed_over(run, events, [item for item in lacking if item not in got]), 1)


def _passed_over(run: WatchedRun, events: list[Event], missing: list[Any]) -> Iterator[Fact]:
    """The iterations in which the loop had a missing item, but an `if` kept it from being stored."""
    returned = names_in(events[-1].statement)
    stores = {
        event.statement
        for event in events
        if event.iterations and any(_writes(event, name) for name in returned)
    }
    for event in events:
        branch = event.statement
        if isinstance(branch, ast.If) and event.note == "False" and stores and stores <= {*branch.body}:
            match run.loops_round(branch):
                case [ast.For(ast.Name(name))] if not branch.orelse and event.state[name] in missing:
                    item = brief(event.state[name])
                    sentence = f"`{item}` is passed over, since this test is False{_when(run, event)}."
                    yield run.fact(sentence, branch)


def _first_wrong_entry(run: WatchedRun, events: list[Event]) -> Iterator[Fact]:
    """Which line made the first wrong entry of a list or an array that is built up step by step."""
    returned, got, expected = events[-1].statement.value, run.outcome.value, run.case.expected
    parts = [(returned, got, expected)]
    if isinstance(returned, ast.Tuple):
        parts = [*zip(returned.elts, got, expected, strict=True)]
    tolerance = run.spec.tolerance
    returned, got, expected = next(part for part in parts if difference(part[1], part[2], tolerance))
    place = _first_difference(got, expected, tolerance)
    value, right = _entry(got, place), _entry(expected, place)
    holders = [name for name in sorted(names_in(returned)) if _holds(events[-1].state.get(name), got)]
    # In a list that lacks items, an entry may be wrong only because an earlier one is missing.
    if not holders or len(got) < len(expected):
        return
    name = holders[0]
    writes = [event for event in events if _writes(event, name)]
    if not any(event.iterations or not isinstance(event.statement, ast.Assign) for event in writes):
        return
    wanted = "the expected result has no such entry" if right is ABSENT else f"`{brief(right)}` is expected"
    subject = f"On this input, entry {list(place)} of the result is `{brief(value)}`, where {wanted}."
    at = _last_change(events, name, place)
    if at is None or not (events[at].iterations or isinstance(events[at].statement, ast.Expr)):
        if at is None or events[at] is writes[0]:
            yield Fact(f"{subject} In `{name}` it has that value from the start.", run.spec.name, "")
        return
    has_moved_up = at > 0 and len(events[at].state[name]) < len(events[at - 1].state.get(name, ()))
    if _writes(events[at], name) and not has_moved_up:
        event = _source_of_copy(events[: at + 1], place[1:])
        yield run.fact(f"{subject} It gets that value from this line{_when(run, event)}.", event.statement)


def _first_difference(got: Any, expected: Any, tolerance: float) -> Index:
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


def _entry(value: Any, place: Index) -> Any:
    try:
        for index in place:
            value = value[index]
    except (LookupError, TypeError):
        return ABSENT
    return value.item() if isinstance(value, np.generic) else value


def _writes(event: Event, name: str) -> bool:
    match event.statement:
        case ast.Expr(ast.Call(ast.Attribute(target))) | ast.AugAssign(target):
            return name in names_in(target)
        case ast.Assign(targets) | ast.Delete(targets):
            return any(name in names_in(target) for target in targets)
    return False


def _last_change(events: list[Event], name: str, place: Index) -> int | None:
    final = _entry(events[-1].state.get(name), place)
    for at in reversed(range(len(events))):
        before = _entry(events[at - 1].state.get(name, ABSENT), place) if at else ABSENT
        if before is ABSENT or not is_unchanged(before, final):
            return at if at or _writes(events[0], name) else None
    return None


def _source_of_copy(events: list[Event], place: Index) -> Event:
    """A line that only stores a variable says less than the line that gave the variable its value."""
    match events[-1].statement:
        case ast.Expr(ast.Call(ast.Attribute(_, "append"), [ast.Name(name)])):
            pass
        case ast.Assign([ast.Subscript()], ast.Name(name)):
            place = ()
        case _:
            return events[-1]
    at = _last_change(events, name, place)
    is_known = (
        at is not None
        and _writes(events[at], name)
        and events[at].iterations[:1] == events[-1].iterations[:1]
    )
    return events[at] if at is not None and is_known else events[-1]


def _way_out(run: WatchedRun, events: list[Event]) -> Iterator[Fact]:
    """The tests that led to the `return`, or else one that never held."""
    tests = defaultdict(list)
    for event in events:
        if isinstance(event.statement, ast.If | ast.While):
            tests[event.statement].append(event)
    never = [
        statement
        for statement, seen in tests.items()
        if all(event.note == "False" for event in seen)
        and (len(seen) > 1 or isinstance(statement, ast.While))
    ]
    if len(nodes_in(run.function_of(events[-1].statement), ast.Return)) > 1:
        yield from _chosen_return(run, events, never)
    elif never:
        yield from _test_never_true(run, tests[never[0]])


def _chosen_return(run: WatchedRun, events: list[Event], never_true: list[Any]) -> Iterator[Fact]:
    last, before = events[-1], events[-2:][0]
    function = run.function_of(last.statement)
    sentences = [f"On this input the result comes from this `return`{_when(run, last)}."]
    if never_true:
        sentences.append(f"{run.quote(never_true[0].test)} was never true on the way there.")
    is_test = isinstance(before.statement, ast.If | ast.While)
    if is_test and before.statement not in never_true and before.iterations == last.iterations:
        test = run.quote(before.statement.test)
        sentences.append(f"Just before, {test} was {before.note}{_where(run, before)}.")
    if last.statement in function.body[:-1]:
        sentences.append("The lines below it can never run.")
    if len(sentences) > 1 or last.statement.end_lineno != function.end_lineno or last.iterations:
        yield run.fact(" ".join(sentences), last.statement)


def _test_never_true(run: WatchedRun, events: list[Event]) -> Iterator[Fact]:
    """`events` are all the times that the test was made."""
    statement, first = events[0].statement, _where(run, events[0])
    if isinstance(statement, ast.While):
        yield run.fact(f"{NO_ITERATIONS}: its test is False{first}.", statement)
    # A test against a fixed number mostly guards against a rare case.
    elif not any(isinstance(part, ast.Constant) for part in ast.iter_child_nodes(statement.test)):
        sentence = f"On this input this test is made {_times(len(events))} and is never true"
        yield run.fact(f"{sentence}. The first time it is False{first}.", statement)


def _end_of_loop(run: WatchedRun, events: list[Event]) -> Iterator[Fact]:
    """The `while` that ended just before the `return`."""
    if len(events) > 1 and isinstance((ending := events[-2]).statement, ast.While) and not ending.iterations:
        iterations = _times(sum(event.statement is ending.statement for event in events) - 1)
        sentence = f"On this input the loop runs {iterations}. Then its test is False{_where(run, ending)}."
        yield run.fact(sentence, ending.statement)


def _running_total(run: WatchedRun, events: list[Event]) -> Iterator[Fact]:
    """The successive values of a returned number that one line of a loop builds up."""
    if not isinstance(run.outcome.value, int | float):
        return
    for name in sorted(names_in(events[-1].statement)):
        steps = [event for event in events if event.iterations and name in event.variables]
        is_one_line = len({event.statement for event in steps}) == 1 and _writes(steps[0], name)
        if is_one_line and 1 < len(steps) <= MOST_ITERATIONS and np.isscalar(events[-1].state[name]):
            course = ", then ".join(brief(event.variables[name]) for event in steps)
            yield run.fact(f"On this input this line makes `{name}` {course}.", steps[0].statement)
            return


def _when(run: WatchedRun, event: Event) -> str:
    """The end of a sentence that names the loop's iteration, and the values that the line reads in it."""
    loops = [loop for loop in run.loops_round(event.statement) if isinstance(loop, ast.For)]
    names = [name for loop in loops for name in sorted(names_in(loop.target)) if name in event.state]
    iteration = ""
    if event.iterations and (len(event.iterations) == 1 or len(loops) < len(event.iterations)):
        iteration = (
            f", in iteration {event.iterations[0].number} of the {'outer ' * (len(event.iterations) > 1)}loop"
        )
    stored = names_in(event.statement, ast.Store)
    return iteration + _where(
        run, event, {f"`{name}`": event.state[name] for name in names if name not in stored}
    )


def _where(run: WatchedRun, event: Event, counters: dict[str, Any] | None = None) -> str:
    read = {
        run.quote(node): event.operands[node]
        for node in operands_to_show(event.statement)
        if node in event.operands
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
