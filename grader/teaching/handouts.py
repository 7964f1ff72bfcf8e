"""Writes what students get into the course folder's handouts/."""

from collections.abc import Sequence
from pathlib import Path

from grader.authoring import hosting
from grader.authoring.handout import own_files, student_files
from grader.files import Files, write_whole, write_zip
from grader.notebooks import catalogue
from grader.notebooks.assignment import Assignment
from grader.notebooks.document import Node
from grader.notebooks.snapshot import public_files
from grader.records.folder import CourseFolder
from grader.settings import Course
from grader.teaching.differences import differences
from grader.teaching.release import needs_replace, sealed


def zip_path(folder: CourseFolder, name: str) -> Path:
    return folder.root / "handouts" / f"{name}.zip"


def write_handouts(course: Course, folder: CourseFolder, assignment: Assignment) -> Node:
    """The zip, and beside it the notebook that carries the zip's files. Returns that notebook."""
    # Only one student may be sitting a resit, so what an exam holds does not count as handed out.
    weeks = (other for other in folder.assignments([]) if not other.is_exam)
    before = {name for week in weeks for name in week.points if week.name != assignment.name}
    files = student_files(course, [assignment], own_files(course, [assignment], before))
    path = _write_zip(folder, assignment.name, files)
    notebook = hosting.finding_notebook(course, assignment, files)
    write_whole(path.with_suffix(".ipynb"), hosting.notebook_file(notebook))
    return notebook


def hand_out_whole_course(
    course: Course, folder: CourseFolder, chapters: Sequence[Assignment], replace: bool
) -> tuple[Path, list[str]]:
    """Seals each chapter that has no release of its own name. Returns the zip, and what differs now."""
    earlier = {old.name: old for old in folder.assignments(chapters) if old.sealed}
    chapters = list(map(sealed, chapters))
    unreleased = [new for new in chapters if new.name not in earlier or not earlier[new.name].is_cut]
    found = [
        f"In {new.name}: {line}"
        for new in unreleased
        if new.name in earlier
        for line in differences(earlier[new.name], new)
    ]
    if found and not replace:
        raise needs_replace(folder, "these chapters", found)
    for new in unreleased:
        if replace or new.name not in earlier:
            folder.put_away(new)
    has_private = len(chapters) < len(catalogue.chapter_names(course))
    files = student_files(course, chapters, None if has_private else public_files(course))
    return _write_zip(folder, course.distribution, files), found


def _write_zip(folder: CourseFolder, name: str, files: Files) -> Path:
    write_zip(
        path := zip_path(folder, name), {f"{name}/{inside}": content for inside, content in files.items()}
    )
    return path
