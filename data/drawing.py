"""What the picture scripts share: fonts, random texture and the last step to 8 bits."""

from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import ImageFont
from scipy import ndimage

FOLDER = Path(__file__).resolve().parent


@cache
def font(name: str, size: int) -> ImageFont.FreeTypeFont:
    path = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / f"{name}.ttf"
    # The other layout engine is missing from some Pillow builds and would space letters differently.
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def texture(rng: np.random.Generator, shape: tuple[int, ...], grain: float | tuple[float, ...]) -> NDArray:
    """Smooth noise of mean 0 and deviation 1, with blobs about `grain` pixels wide along each axis."""
    noise = np.fft.rfft2(rng.standard_normal(shape))
    field = np.fft.irfft2(ndimage.fourier_gaussian(noise, grain, n=shape[-1]), shape)
    return (field - field.mean()) / field.std()


def shrink(image: NDArray, factor: int) -> NDArray:
    """Average blocks of pixels, as a sensor does, which smooths the edges."""
    rows, columns = image.shape[0] // factor, image.shape[1] // factor
    return image.reshape(rows, factor, columns, factor, *image.shape[2:]).mean(axis=(1, 3))


def to_bytes(image: NDArray) -> NDArray[np.uint8]:
    return np.round(255 * np.clip(image, 0, 1)).astype(np.uint8)
