"""A drag in an explorer's picture, and the slider that follows it, in JupyterLab under Chromium."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests.support.lab import Notebook, chromium, jupyterlab

pytestmark = pytest.mark.slow
EXPLORER = """
from course.explore import Explorer, new_figure, slider

figure = new_figure(1)
figure.add_axes((0, 0, 1, 1), xlim=(0, 8.4))
across, drawn = slider("x", 0, 8.4, 0, step=0.5), []

def on_pointer(pointer):
    across.value = pointer.x

def update(x):
    drawn.append(round(x, 1))
    return f"at {x:.1f}"

Explorer(figure, update, {"x": across}, "Nothing.", on_pointer=on_pointer)
"""


def test_a_slider_follows_a_drag_without_answering_and_can_then_be_moved(tmp_path):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(EXPLORER)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "drag.ipynb")
    with jupyterlab(tmp_path) as address, chromium() as page:
        notebook = Notebook(page, address("drag.ipynb"))
        notebook.run_all()
        picture, handle = notebook.explorers.locator("img"), page.locator(".noUi-handle")
        readout = notebook.explorers.get_by_role("status")
        picture.scroll_into_view_if_needed()
        box = picture.bounding_box()
        for x, nearest_step in [(1.2, "1.0"), (3.3, "3.5"), (5.1, "5.0")]:
            page.mouse.move(box["x"] + box["width"] * x / 8.4, box["y"] + 50)
            if x == 1.2:
                page.mouse.down()
            expect(handle).to_have_attribute("aria-valuenow", nearest_step)
            notebook.settle()
        page.mouse.up()
        assert notebook.execute("print(drawn)").strip() == "[0.0, 1.2, 3.3, 5.1]"

        # The picture follows the slider again, before it is let go.
        handle.hover()
        page.mouse.down()
        page.mouse.move(box["x"], handle.bounding_box()["y"])
        expect(readout).to_have_text("at 0.0")
