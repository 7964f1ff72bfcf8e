"""A student's work folder: their notebooks, and the handout that each came from."""

import hashlib
import json
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from grader.answers.reading import Unreadable, load_notebook
from grader.files import write_whole
from grader.notebooks.cells import EARLIER
from grader.notebooks.naming import counting_order
from grader.settings import Course

if TYPE_CHECKING:
    from grader.answers.own import SavedAnswer

# A notebook's first cell imports the course from here, so each week runs the code that it came with.
HANDOUTS = ".handouts"
# The body of the stub that a weekly notebook has for a function of an earlier week.
PASTE_HERE = "    # Paste your earlier answer here.\n    raise NotImplementedError()"
# `course start` leaves this file in a work folder. It tells that folder from a copy that someone else has.
OWNER_FILE = ".course-owner"
CHECK = re.compile(r'^check\("(\w+)"\)', re.MULTILINE)


def exercises_by_notebook(folder: Path) -> dict[Path, tuple[str, ...]]:
    """The notebooks that hold exercises, with week2 before week10."""
    paths = [path for path in folder.glob("*.ipynb") if path.is_file() and not path.name.startswith(".")]
    found = {path: _exercises(path, version(path)) for path in sorted(paths, key=counting_order)}
    return {path: names for path, names in found.items() if names}


def claim(folder: Path) -> None:
    write_whole(folder / OWNER_FILE, _owner(folder))


def is_own(folder: Path) -> bool:
    """Whether this user has run `course start` on the folder. Its name tells nothing: all have the same."""
    try:
        return (folder / OWNER_FILE).read_bytes() == _owner(folder)
    except OSError:
        return False


def _owner(folder: Path) -> bytes:
    """A digest, since the folder may be handed in, and its path may hold the student's name."""
    return hashlib.sha256(os.fsencode(f"{Path.home()}\n{folder.resolve()}")).hexdigest().encode()


def version(path: Path) -> tuple[int, int]:
    """Changes when the file is saved. As an argument, it renews what a cached function knows of the file."""
    stored = path.stat()
    return stored.st_mtime_ns, stored.st_size


def blanks(course: Course, folder: Path) -> dict[str, Path]:
    """The notebooks as they were handed out, by name: this copy's, and those of the folder's other weeks."""
    paths = [
        *sorted(folder.glob(f"{HANDOUTS}/*/notebooks/*.ipynb")),
        *sorted(course.notebooks.glob("*.ipynb")),
    ]
    return {path.stem: path for path in paths}


def answer_in(course: Course, notebook: Path, name: str) -> "SavedAnswer":
    from grader.answers.own import SavedAnswer, saved_answer  # slow to import
    from grader.checks.practice import practice_suite

    blank = blanks(course, notebook.parent).get(notebook.stem)
    try:
        return saved_answer(notebook, blank, practice_suite(course, name))
    except Unreadable:
        return SavedAnswer("")


def copy_notebook(course: Course, blank: Path, folder: Path) -> str:
    """Copies a notebook to the work folder, but never over the student's work. Returns what was done."""
    copy, kept = folder / blank.name, folder / HANDOUTS / blank.stem
    fresh, kept_blank = blank.read_bytes(), kept / "notebooks" / blank.name
    earlier = kept_blank.read_bytes() if kept_blank.exists() else fresh
    if (course.root / "requirements.txt").exists() and not course.has_solutions:
        _keep_handout(course, kept)
    has_changed = earlier != fresh
    if not copy.exists() or (has_changed and copy.read_bytes() == earlier):
        write_whole(copy, _with_earlier_answers(course, fresh, folder))
        return f"Copied {copy}"
    advice = "\nThis handout's notebook differs from the last. To get it, rename yours and start again."
    return f"Kept your {copy}{advice if has_changed else ''}"


def _with_earlier_answers(course: Course, blank: bytes, folder: Path) -> bytes:
    """Pastes the student's answers from earlier weeks over their stubs, so that they are handed in too."""
    notebook, is_filled = json.loads(blank), False
    for cell in notebook["cells"]:
        if "".join(cell["source"]).endswith(PASTE_HERE):
            name = cell["id"].removeprefix(EARLIER)
            paths = (path for path, names in exercises_by_notebook(folder).items() if name in names)
            if answer := next(filter(None, (answer_in(course, path, name).source for path in paths)), None):
                cell["source"], is_filled = answer, True
    return json.dumps(notebook, indent=1).encode() if is_filled else blank


def _keep_handout(course: Course, kept: Path) -> None:
    def files(root: Path) -> set[Path]:
        folders = [root / name for name in (course.package, "grader", "data", "notebooks")]
        paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
        return {path.relative_to(root) for path in paths if "__pycache__" not in path.parts}

    wanted = files(course.root)
    for name in [*wanted, Path("requirements.txt")]:
        write_whole(kept / name, (course.root / name).read_bytes())
    for name in files(kept) - wanted:
        (kept / name).unlink()


@lru_cache(maxsize=256)
def _exercises(path: Path, version: tuple[int, int]) -> tuple[str, ...]:
    try:
        code = [cell.source for cell in load_notebook(path).cells if cell.kind == "code"]
    except Unreadable:
        return ()
    return tuple(dict.fromkeys(name for source in code for name in CHECK.findall(source)))
