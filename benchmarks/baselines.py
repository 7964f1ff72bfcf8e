"""Earlier versions of this project, to be timed in the same run and with the same libraries."""

import shutil
import subprocess
from pathlib import Path

from course import COURSE

COMMITS = {"0.1": "46cd4fe", "0.3": "fdec3e9"}


def unpack(version: str, parent: Path) -> Path:
    archive, folder = parent / f"{version}.tar", parent / version
    subprocess.run(["git", "archive", "--output", archive, COMMITS[version]], cwd=COURSE.root, check=True)
    shutil.unpack_archive(archive, folder)
    return folder
