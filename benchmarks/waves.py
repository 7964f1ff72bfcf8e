"""An ordinary nbgrader assignment that mostly plots, and a class that answers it."""

import random
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from benchmarks.weather import with_role
from grader.notebooks import ordinary

NAME = "waves"
GIVEN = "import matplotlib.pyplot as plt\nimport numpy as np\n\nt = np.linspace(0, 1, 500)"
# For each figure: its code, its test, and a slip that the test catches.
FIGURES = {
    "beat": (
        "fig, ax = plt.subplots()\nax.plot(t, np.sin(40 * t) + np.sin(44 * t))\nax.set(xlabel='t')",
        "assert np.allclose(ax.lines[0].get_ydata(), np.sin(40 * t) + np.sin(44 * t))",
        ("44", "45"),
    ),
    "harmonics": (
        "fig, ax = plt.subplots()\nfor n in range(1, 5):\n    ax.plot(t, np.sin(n * np.pi * t), label=n)\n"
        "ax.legend()\nplt.show()",
        "assert len(ax.lines) == 4 and ax.get_legend()",
        ("5", "4"),
    ),
    "spectrum": (
        "fig, ax = plt.subplots()\nax.semilogy(abs(np.fft.rfft(np.sin(90 * t))))\nax.set_title('Spectrum')",
        "assert ax.get_yscale() == 'log'",
        ("semilogy", "plot"),
    ),
    "ripples": (
        "fig, ax = plt.subplots()\nfig.colorbar(ax.imshow(np.sin(60 * np.hypot(t[:, None], t))))\nplt.show()",
        "assert len(fig.axes) == 2\n### BEGIN HIDDEN TESTS\n"
        "assert ax.images[0].get_array()[0, 0] == 0\n### END HIDDEN TESTS",
        ("np.sin", "np.cos"),
    ),
    "phase": (
        "fig, ax = plt.subplots()\nax.scatter(np.cos(9 * t), np.sin(9 * t), c=t)\nax.set_aspect('equal')",
        "assert ax.get_aspect() == 1 and ax.collections",
        ("equal", "auto"),
    ),
}


def write_source(root: Path) -> None:
    cells = [new_markdown_cell("# Waves"), with_role(new_code_cell(GIVEN), "given", locked=True)]
    for name, (code, test, _) in FIGURES.items():
        cells += [
            new_markdown_cell(f"Draw the figure `{name}`."),
            with_role(new_code_cell(f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"), name, solution=True),
            with_role(new_code_cell(test), f"test_{name}", grade=True, locked=True, points=2),
        ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    (folder := root / "source" / NAME).mkdir(parents=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "figures.ipynb")
    (root / "nbgrader_config.py").write_text("c = get_config()\n", encoding="utf-8")


def write_class(root: Path, size: int) -> None:
    """About one answer in five is wrong. No two notebooks have the same code."""
    rng, assignment = random.Random(1), ordinary.assignments(root)[0]
    for student in (f"s{number:03}" for number in range(size)):
        notebook = nbformat.from_dict(assignment.student_notebook())
        for cell in notebook.cells:
            if figure := FIGURES.get(cell.metadata.get("nbgrader", {}).get("grade_id")):
                code, _, slip = figure
                cell.source = f"# by {student}\n{code if rng.random() > 0.2 else code.replace(*slip)}"
        (folder := root / "submitted" / student / NAME).mkdir(parents=True)
        nbformat.write(notebook, folder / "figures.ipynb")
