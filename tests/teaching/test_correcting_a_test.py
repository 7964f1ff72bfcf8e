"""An instructor corrects a test after grading, through the commands and with real scoring."""

from pathlib import Path

import pytest

from grader.teaching import synthetic_nbgrader
from tests.support.term import rows

SOURCE = Path("grading/source/warm_up")


@pytest.mark.parametrize("corrected", ["warm_up.ipynb", "expected.py"])
def test_no_stale_mark_is_exported_and_the_falls_wait(course, corrected):
    assignment = synthetic_nbgrader.write_source(SOURCE.parent)
    notebook = SOURCE / "warm_up.ipynb"
    test = "from expected import MORE; assert all(mean_of([n, n]) == n for n in [1, *MORE])"
    notebook.write_text(notebook.read_text().replace("assert mean_of([1, 2]) == 1.5", test))
    (SOURCE / "expected.py").write_text("MORE = [1, 2]")
    synthetic_nbgrader.write_submissions(assignment, Path("class"), ["ann"])
    handed_in = Path("class/ann/warm_up.ipynb")
    handed_in.write_text(handed_in.read_text().replace("return sum(numbers)", "return abs(sum(numbers))"))

    def exported():
        course("export --parts")
        return float(rows(Path("grading/warm_up-parts.csv"))[0]["test_mean (1)"])

    assert "Regrading" not in course("grade class --jobs 1") and exported() == 1
    path = SOURCE / corrected
    path.write_text(path.read_text().replace("[1, ", "[-1, "))
    assert "has changed since these were graded" in course("export", status=1)
    course("release warm_up --due 2027-01-10")
    assert "has changed since these were graded" in course("export", status=1)

    assert "test_mean: 1/1 → 0/1 (waits for you): ann" in course("grade --jobs 1")
    assert exported() == 1
    course("changes --accept")
    assert exported() == 0
