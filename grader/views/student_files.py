"""Keeps the students' files in submitted/, autograded/ and feedback/ up to date with the record.

Only those are drawn that would change, or that something else has replaced or removed.
"""

import hashlib
import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from grader.files import code_digest
from grader.records import copies, details, rubrics, store
from grader.records.attempts import Key, as_json
from grader.records.folder import CourseFolder
from grader.records.paths import TIMESTAMP, Paths
from grader.records.rubrics import Rubrics
from grader.records.standing import Standing

TOPIC = "drawn"
# So many students' files are worth a process's while.
BATCH_SIZE = 16


class Drawn(NamedTuple):
    """What details.db remembers of one student's files. Earlier versions noted only the first fields."""

    # A digest of what the feedback page shows, and when each file was written.
    page: str = ""
    times: Sequence[int | None] = ()
    # One of the receipts of the work that they show.
    receipt: str = ""
    # Whether submitted/ holds our copy of it, and not what the instructor collected there.
    is_copy: bool = False
    # A digest of what the two notebooks show.
    notebooks: str = ""


class Task(NamedTuple):
    """The arguments of `StudentWriter.write`."""

    standing: Standing
    with_notebooks: bool
    for_exchange: bool


Share = Callable[[Callable[[list[Task]], None], list[list[Task]]], Iterable[object]]


@cache
def design_digest() -> str:
    """Of the code and the templates that draw the views."""
    return code_digest(Path(__file__).parent)


def draw_student_files(folder: CourseFolder, standings: Sequence[Standing], share: Share) -> None:
    drawn = {label: Drawn(*fields) for label, fields in details.recall(folder, TOPIC).items() if fields}
    handed_in = {
        "/".join(standing.key): standing for standing in standings if standing.result.status != "missing"
    }
    erased = [label for label, earlier in drawn.items() if _has_moved(earlier, handed_in.get(label))]
    for label in erased:
        notebook, _, student = label.rpartition("/")
        _erase(folder, Key(notebook, student), with_submitted=drawn.pop(label).is_copy)

    with details.opened(folder) as db:
        kept = details.kept(db)
    with folder.reading() as db:
        in_use = rubrics.read(db)
    in_exchange = {
        standing.key.assignment
        for standing in standings
        for attempt in standing.attempts
        if attempt.upload.secret
    }
    tasks, changed = defaultdict(list), {}
    for label, standing in handed_in.items():
        for_exchange = standing.key.assignment in in_exchange
        earlier, now = drawn.get(label, Drawn()), _wanted(folder, standing, in_use, kept, for_exchange)
        if earlier != now:
            with_notebooks = (earlier.notebooks, earlier.times[1:]) != (now.notebooks, now.times[1:])
            tasks[standing.key.student].append(Task(standing, with_notebooks, for_exchange))
            changed[label] = now

    # A student's notebooks share folders, so no two processes may write them.
    by_student = list(tasks.values())
    batches = [
        list(chain(*by_student[first : first + BATCH_SIZE])) for first in range(0, len(tasks), BATCH_SIZE)
    ]
    list(share(partial(_draw, folder.root, in_use), batches))
    written = {
        label: now._replace(times=_times(folder, handed_in[label].key)) for label, now in changed.items()
    }
    details.remember(folder, TOPIC, dict.fromkeys(erased) | written)


def _draw(root: Path, in_use: Rubrics, tasks: list[Task]) -> None:
    from grader.views.student_writer import StudentWriter  # Jinja and Markdown are slow to import

    writer = StudentWriter(Paths(root), in_use)
    for task in tasks:
        writer.write(*task)


def _wanted(folder: Paths, standing: Standing, in_use: Rubrics, kept: set[str], for_exchange: bool) -> Drawn:
    """What would be remembered if the student's files, as they lie on the disk, were up to date."""
    counted, uploads = standing.counted, [attempt.upload for attempt in standing.attempts]
    scored = counted and counted.scored
    label = scored.details if scored and standing.result.score is not None else ""
    # A decision on a test changes these, with no regrade.
    messages = scored and [part.message for part in scored.result.exercises.values()]
    notebooks = _digest(design_digest(), standing.counted_id, uploads, label, label in kept, messages)
    own_rubrics = [in_use.get((standing.key.notebook, part)) for part in standing.marks]
    page = _digest(notebooks, standing.name, standing.result, standing.marks, own_rubrics, for_exchange)
    receipt = (counted or standing.attempts[0]).upload.receipts[0]
    is_copy = not any(upload.is_in_place for upload in uploads)
    return Drawn(page, _times(folder, standing.key), receipt, is_copy, notebooks)


def _digest(*shown: object) -> str:
    return hashlib.sha256(as_json(shown).encode()).hexdigest()


def _has_moved(earlier: Drawn, standing: Standing | None) -> bool:
    """Whether the work has turned out to be somebody else's, or the student has another id now."""
    if not standing:
        return True
    return bool(earlier.receipt) and all(
        earlier.receipt not in attempt.upload.receipts for attempt in standing.attempts
    )


def _erase(folder: CourseFolder, key: Key, with_submitted: bool) -> None:
    """In submitted/, only a copy whose every file the record has."""
    for step in ("feedback", "autograded", *(["submitted"] if with_submitted else [])):
        place = folder.notebook_path(step, *key).parent
        files = [copies.original(folder.root, path) for path in place.rglob("*") if path.is_file()]
        if step != "submitted" or all(
            path.name == TIMESTAMP or store.holds(folder.root, path) for path in files
        ):
            shutil.rmtree(place, ignore_errors=True)
            with suppress(OSError):
                place.parent.rmdir()


def _times(folder: Paths, key: Key) -> list[int | None]:
    """When the page and the two notebooks were last written. None for one that is not there."""
    notebook, student = key
    inside = f"{student}/{notebook if '/' in notebook else f'{notebook}/{notebook}'}"
    found: list[int | None] = []
    for step, suffix in (("feedback", "html"), ("autograded", "ipynb"), ("submitted", "ipynb")):
        try:
            found.append(os.stat(f"{folder.step(step)}/{inside}.{suffix}").st_mtime_ns)  # noqa: PTH116 - Path is slow
        except (FileNotFoundError, NotADirectoryError):
            found.append(None)
    return found
