"""Reads a student's own photograph."""

import io
import warnings

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

MAX_BYTES = 100_000_000
MAX_PIXELS = 120_000_000
MIN_SIDE = 32
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF")


class PhotoError(ValueError):
    """Says in plain words why a picture cannot be used."""


def read_photo(content: bytes, longest_side: int, shortest_side: int = MIN_SIDE) -> np.ndarray:
    """The picture upright, scaled down to fit, as uint8 RGB. What is transparent becomes white."""
    try:
        with warnings.catch_warnings(action="ignore"):
            image: Image.Image = Image.open(io.BytesIO(content), formats=FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        image.draft(None, (2 * longest_side, 2 * longest_side))  # a JPEG decodes faster at a lower scale
        image = _as_rgb(ImageOps.exif_transpose(image))
    except UnidentifiedImageError as error:
        raise PhotoError(
            "This is not a JPEG, PNG, TIFF, WebP, BMP or GIF picture. Export HEIC or raw as JPEG first."
        ) from error
    except Image.DecompressionBombError as error:
        raise PhotoError(f"The picture has over {MAX_PIXELS // 10**6} megapixels. Scale it down.") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise PhotoError(f"The picture is damaged or cut short ({error}).") from error
    image.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    if min(image.size) < shortest_side:
        raise PhotoError(
            f"The picture is too small or too narrow: it would be {image.width} × {image.height}."
        )
    return np.array(image)


def as_grey(photo: np.ndarray) -> np.ndarray:
    return np.array(Image.fromarray(photo).convert("L"))


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip deep grey levels at 255 instead of scaling them.
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32)).clip(0)
        white = 65535 if image.mode.startswith("I;16") else levels.max() or 1
        image = Image.fromarray((levels * (255 / white)).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
