"""Makes environments and installs into them: with uv, which is quick and can fetch a Python, or else pip."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from grader.launcher import pip_settings

UV = "uv==0.14.0"
# The Pythons for which every pinned dependency has wheels. On Windows for ARM they begin with the next.
OLDEST, NEWEST = (3, 11), (3, 14)
PYTHON_IN_ENVIRONMENT = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
# run.py may have been started from the very environment that is being made anew.
BASE_PYTHON = getattr(sys, "_base_executable", sys.executable)
NO_PYTHON = (
    f"The course needs a 64-bit Python from 3.{OLDEST[1] + 1} to 3.{NEWEST[1]} and could not download one, "
    "so install one from python.org or with your package manager and run this again."
)
NO_PIP = (
    "This Python has no pip, so add it (on Debian or Ubuntu: apt install python3-venv) and run this again."
)


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _is_common_build() -> bool:
    """Whether the numerical libraries publish wheels for this kind of Python."""
    if sysconfig.get_platform() == "win-arm64" and sys.version_info[:2] <= OLDEST:
        return False
    is_free_threaded = sysconfig.get_config_var("Py_GIL_DISABLED")
    return sys.implementation.name == "cpython" and sys.maxsize > 2**32 and not is_free_threaded


class Installer:
    def __init__(self, tools: Path) -> None:
        """uv is kept in the folder `tools`."""
        self._variables = {**os.environ, "PIP_REQUIRE_VIRTUALENV": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        with tempfile.TemporaryDirectory(dir=tools) as scratch:
            pip = self._pip(Path(scratch))
            settings = pip_settings.parse(self._run(*pip, "config", "list").stdout) if pip else {}
            self._uv = self._fetch_uv(pip, tools, Path(scratch)) or shutil.which("uv")
        if not pip and not self._uv:
            sys.exit(NO_PIP)
        self._variables = {**pip_settings.uv_variables(settings), **self._variables}
        self._uv_options = pip_settings.uv_options(settings)

    def create(self, folder: Path) -> None:
        """With this Python if it will do, and else with one that uv finds or downloads."""
        version, is_common = sys.version_info[:2], _is_common_build()
        if not (is_common and OLDEST <= version <= NEWEST):
            say("This Python does not suit the course's libraries. Looking for one that does.")
            oldest = OLDEST[1] if is_common else OLDEST[1] + 1
            wanted = f">=3.{oldest},<3.{NEWEST[1] + 1}"
            options = ["--python", wanted] if is_common else ["--python", wanted, "--managed-python"]
            if self._uv and not self._run(self._uv, "venv", "--no-project", *options, folder).returncode:
                return
            if not is_common or version < OLDEST:
                sys.exit(NO_PYTHON)
            say("None could be had. Trying this one, with newer libraries than the course was tested on.")
        if (made := self._run(BASE_PYTHON, "-m", "venv", "--without-pip", folder)).returncode:
            raise OSError(made.stderr.strip())

    def install(self, python: Path, arguments: list[str], folder: Path) -> bool:
        """pip gets a turn too, since it knows settings and forgives faults of an index that uv does not."""
        # The notebook's %pip needs pip.
        common = ["--only-binary", ":all:", "pip", *arguments]
        if self._uv:
            command = [self._uv, "pip", "install", "--quiet", "--python", str(python), *self._uv_options]
            if self._run_visibly([*command, *common], folder):
                return True
            say("Trying again with pip, which is slower.")
        self._run(python, "-m", "ensurepip")
        return self._run_visibly(
            [str(python), "-m", "pip", "install", "--quiet", "--no-user", *common], folder
        )

    def _pip(self, scratch: Path) -> list[str]:
        own, borrowed = [sys.executable, "-m", "pip"], [str(scratch / PYTHON_IN_ENVIRONMENT), "-m", "pip"]
        if not self._run(*own, "--version").returncode:
            return own
        return [] if self._run(sys.executable, "-m", "venv", scratch).returncode else borrowed

    def _fetch_uv(self, pip: list[str], tools: Path, scratch: Path) -> str | None:
        name = "uv.exe" if sys.platform == "win32" else "uv"
        program = tools / UV.replace("==", "-") / name
        if pip and not program.exists():
            options = ["--no-user", "--no-compile", "--only-binary", ":all:", "--target", str(scratch / "uv")]
            if not self._run(*pip, "install", *options, UV).returncode:
                program.parent.mkdir(exist_ok=True)
                next((scratch / "uv").glob(f"*/{name}")).replace(program)
        return str(program) if program.exists() else None

    def _run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, env=self._variables, capture_output=True, text=True, errors="replace")

    def _run_visibly(self, command: list[str], folder: Path) -> bool:
        """Returns whether it succeeded."""
        status = subprocess.call(command, cwd=folder, env=self._variables, stdout=sys.stderr)
        if status < 0:  # killed, perhaps halfway through a package
            raise KeyboardInterrupt
        return status == 0
