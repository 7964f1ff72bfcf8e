"""The PSF of camera shake, and undoing a blur by iteration."""

import numpy as np

from course.image_processing import stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise
from solutions.image_processing.cases import Shape, between, even, floats, odd, psf, tall, wide


def _whole_side(rng: np.random.Generator, axis: int) -> Arguments:
    shape = (between(rng, 2, 9), between(rng, 2, 9))
    return shape, shape[axis], axis


def _step(rng: np.random.Generator, shape: Shape, support: Shape, white: float = 1) -> Arguments:
    x, y = (floats(rng, shape, 0.2 * white, white) for _ in range(2))
    return x, y, psf(rng, shape, support)


@exercise(
    points=2,
    example=((3, 5), 4, 1),
    cases={
        "sideways": lambda rng: ((between(rng, 2, 6), between(rng, 7, 10)), between(rng, 2, 6), 1),
        "up and down": lambda rng: ((between(rng, 7, 10), between(rng, 2, 6)), between(rng, 2, 6), 0),
        "as long as the picture": lambda rng: _whole_side(rng, between(rng, 0, 1)),
    },
    hints=(
        "The PSF is the picture of one bright point at [0, 0], smeared evenly along a line.",
        "For `axis=1`, $h[0,k] = 1/\\text{length}$ for $k = 0,\\dots,\\text{length}-1$. "
        "For `axis=0` the taps are $h[j,0]$.",
        "Start from `np.zeros(shape)` and assign to a slice of its first row or its first column.",
    ),
    forbid=("scipy.signal.lfilter",),
    library=stand_ins.motion_psf,
)
def motion_psf(shape: tuple[int, int], length: int, axis: int) -> np.ndarray:
    """Return a float array of this shape with `length` taps of 1 / length, and zeros elsewhere.

    The taps start at [0, 0]. With axis=1 they run along row 0 (sideways shake), and with
    axis=0 down column 0 (vertical shake). They always fit in the array.
    """
    h = np.zeros(shape)
    if axis == 0:
        h[:length, 0] = 1 / length
    else:
        h[0, :length] = 1 / length
    return h


@motion_psf.alternative
def from_a_mask(shape: tuple[int, int], length: int, axis: int) -> np.ndarray:
    index = np.indices(shape)
    return ((index[axis] < length) & (index[1 - axis] == 0)).astype(np.float32) / length


@motion_psf.alternative
def tap_by_tap(shape: tuple[int, int], length: int, axis: int) -> np.ndarray:
    h = np.zeros(shape)
    for step in range(length):
        h[step * (1 - axis), step * axis] = 1
    return h / h.sum()


@motion_psf.mistake("The axes are swapped. `axis=1` is the second index, so its taps run along row 0.")
def wrong_axis(shape: tuple[int, int], length: int, axis: int) -> np.ndarray:
    h = np.zeros(shape)
    np.moveaxis(h, axis, 0)[0, :length] = 1 / length
    return h


@motion_psf.mistake("The taps are 1, which would brighten the picture. Shake adds no light: use 1 / length.")
def not_normalised(shape: tuple[int, int], length: int, axis: int) -> np.ndarray:
    h = np.zeros(shape)
    np.moveaxis(h, axis, 0)[:length, 0] = 1
    return h


@motion_psf.mistake("The line is in the middle of the array. Start it at [0, 0], the origin of the DFT.")
def centred(shape: tuple[int, int], length: int, axis: int) -> np.ndarray:
    h = np.zeros(shape)
    start = shape[axis] // 2 - length // 2
    np.moveaxis(h, axis, 0)[start : start + length, shape[1 - axis] // 2] = 1 / length
    return h


@motion_psf.mistake("Whole rows or columns are filled. The taps lie in one line: give `h` both indices.")
def whole_band(shape: tuple[int, int], length: int, axis: int) -> np.ndarray:
    h = np.zeros(shape)
    np.moveaxis(h, axis, 0)[:length] = 1 / length
    return h


@motion_psf.mistake("There is one tap too few. The slice `:length` already stops at index length − 1.")
def one_short(shape: tuple[int, int], length: int, axis: int) -> np.ndarray:
    h = np.zeros(shape)
    np.moveaxis(h, axis, 0)[: length - 1, 0] = 1 / length
    return h


@motion_psf.mistake(
    "This is a small square kernel with a line through its middle. Make an array of the given `shape`, "
    "and start the line at [0, 0]."
)
def small_kernel(shape: tuple[int, int], length: int, axis: int) -> np.ndarray:
    h = np.zeros((length, length))
    h[(length - 1) // 2] = 1 / length
    return h if axis == 1 else h.T


@motion_psf.mistake(
    "The taps lie in the middle row or column, which would move the picture. Put them in row 0 or column 0."
)
def middle_line(shape: tuple[int, int], length: int, axis: int) -> np.ndarray:
    h = np.zeros(shape if axis == 1 else shape[::-1])
    h[(len(h) - 1) // 2, :length] = 1 / length
    return h if axis == 1 else h.T


@exercise(
    points=4,
    example=(np.full((1, 4), 2.0), np.array([[6.0, 2.0, 0.0, 0.0]]), np.array([[0.75, 0.25, 0.0, 0.0]])),
    cases={
        "sideways blur": lambda rng: _step(rng, wide(rng), (1, between(rng, 2, 4))),
        "vertical blur": lambda rng: _step(rng, tall(rng), (between(rng, 2, 4), 1)),
        "2-D PSF, odd sizes": lambda rng: _step(rng, odd(rng), (2, 3)),
        "levels up to 255": lambda rng: _step(rng, even(rng), (3, 2), white=255),
    },
    hints=(
        "Blur the estimate, divide the observation by that, send the ratio back through the flipped PSF, "
        "and multiply the estimate by the outcome.",
        "$h \\circledast x$ is the inverse DFT of $HX$. Correlating with the ratio $r$ is the inverse DFT "
        "of $\\overline{H}R$.",
        "Use `np.fft.fft2`, `np.fft.ifft2(...).real` and `.conj()`. The division and the last product are "
        "between images, pixel by pixel, not between spectra.",
    ),
    forbid=("skimage.restoration.richardson_lucy", "skimage.restoration.uft"),
    library=stand_ins.richardson_lucy_step,
)
def richardson_lucy_step(x: np.ndarray, y: np.ndarray, h: np.ndarray) -> np.ndarray:
    """Return the next estimate, x · (h correlated with y / (h convolved with x)), as real floats.

    x is the present estimate, y the blurred image and h the PSF with its origin at [0, 0], all
    of one shape. Both operations are circular: use np.fft. The divisor is never 0. Do not clip.
    """
    H = np.fft.fft2(h)
    predicted = np.fft.ifft2(H * np.fft.fft2(x)).real
    correction = np.fft.ifft2(H.conj() * np.fft.fft2(y / predicted)).real
    return x * correction


@richardson_lucy_step.alternative
def rolled_copies(x: np.ndarray, y: np.ndarray, h: np.ndarray) -> np.ndarray:
    taps = [(h[j, k], j, k) for j, k in np.argwhere(h)]
    ratio = y / sum(tap * np.roll(x, (j, k), (0, 1)) for tap, j, k in taps)
    return x * sum(tap * np.roll(ratio, (-j, -k), (0, 1)) for tap, j, k in taps)


@richardson_lucy_step.alternative
def guarded_division(x: np.ndarray, y: np.ndarray, h: np.ndarray) -> np.ndarray:
    from scipy.fft import irfft2, rfft2

    ratio = y / (irfft2(rfft2(h) * rfft2(x), x.shape) + 1e-8)
    return x * irfft2(rfft2(np.roll(h[::-1, ::-1], 1, (0, 1))) * rfft2(ratio), x.shape)


@richardson_lucy_step.mistake(
    "The ratio is convolved with the PSF, but it must be correlated. Use the conjugate of H the second time."
)
def not_flipped(x: np.ndarray, y: np.ndarray, h: np.ndarray) -> np.ndarray:
    H = np.fft.fft2(h)
    return x * np.fft.ifft2(H * np.fft.fft2(y / np.fft.ifft2(H * np.fft.fft2(x)).real)).real


@richardson_lucy_step.mistake(
    "`h[::-1, ::-1]` moves the origin to the last pixel, so the correction lands one pixel off. "
    "The conjugate of H flips the PSF about [0, 0]."
)
def flipped_off_centre(x: np.ndarray, y: np.ndarray, h: np.ndarray) -> np.ndarray:
    ratio = y / np.fft.ifft2(np.fft.fft2(h) * np.fft.fft2(x)).real
    return x * np.fft.ifft2(np.fft.fft2(h[::-1, ::-1]) * np.fft.fft2(ratio)).real


@richardson_lucy_step.mistake("The ratio is upside down. It is the observed `y` over the blurred estimate.")
def ratio_inverted(x: np.ndarray, y: np.ndarray, h: np.ndarray) -> np.ndarray:
    H = np.fft.fft2(h)
    return x * np.fft.ifft2(H.conj() * np.fft.fft2(np.fft.ifft2(H * np.fft.fft2(x)).real / y)).real


@richardson_lucy_step.mistake("`x *= ...` overwrites the caller's estimate. Return `x * ...`, a new array.")
def updates_in_place(x: np.ndarray, y: np.ndarray, h: np.ndarray) -> np.ndarray:
    H = np.fft.fft2(h)
    x *= np.fft.ifft2(H.conj() * np.fft.fft2(y / np.fft.ifft2(H * np.fft.fft2(x)).real)).real
    return x


@richardson_lucy_step.mistake("This is only the correction factor. Multiply the estimate `x` by it.")
def correction_only(x: np.ndarray, y: np.ndarray, h: np.ndarray) -> np.ndarray:
    H = np.fft.fft2(h)
    return np.fft.ifft2(H.conj() * np.fft.fft2(y / np.fft.ifft2(H * np.fft.fft2(x)).real)).real


@richardson_lucy_step.mistake("The values are right but complex. Take `.real` after each inverse transform.")
def complex_estimate(x: np.ndarray, y: np.ndarray, h: np.ndarray) -> np.ndarray:
    H = np.fft.fft2(h)
    return x * np.fft.ifft2(H.conj() * np.fft.fft2(y / np.fft.ifft2(H * np.fft.fft2(x))))


@richardson_lucy_step.mistake(
    "The ratio is taken between spectra. Transform the blurred estimate back, and divide pixel by pixel."
)
def ratio_of_spectra(x: np.ndarray, y: np.ndarray, h: np.ndarray) -> np.ndarray:
    H = np.fft.fft2(h)
    return x * np.fft.ifft2(H.conj() * (np.fft.fft2(y) / (H * np.fft.fft2(x)))).real


@richardson_lucy_step.mistake(
    "The conjugate is on the ratio's DFT, which turns the correction by 180°. It belongs on H."
)
def conjugates_the_ratio(x: np.ndarray, y: np.ndarray, h: np.ndarray) -> np.ndarray:
    H = np.fft.fft2(h)
    return x * np.fft.ifft2(H * np.fft.fft2(y / np.fft.ifft2(H * np.fft.fft2(x)).real).conj()).real
