"""Where the course's notebooks and data are."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# A wheel keeps the two folders under one name, so as not to claim "data" in site-packages.
FILES = ROOT if (ROOT / "run.py").exists() else ROOT / "pixels_to_decisions_files"

DATA = FILES / "data"
NOTEBOOKS = FILES / "notebooks"
PRACTICE = ROOT / "course" / "practice"
