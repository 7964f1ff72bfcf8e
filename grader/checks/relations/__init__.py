"""Names the way in which a wrong result follows from the right one, if the same way holds on every case."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from grader.checks import values
from grader.checks.compare import as_numbers, difference, is_sequence
from grader.checks.entries import flattened
from grader.checks.relations.amounts import scaled, shifted
from grader.checks.relations.fixed import EXACT, LOOSE, UNDER_A_FACTOR
from grader.checks.relations.pair import Pair, Relation
from grader.checks.suite import Arguments, Spec

# Right numbers in a slightly wrong form, or a slip in rounding. Other relations earn nothing by default.
DEFAULT_SHARES = dict.fromkeys(
    ("type", "transposed", "reshaped", "order", "wrapped", "rounded", "level"), 0.5
)
RELATION_NAMES = {name for name, _, _ in EXACT + LOOSE} | {"wrapped", "scaled", "shifted", "joined"}


@np.errstate(all="ignore")
def find_relation(
    spec: Spec, inputs: Sequence[Arguments], results: Sequence[Any], expected: Sequence[Any]
) -> Relation | None:
    parts = _paired_parts(spec, inputs, results, expected)
    relation = _between_parts(spec, parts) if parts else None
    return relation or _between_wholes(spec, inputs, results, expected)


def _leaves(got: Any, expected: Any, label: str) -> Iterator[tuple[str, Any, Any]]:
    """Each array or number of a result, with its label and the expected one.

    The items of a list share a label, since their number varies from case to case.
    """
    if isinstance(expected, dict) and isinstance(got, dict) and got.keys() == expected.keys():
        for key in expected:
            yield from _leaves(got[key], expected[key], f"{label}[{key!r}]")
    elif isinstance(expected, list | tuple) and is_sequence(got) and len(got) == len(expected):
        if isinstance(expected, list) and all(isinstance(part, int | float) for part in expected):
            yield label, got, expected
            return
        for index, part in enumerate(expected):
            yield from _leaves(got[index], part, f"{label}[{index if isinstance(expected, tuple) else 'i'}]")
    else:
        yield label, got, None if isinstance(expected, tuple) else expected


def _paired_parts(
    spec: Spec, inputs: Sequence[Arguments], results: Sequence[Any], expected: Sequence[Any]
) -> dict[str, list[Pair]] | None:
    parts: dict[str, list[Pair]] = {}
    for arguments, result, right in zip(inputs, results, expected, strict=True):
        for label, yours, wanted in _leaves(result, right, "result"):
            got, numbers = as_numbers(yours), as_numbers(wanted)
            if got is None or numbers is None or bool(numbers.size) != bool(got.size):
                return None
            got = got.astype(np.result_type(got, np.int64))  # so that no arithmetic on it wraps round
            got = got.reshape(()) if got.size == 1 and not numbers.ndim else got
            if numbers.size:
                parts.setdefault(label, []).append(Pair(got, numbers, arguments, spec.tolerance))
    return parts


def _between_parts(spec: Spec, parts: dict[str, list[Pair]]) -> Relation | None:
    """A relation that holds for all parts of the result, or for the only part that is wrong."""
    wrong = {label: pairs for label, pairs in parts.items() if not all(p.is_right for p in pairs)}
    subject = "The result" if len(wrong) in (0, len(parts)) else f"`{next(iter(wrong))}`"
    if 1 < len(wrong) < len(parts):
        return None
    # The pair likeliest to refute a relation goes first.
    pairs = [pair for part in (wrong or parts).values() for pair in part]
    pairs.insert(0, next((pair for pair in pairs if not pair.is_right), pairs[0]))
    if found := _among_pairs(spec, pairs):
        return Relation(found.name, f"{subject} {found.message}.")
    if not pairs[0].has_right_shape and all(
        pair.got.squeeze().shape == pair.expected.squeeze().shape for pair in pairs
    ):
        reshaped = [pair._replace(got=pair.got.reshape(pair.expected.shape)) for pair in pairs]
        if found := _among_pairs(spec, reshaped):
            return Relation(found.name, f"{subject} has the wrong shape, and {found.message}.")
    return None


def _among_pairs(spec: Spec, pairs: list[Pair]) -> Relation | None:
    # An answer that always gives the same has not computed anything to relate.
    if len(pairs) > 1 and not np.ptp(np.concatenate([pair.got.real.ravel() for pair in pairs])):
        return None
    for name, words, holds in EXACT:
        if all(map(holds, pairs)):
            return Relation(name, words)
    if all(pair.has_right_shape for pair in pairs) and (found := scaled(spec, pairs) or shifted(pairs)):
        return found
    for name, words, holds in LOOSE:
        if all(map(holds, pairs)) and any(_is_varied(pair, name) for pair in pairs if not pair.is_right):
            return Relation(name, words)
    return _changed_and_scaled(spec, pairs)


def _changed_and_scaled(spec: Spec, pairs: list[Pair]) -> Relation | None:
    if not all(pair.expected.ndim for pair in pairs) or not any(_is_varied(pair, "scaled") for pair in pairs):
        return None
    for words, change in UNDER_A_FACTOR.items():
        if found := scaled(spec, (pair._replace(expected=change(pair.expected)) for pair in pairs)):
            return Relation("scaled", f"{words}, and apart from that {found.message}")
    return None


def _is_varied(pair: Pair, relation: str) -> bool:
    got = pair.got[1:-1, 1:-1] if relation == "border" else pair.got
    return min(len(np.unique(got)), len(np.unique(pair.expected))) >= 4


def _between_wholes(
    spec: Spec, inputs: Sequence[Arguments], results: Sequence[Any], expected: Sequence[Any]
) -> Relation | None:
    """The right parts, but ordered, grouped or wrapped in another way."""
    if not all(isinstance(result, list | tuple | dict) and result for result in results):
        return _joined(spec, results, expected)

    def is_right(changed: list[Any]) -> bool:
        for arguments, result, right in zip(inputs, changed, expected, strict=True):
            parts = _paired_parts(spec, [arguments], [result], [right])
            if parts is None or not all(p.is_right for pairs in parts.values() for p in pairs):
                return False
        return True

    if any(isinstance(result, dict) for result in results):
        parts = [tuple(result.values()) if isinstance(result, dict) else None for result in results]
        is_tuple = all(isinstance(right, tuple) for right in expected) and is_right(parts)
        return Relation("wrapped", "The result has the right parts, but in a dict.") if is_tuple else None
    if all(isinstance(right, list | tuple) for right in expected):
        is_nested = all(isinstance(part, list | tuple) for result in results for part in result)
        if is_nested and is_right([list(zip(*result, strict=False)) for result in results]):
            return Relation("order", "The result has the right parts, grouped the other way: see `zip`.")
        if is_right([result[::-1] for result in results]):
            return Relation("order", "The result has the right parts, in the other order.")
        if is_right([[part[::-1] if type(part) is tuple else part for part in result] for result in results]):
            return Relation("order", "Each item of the result has the right parts, in the other order.")
    # A long list of guesses would hold the right one by chance.
    if all(isinstance(result, tuple) and len(result) <= 3 for result in results):
        for index in range(min(map(len, results))):
            if is_right([result[index] for result in results]) and _differ(expected):
                return Relation("wrapped", f"`result[{index}]` is right. Return that part alone.")
    if is_right([result[-1] for result in results]) and _differ(expected):
        return Relation("unreduced", "`result[-1]` is right. Return that item alone.")
    return None


def _joined(spec: Spec, results: Sequence[Any], expected: Sequence[Any]) -> Relation | None:
    for result, right in zip(results, expected, strict=True):
        got, wanted = flattened(result), flattened(right)
        if not isinstance(right, tuple | list) or got is None or wanted is None:
            return None
        if difference(np.sort(got), np.sort(wanted), spec.tolerance):
            return None
    return Relation("joined", "The result has the right numbers, but its parts are joined into one array.")


def _differ(expected: Sequence[Any]) -> bool:
    return len({values.dumps(right) for right in expected}) > 1
