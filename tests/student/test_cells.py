"""What a real kernel makes of a notebook's cells: wrong answers in the examples, and coming back."""

import shutil

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from course import COURSE
from grader.notebooks import catalogue
from grader.student import progress

CHAPTER = catalogue.assignment(COURSE, "01_image_processing")


def handed_out():
    return nbformat.read(COURSE.notebooks / f"{CHAPTER.name}.ipynb", as_version=4)


def example(words):
    return next(
        cell.source for cell in handed_out().cells if cell.cell_type == "code" and words in cell.source
    )


def shown(folder, *sources, first=None):
    """Each cell's output as text, after the set-up cell's."""
    notebook = handed_out()
    notebook.cells = [cell for cell in notebook.cells if cell.id == "setup"] + list(
        map(new_code_cell, sources)
    )
    notebook.cells[:0] = [new_code_cell(first)] if first else []
    NotebookClient(
        notebook, timeout=300, allow_errors=True, resources={"metadata": {"path": folder}}
    ).execute()
    return [
        "\n".join(
            output.get("ename")
            or output.get("text")
            or output.data.get("text/markdown")
            or output.data["text/plain"]
            for output in cell.outputs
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
    stand_ins = "library stand-ins for `inverse_filter`, `pseudoinverse_filter` and `wiener_filter`."
    assert stand_ins in restored and "your `wiener" not in restored
    assert restored.count("here\n") == 1
    assert "an earlier result of your `dft_matrix`, which fails its check" in dependent
    assert own.startswith("AttributeError")


@pytest.mark.parametrize("has_file", [False, True], ids=["no file", "file as handed out"])
def test_a_skipped_cell_of_an_unsaved_notebook_blames_no_function(tmp_path, monkeypatch, has_file):
    path = shutil.copy(COURSE.notebooks / f"{CHAPTER.name}.ipynb", tmp_path)
    monkeypatch.setenv("JPY_SESSION_NAME", path if has_file else "")
    builds_on_histogram = "def heq(image):\n    return histogram(image)"
    *_, check, figure, _, _, variable, _, misspelt = shown(
        tmp_path,
        builds_on_histogram,
        example('check("heq")'),
        "yours.heq(np.zeros((2, 2), np.uint8))",
        "\n".join(CHAPTER.exercises[name].source() for name in ("histogram", "heq")),
        example("dusk = datasets"),
        example("grainy = randomised"),
        "def convolve2d(x, h):\n    return misspelt",
        example('check("convolve2d")'),
    )
    assert check.startswith("heq: not checked") and "does not have `histogram`" in check
    assert "does not have `histogram`" in figure and "your `heq`" not in figure.lower()
    assert "does not have `randomised`" in variable and "earlier result" not in variable
    assert "NameError" in misspelt and "Run All Above" not in misspelt
    assert progress.read(tmp_path) == {"convolve2d": "attempted"}


@pytest.mark.parametrize("host", ["JupyterLab", "VS Code"])
def test_a_reopened_notebook_runs_nothing_by_itself_and_says_what_to_run(tmp_path, monkeypatch, host):
    (folder := tmp_path / "work").mkdir()
    saved, cells = handed_out(), {}
    uses_a_helper = "def histogram(image):\n    return counts(image)"
    for cell in saved.cells:
        cell.source = uses_a_helper if cell.id == "histogram" else cell.source
        cell.source = CHAPTER.exercises["heq"].source() if cell.id == "heq" else cell.source
        cells[cell.id] = cell.source
    helper = "open('touched', 'w')\ndef counts(image): return np.bincount(image.ravel(), minlength=256)"
    saved.cells.insert(5, new_code_cell(helper))
    saved.cells.append(new_code_cell("only_below = 1"))
    saved.cells.insert(6, new_code_cell("only_below"))
    nbformat.write(saved, path := folder / "mine.ipynb")
    progress.record(folder, "histogram", "solved")
    monkeypatch.setenv("JPY_SESSION_NAME", str(path) if host == "JupyterLab" else "")
    *_, figure, variable, unrun, _, helperless, drawn, problem, unwritten, below, unquoted, _ = shown(
        folder if host == "JupyterLab" else tmp_path,
        "show_me = yours.heq(np.zeros((2, 2), np.uint8))",
        example("from_library ="),
        cells["heq-check"],
        uses_a_helper,
        cells["histogram-check"],
        "yours.histogram(np.zeros((2, 2), np.uint8))",
        cells["number_plate-check"],
        cells["dft_matrix-check"],
        "only_below",
        "check(number_plate)",
        "def brighten(image, amount): return image\ncheck('brighten')",
        first=f"__vsc_ipynb_file__ = {str(path)!r}" if host == "VS Code" else None,
    )
    command = "Run All Above Selected Cell" if host == "JupyterLab" else "Execute Above Cells"
    lacking = {"heq": figure + unrun, "dusk": variable, "counts": helperless, "number_plate": problem}
    for name, said in lacking.items():
        assert f"does not have `{name}`" in said and command in said
    assert "does not have `counts`" in drawn
    assert "stand-in for `heq`" in figure and unrun.startswith("heq: not checked")
    assert "not started" in unwritten and command not in unwritten + below
    assert 'check("number_plate")' in unquoted
    assert progress.read(folder) == {"histogram": "solved", "brighten": "attempted"}
    assert not list(tmp_path.rglob("touched"))
