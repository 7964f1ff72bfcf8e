"""What an explorer shows: a widget while its kernel lives, and a still picture for every other time."""

from html import escape
from pathlib import Path

import anywidget
import ipywidgets as widgets
import traitlets
from IPython.display import display
from PIL import Image

from grader.student.display import picture_html

WIDGET = "application/vnd.jupyter.widget-view+json"
WAKE = (
    "This is a saved picture. "
    "To move the controls, select this cell, choose Run → Run All Above Selected Cell, then run this cell."
)
# The first two rules hide the still picture while the widget lives. JupyterLab has a rule of its own, because
# a search of the whole body would add milliseconds to every change of the page.
# The third hides the error that JupyterLab prints for a widget that a reopened notebook has lost. An
# untrusted notebook loses this style, but does not try to show widgets either.
STYLE = """<style>
body:not([data-jp-theme-name]):has(.live-{key}:not(.jupyter-widgets-disconnected)) .still-{key},
.jp-OutputArea-child:has(.live-{key}:not(.jupyter-widgets-disconnected)) ~ * .still-{key} {{display: none}}
.jp-OutputArea-child:has(+ .jp-OutputArea-child .still-{key}):not(
    :has(.explorer:not(.jupyter-widgets-disconnected))) {{display: none}}
</style>"""


class Screen(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("screen.js").read_text(encoding="utf-8")
    picture = traitlets.Unicode().tag(sync=True)
    size = traitlets.List([1, 1]).tag(sync=True)
    alt = traitlets.Unicode().tag(sync=True)
    readout = traitlets.Unicode().tag(sync=True)
    # Why a function of the student's was passed over.
    remark = traitlets.Unicode().tag(sync=True)
    # Whether the picture belongs to earlier values of the controls.
    stale = traitlets.Bool().tag(sync=True)
    failed = traitlets.Bool().tag(sync=True)
    clickable = traitlets.Bool().tag(sync=True)
    # The latest presses: each one's id, where it began, and where its drag has reached. This is JSON text,
    # because ipywidgets would search a list for buffers, and encode it twice, at each step of a drag.
    gestures = traitlets.Unicode("[]").tag(sync=True, echo_update=False)

    def say(self, readout: str, remark: str = "", stale: bool = False, failed: bool = False) -> None:
        with self.hold_sync():
            self.readout, self.remark = readout.replace("`", ""), remark.replace("`", "")
            self.stale, self.failed = stale, failed


def show_live(screen: Screen, controls: list[widgets.Widget]) -> None:
    panel = widgets.Box(controls, layout={"flex_flow": "row wrap", "max_width": f"{screen.size[0]}px"})
    whole = widgets.VBox([panel, screen], _dom_classes=["explorer", f"live-{screen.model_id}"])
    view = {"version_major": 2, "version_minor": 0, "model_id": whole.model_id}
    display({WIDGET: view, "text/plain": ""}, raw=True)


def show_still(screen: Screen, picture: Image.Image) -> None:
    words = "\n".join(filter(None, [screen.remark, screen.readout]))
    html = (
        f'<div class="explorer-still still-{screen.model_id}">{picture_html(picture, screen.alt)}'
        f"<div><small>{escape(words)}</small></div>"
        f'<small class="explorer-wake"><b>{WAKE}</b></small></div>{STYLE.format(key=screen.model_id)}'
    )
    display({"text/html": html, "text/plain": f"{screen.alt}\n{words}"}, raw=True)
