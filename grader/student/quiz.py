"""A revision quiz without its controls: which question comes next, and what is said of an answer."""

import random
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from grader.problem import bank
from grader.problem.form import read_answer
from grader.problem.judging import judged
from grader.problem.short import Posed, ShortQuestion
from grader.settings import Course
from grader.student import revision_log
from grader.student.revision_log import QuizOutcome

# A missed kind comes back after this many other questions, and is asked this often at most.
GAP, MOST_TRIES = 2, 2
HOW_TO_TYPE = (
    "Fill in every box. Type a whole number, or, where decimals are asked for, one such as `-0.25` or `1/4`."
)


class Quiz:
    def __init__(
        self, course: Course, folder: Path, pool: Sequence[ShortQuestion], length: int, rng: random.Random
    ) -> None:
        self._course, self._folder, self._rng = course, folder, rng
        earlier = revision_log.latest(folder)

        def urgency(question: ShortQuestion) -> int:
            """What was missed last time comes first, then what is new, then what was right."""
            return 1 if question.name not in earlier else 2 * earlier[question.name].is_right

        self._waiting = deque(sorted(bank.mixed(pool, rng), key=urgency)[:length])
        self._tries: Counter[str] = Counter()
        self._first_outcomes: dict[str, QuizOutcome] = {}
        self.is_over = self.is_answered = False
        self.advance()

    @property
    def posed(self) -> Posed:
        return self._variant.posed

    @property
    def heading(self) -> str:
        asked = self._tries.total()
        is_repeat = self._tries[self.question.name] > 1
        again = " You missed this kind before, so here it is with new numbers." if is_repeat else ""
        place = f"Question {asked} of {asked + len(self._waiting)}"
        return f"**{place}: {self.question.title}.** About {self.question.minutes} minutes.{again}"

    def advance(self) -> None:
        self.is_over, self.is_answered = not self._waiting, False
        if self._waiting:
            self.question = self._waiting.popleft()
            self._tries[self.question.name] += 1
            self._edition = self.question.practice_edition()
            self._variant = self._edition.variant(self._rng.getrandbits(64))

    def answer(self, typed: Mapping[str, Any]) -> str:
        """The verdict, as Markdown. An answer that cannot be read is not marked, so it can be mended."""
        reading = read_answer(self.question.name, dict(typed), self._edition.fields)
        if reading.complaint:
            labels = "; ".join(
                self.question.blanks[name].about for name in reading.missing + reading.unreadable
            )
            return f"**Not marked yet.** Look again at: {labels}. {HOW_TO_TYPE}"
        share, message = judged(self._edition, self._variant._id, reading)
        return self._settle(share == 1, f"**{'✓' if share == 1 else '✗'}** {message}")

    def give_up(self) -> str:
        return self._settle(False, "Here is how it goes.")

    def summary(self) -> str:
        missed = [outcome for outcome in self._first_outcomes.values() if not outcome.is_right]
        count = len(self._first_outcomes)
        lines = [f"**Done: {count - len(missed)} of {count} right at the first try.**"]
        if reading := revision_log.to_read(self._course, self._folder, missed):
            lines += ["Read these again:", "\n".join(f"- {section}" for section in reading)]
        return "\n\n".join([*lines, "Run the cell again for another quiz."])

    def _settle(self, is_right: bool, verdict: str) -> str:
        question, self.is_answered = self.question, True
        outcome = QuizOutcome(question.chapter, question.section, is_right)
        self._first_outcomes.setdefault(question.name, outcome)
        revision_log.record(self._folder, question.name, outcome)
        if not is_right and self._tries[question.name] < MOST_TRIES:
            self._waiting.insert(GAP, question)
        worked = question.solve(self._variant)
        values = (
            f"- {blank.about}: **{blank.spelled(worked.answer[name])}**"
            for name, blank in question.blanks.items()
        )
        section = revision_log.section_link(self._course, self._folder, question.chapter, question.section)
        return "\n\n".join(
            [verdict, worked.steps, "The answer:", "\n".join(values), f"This is taught in {section}."]
        )
