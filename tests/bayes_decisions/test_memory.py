import nbformat

from course import COURSE
from tests.support.notebooks import empty_notebook

NOTES_ITS_ROWS = """
ROWS = []
def gaussian_density(X, mean, cov):
    ROWS.append(len(X))
    squared = ((X - mean) @ np.linalg.inv(cov) * (X - mean)).sum(axis=1)
    return np.exp(-squared / 2) / np.linalg.det(2 * np.pi * cov) ** 0.5
"""


def test_a_density_that_pairs_all_rows_would_not_fill_the_memory():
    notebook = nbformat.read(COURSE.notebooks / "03_bayes_decisions.ipynb", as_version=4)
    with empty_notebook() as run:
        for cell in notebook.cells:
            if cell.cell_type == "code" and not cell.id.endswith("-check"):
                run.cell(NOTES_ITS_ROWS if cell.id == "gaussian_density" else cell.source)
        assert sum(run.ROWS) > 100_000 and 8 * max(run.ROWS) ** 2 < 200e6
