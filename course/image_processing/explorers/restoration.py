"""Explorers of deconvolution, with a known PSF and without."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from course import datasets
from course.explore import (
    Explorer,
    Photo,
    PhotoPicker,
    ProgressBar,
    choice,
    log_slider,
    new_figure,
    significant,
    slider,
)
from course.image_processing import figures, shake
from course.image_processing.explorers.panels import Panel, as_floats
from course.yours import yours

SIMULATE, ALREADY_SHAKEN = "sharp: simulate the shake", "already shaken"
# The exercise behind each method, and the name of its constant.
FILTERS = {
    "Wiener": ("wiener_filter", "K"),
    "pseudoinverse": ("pseudoinverse_filter", "cutoff"),
    "inverse, H + ε": ("inverse_filter", "ε"),
}
LONGEST_SIDE = 320
PSF_REACH = 34
SUPPORTS = {"30 × 1": (30, 1), "40 × 1": (40, 1), "20 × 1": (20, 1), "20 × 20": (20, 20)}

Round = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def _unscaled_crops() -> PhotoPicker:
    """The photographs are cropped, since scaling would change the length of the clock's blur."""

    def loader(name: str, top: int, left: int) -> tuple[Callable[[], np.ndarray], str]:
        window = np.s_[top : top + 240, left : left + LONGEST_SIDE]
        return lambda: datasets.photograph(name)[window], datasets.CREDITS[name]

    corners = {"books": (0, 160), "camera": (60, 100), "clock": (30, 50)}
    return PhotoPicker({name: loader(name, *corner) for name, corner in corners.items()}, LONGEST_SIDE)


def deconvolution(with_border: Callable[[np.ndarray], np.ndarray]) -> Explorer:
    """`with_border(y)` is the notebook's way to extend a real photograph equally on all sides."""
    figure = new_figure(3.1)
    left, middle, right = figure.subplots(1, 3, width_ratios=[3, 3, 1])
    shaken, restored = Panel(left, "Shaken"), Panel(middle, "Restored")
    middle.set(ylabel="")
    reach = PSF_REACH + 0.5
    streak = right.imshow([[0]], extent=(-reach, reach, reach, -reach), interpolation="nearest")
    right.set(title="Assumed PSF", xlabel="column", xticks=[-30, 0, 30], yticks=[-30, 0, 30])

    @lru_cache(maxsize=1)
    def simulated(photo: Photo, length: int, angle: int, taper: float, noise: float) -> np.ndarray:
        h = shake.line_psf(photo.pixels.shape, length, angle, taper)
        return shake.photographed(as_floats(photo), h, noise)

    @lru_cache(maxsize=1)
    def draw_streak(length: int, angle: int, taper: float) -> None:
        h = np.fft.fftshift(shake.line_psf((2 * PSF_REACH + 1,) * 2, length, angle, taper))
        streak.set(data=h, clim=(0, h.max()))

    @lru_cache(maxsize=1)
    def extended(photo: Photo) -> np.ndarray:
        return with_border(as_floats(photo))

    def update(
        photo: Photo,
        source: str,
        method: str,
        length: int,
        constant: float,
        angle: int,
        noise: float,
        taper: float,
        error: int,
    ) -> str:
        x = as_floats(photo)
        y = simulated(photo, length, angle, taper, noise) if source == SIMULATE else extended(photo)
        assumed = max(length + error, 2)
        exercise, symbol = FILTERS[method]
        estimate = getattr(yours, exercise)(y, shake.line_psf(y.shape, assumed, angle, taper), constant)
        rim = (len(y) - len(x)) // 2
        estimate = np.asarray(estimate)[rim : rim + x.shape[0], rim : rim + x.shape[1]]
        shaken.show(y if source == SIMULATE else x)
        restored.show(estimate)
        draw_streak(assumed, angle, taper)
        setting = f"{method}, {symbol} = {significant(constant, 2)}, assuming {assumed} px at {angle}°."
        if source == ALREADY_SHAKEN:
            return f"{setting} No noise is added, and there is no PSNR: judge by eye."
        return f"{setting} PSNR: shaken {shake.psnr(y, x):.1f} dB, restored {shake.psnr(estimate, x):.1f} dB."

    controls = {
        "photo": _unscaled_crops(),
        "source": choice("the picture is", [SIMULATE, ALREADY_SHAKEN]),
        "method": choice("method", FILTERS),
        "length": slider("length in pixels", 2, 60, 30),
        "constant": log_slider("K, cutoff or ε", 1e-6, 1, 1e-3),
        "angle": slider("angle in degrees", -90, 90, 0),
        "noise": slider("noise in grey levels", 0, 10, 0, step=0.5),
        "taper": slider("taper", -0.9, 0.9, 0, step=0.1),
        "error": slider("error in the length", -8, 8, 0),
    }

    def match_source(_: object) -> None:
        name = controls["photo"].value.name
        if name in datasets.CREDITS:
            controls["source"].value = ALREADY_SHAKEN if name == "clock" else SIMULATE

    controls["photo"].observe(match_source, "value")
    alt = "A shaken picture, its restoration, and the streak that the filter takes for the PSF."
    return Explorer(figure, update, controls, alt)


def blind_deconvolution(methods: Mapping[str, Round]) -> Explorer:
    """Each method is one round, `x, h = method(x, y, h, inside)`, as the notebook defines it."""
    sharp, true, y = shake.blind_problem()
    figure = new_figure(3.3)
    left, middle, right = figure.subplots(1, 3, width_ratios=[3, 1.6, 3])
    figures.add_credit(figure, "camera")
    restored, taps = Panel(left, "Restored"), Panel(middle, "PSF found")
    middle.set(xlim=(-3, 22), ylim=(43, -3), facecolor="black")  # a margin, or the axis hides column 0
    profile = figures.PsfProfile(right)
    right.legend(loc="upper right")
    progress = ProgressBar()

    def update(method: str, support: str, rounds: int) -> str:
        start = shake.random_psf(y.shape, SUPPORTS[support])
        x, h = y, start
        for done in range(1, rounds + 1):
            x, h = methods[method](x, y, h, start > 0)
            progress(done / rounds)
        x = shake.aligned(x, sharp)
        restored.show(x)
        taps.show(h[:42, :21] / h.max())
        profile.show(h, start, true)
        return (
            f"PSNR: shaken {shake.psnr(shake.aligned(y, sharp), sharp):.1f} dB, restored "
            f"{shake.psnr(x, sharp):.1f} dB. PSF error: {shake.psf_error(start, true):.2f} at the start, "
            f"{shake.psf_error(h, true):.2f} now."
        )

    controls = {
        "method": choice("method", methods),
        "support": choice("support", SUPPORTS),
        "rounds": slider("iterations", 1, 60, 5),
    }
    alt = "A blindly restored picture, the PSF that was found, and its taps beside the start and the truth."
    return Explorer(figure, update, controls, alt, progress=progress)
