"""The chapter's explorers."""

from course.learning_systems.explorers.boundaries import neighbours, support_vectors, turn
from course.learning_systems.explorers.colour import canoe
from course.learning_systems.explorers.logistic import probability, slope, sparsity
from course.learning_systems.explorers.playground import side_by_side
from course.learning_systems.explorers.training import network, stopping

__all__ = [
    "canoe",
    "neighbours",
    "network",
    "probability",
    "side_by_side",
    "slope",
    "sparsity",
    "stopping",
    "support_vectors",
    "turn",
]
