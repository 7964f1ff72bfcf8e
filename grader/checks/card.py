"""A verdict as a card of HTML, for light and dark themes, and as plain text."""

import base64
from contextlib import suppress
from html import escape
from typing import Any

import numpy as np

from grader.checks.calling import quiet
from grader.checks.mistakes import SECOND_FAULT
from grader.checks.values import Opaque
from grader.checks.verdict import Verdict
from grader.wording import sentence_html

GREY, GREEN, ORANGE, BLUE = "136,136,136", "0,158,115", "213,94,0", "0,114,178"
HEADINGS = {
    "not_started": ("○", "not started", GREY),
    "solved": ("✓", "solved", GREEN),
    "recorded": ("●", "", BLUE),
}
NOT_YET = ("✗", "not right yet", ORANGE)
MAX_PRINTED_ENTRIES = 48
PLAIN_TEXT = "margin:0;white-space:pre-wrap;font-size:12px"


def card_text(verdict: Verdict) -> str:
    _, words, _ = HEADINGS.get(verdict.status, NOT_YET)
    lines = "".join(f"\n    {line}" for line in dict.fromkeys(slip.line for slip in verdict.slips))
    return f"{verdict.spec.name}: {words}. {verdict.message}{lines}"


@np.errstate(all="ignore")
def card_html(verdict: Verdict, in_notebook: bool = False) -> str:
    """In a notebook the card can offer `hint`, and one card has time for a picture by Matplotlib."""
    _, words, _ = HEADINGS.get(verdict.status, NOT_YET)
    parts = [
        *_explanation(verdict, in_notebook),
        *_evidence(verdict),
        *_pictures(verdict, in_notebook or not verdict.diagnosis),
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
    """The symptom, the cause with its line, and only then a second fault, which is not on that line."""
    cause = verdict.cause or (verdict.message if verdict.mistake else "")
    symptom = verdict.message.removesuffix(cause).strip()
    first, _, second = cause.partition(SECOND_FAULT)
    parts = [f"<div>{sentence_html(symptom)}</div>"] if symptom else []
    if first:
        parts.append(f"<div><b>Likely cause:</b> {sentence_html(first.strip())}</div>")
    parts += _slips(verdict, in_notebook)
    if second:
        parts.append(_spaced(f"<b>A second fault:</b> {sentence_html(second.strip())}"))
    return parts


def _slips(verdict: Verdict, in_notebook: bool) -> list[str]:
    parts = list(dict.fromkeys(_line(f"In `{slip.function}`", slip.line) for slip in verdict.slips))
    parts += [
        _line(f"Or else in `{slip.function}`, where a change does as well", slip.line)
        for slip in verdict.rivals
    ]
    if in_notebook and verdict.slips and verdict.slips[0].mended:
        offer = f'Try to mend it yourself. If you cannot, `hint("{verdict.spec.name}")` shows the change.'
        parts.append(_spaced(sentence_html(offer)))
    return parts


def _line(title: str, line: str) -> str:
    style = f"{PLAIN_TEXT};padding:3px 8px;background-color:rgba({ORANGE},0.18)"
    code = f'<pre style="{style}">{escape(line)}</pre>'
    return _spaced(f"<i>{sentence_html(title)}</i>{code}")


def _evidence(verdict: Verdict) -> list[str]:
    spec, case, outcome = verdict.spec, verdict.case, verdict.outcome
    if case is None or outcome is None:
        return []
    parts = []
    if outcome.line and outcome.line not in [slip.line for slip in verdict.slips]:
        is_cause = outcome.line == verdict.line or verdict.slips or outcome.failure != "error"
        title = "It stopped at this line" + ("" if is_cause else ", though the cause may lie earlier")
        parts.append(_block(title, outcome.line))
    if outcome.failure == "error":
        parts.append(_block("Python says", f"{outcome.cause}: {outcome.detail}"))
    if case.arguments:
        named = zip(spec.parameters, case.arguments, strict=False)
        inputs = "\n".join(_hanging(f"{name} = ", _format(value)) for name, value in named)
        parts.append(_block(f"Input ({case.group})", inputs))
    if not outcome.failure:
        parts.append(_block("Yours", _format(outcome.value)))
        if spec.reveal:
            parts.append(_block("Expected", _format(case.expected)))
    if outcome.printed:
        parts.append(_block("It printed", outcome.printed))
    if verdict.variables:
        width = max(len(name) for name, _ in verdict.variables)
        listing = "\n".join(f"{name:{width}}  {words}" for name, words in verdict.variables)
        ending = "stopped" if outcome.failure else "returned"
        parts.append(_block(f"Your variables when it {ending}", listing))
    return [_row(parts)]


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
        shown = []
        for title, png, caption in panels(verdict):
            image = _image(png, f"{title} of {name}, {caption}.", border)
            shown.append(_titled(title, f"{image}<small>{caption}</small>"))
        return [_row(shown)]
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
    return _titled(
        title, f'<pre style="{PLAIN_TEXT};padding:0;background-color:transparent">{escape(text)}</pre>'
    )


def _hanging(prefix: str, text: str) -> str:
    return prefix + text.replace("\n", "\n" + " " * len(prefix))


def _distinct(entries: np.ndarray, digits: int) -> int:
    return len(np.unique(entries.round(digits)))


def _format(value: Any) -> str:
    match value:
        case Opaque():
            return value.description
        case np.ndarray() if value.size > MAX_PRINTED_ENTRIES:
            return f"{value.dtype} array of shape {value.shape}"
        case np.ndarray():
            # Enough digits to tell the entries apart.
            digits = 10 if value.dtype.kind == "f" and _distinct(value, 5) < _distinct(value, 10) else 5
            text = np.array2string(
                value, precision=digits, suppress_small=True, separator=", ", max_line_width=90
            )
            return f"{text}  (uint8)" if value.dtype == np.uint8 else text
        case list() | tuple():
            parts = [_format(part) for part in value[:MAX_PRINTED_ENTRIES]]
            if len(value) > MAX_PRINTED_ENTRIES:
                parts.append("…")
            joined = (",\n" if any("\n" in part for part in parts) else ", ").join(parts)
            opening, closing = "[]" if isinstance(value, list) else "()"
            return _hanging(opening, joined[:2000]) + closing
        case set() | frozenset() if value:
            return f"{{{_format(sorted(value, key=repr))[1:-1]}}}"
        case dict():
            return "\n".join(_hanging(f"{key}: ", _format(part)) for key, part in value.items())[:2000]
        case float() | complex():
            return f"{value:.7g}"
    return repr(value)[:200]
