"""Pictures as notebook output, with their alt text."""

import base64
import io
from collections.abc import Callable
from html import escape

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from grader.student.ticks import ticks_remembered

# Lines and text stay lossless. A photograph takes twice the room that way, and looks the same.
WORTH_OF_LOSSLESS = 1.3
# Called with each figure that was shown, and its alt text. The slides get their figures this way.
show_listeners: list[Callable[[Figure, str], None]] = []


def as_jpeg(picture: Image.Image, compact: bool = False) -> bytes:
    """`compact` gives the same pixels in fewer bytes, and takes longer."""
    encoded = io.BytesIO()
    picture.save(encoded, "jpeg", quality=90, subsampling=0, optimize=compact)
    return encoded.getvalue()


def picture_html(picture: Image.Image, alt: str) -> str:
    """HTML, since JupyterLab drops the alt text of a bare image/png."""
    png, jpeg = io.BytesIO(), as_jpeg(picture, compact=True)
    picture.save(png, "png", compress_level=2)
    form, content = ("png", png.getvalue()) if png.tell() < WORTH_OF_LOSSLESS * len(jpeg) else ("jpeg", jpeg)
    address = f"data:image/{form};base64,{base64.b64encode(content).decode()}"
    return f'<img src="{address}" alt="{escape(alt)}" style="max-width:100%">'


def drawn(canvas: FigureCanvasAgg) -> Image.Image:
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def lay_out(figure: Figure) -> None:
    """Once, where saving the figure would do it and then draw twice."""
    for axes in figure.axes:
        for spine in axes.spines.values():
            spine.set_in_layout(False)  # each would work out its axis's ticks again
        for artist in (*axes.lines, *axes.patches, *axes.collections, *axes.images):
            if artist.get_clip_on():
                artist.set_in_layout(False)  # it cannot reach beyond its axes
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine("none")


def show(alt: str, number: str | None = None) -> None:
    """Display the current figure. `alt` describes it to someone who cannot see it."""
    figure = plt.gcf()
    plt.close(figure)
    canvas = FigureCanvasAgg(figure)
    with ticks_remembered(figure):
        lay_out(figure)
        canvas.draw()
    caption = f"Figure {number}" if number else ""
    label = f"<div><small><b>{escape(caption)}</b></small></div>" if caption else ""
    html = picture_html(drawn(canvas), alt) + label
    display({"text/html": html, "text/plain": f"{caption} {alt}".strip()}, raw=True)
    for listener in show_listeners:
        listener(figure, alt)
