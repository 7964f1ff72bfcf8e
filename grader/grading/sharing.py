"""Spreads the grader's own work, such as reading and drawing, over the cores."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from grader.grading.pools import local_pool

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def in_processes(jobs: int, function: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """The function's result for each item, in any order. No process is started where one would do it all."""
    if (size := min(jobs, len(items))) < 2:
        return list(map(function, items))
    with local_pool(size) as pool:
        return [outcome for _, outcome in pool.completed(function, items, lambda item: item)]
