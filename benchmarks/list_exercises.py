"""Beginners' exercises that declare no mistakes, hints or hooks, to measure what a check says unaided.

The first seven are the tasks of the Refactory data set (Hu et al., ASE 2019), so that its programs fit them.
"""

from typing import Any

import numpy as np

from grader.exercise import Exercise, exercise

Rng = np.random.Generator
Birthdays = tuple[tuple[str, str], ...]
MONTHS = ("May", "June", "July", "August")
BIRTHDAYS = (("May", "15"), ("May", "16"), ("June", "17"), ("July", "16"), ("June", "15"))
WORDS = ("the", "cat", "sat", "on", "a", "mat", "and", "slept")


def _numbers(rng: Rng, low: int, high: int, fewest: int = 4, most: int = 9) -> list[int]:
    return rng.integers(low, high, rng.integers(fewest, most)).tolist()


def _distinct(rng: Rng, count: int, low: int = -20, high: int = 40) -> list[int]:
    return rng.choice(np.arange(low, high), count, replace=False).tolist()


def _among(rng: Rng, offset: int, kind: type) -> tuple[int, Any]:
    seq = sorted(2 * number for number in _distinct(rng, int(rng.integers(2, 7))))
    return seq[rng.integers(len(seq))] - offset, kind(seq)


@exercise(
    points=1,
    example=(7, [1, 5, 10]),
    cases={
        "between two items": lambda rng: _among(rng, 1, list),
        "equal to an item": lambda rng: _among(rng, 0, tuple),
        "repeated items": lambda rng: (3, sorted([3, 3, *_numbers(rng, 0, 7, 1, 4)])),
        "beyond the ends": lambda rng: (int(rng.choice([-30, 99, 70])), sorted(_numbers(rng, -9, 20, 1, 6))),
        "empty": lambda rng: (int(rng.integers(-9, 9)), []),
    },
)
def search(x: int, seq: list[int]) -> int:
    """Return the first position at which x can go into the sorted list or tuple seq and keep it sorted."""
    return sum(item < x for item in seq)


def _birthdays(rng: Rng, part: int, count: int) -> tuple[str, Birthdays]:
    """A month (part 0) or a day (part 1) that occurs `count` times."""
    dates = [(month, str(day)) for month in MONTHS for day in range(14, 18)]
    wanted = dates[rng.integers(len(dates))][part]
    dates = [dates[index] for index in rng.permutation(len(dates))]
    chosen = [date for date in dates if date[part] == wanted][:count]
    chosen += [date for date in dates if date[part] != wanted][: rng.integers(1, 6)]
    return wanted, tuple(chosen[index] for index in rng.permutation(len(chosen)))


def _counts(part: int) -> dict[str, Any]:
    names = ("never", "once", "twice", "three times")
    return {name: lambda rng, count=count: _birthdays(rng, part, count) for count, name in enumerate(names)}


@exercise(points=1, example=("17", BIRTHDAYS), cases=_counts(1))
def unique_day(day: str, possible_birthdays: Birthdays) -> bool:
    """Return whether exactly one of the (month, day) pairs has this day."""
    return [date[1] for date in possible_birthdays].count(day) == 1


@exercise(points=1, example=("July", BIRTHDAYS), cases=_counts(0))
def unique_month(month: str, possible_birthdays: Birthdays) -> bool:
    """Return whether exactly one of the (month, day) pairs has this month."""
    return [date[0] for date in possible_birthdays].count(month) == 1


@exercise(points=1, example=("June", BIRTHDAYS), cases=_counts(0))
def contains_unique_day(month: str, possible_birthdays: Birthdays) -> bool:
    """Return whether this month has a day that occurs in no other of the (month, day) pairs."""
    days = [date[1] for date in possible_birthdays]
    return any(own == month and days.count(day) == 1 for own, day in possible_birthdays)


@exercise(
    points=1,
    example=([5, 2, 1, 2, 3],),
    cases={
        "many repeats": lambda rng: (_numbers(rng, 1, 4),),
        "a few repeats": lambda rng: (_numbers(rng, 0, 9, 6),),
        "no repeats": lambda rng: (_distinct(rng, 4),),
        "short": lambda rng: (_numbers(rng, 0, 9, 0, 2),),
    },
    may_change=("lst",),
)
def remove_extras(lst: list[int]) -> list[int]:
    """Return a list of the items of lst in their order, with only the first occurrence of each."""
    return list(dict.fromkeys(lst))


def _people(rng: Rng, count: int) -> tuple[list[tuple[str, int]]]:
    return ([(str(rng.choice(["F", "M"])), age) for age in _distinct(rng, count, 1, 90)],)


@exercise(
    points=1,
    example=([("M", 23), ("F", 19), ("M", 30)],),
    cases={
        "a few": lambda rng: _people(rng, 4),
        "many": lambda rng: _people(rng, 7),
        "short": lambda rng: _people(rng, int(rng.integers(3))),
    },
    may_change=("lst",),
)
def sort_age(lst: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """Return a list of these (gender, age) pairs, the oldest first. No two have the same age."""
    return sorted(lst, key=lambda person: -person[1])


@exercise(
    points=1,
    example=([4, 9, 2, 7, 5], 3),
    cases={
        "distinct": lambda rng: (_distinct(rng, 7), int(rng.integers(1, 6))),
        "repeats": lambda rng: (_numbers(rng, 1, 5, 6), int(rng.integers(3, 6))),
        "all": lambda rng: (_distinct(rng, 4), 4),
        "none": lambda rng: (_numbers(rng, 1, 9), 0),
    },
    may_change=("lst",),
)
def top_k(lst: list[int], k: int) -> list[int]:
    """Return a list of the k greatest numbers of lst, the greatest first. Repeats count."""
    return sorted(lst, reverse=True)[:k]


@exercise(
    points=1,
    example=([3, 1, 4, 1, 5],),
    cases={"positive": lambda rng: (_numbers(rng, 1, 20),), "negative": lambda rng: (_numbers(rng, -20, 0),)},
)
def running_maximum(numbers: list[int]) -> list[int]:
    """Return a new list whose item i is the greatest of the numbers up to and including position i."""
    return [max(numbers[: end + 1]) for end in range(len(numbers))]


@exercise(
    points=1,
    example=([1, 1, 2, 2, 2, 1],),
    cases={
        "runs": lambda rng: (_numbers(rng, 0, 2, 6, 12),),
        "a run at the end": lambda rng: ([*_numbers(rng, 0, 5, 2, 4), *[7] * int(rng.integers(4, 7))],),
        "short": lambda rng: (_numbers(rng, 0, 9, 0, 2),),
    },
)
def longest_run(items: list[int]) -> int:
    """Return the greatest number of equal items that stand next to each other, or 0 for an empty list."""
    ends = [(start, end) for end in range(len(items) + 1) for start in range(end)]
    return max((end - start for start, end in ends if len(set(items[start:end])) == 1), default=0)


@exercise(
    points=1,
    example=("The cat and the mat",),
    cases={
        "small letters": lambda rng: (" ".join(rng.choice(WORDS, 7)),),
        "capitals": lambda rng: (" ".join(rng.choice([*WORDS[:3], "The", "CAT"], 7)),),
    },
)
def count_words(text: str) -> dict[str, int]:
    """Return a dict from each word of the text, in small letters, to its count in any letter case."""
    words = text.lower().split()
    return {word: words.count(word) for word in words}


@exercise(
    points=1,
    example=([[1, 2, 3], [4, 5, 6]],),
    cases={
        "wide": lambda rng: (rng.integers(-9, 10, (2, 4)).tolist(),),
        "tall": lambda rng: (rng.integers(-9, 10, (5, 3)).tolist(),),
        "square": lambda rng: (rng.integers(-9, 10, (3, 3)).tolist(),),
    },
)
def column_means(rows: list[list[int]]) -> list[float]:
    """Return a list with the mean of each column of a table, which is given as a list of its rows."""
    columns = list(zip(*rows, strict=True))
    return [sum(column) / len(rows) for column in columns]


EXERCISES = {name: declared for name, declared in globals().items() if isinstance(declared, Exercise)}
