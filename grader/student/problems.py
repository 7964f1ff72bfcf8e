"""Problems in a notebook: drawing a variant, checking an answer, and the worked solution."""

from pprint import pformat
from typing import Any

from IPython.display import Markdown, display

from grader.checks import values
from grader.checks.card import notice_html
from grader.problem.edition import Edition, Variant, find_edition, practice_edition, practice_paths
from grader.problem.form import read_answer
from grader.problem.judging import ID_VARIABLE, judged, receipt
from grader.settings import Course
from grader.student import progress, session, skipped
from grader.student.session import nbgrader_step, student_namespace

NOT_RUN = "not checked"
NOT_DRAWN = "Run the cell that draws this problem's data first."
NO_ID = f"You have not typed your id yet. Set `{ID_VARIABLE}` near the top, run that cell, and draw again."
NEW_ID = (
    "Your id was `{old}` and is now `{new}`. An answer for the old one is wrong now. "
    "To keep it, put the old id back, even if it is mistyped."
)
# What `progress` keeps, by the card's status.
STATES = {"solved": "solved", "recorded": "answered", "wrong": "attempted"}


class NotSolved(AssertionError):
    """Fails a check under `nbgrader validate`, which then shows the message without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class Problems:
    def __init__(self, course: Course) -> None:
        self._course = course
        self._drawn: dict[str, tuple[Edition, str]] = {}

    @property
    def names(self) -> list[str]:
        return [*practice_paths(self._course), *self._drawn]

    def draw(self, name: str, variant: Any = 1, release: str | None = None) -> Variant:
        """Show one variant of a problem, and return its data. The same `variant` gives the same data."""
        edition = find_edition(self._course, name, release)
        data = edition.variant(variant)
        old_edition, old_id = self._drawn.get(name, (edition, ""))
        self._drawn[name] = edition, data._id
        if edition.is_graded and not data._id:
            say(name, "wrong", "not your data", NO_ID)
        elif edition.is_graded and old_edition.is_graded and old_id not in ("", data._id):
            say(name, "wrong", "new data", NEW_ID.format(old=old_id, new=data._id))
        edition.hook("present")(data)
        return data

    def hints(self, name: str) -> tuple[str, ...]:
        return (self._drawn[name][0] if name in self._drawn else practice_edition(self._course, name)).hints

    def check(self, name: str) -> None:
        status, heading, message = self._verdict(name)
        is_graded = name in self._drawn and self._drawn[name][0].is_graded
        # A graded card's own sentence names the id.
        is_judged = status != "not_started" and not is_graded
        say(name, status, f"{heading}, for variant {self._drawn[name][1]}" if is_judged else heading, message)
        if status in STATES and not nbgrader_step():
            _record(name, STATES[status], is_graded)
        if nbgrader_step() == "validate" and is_graded and status != "recorded":
            raise NotSolved(f"{name}: {message}")

    def solution(self, name: str) -> None:
        if name not in self._drawn:
            display(Markdown(NOT_DRAWN))
            return
        edition, variant_id = self._drawn[name]
        if edition.is_graded:
            practice = f'`{edition.holder}_practice = draw("{name}", 1)`'
            display(Markdown(f"These data count for points. For a worked example, run {practice} first."))
            return
        worked = edition.hook("problem").solve(edition.variant(variant_id))
        answer = f"```python\n{name} = {pformat(worked.answer, sort_dicts=False)}\n```"
        onwards = "Now draw another variant, and try it alone."
        display(Markdown(f"**Variant {variant_id}.**\n\n{worked.steps}\n{answer}\n\n{onwards}"))
        if worked.picture:
            worked.picture()

    def _verdict(self, name: str) -> tuple[str, str, str]:
        """The card's status, heading and message."""
        if lacking := skipped.unrun_answer(name):
            return "not_started", NOT_RUN, skipped.advice(lacking)
        if name not in self._drawn:
            return "not_started", NOT_RUN, NOT_DRAWN
        edition, variant_id = self._drawn[name]
        reading = read_answer(name, values.plain(student_namespace().get(name)), edition.fields)
        if not reading.is_started:
            advice = "Replace each `None` with your value, run that cell, then run this one."
            return "not_started", "not started", advice
        if reading.complaint:
            return "wrong", "not complete", reading.complaint
        if edition.is_graded and not variant_id:
            return "wrong", "not your data", NO_ID
        if edition.is_graded:
            limit = "This check does not say whether that is correct."
            return "recorded", "the form is right", f"{receipt(variant_id, reading)} {limit}"
        if not self._course.has_solutions:
            return "recorded", "the form is right", "This copy has no solutions, so it can tell no more."
        share, message = judged(edition, variant_id, reading)
        if share == 1:
            return "solved", "solved", message
        nudge = f'`hint("{name}")` gives a nudge, and ' if edition.hints else ""
        return "wrong", "not right yet", f'{message} {nudge}`solution("{name}")` works this variant through.'


def _record(name: str, state: str, is_graded: bool) -> None:
    """One solved variant is enough. In an assignment, practice says nothing of the graded answer."""
    is_practising = ID_VARIABLE not in student_namespace()
    if is_graded or (is_practising and progress.read(session.FOLDER)[name] != "solved"):
        progress.record(session.FOLDER, name, state)


def say(name: str, status: str, heading: str, message: str) -> None:
    html = notice_html(name, status, heading, message)
    display({"text/html": html, "text/plain": f"{name}: {heading}. {message}"}, raw=True)
