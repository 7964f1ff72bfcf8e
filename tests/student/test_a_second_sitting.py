"""The notebooks' own instructions, followed key by key in JupyterLab."""

import shutil

import nbformat
import pytest
from playwright.sync_api import expect

from course import COURSE
from grader.student import progress
from tests.support.lab import Notebook, chromium, jupyterlab

pytestmark = pytest.mark.slow
ANSWER = "Dark pixels; a bright one is clipped, and stays dimmed."


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab") / "my work"
    shutil.copytree(COURSE.notebooks, folder)
    with jupyterlab(folder) as address, chromium() as page:
        yield page, address, folder


def save_and_shut_down(notebook):
    notebook.page.keyboard.press("Control+s")
    notebook.page.wait_for_function(f"!{notebook.PANEL}.model.dirty")
    notebook.command("notebook:shutdown-kernel")


def test_write_an_answer_save_shut_down_and_reopen(lab):
    page, address, folder = lab
    notebook = Notebook(page, address("00_start_here.ipynb"))
    notebook.run_all()
    expect(page.locator(".explorer-still")).to_be_hidden()

    prediction = notebook.cell("predict-wrap")
    prediction.locator("summary").last.click()
    expect(prediction.get_by_text("The sum wraps round like a clock: 260 − 256 = 4.")).to_be_visible()
    prediction.locator("summary").first.dblclick()
    expect(prediction.locator(".cm-content")).to_contain_text("click here and press Shift+Enter")
    assert not {"Right", "clock", "✓"} & set(prediction.locator(".cm-content").inner_text().split())
    prediction.locator(".cm-line").first.click()
    page.keyboard.press("Shift+Enter")
    expect(prediction.locator("summary").first).to_be_visible()

    for text in ("A first try", ANSWER):
        answer = notebook.cell("undo_brighten")
        answer.locator(".jp-RenderedMarkdown").click()
        page.keyboard.press("Enter")
        expect(answer.locator(".cm-content")).to_be_focused()
        page.keyboard.press("Control+a")
        page.keyboard.type(text)
        page.keyboard.press("Shift+Enter")
    save_and_shut_down(notebook)
    saved = nbformat.read(folder / "00_start_here.ipynb", as_version=4)
    assert [(cell.cell_type, cell.source) for cell in saved.cells if cell.id == "undo_brighten"] == [
        ("markdown", ANSWER)
    ]

    notebook = Notebook(page, address("00_start_here.ipynb"))
    explorer = notebook.cell("explorers.brightness")
    for _ in ("reopened", "restarted"):
        expect(explorer.locator(".explorer-still img")).to_be_visible()
        expect(explorer.get_by_text("Run All Above Selected Cell, then run this cell")).to_be_visible()
        page.wait_for_timeout(1000)  # JupyterLab looks for the widget first
        assert "widget" not in explorer.inner_text()
        expect(explorer.locator(".noUi-handle")).to_be_hidden()
        notebook.run_cell("setup")
        notebook.run_cell("explorers.brightness")
        explorer.locator(".noUi-handle").press("End")
        expect(explorer.get_by_role("status")).to_contain_text("71% of the pixels are white")
        expect(explorer.locator("img:visible")).to_have_count(1)
        notebook.restart_kernel()


def add_cell_above(notebook, name, source):
    notebook.cell(name)
    notebook.command("notebook:insert-cell-above")
    retype = f"source => {notebook.PANEL}.content.activeCell.model.sharedModel.setSource(source)"
    notebook.page.evaluate(retype, source)


def test_reopen_with_added_cells_and_follow_the_advice(lab):
    page, address, folder = lab
    shutil.copy(COURSE.notebooks / "00_start_here.ipynb", folder / "mine.ipynb")
    notebook = Notebook(page, address("mine.ipynb"))
    notebook.run_cell("setup")
    add_cell_above(notebook, "brighten", "LIMITS = []\nfor end in (0, 255):\n    LIMITS.append(end)")
    add_cell_above(notebook, "brighten-check", "open('ran.txt', 'a').write('x')")
    add_cell_above(notebook, "progress()", "LIMITS = [5, 6]")
    answer = (
        "def brighten(image, amount):\n    return (image.astype(int) + amount).clip(*LIMITS).astype('uint8')"
    )
    notebook.run_cell("LIMITS = []")
    notebook.run_cell("brighten", answer)
    expect(notebook.run_cell("brighten-check")).to_contain_text("brighten: solved")
    save_and_shut_down(notebook)

    notebook = Notebook(page, address("mine.ipynb"))
    notebook.run_cell("setup")
    expect(notebook.run_cell("brighten-check")).to_contain_text("The kernel does not have brighten")
    notebook.run_cell("brighten")
    card = notebook.run_cell("brighten-check")
    expect(card).to_contain_text("The kernel does not have LIMITS")
    expect(card).to_contain_text("Run → Run All Above Selected Cell")
    assert not (folder / "ran.txt").exists()
    assert progress.read(folder)["brighten"] == "solved"

    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_role("menuitem", name="Run All Above Selected Cell").click()
    notebook.settle()
    expect(notebook.run_cell("brighten-check")).to_contain_text("brighten: solved")
    assert (folder / "ran.txt").read_text() == "x"

    box = notebook.run_cell("progress()", 'solution("undo_brighten")').get_by_role("checkbox").first
    box.check()
    expect(box).to_be_checked()
    save_and_shut_down(notebook)


def test_a_training_is_moved_stopped_and_interrupted(lab):
    page, address, _ = lab
    notebook = Notebook(page, address("02_learning_systems.ipynb"))
    notebook.run_cell("setup")
    # With 120 epochs the training ends only on request, on any machine.
    source = """
import time
started, may_end = [], []
def curves(size, neurons, epochs, progress):
    started.append(epochs)
    while epochs == 120 and not may_end:
        time.sleep(0.01)
        progress(0.5)
    falling = np.linspace(0.4, 0.1, epochs)
    return dict.fromkeys(["training", "validation", "test", "test accuracy"], falling), None
def early_stopping(errors, patience):
    return patience
explorers.stopping(curves)"""
    cell = notebook.run_cell("explorers.stopping(", source)
    status, picture = cell.get_by_role("status"), cell.locator(".explorer img")
    stop, again = (cell.get_by_role("button", name=name) for name in ("Stop", "Run again"))
    epochs, patience = (cell.locator(".noUi-handle").nth(index) for index in (0, 1))
    interrupt = page.locator("[data-command='notebook:interrupt-kernel']:visible")

    epochs.press("ArrowRight")
    expect(status).to_contain_text("Working")
    assert notebook.execute("print('a cell runs meanwhile')") == "a cell runs meanwhile\n"
    epochs.press("ArrowLeft")  # back to what it remembers
    notebook.settle()
    page.wait_for_timeout(500)
    expect(status).to_contain_text("Epoch 10 is kept")
    expect(picture).to_have_css("opacity", "1")

    def interrupt_a_cell():
        busy = notebook.start_cell("progress()", "print('busy', flush=True); time.sleep(600)")
        expect(busy.locator(".jp-OutputArea")).to_contain_text("busy")
        interrupt.click()
        notebook.cell("explorers.stopping(")

    epochs.press("ArrowRight")
    for way in (stop.dblclick, interrupt.click, interrupt_a_cell):
        expect(status).to_contain_text("Working")
        way()
        notebook.settle()
        expect(status).to_contain_text("Stopped. The faded picture belongs to earlier settings.")
        expect(picture).to_have_css("opacity", "0.25")
        again.click()

    expect(status).to_contain_text("Working")
    patience.press("ArrowRight")
    page.wait_for_timeout(500)
    notebook.execute("may_end.append(True)")
    expect(status).to_contain_text("Epoch 11 is kept")
    assert notebook.execute("print(started)") == f"{[100, *[120] * 5]}\n"
    save_and_shut_down(notebook)


def test_quick_clicks_all_count_and_an_upload_keeps_the_settings(lab):
    page, address, folder = lab
    notebook = Notebook(page, address("02_learning_systems.ipynb"))
    notebook.run_cell("setup")
    notebook.run_cell("classifiers = {")
    cell = notebook.run_cell("explorers.side_by_side(")
    for step in range(6):
        cell.locator(".explorer img").click(position={"x": 60 + 30 * step, "y": 45}, force=True)
    expect(cell.get_by_role("status")).to_contain_text("of 36 training points")
    save_and_shut_down(notebook)

    notebook = Notebook(page, address("01_image_processing.ipynb"))
    notebook.run_cell("setup")
    notebook.run_cell("def with_border(")
    cell = notebook.run_cell("explorers.deconvolution(")
    cell.locator("select").first.select_option(label="clock")
    expect(cell.get_by_role("status").last).to_contain_text("judge by eye")
    cell.locator("input[type=file]").set_input_files(COURSE.data / "canoe.png")
    expect(cell.locator(".photo-note")).to_contain_text("canoe.png, at")
    notebook.settle()
    expect(cell.get_by_role("status").last).to_contain_text("judge by eye")
    expect(cell.get_by_role("button", name="Use my own photo")).to_be_enabled()
