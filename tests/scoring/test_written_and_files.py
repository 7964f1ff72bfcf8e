"""A written answer is found wherever it was typed, with its pictures and outputs; so is the notebook."""

import base64
import io
import json
import re
from pathlib import Path
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from course import COURSE
from grader.answers.course_cells import is_named_after_source
from grader.answers.reading import from_json
from grader.authoring.sections import cut, with_notice, with_points
from grader.notebooks.cells import text_digest
from grader.notebooks.markup import markdown_html
from grader.sandbox.settings import Setup
from grader.scoring.answer_key import AnswerKey
from grader.scoring.notebook import score_notebook
from grader.scoring.single import grade_files
from tests.support.quiz import Copy
from tests.support.start_here import CHAPTER, answer_key, brighten, loose, start_here

NAME, WORDS = "undo_brighten", "Levels up to 155 return."
IDS = [cell["id"] for cell in start_here().cells]
QUESTION, BELOW = IDS[IDS.index(NAME) - 1], IDS[IDS.index(NAME) + 1]


def png(side):
    file = io.BytesIO()
    Image.new("L", (side, side)).save(file, "png", compress_level=0)
    return file.getvalue()


def encoded(side):
    return base64.b64encode(png(side)).decode()


def pasted(side):
    return {"a b.png": {"image/png": encoded(side)}}


def typed_into(cell, text=f"\n\n{WORDS}"):
    notebook = start_here()
    return notebook.change(cell, source=notebook.cell(cell)["source"] + text)


def written(text, **fields):
    return start_here().change(NAME, source=text, **fields)


@pytest.fixture
def shown(sandbox):
    def shown(notebook, files=None):
        record = score_notebook(bytes(notebook), files or {}, answer_key(), sandbox)
        answer = record.answers[NAME]
        page = BeautifulSoup(markdown_html(answer["text"], answer["attachments"]), "html.parser")
        return (
            record,
            page.text.strip(),
            [image["src"].partition(",")[2] for image in page.select("img[src]")],
        )

    return shown


@pytest.mark.parametrize(
    "notebook",
    [
        typed_into(QUESTION),
        typed_into(QUESTION, f" {WORDS}"),
        typed_into(QUESTION).strip(),
        typed_into(BELOW),
    ],
    ids=["question", "question's line", "question without ids", "cell below"],
)
def test_an_answer_typed_into_a_cell_of_the_course_is_shown_alone(shown, notebook):
    record, text, _ = shown(notebook)
    assert (record.result.exercises[NAME].score, text) == (None, WORDS)


def of_another_edition(cell, built, saved):
    """The cell is named after the text that was built, and holds what the student made of it."""
    return start_here().change(cell, source=saved, id=f"course-{text_digest(built)}")


def old_prediction(saved):
    """It was handed out as "Old prose.", and the course has rewritten it since."""
    metadata = {"course": {"digest": text_digest("Old prose.")}}
    return start_here().change("predict-wrap", source=saved, metadata=metadata)


CODE = next(
    cell["id"] for cell in start_here().cells if re.match("course-", cell["id"]) and "outputs" in cell
)
OLD_CODE = "# Old remark.\nx = 1"


@pytest.mark.parametrize(
    ("notebook", "answer", "status"),
    [
        (of_another_edition(IDS[0], "Old prose.", "Old prose."), "", "graded"),
        (of_another_edition(CODE, OLD_CODE, OLD_CODE), "", "graded"),
        (old_prediction("Old prose."), "", "graded"),
        (old_prediction(f"Old prose. {WORDS}"), WORDS, "graded"),
        (old_prediction(f"Old {WORDS} prose."), WORDS, "needs_review"),
        (start_here().change("predict-wrap", source=WORDS), WORDS, "needs_review"),
        (of_another_edition(IDS[0], "Old prose.", f"Old prose. {WORDS}"), WORDS, "graded"),
        (of_another_edition(IDS[0], "Old prose.", f"Old {WORDS} prose."), WORDS, "needs_review"),
        (of_another_edition(BELOW, "Old prose.", f"{WORDS} Old prose."), WORDS, "needs_review"),
        (of_another_edition(CODE, OLD_CODE, f"# {WORDS}\n{OLD_CODE}"), WORDS, "needs_review"),
        (typed_into(CODE, f"\n# {WORDS}"), WORDS, "graded"),
        (typed_into(CODE, "\nx = 2"), "", "graded"),
        (typed_into(CODE), WORDS, "graded"),
        (start_here().change(CODE, cell_type="markdown", source=WORDS), WORDS, "graded"),
        (start_here().change(CODE, cell_type="markdown"), "", "graded"),
        (typed_into("predict-wrap"), WORDS, "graded"),
        (start_here(None, WORDS), WORDS, "graded"),
        (start_here(None, f"# {WORDS}"), WORDS, "graded"),
        (start_here(None, "x = 2  # a remark"), "", "graded"),
        (start_here(None, f'"""\n{WORDS}\n"""'), WORDS, "graded"),
        (start_here(None, "# for x in range(3):\n#     print(x)"), "", "graded"),
        (start_here(None, f"# print(x)\n# {WORDS}"), WORDS, "graded"),
        (start_here(None, "# Answer: yes"), "Answer: yes", "graded"),
        (start_here(None, f"# {WORDS}\nx = 2"), WORDS, "graded"),
        (start_here(brighten(above=f"# {NAME}: {WORDS}")), WORDS, "graded"),
        (start_here(brighten(above="# Convert first.")), "", "graded"),
        (start_here().add("# Run this first.\ndef _find_course(): pass", "setup"), "", "graded"),
    ],
    ids=[
        *("old text", "old code", "old prediction"),
        *("at an old prediction's end", "in an old prediction's middle", "in place of a prediction"),
        *("typed at its end", "typed in its middle", "typed under the question", "comment in old code"),
        *("comment far away", "code far away", "words in a code cell"),
        *("words in place of code", "code turned into text", "typed into a prediction"),
        *("words in an added code cell", "an added comment", "added code"),
        *("words in quotes", "commented-out code", "words under such code", "words that are valid Python"),
        *("a comment above added code", "named in an exercise", "an exercise's own comment"),
        "the handout's first cell",
    ],
)
def test_a_blank_answer_gets_0_only_if_no_cell_was_typed_into(shown, notebook, answer, status):
    record, text, _ = shown(notebook)
    assert (record.result.exercises[NAME].score, record.result.status) == (None if answer else 0, status)
    assert answer in text and bool(text) == bool(answer)


def test_a_release_knows_the_cells_that_an_old_one_reworded_without_renaming(sandbox):
    old = cut(CHAPTER, "week1", None)
    old.source.cells[0].update(id=f"course-{text_digest('See [this](01.ipynb).')}", source="See this.")
    replaced_once = cut(CHAPTER, "week1", None, earlier=old)
    key = AnswerKey.with_hidden_tests(cut(CHAPTER, "week1", None, earlier=replaced_once))
    for text, score in [("See this.", 0), (f"See {WORDS} this.", None)]:
        notebook = Copy(old).change(old.source.cells[0].id, source=text)
        assert score_notebook(bytes(notebook), {}, key, sandbox).result.exercises[NAME].score == score


@pytest.mark.parametrize("version", ["first_format", "second_format"])
def test_a_handout_from_before_digests_is_known_in_any_folder_and_so_is_typing_in_it(sandbox, version):
    with ZipFile(Path(__file__).parents[1] / "records" / version / "folder.zip") as folder:
        old = json.loads(folder.read("grading/release/week1/week1.ipynb"))
    key = AnswerKey.with_hidden_tests(with_notice(cut(CHAPTER, "week1", None), "**week1:** 2 points."))

    def outcome(cells):
        record = score_notebook(json.dumps(old | {"cells": cells}).encode(), {}, key, sandbox)
        return (
            record.result.status,
            record.result.exercises[NAME].score,
            WORDS in record.answers[NAME]["text"],
        )

    assert outcome(old["cells"]) == ("graded", 0, False)
    for name in ("predict-wrap", "release-notice"):
        (typed,) = (cell for cell in old["cells"] if cell["id"] == name)
        source = "".join(typed["source"]).replace(" ", f" {WORDS} ", 1)
        cells = [cell | {"source": source} if cell is typed else cell for cell in old["cells"]]
        assert outcome(cells)[1:] == (None, True)


def test_a_prediction_that_is_rewritten_from_now_on_is_known_by_its_own_digest(sandbox):
    old = cut(CHAPTER, "week1", None)
    next(cell for cell in old.source.cells if cell.id == "predict-wrap").source = "**Predict.** Old prose."
    key = AnswerKey.with_hidden_tests(cut(CHAPTER, "week1", None))
    result = score_notebook(bytes(Copy(old)), {}, key, sandbox).result
    assert (result.status, result.exercises[NAME].score) == ("graded", 0)


def test_the_cells_that_a_release_rewords_still_show_that_no_student_did():
    week = with_points(cut(CHAPTER, "week1", None), {}, 20)
    cells = [cell for cell in from_json(week.source).cells if cell.id.startswith("course-")]
    assert any("10 points" in cell.source for cell in cells) and all(map(is_named_after_source, cells))


def test_other_points_in_the_question_are_no_answer(shown):
    notebook = start_here()
    notebook.change(QUESTION, source=notebook.cell(QUESTION)["source"].replace("1 point)", "2.5 points)"))
    assert shown(notebook)[0].result.exercises[NAME].score == 0


@pytest.mark.parametrize(
    ("notebook", "sides"),
    [
        (written(f"![](data:image/png;base64,{encoded(160)})\n\n{WORDS}"), [160]),
        (written(f'<img src="attachment:a b.png" width="300"> {WORDS}', attachments=pasted(3)), [3]),
        (written(f"![](pictures/My%20Sketch.png) {WORDS}"), [9]),
        (written(f"{WORDS} See my sketch.png"), [9]),
        (
            written(f"![](attachment:a%20b.png) {WORDS}", attachments=pasted(3)).add(
                "![](attachment:a%20b.png)", BELOW, "markdown", attachments=pasted(4)
            ),
            [3, 4],
        ),
    ],
    ids=["Colab", "tag", "beside the notebook", "only mentioned", "two of one name"],
)
def test_its_pictures_are_shown(shown, notebook, sides):
    _, text, pictures = shown(notebook, {"my sketch.png": png(9)})
    assert WORDS in text and pictures == list(map(encoded, sides))


def test_a_picture_that_was_not_handed_in_is_named(shown):
    assert "sketch.png" in " ".join(shown(written("![](sketch.png)"))[0].result.notes)


def test_a_photograph_beside_a_blank_answer_is_left_to_a_person(shown):
    result = shown(start_here(), {"IMG_0042.png": png(9)})[0].result
    assert (result.status, result.exercises[NAME].score) == ("needs_review", None)
    assert "IMG_0042.png" in result.notes[-1]


def test_the_outputs_of_a_cell_under_the_answer_are_kept(shown):
    outputs = [
        {"output_type": "stream", "name": "stdout", "text": ["156 ``` levels\n"]},
        {
            "output_type": "display_data",
            "data": {"text/html": f'<img src="data:image/png;base64,{encoded(5)}">'},
        },
    ]
    record, text, _ = shown(written(WORDS).add("count()", BELOW, outputs=outputs))
    assert "156 ``` levels" in text and record.answers[NAME]["figures"] == [encoded(5)]


SOLVED = bytes(start_here())
CONFLICT = b'\n<<<<<<< ours\n"execution_count": 1,\n=======\n"execution_count": 2,\n>>>>>>> theirs\n'


@pytest.mark.parametrize(
    ("files", "status", "score", "words"),
    [
        ({"a.ipynb": bytes(Copy(CHAPTER)), "a.json": SOLVED}, "needs_review", 1, "a.json was graded"),
        ({"a.ipynb": loose(SOLVED.decode())}, "graded", 1, ""),
        (
            {"a.ipynb": SOLVED.replace(b'"execution_count": null,', CONFLICT, 1)},
            "unreadable",
            None,
            "merge conflict",
        ),
        (
            {"a.ipynb": SOLVED.replace(b"Start here", "Sävy".encode("cp1252"), 1)},
            "unreadable",
            None,
            "encoding",
        ),
    ],
    ids=["blank beside solved JSON", "JSON in one cell", "merge conflict", "Windows-1252"],
)
def test_awkward_files(tmp_path, files, status, score, words):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    (record,) = grade_files(list(tmp_path.iterdir()), [CHAPTER], Setup.of(COURSE, confined=False))
    assert (record.result.status, record.result.score) == (status, score)
    assert words in " ".join(record.result.notes)
