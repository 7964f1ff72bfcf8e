"""Makes an unpacked handout importable in a kernel, on a host that may lack some of its libraries.

A notebook's first cell runs this file by its path, so it imports nothing of the course.
"""

import importlib
import site
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement  # every IPython kernel has it

# Only the commands need these.
NOT_FOR_A_KERNEL = {"jupyterlab", "landlock", "pyseccomp", "rich", "typer"}


def use(handout: Path) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        raise RuntimeError("The course needs a kernel with Python 3.11 or newer.")
    lines = (handout / "requirements.txt").read_text(encoding="utf-8").splitlines()
    if missing := [requirement for requirement in map(Requirement, lines) if _is_missing(requirement)]:
        _install(missing)
    if str(handout) not in sys.path:
        sys.path.insert(0, str(handout))


def _is_missing(requirement: Requirement) -> bool:
    if requirement.name in NOT_FOR_A_KERNEL or (requirement.marker and not requirement.marker.evaluate()):
        return False
    try:
        return not requirement.specifier.contains(metadata.version(requirement.name), prereleases=True)
    except metadata.PackageNotFoundError:
        return True


def _install(missing: list[Requirement]) -> None:
    names = [requirement.name for requirement in missing]
    print(f"Installing {', '.join(names)}.", flush=True)
    command = [sys.executable, "-m", "pip", "install", "--quiet", *map(str, missing)]
    finished = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if finished.returncode:
        raise RuntimeError(f"pip could not install {', '.join(names)}:\n{finished.stderr[-1500:]}")
    # Where the host's own folders are read-only, pip has just made the user's.
    if site.ENABLE_USER_SITE and site.getusersitepackages() not in sys.path:
        sys.path.insert(0, site.getusersitepackages())
    importlib.invalidate_caches()
    owners = metadata.packages_distributions()
    if any(name.lower() in names for module in list(sys.modules) for name in owners.get(module, [])):
        raise RuntimeError(
            "A library that was in use has been updated. Restart the kernel, and run this again."
        )
    if "google.colab" not in sys.modules and {"anywidget", "ipywidgets"} & set(names):
        print("Save, and reload this page in your browser, so that it can show the explorers.")
