"""The problem of the two gratings in a scan."""

from typing import Any

import numpy as np

from course.image_processing import figures, own_data
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.edition import Variant
from grader.problem.form import Field
from grader.student.display import show

SHAPE = np.array(own_data.SCAN_SHAPE)
# The frequencies, down and across, of the strong grating and of the faint one.
BANDS = ((range(7, 24), range(9, 30)), (range(26, 58), range(32, 72)))
WAVES = 14


def secret_waves(rng: np.random.Generator) -> tuple[Any, Any]:
    key = [[rng.choice(band, WAVES, replace=False) for band in bands] for bands in BANDS]

    def waves(frequencies: np.ndarray, side: int) -> np.ndarray:
        angles = 2 * np.pi * np.outer(frequencies, np.arange(side)) / side
        return np.round(127 * np.stack([np.cos(angles), np.sin(angles)], axis=-1)).astype(np.int8)

    return [[waves(*axis) for axis in zip(pair, SHAPE, strict=True)] for pair in key], key


def _is_wave(given: np.ndarray, true: np.ndarray) -> bool:
    """Either of its two dots, under any of its indices."""
    return any(not ((given - sign * true) % SHAPE).any() for sign in (1, -1))


def _slip(given: np.ndarray, true: np.ndarray) -> str:
    if _is_wave(given[::-1], true):
        return "has u and v exchanged: u counts the cycles down, so it is the row"
    if _is_wave(given * [-1, 1], true):
        return "slants the wrong way: (u, v) and (−u, −v) are one grating, but (−u, v) is its mirror image"
    if _is_wave(given - SHAPE // 2, true):
        return "is an index into the centred spectrum: subtract the centre, (64, 80)"
    if min(abs(given - true).max(), abs(given + true).max()) <= 2:
        return "is a bin or two off: zoom in, or let `np.argmax` find the place in a small window"
    if abs(given).min() <= 3:
        return "lies on or beside an axis, where the books' own edges are bright: look for a lone dot"
    return "is no peak: look for a single bin that stands far above the bins round it"


def judge(scan: Variant, key: Any, strong: np.ndarray, faint: np.ndarray) -> Finding:
    truth = [
        np.array([slant * us[down], vs[across]])
        for (us, vs), (down, across, slant) in zip(key, scan._picks, strict=True)
    ]
    if _is_wave(strong, truth[1]) and _is_wave(faint, truth[0]):
        return Finding(0.75, "Both gratings are found, but `strong` and `faint` have changed places.")
    if _is_wave(strong, truth[0]) and _is_wave(faint, truth[0]):
        return Finding(0.5, "`faint` is the other dot of the strong grating. There is a second pair.")
    slips = [
        f"`{name}` {_slip(given, true)}."
        for name, given, true in zip(("strong", "faint"), (strong, faint), truth, strict=True)
        if not _is_wave(given, true)
    ]
    return Finding(1 - len(slips) / 2, " ".join(slips) or "You have found both gratings.")


@problem(
    points=3,
    holder="scan",
    answer={
        "strong": Field("(u, v) of the stripes that you can see", "whole", 2),
        "faint": Field("(u, v) of those that you cannot", "whole", 2),
    },
    stock=secret_waves,
    draw=own_data.striped_scan,
    present=own_data.show_scan,
    judge=judge,
    hints=[
        "A grating puts all its strength into two bins. The books spread theirs over thousands. "
        "So look for a dot that is bright *for its neighbourhood*, not for the brightest place.",
        "Draw the spectrum large, with a narrow range of decibels: "
        '`figures.spectrum(figures.panels(1, height=7)[0], yours.spectrum_db(scan.image), "", span=70)`.',
        "Let `levels = yours.spectrum_db(scan.image)`, and import `median_filter` from `scipy.ndimage`. "
        "`levels - median_filter(levels, 7)` is each bin's height above its neighbours. "
        "Pass over the cross through the centre. "
        "`np.unravel_index` turns an `argmax` into a row and a column. Then subtract the centre, (64, 80).",
    ],
)
def interference(scan: Variant) -> Worked:
    from scipy.ndimage import median_filter

    levels = 20 * np.log10(abs(np.fft.fftshift(np.fft.fft2(scan.image))) + 1e-6)
    heights = levels - median_filter(levels, 7, mode="wrap")
    u, v = np.indices(own_data.SCAN_SHAPE) - (SHAPE // 2)[:, None, None]
    # One dot of each pair, and none from the cross that the picture's own edges make.
    ranked = np.argsort(-np.where((abs(u) > 3) & (v > 3), heights, 0), axis=None)
    dots = sorted(ranked[:2], key=lambda dot: -levels.flat[dot])
    strong, faint = ((int(u.flat[dot]), int(v.flat[dot])) for dot in dots)
    steps = f"""
The brightest bins belong to the books: the centre, and the cross through it. A grating shows as a
*lone* dot, so compare each bin with the median of the 7 × 7 bins round it.

```python
from scipy.ndimage import median_filter

levels = yours.spectrum_db(scan.image)
heights = levels - median_filter(levels, 7)
```

Away from the cross, two pairs of dots stand out, by {heights.flat[dots[0]]:.0f} and
{heights.flat[dots[1]]:.0f} dB, where the next best has {heights.flat[ranked[2]]:.0f} dB. Subtracting the centre
(64, 80) from their rows and columns gives ±{strong} and ±{faint}. There are
{(levels > levels.flat[dots[1]]).sum():,} bins brighter than the faint one, so sorting by magnitude would never have
found it. Set the four dots to zero and transform back, and the stripes are gone: that is a **notch filter**.
"""

    def picture() -> None:
        left, right = figures.panels(2, credit="books")
        figures.spectrum(left, levels, "The spectrum", span=80)
        notched = np.fft.fft2(scan.image)
        for row, column in np.array([strong, faint, np.negative(strong), np.negative(faint)]):
            left.plot(column, row, "wo", fillstyle="none", markersize=11)
            notched[row, column] = 0
        figures.picture(right, np.fft.ifft2(notched).real, "Without those four bins")
        show("The spectrum with four lone dots ringed, and the scan without its stripes.")

    return Worked({"strong": strong, "faint": faint}, steps, picture)
