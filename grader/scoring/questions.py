"""Finds a notebook's written answers, for a person to mark. Only a blank one gets a mark here."""

from collections.abc import Mapping

from grader.answers.reading import Notebook
from grader.answers.work import Work
from grader.answers.written import unused_pictures, written_answers
from grader.scoring.answer_key import AnswerKey
from grader.scoring.results import MAX_CODE_SHOWN, Scoresheet
from grader.wording import listed


def add_questions(
    scoresheet: Scoresheet, notebook: Notebook, work: Work, files: Mapping[str, bytes], key: AnswerKey
) -> None:
    holding_code = {work.cells[cell] for cell in work.answer_cells}
    answers = written_answers(notebook, key.handed_out, key.questions, holding_code, files)
    for name, answer in answers.items():
        scoresheet.add_written(name, answer, key.questions[name])
        if answer.doubt:
            scoresheet.doubt(
                answer.doubt, name, {"Found elsewhere": answer.text[:MAX_CODE_SHOWN]}, "elsewhere"
            )
    blank = [name for name, answer in answers.items() if not answer.text]
    if blank and (unused := unused_pictures(notebook, answers, files)):
        for name in blank:
            scoresheet.result.exercises[name].score = None
        scoresheet.doubt(
            f"No cell names {listed(unused)}, which may answer {listed(blank)}.", kind="pictures"
        )
