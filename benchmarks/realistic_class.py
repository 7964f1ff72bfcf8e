"""A made-up class with the styles, the slips and the habits of a real one."""

import ast
import json
import random
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from grader.exercise import Exercise
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import check_id
from grader.teaching.synthetic import RIGHT, write_class

# Model-written answers in other styles than the course's. An answer is wrong unless it says otherwise.
STYLES = [
    answer
    for file in ("styles.json", "answers/held_out.json")
    for answer in json.loads((Path(__file__).parent / file).read_bytes())
]
STYLED_SHARE = 0.5
FIGURE_BYTES = 50_000
CELLS_OF_A_HABIT = 3

Cell = dict[str, Any]


class Student:
    def __init__(
        self, assignment: Assignment, cells: list[Cell], right: set[str], rng: random.Random
    ) -> None:
        self.cells, self.right, self.rng = cells, right, rng
        self.answers = {cell["id"]: cell for cell in cells if cell["id"] in assignment.points}
        self.exercises = assignment.exercises

    def some_exercises(self) -> list[Exercise]:
        return self.rng.sample(list(self.exercises.values()), min(CELLS_OF_A_HABIT, len(self.exercises)))

    def add_above_check(self, exercise: Exercise, source: str) -> None:
        at = next(at for at, cell in enumerate(self.cells) if cell["id"] == check_id(exercise.name))
        cell: Cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
        self.cells.insert(at, cell | {"id": f"added-{len(self.cells)}", "source": source})


def prints(student: Student) -> None:
    for exercise in student.some_exercises():
        tree = ast.parse(student.answers[exercise.name]["source"])
        function = [node for node in tree.body if isinstance(node, ast.FunctionDef)][-1]
        names = ", ".join(parameter.arg for parameter in function.args.args)
        function.body.insert(-1, ast.parse(f"print('got', {names})").body[0])
        student.answers[exercise.name]["source"] = ast.unparse(tree)


def loops(student: Student) -> None:
    for name, exercise in student.exercises.items():
        sources = map(exercise.source, exercise.alternatives)
        looped = [source for source in sources if re.search(r"(?m)^ +for ", source)]
        if looped and name in student.right:
            student.answers[name]["source"] = looped[0]


def scratch_cells(student: Student) -> None:
    for exercise in student.some_exercises():
        call = f"{exercise.name}(*{_typed(exercise.example)})"
        student.add_above_check(exercise, f"%matplotlib inline\ntrial = {call}\nprint(trial)")
        student.add_above_check(exercise, f"%timeit {call}\nhint('{exercise.name}')")
    big = "a = np.random.rand(200, 200)\nfor k in range(20):\n    print(k, (a @ a).mean())"
    student.add_above_check(student.some_exercises()[0], big)


def scikit_learn(student: Student) -> None:
    student.add_above_check(
        student.some_exercises()[0],
        "from sklearn.linear_model import LogisticRegression\nfrom sklearn.metrics import accuracy_score\n"
        "points = np.random.randn(200, 2)\nsides = points[:, 0] > 0\n"
        "accuracy_score(sides, LogisticRegression().fit(points, sides).predict(points))",
    )


def saved_figures(student: Student) -> None:
    source = "plt.figure()\nplt.plot(np.arange(50) ** 2)\nplt.savefig('for_the_report.png')\nplt.show()"
    student.add_above_check(student.some_exercises()[0], source)


HABITS: dict[str, Callable[[Student], None]] = {
    habit.__name__.replace("_", " "): habit
    for habit in (prints, loops, scratch_cells, scikit_learn, saved_figures)
}


def write_realistic_class(
    assignment: Assignment, folder: Path, size: int, habits: Collection[str] = HABITS, share: float = 0.4
) -> list[str]:
    """Each student has each of the habits with the chance `share`. The same students, whatever the habits."""
    given = write_class(assignment, folder, size, figure_bytes=FIGURE_BYTES, alternatives=False)
    for name, answers in given.items():
        path, rng = folder / name / f"{assignment.name}.ipynb", random.Random(name)
        notebook = json.loads(path.read_bytes())
        right = {exercise for exercise, kind in answers.items() if kind == RIGHT}
        student = Student(assignment, notebook["cells"], right, rng)
        for exercise, cell in student.answers.items():
            is_right = exercise in right
            styles = [
                style
                for style in STYLES
                if (style["exercise"], style.get("right", False)) == (exercise, is_right)
            ]
            if styles and rng.random() < STYLED_SHARE:
                cell["source"] = f"# {name}\n{rng.choice(styles)['source']}"
        for habit in habits:
            if rng.random() < share:
                HABITS[habit](student)
        path.write_text(json.dumps(notebook, indent=1), encoding="utf-8")
    return list(given)


def _typed(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_typed, value))}]"
    return f"np.array({value.tolist()}, '{value.dtype}')" if hasattr(value, "dtype") else repr(value)
