"""A stock nbgrader course folder. gradebook.db, attempts/ and sealed/ are the record."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from grader.files import write_whole
from grader.notebooks.assignment import Assignment
from grader.notebooks.config import STEPS
from grader.notebooks.document import Node, read_notebook
from grader.notebooks.naming import CONFIG_NAME
from grader.notebooks.seal import seal_path
from grader.records import backups, cells, database, deadlines, history, migration, old_gradebooks, releases
from grader.records.database import RESTORE, Database, FolderError
from grader.records.paths import Paths

CONFIG = """\
# `course grade` wrote this once, and leaves your changes alone.
c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "default_course"
# A cell that draws a figure may take longer than nbgrader's 30 seconds on a busy machine.
c.ExecutePreprocessor.timeout = 120
c.ExecutePreprocessor.iopub_timeout = 120
# Where the course is installed, `nbgrader export` refuses the marks of a `course grade` that did not finish.
try:
    import grader.records  # noqa: F401
except ImportError:
    pass
else:
    c.ExportApp.plugin_class = "grader.records.nbgrader_export.FinishedMarksExport"
"""
# What may lie in a folder that is not a course folder yet, beside hidden files.
HARMLESS = {"Thumbs.db", "desktop.ini", "Icon\r", "deadlines.json", "handouts", "exams", *STEPS}
SIGNS_OF_GRADING = ("attempts", ".course/results")


class CourseFolder(Paths):
    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._lock = FileLock(self.state / "lock")

    def transaction(self) -> AbstractContextManager[Database]:
        """Keep it short: it needs no lock on the folder, and other writers wait for it."""
        self._refuse_if_lost()
        return database.transaction(self.path)

    def reading(self) -> AbstractContextManager[Database]:
        self._refuse_if_lost()
        return database.transaction(self.path, writes=False)

    def back_up(self, command: str) -> None:
        backups.back_up(self.root, self.path, command)

    @property
    def has_sources(self) -> bool:
        return any(self.step("source").glob("*/*.ipynb"))

    @property
    def was_used(self) -> bool:
        signs = (self.path, "results.json", *SIGNS_OF_GRADING)
        return any((self.root / name).exists() for name in signs) or bool(backups.listed(self.root))

    @contextmanager
    def locked(self, command: str = "command") -> Iterator[None]:
        """Keeps other commands out, and backs the gradebook up before and after."""
        with self._exclusively():
            if self.was_used:
                self._refuse_if_lost()
                self._refuse_if_emptied()
                self.back_up(f"before-{command}")
                self._upgrade()
            yield
            if self.path.exists():
                self.back_up(f"after-{command}")

    def restore(self, backup: Path | None) -> tuple[Path, Path | None, list[str]]:
        """Returns the backup that was used, and where the gradebook that it replaced is kept.

        Also the assignments released after that backup, which stay released and so keep their terms.
        """
        with self._exclusively():
            used, replaced = backups.restore(self.root, self.path, backup)
            self._upgrade()
            latest = _latest_terms([*filter(None, [replaced]), *reversed(backups.listed(self.root))])
            with self.transaction() as db:
                later = sorted(
                    latest.keys() - {name for (name,) in db.execute("SELECT name FROM assignment")}
                )
                for name in later:
                    cells.assignment_row(db, name)
                    deadlines.open_terms(db, name)
                    deadlines.set_terms(db, name, latest[name], history.this_user())
        return used, replaced, later

    def create(self) -> None:
        """Makes whatever the course folder still lacks. Hold the lock."""
        # A course that has no configuration file may rely on Jupyter's, which ours would override.
        if not (self.root / CONFIG_NAME).exists() and not self.has_sources:
            write_whole(self.root / CONFIG_NAME, CONFIG.encode())
        for step in STEPS:
            self.step(step).mkdir(parents=True, exist_ok=True)
        if not self.path.exists():
            self.scratch.mkdir(exist_ok=True)
            (draft := self.scratch / self.path.name).touch()
            with database.transaction(draft) as db:
                database.create_tables(db)
            write_whole(self.path, draft.read_bytes())

    def keep(self, path: Path, content: bytes) -> None:
        """Saves a copy of a file of the instructor's that is about to be replaced."""
        inside = path.relative_to(self.root if path.is_relative_to(self.root) else path.anchor)
        kept = self.replaced / inside
        write_whole(kept.with_stem(f"{path.stem}-{_digest(content)[:8]}"), content)

    def put_away(self, assignment: Assignment, for_the_hub: Node | None = None) -> None:
        """Write its seal, its source and what nbgrader hands out, which is by default the plain notebook."""
        self.create()
        name, path = assignment.name, seal_path(self.root, assignment.name)
        is_resealed = path.exists() and _digest(old := path.read_bytes()) != assignment.seal.digest
        with self.transaction() as db:
            if is_resealed:
                cells.set_basis(db, name, "")  # first, so that no kill leaves the old marks counting as final
                self.keep(path, old)
            assignment.seal.write(path)
            database.set_setting(db, _sealed_setting(name), True)
        source, release = (self.notebook_path(step, name) for step in ("source", "release"))
        # A source that the instructor edited is the assignment itself, and must go on counting as edited.
        is_new = not source.exists() or read_notebook(source) != assignment.source
        if for_the_hub or is_new or not release.exists():
            self._write_generated(release, for_the_hub or assignment.student_notebook())
        if is_new:
            self._write_generated(source, assignment.source)

    def install(self, assignment: Assignment, for_the_hub: Node | None = None) -> None:
        """Put the assignment into the folder and into its gradebook. Marks and the due date stay."""
        self.create()
        if not assignment.is_ordinary:
            if assignment.obstacle:
                return
            self.put_away(assignment, for_the_hub)
        with self.transaction() as db:
            cells.save_assignment(db, assignment, self.notebook_path("source", assignment.name))

    def assignments(self, chapters: Sequence[Assignment]) -> list[Assignment]:
        """The chapters, and what source/ holds, which wins over a chapter of its name."""
        from grader.notebooks import ordinary

        found = {
            assignment.name: assignment
            for assignment in (*chapters, *releases.released(self, chapters, self._was_sealed))
        }
        return [*found.values(), *ordinary.assignments(self.root)]

    def seal_earlier_releases(self, chapters: Callable[[], Sequence[Assignment]]) -> None:
        """Seals what a version without seals has released. It only adds files, so it needs no lock."""
        if not all(seal_path(self.root, path.stem).exists() for path in releases.sources(self)):
            list(releases.released(self, chapters(), self._was_sealed))

    def _was_sealed(self, name: str) -> bool:
        if not self.path.exists():
            return False
        with self.reading() as db:
            return database.has_table(db, "course_setting") and bool(
                database.setting(db, _sealed_setting(name))
            )

    @contextmanager
    def _exclusively(self) -> Iterator[None]:
        is_new = not self.root.exists()
        try:
            self._refuse_if_unrelated()
            self.state.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(timeout=0)
        except Timeout:
            raise FolderError(
                f"Another grader is at work in {self.root}. Try again when it is done."
            ) from None
        except OSError as error:
            raise FolderError(f"Cannot use {self.root} as the course folder: {error.strerror}.") from error
        try:
            shutil.rmtree(self.scratch, ignore_errors=True)
            yield
        finally:
            shutil.rmtree(self.scratch, ignore_errors=True)
            self._lock.release()
            if is_new and list(self.root.iterdir()) == [self.state]:
                shutil.rmtree(self.root, ignore_errors=True)

    def _upgrade(self) -> None:
        old_gradebooks.upgrade(self.path, self.scratch)
        with self.transaction() as db:
            migration.upgrade(self, db)

    def _refuse_if_lost(self) -> None:
        if not self.path.exists():
            raise FolderError(f"{self.path} is missing, and it holds the marks. {self._remedy}")

    def _refuse_if_emptied(self) -> None:
        """nbgrader makes an empty gradebook wherever it finds none."""
        with self.reading() as db:
            if database.has_table(db, "course_setting"):
                return
            has_tables = database.has_table(db, "student")
            if has_tables and db.execute("SELECT 1 FROM student").fetchone():
                return
        was_graded = any((self.root / sign).exists() for sign in SIGNS_OF_GRADING)
        if (
            was_graded
            or not has_tables
            or any("-after-" in backup.name for backup in backups.listed(self.root))
        ):
            raise FolderError(f"{self.path} is empty, though this folder has been in use. {self._remedy}")

    @property
    def _remedy(self) -> str:
        return (
            RESTORE
            if backups.listed(self.root)
            else "Put it back from your own copy, or grade into a new folder."
        )

    def _refuse_if_unrelated(self) -> None:
        if self.root.exists() and not any(
            (self.root / name).exists() for name in (CONFIG_NAME, "gradebook.db")
        ):
            names = {path.name for path in self.root.iterdir() if not path.name.startswith(".")} - HARMLESS
            if names and not backups.listed(self.root) and not self.has_sources:
                raise FolderError(
                    f"{self.root} holds other files, such as {min(names)}, and is not a course folder. "
                    "Name a new or empty folder."
                )

    def _write_generated(self, path: Path, notebook: Node) -> None:
        """Keeps a copy of the file that was there, unless the grader wrote that and nobody has edited it."""
        content = f"{json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)}\n".encode()
        with self.transaction() as db:
            db.execute("INSERT OR IGNORE INTO course_generated VALUES (?)", [_digest(content)])
        if path.exists() and not self._was_generated(path):
            self.keep(path, path.read_bytes())
        write_whole(path, content)

    def _was_generated(self, path: Path) -> bool:
        if not self.path.exists():
            return False
        with self.reading() as db:
            found = db.execute(
                "SELECT 1 FROM course_generated WHERE digest = ?", [_digest(path.read_bytes())]
            )
            return bool(found.fetchone())


def pick(names: Sequence[str], wanted: str) -> str:
    """An assignment, by its name, its number or a word from its name."""
    key = wanted.casefold().removesuffix(".ipynb")
    for fits in (
        [name for name in names if name.casefold() == key],
        [name for name in names if name.startswith(f"{key:0>2}_")],
        [name for name in names if key in name.casefold() and not key.isdigit()],
    ):
        if len(fits) == 1:
            return fits[0]
    raise ValueError(f"{wanted!r} does not name one of these: {', '.join(names)}.")


def _latest_terms(gradebooks: Sequence[Path]) -> dict[str, deadlines.Terms]:
    """By assignment that has a due date, its terms in the first of these gradebooks that can be read."""
    for path in gradebooks:
        with suppress(FolderError), backups.opened(path) as db:
            if database.has_table(db, "course_setting") and database.setting(db, "format") == database.FORMAT:
                dated = db.execute("SELECT name FROM assignment WHERE duedate NOT NULL").fetchall()
                return {name: deadlines.terms(db, name) for (name,) in dated}
    return {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _sealed_setting(name: str) -> str:
    return f"sealed/{name}"
