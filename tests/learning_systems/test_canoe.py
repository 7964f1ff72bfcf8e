"""The canoe explorer, and its downloads. Nothing here reaches beyond a server on loopback."""

import hashlib
import io
import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import nbformat
import numpy as np
import pooch
import pytest
from PIL import Image

from course import COURSE
from course.learning_systems import downloads
from grader.explore.photos import PhotoError
from grader.notebooks import catalogue
from tests.learning_systems.sections import CHAPTER, run_cells, sections
from tests.support.lab import Notebook, chromium, jupyterlab
from tests.support.notebooks import empty_notebook, prose

PHOTOS = COURSE.root.parent / "shared" / "photos"


def png(pixels):
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "png")
    return encoded.getvalue()


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Serves `server.files` in the place of the real address, and lists the paths asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            local.asked.append(self.path)
            content = local.files.get(self.path[1:])
            self.send_response(200 if content else 404)
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        local.files, local.asked = {}, []
        monkeypatch.setattr(downloads, "ADDRESS", f"http://127.0.0.1:{local.server_port}/")
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / name)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=local.serve_forever, args=(0.01,), daemon=True).start()
        yield local
        local.shutdown()


@pytest.fixture(scope="module")
def section():
    with empty_notebook() as run:
        run_cells(run, sections()[5])
        yield run


@pytest.fixture
def canoe(section, server):
    return section.cell("explorers.canoe(colour_detector)")


def panel(explorer, title):
    return next(axes for axes in explorer.figure.axes if axes.get_title() == title)


def mask(explorer):
    assert not explorer.screen.failed, explorer.screen.readout
    return np.asarray(panel(explorer, "mask").images[0].get_array()) > 0


def click(explorer, *places):
    for x, y in places:
        explorer.point(panel(explorer, "click here"), x, y)


def clicks(explorer):
    return [explorer.controls[name].value for name in ("x1", "y1", "x2", "y2")]


def test_the_default_is_a_clean_canoe_and_fetches_nothing(section, canoe, server):
    assert section.canoe_iou >= 0.85
    np.testing.assert_array_equal(mask(canoe), section.canoe_mask)
    assert f"IoU with the true canoe is {section.canoe_iou:.2f}" in canoe.screen.readout
    assert server.asked == []
    red, green, blue = section.w_canoe
    assert red > 0 > max(green, blue)
    assert abs(red + green + blue) < 0.05


def test_clicks_alternate_and_a_drag_keeps_its_pin(canoe):
    before = mask(canoe)
    click(canoe, (290, 268), (100, 200))
    canoe.point(panel(canoe, "click here"), 120, 221, first=False)
    assert clicks(canoe) == [290, 268, 120, 221]
    assert np.mean(mask(canoe) == before) < 0.001


def test_a_lower_threshold_takes_in_the_reflection(section, canoe):
    canoe.controls["threshold"].value = 0.2
    assert (mask(canoe) & ~section.true_mask)[235:275, 60:300].sum() > 2000


def test_the_bad_clicks_of_the_text_separate_the_windows_and_yet_take_the_trees(section, canoe):
    places = (238, 205), (331, 250)
    assert "object at {} and the background at {}".format(*places) in prose(CHAPTER)
    X1, X2, w = section.colour_detector(section.lake, *places)
    assert (X1 @ w).min() > section.yours.midpoint_threshold(w, X1, X2) > (X2 @ w).max()
    click(canoe, *places)
    assert mask(canoe)[50:90].mean() > 0.5


def test_clicks_in_the_corners_move_inside(canoe):
    click(canoe, (-0.5, -0.5), (399.5, 299.5))
    assert clicks(canoe) == [3, 3, 396, 296]
    assert 0 < mask(canoe).mean() < 1


def test_saturated_patches_of_an_upright_upload_work(canoe):
    pixels = np.full((90, 32, 3), 255, np.uint8)
    pixels[30:60] = 255, 0, 0
    canoe.controls["photo"].use_file("flag.png", png(pixels))
    np.testing.assert_array_equal(mask(canoe), pixels[:, :, 1] == 0)
    click(canoe, (10, 5), (20, 80))
    assert "same mean colour" in canoe.screen.readout
    assert not mask(canoe).any()


def test_the_motorcycles_mask_takes_the_red_box_too(canoe):
    canoe.controls["photo"].menu.value = "motorcycle"
    found = mask(canoe)
    assert found[105:115, 180:195].mean() > 0.9
    assert found[95:120, 285:300].mean() > 0.9
    assert found.mean() < 0.1
    assert "Middlebury" in canoe.controls["photo"].note.value


def test_a_download_is_checked_and_kept(server, capfd):
    pixels = np.random.default_rng(0).integers(0, 256, (40, 50, 3), dtype=np.uint8)
    server.files[downloads.CANOE.filename] = content = png(pixels)
    with pytest.raises(PhotoError, match="not the expected photograph"):
        downloads.CANOE.load()
    matching = replace(downloads.CANOE, sha256=hashlib.sha256(content).hexdigest())
    for _ in range(2):
        np.testing.assert_array_equal(matching.load(), pixels)
    assert len(server.asked) == 2
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("is_offline", [True, False], ids=["offline", "missing"])
def test_a_failed_download_gets_a_plain_message_and_leaves_the_picture(canoe, server, is_offline):
    before = mask(canoe)
    if is_offline:
        server.shutdown()
        server.server_close()
    canoe.controls["photo"].menu.value = "real canoe (download)"
    assert "could not be downloaded. Are you online?" in canoe.controls["photo"].note.value
    np.testing.assert_array_equal(mask(canoe), before)


@pytest.mark.skipif(not PHOTOS.is_dir(), reason="the real photographs are not stored in this repository")
@pytest.mark.parametrize(
    ("name", "download", "w", "c"),
    [
        ("canoe", downloads.CANOE, (0.424, -0.852, 0.308), 10),
        ("red boat", downloads.RED_BOAT, (0.742, -0.658, -0.128), 27),
    ],
)
def test_the_real_photographs_give_the_known_vectors(canoe, server, name, download, w, c):
    server.files[download.filename] = (PHOTOS / f"{name.replace(' ', '_')}.png").read_bytes()
    canoe.controls["photo"].menu.value = f"real {name} (download)"
    *found_w, found_c = map(float, re.findall(r"-?\d+\.\d+", canoe.screen.readout))
    assert found_w == pytest.approx(w, abs=0.0015)
    assert found_c == pytest.approx(c, abs=0.55)
    assert f"{download.photographer}, flickr.com" in canoe.controls["photo"].note.value


@pytest.mark.slow
def test_in_a_browser_two_clicks_change_the_mask(canoe, tmp_path):
    untouched = catalogue.assignment(COURSE, CHAPTER).student_notebook()
    wanted = {cell.id for cell in sections()[5]}
    untouched.cells = [cell for cell in untouched.cells if cell.id in wanted]
    nbformat.write(untouched, tmp_path / "canoe.ipynb")

    with jupyterlab(tmp_path) as address, chromium() as page:
        notebook = Notebook(page, address("canoe.ipynb"))
        notebook.run_all()
        picture = notebook.explorers.locator(".explorer-screen img")
        readout = notebook.explorers.locator(".explorer-screen [role=status]")

        def on_screen(title, x, y):
            across, up = panel(canoe, title).transData.transform((x, y))
            scale = picture.bounding_box()["width"] / canoe.figure.bbox.width
            return {"x": across * scale, "y": (canoe.figure.bbox.height - up) * scale}

        def mask_on_hull_and_water():
            shot = Image.open(io.BytesIO(picture.screenshot())).convert("L")
            places = on_screen("mask", 200, 215), on_screen("mask", 350, 280)
            return [shot.getpixel((round(at["x"]), round(at["y"]))) > 127 for at in places]

        for places, expected in [
            ([], [True, False]),
            ([(290, 268), (120, 221)], [False, True]),
            ([(150, 220), (300, 270)], [True, False]),
        ]:
            for place in places:
                picture.click(position=on_screen("click here", *place))
                notebook.settle()
            assert mask_on_hull_and_water() == expected, readout.inner_text()
        assert notebook.problems() == []
