"""After an edit, `course build --html` does the work that the edit needs, and no other."""

import re
import shutil
from dataclasses import replace

import pooch
import pytest

from benchmarks.site import FIRST, rebuilds
from course import COURSE
from grader.authoring import building, proofs, running
from grader.authoring.site.explorer_inputs import explorer_inputs
from grader.authoring.site.outputs import ChapterRun
from grader.notebooks import catalogue
from grader.notebooks.document import Node, new_cell

START, IMAGES = "00_start_here", "01_image_processing"
TEXT = f"solutions/{IMAGES}.md"
WHOLE_CHAPTER = {f"prove {IMAGES}", f"rehearse {IMAGES}", f"run {IMAGES}"}


class Copy:
    """The course's files in another folder, built with kernels and proofs that only note their work."""

    def __init__(self, root, patch):
        for name in ("course", "solutions", "notebooks", "data"):
            shutil.copytree(COURSE.root / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
        self.root, self.course, self.work = root, replace(COURSE, root=root), set()
        patch.setattr(pooch, "os_cache", lambda name: root / "cache")
        patch.setattr(running, "executed", self._executed)
        patch.setattr(proofs, "refuse_unsound", lambda _, chapter: self.work.add(f"prove {chapter.name}"))
        self.build()

    def _executed(self, name, notebook, files, may_be_unwritten=False):
        recorded = re.findall(r"_record\(lambda: explorers.(\w+)", str(notebook))
        self.work |= set(recorded) or {f"{'run' if may_be_unwritten else 'rehearse'} {name}"}
        for cell in notebook.cells:
            if may_be_unwritten and re.search(r"(?m)^explorers\.", cell.source):
                cell.outputs = [Node(data={"text/html": "explorer-still"})]
        return notebook

    def build(self):
        self.work = set()
        for name in (START, IMAGES):
            building.build(self.course, name, write=True)
            chapter = catalogue.assignment(self.course, name)
            ChapterRun(self.course, name, self.root / "site", with_solutions=False).cells(chapter)
        return self.work

    def edit(self, file, old, new):
        text = (self.root / file).read_text(encoding="utf-8")
        assert old in text
        (self.root / file).write_text(text.replace(old, new, 1), encoding="utf-8")


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        yield Copy(tmp_path_factory.mktemp("copy"), patch)


@pytest.mark.parametrize(
    ("file", "old", "new", "work"),
    [
        (TEXT, "*Study time:", "Take notes. *Study time:", set()),
        ("solutions/slides/week2.md", "@notes", "More.\n@notes", set()),
        (TEXT, "\nshow(", "\nprint(1)\nshow(", WHOLE_CHAPTER),
        (TEXT, "def randomised(", "1\ndef randomised(", WHOLE_CHAPTER | {"equalization"}),
        (
            "course/image_processing/explorers/waves.py",
            "def grating() -> Explorer:",
            "def grating():",
            WHOLE_CHAPTER | {"grating"},
        ),
        ("solutions/start_here/recordings.toml", 'title = "', 'title = "New ', {"brightness"}),
        (
            "solutions/start_here/brightness.py",
            "import numpy as np",
            "import numpy as np\n1",
            {f"prove {START}"},
        ),
        ("course/learning_systems/plots.py", "\ndef ", "\n1\ndef ", set()),
    ],
    ids=["prose", "slide", "cell", "an explorer's cell", "explorer", "scene", "declaration", "elsewhere"],
)
def test_an_edit_costs_only_what_depends_on_it(copy, file, old, new, work):
    copy.edit(file, old, new)
    assert copy.build() == work


def test_prose_reaches_its_own_notebooks_and_the_index(copy):
    building.generate(copy.course, "92_index", write=True)
    copy.edit(TEXT, "\n| [banding]", "\n| zebra | | a grating |\n| [banding]")
    stale = [building.generate(copy.course, name, write=True) for name in (START, IMAGES, "92_index")]
    assert list(map(len, stale)) == [0, 2, 2]
    assert all(b"zebra" in path.read_bytes() for paths in stale for path in paths)


def test_damaged_cases_are_made_again(copy):
    cases = copy.root / f"course/practice/{START}.cases"
    whole = cases.read_bytes()
    cases.write_bytes(b"")
    assert copy.build() == {f"prove {START}"} and cases.read_bytes().startswith(whole[:18])


def test_shared_code_runs_all_that_uses_it(copy):
    copy.edit("course/explore.py", "dpi=100", "dpi=101")
    assert copy.build() >= WHOLE_CHAPTER | {f"run {START}", "brightness", "grating", "tone_curve"}


def test_an_explorer_depends_on_the_references_that_it_calls_and_the_cells_that_can_affect_it():
    chapter = catalogue.assignment(COURSE, IMAGES)
    definitions = [cell for cell in chapter.source.cells if cell.id == "setup" or cell.id in chapter.points]
    sources = [
        "rng = np.random.default_rng(0)",
        "def noise():\n    return rng.random(size)",
        "size = 3",
        "unrelated = np.ones(3)",
        "skipped = rng.random()",
        "explorers.equalization(noise)",
    ]
    cells = [new_cell("code", source, f"cell-{position}") for position, source in enumerate(sources)]
    worked = [*definitions, new_cell("markdown", "## 9. More", "more"), *cells]
    (inputs,) = explorer_inputs(chapter, worked, cells[-1:], {})
    assert [cell.source for cell in inputs.above] == [*sources[:3], sources[4], ""]
    assert {cell.id for cell in inputs.definitions} == {"setup", "histogram", "heq"}


@pytest.mark.slow
def test_the_command_itself_runs_one_chapter_and_records_one_explorer():
    measured = rebuilds(["prose", "a slide", "an explorer"])
    assert measured[FIRST].chapters == [START, IMAGES] and len(measured[FIRST].recordings) > 5
    done = [(build.chapters, build.recordings) for build in measured.values()]
    assert done[1:] == [([], []), ([], []), ([IMAGES], ["grating"])]
