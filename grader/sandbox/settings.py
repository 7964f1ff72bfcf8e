"""What a sandbox allows."""

import site
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypedDict

from grader.settings import Course, Limits, load_course


class SandboxError(RuntimeError):
    """Students' code cannot be run here as asked. No student is at fault."""


class ServerOptions(TypedDict):
    """What the fork server is told when it starts, as JSON."""

    confined: bool
    limits: dict[str, Any]
    readable: list[str]
    hidden: list[str]
    fallback_user: int | None


@dataclass(frozen=True)
class Setup:
    confined: bool = True
    limits: Limits = field(default_factory=Limits)
    # Modules to import once for all workers, when the first one needs them.
    preload: tuple[str, ...] = ()
    # The name of the course's package. Its paths would differ on another machine.
    package: str = ""
    # More paths to hide. They are strings, since a Linux worker cannot unpickle a Windows path.
    hidden: tuple[str, ...] = ()
    # The user that root's workers switch to where there is no Landlock. This changes the modes of the hidden
    # files, so it is meant for a container.
    fallback_user: int | None = None
    # The instructor's folders that code may read: the path from a notebook's folder, and the real one.
    data_folders: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, course: Course, confined: bool = True) -> Self:
        return cls(confined, course.limits, course.preload, course.package)

    def layout(self) -> tuple[list[Path], list[Path]]:
        """What students' code may read of the course, and what it may not, in any copy that is installed."""
        if not self.package:
            return [], []
        course = load_course(self.package)
        copies = [course.root, *map(Path, [*site.getsitepackages(), site.getusersitepackages()])]
        secret = (course.solutions_package, "tests", ".git", course.practice.relative_to(course.root))
        hidden = [copy / part for copy in copies for part in secret]
        return [course.root / course.package, course.data], hidden
