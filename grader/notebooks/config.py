"""A course folder's nbgrader_config.py, as nbgrader's own classes understand it.

Importing nbgrader takes seconds. So it is asked only about a setting that the files mention, under whichever
class's name, and its answers are kept until the settings change.
"""

import hashlib
import json
import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager, suppress
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.files import write_whole
from grader.notebooks.naming import CONFIG_NAME

STEPS = ("source", "release", "submitted", "autograded", "feedback")
# The settings that grading follows, by the class that reads them. "delimeter" is nbgrader's spelling.
FOLLOWED = {
    "CourseDirectory": (
        "root",
        "db_url",
        "directory_structure",
        "ignore",
        *(f"{step}_directory" for step in STEPS),
    ),
    "Autograde": ("exclude_overwriting",),
    "Execute": ("timeout",),
    "IncludeHeaderFooter": ("header", "footer"),
    "ClearSolutions": ("begin_solution_delimeter", "end_solution_delimeter", "code_stub", "text_stub"),
    "ClearHiddenTests": ("begin_test_delimeter", "end_test_delimeter"),
    "ClearMarkScheme": ("begin_mark_scheme_delimeter", "end_mark_scheme_delimeter"),
}
USUAL_STRUCTURE = "{nbgrader_step}/{student_id}/{assignment_id}"
SQLITE = "sqlite:///"


class CourseConfig:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def get(self, name: str, default: Any) -> Any:
        """The value of a setting that FOLLOWED lists. `default` must be nbgrader's own default."""
        return self._values[name] if name in self._mentioned else default

    def step(self, step: str) -> Path:
        """The folder of one of STEPS."""
        if Path(self.get("directory_structure", USUAL_STRUCTURE)) != Path(USUAL_STRUCTURE):
            raise ValueError(
                f"{CONFIG_NAME} changes CourseDirectory.directory_structure. Folders may be renamed or "
                f"moved, but only {USUAL_STRUCTURE} can be graded."
            )
        return self.located(self.get(f"{step}_directory", step))

    @cached_property
    def gradebook(self) -> Path:
        if not (address := self.get("db_url", "")):
            return self.located("gradebook.db")
        if not address.startswith(SQLITE):
            raise ValueError(
                f"CourseDirectory.db_url in {CONFIG_NAME} names a {address.partition(':')[0]} database. "
                f"Marks can only be kept in a SQLite file, such as {SQLITE}gradebook.db."
            )
        # Unlike the folders, nbgrader finds it from where it was started.
        return self.located(self.folder / address.removeprefix(SQLITE).partition("?")[0])

    @cached_property
    def data_folders(self) -> list[Path]:
        """Grader.data_folders, which is our own setting. nbgrader ignores it."""
        named = self._settings.Grader.get("data_folders", [])
        names = [named] if isinstance(named, str | Path) else named
        if not isinstance(names, list | tuple) or not all(isinstance(name, str | Path) for name in names):
            raise ValueError(f'Grader.data_folders in {CONFIG_NAME} must be a list, such as ["data"].')
        return [self.located(name) for name in names]

    @cached_property
    def named_root(self) -> Path:
        """CourseDirectory.root."""
        return (self.folder / self.get("root", "")).resolve()

    def located(self, path: str | Path) -> Path:
        """Resolves a configured path. A copied course still names its old root, and must not use it."""
        root = self.named_root
        if root.is_relative_to(self.folder):
            return root / path
        if (own := self.folder / path).is_relative_to(self.folder) or not own.is_relative_to(root):
            return own
        return self.folder / own.relative_to(root)

    @cached_property
    def _settings(self) -> Any:
        """The settings from the files that nbgrader reads: the system's, the user's, then the folder's."""
        from jupyter_core.paths import jupyter_config_path
        from traitlets.config import Config, JSONFileConfigLoader, PyFileConfigLoader

        settings = Config()
        for folder in [*jupyter_config_path()[::-1], str(self.folder)]:
            for suffix, loader in ((".py", PyFileConfigLoader), (".json", JSONFileConfigLoader)):
                if (path := Path(folder, CONFIG_NAME).with_suffix(suffix)).exists():
                    try:
                        with _started_in(self.folder):
                            settings.merge(loader(path.name, str(path.parent)).load_config())
                    except (Exception, SystemExit) as error:
                        raise ValueError(f"Cannot read {path}: {type(error).__name__}: {error}") from error
        return settings

    @cached_property
    def _mentioned(self) -> set[str]:
        names = set(_names_in(self._settings))
        return names | ({"root"} if "course_directory" in names else set())  # its name until nbgrader 0.5

    @cached_property
    def _values(self) -> dict[str, Any]:
        digest = hashlib.sha256(repr((self.folder, self._settings, FOLLOWED)).encode()).hexdigest()
        kept = self.folder / ".course" / "config.json"
        with suppress(OSError, ValueError, KeyError):
            return json.loads(kept.read_bytes())[digest]
        values = _ask_nbgrader(self._settings, self.folder)
        if self.folder.is_dir():
            with suppress(OSError, TypeError):
                write_whole(kept, json.dumps({digest: values}).encode())
        return values


def _ask_nbgrader(settings: Any, folder: Path) -> dict[str, Any]:
    """Each object gets the parents that it has in nbgrader, since their names may qualify its settings."""
    from nbgrader import preprocessors
    from nbgrader.apps import AutogradeApp, GenerateAssignmentApp
    from nbgrader.converters import Autograde, GenerateAssignment
    from nbgrader.coursedir import CourseDirectory
    from traitlets import TraitError

    silent = logging.Logger("nbgrader", logging.CRITICAL)  # it warns of every outdated setting
    try:
        with _started_in(folder):
            grading, generating = AutogradeApp(log=silent), GenerateAssignmentApp(log=silent)
            for app in (grading, generating):
                app.update_config(deepcopy(settings))
                app.log = silent
            directory = CourseDirectory(parent=grading)
            autograde = Autograde(coursedir=directory, parent=grading)
            generate = GenerateAssignment(coursedir=directory, parent=generating)
            readers = {"CourseDirectory": directory, "Autograde": autograde}
            for owner in FOLLOWED.keys() - readers.keys():
                readers[owner] = getattr(preprocessors, owner)(
                    parent=autograde if owner == "Execute" else generate
                )
            return {name: getattr(readers[owner], name) for owner in FOLLOWED for name in FOLLOWED[owner]}
    except TraitError as error:
        raise ValueError(f"nbgrader refuses a setting in {CONFIG_NAME}: {error}") from error


def _names_in(section: Mapping[str, Any]) -> Iterator[str]:
    for name, value in section.items():
        yield from _names_in(value) if name[:1].isupper() and isinstance(value, Mapping) else [name]


@contextmanager
def _started_in(folder: Path) -> Iterator[None]:
    """Works in the folder, as nbgrader would: a configuration may read files and import modules there."""
    search_path, modules = sys.path[:], set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        with chdir(folder if folder.is_dir() else Path()):
            yield
    finally:
        sys.path[:] = search_path
        for name in sys.modules.keys() - modules:
            if Path(getattr(sys.modules[name], "__file__", None) or "").parent == folder:
                del sys.modules[name]
