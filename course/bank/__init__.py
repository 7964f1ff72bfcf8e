"""Short questions for revision and exams. A handout holds the modules that are imported here."""

from course.bank import (
    convolutional_layers,
    descent,
    fourier,
    honest_scores,
    margins,
    neighbours,
    projections,
    trusting_a_model,
)

__all__ = [
    "convolutional_layers",
    "descent",
    "fourier",
    "honest_scores",
    "margins",
    "neighbours",
    "projections",
    "trusting_a_model",
]
