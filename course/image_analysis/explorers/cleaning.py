"""Explorers of colour, sampling and noise."""

from collections.abc import Callable

import numpy as np

from course.explore import Explorer, Photo, choice, slider
from course.image_analysis import scenes
from course.image_analysis.explorers.frames import frames, picker, whole_blocks
from course.image_processing.shake import psnr
from course.yours import yours


def greys() -> Explorer:
    figure, (colour, weighted, other) = frames("Colour", "to_grey", "The sliders' weights")

    @yours.remembering(1)
    def draw_grey(photo: Photo) -> np.ndarray:
        grey = np.asarray(yours.to_grey(photo.pixels))
        colour.show(photo.pixels)
        weighted.show(grey)
        return grey

    def update(photo: Photo, red: int, green: int, blue: int) -> str:
        weights = np.array([red, green, blue]) / max(red + green + blue, 1)
        mixed = photo.pixels @ weights / 255
        gaps = 255 * abs(mixed - draw_grey(photo))
        other.show(mixed)
        return (
            f"The sliders give {weights[0]:.2f} R + {weights[1]:.2f} G + {weights[2]:.2f} B. "
            f"The two greys differ by {gaps.mean():.0f} levels on average, and by {gaps.max():.0f} at most."
        )

    controls = {
        "photo": picker(["colour chart", "coffee", "cat", "astronaut"], colour=True),
        **{name: slider(f"parts of {name}", 0, 10, 1) for name in ("red", "green", "blue")},
    }
    return Explorer(
        figure, update, controls, "A colour picture, its weighted grey, and a grey with adjustable weights."
    )


def shrinking() -> Explorer:
    figure, (full, dropped, averaged) = frames("Full size", "Pixels dropped", "Blocks averaged")

    @yours.remembering(1)
    def draw_full(photo: Photo) -> np.ndarray:
        full.show(image := photo.pixels / 255)
        return image

    def update(photo: Photo, factor: int) -> str:
        image = whole_blocks(draw_full(photo), factor)
        kept, means = image[::factor, ::factor], np.asarray(yours.downsample(image, factor))
        for frame, small in ((dropped, kept), (averaged, means)):
            frame.show(small.repeat(factor, axis=0).repeat(factor, axis=1))
        return (
            f"{len(kept)} × {kept.shape[1]} pixels can hold no period below {2 * factor} old pixels. "
            f"Standard deviation: {image.std():.2f} at full size, {kept.std():.2f} dropped, "
            f"{means.std():.2f} averaged."
        )

    controls = {"photo": picker(["books", "rings", "brick", "camera"]), "factor": slider("factor", 1, 8, 4)}
    alt = "A picture, and two small versions of it: one made by dropping pixels, and one by averaging blocks."
    return Explorer(figure, update, controls, alt)


def denoising(smooth: Callable[[np.ndarray, float], np.ndarray]) -> Explorer:
    """`smooth(image, sigma)` is the notebook's Gaussian filter."""
    figure, (before, gaussian, median) = frames("Noisy", "Gaussian", "Median")

    @yours.remembering(1)
    def draw_noisy(photo: Photo, noise: str, amount: float) -> np.ndarray:
        top, left = (max(side - 128, 0) // 3 for side in photo.pixels.shape)
        clean = photo.pixels[top : top + 88, left : left + 128] / 255
        noisy = scenes.spoilt(clean, noise, amount)
        before.show(noisy)
        return np.array([clean, noisy])

    @yours.remembering(1)
    def draw_gaussian(photo: Photo, noise: str, amount: float, sigma: float) -> float:
        clean, noisy = draw_noisy(photo, noise, amount)
        gaussian.show(result := smooth(noisy, sigma))
        return psnr(result, clean)

    @yours.remembering(1)
    def draw_median(photo: Photo, noise: str, amount: float, size: int) -> float:
        clean, noisy = draw_noisy(photo, noise, amount)
        median.show(result := yours.median_filter(noisy, size))
        return psnr(result, clean)

    def update(photo: Photo, noise: str, amount: float, sigma: float, size: int) -> str:
        clean, noisy = draw_noisy(photo, noise, amount)
        return (
            f"PSNR: noisy {psnr(noisy, clean):.1f} dB, "
            f"Gaussian {draw_gaussian(photo, noise, amount, sigma):.1f} dB, "
            f"median {draw_median(photo, noise, amount, size):.1f} dB."
        )

    controls = {
        "photo": picker(["cat", "camera", "coins", "books"]),
        "noise": choice("noise", scenes.NOISES),
        "amount": slider("amount", 0.02, 0.6, 0.1, step=0.02),
        "sigma": slider("Gaussian σ", 0.4, 4, 1, step=0.2),
        "size": choice("median size", [3, 5, 7]),
    }
    alt = "A close-up of a noisy photograph, the same after a Gaussian filter, and after a median filter."
    return Explorer(figure, update, controls, alt)
