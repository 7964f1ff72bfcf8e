"""Short questions for revision and exams. A handout holds the modules that are imported here."""

from course.bank import convolutional_layers, fourier, honest_scores, trusting_a_model

__all__ = ["convolutional_layers", "fourier", "honest_scores", "trusting_a_model"]
