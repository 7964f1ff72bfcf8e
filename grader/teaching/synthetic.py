"""A plainly synthetic class, made from an assignment's declared answers and mistakes."""

import ast
import base64
import copy
import io
import json
import random
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from PIL import Image

from grader.exercise import Exercise
from grader.notebooks.assignment import Assignment
from grader.teaching.synthetic_answers import Phrases, rubric_phrases, sketch, written_answer

RIGHT, BLANK = "right", "blank"


def write_class(
    assignment: Assignment,
    folder: Path,
    size: int,
    seed: int = 0,
    figure_bytes: int = 0,
    alternatives: bool = True,
    phrases: Phrases | None = None,
    sketches: bool = False,
    own_cells: Callable[[str, int], Mapping[str, str]] = lambda student, number: {},
) -> dict[str, dict[str, str]]:
    """Write <folder>/<student>/<assignment>.ipynb, with a saved picture of `figure_bytes` at each figure.

    Without `alternatives` every right answer is the reference. With `sketches` the figures are drawings.
    `own_cells` gives the source of any other cell that a student fills in.
    Returns what each student gave for each exercise: RIGHT, BLANK or a mistake's name.
    """
    blank = json.loads(json.dumps(assignment.student_notebook()))
    shared = random.Random(seed)
    difficulty = {name: shared.uniform(0.3, 1.7) for name in assignment.points}
    models = {cell.id: cell.source for cell in assignment.source.cells if cell.id in assignment.questions}
    rows = {name: (phrases or {}).get(name) or rubric_phrases(model) for name, model in models.items()}
    given: dict[str, dict[str, str]] = {}
    for number in range(1, size + 1):
        student, rng = f"synthetic-{number:03}", random.Random(f"{seed}/{number}")
        weakness = rng.betavariate(2, 5)
        notebook, given[student] = copy.deepcopy(blank), {}
        own = own_cells(student, number)
        for cell in notebook["cells"]:
            if (name := cell["id"]) in own:
                cell["source"] = own[name]
            elif name in assignment.points:
                is_wrong = rng.random() < weakness * difficulty[name]
                given[student][name], source = _answer(assignment.declared[name], is_wrong, alternatives, rng)
                cell["source"] = _in_own_words(source, number) if source else cell["source"]
            elif name in assignment.questions and rng.random() > weakness / 2:
                cell.update(written_answer(rows[name], weakness, rng))
            elif figure_bytes and cell["cell_type"] == "code" and _draws(cell["source"]):
                cell["outputs"] = [_figure(_noise(figure_bytes, rng))]
            elif sketches and cell["cell_type"] == "code" and _draws(cell["source"]):
                cell["outputs"] = [_figure(sketch(random.Random(cell["id"])))]
        path = folder / student / f"{assignment.name}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(notebook, indent=1), encoding="utf-8")
    return given


def _answer(exercise: Exercise, is_wrong: bool, alternatives: bool, rng: random.Random) -> tuple[str, str]:
    if not is_wrong:
        return RIGHT, exercise.source(rng.choice([exercise.reference, *exercise.alternatives * alternatives]))
    if not exercise.mistakes or rng.random() < 0.25:
        return BLANK, ""
    # The first mistakes are the commoner ones.
    (mistake,) = rng.choices(exercise.mistakes, [1 / rank for rank in range(1, len(exercise.mistakes) + 1)])
    return mistake.name, exercise.source(mistake.function)


def _in_own_words(source: str, number: int) -> str:
    """With the student's own names for the variables, so that no two students hand in the same code."""
    tree = ast.parse(source)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    parameters = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    variables = {node.id for node in names if isinstance(node.ctx, ast.Store)} - parameters
    for node in (node for node in names if node.id in variables):
        node.id = f"{node.id}_{number}"
    head, _, body = ast.unparse(tree).partition("\n")
    return f"{head}  # synthetic student {number}\n{body}"


def _draws(source: str) -> bool:
    return "show(" in source or "explorers." in source


def _noise(size: int, rng: random.Random) -> str:
    side = max(1, round(size**0.5))
    png = io.BytesIO()
    pixels = np.frombuffer(rng.randbytes(side * side), np.uint8).reshape(side, side)
    Image.fromarray(pixels).save(png, "png", compress_level=0)
    return base64.b64encode(png.getvalue()).decode()


def _figure(encoded: str) -> dict[str, object]:
    bundle = {"image/png": encoded, "text/html": f'<img src="data:image/png;base64,{encoded}">'}
    return {"output_type": "display_data", "metadata": {}, "data": bundle}
