"""What a marker enters for one answer, and the mark that it comes to."""

import hashlib
import re
from dataclasses import dataclass

from grader.records.marks import Mark, in_range
from grader.records.rubrics import Rubric, adjustment, chosen_items
from grader.wording import number

NUMBER = re.compile(r"[+-]?(\d+([.,]\d{0,2})?|[.,]\d\d?)")
MAX_TEXT_CHARACTERS = 10_000


def parse_points(text: str) -> float:
    """A comma is a decimal point. "1/2" may mean 1 or 0.5, and "1,000" 1 or 1000, so both are refused."""
    if not NUMBER.fullmatch(plain := text.strip().replace("−", "-")):
        raise ValueError(
            f"“{text.strip()}” is not a mark. Write a number with at most two decimals, as 1.5 or 1,5."
        )
    return float(plain.replace(",", ".")) + 0.0  # the sum turns -0 into 0


def checked_text(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise ValueError(f"A text may have at most {MAX_TEXT_CHARACTERS:,} characters.")
    return text.replace("\r\n", "\n").strip()


def version(*things: object) -> str:
    """A page sends this back with a change, to show what the marker was looking at."""
    return hashlib.sha256(repr(things).encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True)
class EnteredMark:
    # None until the marker has used the rubric. An empty list is a choice: no item was earned.
    items: list[str] | None = None
    typed: str = ""
    comment: str = ""

    @classmethod
    def of(cls, mark: Mark) -> "EnteredMark":
        items = chosen_items(mark)
        is_typed = mark.score is not None and (items is None or adjustment(mark))
        return cls(items, number(mark.score or 0) if is_typed else "", mark.comment)

    def mark(self, rubric: Rubric) -> Mark:
        comment = checked_text(self.comment)
        items = [item.id for item in rubric.items if item.id in (self.items or ())]
        if self.typed.strip():
            score = in_range(parse_points(self.typed), rubric.out_of)
            detail = {"items": items, "adjustment": round(score - rubric.score(items), 2)} if items else None
            return Mark(score, comment, detail=detail)
        if self.items is None:
            return Mark(None, comment)
        return Mark(in_range(rubric.score(items), rubric.out_of), comment, detail={"items": items})
