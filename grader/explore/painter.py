"""Redraws a figure quickly, in three layers: ticks and labels, data that stood still, and data that moved."""

from itertools import takewhile
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.legend import Legend
from matplotlib.patches import PathPatch
from matplotlib.text import Annotation
from PIL import Image

from grader.student.display import drawn, lay_out
from grader.student.ticks import ticks_remembered


class Painter:
    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self._canvas = FigureCanvasAgg(figure)
        self._background: Any = None
        self._axes_drawn: list[Any] = []
        self._still_layer: Any = None
        self._still: list[Artist] | None = None

    def paint(self) -> Image.Image:
        # A stack holds artists that may cover each other, from the bottom up.
        panels = self._panels()
        stacks = [_data_artists(axes) for axes in panels]
        stacks += [[axes.title] for axes in panels]
        stacks = [[artist for artist in stack if artist.get_visible()] for stack in stacks]
        if self._axes_state() != self._axes_drawn:
            with ticks_remembered(self.figure):
                self._draw_background([artist for stack in stacks for artist in stack])
        # Whatever lies above a changed artist must be drawn again too.
        bottoms = [list(takewhile(_is_unchanged, stack)) for stack in stacks]
        still = [artist for bottom in bottoms for artist in bottom]
        if still == self._still:
            self._canvas.restore_region(self._still_layer)
        else:
            self._canvas.restore_region(self._background)
            self._draw(still)
            self._still, self._still_layer = still, self._canvas.copy_from_bbox(self.figure.bbox)
        for stack, bottom in zip(stacks, bottoms, strict=True):
            self._draw(stack[len(bottom) :])
        return drawn(self._canvas)

    def _draw(self, artists: list[Artist]) -> None:
        renderer = self._canvas.get_renderer()
        for artist in artists:
            if isinstance(artist, AxesImage) and artist.get_interpolation() == "nearest":
                _draw_pixels(artist, renderer)
            else:
                artist.draw(renderer)
            artist.stale = False

    def _panels(self) -> list[Axes]:
        return [axes for axes in self.figure.axes if axes.get_visible() and axes.get_label() != "<colorbar>"]

    def _axes_state(self) -> list[Any]:
        """All that the background depends on."""
        return [(axes, axes.viewLim.bounds, axes.get_xlabel(), axes.get_ylabel()) for axes in self._panels()]

    def _draw_background(self, moving: list[Artist]) -> None:
        if self._background is None:
            # Lay out once, with the titles in place, so that the panels never jump.
            lay_out(self.figure)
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
        self._axes_drawn, self._still = self._axes_state(), None


def _draw_pixels(image: AxesImage, renderer: Any) -> None:
    """Picks each screen pixel's nearest entry. Matplotlib's resampling takes several times as long."""
    axes = image.axes
    entries: Any = image.get_array()
    left, right, bottom, top = image.get_extent()
    corners = axes.transData.transform([(left, bottom), (right, top)])
    low = np.maximum(corners.min(axis=0), axes.bbox.min).round().astype(int)
    high = np.minimum(corners.max(axis=0), axes.bbox.max).round().astype(int)
    columns, rows = (
        ((np.arange(start, end) + 0.5 - first) / (last - first) * count).astype(int).clip(0, count - 1)
        for start, end, first, last, count in zip(low, high, *corners, entries.shape[1::-1], strict=True)
    )
    if rows.size and columns.size:
        rows = rows if image.origin == "lower" else len(entries) - 1 - rows
        # Colour whichever has fewer pixels, the array or the screen.
        if entries.shape[0] * entries.shape[1] < rows.size * columns.size:
            colours = _coloured(image, entries).take(rows, axis=0).take(columns, axis=1)
        else:
            colours = _coloured(image, entries.take(rows, axis=0).take(columns, axis=1))
        renderer.draw_image(renderer.new_gc(), *map(int, low), colours)


def _coloured(image: AxesImage, entries: np.ma.MaskedArray) -> np.ndarray:
    """As RGBA bytes. A linear scale is looked up here, which is several times as fast as `to_rgba`."""
    low, high = image.get_clim()
    if entries.ndim == 3 or type(image.norm) is not Normalize or not image.norm.scaled() or high <= low:
        return image.to_rgba(entries, bytes=True)
    if entries.dtype in (bool, np.uint8) and not entries.mask.any():
        return _coloured(image, np.ma.arange(256)).take(entries.data, axis=0)
    count = image.cmap.N
    # The colours for values under the scale, on it, over it, and missing.
    table = image.cmap(np.r_[-1, (np.arange(count) + 0.5) / count, 2, np.nan], bytes=True)
    places = np.subtract(entries.data, low, dtype=float)
    places /= high - low
    places *= count
    places[places == count] = count - 1  # the top of the scale is still on it
    places += 1
    places.clip(0, count + 1, out=places)
    places[entries.mask] = count + 2
    return table.take(places.astype(np.intp), axis=0)


def _data_artists(axes: Axes) -> list[Artist]:
    frame = {axes.patch, axes.xaxis, axes.yaxis, axes.title, *axes.spines.values(), *axes.child_axes}
    artists = [artist for artist in axes.get_children() if artist not in frame]
    return sorted(artists, key=lambda artist: artist.get_zorder())


def _is_unchanged(artist: Artist) -> bool:
    # These can change without Matplotlib's marking them stale.
    return not artist.stale and not isinstance(artist, Annotation | Legend | PathPatch)
