"""A course's bank of short questions, and choosing from it."""

import importlib
import pkgutil
import random
import re
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from itertools import zip_longest

from grader.problem.short import ShortQuestion

# The module or package of this name in the course's package, and in that of its solutions.
MODULE = "bank"
TERM = re.compile(r"(?:(?P<chapter>\d{1,3})\.)?(?P<first>\d{1,3})(?:-(?:(?P=chapter)\.)?(?P<last>\d{1,3}))?")
HOW_TO_CHOOSE = "Name chapters, as 1-3 or 1,4, or sections, as 2.3 or 2.1-5."


def questions(*packages: str) -> list[ShortQuestion]:
    """In the order of the course."""
    found: dict[str, ShortQuestion] = {}
    for name in (f"{package}.{MODULE}" for package in packages):
        if spec := find_spec(name):
            inner = pkgutil.iter_modules(spec.submodule_search_locations or [], f"{name}.")
            for module in map(importlib.import_module, [name, *(module.name for module in inner)]):
                for value in vars(module).values():
                    if isinstance(value, ShortQuestion) and found.setdefault(value.name, value) is not value:
                        raise ValueError(f"The short question {value.name} is declared twice.")
    return sorted(found.values(), key=lambda question: (question.chapter, question.section))


def on_chapters(bank: Sequence[ShortQuestion], wanted: object) -> list[ShortQuestion]:
    """`wanted` is text such as "1-3, 4.2", a number, or a list of those."""
    text = ",".join(map(str, wanted)) if isinstance(wanted, list | tuple | range | set) else str(wanted)
    terms = re.findall(r"[^,;\s]+", re.sub(r"\s*[-–]\s*", "-", text))
    if not terms:
        raise ValueError(HOW_TO_CHOOSE)
    chosen: set[ShortQuestion] = set()
    for term in terms:
        if not (span := TERM.fullmatch(term)):
            raise ValueError(f"Cannot read {term!r}. {HOW_TO_CHOOSE}")
        for number in range(int(span["first"]), max(int(span["first"]), int(span["last"] or 0)) + 1):
            place = (int(span["chapter"]), number) if span["chapter"] else (number,)
            fits = {
                question for question in bank if (question.chapter, question.section)[: len(place)] == place
            }
            if not fits or int(span["last"] or number) < number:
                chapters = ", ".join(dict.fromkeys(str(question.chapter) for question in bank)) or "none"
                raise ValueError(
                    f"There are no questions on {term}. The chapters that have some: {chapters}."
                )
            chosen |= fits
    return [question for question in bank if question in chosen]


def mixed(pool: Iterable[ShortQuestion], rng: random.Random) -> list[ShortQuestion]:
    """Shuffled so that the chapters take turns, and no section comes twice before all have come once."""
    chapters: dict[int, dict[int, list[ShortQuestion]]] = {}
    shuffled = list(pool)
    rng.shuffle(shuffled)
    for question in shuffled:
        chapters.setdefault(question.chapter, {}).setdefault(question.section, []).append(question)
    return _in_turn(_in_turn(sections.values()) for sections in chapters.values())


def _in_turn(lists: Iterable[list[ShortQuestion]]) -> list[ShortQuestion]:
    return [question for turn in zip_longest(*lists) for question in turn if question]
