"""All that grading a released notebook needs beside the notebook itself, and its files in sealed/.

Points, rubrics, model answers, plain tests and the problems' keys are in the source notebook.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from grader.files import write_whole
from grader.notebooks.snapshot import Snapshot
from grader.settings import Course

if TYPE_CHECKING:
    from grader.exercise import Exercise

FOLDER = "sealed"


@dataclass(frozen=True)
class Seal:
    # The source of each reference that an answer may build on, in the order of the text.
    references: dict[str, str]
    # Each exercise's two suites, as `grader.checks.practice.pack` gives them.
    hidden: dict[str, str]
    practice: dict[str, str]
    # None where the exercises are declared outside any course.
    snapshot: Snapshot | None

    @classmethod
    def of(cls, names: Iterable[str], declared: Mapping[str, "Exercise"], course: Course | None) -> Self:
        from grader.checks.practice import pack  # it imports NumPy, which reading a seal does without

        exercises = {name: declared[name] for name in names}
        return cls(
            {name: exercise.source() for name, exercise in declared.items()},
            {name: pack(exercise.hidden.as_plain()) for name, exercise in exercises.items()},
            {name: pack(exercise.practice.as_plain()) for name, exercise in exercises.items()},
            Snapshot.take(course) if course else None,
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            stored = json.loads(path.read_bytes())
            code = stored["snapshot"]
            snapshot = code and Snapshot(**code, archive=b"")
            snapshot = snapshot and replace(snapshot, archive=snapshot.file_in(path.parent))
            return cls(stored["references"], stored["hidden"], stored["practice"], snapshot)
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} is damaged. Put it back from your own copy") from error

    def write(self, path: Path) -> None:
        if self.snapshot and self.snapshot.archive != (archive := self.snapshot.file_in(path.parent)):
            write_whole(archive, self.snapshot.content())
        write_whole(path, self._content)

    def code_in_use(self) -> AbstractContextManager[object]:
        """Within this, the course's packages are imported as they were released."""
        return self.snapshot.in_use() if self.snapshot else nullcontext()

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self._content).hexdigest()

    @cached_property
    def _content(self) -> bytes:
        code = self.snapshot and {
            key: value for key, value in vars(self.snapshot).items() if key != "archive"
        }
        stored = {"references": self.references, "hidden": self.hidden, "practice": self.practice}
        return json.dumps({"snapshot": code, **stored}, indent=1).encode()


def seal_path(root: Path, name: str) -> Path:
    return root / FOLDER / f"{name}.json"
