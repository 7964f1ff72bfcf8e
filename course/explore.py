"""What this course's explorers are built from."""

from matplotlib.figure import Figure

from course.style import WIDTH
from grader.explore.controls import ProgressBar, choice, log_slider, slider, toggle
from grader.explore.explorer import Explorer, Pointer
from grader.explore.photo_picker import Photo, PhotoPicker
from grader.explore.readouts import percent, significant

__all__ = [
    "Explorer",
    "Photo",
    "PhotoPicker",
    "Pointer",
    "ProgressBar",
    "choice",
    "log_slider",
    "new_figure",
    "percent",
    "significant",
    "slider",
    "toggle",
]


def new_figure(height: float = 3.2) -> Figure:
    """It is made without pyplot, so that the notebook neither shows nor keeps it."""
    return Figure(figsize=(WIDTH, height), dpi=100, layout="constrained")
