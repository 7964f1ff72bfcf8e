"""Names of notebooks and of nbgrader's files. The record needs these, and loads no NumPy for them."""

import re
from pathlib import Path

CONFIG_NAME = "nbgrader_config.py"
# The course folder that the commands use unless they are told another.
USUAL_FOLDER = "grading"


def split_name(name: str) -> tuple[str, str]:
    """nbgrader's names of the assignment and of the notebook."""
    assignment, _, notebook = name.partition("/")
    return assignment, notebook or assignment


def counting_order(path: Path) -> list[str]:
    """A key for sorting files, by which week2 comes before week10."""
    return [part.zfill(9) for part in re.split(r"(\d+)", path.stem)]
