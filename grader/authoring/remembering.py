"""Slow checks that passed, so that they run again only when something has changed. Any may be forgotten."""

import hashlib
from contextlib import suppress
from pathlib import Path

import pooch

from grader.files import Files
from grader.scoring.digests import installed_libraries


def has_passed(check: str, files: Files) -> bool:
    return _marker(check, files).exists()


def remember_pass(check: str, files: Files) -> None:
    with suppress(OSError):
        (marker := _marker(check, files)).parent.mkdir(parents=True, exist_ok=True)
        marker.touch()


def digest(settings: object, files: Files) -> str:
    """It changes with the settings, with any of the files, and with the installed libraries."""
    contents = {name: hashlib.sha256(content).digest() for name, content in sorted(files.items())}
    return hashlib.sha256(repr([settings, contents, installed_libraries()]).encode()).hexdigest()


def _marker(check: str, files: Files) -> Path:
    return pooch.os_cache("pixels-to-decisions") / "passed" / digest(check, files)
