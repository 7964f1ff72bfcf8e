"""A student's feedback: one page that needs no network and runs no script."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from grader.answers.reading import parse_notebook
from grader.notebooks.markup import MAX_CHARACTERS, Attachments
from grader.records import groups
from grader.records.marks import Mark
from grader.records.rubrics import Item, Rubrics, adjustment, chosen_items
from grader.records.source_tests import AWARDED, UNDECIDED
from grader.records.standing import Standing, has_doubt
from grader.scoring.results import Result, Scoresheet
from grader.views.rendering import whole_page
from grader.views.titles import part_titles, retitled


@dataclass(frozen=True)
class PartFeedback:
    # The student's Markdown for a written question, and their code for an exercise.
    text: str = ""
    comment: str = ""
    question: str = ""
    attachments: Attachments = field(default_factory=dict)
    # The rubric by which it was marked, with whether each item was earned, and what the marker added to them.
    rubric: Sequence[tuple[Item, bool]] = ()
    adjustment: float = 0.0
    extra_credit: float = 0.0
    # The grader's mark, where a person has given another.
    overridden: float | None = None
    is_group_mark: bool = False


def student_page(standing: Standing, scoresheet: Scoresheet | None, rubrics: Rubrics) -> str:
    scoresheet, answers = scoresheet or Scoresheet(standing.result), {}
    for name in standing.result.exercises:
        given, mark = scoresheet.answers.get(name, {}), standing.marks.get(name, Mark())
        shown = {key: given[key] for key in ("text", "question", "attachments") if key in given}
        answer = PartFeedback(**shown, comment=mark.comment, extra_credit=mark.extra_credit)
        chosen, rubric = chosen_items(mark), rubrics.get((standing.key.notebook, name))
        if chosen is not None and rubric:
            # A deduction that was not made is nothing that the student missed.
            items = [
                (item, item.id in chosen) for item in rubric.items if item.id in chosen or item.points > 0
            ]
            answer = replace(answer, rubric=items, adjustment=adjustment(mark))
        if (overridden := _overridden(standing, name, mark)) is not None:
            answer = replace(answer, overridden=overridden, is_group_mark=bool(groups.group_of(mark)))
        answers[name] = answer
    parts = standing.result.exercises
    cards = {
        name: card
        for name, card in scoresheet.cards.items()
        if name in parts and parts[name].status not in (UNDECIDED, AWARDED)
    }
    titles = part_titles(parts, partial(parse_notebook, scoresheet.autograded.encode(errors="replace")))
    return feedback_page(standing.result, cards, answers, standing.name, titles)


def _overridden(standing: Standing, part: str, mark: Mark) -> float | None:
    """The grader's last mark, where a person gave another or kept the one from before a regrade."""
    if not (own := groups.automatic(standing, part)) or not standing.counted or not standing.counted.scored:
        return None
    last = standing.counted.scored.falls.get(part, own.score)
    is_kept = has_doubt(standing.settled, "falls", part)
    return last if is_kept or mark.score not in (None, last) else None


def feedback_page(
    result: Result,
    cards: Mapping[str, str],
    answers: Mapping[str, PartFeedback],
    name: str = "",
    titles: Mapping[str, str] | None = None,
) -> str:
    """`cards` holds the HTML of each exercise's check, and goes in as it is."""
    parts = [
        (title, marked, cards.get(title, ""), answers.get(title, PartFeedback()))
        for title, marked in result.exercises.items()
    ]
    return whole_page(
        "feedback.html",
        result=result,
        name=name,
        parts=parts,
        awaiting=result.awaiting,
        most=MAX_CHARACTERS,
        titled=partial(retitled, titles=titles or {}),
    )
