"""The books, the canoe and the photographs."""

import socket
import subprocess
import sys

import numpy as np
import pytest

from course import COURSE, datasets
from data import make_books, make_canoe


def shake_and_restore(image):
    H = np.fft.fft(np.ones(30) / 30, image.shape[1])
    shaken = np.round(np.fft.ifft(np.fft.fft(image) * H).real)
    return shaken, np.fft.ifft(np.fft.fft(shaken) / (H + 0.05)).real


def canoe_iou(image, mask, *clicks):
    X1, X2 = (image[y - 3 : y + 4, x - 3 : x + 4].reshape(49, 3).astype(float) for x, y in clicks)
    w = np.linalg.solve(np.cov(X1.T) + np.cov(X2.T), X1.mean(0) - X2.mean(0))
    found = image @ w >= w @ (X1.mean(0) + X2.mean(0)) / 2
    return (found & mask).sum() / (found | mask).sum()


def test_the_script_reproduces_the_books():
    # Font rasterisers differ at the edges of letters.
    assert np.abs(make_books.generate() - datasets.books().astype(float)).mean() < 2


def test_the_script_reproduces_the_canoe():
    image, mask = make_canoe.generate()
    stored_image, stored_mask = datasets.canoe()
    assert np.abs(image - stored_image.astype(float)).mean() < 1
    assert (mask != stored_mask).sum() < 10


def test_the_shake_wipes_out_the_lettering_and_the_inverse_filter_restores_it():
    sharp = datasets.books().astype(float)
    shaken, restored = shake_and_restore(sharp)
    # Letters are told apart by their edges across the direction of the shake.
    likeness = [np.corrcoef(np.diff(sharp).ravel(), np.diff(x).ravel())[0, 1] for x in (shaken, restored)]
    assert likeness[1] > max(0.5, 2 * likeness[0])
    assert np.diff(shaken).std() < 0.2 * np.diff(sharp).std()
    assert np.diff(restored).std() > 0.4 * np.diff(sharp).std()
    assert np.mean((restored - sharp) ** 2) < 0.5 * np.mean((shaken - sharp) ** 2)


def test_the_bookmark_leaves_ghost_edges_30_pixels_apart():
    shaken, _ = shake_and_restore(datasets.books())
    band = shaken[30:55, 204:246].mean(0)
    assert band.max() - band.min() > 20
    assert np.sum(band > (band.max() + band.min()) / 2) == pytest.approx(30, abs=1)


def test_the_default_clicks_find_the_canoe():
    image, mask = datasets.canoe()
    assert mask.dtype == bool
    assert mask[datasets.CANOE_CLICK[::-1]] and not mask[datasets.WATER_CLICK[::-1]]
    assert canoe_iou(image, mask, datasets.CANOE_CLICK, datasets.WATER_CLICK) > 0.95


def test_clicks_near_the_defaults_find_it_too():
    image, mask = datasets.canoe()
    slips = np.random.default_rng(0).integers([[-5], [-12]], [[6], [13]], (100, 2, 2))
    scores = [canoe_iou(image, mask, *c) for c in slips + [datasets.CANOE_CLICK, datasets.WATER_CLICK]]
    assert np.percentile(scores, 10) > 0.85


SHAPES = {
    "coins": (303, 384),
    "text": (172, 448),
    "coffee": (400, 600, 3),
    "cat": (300, 451, 3),
    "brick": (512, 512),
    "gravel": (512, 512),
    "grass": (512, 512),
    "camera": (512, 512),
    "clock": (300, 400),
    "rocket": (427, 640),
    "astronaut": (512, 512, 3),
    "motorcycle": (500, 741, 3),
    "books": (480, 640),
    "canoe": (300, 400, 3),
}


@pytest.mark.parametrize("name", SHAPES)
def test_photographs_load_offline_with_a_credit(name, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("tried to download"))
    image = datasets.photograph(name)
    assert (image.shape, image.dtype) == (SHAPES[name], np.uint8)
    assert datasets.CREDITS[name]
    image[:] = 0
    assert datasets.photograph(name).any()


def test_the_rocket_is_dark():
    assert np.mean(datasets.photograph("rocket") <= 95) == pytest.approx(0.9, abs=0.01)


def test_an_unknown_photograph_lists_the_choices():
    with pytest.raises(ValueError, match="'kayak'.*camera, clock"):
        datasets.photograph("kayak")


@pytest.mark.parametrize("name", ["canoe", "characters", "main_set", "overlapping_set", "exercise_set"])
def test_changing_a_result_does_not_change_the_next(name):
    load = getattr(datasets, name)
    for array in load():
        array[:] = 0
    assert all(array.any() for array in load())


def test_importing_the_loaders_is_light():
    code = "import sys, course.datasets; assert not {'scipy', 'skimage', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=COURSE.root, check=True)
