"""Spares Matplotlib from working out and measuring an axis's ticks several times for one drawing."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

# These methods are private, so a Matplotlib that renames one merely draws at its usual pace.
REPEATED = [name for name in ("_update_ticks", "_get_ticklabel_bboxes") if hasattr(Axis, name)]


@contextmanager
def ticks_remembered(figure: Figure) -> Iterator[None]:
    """For laying out and drawing, during which only the axes' places and limits change."""
    with ExitStack() as undo:
        for axes in figure.axes:
            for axis in (axes.xaxis, axes.yaxis) if axes.name == "rectilinear" else ():
                for name in REPEATED:
                    setattr(axis, name, _until_moved(axes, getattr(axis, name)))
                    undo.callback(delattr, axis, name)
        yield


def _until_moved(axes: Axes, method: Callable[..., Any]) -> Callable[..., Any]:
    place, result = None, None

    def remembered(*arguments: Any, **options: Any) -> Any:
        nonlocal place, result
        if (now := (axes.bbox.bounds, axes.viewLim.bounds)) != place:
            place, result = now, method(*arguments, **options)
        return result

    return remembered
