"""The plumbing that all explorers share."""

from course.explore.controls import ProgressBar, choice, log_slider, slider, toggle
from course.explore.explorer import Explorer, Pointer, new_figure
from course.explore.photo_picker import Photo, PhotoPicker

__all__ = [
    "Explorer",
    "Photo",
    "PhotoPicker",
    "Pointer",
    "ProgressBar",
    "choice",
    "log_slider",
    "new_figure",
    "slider",
    "toggle",
]
