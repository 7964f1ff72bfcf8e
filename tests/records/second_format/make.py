"""Makes folder.zip: a course folder as commit fdec3e9 writes it, with that version's own exports.

Run it from a checkout of that commit, so that Python imports that version: `PYTHONPATH=. python make.py`.
The students are made up.
"""

import json
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from grader.notebooks.document import read_notebook
from grader.notebooks.problem_cells import editions
from grader.records import decisions, groups, markers, rubrics
from grader.records.attempts import Key
from grader.records.folder import CourseFolder
from grader.records.standing import standings

RIGHT = "def brighten(image, amount):\n    return np.clip(image + float(amount), 0, 255).astype(np.uint8)"
WRONG = "def brighten(image, amount):\n    return image"
HISTOGRAM = "def histogram(image):\n    return np.bincount(image.ravel(), minlength=256)"
PEOPLE = {
    "ana": "Ana Aalto",
    "bo": "Bo Berg",
    "sam1": "Sam Lee",
    "sam2": "Sam Lee",
    "ed": "Ed Eke",
    "flo": "Flo Fay",
}
ON_TIME, LATE = "Saturday, 30 January 2027, 9:00 AM", "Tuesday, 2 February 2027, 9:00 AM"
LEFT_OUT = ("handouts", "feedback", "autograded", "backups", "lock")


def course(place, line):
    subprocess.run([sys.executable, "-m", "course", *line.split()], cwd=place, check=True)


def answered(place, week, answers):
    notebook = json.loads((place / f"grading/release/{week}/{week}.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = answers.get(cell["id"], cell["source"])
    return json.dumps(notebook)


def moodle(place, title, week, first_number, uploads, times, teams=None):
    """Writes a download and its worksheet, and grades them."""
    with zipfile.ZipFile(place / f"{title}.zip", "w") as archive:
        for owner, answers in uploads.items():
            archive.writestr(f"{owner}_assignsubmission_file/{week}.ipynb", answered(place, week, answers))
    group = "Group," if teams else ""
    lines = [
        f"Identifier,Full name,Email address,Status,{group}Grade,Maximum Grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade),Feedback comments"
    ]
    for number, (user, name) in enumerate(PEOPLE.items(), first_number):
        status = "Submitted for grading" if user in times else "No submission"
        status += " - 1 day 9 hours late" if times.get(user) == LATE else ""
        group = f"{teams[user]}," if teams else ""
        who = f"Participant {number},{name},{user}@example.org"
        lines.append(f'{who},{status},{group},10.00,Yes,"{times.get(user, "-")}",-,')
    (place / f"{title}.csv").write_text("\n".join(lines) + "\n")
    course(place, f"grade {title}.zip --roster {title}.csv --jobs 1")


def week_one(place, folder):
    """Alone, in Moodle: namesakes, two attempts, an extension and each kind of mark."""
    course(
        place,
        "release 0 --name week1 --points 10 --due 2027-01-31 --late-penalty 10 --timezone Europe/Helsinki",
    )
    written = {"undo_brighten": "Levels that were clipped do not return."}
    uploads = {
        "Ana Aalto_11": {"brighten": RIGHT} | written,
        "Bo Berg_12": {"brighten": RIGHT} | written,
        "Sam Lee_13": {"brighten": WRONG} | written,
        "Sam Lee_14": {"brighten": RIGHT} | written,
        "Ed Eke_15": {"brighten": RIGHT},
    }
    times = {"ana": ON_TIME, "bo": LATE, "sam1": ON_TIME, "sam2": LATE, "ed": ON_TIME}
    moodle(place, "week1", "week1", 11, uploads, times)
    uploads["Ed Eke_15"] = {"brighten": WRONG}
    moodle(place, "week1-later", "week1", 11, uploads, times | {"ed": "Sunday, 31 January 2027, 9:00 AM"})
    course(place, "extend week1 14 2027-02-03")
    rubric = rubrics.Rubric((rubrics.Item("1", "Names clipping", 3), rubrics.Item("2", "Says which", 2)), 5)
    with folder.transaction() as db:
        markers.add(db, "Kim")
        rubrics.record(db, "week1", "undo_brighten", rubric)
        for student, items in {"11": ["1", "2"], "12": ["1"]}.items():
            key, score = Key("week1", student), rubric.score(items)
            decisions.set_mark(db, key, "undo_brighten", score, "", "Kim", detail={"items": items})
        for student, score in {"13": 1.5, "14": 4}.items():
            decisions.set_mark(db, Key("week1", student), "undo_brighten", score, "Which levels?", "Kim")
        (mistake,) = groups.members(folder, standings(db, "week1"), "brighten")
        groups.give(db, folder, "week1", "brighten", mistake, groups.GroupMark(0.2, "A start.", "Kim"), "Kim")
    course(place, "attempts week1 15 --settle")


def week_two(place, folder):
    """In Moodle's groups, with a problem."""
    course(place, "release 1 --sections 7 --name week2 --due 2027-01-31 --late-penalty 10")
    edition = editions(read_notebook(place / "grading/source/week2/week2.ipynb"))["equalize_by_hand"]

    def answers(student_id):
        solved = edition.hook("problem").solve(edition.variant(student_id)).answer
        return {
            "histogram": HISTOGRAM,
            "equalize_twice": f"Nothing changes, says {student_id}.",
            "problem-id": f"student_id = {student_id!r}",
            "equalize_by_hand": f"equalize_by_hand = {solved!r}",
        }

    teams = {"ana": "Owls", "sam1": "Owls", "bo": "Larks", "sam2": "Larks", "ed": "Wrens", "flo": "Wrens"}
    times = {"ana": ON_TIME, "sam1": ON_TIME, "bo": LATE, "sam2": LATE}
    moodle(place, "week2", "week2", 21, {"Owls_1": answers("11"), "Larks_2": answers("12")}, times, teams)
    with folder.transaction() as db:
        decisions.set_mark(db, Key("week2", "13"), "equalize_twice", 2, "Well argued.", "Kim")
        decisions.set_mark(db, Key("week2", "12"), "equalize_twice", 1, "", "Kim")


def week_three(place, folder):
    """A folder, whose roster has a column Team. One member of each team hands in."""
    course(place, "release 0 --name week3")
    (place / "teams.csv").write_text(
        "id,name,Team\n11,Ana Aalto,A\n12,Bo Berg,A\n15,Ed Eke,B\n16,Flo Fay,B\n"
    )
    (place / "week3").mkdir()
    for student, answers in {
        "11": {"brighten": RIGHT, "undo_brighten": "No."},
        "16": {"brighten": WRONG},
    }.items():
        (place / f"week3/{student}.ipynb").write_text(answered(place, "week3", answers))
    course(place, "grade week3 --roster teams.csv --jobs 1")
    with folder.transaction() as db:
        decisions.set_mark(db, Key("week3", "12"), "undo_brighten", 0.5, "", "Kim")


def main(place):
    folder = CourseFolder(place / "grading")
    for week in (week_one, week_two, week_three):
        week(place, folder)
    course(place, "export")
    course(place, "export --total")
    course(place, "export --assignment week1 --sheet week1-later.csv")
    course(place, "export --assignment week2 --sheet week2.csv")
    with closing(sqlite3.connect(folder.path, isolation_level=None)) as db:  # it names this machine's paths
        db.execute("UPDATE course_attempt SET upload = replace(upload, ?, '/home/kim')", [str(place)])
        db.execute("UPDATE course_history SET who = 'kim' WHERE who != 'Kim'")
        db.execute("VACUUM")
    files = [
        path for path in sorted(place.rglob("*")) if path.is_file() and not set(path.parts) & set(LEFT_OUT)
    ]
    with zipfile.ZipFile(Path(__file__).with_name("folder.zip"), "w", zipfile.ZIP_LZMA) as archive:
        for path in (path for path in files if not path.name.endswith("feedback.zip")):
            assert str(place).encode() not in path.read_bytes()
            archive.write(path, path.relative_to(place))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
