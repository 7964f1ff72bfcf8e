"""What submitted/ holds of an attempt. The bulk of it stays in attempts/ alone, so that it is stored once."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from grader.files import write_whole
from grader.notebooks.cells import FIND_COURSE
from grader.records import store

# A smaller file is simply copied.
LARGE_BYTES = 100_000
# A light copy is a notebook without its outputs. The first key of its metadata names the whole one.
WHOLE = "whole_notebook"
BEGINNING = re.compile(rb'\{"metadata": \{"%b": "(\w+\.ipynb)"' % WHOLE.encode())


def write_copy(kept: Path, target: Path) -> None:
    """A notebook loses its outputs, which nbgrader would clear. Another large file is hard-linked.

    A notebook is never linked: a correction that is saved in submitted/ would change the record.
    """
    if kept.stat().st_size < LARGE_BYTES:
        write_whole(target, kept.read_bytes())
    elif kept.suffix == ".ipynb":
        write_whole(target, _light(kept))
    elif not (target.exists() and target.samefile(kept)):
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        try:
            os.link(kept, target)
        except OSError:  # this file system has no links
            write_whole(target, kept.read_bytes())


def original(root: Path, path: Path) -> Path:
    """The notebook in attempts/ of which this is an unchanged light copy, or else the file itself."""
    with suppress(OSError), path.open("rb") as file:
        if named := BEGINNING.match(file.read(100)):
            kept = root / "attempts" / named[1].decode()
            if path.read_bytes() == _light(kept):
                return kept
    return path


def _light(kept: Path) -> bytes:
    try:
        notebook = dict(store.read_json(kept))
        cells = [
            cell | {"outputs": []} if "outputs" in cell else cell
            for cell in notebook.pop("cells")
            if cell.get("id") != FIND_COURSE
        ]
        metadata = {WHOLE: kept.name} | {
            key: value for key, value in notebook.pop("metadata").items() if key not in (WHOLE, "widgets")
        }
        return json.dumps({"metadata": metadata, "cells": cells, **notebook}).encode()
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return kept.read_bytes()  # a damaged one stays as it came
