"""Grades one student's files with no course folder."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from grader.answers.reading import read_bytes
from grader.answers.recognition import Inspected, Outline, inspect_file
from grader.notebooks.assignment import Assignment
from grader.sandbox.processes import Sandbox
from grader.sandbox.settings import Setup
from grader.scoring import choosing
from grader.scoring.answer_key import AnswerKey
from grader.scoring.companions import companions
from grader.scoring.notebook import score_notebook
from grader.scoring.results import UNKNOWN_NOTEBOOK, Result, Scoresheet


def grade_files(
    files: Sequence[Path],
    assignments: Sequence[Assignment],
    setup: Setup,
    student: str = "",
    make_answer_key: Callable[[Assignment], AnswerKey] = AnswerKey.with_hidden_tests,
) -> list[Scoresheet]:
    """A scoresheet for each assignment among the files, or else one that says why there is none."""

    def near(notebook: Path) -> dict[str, Path]:
        under = (path for path in files if path != notebook and path.is_relative_to(notebook.parent))
        return {path.relative_to(notebook.parent).as_posix(): path for path in under}

    with closing(Sandbox(setup)) as sandbox:
        return grade_in(sandbox, files, near, assignments, student, make_answer_key, with_cards=True)


def grade_in(
    sandbox: Sandbox,
    files: Sequence[Path],
    near: Callable[[Path], Mapping[str, Path]],
    assignments: Sequence[Assignment],
    student: str,
    make_answer_key: Callable[[Assignment], AnswerKey],
    with_cards: bool,
) -> list[Scoresheet]:
    """`near` gives the files that go with a notebook, by their path from its folder."""
    by_name = {assignment.name: assignment for assignment in assignments}
    outlines = [Outline.of(assignment) for assignment in assignments]
    inspected_files = [inspect_file(path, outlines) for path in choosing.possible_notebooks(files)]
    choices = choosing.choose(inspected_files)
    if not choices:
        return [_unreadable(files, inspected_files, by_name, student)]
    scoresheets = []
    for name, choice in choices.items():
        path = choice.inspected.path
        answer_key, beside = make_answer_key(by_name[name]), companions(near(path), path)
        scoresheet = score_notebook(read_bytes(path), beside, answer_key, sandbox, [student], with_cards)
        result = scoresheet.result
        result.student, result.notes = student, [*choice.notes, *result.notes]
        if choice.needs_review and result.status == "graded":
            result.status = "needs_review"
        scoresheets.append(scoresheet)
    return scoresheets


def _unreadable(
    files: Sequence[Path], inspected: Sequence[Inspected], assignments: Mapping[str, Assignment], student: str
) -> Scoresheet:
    fallback = assignments if len(assignments) == 1 else [UNKNOWN_NOTEBOOK]
    name = min(choosing.named_in(files, assignments) or fallback)
    max_score = assignments[name].max_score if name in assignments else 0.0
    notes = choosing.why_unreadable(files, inspected) or ["No file was handed in."]
    return Scoresheet(Result(student, name, "unreadable", None, max_score, notes))
