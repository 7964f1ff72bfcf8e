"""Compares names and ids as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# A term's sheets repeat the same few thousand names and ids.
REMEMBERED = 2**16


@lru_cache(REMEMBERED)
def plain(text: str) -> str:
    """Letters and digits only, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


@lru_cache(REMEMBERED)
def words(name: str) -> tuple[str, ...]:
    """In plain letters, and in the order in which they are spoken: "Berg, Bo" is Bo Berg."""
    last, _, first = name.partition(",")
    return tuple(filter(None, map(plain, re.split(r"[\s,]+", f"{first} {last}"))))


@lru_cache(REMEMBERED)
def spellings(name: str) -> frozenset[str]:
    """In plain letters, starting at any of its words."""
    own = words(name)
    return frozenset("".join(own[cut:] + own[:cut]) for cut in range(len(own)))


def split_names(typed: Iterable[str]) -> list[str]:
    """The names in an option that may be repeated, and may list several: ["a, b", "c"] gives a, b and c."""
    return [name for text in typed for name in re.findall(r"[^,;\s]+", text)]


def is_same_name(one: str, other: str) -> bool:
    """Wei Li is not Li Wei. A name in one word, such as Canvas's "liwei", does not tell its order."""
    if min(len(words(one)), len(words(other))) > 1:
        return "".join(words(one)) == "".join(words(other))
    return bool(spellings(one) & spellings(other))


def is_alike(one: str, other: str) -> bool:
    """Whether nothing speaks against their being one person's: they share a word, or one is empty."""
    pairs = ((one, other), (other, one))
    is_shared = any(word in plain(whole) for name, whole in pairs for word in words(name) if len(word) > 1)
    return is_shared or not words(one) or not words(other) or is_same_name(one, other)


@lru_cache(REMEMBERED)
def loose_id(student: str) -> str:
    """A spreadsheet drops leading zeros, and people type in any case."""
    return unicodedata.normalize("NFKC", student).casefold().lstrip("0") or "0"
