"""A result that is the right one times a factor, or plus a shift, and what that amount is."""

from collections.abc import Iterable

import numpy as np

from grader.checks.relations.pair import Pair, Relation
from grader.checks.suite import Arguments, Spec


def scaled(spec: Spec, candidates: Iterable[Pair]) -> Relation | None:
    """Mostly the first pair rules a factor out, so the others need not have been worked out yet."""
    pairs, factors = [], []
    for pair in candidates:
        pairs.append(pair)
        if not pair.has_right_shape:
            return None
        if not pair.expected.any() and not pair.got.any():
            continue
        largest = np.abs(pair.expected).argmax()
        factor = pair.got.flat[largest] / (1.0 * pair.expected.flat[largest])
        if not np.isfinite(factor) or not factor or not pair.got_is(factor * pair.expected):
            return None
        factors.append((complex(factor), pair))
    if not _is_shared_within_cases(factors):
        return None
    first = factors[0][0]
    if all(abs(factor / first - 1) < 1e-4 for factor, _ in factors):
        if not _is_evidence(pairs):
            return None
        is_fraction = abs(first) < 0.9 and abs(1 / first - round((1 / first).real)) < 1e-3
        words = f"divided by {_short(1 / first)}" if is_fraction else f"times {_short(first)}"
        return Relation("scaled", f"is the right one {words}")
    sizes = [(factor, _sizes(spec, pair.arguments)) for factor, pair in factors]
    for name in sizes[0][1]:
        for power, words in {1: "times", -1: "divided by"}.items():
            for root, what in {1: f"`{name}`", 0.5: f"the square root of `{name}`"}.items():
                if all(
                    abs(factor / known.get(name, np.nan) ** (power * root) - 1) < 1e-4
                    for factor, known in sizes
                ):
                    return Relation("scaled", f"is the right one {words} {what}")
    if sum(len(np.unique(pair.expected[pair.expected != 0])) >= 2 for pair in pairs[1:]) >= 3:
        return Relation("scaled", "is the right one times a factor that depends on the input")
    return None


def _sizes(spec: Spec, arguments: Arguments) -> dict[str, float]:
    sizes: dict[str, float] = {}
    for name, value in zip(spec.parameters, arguments, strict=False):
        if isinstance(value, np.ndarray) and value.ndim:
            sizes |= {
                f"len({name})": len(value),
                f"{name}.size": value.size,
                f"{name}.shape[-1]": value.shape[-1],
            }
        elif isinstance(value, int | float):
            sizes[name] = value
    return {name: size for name, size in sizes.items() if size > 0}


def shifted(pairs: list[Pair]) -> Relation | None:
    shifts = []
    for pair in pairs:
        shifts.append(complex(pair.got.flat[0]) - complex(pair.expected.flat[0]))
        if not np.isfinite(shifts[-1]) or not pair.got_is(pair.expected + shifts[-1]):
            return None
    if not _is_shared_within_cases(list(zip(shifts, pairs, strict=True))):
        return None
    first = shifts[0]
    if all(abs(shift - first) < 1e-4 * abs(first) for shift in shifts) and _is_evidence(pairs):
        words = f"{_short(-first)} too small" if first.real < 0 else f"{_short(first)} too large"
        return Relation("shifted", f"is always {words}")
    if sum(len(np.unique(pair.expected)) >= 3 for pair in pairs[1:]) >= 3:
        return Relation("shifted", "is the right one plus an amount that depends on the input")
    return None


def _is_shared_within_cases(amounts: list[tuple[complex, Pair]]) -> bool:
    """The parts of one result must share their factor or shift."""
    by_case = {id(pair.arguments): amount for amount, pair in amounts}
    return all(abs(amount - by_case[id(pair.arguments)]) <= 1e-4 * abs(amount) for amount, pair in amounts)


def _is_evidence(pairs: list[Pair]) -> bool:
    """It takes two different expected values, since any number is some multiple of any other."""
    return len(np.unique(np.concatenate([pair.expected.ravel() for pair in pairs]))) >= 2


def _short(number: complex) -> str:
    return f"{number.real:.4g}" if abs(number.imag) < 1e-6 * abs(number) else f"{number:.4g}"
