"""Chooses an exam's questions, and draws their numbers."""

import hashlib
import random
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from itertools import islice

from grader.problem import bank
from grader.problem.short import Posed, ShortQuestion

# A question has no more variants once this many draws in a row have repeated earlier ones.
MAX_REPEATS = 200


def named(questions: Sequence[ShortQuestion], names: Sequence[str]) -> list[ShortQuestion]:
    by_name = {question.name: question for question in questions}
    for name in set(names) - by_name.keys():
        guesses = get_close_matches(name, by_name, n=1)
        advice = f"Did you mean {guesses[0]}?" if guesses else "--list shows them."
        raise ValueError(f"There is no question called {name}. {advice}")
    return [by_name[name] for name in dict.fromkeys(names)]


def fill(
    required: Sequence[ShortQuestion], pool: Sequence[ShortQuestion], minutes: int, salt: str
) -> list[ShortQuestion]:
    """The required questions, and as many of the pool's as fit the time."""
    chosen = list(required)
    left = minutes - sum(question.minutes for question in chosen)
    if left < 0:
        raise ValueError(
            f"The questions that you named take {minutes - left} minutes, and there are {minutes}."
        )
    covered = {(question.chapter, question.section) for question in chosen}
    mixed = bank.mixed(pool, random.Random(salt))
    for question in sorted(mixed, key=lambda question: (question.chapter, question.section) in covered):
        if question not in chosen and question.minutes <= left:
            chosen.append(question)
            left -= question.minutes
    if not chosen:
        raise ValueError(f"No question fits into {minutes} minutes.")
    return sorted(chosen, key=lambda question: (question.chapter, question.section, question.name))


def variants(question: ShortQuestion, salt: str, used: Collection[str], count: int) -> list[Posed]:
    """Up to `count` that differ from each other, and from those whose `fingerprint` is in `used`."""
    return list(islice(_new_variants(question, salt, set(used)), count))


def fingerprint(question: ShortQuestion, posed: Posed) -> str:
    """The working tells apart two variants that differ only in their picture."""
    return hashlib.sha256("\n".join([question.name, posed.text, *posed.steps]).encode()).hexdigest()[:16]


def _new_variants(question: ShortQuestion, salt: str, used: set[str]) -> Iterator[Posed]:
    edition, number, repeats = question.edition(salt, 0), 0, 0
    while repeats < MAX_REPEATS:
        posed = edition.variant(number := number + 1).posed
        repeats = repeats + 1 if fingerprint(question, posed) in used else 0
        if not repeats:
            used.add(fingerprint(question, posed))
            yield posed
