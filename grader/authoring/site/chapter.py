"""One executed chapter as the text of a book."""

import ast
import re
from collections.abc import Sequence
from html import escape

from bs4 import BeautifulSoup, Tag

from grader.answers.question_line import without_name_and_points
from grader.authoring.references import SENTENCE
from grader.authoring.site.markup import code_html, markdown, prediction, recording_html, shown_as, templates
from grader.authoring.site.pictures import RECORDING
from grader.notebooks.cells import roles
from grader.notebooks.document import Node
from grader.notebooks.rubric import split_rubric

HOW_TO_WORK = re.compile(r"hint\(|YOUR ANSWER HERE|^Run the (next )?cell")
MARKER_LINE = re.compile(
    r"(?m)^ *(### (BEGIN|END) SOLUTION|# YOUR CODE HERE|raise NotImplementedError\(\))$\n?"
)
WHOSE_CODE = re.compile(r"\s*Running (your|a library)[^.]*\.")
CLUTTER = ".whose-code, .explorer-wake, style, script"


def chapter_html(cells: Sequence[Node], with_solutions: bool) -> Tag:
    title, *rest = cells
    opening = SENTENCE.sub(
        lambda sentence: "" if HOW_TO_WORK.search(sentence[0]) else sentence[0], title.source
    )
    parts = [_cell_html(cell, with_solutions) for cell in (Node(title, source=opening), *rest)]
    main = BeautifulSoup(f"<main>{''.join(parts)}</main>", "html.parser").select("main")[0]
    for clutter in main.select(CLUTTER):
        clutter.decompose()
    for caption in main.select("figure small"):
        if caption.string:
            caption.string = WHOSE_CODE.sub("", caption.string)
    return main


def _cell_html(cell: Node, with_solutions: bool) -> str:
    is_answer = roles(cell).get("solution")
    if cell.cell_type == "code":
        return code_html(MARKER_LINE.sub("", cell.source), "exercise") if is_answer else _example(cell)
    if is_answer:
        answer = markdown.render(f"**Model answer.** {split_rubric(cell.source)[0]}")
        return f'<div class="answer">{answer}</div>' if with_solutions else ""
    if cell.id.startswith("predict-"):
        question, options = prediction(cell)
        template = templates.get_template("prediction.html.j2")
        return template.render(name=cell.id, question=question, options=options)
    return markdown.render(without_name_and_points(cell.source)) if cell.cell_type == "markdown" else ""


def _example(cell: Node) -> str:
    """Code that leads to a picture is folded away, and a lone call that draws one is left out."""
    recordings = [recording for recording in shown_as(cell, RECORDING) if recording["scenes"]]
    outputs = "".join(map(recording_html, recordings) if recordings else map(_output_html, cell.outputs))
    is_figure = "<img" in outputs
    if not is_figure and cell.id != "setup":
        return code_html(cell.source) + outputs
    label = "Code" if is_figure else "Imports"
    folded = f'<details class="code"><summary>{label}</summary>{code_html(cell.source)}</details>'
    return ("" if _only_draws(cell.source) else folded) + outputs


def _only_draws(source: str) -> bool:
    try:
        statements = ast.parse(source).body
    except SyntaxError:  # it has a magic
        return False
    return len(statements) <= 2 and all(isinstance(statement, ast.Expr) for statement in statements)


def _output_html(output: Node) -> str:
    data = output.get("data", {"text/plain": output.text} if output.get("name") == "stdout" else {})
    if html := data.get("text/html"):
        return f"<figure>{html}</figure>" if "<img" in html else html
    if text := data.get("text/markdown") or data.get("text/latex"):
        return markdown.render(text)
    is_text = "text/plain" in data and not any("widget" in kind for kind in data)
    return f'<pre class="output">{escape(data["text/plain"])}</pre>' if is_text else ""
