"""Redraws a figure quickly: ticks and labels are drawn once, and only the data each time."""

from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image


class Painter:
    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self._canvas = FigureCanvasAgg(figure)
        self._background: Any = None
        self._frames_drawn: list[Any] = []

    def paint(self) -> Image.Image:
        moving = [artist for axes in self._panels() for artist in _data_artists(axes) if artist.get_visible()]
        if self._frames() != self._frames_drawn:
            self._draw_background(moving)
        self._canvas.restore_region(self._background)
        for artist in moving:
            self.figure.draw_artist(artist)
        pixels = self._canvas.buffer_rgba()
        return Image.frombuffer("RGBA", (pixels.shape[1], pixels.shape[0]), pixels).convert("RGB")

    def _panels(self) -> list[Axes]:
        return [axes for axes in self.figure.axes if axes.get_visible() and axes.get_label() != "<colorbar>"]

    def _frames(self) -> list[Any]:
        """All that the background depends on."""
        return [(axes, axes.viewLim.bounds, axes.get_xlabel(), axes.get_ylabel()) for axes in self._panels()]

    def _draw_background(self, moving: list[Artist]) -> None:
        if self._background is None:
            # Lay out once, with the titles in place, so that the panels never jump.
            self.figure.draw_without_rendering()
            self.figure.set_layout_engine("none")
            for axes in self._panels():
                axes.set_title(axes.get_title(), y=1.0)  # a hidden title would lose its automatic place
        for artist in moving:
            artist.set_visible(False)
        try:
            self._canvas.draw()
        finally:
            for artist in moving:
                artist.set_visible(True)
        self._background = self._canvas.copy_from_bbox(self.figure.bbox)
        self._frames_drawn = self._frames()


def _data_artists(axes: Axes) -> list[Artist]:
    artists: list[Artist] = [*axes.images, *axes.collections, *axes.patches, *axes.lines, *axes.texts]
    artists += [*axes.artists, axes.title]
    if legend := axes.get_legend():
        artists.append(legend)
    return sorted(artists, key=lambda artist: artist.get_zorder())
