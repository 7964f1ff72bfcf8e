"""Drawing a digit with the mouse, in JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect

from course import COURSE
from tests.support.lab import Notebook, chromium, jupyterlab

NAME = "05_convolutional_networks.ipynb"
# Points of the drawing pad, as shares of the explorer's width and height.
STROKES = {1: [(0.19, 0.3), (0.14, 0.8)], 7: [(0.08, 0.3), (0.23, 0.29), (0.13, 0.8)]}


@pytest.mark.slow
def test_a_digit_drawn_with_the_mouse_is_read(tmp_path):
    notebook = nbformat.read(COURSE.notebooks / NAME, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if cell.id == "setup" or ".drawing(" in cell.source]
    nbformat.write(notebook, tmp_path / NAME)
    with jupyterlab(tmp_path) as address, chromium() as page:
        lab = Notebook(page, address(NAME))
        lab.run_all()
        for digit, stroke in STROKES.items():
            picture = lab.explorers.locator("img")
            picture.scroll_into_view_if_needed()
            box = picture.bounding_box()
            start, *rest = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in stroke]
            page.mouse.move(*start)
            page.mouse.down()
            for point in rest:
                page.mouse.move(*point, steps=8)
                lab.settle()
            page.mouse.up()
            expect(lab.explorers).to_contain_text(f"The network says {digit}")
            lab.explorers.get_by_role("button", name="clear").click()
            expect(lab.explorers).to_contain_text("the page is blank")
        assert lab.problems() == []
