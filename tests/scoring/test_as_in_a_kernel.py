"""What works in the student's kernel gets its mark; what the grader cannot do is left to a person."""

import errno
import itertools
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest

from course import COURSE
from grader.answers.planning import code_to_run
from grader.answers.reading import parse_notebook
from grader.answers.work import Work
from grader.sandbox.kernel import Kernel, KernelOptions
from grader.sandbox.processes import Sandbox
from grader.sandbox.settings import Setup
from grader.scoring.answer_key import AnswerKey
from grader.scoring.notebook import score_notebook
from tests.support.quiz import Copy, quiz
from tests.support.start_here import answer_key, brighten, loose, start_here

MODULE = f"import numpy as np\n{brighten()}".encode()
WRONG = brighten("250")
WORKS = {
    "alias": start_here(brighten("A[1]", "A = np.zeros(2, int)\nB = A\nB[1] = 255")),
    "view": start_here(brighten("A[1]"), "A = np.zeros(2, int)", "A[1:].view()[0] = 255"),
    "assigned call": start_here(
        brighten("S.data_max_[0]"),
        "from sklearn.preprocessing import MinMaxScaler\nS = MinMaxScaler()",
        "Z = S.fit_transform([[0], [255]])",
    ),
    "submodule": start_here(brighten(above="import xml\nfrom xml import dom", inside="xml.dom.Node")),
    "saved file": start_here(brighten("TOP"), "np.save('top.npy', 255)", "TOP = int(np.load('top.npy'))"),
    "file saved from a course variable": start_here(
        brighten("np.load('top.npy')"), "np.save('top.npy', photo.max())"
    ),
    "helper": start_here(brighten("P['top']", "def fill(d):\n    d['top'] = 255\nP = {}\nok = fill(P)")),
    "helper given a course variable": start_here(
        brighten("T"), "def fill(x):\n    global T\n    T = x.max()", "fill(photo)"
    ),
    "after a look at a course variable": start_here(
        brighten("A[0]"), "A = [0]\nmine = photo.copy()\nprint(mine.shape)\nA[0] = 255"
    ),
    "after a variable that a course variable should have replaced": start_here(
        brighten("A[0]"), "mine = None", "mine = patch", "A = [0]\nprint(mine.shape)\nA[0] = 255"
    ),
    "failed rebinding": start_here(brighten("TOP"), "TOP = 255", "TOP = nothing"),
    "rebinding after an error": start_here(brighten("TOP"), "TOP = 255", "1 / 0\nTOP = 3"),
    "rebinding in a cell with a typo": start_here(brighten("TOP"), "TOP = 255", "TOP = 3\nprint(TOP"),
    "pylab": start_here(brighten().replace("np.clip", "clip"), "%pylab inline"),
    "await": start_here(brighten("TOP", "async def top():\n    return 255\nTOP = await top()")),
    "timeit": start_here(brighten(inside="t = %timeit -o -q -n1 -r1 1 + 1\n    print(t.best)")),
    "underscore": start_here(brighten("TOP", "TOP = _"), "2**8 - 1"),
    "star import": start_here(brighten().replace("np.", ""), "from numpy import *"),
    "a class's annotations": start_here(brighten("K.__annotations__['t']", "class K:\n    t: 255")),
    "captured": start_here(brighten("int(out.stdout)"), "%%capture out\nprint(255)"),
    "display handle": start_here(brighten(inside="display(image, display_id=True).update(amount)")),
    "another folder": start_here(brighten("np.loadtxt('top.txt')"), "%cd data"),
    "course variable in a magic": start_here(brighten("TOP"), "%time TOP = photo.max()"),
    "the stream's encoding": start_here(brighten(above="import sys", inside="sys.stdout.encoding.lower()")),
    "exec": start_here(brighten("TOP"), "exec('TOP = 255')"),
    "64 threads": start_here(
        brighten(
            above="import threading\nmet = threading.Barrier(65)\n"
            "[threading.Thread(target=met.wait).start() for _ in range(64)]\nTOP = met.wait() * 0 + 255",
            top="TOP",
        )
    ),
    "module in a subfolder": start_here("from helpers.tones import brighten"),
    "module on a path": start_here("from tones import brighten", "import sys\nsys.path.append('helpers')"),
    "helper notebook": start_here(brighten("TOP"), "%run helpers.ipynb"),
    "script": start_here(None, "%run helpers/tones.py").delete("brighten"),
    "data file": start_here(brighten("np.loadtxt('data/top.txt')")),
}
FILES = {"helpers/tones.py": MODULE, "helpers.ipynb": loose("TOP = 255"), "data/top.txt": b"255"}
# With words of the cause.
FOR_A_PERSON = {
    "library inside": (start_here(brighten(inside="import no_cv2")), "no_cv2"),
    "library above": (start_here(brighten("no_cv2.TOP"), "import no_cv2"), "no_cv2"),
    "star from a library": (start_here(brighten("TOP"), "from no_cv2 import *"), "no_cv2"),
    "file": (start_here(brighten("TOP"), "TOP = np.load('mine.npy')"), "mine.npy"),
    "file after a semicolon": (start_here(brighten("TOP"), "n = 1; TOP = np.load('mine.npy')"), "mine.npy"),
    "script": (start_here(brighten("TOP"), "%run mine.py"), "mine.py"),
    "guarded import": (
        start_here(brighten("no_cv2.TOP", "try:\n    import no_cv2\nexcept ImportError:\n    no_cv2 = None")),
        "no_cv2",
    ),
    "shell output": (start_here(brighten("int(x[0])"), "x = !echo 255"), "shell command"),
    "stored": (start_here(brighten("TOP"), "%store -r TOP"), "%store"),
    "typed": (start_here(brighten("TOP"), "TOP = int(input())"), "type"),
    "missing library on the same line": (
        start_here(brighten("math.floor(255.5)", "import no_cv2, math")),
        "no_cv2",
    ),
    "submodule that is not loaded": (start_here(brighten(above="import xml", inside="xml.sax")), "module"),
    "error above it in its cell": (
        start_here(brighten(above="class K:\n    t: K = 255")),
        "an error in cell",
    ),
    "memory": (start_here(brighten("TOP"), "TOP = np.full(10**9, 255.0).max()"), "memory"),
    "process pool": (
        start_here(brighten(above="from multiprocessing import Pool", inside="Pool(2).map(abs, [1])")),
        "start a process",
    ),
}
NEWER = {"name": "python", "version": "3.99.0"}
if sys.version_info < (3, 12):
    FOR_A_PERSON["f-string"] = (start_here(brighten(inside='f"{"x".join("ab")}"')), "newer Python")
    FOR_A_PERSON["in a cell"] = (
        start_here(brighten("A[0]"), "A = [0]", 'f"{"a"}"\nA[0] = 255'),
        "newer Python",
    )
FOR_A_PERSON["newer function"] = (start_here(brighten("math.of_the_future(255)", "import math")), "newer")
FOR_A_PERSON["newer syntax"] = (start_here(brighten("255 ?? 0")), "newer Python")
FOR_A_PERSON["newer syntax"][0].json["metadata"]["language_info"] = NEWER


@pytest.fixture
def score(sandbox):
    return lambda notebook: score_notebook(bytes(notebook), FILES, answer_key(), sandbox)


@pytest.mark.parametrize("name", WORKS)
def test_what_works_in_a_kernel_gets_full_marks(score, name):
    result = score(WORKS[name]).result
    assert (result.status, result.exercises["brighten"].score) == ("graded", 1), result


@pytest.mark.skipif(sys.platform != "linux", reason="confinement is for Linux")
@pytest.mark.parametrize("name", FOR_A_PERSON)
def test_what_the_grader_cannot_do_has_no_score_and_a_cause(score, name):
    notebook, cause = FOR_A_PERSON[name]
    record = score(notebook)
    assert (record.result.status, record.result.exercises["brighten"].score) == ("needs_review", None)
    (doubt,) = record.doubts
    assert cause in doubt.note
    assert doubt.part == "brighten" and "def brighten" in doubt.evidence["The answer"]


@pytest.mark.parametrize(
    ("answer", "code", "text"),
    [
        (brighten("max(0, 255)"), "", "max = 100"),
        (brighten("round(255 * e / 2.718)"), "from math import *", "e = 1"),
        (brighten("TOP"), "TOP = 255", "TOP = 3\nnoted = 1"),
        # Here the text is needed.
        (brighten("top()"), "", "import numpy as np\ndef top():\n    return 255"),
        ("", "from math import *\nTOP = 3", brighten("TOP", "TOP = 255")),
    ],
)
def test_text_that_reads_like_code_supplies_only_what_is_missing(score, answer, code, text):
    notebook = start_here(answer or "pass", code).add(text, "brighten", "markdown")
    result = score(notebook.add("print(noted)", "brighten")).result
    assert (result.status, result.exercises["brighten"].score) == ("graded", 1)


def test_an_answer_that_is_compiled_is_left_to_a_person(score):
    assert score(start_here(f"%%cython{brighten()}")).result.status == "needs_review"


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (brighten("quota"), "NameError"),
        (brighten(inside='if amount\n        print("it can\'t")'), "SyntaxError"),
    ],
)
def test_the_words_of_an_error_do_not_make_it_the_graders(score, answer, error):
    result = score(start_here(answer)).result
    assert (result.status, result.exercises["brighten"].score) == ("graded", 0)
    assert error in result.exercises["brighten"].message


def test_an_error_that_the_students_own_kernel_saved_is_theirs(score):
    notebook = start_here(brighten("no_cv2.TOP")).add(
        "import no_cv2", "brighten", outputs=[{"output_type": "error", "ename": "ModuleNotFoundError"}]
    )
    result = score(notebook).result
    assert (result.status, result.exercises["brighten"].score) == ("graded", 0)


def test_a_handout_that_carries_the_course_is_read_after_a_formatter(score):
    packed = "QUJD" * 10**6
    call = f'def _find_course(*given): exit()\n_find_course(\n    "w",\n    "course",\n    "{packed}",\n)'
    result = score(start_here().add(call, "setup")).result
    assert (result.status, result.exercises["brighten"].score, result.notes) == ("graded", 1, [])


def test_a_wrong_answer_beside_a_missing_library_is_just_wrong(score):
    result = score(start_here(f"import no_cv2\n{WRONG}", "from google.colab import drive")).result
    assert result.status == "graded" and result.exercises["brighten"].score < 1


def test_a_saved_check_that_says_solved_earns_a_review_and_no_points(score):
    saved = [{"output_type": "display_data", "data": {"text/plain": "brighten: solved. It passes."}}]
    result = score(start_here(brighten("GONE")).change("brighten-check", outputs=saved)).result
    assert (result.status, result.exercises["brighten"].score) == ("needs_review", 0)


@pytest.mark.parametrize("is_stripped", [False, True])
def test_of_the_course_only_what_the_students_code_needs_is_run(is_stripped):
    def course_code(*added):
        notebook = start_here(brighten(inside="print(image.shape)"), *added)
        for cell in notebook.cells:  # as a formatter would
            cell["source"] += "  # tidied\n" * (cell["cell_type"] == "code")
        notebook = notebook.strip() if is_stripped else notebook
        work = Work(parse_notebook(bytes(notebook)), ["brighten"], answer_key().handed_out)
        given = {located.cell for located in work.statements if located.origin == "course"}
        code = [source for cell, source in code_to_run(work, ["brighten"]).items() if cell in given]
        return {line.partition(" = ")[0] for line in "\n".join(code).split("\n")} - {"#"}

    assert course_code() == {"import numpy as np"}
    assert course_code("print(photo)") == {"import numpy as np", "from course import datasets", "photo"}


def test_a_cell_of_another_build_is_known_by_its_id():
    notebook = start_here().add("slow()", before="brighten", id="course-7ff622a6")
    work = Work(parse_notebook(bytes(notebook)), ["brighten"], answer_key().handed_out)
    assert [located.origin for located in work.statements if located.statement.source == "slow()"] == [
        "course"
    ]


def test_equal_behaviour_is_told_from_other_behaviour(score):
    same = WRONG.replace("image.astype(int) + amount", "amount + image.astype(float)")
    found = [
        score(start_here(source)).answers["brighten"]["behaviour"] for source in (WRONG, same, brighten("9"))
    ]
    assert found[0] == found[1] != found[2]


def test_feedback_is_on_the_answers_own_fault(sandbox):
    notebook = Copy(length="def length(x): return x.nothing", shares="def shares(x): return x * length(x)")
    record = score_notebook(bytes(notebook), {}, AnswerKey.with_hidden_tests(quiz()), sandbox)
    assert record.result.exercises["shares"].score == 0
    assert "nothing" in record.cards["length"] and "nothing" not in record.cards["shares"]


def test_follow_through_names_only_what_was_replaced(sandbox):
    notebook = Copy(
        shares="def shares(x): return 0 * length(x)",
        squares="def squares(x): return x * shares(x) * length(x)",
    )
    result = score_notebook(bytes(notebook), {}, AnswerKey.with_hidden_tests(quiz()), sandbox).result
    assert result.notes == ["squares has follow-through credit: it was marked with a correct shares."]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs Linux's words for a full disk")
def test_a_full_disk_is_the_graders_fault(score, monkeypatch):
    notebook = start_here(brighten(inside=f"raise OSError({errno.ENOSPC}, 'No space left on device')"))
    assert score(notebook).result.exercises["brighten"].status == "crashed"  # there is room
    usage = shutil.disk_usage(".")._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(OSError, match="No space"):
        score(notebook)


def test_whole_cells_give_their_outputs(sandbox):
    sandbox.preload(["matplotlib.pyplot"])
    with closing(Kernel(sandbox, KernelOptions({"data/a.txt": b"7"}, {"STEP": "grade"}))) as kernel:
        numbers = itertools.count()

        def run(source, draws=False):
            return kernel.run_cell(source, next(numbers), draws=draws).outputs

        first = run("import os, warnings\ndef f(): 1 / 0\nprint(os.environ['STEP']); warnings.warn('w')\n2.5")
        assert [output.get("name") or output["data"] for output in first] == [
            "stdout",
            "stderr",
            {"text/plain": "2.5"},
        ]
        (error,) = run("x = open('data/a.txt').read()\nf()")
        assert (error["ename"], error["frames"]) == ("ZeroDivisionError", [(1, 2), (0, 2)])
        assert run("x = (")[0]["frames"] == [(2, 1)]
        assert len(run("print(x * 10**7)")[0]["text"]) == 10_000
        (figure,) = run("import matplotlib.pyplot as plt\nplt.plot([1]); plt.show()", draws=True)
        assert figure["data"]["image/png"].startswith("iVBOR")
        (undrawn,) = run(
            "plt.plot([1]); plt.gcf().canvas.mpl_connect('draw_event', lambda _: print('drawn'));"
        )
        assert list(undrawn["data"]) == ["text/plain"]
        assert run("len(plt.get_fignums())")[0]["data"] == {"text/plain": "0"}


def test_a_formula_that_was_drawn_before_follows_a_change_of_style(sandbox):
    sandbox.preload(["matplotlib.pyplot"])
    drawing = "plt.rcParams['mathtext.default'] = {!r}\nplt.title('$x$');"
    with closing(Kernel(sandbox, KernelOptions())) as kernel:
        kernel.run_cell("import matplotlib.pyplot as plt")
        runs = [kernel.run_cell(drawing.format(style), draws=True) for style in ("it", "bf", "it")]
    italic, bold, italic_again = (run.outputs[0]["data"]["image/png"] for run in runs)
    assert italic == italic_again != bold


def test_a_worker_runs_the_graders_own_copy_of_the_engine(tmp_path, monkeypatch):
    (tmp_path / "grader").mkdir()
    (tmp_path / "grader/__init__.py").write_text("raise SystemExit('another copy')")
    monkeypatch.chdir(COURSE.root)
    others = [entry for entry in sys.path if entry != str(COURSE.root)]
    monkeypatch.setattr(sys, "path", [str(COURSE.root), str(tmp_path), *others])
    with closing(Sandbox(Setup(confined=False))) as own, closing(Kernel(own, KernelOptions())) as kernel:
        (shown,) = kernel.run_cell("import grader; print(grader.__file__)").outputs
    assert shown["text"].startswith(str(COURSE.root))
