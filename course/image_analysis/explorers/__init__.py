"""The chapter's explorers."""

from course.image_analysis.explorers.cleaning import denoising, greys, shrinking
from course.image_analysis.explorers.finding import counting, edges, morphology, thresholding
from course.image_analysis.explorers.storing import compression, palette

__all__ = [
    "compression",
    "counting",
    "denoising",
    "edges",
    "greys",
    "morphology",
    "palette",
    "shrinking",
    "thresholding",
]
