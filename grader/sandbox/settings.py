"""What a sandbox allows."""

from dataclasses import dataclass, field

MEGABYTE = 2**20


class SandboxError(RuntimeError):
    """Students' code cannot be run here as asked. No student is at fault."""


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
class Setup:
    confined: bool = True
    limits: Limits = field(default_factory=Limits)
    # Modules to import once, before forking.
    preload: tuple[str, ...] = ()
    # "module:function" that gives two lists of paths on the machine where the sandbox runs: what students'
    # code may read beside the libraries, and what it may not read even inside those.
    layout: str = ""
    # More to hide. As text, since a Windows path cannot be rebuilt on a Linux worker.
    hidden: tuple[str, ...] = ()
