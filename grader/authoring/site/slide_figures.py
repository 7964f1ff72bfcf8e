"""Draws a figure again for a slide, with text that a lecture hall can read. This runs in a kernel."""

import io
from pathlib import Path

from IPython.display import display
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform, blended_transform_factory
from PIL import Image

from grader.authoring.site.pictures import FIGURE, Pictures
from grader.student.display import drawn, lay_out, show_listeners

# In pixels of a 1280 × 720 slide. 18 of them are 13.5 points on a slide of the usual 13⅓ inches.
ROOM, SMALLEST_TEXT = (1200, 510), 18
MOST_PIXELS_PER_INCH = 180
# A projector often has 1920 pixels across.
SHARPNESS = 1.5


def fit_to_slide(figure: Figure, sharpness: float = 1) -> list[int]:
    """Returns the size at which a slide shows the figure."""
    figure.set_dpi(sharpness * _pixels_per_inch(figure))
    enlarge_small_text(figure)
    for axes in figure.axes:
        _place_labels_automatically(axes)
    if any(axes.get_subplotspec() for axes in figure.axes):
        # Pictures keep their shape, so one pass of the layout does not settle. The second comes with drawing.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine("constrained")
    return [int(inches * _pixels_per_inch(figure)) for inches in figure.get_size_inches()]


def enlarge_small_text(figure: Figure) -> None:
    points = 72 * SMALLEST_TEXT / _pixels_per_inch(figure)
    for text in figure.findobj(Text):
        if float(text.get_fontsize()) < points:
            text.set_fontsize(points)


def _place_labels_automatically(axes: Axes) -> None:
    """One that was placed by hand would lie on the larger numbers. Matplotlib has no call to undo that."""
    if axes.name == "rectilinear":
        pixels = IdentityTransform()
        axes.xaxis.label.set_transform(blended_transform_factory(axes.transAxes, pixels))
        axes.yaxis.label.set_transform(blended_transform_factory(pixels, axes.transAxes))
        axes.xaxis._autolabelpos = axes.yaxis._autolabelpos = True  # type: ignore[attr-defined]


def _widen(figure: Figure) -> None:
    """A tall figure's text grows most, and a slide has room for it at the sides."""
    width, height = figure.get_size_inches()
    growth = 72 * SMALLEST_TEXT / _pixels_per_inch(figure) / rcParams["font.size"]
    if growth > 1 and len(figure.axes) > 1:
        figure.set_size_inches(min(growth * width, ROOM[0] / _pixels_per_inch(figure)), height)


def _pixels_per_inch(figure: Figure) -> float:
    return float(min(*(ROOM / figure.get_size_inches()), MOST_PIXELS_PER_INCH))


def as_webp(picture: Image.Image) -> bytes:
    encoded = io.BytesIO()
    picture.save(encoded, "webp", quality=85, method=0)
    return encoded.getvalue()


def draw_each_figure_again(site: str, chapter: str) -> None:
    """From now on, each figure that is shown is followed by the address of its version for slides."""
    pictures = Pictures(Path(site), chapter)

    def draw_again(figure: Figure, alt: str) -> None:
        _widen(figure)
        size = fit_to_slide(figure, SHARPNESS)
        canvas = FigureCanvasAgg(figure)
        lay_out(figure)
        canvas.draw()
        address = pictures.keep(as_webp(drawn(canvas)), "webp")
        display({FIGURE: {"src": address, "size": size, "alt": alt}}, raw=True)

    show_listeners.append(draw_again)
