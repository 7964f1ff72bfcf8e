"""The autograder zip for Gradescope, and the program that its run_autograder starts."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from grader.authoring.handout import engine_files, grading_requirements, loose_files
from grader.files import MEGABYTE, files_under, write_zip
from grader.lms.archives import Allowance, list_folder, with_zips_opened
from grader.lms.intake import STUDENT_BYTES, STUDENT_FILES
from grader.notebooks.assignment import Assignment
from grader.notebooks.document import read_notebook
from grader.notebooks.seal import FOLDER, Seal, seal_path
from grader.sandbox.settings import SandboxError, Setup
from grader.scoring.answer_key import AnswerKey
from grader.scoring.results import Scoresheet
from grader.scoring.single import grade_files
from grader.settings import Course
from grader.wording import points_in_words, sentence_html

TEMPLATES = Path(__file__).parent / "templates"
WORKED_NOTEBOOK = "assignment.ipynb"
# Gradescope kills the whole container at 768 MB, and a greedy answer must cost only its own exercise.
ANSWER_MEMORY = 256 * MEGABYTE
NOBODY = 65534


def write_autograder(course: Course, path: Path, assignment: Assignment, confined: bool) -> None:
    """It holds the solutions, so it is for Gradescope alone."""
    with TemporaryDirectory() as scratch:
        assignment.seal.write(seal_path(Path(scratch), assignment.name))
        files = engine_files() | files_under(Path(scratch, FOLDER), FOLDER)
    files |= loose_files(course)
    files["requirements.txt"] = "".join(
        f"{requirement}\n" for requirement in grading_requirements(course)
    ).encode()
    files[WORKED_NOTEBOOK] = json.dumps(assignment.source, indent=1).encode()
    for script in ("setup.sh", "run_autograder"):
        text = (TEMPLATES / script).read_text(encoding="utf-8")  # as text, to shed Windows line ends
        mode = "confined" if confined else "unconfined"
        files[script] = text.replace("@MODE@", mode).encode()
    write_zip(path, files)


def run(root: Path, confined: bool) -> None:
    """`root` is Gradescope's /autograder. A fault of the grader writes no results, so it gives no mark."""
    source = read_notebook(root / "source" / WORKED_NOTEBOOK)
    name = source.metadata.course.assignment
    assignment = Assignment(name, source, {}, sealed=Seal.read(seal_path(root / "source", name)))
    assert assignment.seal.snapshot
    results = root / "results" / "results.json"
    results.unlink(missing_ok=True)
    with TemporaryDirectory() as scratch, assignment.seal.snapshot.in_use() as course:
        course.root.chmod(0o755)  # answers may run as another user, from whom the sandbox hides the solutions
        allowance = Allowance(STUDENT_FILES, STUDENT_BYTES)
        entries = with_zips_opened(list_folder(root / "submission"), Path(scratch), allowance)
        files = tuple(entry.path for entry in entries if not entry.problem)
        secret = (
            f"source/{WORKED_NOTEBOOK}",
            f"source/{FOLDER}",
            "results",
            "submission",
            "submission_metadata.json",
        )
        setup = replace(
            Setup.of(course, confined),
            limits=replace(course.limits, memory_bytes=ANSWER_MEMORY),
            hidden=tuple(str(root / name) for name in secret),
            fallback_user=NOBODY,
        )
        (scoresheet,) = grade_files(files, [assignment], setup, make_answer_key=AnswerKey.from_seal)
    if scoresheet.result.status == "error":
        sys.exit(f"The grader failed: {' '.join(scoresheet.result.notes)}")
    problems = [entry.problem for entry in entries if entry.problem]
    results.parent.mkdir(exist_ok=True)
    results.write_text(json.dumps(_results(scoresheet, assignment, problems), indent=1), encoding="utf-8")


def automatic_points(assignment: Assignment) -> dict[str, float]:
    """Of each part that the autograder marks."""
    return assignment.points | assignment.problems | assignment.tests


def _results(scoresheet: Scoresheet, assignment: Assignment, problems: list[str]) -> dict[str, Any]:
    result, automatic = scoresheet.result, automatic_points(assignment)
    # Even that a problem is in doubt tells that its answer did not get full marks.
    withheld = {
        doubt.note for doubt in scoresheet.doubts if doubt.part in assignment.problems or assignment.is_exam
    }
    notes = [note for note in [*result.notes, *problems] if note not in withheld]
    if result.score is None:
        notes.insert(0, f"Nothing could be graded. Upload your {assignment.name}.ipynb again.")
        return _output(notes) | {"score": 0}  # the format has no way to say "not graded"
    names = [name for name in result.exercises if name in automatic]
    shown = [name for name in names if name not in assignment.problems and not assignment.is_exam]
    if unmarked := [name for name in shown if result.exercises[name].score is None]:
        notes.insert(0, f"Left to your instructor, and not yet in this score: {', '.join(unmarked)}.")
    if assignment.questions:
        notes.append(f"Your instructor marks the written answers: {', '.join(assignment.questions)}.")
    tests = [
        # A mark that showed at once would let a student guess a problem's answer, upload by upload.
        _test(scoresheet, name) | {"visibility": "visible" if name in shown else "after_published"}
        for name in names
    ]
    return _output(notes) | {"score": round(result.score, 2), "tests": tests}


def _test(scoresheet: Scoresheet, name: str) -> dict[str, Any]:
    part = scoresheet.result.exercises[name]
    doubts = [doubt.note for doubt in scoresheet.doubts if doubt.part == name]
    if part.score is None:
        # The only statuses are "passed" and "failed", and a score below max_score fails, so it gets none.
        worth = points_in_words(part.max_score)
        why = doubts or [part.message]
        notes = [f"This has no mark yet. Your instructor marks it, out of {worth}.", *why]
        return {"name": f"{name} (left to your instructor)"} | _output(notes)
    return {
        "name": name,
        "score": part.score,
        "max_score": part.max_score,
        "status": "passed" if part.score == part.max_score else "failed",
        "output": (scoresheet.cards.get(name) or sentence_html(part.message)) + _output(doubts)["output"],
        "output_format": "html",
    }


def _output(notes: list[str]) -> dict[str, Any]:
    return {"output": "".join(f"<p>{sentence_html(note)}</p>" for note in notes), "output_format": "html"}


if __name__ == "__main__":
    try:
        run(Path(sys.argv[1]), confined=sys.argv[2] == "confined")
    except SandboxError as error:
        sys.exit(f"{error}\nFor Gradescope, --unconfined is an option of `course release`.")
