"""What a check says when some of several results are wrong."""

from typing import Any

from grader.checks.compare import difference
from grader.checks.suite import Arguments

TOLERANCE = 1e-5


def name_loss_part(arguments: Arguments, got: Any, expected: tuple[Any, ...]) -> str:
    return _which_are_right(("loss", "d_scores"), got, expected)


def name_layer_gradient(arguments: Arguments, got: Any, expected: tuple[Any, ...]) -> str:
    return _which_are_right(("dx", "dw", "db"), got, expected)


def _which_are_right(names: tuple[str, ...], got: Any, expected: tuple[Any, ...]) -> str:
    verdicts = [
        f"`{name}` is {'wrong' if difference(yours, wanted, TOLERANCE) else 'right'}"
        for name, yours, wanted in zip(names, got, expected, strict=True)
    ]
    return f"{', '.join(verdicts[:-1])}, and {verdicts[-1]}."
