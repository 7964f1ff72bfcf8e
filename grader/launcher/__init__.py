"""What run.py does. It runs before anything is installed: on Python 3.9, with the standard library alone."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from grader.launcher.environment import Environment, Requirements

WORK_FOLDER = "my-course"
# How the commands learn of the work folder that a term's handouts share.
WORK_FOLDER_VARIABLE = "COURSE_WORK_FOLDER"
# What a handout needs installed.
REQUIREMENTS = "requirements.txt"


def main(root: Path, arguments: list[str]) -> int:
    is_test = arguments[:1] == ["test"]
    is_handout = _setting(root, "version").endswith("+student")
    if is_test and is_handout:
        sys.exit("A student's copy has no tests. `run.py check NOTEBOOK` scores your answers.")
    try:
        environment = _for_handout(root) if is_handout else _for_checkout(root, is_test)
    except KeyboardInterrupt:
        sys.exit("\nThe installation was stopped. Run the same command again to finish it.")
    except OSError as error:
        sys.exit(f"The installation failed: {error}. Mend that, and run the same command again.")
    if is_test:
        tests = ["-m", "pytest", "-n", "auto", "--dist", "loadfile", *arguments[1:]]
        return _wait(subprocess.Popen([str(environment.python), *tests], cwd=root))
    module, app = _setting(root, "course").split(":")
    # First on the path, whichever week's handout the environment served last.
    program = f"import sys; sys.path[0] = {str(root)!a}; import {module}; {module}.{app}(prog_name='course')"
    return _wait(subprocess.Popen([str(environment.python), "-c", program, *(arguments or ["start"])]))


def _for_checkout(root: Path, is_test: bool) -> Environment:
    environment = Environment(root)
    identity = os.fsencode(root) + (root / "pyproject.toml").read_bytes()
    environment.provide(
        Requirements(root, ["-e", "."], identity, "[test]" if is_test else ""), keep_older=False
    )
    return environment


def _for_handout(root: Path) -> Environment:
    """The weeks share a folder in the student's home, wherever each was unzipped."""
    home = Path(os.environ.get("COURSE_HOME") or Path.home() / f"{_setting(root, 'name')}-work").resolve()
    environment = Environment(home)
    environment.provide(
        Requirements(root, ["-r", REQUIREMENTS], (root / REQUIREMENTS).read_bytes()), keep_older=True
    )
    environment.import_from(root)
    own, shared = root / WORK_FOLDER, home / WORK_FOLDER
    shared.mkdir(exist_ok=True)
    with suppress(OSError):  # it is there already, or this is Windows, where few may make links
        own.symlink_to(shared, target_is_directory=True)
    holds_work = own.is_dir() and not own.is_symlink()
    os.environ[WORK_FOLDER_VARIABLE] = str(own if holds_work else shared)
    return environment


def _setting(root: Path, key: str) -> str:
    """From pyproject.toml, for which Python 3.9 has no parser."""
    text = (root / "pyproject.toml").read_text(encoding="utf-8")
    return re.findall(rf'(?m)^{key} = "(.*)"', text)[0]


def _wait(process: subprocess.Popen[bytes]) -> int:
    signal.signal(signal.SIGTERM, lambda *_: process.terminate())  # or a server would outlive run.py
    while True:
        with suppress(KeyboardInterrupt):  # JupyterLab gets the Ctrl+C too, and asks before it stops
            return process.wait()
