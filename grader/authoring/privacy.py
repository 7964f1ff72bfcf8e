"""Keeps a private chapter's files out of other releases' snapshots, which students' code can read."""

from grader.authoring.chapter_files import public_chapters
from grader.authoring.reach import Reach
from grader.authoring.selection import add_cells
from grader.checks import practice
from grader.notebooks import catalogue
from grader.notebooks.assignment import Assignment
from grader.notebooks.snapshot import Snapshot
from grader.settings import Course


def without_private(course: Course, assignment: Assignment, snapshot: Snapshot) -> Snapshot:
    """It loses the private chapters' packages and all data, except what a public chapter or it reaches."""
    allowed = {*public_chapters(course), *assignment.chapter.split("+")}
    if not (private := set(catalogue.chapter_names(course)) - allowed):
        return snapshot
    files = snapshot.files()
    reach = Reach(files, [course.package, course.solutions_package])
    for chapter in (chapter for chapter in catalogue.assignments(course) if chapter.name in allowed):
        add_cells(reach, chapter)
        cases = practice.chapter_path(course, chapter.name)
        for (kind, _), packed in practice.read_lines(cases).items() if cases.exists() else ():
            plain = practice.unpack(packed)
            for hook in (plain["spec"] if kind == "exercise" else plain[0])["hooks"].values():
                reach.add(hook)
    packages = (course.package, course.solutions_package)
    guarded = ("data/", *(f"{package}/{name.partition('_')[2]}/" for package in packages for name in private))
    reached = reach.files()
    return snapshot.holding(
        {path: files[path] for path in files if path in reached or not path.startswith(guarded)}
    )
