"""Takes the README's pictures in JupyterLab. Run: python -m docs.pictures.make"""

import tempfile
from pathlib import Path

import nbformat

from course import COURSE
from grader.notebooks import catalogue
from tests.support.lab import Notebook, chromium, jupyterlab

HERE = Path(__file__).parent
WRONG_HEQ = """def heq(image):
    counts = np.bincount(image.ravel(), minlength=256)
    table = np.zeros(256, dtype=np.uint8)
    for level in range(256):
        total = 0
        total += counts[level]
        table[level] = 255 * total / image.size + 0.5
    return table[image]"""

with tempfile.TemporaryDirectory() as folder:
    for chapter in catalogue.assignments(COURSE):
        nbformat.write(chapter.student_notebook(), Path(folder, f"{chapter.name}.ipynb"))
    with jupyterlab(folder) as address, chromium(height=1200) as page:
        notebook = Notebook(page, address("01_image_processing.ipynb"))
        notebook.run_cell("setup")
        notebook.run_cell("heq", WRONG_HEQ)
        notebook.run_cell("heq-check").locator(".check-card").screenshot(path=HERE / "check.png")
