"""Draw characters.npz, distorted 10x10 digits and capitals: python -m data.make_characters"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from course.datasets import CHARACTERS
from data.drawing import FOLDER, font, shrink

SEED = 11
ROUNDS = 450  # each holds every class once, so any prefix is nearly balanced
CANVAS = 40
FONTS = (
    "DejaVuSans",
    "DejaVuSans-Bold",
    "DejaVuSans-Oblique",
    "DejaVuSansMono",
    "DejaVuSansMono-Bold",
    "DejaVuSerif",
    "DejaVuSerif-Bold",
    "DejaVuSerif-Italic",
    "STIXGeneral",
    "STIXGeneralBol",
)
LOOKALIKES = {"0": "O", "1": "I"}


@cache
def glyph(character: str, face: str) -> NDArray:
    """The character centred on the canvas, at the same height in every font."""
    page = Image.new("L", (200, 200))
    ImageDraw.Draw(page).text((100, 100), character, fill=255, font=font(face, 120), anchor="mm")
    ink = page.crop(page.getbbox())
    height = 31
    width = min(round(height * ink.width / ink.height), 33)
    canvas = Image.new("L", (CANVAS, CANVAS))
    corner = ((CANVAS - width) // 2, (CANVAS - height) // 2)
    canvas.paste(ink.resize((width, height), Image.Resampling.BOX), corner)
    return np.asarray(canvas) / 255


def distort(rng: np.random.Generator, ink: NDArray) -> NDArray:
    """Turn, shear, stretch, shift and bend a glyph, then scan it badly at 10x10."""
    angle = rng.normal(0, 0.1)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    stretch = np.array([[rng.uniform(0.92, 1.14), 0], [rng.normal(0, 0.1), rng.uniform(0.85, 1.18)]])
    middle = (CANVAS - 1) / 2
    grid = np.mgrid[:CANVAS, :CANVAS] - middle
    # Three parabolas along each axis interpolate nine random nudges into a smooth bend.
    t = np.linspace(-1, 1, CANVAS)
    basis = np.column_stack([t * (t - 1) / 2, 1 - t**2, t * (t + 1) / 2])
    bend = basis @ rng.normal(0, 1.0, (2, 3, 3)) @ basis.T
    source = np.tensordot(turn @ stretch, grid, 1) + bend + middle + rng.normal(0, 1.2, (2, 1, 1))
    small = shrink(ndimage.map_coordinates(ink, source, order=1), CANVAS // 10)
    small = (small / small.max()) ** rng.uniform(0.6, 1.2) * rng.uniform(0.8, 1.1)
    return np.clip(small + rng.normal(0, 0.06, small.shape), 0, 1)


def generate(rounds: int = ROUNDS) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Pixels and labels. Fewer rounds give a prefix of the full set."""
    rng = np.random.default_rng(SEED)
    pixels, labels = [], []
    for _ in range(rounds):
        for label in rng.permutation(len(CHARACTERS)):
            character = CHARACTERS[label]
            if character in LOOKALIKES and rng.random() < 0.5:
                character = LOOKALIKES[character]
            pixels.append(distort(rng, glyph(character, FONTS[rng.integers(len(FONTS))])).ravel())
            labels.append(label)
    # Sixteen grey levels halve the file and lose less than the noise does.
    return (17 * np.round(15 * np.array(pixels))).astype(np.uint8), np.array(labels, dtype=np.uint8)


if __name__ == "__main__":
    all_pixels, all_labels = generate()
    np.savez_compressed(FOLDER / "characters.npz", pixels=all_pixels, labels=all_labels)
