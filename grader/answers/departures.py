"""Code that may work in the student's kernel, and goes another way here without an error that says so."""

import re
import sys
from collections.abc import Iterator
from importlib.util import find_spec

from grader.answers.planning import Plan
from grader.answers.work import Work

# The same quotes, a backslash or a line break inside an f-string's braces; type parameters; t-strings;
# and `except A, B:`.
NEWER_SYNTAX = re.compile(
    r"""\b[rR]?[fF][rR]?(["'])(?:(?!\1).){0,500}\{[^{}]{0,200}"""
    r"""(?:\1[^{}]{0,200}\1|\\|\n)[^{}]{0,200}[{}]"""
    r"""|^\s*type \w+.*=|^\s*(?:def|class) \w+\[|\bt["']|^\s*except [\w.]+, """,
    re.MULTILINE,
)
NEWER_PYTHON = f"may need a newer Python than the grader's {sys.version_info.major}.{sys.version_info.minor}"
LOOKS_FOR_FILES = re.compile(r"\b(?:i?glob|rglob|listdir|iterdir|walk|exists|isfile|is_file)\(")
GUARDED_IMPORT = re.compile(r"\btry:\s+(?:import|from) (\w+)")
# Magics that give a name its value in a way that cannot be repeated here.
BINDING_MAGIC = re.compile(r"^[ \t]*(?:%store[ \t]+-r|%%capture|%%(?:bash|sh|script)\b.*--out)\b(.*)", re.M)
CELL_MAGIC = re.compile(r"\s*(%%(?!time|capture|prun|writefile|file)\w+)")


def departures(work: Work, name: str, plan: Plan, has_crashed: bool) -> Iterator[str]:
    """Each is the end of a sentence. Most are worth a person's time only if the answer raised an error."""
    own = [placed for placed in plan.needed if placed.origin == "student"]
    cells = {placed.cell for placed in own if placed.statement.is_data}
    for placed in work.statements:
        source = placed.statement.source
        if placed.cell in cells and placed.statement.kind == "broken" and NEWER_SYNTAX.search(source):
            yield f"`{first_line(source)}` {NEWER_PYTHON}"
    for source in (placed.statement.source for placed in own):
        if "get_ipython().getoutput(" in source:
            yield "it needs the output of a shell command, which is not run"
        if has_crashed:
            yield from _missing_here(source)
    unbound = {each for each in plan.reaches if not work.binders[each]}
    for source in (cell.source for cell in work.cells if cell.kind == "code"):
        if has_crashed:
            yield from _bound_by_magics(source, unbound)
        wrapper = CELL_MAGIC.match(source)
        if wrapper and not work.answers[name].is_written and f"def {name}(" in source:
            yield f"it is in a cell for `{wrapper[1]}`, which the grader cannot run"


def _missing_here(source: str) -> Iterator[str]:
    if LOOKS_FOR_FILES.search(source):
        yield f"`{first_line(source)}` looks for files, which may not have been handed in"
    for module in GUARDED_IMPORT.findall(source):
        if module not in sys.modules and not find_spec(module):
            yield f"it tries to import {module}, which the grader lacks"


def _bound_by_magics(source: str, unbound: set[str]) -> Iterator[str]:
    for magic in BINDING_MAGIC.finditer(source):
        if unbound & set(magic[1].split()) or magic[0].strip() == "%store -r":
            yield f"it needs what `{first_line(magic[0])}` gave in the student's own session"


def first_line(source: str) -> str:
    return source.strip().partition("\n")[0][:80]
