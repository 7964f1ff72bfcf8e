"""What a student types in a notebook: check, hint, solution, progress and draw."""

from collections import Counter
from difflib import get_close_matches
from typing import Any

from IPython.display import Markdown, display

from grader.checks.card import card_html, card_text
from grader.checks.diagnosing import diagnose
from grader.checks.practice import chapters, practice_suite
from grader.checks.verdict import ProvedSlip
from grader.settings import Course
from grader.student import handed_out, session, skipped
from grader.student import progress as progress_log
from grader.student.problems import NOT_RUN, NotSolved, Problems, say
from grader.student.session import nbgrader_step, student_namespace

# A name in quotes, or the function or answer that has it.
Named = Any
ONE_CHANGE = ["The change that your last check found"]
TWO_CHANGES = ["The first of two changes that your last check found", "Then, with the first one made"]


class Verbs:
    def __init__(self, course: Course) -> None:
        self._course = course
        self._hints_shown: Counter[str] = Counter()
        self._problems = Problems(course)
        self.draw = self._problems.draw
        # What the latest check of each exercise found.
        self._slips: dict[str, tuple[ProvedSlip, ...]] = {}

    def check(self, exercise: Named) -> None:
        """Try your function on the practice cases, and say what is wrong with it."""
        name = self._name(exercise)
        if name in self._problems.names:
            self._problems.check(name)
        elif name in chapters(self._course):
            self._check_exercise(name)
        else:
            display(Markdown(self._not_an_exercise(name)))

    def hint(self, exercise: Named) -> None:
        """Show one more hint each time, and the change that the latest check found, if it found one."""
        name = self._name(exercise)
        if name in self._problems.names:
            hints = self._problems.hints(name)
        elif name in chapters(self._course):
            hints = practice_suite(self._course, name).spec.hints
        else:
            display(Markdown(self._not_an_exercise(name)))
            return
        self._hints_shown[name] += 1
        shown = hints[: self._hints_shown[name]]
        lines = [f"**Hint {number} of {len(hints)}.** {text}" for number, text in enumerate(shown, 1)]
        if len(shown) < len(hints):
            lines.append("*Run this again for the next hint.*")
        slips = self._slips.get(name, ())
        headings = ONE_CHANGE if len(slips) == 1 else TWO_CHANGES
        for heading, slip in zip(headings, slips, strict=False):
            lines.append(f"**{heading}**, in `{slip.function}`:")
            lines.append(f"````diff\n{slip.mended}\n````")
        display(Markdown("\n\n".join(lines) or "This exercise has no hints."))

    def solution(self, exercise: Named) -> None:
        """Show the reference solution of an exercise, or the model answer of a written question."""
        name = self._name(exercise)
        if not self._course.has_solutions:
            display(Markdown("This copy of the course comes without solutions. Try `hint` instead."))
        elif name in self._problems.names:
            self._problems.solution(name)
        elif name in chapters(self._course) or name in handed_out.questions(self._course):
            from grader.notebooks import catalogue  # slow to import

            display(Markdown(catalogue.worked_answer(self._course, name)))
        else:
            display(Markdown(self._not_an_exercise(name)))

    def progress(self) -> None:
        """Show what you have solved, and what to do next."""
        display(Markdown(progress_log.summary(self._course, session.FOLDER)))

    def _check_exercise(self, name: str) -> None:
        verdict = diagnose(self._course, name, student_namespace())
        if lacking := skipped.unrun_answer(name) or skipped.lacking_in(verdict):
            say(name, "not_started", NOT_RUN, skipped.advice(lacking))
            return
        self._slips[name] = tuple(slip for slip in verdict.slips if slip.mended)
        text = card_text(verdict)
        display({"text/html": card_html(verdict, in_notebook=True), "text/plain": text}, raw=True)
        if nbgrader_step() == "validate" and verdict.status != "solved":
            raise NotSolved(text)
        if not nbgrader_step():
            progress_log.record_verdict(session.FOLDER, name, verdict.status)

    def _not_an_exercise(self, name: str) -> str:
        """What it is instead, or what may have been meant."""
        questions = handed_out.questions(self._course)
        if name in questions:
            text = f"`{name}` is a written question, so it has no check and no hints. "
            text += "What it needs is in the text and the figures above it."
            if self._course.has_solutions:
                text += f' When you have answered, compare with `solution("{name}")`.'
            return text
        guesses = get_close_matches(name.lower(), [*self._checkable, *questions], n=1)
        advice = (
            f"Did you mean `{guesses[0]}`?"
            if guesses
            else "Each name stands in its `check` cell or its question."
        )
        if not name:
            return f'Give a name in quotes, such as `"{self._checkable[0]}"`. {advice}'
        return f"There is no exercise, problem or question called `{name}`. {advice}"

    @property
    def _checkable(self) -> list[str]:
        return [*chapters(self._course), *self._problems.names]

    def _name(self, exercise: Named) -> str:
        """Empty for a value that belongs to no exercise or problem."""
        if isinstance(exercise, str):
            return exercise.strip()
        namespace = student_namespace()
        holders = [name for name in self._checkable if name in namespace and namespace[name] is exercise]
        return holders[0] if holders else getattr(exercise, "__name__", "")
