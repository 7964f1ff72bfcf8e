"""A term's handouts, side by side."""

import json
import re
import shutil
import sys
from dataclasses import replace
from types import SimpleNamespace

import nbformat
import pytest

from course import COURSE
from grader.authoring import references
from grader.authoring.handout import student_files
from grader.authoring.sections import cut, sections
from grader.files import write_zip
from grader.notebooks import catalogue
from grader.student.progress import summary
from grader.student.work_folder import copy_notebook
from grader.teaching.release import compose
from tests.support.handouts import RUN_ALL, shown, unpacked, write_answers
from tests.support.students import activated, fenced, right, run

CHAPTERS = catalogue.assignments(COURSE)
BY_SECTION = [
    (chapter, section)
    for chapter in CHAPTERS[1:]
    for section in sections(chapter.source)
    if any(cell.id in chapter.parts for cell in section.cells)
]


def handout(folder, week):
    for name, content in student_files(COURSE, [week]).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return replace(COURSE, root=folder)


def start(copy, work):
    (blank,) = copy.notebooks.iterdir()
    return copy_notebook(copy, blank, work)


def test_a_later_week_uses_checks_and_lists_an_earlier_one(course, tmp_path):
    course("release 1 --sections 7 --name week9")
    course("release 3 --sections 11 --name week10")
    work = tmp_path / "work"

    def in_copy(name, *line, status=0):
        variables = activated(COURSE_WORK_FOLDER=str(work), PYTHONPATH=str(tmp_path / name))
        return run([sys.executable, "-m", "course", *line], tmp_path, variables, status)

    for name in ("week9", "week10"):
        unpacked(tmp_path, name)
        in_copy(name, "start", "--no-lab")
    shutil.rmtree(tmp_path / "week9")
    write_answers(work / "week9.ipynb", right("heq"))
    result = json.loads(in_copy("week10", "check", "my-course/week9.ipynb", "--json"))
    assert (result["notebook"], result["exercises"]["heq"]["status"]) == ("week9", "solved")
    assert "needs the full course" in in_copy("week10", "release", "1", status=1)

    cells = nbformat.read(work / "week10.ipynb", as_version=4).cells
    first = [cell for cell in cells if cell.id in ("find-course", "setup")]
    probe = "import course; print(course.__file__)\nyours.heq(np.eye(2, dtype='uint8'));"
    notebook = nbformat.v4.new_notebook(cells=[*first, nbformat.v4.new_code_cell(probe)])
    nbformat.write(notebook, work / "probe.ipynb")
    run([sys.executable, "-c", RUN_ALL, "probe.ipynb"], work)
    assert re.search(r"your saved `?heq", shown(work / "probe.ipynb"))
    assert str(work / ".handouts" / "week10") in shown(work / "probe.ipynb")
    assert re.findall(r"\*\*(\w+)\*\*\s+- exercises: 1 of (\d+)", summary(COURSE, work)) == [("week9", "2")]


def test_an_earlier_answer_is_pasted_into_the_week_that_builds_on_it(tmp_path):
    first, second = (
        handout(tmp_path / section, compose(CHAPTERS, "2", section, f"w{section}", []))
        for section in ("9", "10")
    )
    start(first, tmp_path / "work")
    mine = "def forward(layers, X):\n    return 'mine'"
    write_answers(tmp_path / "work" / "w9.ipynb", {"forward": mine})
    start(second, tmp_path / "work")
    cells = nbformat.read(tmp_path / "work" / "w10.ipynb", as_version=4).cells
    assert [cell.source for cell in cells if cell.id == "earlier-forward"] == [mine]
    assert re.findall(r"\*\*(\w+)\*\*\s+- exercises: 0 of", summary(COURSE, tmp_path / "work")) == [
        "w9",
        "w10",
    ]


def test_a_changed_handout_replaces_only_a_notebook_that_was_never_touched(tmp_path):
    old, new = (handout(tmp_path / section, compose(CHAPTERS, "1", section, "w", [])) for section in "67")
    path = tmp_path / "work" / "w.ipynb"
    start(old, path.parent)
    assert start(new, path.parent).startswith("Copied") and 'check(\\"heq' in path.read_text("utf-8")
    write_answers(path, right("heq"))
    mine = path.read_bytes()
    assert "rename" not in start(new, path.parent)
    assert "rename yours" in start(old, path.parent)
    assert path.read_bytes() == mine


def test_on_colab_the_first_cell_asks_for_the_zip(tmp_path, monkeypatch):
    files = student_files(COURSE, [compose(CHAPTERS, "1", "7", "w", [])])
    (cell,) = [
        cell for cell in json.loads(files["notebooks/w.ipynb"])["cells"] if cell["id"] == "find-course"
    ]
    inside = {f"w/{name}": content for name, content in files.items()}
    colab = SimpleNamespace(files=SimpleNamespace(upload=lambda: write_zip(tmp_path / "w (1).zip", inside)))
    monkeypatch.setitem(sys.modules, "google.colab", colab)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    exec(cell["source"].replace('"course"', '"not_installed"').replace("grader.sandbox", "no_grader"), {})
    assert sys.path[0] == str(tmp_path / ".handouts" / "w")


def test_a_week_refers_only_to_what_it_holds():
    for chapter, section in BY_SECTION:
        week = cut(chapter, "w", [section])
        text = "\n".join(cell.source for cell in week.student_notebook().cells)
        assert set(re.findall(r"(?i)\bsections? (\d+)", text)) <= {str(section.number)}
        assert set(re.findall(r'hint\("(\w+)"', text)) <= set(week.points)
        assert not re.search(r"\.ipynb|\]\(#|Start here|(next|last|previous) section", text)


def test_a_reference_that_cannot_be_dropped_says_where_it_leads():
    text = "As section 2 shows (section 3), it is so (section 4). Section 5 goes on. Section 3 does not."
    assert references.standing_alone(text, CHAPTERS[1], CHAPTERS[1], {3}) == (
        "As section 2 of the full chapter shows (section 3), it is so. Section 3 does not."
    )


def test_sections_are_listed_with_their_points(course):
    listed = course("sections image_p")
    assert re.search(r"7\. Histogram equalization: \d+ points\n +histogram \d+, heq \d+", listed)
    total, *parts = map(float, re.findall(r": ([\d.]+) points?", listed))
    assert total == sum(parts) == compose(CHAPTERS, "1", None, "w", []).max_score
    problems = sum(map(float, re.findall(r"([\d.]+) \(problem\)", listed)))
    assert f", or {total - problems:g} without its problems" in listed
    assert total - problems == CHAPTERS[1].max_score < total


def test_the_guides_term_hands_out_every_part_once():
    (plan,) = [block for block in fenced("term.md", "sh") if "week2" in block]
    lines = re.findall(r"release (\d)(?: --sections (\S+))? --name (\w+)", plan)
    for chapter in CHAPTERS:
        weeks = [compose(CHAPTERS, *line, []) for line in lines if chapter.name.startswith(f"0{line[0]}")]
        whole = compose(CHAPTERS, chapter.name, None, "w", []).parts if chapter.parts else []
        assert [part for week in weeks for part in week.parts] == list(whole)


def test_a_handout_installs_a_new_dependency_but_not_the_instructors(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[project]\ndependencies = ["sympy>=1", "z3_solver"]')
    other = replace(COURSE, root=tmp_path, distribution="other", instructor_dependencies=("Z3-solver",))
    needs = student_files(other, CHAPTERS[:1], {})["requirements.txt"].decode()
    assert "sympy>=1" in needs and "jupyterlab" in needs and "landlock" in needs
    assert "z3" not in needs and "nbgrader" not in needs


@pytest.mark.slow
@pytest.mark.parametrize(
    "chapter", [one for one in CHAPTERS[1:] if one.parts], ids=lambda chapter: chapter.name
)
def test_every_section_runs_alone_with_only_its_own_zip(chapter, tmp_path):
    weeks = [
        cut(chapter, f"w{section.number}", [section]) for owner, section in BY_SECTION if owner is chapter
    ]
    for week in weeks:
        start(handout(tmp_path / week.name, week), tmp_path / "work")
    run([sys.executable, "-c", RUN_ALL, *(f"{week.name}.ipynb" for week in weeks)], tmp_path / "work")
