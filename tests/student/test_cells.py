"""What a real kernel makes of a notebook's cells: wrong answers in the examples, and coming back."""

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from course import COURSE
from grader.notebooks import catalogue

CHAPTER = catalogue.assignment(COURSE, "01_image_processing")


def handed_out():
    return nbformat.read(COURSE.notebooks / f"{CHAPTER.name}.ipynb", as_version=4)


def example(words):
    return next(
        cell.source for cell in handed_out().cells if cell.cell_type == "code" and words in cell.source
    )


def shown(folder, *sources):
    """Each cell's output as text, after the set-up cell's."""
    notebook = handed_out()
    notebook.cells = [cell for cell in notebook.cells if cell.id == "setup"] + list(
        map(new_code_cell, sources)
    )
    NotebookClient(
        notebook, timeout=300, allow_errors=True, resources={"metadata": {"path": folder}}
    ).execute()
    return [
        "\n".join(
            each.get("ename") or each.get("text") or each.data.get("text/markdown") or each.data["text/plain"]
            for each in cell.outputs
        )
        for cell in notebook.cells
    ]


def test_the_courses_cells_outlive_a_wrong_answer_and_the_students_own_show_their_errors(tmp_path):
    forgets_real = "def wiener_filter(y, h, k):\n    print('here')\n    return np.fft.ifft2(y)"
    *_, too_early, _, _, restored, _, _, dependent, own = shown(
        tmp_path,
        example("by_eps ="),
        forgets_real,
        example("unrounded = np.fft"),
        example("restored = {"),
        "def dft_matrix(n):\n    return np.ones(n)",
        example("tiny_rows ="),
        example("tiny_again ="),
        "yours.wiener_filter(shaken, sideways, 1).nonsense",
    )
    assert too_early.startswith("NameError")
    assert "Figure 10.5" in restored and "Your `wiener_filter` gives no result that can be shown" in restored
    assert "stand-in for `wiener_filter`" in restored and "your `wiener" not in restored
    assert restored.count("here\n") == 1
    assert dependent.startswith("Your `dft_matrix` gives no result")
    assert own.startswith("AttributeError")
