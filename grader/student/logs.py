"""A work folder's progress files. They have a line for each event, so damage costs only the lines it hits."""

from contextlib import suppress
from pathlib import Path


def read_log(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def append_line(path: Path, line: str) -> None:
    # A read-only folder must not break a check or a quiz. The leading newline closes a torn line.
    with suppress(OSError), path.open("a", encoding="utf-8") as log:
        log.write(f"\n{line}")
