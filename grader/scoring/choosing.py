"""Decides which of a student's files count, and for which assignment."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from grader.answers.recognition import Inspected, Recognition
from grader.notebooks.naming import split_name

MAX_NOTEBOOKS = 50
# What a browser or a mail program makes of a notebook's name.
NOTEBOOK_SUFFIXES = {".ipynb", ".json", ".txt", ""}


@dataclass(frozen=True)
class Choice:
    inspected: Inspected
    notes: list[str] = field(default_factory=list)
    needs_review: bool = False


def possible_notebooks(files: Iterable[Path]) -> list[Path]:
    """Those named as notebooks, then those that may be notebooks under another name."""
    files = sorted(path for path in files if path.parent.name != ".ipynb_checkpoints")
    named = [path for path in files if ".ipynb" in path.name.lower()]
    others = [path for path in files if path.suffix.lower() in NOTEBOOK_SUFFIXES and path not in named]
    return [*named, *filter(_starts_as_json, others)][:MAX_NOTEBOOKS]


def _starts_as_json(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return b"{" in file.read(64)
    return False


def choose(inspected_files: Iterable[Inspected]) -> dict[str, Choice]:
    """For each assignment, the file with the most answers."""
    copies: dict[str, list[tuple[Recognition, Inspected]]] = defaultdict(list)
    for inspected in inspected_files:
        if inspected.recognition:
            copies[inspected.recognition.assignment].append((inspected.recognition, inspected))
    choices = {}
    for name, found in copies.items():
        stem = split_name(name)[1]
        best, chosen = max(found, key=lambda copy: (copy[0].answered, copy[1].path.stem == stem))
        notes = [best.doubt] if best.doubt else []
        others = ", ".join(other.path.as_posix() for _, other in found if other is not chosen)
        differ = any(recognition.text_digest != best.text_digest for recognition, _ in found)
        if differ:
            notes.append(
                f"{chosen.path.as_posix()} was graded, as no copy has more answers; there is also {others}."
            )
        elif others:
            notes.append(f"{chosen.path.name} was graded; {others} has the same cells.")
        elif stem not in chosen.path.stem or f"{stem} (" in chosen.path.stem:
            notes.append(f"{chosen.path.name} was recognised as {name} by its content.")
        choices[name] = Choice(chosen, notes, differ or bool(best.doubt))
    return choices


def why_unreadable(files: Sequence[Path], inspected_files: Iterable[Inspected]) -> list[str]:
    if problems := [file.problem for file in inspected_files if ".ipynb" in file.path.name.lower()]:
        return problems
    names = ", ".join(path.name for path in files[:5]) + (" …" if len(files) > 5 else "")
    return [f"There is no notebook, only {names}. Grading needs the .ipynb file."] if files else []


def named_in(paths: Iterable[Path], names: Collection[str]) -> set[str]:
    """The assignments that the files, or the folders that hold them, are named after."""
    places = [f"{path.parent.name}/{path.name}".casefold() for path in paths]
    found = ([name for name in names if name.casefold() in place] for place in places)
    return {max(matches, key=len) for matches in found if matches}
