"""Check cards by content: a picture takes longer than the marking, and a class repeats its mistakes."""

import hashlib
from dataclasses import is_dataclass

from grader.checks import values
from grader.checks.card import card_html
from grader.checks.verdict import Verdict

MAX_CARDS_KEPT = 500

_cards: dict[bytes, str] = {}


def cached_card(verdict: Verdict) -> str:
    parts = [vars(part) if is_dataclass(part) else part for part in vars(verdict).values()]
    key = hashlib.sha256(values.dumps(parts)).digest()
    card = _cards[key] = _cards.pop(key, None) or card_html(verdict)  # the latest used goes last
    for oldest in list(_cards)[:-MAX_CARDS_KEPT]:
        _cards.pop(oldest, "")
    return card
