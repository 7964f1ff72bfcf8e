"""`revise`: a quiz in a notebook, one question at a time."""

import random
from base64 import b64encode
from html import escape
from typing import Any

import ipywidgets as widgets
from IPython.display import Markdown, display

from grader.problem import bank
from grader.problem.short import PICTURE_DPI, PICTURE_INCHES, Blank, picture_png
from grader.settings import Course
from grader.student import session
from grader.student.quiz import Quiz

NO_WIDGETS = "The quiz shows here while the notebook is running. Run this cell to start one."


class QuizPanel(widgets.VBox):
    def __init__(self, quiz: Quiz) -> None:
        self.quiz = quiz
        self.statement, self.verdict, self._form = widgets.Output(), widgets.Output(), widgets.VBox()
        self.boxes: dict[str, list[widgets.Widget]] = {}
        self.go = widgets.Button(button_style="primary")
        self.give_up = widgets.Button(description="Show me how")
        self.go.on_click(lambda _: self._go())
        self.give_up.on_click(lambda _: self._say(self.quiz.give_up()))
        self._buttons = widgets.HBox([self.go, self.give_up])
        super().__init__(
            [self.statement, self._form, self._buttons, self.verdict], layout={"max_width": "820px"}
        )
        self._ask()

    def _go(self) -> None:
        if self.quiz.is_answered:
            self.quiz.advance()
            self._ask()
        else:
            typed = {name: [box.value or "" for box in boxes] for name, boxes in self.boxes.items()}
            answer = {name: values if len(values) > 1 else values[0] for name, values in typed.items()}
            self._say(self.quiz.answer(answer))

    def _ask(self) -> None:
        quiz = self.quiz
        if quiz.is_over:
            _show(self.statement, quiz.summary())
            self.children = [self.statement]
            return
        text = f"{quiz.heading}\n\n{quiz.posed.text}"
        if png := picture_png(quiz.posed):
            size = f'width="{PICTURE_INCHES[0] * PICTURE_DPI:.0f}" alt="{escape(quiz.posed.alt)}"'
            text += f'\n\n<img src="data:image/png;base64,{b64encode(png).decode()}" {size}>'
        _show(self.statement, text)
        blanks = quiz.question.blanks
        self.boxes = {name: _boxes(blank) for name, blank in blanks.items()}
        self._form.children = [_row(blank.label, self.boxes[name]) for name, blank in blanks.items()]
        self._say("")

    def _say(self, verdict: str) -> None:
        _show(self.verdict, verdict)
        self.go.description = "Next question" if self.quiz.is_answered else "Check"
        for control in [self.give_up, *(box for boxes in self.boxes.values() for box in boxes)]:
            control.disabled = self.quiz.is_answered

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**options), "text/plain": NO_WIDGETS}


def start_quiz(course: Course, chapters: object, questions: int) -> None:
    everything = bank.questions(course.package)
    try:
        pool = everything if chapters is None else bank.on_chapters(everything, chapters)
        if not isinstance(questions, int) or questions < 1:
            raise ValueError("Ask for a whole number of questions, as in `questions=8`.")
    except ValueError as error:
        display(Markdown(escape(str(error), quote=False)))
        return
    display(QuizPanel(Quiz(course, session.FOLDER, pool, questions, random.Random())))


def _boxes(blank: Blank) -> list[widgets.Widget]:
    """Each number has a box of its own, so that a comma can only be a decimal comma."""
    if blank.options:
        return [
            widgets.Dropdown(options=blank.options, value=None, layout={"width": "auto"}, tooltip=blank.label)
        ]
    return [widgets.Text(layout={"width": "80px"}, tooltip=blank.label) for _ in range(blank.count)]


def _row(label: str, boxes: list[widgets.Widget]) -> widgets.Widget:
    _show(words := widgets.Output(), f"{label}:")
    return widgets.Box([words, *boxes], layout={"flex_flow": "row wrap", "align_items": "baseline"})


def _show(place: widgets.Output, markdown: str) -> None:
    place.outputs = [{"output_type": "display_data", "data": {"text/markdown": markdown}, "metadata": {}}]
