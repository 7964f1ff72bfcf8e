"""Notebooks among the instructor's supporting files come back with the students' work, and are not theirs."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from grader.answers.reading import MAX_FILE_BYTES, Unreadable, load_notebook, parse_notebook
from grader.answers.recognition import Inspected
from grader.lms.archives import DAMAGE
from grader.lms.submission import Submission
from grader.notebooks.assignment import Assignment

Texts = tuple[str, ...]


def without_supplied(
    inspected: Mapping[Path, Inspected], submissions: Sequence[Submission], notebooks: Iterable[Assignment]
) -> dict[Path, Inspected]:
    """A blank copy of the assignment stays where the student has no other."""
    files = {path for notebook in notebooks for path in notebook.files.values()}
    supplied = {texts for path in files for texts in _notebooks_in(path)}
    kept = dict(inspected)
    for submission in submissions if supplied else ():
        own = [inspected[path] for path in submission.files.values() if path in inspected]
        returned = [file for file in own if _texts_of(file.path) in supplied]
        others = {file.recognition.assignment for file in own if file.recognition and file not in returned}
        for file in returned:
            if not (found := file.recognition) or found.answered or found.assignment in others:
                kept.pop(file.path, None)
    return kept


def _notebooks_in(path: Path) -> Iterator[Texts]:
    if path.suffix.lower() == ".ipynb" and (texts := _texts_of(path)):
        yield texts
    elif path.suffix.lower() == ".zip":
        with suppress(*DAMAGE, OSError, RuntimeError), zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                if member.filename.lower().endswith(".ipynb") and member.file_size <= MAX_FILE_BYTES:
                    with suppress(Unreadable):
                        yield tuple(cell.source for cell in parse_notebook(archive.read(member)).cells)


def _texts_of(path: Path) -> Texts | None:
    """The texts of a notebook's cells. Unlike its file, they stay the same when it is run."""
    with suppress(Unreadable):
        return tuple(cell.source for cell in load_notebook(path).cells)
    return None
