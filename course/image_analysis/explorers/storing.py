"""Explorers of two ways to store a picture in fewer bits."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course.explore import Explorer, Photo, percent, slider
from course.image_analysis.explorers.frames import chart, frames, picker, whole_blocks
from course.image_processing.shake import psnr
from course.yours import yours

SAMPLE, DRAWN = 1000, 300


def palette(kmeans: Callable[[np.ndarray, int, int, int], np.ndarray]) -> Explorer:
    """`kmeans(X, k, seed, steps)` is the notebook's, and returns the centres."""
    figure, (before, after) = frames("Photograph", "In k colours")
    axes = chart(figure)
    axes.set(title="Pixels and centres", xlabel="red", ylabel="green", xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
    axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    dots = axes.scatter([], [], s=6, linewidths=0)
    marks = axes.scatter([], [], s=90, edgecolors="black")

    @yours.remembering(1)
    def draw_photo(photo: Photo) -> tuple[np.ndarray, np.ndarray]:
        small = photo.pixels[::2, ::2]
        sample = np.random.default_rng(0).choice(small.reshape(-1, 3), SAMPLE) / 255
        before.show(small)
        dots.set(offsets=sample[:DRAWN, :2], facecolors=sample[:DRAWN])
        return small / 255, sample

    def update(photo: Photo, k: int, start: int, steps: int) -> str:
        image, sample = draw_photo(photo)
        centres = kmeans(sample, k, start, steps)
        labels, _ = yours.kmeans_step(image.reshape(-1, 3), centres)
        after.show(np.round(255 * centres).astype(np.uint8).take(labels, axis=0).reshape(image.shape))
        marks.set(offsets=centres[:, :2], facecolors=centres.clip(0, 1))
        misses = centres.take(labels, axis=0).reshape(image.shape) - image
        cost = np.vdot(misses, misses) / np.size(labels)
        return f"The cost J is {cost:.4f}. A pixel's label takes {np.ceil(np.log2(k)):.0f} of the 24 bits."

    controls = {
        "photo": picker(["coffee", "astronaut", "cat"], colour=True),
        "k": slider("k", 2, 16, 4),
        "start": slider("start", 0, 9, 0),
        "steps": slider("steps", 0, 20, 0),
    }
    alt = "A photograph, its version in k colours, and its pixels and the k centres by their red and green."
    return Explorer(figure, update, controls, alt)


def compression(
    compress: Callable[[np.ndarray, float], Any], bits: Callable[[np.ndarray], float]
) -> Explorer:
    """The notebook's `compress(image, step)` returns the stored numbers and the decoded picture."""
    figure, (before, after, error) = frames("Photograph", "Decoded", "Error × 2; grey is 0")

    @yours.remembering(1)
    def draw_photo(photo: Photo) -> np.ndarray:
        image = whole_blocks(photo.pixels, 8)
        before.show(image / 255)
        return image

    def update(photo: Photo, step: int) -> str:
        image = draw_photo(photo)
        stored, decoded = compress(image, step)
        after.show(decoded / 255)
        error.show(0.5 + 2 * (decoded - image) / 255)
        return (
            f"{percent(np.mean(stored == 0), 0)} of the stored numbers are 0. "
            f"About {bits(stored):.2f} bits a pixel, and a PSNR of {psnr(decoded / 255, image / 255):.1f} dB."
        )

    controls = {
        "photo": picker(["camera", "cat", "gravel", "books"]),
        "step": slider("step", 5, 160, 20, step=5),
    }
    return Explorer(figure, update, controls, "A photograph, its compressed version, and their difference.")
