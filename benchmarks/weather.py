"""An ordinary nbgrader assignment on pandas and a CSV file, and a class that answers it."""

import random
import subprocess
import sys
from collections.abc import Mapping
from os import environ, pathsep
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from grader.notebooks import ordinary

NAME = "weather"
SECRET = "Tampere"  # only the hidden tests name it
LOAD = 'def load(path):\n    """The readings, without rows that lack a temperature."""\n'
MEANS = 'def monthly_means(table, city):\n    """A Series of mean temperatures, by month."""\n'
STATION = (
    "class Station:\n    def __init__(self, table, city):\n        self.rows = table[table.city == city]\n\n"
)
# For each solution cell: its fixed head, then right bodies, then wrong ones.
ANSWERS = {
    "load": (
        LOAD,
        [
            '    return pd.read_csv(path).dropna(subset=["celsius"])',
            "    table = pd.read_csv(path)\n    return table[table.celsius.notna()]",
        ],
        ["    return pd.read_csv(path)", "    return pd.read_csv(path).dropna("],
    ),
    "means": (
        MEANS,
        [
            '    return table[table.city == city].groupby("month").celsius.mean()',
            '    print(city)\n    return table.pivot_table("celsius", "month", "city")[city]',
        ],
        [
            '    return table[table.city == "Oulu"].groupby("month").celsius.mean()',
            '    return table[table.city == city].groupby("month").Celsius.mean()',
        ],
    ),
    "station": (
        STATION,
        ["    def extremes(self):\n        return self.rows.celsius.min(), self.rows.celsius.max()"],
        ["    def extremes(self):\n        return self.rows.celsius.min(), self.rows.celsius.mean()"],
    ),
}
TESTS = {
    "load": 'table = load("data/readings.csv")\nassert list(table.columns) == ["city", "month", "celsius"]\n'
    "assert table.celsius.notna().all()",
    "means": 'assert monthly_means(table, "Oulu").index.tolist() == list(range(1, 13))\n'
    "### BEGIN HIDDEN TESTS\n"
    f'expected = table.query("city == \'{SECRET}\'").groupby("month").celsius.mean()\n'
    f'pd.testing.assert_series_equal(monthly_means(table, "{SECRET}"), expected, check_names=False)\n'
    "### END HIDDEN TESTS",
    "station": 'low, high = Station(table, "Oulu").extremes()\nown = table[table.city == "Oulu"].celsius\n'
    "float(low == own.min()) + float(high == own.max())",
}


def with_role(cell: Any, name: str, **role: Any) -> Any:
    usual = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "task": False}
    cell.metadata.nbgrader = {**usual, "grade_id": name, **role}
    return cell


def write_source(root: Path) -> None:
    cells = [
        new_markdown_cell("# A year of weather"),
        with_role(new_code_cell("import pandas as pd"), "imports", locked=True),
    ]
    for name, (head, right, _) in ANSWERS.items():
        worked = f"{head}    ### BEGIN SOLUTION\n{right[0]}\n    ### END SOLUTION"
        cells += [
            new_markdown_cell(f"Complete the cell for `{name}`."),
            with_role(new_code_cell(worked), name, solution=True),
            with_role(new_code_cell(TESTS[name]), f"test_{name}", grade=True, locked=True, points=2),
        ]
    task = "Plot a city's year.\n\nBEGIN MARK SCHEME\nA point for labelled axes.\nEND MARK SCHEME"
    cells += [
        new_markdown_cell("Why are the rows without a temperature dropped?"),
        with_role(new_markdown_cell("They are no readings."), "why", grade=True, solution=True, points=1),
        with_role(new_markdown_cell(task), "plot", task=True, locked=True, points=2),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    folder = root / "source" / "weather"
    (folder / "data").mkdir(parents=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "year.ipynb")
    rng, rows = random.Random(0), ["city,month,celsius"]
    for day in range(3000):
        celsius = f"{rng.gauss(20 - 4 * abs(day % 12 - 6), 3):.1f}" if day % 41 else ""
        rows.append(f"{rng.choice(['Oulu', 'Turku', SECRET])},{day % 12 + 1},{celsius}")
    (folder / "data" / "readings.csv").write_text("\n".join(rows), encoding="utf-8")
    (root / "nbgrader_config.py").write_text("c = get_config()\n", encoding="utf-8")


def answered(root: Path, bodies: Mapping[str, str]) -> Any:
    """The students' notebook with these bodies typed into its solution cells."""
    notebook = nbformat.from_dict(ordinary.assignments(root)[0].student_notebook())
    for cell in notebook.cells:
        if (name := cell.metadata.get("nbgrader", {}).get("grade_id")) in bodies:
            cell.source = (ANSWERS[name][0] if name in ANSWERS else "") + bodies[name]
    return notebook


def hand_in(root: Path, student: str, bodies: Mapping[str, str]) -> None:
    folder = root / "submitted" / student / "weather"
    folder.mkdir(parents=True)
    nbformat.write(answered(root, bodies), folder / "year.ipynb")


def write_class(root: Path, size: int) -> None:
    """About one answer in four is wrong or blank. No two notebooks have the same code."""
    rng = random.Random(1)
    for student in (f"s{number:03}" for number in range(size)):
        bodies = {"why": "A mean would count them."} if rng.random() < 0.8 else {}
        for name, (_, right, wrong) in ANSWERS.items():
            if (luck := rng.random()) > 0.05:
                bodies[name] = f"    # by {student}\n{rng.choice(right if luck > 0.25 else wrong)}"
        hand_in(root, student, bodies)


def nbgrader(root: Path, *arguments: str) -> None:
    path = f"{Path(sys.executable).parent}{pathsep}{environ['PATH']}"
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=root, env=environ | {"PATH": path}, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr[-3000:])


def automatic_scores(root: Path) -> dict[tuple[str, str, str], float | None]:
    """By student, notebook and cell, as nbgrader reads them from the gradebook."""
    from nbgrader.api import Grade, Gradebook

    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        return {
            (grade.student.id, grade.notebook.name, grade.name): grade.auto_score
            for grade in gradebook.db.query(Grade)
        }
