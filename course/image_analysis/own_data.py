"""The data of chapter 4's problems, drawn for one student, and their pictures."""

from typing import Any

import numpy as np

from course.image_analysis import figures
from grader.problem.edition import Variant
from grader.student.display import show

THUMBNAIL_ROWS = 40
TILES_DOWN, TILES_ACROSS = 3, 5
EVIDENCE_SIDE = 40


def _in_8_bits(levels: np.ndarray) -> np.ndarray:
    return levels.round().clip(0, 255).astype(np.uint8)


def two_thumbnails(rng: np.random.RandomState, stock: Any) -> dict[str, Any]:
    """The stock has waves of unnamed frequencies for each thumbnail, and the pairs that belong together."""
    *banks, pairs = stock
    pick = rng.randint(len(pairs))
    thumbnails = []
    for bank, number in zip(banks, pairs[pick], strict=True):
        wave = (bank[number] @ [1, 1j] * np.exp(2j * np.pi * rng.rand())).real / 127
        thumbnails.append(_in_8_bits(rng.normal(128 + 70 * wave, 12, (THUMBNAIL_ROWS, len(wave)))) / 255)
    return {"first": thumbnails[0], "second": thumbnails[1], "_pick": pick}


def show_thumbnails(cloth: Variant) -> None:
    left, right = figures.panels(2, height=2.9)
    figures.picture(left, cloth.first, "cloth.first: 64 pixels wide")
    figures.picture(right, cloth.second, "cloth.second: 63 pixels wide")
    show("Two small pictures of one cloth, each with upright stripes.")


def micrograph(rng: np.random.RandomState, stock: Any) -> dict[str, Any]:
    """The stock has tiles of cells, and other tiles that also hold a large one. One of those is used."""
    ordinary, with_a_giant = stock
    picks = rng.choice(len(ordinary), TILES_DOWN * TILES_ACROSS - 1, replace=False)
    giant, place = rng.randint(len(with_a_giant)), rng.randint(len(picks) + 1)
    tiles = np.insert(ordinary[picks], place, with_a_giant[giant], axis=0)
    cells = np.block([list(row) for row in np.split(tiles, TILES_DOWN)]) / 255

    rows, columns = np.indices(cells.shape)
    glow = np.hypot(rows - rng.uniform(0, len(cells)), columns - rng.choice([0, cells.shape[1]]))
    dust = np.kron(rng.rand(cells.shape[0] // 2, cells.shape[1] // 2) < 0.004, np.ones((2, 2)))
    levels = 35 + 105 * np.exp(-((glow / 220) ** 2)) + 60 * np.maximum(cells, dust)
    return {
        "image": _in_8_bits(rng.normal(levels, 7)),
        "pixel_size": round(rng.uniform(0.3, 0.9), 2),
        "_picks": picks,
        "_giant": giant,
        "_place": place,
    }


def show_micrograph(slide: Variant) -> None:
    (axes,) = figures.panels(1, height=3.7)
    figures.picture(axes, slide.image, f"slide.image: a pixel is {slide.pixel_size} µm wide", white=255)
    show("Dozens of round, bright cells under uneven light, among specks of dust. Some touch in pairs.")


def cropped_evidence(rng: np.random.RandomState, stock: Any) -> dict[str, Any]:
    """The stock has pictures that are already compressed, and cropped at secret places."""
    pick, (top, left) = rng.randint(len(stock)), rng.randint(8, size=2)
    image = stock[pick][top : top + EVIDENCE_SIDE, left : left + EVIDENCE_SIDE].copy()
    return {"image": image, "_pick": pick, "_crop": (top, left)}


def show_evidence(evidence: Variant) -> None:
    (axes,) = figures.panels(1, height=3.4, credit="gravel")
    figures.picture(axes, evidence.image, "evidence.image", white=255)
    show("A close-up of gravel, 40 by 40 pixels, with a slightly coarse texture.")
