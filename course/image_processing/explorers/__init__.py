"""The chapter's explorers."""

from course.image_processing.explorers.restoration import blind_deconvolution, deconvolution
from course.image_processing.explorers.tones import equalization, tone_curve
from course.image_processing.explorers.waves import grating, photo_spectrum, point_spread

__all__ = [
    "blind_deconvolution",
    "deconvolution",
    "equalization",
    "grating",
    "photo_spectrum",
    "point_spread",
    "tone_curve",
]
