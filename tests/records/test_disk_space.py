"""What was handed in is stored once."""

import base64
import json
import random

import nbformat

from grader.scoring.results import Result, Scoresheet
from grader.views.autograded import autograded_notebook
from tests.support.quiz import Copy
from tests.support.term import WEEKS, brightspace


def with_outputs(seed):
    picture = base64.b64encode(random.Random(seed).randbytes(1_500_000)).decode()
    output = {"output_type": "display_data", "metadata": {}, "data": {"image/png": picture}}
    return bytes(Copy(WEEKS["week1"], why="See the figure.").change("course-figure", outputs=[output]))


def on_disk(root):
    return sum(
        {path.stat().st_ino: path.stat().st_size for path in root.rglob("*") if path.is_file()}.values()
    )


def test_a_week_takes_little_more_than_its_download(term):
    files = {brightspace(student, 9): with_outputs(student) for student in range(1, 5)}
    files[brightspace(1, 9, "photo.jpg")] = random.Random(0).randbytes(4_000_000)
    before = on_disk(term.root)
    term.grade(files)
    assert 1 < (on_disk(term.root) - before) / sum(map(len, files.values())) < 1.3
    copy = term.root / "submitted/1/week1/week1.ipynb"
    nbformat.validate(nbformat.read(copy, as_version=4))
    assert copy.with_name("photo.jpg").read_bytes() == files[brightspace(1, 9, "photo.jpg")]


def test_a_light_copy_is_the_same_attempt_until_it_is_corrected(term):
    term.grade({brightspace(1, 9): with_outputs(1)})
    report = term.grade(term.root / "submitted")
    assert (report.graded, len(report.standings[0].attempts)) == (0, 1)
    term.grade({brightspace(1, 10): (newer := with_outputs(2))})
    copy = term.root / "submitted/1/week1/week1.ipynb"
    kept = term.root / "attempts" / json.loads(copy.read_bytes())["metadata"]["whole_notebook"]
    copy.write_bytes(copy.read_bytes().replace(b"np.sum(", b"np.max("))
    assert term.grade(term.root / "submitted").graded == 1
    assert kept.read_bytes() == newer


def test_formgraders_copy_holds_a_pasted_picture_once():
    picture = base64.b64encode(b"\x89PNG\r\n\x1a\n" + random.Random(0).randbytes(300)).decode()
    answer = {"text": "![](attachment:a.png)", "attachments": {"a.png": {"image/png": picture}}}
    scoresheet = Scoresheet(Result("", "week1", "graded", 0, 5, []), {}, {"why": answer})
    assert autograded_notebook(Copy(WEEKS["week1"]).json, scoresheet, None).count(picture) == 1
