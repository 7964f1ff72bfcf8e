"""Each notebook in real JupyterLab under Chromium."""

import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from course import COURSE
from grader.notebooks import catalogue
from tests.support.lab import Notebook, chromium, jupyterlab

pytestmark = pytest.mark.slow
WITH_EXERCISES = [chapter for chapter in catalogue.assignments(COURSE) if chapter.points]
UPLOADS = {"01": 3, "02": 1, "04": 8}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab") / "work"
    shutil.copytree(COURSE.notebooks, folder)
    with jupyterlab(folder) as address, chromium() as page:
        yield page, address


@pytest.fixture(scope="module")
def phone_photo(tmp_path_factory):
    """12 megapixels, stored on its side, and past the 10 MB that one message may hold."""
    path = tmp_path_factory.mktemp("photo") / "phone.jpg"
    exif = Image.Exif()
    exif[0x0112] = 6
    noise = np.random.default_rng(0).integers(0, 128, (3000, 4000, 3), dtype=np.uint8)
    Image.fromarray(noise + np.linspace(0, 127, 4000, dtype=np.uint8)[:, None]).save(
        path, quality=98, exif=exif
    )
    assert path.stat().st_size > 10 * 2**20
    return path


def drive_to_both_ends(notebook, explorer):
    """Yields after each move. Each control is left at its far end, so the extremes combine."""
    for handle in explorer.locator(".noUi-handle").all():
        for key, end in (("Home", "aria-valuemin"), ("End", "aria-valuemax")):
            handle.press(key)
            assert handle.get_attribute("aria-valuenow") == handle.get_attribute(end)
            yield
    for menu in explorer.locator("select").all():
        labels = menu.locator("option").all_inner_texts()
        # Tests stay off the network.
        for index in [index for index, label in enumerate(labels) if "download" not in label]:
            menu.select_option(index=index)
            yield
    for box in explorer.locator("input[type=checkbox]").all() * 2:
        box.press("Space")
        yield
    for button in explorer.locator("button:not(:has-text('my own photo'), :text-is('Stop'))").all():
        button.press("Enter")
        yield


@pytest.mark.parametrize("chapter", WITH_EXERCISES, ids=lambda chapter: chapter.name)
def test_a_students_visit(chapter, lab, phone_photo):
    page, address = lab
    notebook = Notebook(page, address(f"{chapter.name}.ipynb"))
    notebook.run_all()
    assert notebook.explorers.count() > 0
    assert notebook.problems() == []
    assert page.locator("mjx-merror, .jp-OutputArea img:not([alt])").count() == 0

    uploads = 0
    for explorer in notebook.explorers.all():
        picture = explorer.locator("img")
        seen, heights = {picture.get_attribute("src")}, set()
        for _ in drive_to_both_ends(notebook, explorer):
            notebook.settle()
            assert notebook.problems() == [], picture.get_attribute("alt")
            seen.add(picture.get_attribute("src"))
            heights.add(explorer.bounding_box()["height"])
        assert len(seen) > 1, picture.get_attribute("alt")
        assert max(heights) - min(heights) < 1, f"the page jumps: {picture.get_attribute('alt')}"
        for upload in explorer.locator("input[type=file]").all():
            before = picture.get_attribute("src")
            upload.set_input_files(phone_photo)
            expect(explorer.locator(".photo-note")).to_contain_text("phone.jpg, at", timeout=60_000)
            notebook.settle()
            assert notebook.problems() == []
            assert picture.get_attribute("src") != before
            uploads += 1
    assert uploads >= UPLOADS.get(chapter.name[:2], 0)

    name, exercise = next(iter(chapter.exercises.items()))
    mistake = exercise.mistakes[0]
    expect(notebook.run_cell(f"{name}-check")).to_contain_text("not started")
    notebook.run_cell(name, exercise.source(mistake.function))
    expect(notebook.run_cell(f"{name}-check")).to_contain_text(mistake.message.replace("`", ""))
    notebook.run_cell(name, exercise.source())
    expect(notebook.run_cell(f"{name}-check")).to_contain_text(f"{name}: solved")

    notebook.restart_kernel()
    notebook.run_cell("setup")
    expect(notebook.run_cell("progress()")).to_contain_text(f"solved: {name}")
    notebook.command("docmanager:save")
