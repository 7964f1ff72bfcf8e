"""Run All reaches the end whatever the answers do. Each run has a wrong answer in every exercise."""

import json
from collections import defaultdict
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from course import COURSE
from grader.authoring.sections import sections
from grader.notebooks import catalogue

# Written and labelled by a model, in the styles of students.
CASES = json.loads(Path(__file__).with_name("wrong_answers.json").read_text(encoding="utf-8"))
# What an answer may do to its right result, `value`, or to its arguments.
MISCHIEF = [
    "return np.asarray(value) * 1j",
    "for _ in range(300): print('x' * 99)\n    return np.asarray(value) * np.nan",
    "return np.ravel(value)[:-1]",
    "raise SystemExit",
    "[array.fill(0) for array in arguments if isinstance(array, np.ndarray)]\n    return value",
    "plt.figure(); plt.show(); display(1)\n    return 'done'",
    "return -1e300 * np.asarray(value)",
    "return np.asarray(value)[..., None]",
]


def mischievous(exercise, turn):
    return (
        f"{exercise.source()}\ndef {exercise.name}(*arguments, right={exercise.name}):\n"
        f"    value = right(*arguments)\n    {MISCHIEF[turn % len(MISCHIEF)]}"
    )


def wrong_answers(chapter, kind, turn):
    if kind == "mischief":
        return {
            name: mischievous(exercise, turn + at)
            for at, (name, exercise) in enumerate(chapter.exercises.items())
        }
    sources = defaultdict(list)
    for name, exercise in chapter.exercises.items():
        if kind == "declared":
            sources[name] = [exercise.source(mistake.function) for mistake in exercise.mistakes]
        else:
            sources[name] = [case["source"] for case in CASES if case["exercise"] == name]
    return {name: answers[turn] for name, answers in sources.items() if turn < len(answers)}


def run_all(chapter, answers, folder):
    """The outputs by cell. The other exercises have their references, since answers build on them."""
    notebook = nbformat.read(COURSE.notebooks / f"{chapter.name}.ipynb", as_version=4)
    for section in sections(notebook):  # one with no wrong answer shows nothing new
        if not any(
            cell.id in answers or any(f"yours.{name}(" in cell.source for name in answers)
            for cell in section.cells
        ):
            notebook.cells = [
                cell for cell in notebook.cells if cell.id in chapter.exercises or cell not in section.cells
            ]
    for cell in notebook.cells:
        if cell.id in chapter.exercises:
            cell.source = answers.get(cell.id) or chapter.exercises[cell.id].source()
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()
    outputs = {cell.source: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}
    for source, shown in outputs.items():
        assert len(shown) < 25 and len(json.dumps(shown)) < 10**6, source
        assert [
            output for output in shown if output.output_type == "error" or output.get("name") == "stderr"
        ] == []
    states = notebook.metadata.widgets["application/vnd.jupyter.widget-state+json"]["state"].values()
    assert [widget["state"]["readout"] for widget in states if widget["state"].get("failed")] == []
    return outputs


def packed_runs():
    for chapter in catalogue.assignments(COURSE)[1:]:
        for kind, turns in (("cases", 9), ("declared", 1), ("mischief", 1)):
            for turn in range(turns):
                if answers := wrong_answers(chapter, kind, turn):
                    yield pytest.param(chapter, answers, id=f"{chapter.name[:2]}-{kind}-{turn}")


@pytest.mark.slow
@pytest.mark.parametrize("chapter, answers", list(packed_runs()))
def test_run_all_reaches_the_end(chapter, answers, tmp_path):
    assert "it fails its check" in str(run_all(chapter, answers, tmp_path))
