"""Draw books.png, two shelves of books with invented titles: python -m data.make_books"""

from itertools import cycle

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from data.drawing import FOLDER, font, shrink, texture, to_bytes

SEED = 3
SCALE = 2  # drawn at twice the final size
HEIGHT, WIDTH = 480 * SCALE, 640 * SCALE
BOARD = 26
SHELVES = (462, 934)  # the rows that the books stand on
BOOKMARK = np.s_[52:118, 416:426]
TITLES = (
    "THE QUIET PIXEL",
    "A Year of Sines",
    "SHARP EDGES",
    "Noise at Dawn",
    "THE LAST ZERO",
    "Grey on Grey",
    "ECHO ATLAS",
    "A Steady Hand",
    "LOST PHASE",
    "The Slow Shutter",
    "RED CANOES",
    "Tea with Tensors",
    "WIDE MARGINS",
    "Small Epsilons",
    "ROW BY ROW",
    "Nine Neighbours",
    "GAMMA DAYS",
    "The Hidden Layer",
    "ODD KERNELS",
    "Prior Weather",
    "SOFT BORDERS",
    "Maps of Blur",
    "ONE IMPULSE",
    "The Long Tail",
    "FAINT SIGNALS",
    "Winter Spectra",
    "LEAST RISK",
    "Fields of Dots",
)
FONTS = ("DejaVuSerif-Bold", "DejaVuSans-Bold", "STIXGeneralBol", "DejaVuSansMono-Bold", "STIXGeneralBolIta")
TONES = (0.16, 0.82, 0.33, 0.66, 0.12, 0.40, 0.90, 0.22, 0.74, 0.28, 0.86)


def lettering(rng: np.random.Generator, title: str, face: str, height: int, width: int) -> NDArray:
    """The ink on one spine, 0 to 1: its title, reading downwards, between ornaments."""
    page = Image.new("L", (height, width))
    pen = ImageDraw.Draw(page)
    size = int(min(0.56 * width, 46, 0.74 * height * 40 / font(face, 40).getlength(title)))
    pen.text((0.47 * height, width / 2), title, fill=255, font=font(face, size), anchor="mm")
    style = rng.integers(4)
    if style == 0:
        for start in (12, 21, height - 30, height - 21):
            pen.rectangle((start, 0, start + 2, width), fill=220)
    elif style == 1:
        pen.rectangle((height - 46, 0, height - 16, width), fill=170)
        pen.rectangle((10, 0, 17, width), fill=170)
    elif style == 2:
        pen.circle((height - 30, width / 2), 13, outline=255, width=3)
        pen.circle((height - 30, width / 2), 4, fill=255)
    else:
        pen.rectangle((14, 9, height - 44, width - 10), outline=200, width=2)
        pen.regular_polygon((height - 23, width / 2, 10), 4, rotation=45, fill=230)
    return np.rot90(np.asarray(page) / 255, -1)


def spine(rng: np.random.Generator, title: str, face: str, tone: float, height: int, width: int) -> NDArray:
    shape = (height, width)
    across = np.linspace(-1, 1, width)
    down = np.linspace(0, 1, height)[:, None]
    ink = lettering(rng, title, face, height, width) * (0.94 + 0.04 * texture(rng, shape, 1.5))
    cover = tone + ink * ((0.95 if tone < 0.5 else 0.05) - tone)
    cover *= 1 + 0.035 * texture(rng, shape, 0.8) + 0.03 * texture(rng, shape, (30, 9))
    # Handling rubs the corners pale and leaves creases down the spine.
    edges = across**8 + np.exp(-60 * down) + np.exp(-60 * (1 - down))
    scuffs = edges * np.clip(texture(rng, shape, 2.5), 0, 2) * 0.25
    creases = 0.12 * np.clip(texture(rng, shape, (70, 0.9)) - 1.3, 0, 1)
    cover += (0.6 - cover) * np.clip(scuffs + creases, 0, 1)
    # A rounded back, lit from the left.
    turn = across * rng.uniform(0.25, 0.8)
    lit = np.cos(turn + 0.25) * (1 - 0.55 * across**20)
    return cover * lit + rng.uniform(0.02, 0.11) * np.exp(-(((across + 0.45) / 0.22) ** 2))


def wood(rng: np.random.Generator, shape: tuple[int, int], grain: tuple[float, float]) -> NDArray:
    return 1 + 0.08 * np.sin(5 * texture(rng, shape, grain)) + 0.04 * texture(rng, shape, (0.8, 6))


def generate() -> NDArray[np.uint8]:
    rng = np.random.default_rng(SEED)
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    scene = 0.2 * wood(rng, (HEIGHT, WIDTH), (150, 12))
    titles, faces, tones = cycle(TITLES), cycle(FONTS), cycle(TONES)
    ceiling = 0
    for floor in SHELVES:
        left = 6
        while left < WIDTH - 60:
            width = int(rng.integers(66, 122))
            if WIDTH - left - width < 66:
                width = WIDTH - left - 6
            height = int(rng.integers(345, 432))
            book = np.zeros((2, HEIGHT, width + 40))
            book[0, floor - height : floor, 20:-20] = spine(
                rng, next(titles), next(faces), next(tones), height, width
            )
            book[1, floor - height : floor, 20:-20] = 1
            book[:, floor - height : floor - height + 2, [20, 21, 22, -23, -22, -21]] = 0
            # No book stands quite upright.
            lean = rng.normal(0, 0.006)
            where = np.s_[ceiling:floor, max(left - 20, 0) : left + width + 20]
            source = [rows[where], columns[where] - left + 20 + lean * (rows[where] - floor)]
            paint, opacity = (ndimage.map_coordinates(layer, source, order=1) for layer in book)
            scene[where] *= 1 - 0.6 * ndimage.gaussian_filter(opacity, 4)
            scene[where] = scene[where] * (1 - opacity) + paint
            left += width + int(rng.choice([2, 3, 4, 9]))
        scene[ceiling:floor] *= 1 - 0.7 * np.exp(-(rows[ceiling:floor] - ceiling) / 32)
        profile = np.interp(
            np.arange(BOARD), [0, 4, 6, 9, BOARD - 4, BOARD], [0.2, 0.5, 0.75, 0.55, 0.5, 0.3]
        )
        scene[floor : floor + BOARD] = profile[:, None] * wood(rng, (BOARD, WIDTH), (3, 120))
        ceiling = floor + BOARD
    # A thin bookmark against the dark wall: shaken, it becomes a band as wide as the shake is long.
    scene[BOOKMARK] = 0.97
    scene *= 1.06 - 0.3 * ((columns / WIDTH - 0.4) ** 2 + (rows / HEIGHT - 0.45) ** 2)
    picture = shrink(ndimage.gaussian_filter(scene, 0.6), SCALE)
    return to_bytes(picture + rng.normal(0.01, 0.006, picture.shape))


if __name__ == "__main__":
    Image.fromarray(generate()).save(FOLDER / "books.png", optimize=True)
