"""The chapter's explorers."""

from course.convolutional_networks.explorers.breaking import adversary, distortion
from course.convolutional_networks.explorers.layers import components, layer, training
from course.convolutional_networks.explorers.pad import drawing
from course.convolutional_networks.explorers.scoring import coverage, folds, overlap, rare_class

__all__ = [
    "adversary",
    "components",
    "coverage",
    "distortion",
    "drawing",
    "folds",
    "layer",
    "overlap",
    "rare_class",
    "training",
]
