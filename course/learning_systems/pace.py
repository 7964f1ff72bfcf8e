"""Chapter 2 as students saved it with version 0.1 imports this module in its set-up cell."""

from collections.abc import Callable
from typing import Any

from course.yours import yours


def affordable(name: str, calls: float, *arguments: Any) -> Callable[..., Any]:
    """`yours.name`, which itself hands a long job to the stand-in where the student's is too slow."""
    return getattr(yours, name)
