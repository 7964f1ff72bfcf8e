"""Problems in a released assignment: whose data, which mark, and what stays secret."""

import json
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from grader.notebooks.document import read_notebook
from grader.notebooks.problem_cells import editions
from grader.problem.edition import unpack
from grader.teaching import gradescope
from tests.support.notebooks import empty_notebook
from tests.support.students import answered, handed_out, run

RELEASE = "release 1 --sections 4 --name w"
NAME = "number_plate"
COMPUTED = """
restored = yours.wiener_filter(car.photo, np.ones_like(car.photo), 0.01)
number_plate = {{"length": car.photo.shape[1] - 256 + {length}, "plate": "{plate}".lower()}}
"""


def edition(name="w"):
    return editions(read_notebook(Path(f"grading/source/{name}/{name}.ipynb")))[NAME]


def worked(student):
    return edition().hook("problem").solve(edition().variant(student)).answer


def hand_in(student, typed_id, answer, saved_check="", **cells):
    source = answer if isinstance(answer, str) else f"{NAME} = {answer!r}"
    answers = {"problem-id": f"student_id = {typed_id!r}", NAME: source} | cells
    notebook = nbformat.reads(answered(handed_out("w"), answers), as_version=4)
    if saved_check:
        check = next(cell for cell in notebook.cells if cell.id == f"{NAME}-check")
        check.outputs = [nbformat.v4.new_output("display_data", {"text/plain": saved_check})]
    path = Path("class", student, "w.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path


def what_the_check_says(typed_id, answer, monkeypatch):
    shown = []
    monkeypatch.setattr("grader.student.problems.display", lambda bundle, raw: shown.append(bundle))
    cells = {cell.id: cell.source for cell in handed_out("w").cells}
    with empty_notebook() as notebook:
        notebook.cell(f"{cells['setup']}\nstudent_id = {typed_id!r}\n{cells['problem-data']}")
        notebook.cell(f"{cells[f'{NAME}-draw']}\n{NAME} = {answer!r}\n{cells[f'{NAME}-check']}")
    return shown[-1]["text/plain"]


def results():
    return {entry["student"]: entry for entry in json.loads(Path("grading/results.json").read_bytes())}


def write_class(monkeypatch):
    """Returns each student's mark out of 4, and whether a person must look."""
    hand_in("typed", "typed", worked("typed"))
    hand_in("mistyped", " Misstyped ", worked("misstyped"))
    hand_in("halfway", "halfway", worked("halfway") | {"length": None})
    hand_in("borrower", "borrower", worked("typed"))
    hand_in("blank", "", {"length": None, "plate": None})
    hand_in("direct", "", worked("d"), **{f"{NAME}-draw": f'car = draw("{NAME}", "d", RELEASE)'})
    hand_in("computed", "computed", COMPUTED.format(**worked("computed")).split("\n", 2)[2])
    check = what_the_check_says("helped", worked("helped"), monkeypatch)
    hand_in(
        "helped", "helped", COMPUTED.format(**worked("helped")).replace("car.photo.s", "restored.s"), check
    )
    marks = dict.fromkeys(["typed", "mistyped", "direct", "computed", "helped"], 4)
    marks |= {"halfway": 3, "borrower": 0, "blank": 0}
    return {student: (mark, "graded") for student, mark in marks.items()}


def test_each_student_is_marked_on_the_data_that_their_notebook_drew(course, monkeypatch):
    course(RELEASE)
    expected = write_class(monkeypatch)
    hand_in("lender", "lender", worked("lender"))
    hand_in("copier", "Lender", worked("lender"))
    hand_in("changed", "oops", worked("changed"))
    hand_in("listed", "listed", list(worked("listed").values()))
    hand_in("broken", "broken", f"{NAME} = {{'length': 30, 'plate': AC23EF}}")
    expected |= dict.fromkeys(["lender", "copier"], (4, "needs_review"))
    expected |= dict.fromkeys(["changed", "listed", "broken"], (None, "needs_review"))
    course("grade class")
    found = results()
    assert {
        name: (entry["exercises"][NAME]["score"], entry["status"]) for name, entry in found.items()
    } == expected
    assert "right for the id `changed`" in " ".join(found["changed"]["notes"])
    page = Path("grading/feedback/borrower/w/w.html").read_text(encoding="utf-8")
    assert NAME in page and worked("borrower")["plate"] not in page and "edition=" not in page

    hand_in("copier", "lender", worked("lender"))
    groups = {"lender": "A", "copier": "A"}
    rows = [f"{student},{student},{groups.get(student, '')}" for student in expected]
    Path("roster.csv").write_text("\n".join(["id,name,group", *rows]), encoding="utf-8")
    course("grade class --roster roster.csv --teams group")
    assert [results()[student]["status"] for student in groups] == ["graded", "graded"]


def test_the_check_of_a_released_problem_tells_only_the_form(course, monkeypatch):
    course(RELEASE)
    right, wrong = (what_the_check_says("s1", worked(student), monkeypatch) for student in ("s1", "s2"))
    assert right.replace(str(worked("s1")), "") == wrong.replace(str(worked("s2")), "")
    assert "one whole number" in what_the_check_says("s1", {"length": 30.5, "plate": "A"}, monkeypatch)
    assert "not typed your id" in what_the_check_says("", worked(""), monkeypatch)


def test_data_stay_for_a_release_differ_between_releases_and_the_key_stays_at_home(course):
    assert "20 points" in course(f"{RELEASE} --points 20")
    first = worked("s1")
    for again in ("--points 20", "--due 2031-01-01", "--replace --points 30"):
        course(f"{RELEASE} {again}")
        assert worked("s1") == first
    course("release 1 --sections 4 --name next")
    assert edition("next").hook("problem").solve(edition("next").variant("s1")).answer != first

    public = {}
    exec(next(cell.source for cell in handed_out("w").cells if cell.id == "problem-data"), public)
    assert unpack(public["RELEASE"])[NAME].key is None
    with zipfile.ZipFile("grading/handouts/w.zip") as handout:
        assert 'edition="' not in handout.read("w/notebooks/w.ipynb").decode()
        assert not [name for name in handout.namelist() if "/solutions/" in name]


def test_problems_can_be_left_out_and_never_join_an_older_release(course):
    with_them = course(RELEASE)
    assert f"{NAME} 4" in with_them
    without = course("release 1 --sections 4 --name old --without problems")
    assert NAME not in without and "student_id" not in nbformat.writes(handed_out("old"))

    path = Path("grading/source/old/old.ipynb")
    older = nbformat.read(path, as_version=4)
    del older.metadata.course["grades_problems"]
    nbformat.write(older, path)
    assert course("release 1 --sections 4 --name old --replace").endswith(without)


def test_gradescope_marks_a_problem_and_keeps_the_mark_until_it_is_published(course, tmp_path):
    course(f"{RELEASE} --gradescope")
    root = tmp_path / "autograder"
    zipfile.ZipFile("grading/gradescope/w-autograder.zip").extractall(root / "source")
    (root / "submission").mkdir()
    hand_in("s1", "s1", worked("s1")).rename(root / "submission" / "w.ipynb")
    gradescope.run(root, confined=True)
    report = json.loads((root / "results" / "results.json").read_bytes())
    test = next(test for test in report["tests"] if test["name"] == NAME)
    assert (report["score"], test["score"], test["visibility"]) == (4, 4, "after_published")

    saved = f"For the data of `s1` your answer is `{worked('s1')}`."
    for slip, score in (({"plate": "Z" + worked("s1")["plate"][1:]}, 2), ({"plate": "ABC123"}, None)):
        hand_in("s1", "s1", worked("s1") | slip, saved).replace(root / "submission/w.ipynb")
        gradescope.run(root, confined=True)
        doubted = json.loads((root / "results" / "results.json").read_bytes())
        (hidden,) = (test for test in doubted["tests"] if test["visibility"] == "after_published")
        assert hidden.get("score") == score and "would score more" in hidden["output"]
        assert doubted["output"] == report["output"]


@pytest.mark.slow
def test_stock_nbgrader_gives_the_same_marks(course, monkeypatch):
    course(RELEASE)
    everyone = write_class(monkeypatch)
    # Only the students and the cells that matter here, since each costs a kernel.
    expected = {student: everyone[student] for student in ("mistyped", "halfway", "borrower", "helped")}
    for path in (Path("class", student, "w.ipynb") for student in expected):
        notebook = nbformat.read(path, as_version=4)
        notebook.cells = [cell for cell in notebook.cells if not cell.id.startswith("course-")]
        target = Path("grading/submitted", path.parent.name, "w", path.name)
        target.parent.mkdir(parents=True)
        nbformat.write(notebook, target)
    run([sys.executable, "-m", "nbgrader", "generate_assignment", "w", "--force"], "grading")
    assert 'edition="' not in Path("grading/release/w/w.ipynb").read_text(encoding="utf-8").replace("\\", "")
    run([sys.executable, "-m", "nbgrader", "autograde", "w"], "grading")
    from nbgrader.api import Gradebook

    with Gradebook("sqlite:///grading/gradebook.db") as gradebook:
        stock = {
            student: gradebook.find_grade(f"{NAME}-check", "w", "w", student).auto_score
            for student in expected
        }
    assert stock == {student: mark for student, (mark, _) in expected.items()}


def test_an_answer_in_another_cell_counts_and_another_version_is_left_to_a_person(course):
    course(RELEASE)
    blank = next(cell.source for cell in handed_out("w").cells if cell.id == NAME)
    wrong = f"{NAME} = {{'length': 3, 'plate': 'AAA222'}}"

    def with_cell(student, answer, after, source="{right}"):
        right = f"{NAME} = {worked(student)!r}"
        path = hand_in(student, student, answer.replace("{right}", right))
        notebook = nbformat.read(path, as_version=4)
        at = [cell.id for cell in notebook.cells].index(after) + 1
        notebook.cells.insert(at, nbformat.v4.new_code_cell(source.replace("{right}", right)))
        nbformat.write(notebook, path)

    with_cell("above", blank, f"{NAME}-draw")
    with_cell("duplicate", "{right}", NAME, blank)
    with_cell("practised", "{right}", f"{NAME}-draw", f'other = draw("{NAME}", 2)')
    with_cell("wrong-above", blank, f"{NAME}-draw", wrong)
    with_cell("wrong", wrong, f"{NAME}-check", f"print({NAME})")
    with_cell("corrected", wrong, f"{NAME}-check")
    with_cell("spoilt", wrong, f"{NAME}-draw")
    with_cell("same-cell", f"{{right}}\n{blank}", NAME, "")
    course("grade class")
    found = results()
    expected = dict.fromkeys(["above", "duplicate", "practised"], (4, "graded"))
    expected |= dict.fromkeys(["wrong-above", "wrong"], (0, "graded"))
    expected |= dict.fromkeys(["corrected", "spoilt", "same-cell"], (None, "needs_review"))
    assert {
        name: (entry["exercises"][NAME]["score"], entry["status"]) for name, entry in found.items()
    } == expected
    assert "above its blank form" in " ".join(found["above"]["notes"])
    assert "the network" not in " ".join(found["practised"]["notes"])
