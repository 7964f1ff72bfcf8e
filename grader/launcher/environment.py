"""The virtual environment, and the record of what has been installed into it."""

from __future__ import annotations

import hashlib
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.launcher.installer import (
    NEWEST,
    NO_PYTHON,
    OLDEST,
    PYTHON_IN_ENVIRONMENT,
    Installer,
    say,
)

# A confined answer cannot save bytecode, so it would compile these anew at each import, on its own time.
COMPILED = ("matplotlib", "numpy", "pandas", "PIL", "scipy", "skimage", "sklearn")


@dataclass(frozen=True)
class Requirements:
    # Where the installer runs, and its arguments.
    folder: Path
    arguments: list[str]
    # What changes when they have to be installed again.
    identity: bytes
    # Added to the last argument. An install with an extra also serves those without.
    extra: str = ""

    @property
    def pins(self) -> Path:
        return self.folder / "constraints.txt"

    @property
    def stamp(self) -> str:
        pins = self.pins.read_bytes() if self.pins.exists() else b""
        return f"installed-{hashlib.sha256(self.identity + pins).hexdigest()[:16]}"


class Environment:
    def __init__(self, home: Path) -> None:
        self._folder, self._tools = home / ".venv", home / ".uv"
        self.python = self._folder / PYTHON_IN_ENVIRONMENT
        # It outlives an installation only if that was interrupted.
        self._unfinished = self._tools / "unfinished"

    def provide(self, requirements: Requirements, keep_older: bool) -> None:
        """With `keep_older`, what was installed before still counts as installed."""
        if self._holds(requirements):
            return
        self._tools.mkdir(parents=True, exist_ok=True)
        with _locked(self._tools / "lock"):
            if self._holds(requirements):
                return
            say(f"Installing what this command needs into {self._folder}. This happens once.")
            self._install(requirements)
            if not keep_older:
                for stamp in self._folder.glob("installed*"):
                    stamp.unlink()
            for name in (requirements.stamp, requirements.stamp + requirements.extra):
                (self._folder / name).touch()
            self._unfinished.unlink()

    def import_from(self, folder: Path) -> None:
        """For every kernel. As ASCII code, since Pythons differ on the encoding of a .pth file."""
        line = f"import sys; sys.path.append({str(folder)!a})\n"
        (self._libraries() / "handout.pth").write_text(line, encoding="ascii")

    def _holds(self, requirements: Requirements) -> bool:
        is_stamped = (self._folder / (requirements.stamp + requirements.extra)).exists()
        return is_stamped and not self._unfinished.exists() and self._version() is not None

    def _install(self, requirements: Requirements) -> None:
        installer = Installer(self._tools)
        version, has_served = self._version() or (), any(self._folder.glob("installed*"))
        is_kept = version >= OLDEST and (version <= NEWEST or has_served) and not self._unfinished.exists()
        self._unfinished.touch()
        if not is_kept:
            if self._folder.exists():
                shutil.rmtree(self._folder)
            installer.create(self._folder)
        is_tested = (self._version() or ()) <= NEWEST
        arguments = [*requirements.arguments[:-1], requirements.arguments[-1] + requirements.extra]
        if is_tested and requirements.pins.exists():
            arguments += ["-c", requirements.pins.name]
        if not installer.install(self.python, arguments, requirements.folder):
            if is_kept:
                self._unfinished.unlink()  # with no network, earlier weeks must still open
            failure = "The installation failed, for the reason above. Mend that, and run this again."
            sys.exit(failure if is_tested else NO_PYTHON)
        libraries = [str(path) for name in COMPILED if (path := self._libraries() / name).is_dir()]
        if libraries:
            compile_all = [str(self.python), "-m", "compileall", "-qq", "-j0", "-x", r"[\\/]tests[\\/]"]
            subprocess.run([*compile_all, *libraries], capture_output=True)

    def _libraries(self) -> Path:
        pattern = "Lib/site-packages" if sys.platform == "win32" else "lib/*/site-packages"
        return next(self._folder.glob(pattern))

    def _version(self) -> tuple[int, ...] | None:
        """None where it does not start, as after the Python that it was made from has been removed."""
        try:
            asked = [str(self.python), "-I", "-S", "-c", "import sys; print(*sys.version_info[:2])"]
            return tuple(map(int, subprocess.check_output(asked, stderr=subprocess.DEVNULL).split()))
        except (OSError, subprocess.CalledProcessError):
            return None


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The system frees the lock when its holder ends, however that happens."""
    with path.open("ab") as file:
        if not _try_lock(file.fileno()):
            say("Waiting for the installation that is running in another window.")
            while not _try_lock(file.fileno()):
                time.sleep(0.5)
        yield


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
