"""All that the engine knows of a course. It is read from settings.toml in the course's package."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from grader.files import MEGABYTE

FILE_NAME = "settings.toml"


@dataclass(frozen=True)
class Limits:
    """Seconds are those spent computing or sleeping, so that a busy machine does not change a mark."""

    call_seconds: float = 5.0
    exercise_seconds: float = 30.0
    submission_seconds: float = 180.0
    memory_bytes: int = 1024 * MEGABYTE
    threads: int = 64
    file_bytes: int = 16 * MEGABYTE
    scratch_bytes: int = 64 * MEGABYTE
    scratch_files: int = 500
    message_bytes: int = 16 * MEGABYTE


@dataclass(frozen=True)
class Course:
    # The package that notebooks import, and the folder that holds it.
    package: str
    root: Path
    title: str
    # The name under which pip installs it.
    distribution: str
    # The package of the chapters' text and declarations, which students do not get.
    solutions_package: str
    # What answers commonly import. The sandbox loads each once for the class, when a notebook first needs it.
    preload: tuple[str, ...] = ()
    # Dependencies that only the solutions need. A student's copy installs the others.
    instructor_dependencies: tuple[str, ...] = ()
    limits: Limits = field(default_factory=Limits)

    @property
    def files_name(self) -> str:
        """A wheel keeps its loose files under one name, so as not to claim "data" in site-packages."""
        return f"{self.distribution.replace('-', '_')}_files"

    @property
    def files(self) -> Path:
        installed = self.root / self.files_name
        return installed if installed.is_dir() else self.root

    @property
    def data(self) -> Path:
        return self.files / "data"

    @property
    def notebooks(self) -> Path:
        return self.files / "notebooks"

    @property
    def practice(self) -> Path:
        return self.root / self.package / "practice"

    @property
    def solutions_folder(self) -> Path:
        return self.root / self.solutions_package

    @property
    def has_solutions(self) -> bool:
        return (self.solutions_folder / "__init__.py").exists()


def load_course(package: str) -> Course:
    """By the package's name, which is the same on every machine that grades, and in a release's copy."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ValueError(f"The course package {package} is not installed.")
    return _read_settings(package, spec.origin)


@cache
def _read_settings(package: str, origin: str) -> Course:
    path = Path(origin).resolve().with_name(FILE_NAME)
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8"))
        limits = Limits(**table.pop("limits", {}))
        for key in [key for key, value in table.items() if isinstance(value, list)]:
            table[key] = tuple(table[key])
        return Course(package, path.parent.parent, limits=limits, **table)
    except (OSError, TypeError, tomllib.TOMLDecodeError) as error:
        raise ValueError(f"Cannot read the settings in {path}: {error}") from error
