"""Short questions for revision and exams. A handout holds the modules that are imported here."""

from course.bank import (
    compression,
    convolutional_layers,
    descent,
    fourier,
    honest_scores,
    margins,
    neighbours,
    noise_and_edges,
    projections,
    sampling,
    segmentation,
    trusting_a_model,
)

__all__ = [
    "compression",
    "convolutional_layers",
    "descent",
    "fourier",
    "honest_scores",
    "margins",
    "neighbours",
    "noise_and_edges",
    "projections",
    "sampling",
    "segmentation",
    "trusting_a_model",
]
