"""A cell's outputs as a notebook stores them, gathered from IPython's streams and display hooks."""

import base64
import io
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher

from grader.sandbox.messages import Json

MAX_OUTPUTS = 50
MAX_TEXT = 10_000
MAX_PICTURE_CHARACTERS = 2_000_000


class Outputs(list[Json]):
    """Outputs are clipped as they arrive. What decides a mark is always kept: errors, results and stderr."""

    def __init__(self) -> None:
        self._room = {"stdout": MAX_TEXT, "stderr": MAX_TEXT, "image/png": MAX_PICTURE_CHARACTERS}

    def add_text(self, stream: str, text: str) -> None:
        if text := text[: self._room[stream]]:
            is_first = self._room[stream] == MAX_TEXT
            self._room[stream] -= len(text)
            if self and self[-1].get("name") == stream:
                self[-1]["text"] += text
            elif is_first or len(self) < MAX_OUTPUTS:
                self.append({"output_type": "stream", "name": stream, "text": text})

    def add_bundle(self, kind: str, bundle: Json) -> None:
        data = {"text/plain": str(bundle.get("text/plain", ""))[:MAX_TEXT]}
        picture = bundle.get("image/png", "")
        picture = base64.b64encode(picture).decode() if isinstance(picture, bytes) else picture
        if 0 < len(picture) <= self._room["image/png"]:
            self._room["image/png"] -= len(picture)
            data["image/png"] = picture
        if kind == "execute_result" or len(self) < MAX_OUTPUTS:
            self.append({"output_type": kind, "data": data})


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: Any, name: str) -> None:
        self._shell, self._name = shell, name

    def write(self, text: str) -> int:
        self._shell.outputs.add_text(self._name, text)
        return len(text)


class ResultHook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Json, md_dict: Any = None) -> None:
        self.shell.outputs.add_bundle("execute_result", format_dict)  # type: ignore[union-attr]

    def finish_displayhook(self) -> None:
        self._is_active = False


class Publisher(DisplayPublisher):
    def publish(self, data: Json, *arguments: Any, **options: Any) -> None:  # type: ignore[override]
        self.shell.outputs.add_bundle("display_data", data)  # type: ignore[attr-defined]

    def clear_output(self, wait: bool = False) -> None:
        pass
