"""Draws yours, expected and the difference for a verdict's failing case.

Arrays are drawn with Pillow, in a few milliseconds. Only an exercise's own picture needs Matplotlib.
"""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from grader.checks.compare import as_numbers, difference
from grader.checks.verdict import Verdict

MIN_PLOTTED_LENGTH = 9
WIDTH, HEIGHT = 220, 130
LEVELS = 255
GREYS = np.linspace(0, 255, LEVELS)[:, None] * np.ones(3)
BLUE_TO_RED = np.column_stack(
    [
        np.interp(range(LEVELS), (0, LEVELS // 2, LEVELS - 1), channel)
        for channel in ((0, 255, 213), (114, 255, 94), (178, 255, 0))
    ]
)
NOT_FINITE = (204, 121, 167)
DIFFERENCE = "Yours − expected"


class Panel(NamedTuple):
    title: str
    png: bytes
    caption: str


def own_picture(verdict: Verdict) -> bytes | None:
    """What the exercise's `picture` hook draws, as a PNG."""
    spec, case, outcome = verdict.spec, verdict.case, verdict.outcome
    if not case or not outcome or "picture" not in spec.hooks or _status(verdict) != "wrong":
        return None
    from matplotlib.figure import Figure  # slow to import

    # Automatic layout would double the time of a check.
    figure = Figure(figsize=(8.4, 2.9), dpi=90, facecolor="white", constrained_layout=False)
    figure.subplots_adjust(left=0.08, right=0.98, bottom=0.17, top=0.88, wspace=0.3)
    draw = spec.hook("picture")
    assert draw
    draw(figure, case.arguments, outcome.value, case.expected)
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi="figure", metadata={"Software": None})
    return png.getvalue()


def panels(verdict: Verdict) -> list[Panel]:
    """Yours, expected and their difference. Empty where the numbers are clearer than a picture."""
    if not verdict.case or not verdict.outcome or not _status(verdict):
        return []
    got, expected = as_numbers(verdict.outcome.value), verdict.case.expected
    if got is None or not isinstance(expected, np.ndarray) or got.ndim != expected.ndim or not got.size:
        return []
    if expected.ndim != 2 and not (expected.ndim == 1 and expected.size >= MIN_PLOTTED_LENGTH):
        return []
    with np.errstate(all="ignore"):
        arrays, suffix = _real_arrays(got * 1.0, expected * 1.0)
        shown = np.concatenate([_finite(arrays["Yours"]), _finite(arrays["Expected"]), [0.0]])
        drawn = []
        for title, array in arrays.items():
            reach = np.abs(_finite(array)).max() or 1.0
            low, high = (-reach, reach) if title == DIFFERENCE else (shown.min(), shown.max())
            levels = (array - low) / (high - low or 1.0)
            if array.ndim == 2:
                image = _image(levels, BLUE_TO_RED if title == DIFFERENCE else GREYS)
            else:
                image = _graph(levels, -low / (high - low or 1.0))
            png = io.BytesIO()
            image.save(png, "png", compress_level=3)
            drawn.append(Panel(title + suffix, png.getvalue(), _caption(array)))
    return drawn


def _status(verdict: Verdict) -> str | None:
    spec, case, outcome = verdict.spec, verdict.case, verdict.outcome
    if case is None or outcome is None or outcome.failure or not spec.reveal:
        return None
    found = difference(outcome.value, case.expected, spec.tolerance, spec.kinds)
    return found.status if found else None


def _real_arrays(got: np.ndarray, expected: np.ndarray) -> tuple[dict[str, np.ndarray], str]:
    """The arrays to draw, and a suffix for their titles. Of complex ones, the part that differs more."""
    arrays = {"Yours": got, "Expected": expected}
    if got.shape == expected.shape:
        arrays[DIFFERENCE] = got - expected
    last = list(arrays.values())[-1]
    is_imaginary = np.abs(_finite(last.imag)).max() > np.abs(_finite(last.real)).max()
    is_complex = np.iscomplexobj(got) or np.iscomplexobj(expected)
    suffix = ", imaginary part" if is_imaginary else ", real part" if is_complex else ""
    for title, array in arrays.items():
        part = (array.imag if is_imaginary else array.real).astype(float)
        arrays[title] = np.where(np.isfinite(part), part.clip(-1e300, 1e300), np.nan)
    return arrays, suffix


def _finite(array: np.ndarray) -> np.ndarray:
    finite = array[np.isfinite(array)]
    return finite if finite.size else np.zeros(1)


def _image(levels: np.ndarray, colours: np.ndarray) -> Image.Image:
    indices = np.where(np.isnan(levels), LEVELS, np.rint(levels * (LEVELS - 1))).astype(np.uint8)
    image = Image.fromarray(np.ascontiguousarray(indices))
    image.putpalette(np.vstack([colours, NOT_FINITE]).astype(np.uint8).tobytes())
    rows, columns = levels.shape
    zoom = min(WIDTH / columns, HEIGHT / rows)
    zoom = int(zoom) or zoom
    return image.resize((max(int(columns * zoom), 16), max(int(rows * zoom), 16)), Image.Resampling.NEAREST)


def _graph(levels: np.ndarray, zero: float) -> Image.Image:
    image = Image.new("P", (WIDTH, HEIGHT), 0)
    image.putpalette([255, 255, 255, 187, 187, 187, 0, 114, 178])
    pen = ImageDraw.Draw(image)
    base = 4 + (HEIGHT - 9) * (1 - zero)
    pen.line([(0, base), (image.width, base)], fill=1)
    across = np.linspace(2, image.width - 3, len(levels))
    tips = np.column_stack([across, 4 + (HEIGHT - 9) * (1 - levels)])
    for x, y in tips[:: 1 + len(levels) // 1000].tolist():
        if abs(y - base) > 1e-9:
            pen.line([(x, base), (x, y)], fill=2, width=3 if len(levels) < 60 else 1)
    return image


def _caption(array: np.ndarray) -> str:
    size = " × ".join(map(str, array.shape)) if array.ndim == 2 else f"{array.size} entries"
    finite = _finite(array)
    odd = "; pink is nan or inf" if array.ndim == 2 and np.isnan(array).any() else ""
    return f"{size}, from {_short(finite.min())} to {_short(finite.max())}{odd}"


def _short(number: float) -> str:
    return "0" if abs(number) < 1e-12 else f"{number:.3g}"
