"""Labels, numbers, vectors and tables as they stand in a question."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

# The labels of three or four things that a question asks to choose from.
ABC, ABCD = ("A", "B", "C"), ("A", "B", "C", "D")


def number(value: float, decimals: int = 4) -> str:
    """Without trailing zeros, and never as -0."""
    return np.format_float_positional(round(float(value), decimals) + 0.0, trim="-")


def factor(value: float) -> str:
    """In brackets if it is negative, as after a sign."""
    return f"({number(value)})" if value < 0 else number(value)


def vector(values: ArrayLike) -> str:
    return "(" + r",\ ".join(f"{{{number(value)}}}" for value in np.ravel(values)) + ")"


def matrix(rows: ArrayLike) -> str:
    body = r" \\ ".join(" & ".join(map(number, row)) for row in np.atleast_2d(np.asarray(rows)))
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"


def terms(values: ArrayLike) -> str:
    """A sum written out, as 3 - 1 + 2."""
    return " + ".join(map(number, np.ravel(values))).replace("+ -", "- ")


def table(rows: Mapping[str, ArrayLike]) -> str:
    """Markdown, with each key at the head of its row."""
    lines = [[title, *(_cell(value) for value in np.ravel(row).tolist())] for title, row in rows.items()]
    lines.insert(1, ["---", *["--:"] * (len(lines[0]) - 1)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: float | str) -> str:
    return value if isinstance(value, str) else number(value).replace("-", "−")
