"""A control whose value is a photograph: one of the course's, or the student's own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import numpy as np
import traitlets

from grader.explore.controls import choice
from grader.explore.photos import MAX_BYTES, PhotoError, as_grey, read_photo

OWN = "my own photo"


@dataclass(frozen=True, eq=False)
class Photo:
    """It is compared and hashed by identity, so that it can key a cache."""

    name: str
    pixels: np.ndarray


class UploadButton(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("upload.js").read_text(encoding="utf-8")
    max_bytes = traitlets.Int(MAX_BYTES).tag(sync=True)


class PhotoPicker(widgets.Box):
    """`photos` maps a name to a loader and a credit. A loader runs when chosen, and may raise PhotoError.

    An upload is scaled to `longest_side`, and is grey unless `colour` is set. Pixels are uint8.
    """

    value = traitlets.Instance(Photo)

    def __init__(
        self,
        photos: Mapping[str, tuple[Callable[[], np.ndarray], str]],
        longest_side: int,
        colour: bool = False,
    ) -> None:
        self._photos, self._longest_side, self._colour = dict(photos), longest_side, colour
        self._received = bytearray()
        self.menu = choice("picture", photos)
        self.note = widgets.HTML(layout={"width": "100%", "min_height": "22px"})
        upload = UploadButton()
        super().__init__([self.menu, upload, self.note], layout={"flex_flow": "row wrap", "width": "100%"})
        upload.on_msg(self._piece_arrived)
        self.menu.observe(self._choose, "value")
        self._choose()

    @property
    def credit(self) -> str:
        return self._photos[self.value.name][1]

    def use_file(self, name: str, content: bytes) -> None:
        try:
            pixels = read_photo(content, self._longest_side)
        except PhotoError as error:
            self._say(f"{name} was not used. {error}", is_problem=True)
            return
        pixels = pixels if self._colour else as_grey(pixels)
        self._photos[OWN] = (lambda: pixels, f"{name}, at {pixels.shape[1]} × {pixels.shape[0]} pixels")
        if self.menu.value == OWN:
            self._choose()
        else:
            # New options make the menu pass through its first one, which nobody chose.
            self.menu.unobserve(self._choose, "value")
            self.menu.options = list(self._photos)
            self.menu.observe(self._choose, "value")
            self.menu.value = OWN

    def _choose(self, _: object = None) -> None:
        load, credit = self._photos[self.menu.value]
        try:
            self.value = Photo(self.menu.value, load())
        except PhotoError as error:
            self._say(f"{error} Still showing: {self.value.name}.", is_problem=True)
        else:
            self._say(credit)

    def _piece_arrived(self, upload: UploadButton, about: dict[str, Any], pieces: list[memoryview]) -> None:
        if about["size"] > MAX_BYTES:
            self._say(f"{about['name']} was not used. It is over {MAX_BYTES // 10**6} MB.", is_problem=True)
            upload.send("done")
            return
        self._received[about["start"] :] = b"".join(pieces)
        if len(self._received) == about["size"]:
            content, self._received = bytes(self._received), bytearray()
            try:
                self.use_file(about["name"], content)
            finally:
                upload.send("done")

    def _say(self, text: str, is_problem: bool = False) -> None:
        body = f"<b>{escape(text)}</b>" if is_problem else escape(text)
        self.note.value = (
            f'<div class="photo-note" role="status" style="line-height:1.5;font-size:12px">{body}</div>'
        )
