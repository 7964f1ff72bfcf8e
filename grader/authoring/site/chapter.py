"""One chapter as the text of a book: executed, and without what only a running notebook needs."""

import ast
import copy
import re
import tempfile
from html import escape

import nbformat
from bs4 import BeautifulSoup
from mdit_py_plugins.anchors import anchors_plugin
from nbclient import NotebookClient
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from grader.answers.question_line import without_name_and_points
from grader.authoring.references import SENTENCE
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import roles
from grader.notebooks.document import Node
from grader.notebooks.markup import markdown_parser
from grader.notebooks.problem_cells import problem_name
from grader.notebooks.rubric import split_rubric

ASKS_FOR_HELP = re.compile(r'((hint|check)\("\w+"\)|progress\(\))')
HOW_TO_WORK = re.compile(r"hint\(|YOUR ANSWER HERE|^Run the (next )?cell")
MARKER_LINE = re.compile(
    r"(?m)^ *(### (BEGIN|END) SOLUTION|# YOUR CODE HERE|raise NotImplementedError\(\))$\n?"
)
WHOSE_CODE = re.compile(r"\s*Running (your|a library)[^.]*\.")
CLUTTER = ".whose-code, .explorer-wake, style, script"

# Headings get the ids that JupyterLab gives them, so that the outlines' links hold.
_markdown = markdown_parser(html=True).use(
    anchors_plugin, max_level=3, slug_func=lambda text: text.replace(" ", "-")
)


def chapter_html(chapter: Assignment, with_solutions: bool) -> str:
    cells = _executed(chapter, with_solutions)
    cells[0].source = SENTENCE.sub(
        lambda each: "" if HOW_TO_WORK.search(each[0]) else each[0], cells[0].source
    )
    page = BeautifulSoup("\n".join(_cell_html(cell, with_solutions) for cell in cells), "html.parser")
    for clutter in page.select(CLUTTER):
        clutter.decompose()
    for caption in page.select("figure small"):
        if caption.string:
            caption.string = WHOSE_CODE.sub("", caption.string)
    for table in page("table"):
        table.wrap(page.new_tag("div", attrs={"class": "wide"}))
    for option in page.select(".prediction details"):
        if "✓" in option.text:
            option["class"] = "right"
    for instruction in page.select(".prediction > p > em:last-child"):
        instruction["class"] = "on-screen"
    return str(page)


def _executed(chapter: Assignment, with_solutions: bool) -> list[Node]:
    notebook = nbformat.from_dict(
        copy.deepcopy(chapter.source) if with_solutions else chapter.student_notebook()
    )
    answer_forms = set(map(problem_name, notebook.cells))
    notebook.cells = [
        cell for cell in notebook.cells if not _only_checks(cell) and cell.id not in answer_forms
    ]
    for cell in notebook.cells:
        if with_solutions and cell.id in chapter.points:
            cell.source = chapter.exercises[cell.id].source()
    with tempfile.TemporaryDirectory() as scratch:
        client = NotebookClient(
            notebook,
            timeout=600,
            store_widget_state=False,
            allow_error_names=["NotImplementedError"],
            resources={"metadata": {"path": scratch}},
        )
        return client.execute().cells


def _only_checks(cell: Node) -> bool:
    is_test = roles(cell).get("grade") and not roles(cell).get("solution")
    return cell.cell_type == "code" and bool(is_test or ASKS_FOR_HELP.fullmatch(cell.source))


def _cell_html(cell: Node, with_solutions: bool) -> str:
    is_answer = roles(cell).get("solution")
    if cell.cell_type == "code":
        return _code(MARKER_LINE.sub("", cell.source), "exercise") if is_answer else _example(cell)
    if is_answer:
        answer = _markdown.render(f"**Model answer.** {split_rubric(cell.source)[0]}")
        return f'<div class="answer">{answer}</div>' if with_solutions else ""
    html = _markdown.render(without_name_and_points(cell.source)) if cell.cell_type == "markdown" else ""
    return f'<div class="prediction">{html}</div>' if cell.id.startswith("predict-") else html


def _example(cell: Node) -> str:
    """Code that leads to a picture is folded away, and a lone call that draws one is left out."""
    outputs = "".join(map(_output_html, cell.outputs))
    is_figure = "<img" in outputs
    if not is_figure and cell.id != "setup":
        return _code(cell.source) + outputs
    label = "Code" if is_figure else "Imports"
    folded = f'<details class="code"><summary>{label}</summary>{_code(cell.source)}</details>'
    return ("" if _only_draws(cell.source) else folded) + outputs


def _only_draws(source: str) -> bool:
    try:
        statements = ast.parse(source).body
    except SyntaxError:  # it has a magic
        return False
    return len(statements) <= 2 and all(isinstance(each, ast.Expr) for each in statements)


def _code(source: str, kind: str = "listing") -> str:
    return f'<div class="{kind}">{highlight(source, PythonLexer(), HtmlFormatter())}</div>'


def _output_html(output: Node) -> str:
    data = output.get("data", {"text/plain": output.text} if output.get("name") == "stdout" else {})
    if html := data.get("text/html"):
        return f"<figure>{html}</figure>" if "<img" in html else html
    if text := data.get("text/markdown") or data.get("text/latex"):
        return _markdown.render(text)
    for kind in ("image/png", "image/jpeg"):
        if kind in data:
            return f'<figure><img src="data:{kind};base64,{data[kind]}" alt="A figure"></figure>'
    is_text = "text/plain" in data and not any("widget" in kind for kind in data)
    return f'<pre class="output">{escape(data["text/plain"])}</pre>' if is_text else ""
