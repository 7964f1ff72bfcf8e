import re
import shutil

import pytest
from playwright.sync_api import expect

from course import COURSE
from tests.support.lab import Notebook, chromium, jupyterlab

NAME = "91_revision.ipynb"
ONE_KIND = """from pathlib import Path
from random import Random
from course import COURSE
from course.bank.fourier import four_point_dft, spectrum_of_a_grating
from grader.student.quiz import Quiz
from grader.student.revision import QuizPanel
panel = QuizPanel(Quiz(COURSE, Path(), [{}], 1, Random(0)))
panel"""


@pytest.mark.slow
def test_a_quiz_is_answered_missed_brought_back_and_remembered_after_a_restart(tmp_path):
    shutil.copy(COURSE.notebooks / NAME, tmp_path)
    with jupyterlab(tmp_path) as address, chromium() as page:
        notebook = Notebook(page, address(NAME))
        notebook.run_cell("setup")
        cell = notebook.run_cell('revise("1"')
        expect(cell).to_contain_text("Question 1 of 8")
        notebook.run_cell('revise("1"', ONE_KIND.format("four_point_dft"))
        cell.get_by_role("button", name="Check").click()
        expect(cell).to_contain_text("Not marked yet")
        for box in cell.locator("input").all():
            box.fill("99")
        cell.get_by_role("button", name="Check").click()
        expect(cell).to_contain_text(re.compile("Not right.*Step 3", re.DOTALL))
        page.screenshot(path=tmp_path / "missed.png")
        cell.get_by_role("button", name="Next question").click()
        expect(cell).to_contain_text("You missed this kind before")
        right = notebook.execute("import numpy; print(*numpy.hstack(list(panel.quiz.posed.answer.values())))")
        for box, value in zip(cell.locator("input").all(), right.split(), strict=True):
            box.fill(value)
        cell.get_by_role("button", name="Check").click()
        expect(cell).to_contain_text("✓ Right.")
        cell.get_by_role("button", name="Next question").click()
        expect(cell.get_by_role("link")).to_contain_text("The two-dimensional DFT")

        notebook.run_cell("panel =", ONE_KIND.format("spectrum_of_a_grating"))
        expect(cell.get_by_alt_text("A slanted grating")).to_have_js_property("naturalHeight", 484)
        cell.get_by_role("button", name="Show me how").click()
        expect(cell).to_contain_text("Step 2")
        page.screenshot(path=tmp_path / "picture.png")
        notebook.restart_kernel()
        notebook.run_cell("setup")
        expect(notebook.run_cell("progress()")).to_contain_text("read again: chapter 1, section 3")
