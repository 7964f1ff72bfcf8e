"""LaTeX as MathML, which browsers draw without a script, and the font without which nothing stretches."""

import base64
from functools import cache
from html import escape
from importlib.resources import files

from math_core import LatexError, LatexToMathML

MAX_FORMULA_CHARACTERS = 2_000
TAGS = {
    *("math", "mi", "mn", "mo", "mtext", "mspace", "mrow", "mfrac", "msqrt", "mroot", "mstyle", "mpadded"),
    *("mphantom", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mmultiscripts", "mprescripts"),
    *("mtable", "mtr", "mtd", "menclose"),
}
ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "stretchy", "symmetric", "largeop", "form"),
    *("movablelimits", "accent", "accentunder", "lspace", "rspace", "minsize", "maxsize", "linethickness"),
    *("width", "style", "notation"),
}
# Chromium lays a stretched bar onto the letter below it, so the style draws the bar instead.
OVERLINE = '<mo stretchy="true">\u0332</mo></mover>', '<mo form="postfix">\u203e</mo></mover>'
STYLE = """
math { font-family: "Course Math", math; font-size: 1.08em; }
span:has(> math) { white-space: nowrap; }
math[display="block"] { margin: .5em 0; padding: .2em 0; overflow: auto hidden; }
mtd { padding: .15em .4em; text-align: center; justify-items: center; }
mover:has(> mo[form="postfix"]:last-child) > :first-child { padding-top: .13em; border-top: .06em solid; }
mover > mo[form="postfix"]:last-child { font-size: 0; }
menclose[notation="box"] { padding: .2em; border: .06em solid; }
menclose[notation$="strike"] { text-decoration: line-through; }
"""

_latex = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)


def formula_html(latex: str, is_display: bool) -> str:
    try:
        if len(latex) <= MAX_FORMULA_CHARACTERS:
            return _latex.convert_with_local_state(latex, displaystyle=is_display).replace(*OVERLINE)
    except LatexError:
        pass
    return f"<code>{escape(latex)}</code>"


@cache
def math_css() -> str:
    """With the font inside it. A content security policy must allow `font-src data:`."""
    font = base64.b64encode((files(__name__) / "font.woff2").read_bytes()).decode()
    return f'@font-face {{ font-family: "Course Math"; src: url(data:font/woff2;base64,{font}); }}{STYLE}'
