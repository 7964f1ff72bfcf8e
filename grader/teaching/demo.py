"""A made-up class, for trying the instructor's commands before there is a real one."""

import shutil
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.notebooks import catalogue
from grader.records.folder import CourseFolder
from grader.settings import Course
from grader.teaching import synthetic_nbgrader
from grader.teaching.release import compose, hand_out
from grader.teaching.synthetic import write_class
from grader.teaching.synthetic_answers import course_phrases
from grader.teaching.synthetic_problems import answer_cells

NOTICE = "Made by `course demo`. Every student here is synthetic, and the folder may be deleted.\n"


def write_synthetic_class(course: Course, wanted: str, root: Path, folder: CourseFolder, size: int) -> Path:
    """Puts the chapter and a warm-up into the course folder, and returns the folder of submissions."""
    marker = root / "SYNTHETIC.txt"
    if root.exists() and any(root.iterdir()) and not marker.exists():
        raise ValueError(f"{root} holds other files, and made-up students must not mix with real ones.")
    week = compose(catalogue.assignments(course), wanted, None, None, [], [], folder)
    root.mkdir(parents=True, exist_ok=True)
    marker.write_text(NOTICE, encoding="utf-8")
    with folder.locked("release"):
        folder.create()
        folder.install(warm_up := synthetic_nbgrader.write_source(folder.step("source")))
        week, _ = hand_out(folder, week, None, None, None)
    write = partial(
        write_class, week, phrases=course_phrases(course), own_cells=cache(partial(answer_cells, week))
    )
    students = write(root / "submissions", size, sketches=True)
    synthetic_nbgrader.write_submissions(warm_up, root / "submissions", students)
    # Two students hand in a second version as well, so that there are doubts to settle.
    with TemporaryDirectory() as scratch:
        for student in write(Path(scratch), 2, seed=1):
            second = root / "submissions" / student / f"{week.name} (1).ipynb"
            shutil.copy(Path(scratch, student, f"{week.name}.ipynb"), second)
    return root / "submissions"
