"""A verdict as a card of HTML, for light and dark themes, and as plain text."""

import base64
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from html import escape
from itertools import islice
from typing import Any

import numpy as np

from grader.checks.calling import quiet
from grader.checks.compare import differing_entries
from grader.checks.formatting import brief, hanging, shown, shown_as_input
from grader.checks.suite import size_of
from grader.checks.verdict import Verdict
from grader.wording import sentence_html

GREY, GREEN, ORANGE, BLUE = "136,136,136", "0,158,115", "213,94,0", "0,114,178"
HEADINGS = {
    "not_started": ("○", "not started", GREY),
    "solved": ("✓", "solved", GREEN),
    "too_slow": ("✗", "stopped", ORANGE),
    "recorded": ("●", "", BLUE),
}
NOT_YET = ("✗", "not right yet", ORANGE)
MOST_ENTRIES_AT_A_GLANCE, MOST_DIFFERENCES = 4, 4
# An array of more axes is a trick of the reference, and no step that a student could compare with.
MOST_AXES = 4
HIGHLIGHT = f"padding:3px 8px;background-color:rgba({ORANGE},0.18)"
PLAIN_TEXT = "margin:0;white-space:pre-wrap;font-size:12px"


def card_text(verdict: Verdict) -> str:
    _, words, _ = HEADINGS.get(verdict.status, NOT_YET)
    lines = "".join(f"\n    {line}" for line in dict.fromkeys(slip.line for slip in verdict.slips))
    return f"{verdict.spec.name}: {words}. {verdict.message}{lines}"


@np.errstate(all="ignore")
def card_html(verdict: Verdict, in_notebook: bool = False) -> str:
    """In a notebook the card offers `hint`, and always draws the exercise's own picture.

    That picture is slow, so a class's feedback has it only for an answer with no diagnosis.
    """
    _, words, _ = HEADINGS.get(verdict.status, NOT_YET)
    parts = [
        *_explanation(verdict, in_notebook),
        *_evidence(verdict),
        *_pictures(verdict, in_notebook or not verdict.diagnosis),
        *_steps(verdict),
    ]
    if verdict.share and not in_notebook:
        parts.append(_spaced(f"So near a miss earns {verdict.share:.0%} of the points."))
    if verdict.groups and verdict.status != "solved":
        groups = (f"{'✓' if passed else '✗'}&nbsp;{escape(name)}" for name, passed in verdict.groups.items())
        parts.append(_spaced(f"Cases: {' &emsp; '.join(groups)}"))
    return _framed(verdict.spec.name, verdict.status, words, parts)


def notice_html(name: str, status: str, heading: str, message: str) -> str:
    """A card with a sentence and no evidence. The status "recorded" passes no judgement."""
    return _framed(name, status, heading, [f"<div>{sentence_html(message)}</div>"])


def _framed(name: str, status: str, heading: str, parts: list[str]) -> str:
    sign, _, colour = HEADINGS.get(status, NOT_YET)
    title = f"<div><b>{sign} {escape(name)}: {heading}</b></div>"
    style = (
        f"border-left:5px solid rgb({colour});background-color:rgba({colour},0.1);"
        "padding:8px 12px;margin:4px 0;line-height:1.5;max-width:820px"
    )
    # The two ignore classes keep MathJax off a student's dollar signs.
    classes = f"check-card check-{status} tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}" style="{style}">{title}{"".join(parts)}</div>'


def _explanation(verdict: Verdict, in_notebook: bool) -> list[str]:
    """First what happened, then what is known of the student's own lines, and last a known mistake."""
    relation = f"{verdict.relation.message} " if verdict.relation and not verdict.likeness else ""
    parts = [f"<div>{sentence_html(relation + verdict.what_happened)}</div>"]
    outcome = verdict.outcome
    if outcome and outcome.failure == "error":
        parts.append(_block("Python says", f"{outcome.cause}: {outcome.detail}"))
    parts += _remarks_on_lines(verdict)
    if verdict.slips:
        parts.append(_change(verdict, in_notebook))
    if verdict.likeness:
        parts.append(_spaced(sentence_html(verdict.likeness)))
    if _needs_the_method(verdict) and verdict.spec.hints:
        idea, name = verdict.spec.hints[0], verdict.spec.name
        if "$" not in idea:  # a card does not typeset mathematics
            parts.append(_spaced(f"<i>The idea of the exercise:</i> {sentence_html(idea)}"))
        if in_notebook:
            parts.append(sentence_html(f'`hint("{name}")` goes through the method.'))
    return parts


def _remarks_on_lines(verdict: Verdict) -> Iterator[str]:
    # The sentences about each line, by its function and its text.
    remarks: dict[tuple[str, str], list[str]] = defaultdict(list)
    for fact in verdict.facts:
        remarks[fact.function, fact.line].append(sentence_html(fact.sentence))
    for slip in verdict.slips:
        remarks[slip.function, slip.line].append(f"<b>{sentence_html(slip.sentence)}</b>")
    if (outcome := verdict.outcome) and outcome.failure == "error" and outcome.line:
        stop = next((key for key in remarks if key[1] == outcome.line), (verdict.spec.name, outcome.line))
        remarks = {stop: ["It stopped at this line.", *remarks.pop(stop, [])], **remarks}
    for (function, line), sentences in remarks.items():
        helper = sentence_html(f"In `{function}`: ") if function != verdict.spec.name else ""
        yield _spaced(helper + " ".join(sentences) + (_code(line, HIGHLIGHT) if line else ""))


def _needs_the_method(verdict: Verdict) -> bool:
    return bool(verdict.case) and not (verdict.slips or verdict.is_explained or verdict.status == "crashed")


def _change(verdict: Verdict, in_notebook: bool) -> str:
    changes = "one change" if len(verdict.slips) == 1 else "two changes"
    proof = f"With {changes} there, it passes every case, and fresh inputs too."
    if in_notebook:
        return _spaced(sentence_html(f'{proof} If you are stuck, `hint("{verdict.spec.name}")` shows how.'))
    return _folded(f"{proof} See how.", "".join(_spaced(_code(slip.mended)) for slip in verdict.slips))


def _evidence(verdict: Verdict) -> list[str]:
    spec, case, outcome = verdict.spec, verdict.case, verdict.outcome
    if case is None or outcome is None:
        return []
    parts = []
    if case.arguments:
        given = _named(zip(spec.parameters, case.arguments, strict=False), shown_as_input)
        parts.append(_block(f"Input ({case.group})", given))
    if not outcome.failure:
        parts.append(_block("Yours", shown(outcome.value)))
    if spec.reveal:
        parts.append(_block("Expected", shown(case.expected)))
    if spec.reveal and size_of(case.expected) > MOST_ENTRIES_AT_A_GLANCE:
        entries = islice(
            differing_entries(outcome.value, case.expected, spec.tolerance), MOST_DIFFERENCES + 1
        )
        rows = [f"{place} is {brief(got)}, not {brief(right)}" for place, got, right in entries]
        if len(rows) > MOST_DIFFERENCES:
            rows[-1] = "…"
        if rows:
            parts.append(_block("Entries that differ", "\n".join(rows)))
    if outcome.printed:
        parts.append(_block("It printed", outcome.printed))
    return [_row(parts)]


def _steps(verdict: Verdict) -> list[str]:
    """The student's run and the reference's, to be compared."""
    parts = []
    if verdict.trace:
        cell = f"{PLAIN_TEXT};font-family:monospace;text-align:left;vertical-align:top;padding:1px 12px 1px 0"
        rows = "".join(
            f'<tr><td style="{cell};white-space:pre">{escape(code)}</td>'
            f'<td style="{cell}">{escape(effect)}</td></tr>'
            for code, effect in verdict.trace
        )
        table = f'<table style="margin:4px 0;table-layout:auto;width:auto">{rows}</table>'
        parts.append(
            _folded("Your code on this input, line by line", f'<div style="overflow-x:auto">{table}</div>')
        )
    workings = verdict.case.workings.items() if verdict.case else ()
    if readable := [(name, value) for name, value in workings if getattr(value, "ndim", 0) <= MOST_AXES]:
        steps = _code(_named(readable))
        title = "The values that one right answer works out on the way"
        parts.insert(0, _titled(title, steps) if _needs_the_method(verdict) else _folded(title, steps))
    return parts


def _named(variables: Iterable[tuple[str, Any]], show: Callable[[Any], str] = shown) -> str:
    return "\n".join(hanging(f"{name} = ", show(value)) for name, value in variables)


def _pictures(verdict: Verdict, has_time: bool) -> list[str]:
    if verdict.outcome is None or verdict.outcome.failure:
        return []
    from grader.checks.pictures import own_picture, panels  # only a failing check needs Pillow

    name = verdict.spec.name
    # Wild values can upset a drawing, and to nbgrader a warning or an error here would mean 0 points.
    with quiet(), suppress(Exception):
        if has_time and (png := own_picture(verdict)):
            alt = f"Your result of {name} beside the expected one, on the input above."
            return [_image(png, alt, "max-width:100%;margin-top:6px")]
        border = f"display:block;border:1px solid rgb({GREY})"
        drawn = []
        for title, png, caption in panels(verdict):
            image = _image(png, f"{title} of {name}, {caption}.", border)
            drawn.append(_titled(title, f"{image}<small>{caption}</small>"))
        return [_row(drawn)]
    return []


def _image(png: bytes, alt: str, style: str) -> str:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img src="{source}" alt="{escape(alt)}" style="{style}">'


def _spaced(html: str) -> str:
    return f'<div style="margin-top:6px">{html}</div>'


def _row(parts: list[str]) -> str:
    return f'<div style="display:flex;flex-wrap:wrap">{"".join(parts)}</div>'


def _titled(title: str, html: str) -> str:
    return f'<div style="margin:6px 28px 0 0;max-width:100%"><i>{escape(title)}</i>{html}</div>'


def _block(title: str, text: str) -> str:
    return _titled(title, _code(text))


def _code(text: str, look: str = "padding:0;background-color:transparent") -> str:
    return f'<pre style="{PLAIN_TEXT};{look}">{escape(text)}</pre>'


def _folded(title: str, html: str) -> str:
    summary = f'<summary style="cursor:pointer;display:list-item">{escape(title)}</summary>'
    return f'<details style="margin-top:6px">{summary}{html}</details>'
