"""What the tests of installing share: unpacked handouts, clean environments and Run All."""

import base64
import io
import re
import sys
import zipfile

import nbformat

from course import COURSE
from grader.checks import practice, values
from tests.support.students import activated, answered, run

PINS = COURSE.root / "constraints.txt"
# Runs notebooks and saves them with their outputs. It fails on a warning, and on an explorer that failed.
RUN_ALL = """
import sys, nbclient, nbformat
for path in sys.argv[1:]:
    notebook = nbformat.read(path, as_version=4)
    nbclient.NotebookClient(notebook, timeout=900, startup_timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not (warnings := [output.text for output in outputs if output.get("name") == "stderr"]), warnings
    (widgets,) = notebook.metadata.pop("widgets", {"": {"state": {}}}).values()
    states = [widget["state"] for widget in widgets["state"].values()]
    assert not (failures := [state["readout"] for state in states if state.get("failed")]), failures
    nbformat.write(notebook, path)
"""


def unpacked(folder, name):
    with zipfile.ZipFile(folder / "grading" / "handouts" / f"{name}.zip") as archive:
        archive.extractall(folder)
    return folder / name


def files_of(content):
    """Of a zip, or of a notebook and the zip in its first cell, with every packed line opened."""
    if content.startswith(b"{"):
        packed = re.search(rb'_find_course\(\\"[^"]+", \\"\w+\\", \\"([^\\]*)', content)[1]
        return {"notebook": content.replace(packed, b"")} | files_of(base64.b64decode(packed))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
    for path in [path for path in files if path.endswith(practice.SUFFIX)]:
        for (kind, name), packed in practice.parse_lines(files.pop(path)).items():
            files[f"{kind} {name}"] = values.dumps(practice.unpack(packed))
    return files


def write_answers(path, answers):
    path.write_text(answered(nbformat.read(path, as_version=4), answers), encoding="utf-8")


def shown(path):
    """The text of a saved notebook's outputs."""
    outputs = [
        output for cell in nbformat.read(path, as_version=4).cells for output in cell.get("outputs", [])
    ]
    return "\n".join(output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs)


def uv(*arguments, folder=None):
    return run([sys.executable, "-m", "uv", "--quiet", *arguments], folder)


class CleanEnvironment:
    def __init__(self, folder, *packages):
        self.programs = folder / "bin"
        uv("venv", "--python", sys.executable, folder)
        self.install(*packages)

    def install(self, *packages):
        uv("pip", "install", "--python", self.programs / "python", *packages)

    def run(self, folder, program, *arguments, status=0):
        return run([self.programs / program, *arguments], folder, activated(self.programs), status)
