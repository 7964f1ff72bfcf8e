"""IPython's syntax as plain Python."""

import re
from pathlib import PurePosixPath

# Cell magics whose body is Python that runs in the notebook.
WRAPPER = re.compile(r"\A(?:\s*(?:#.*\n|%%(?:time|timeit|capture|prun)\b.*\n))+")
TIMED_LINE = re.compile(r"^([ \t]*(?:[\w, ]+=[ \t]*)?)%(?:time|prun)[ \t]+", re.MULTILINE)
RUN_LINE = re.compile(r"^%run[ \t]+(?:-i[ \t]+)?(?:\./)?(\w+)(?:\.py)?[ \t]*$", re.MULTILINE)
WRITTEN_FILE = re.compile(r"\s*%%(?:writefile|file)[ \t]+(\S+\.py)[ \t]*\n")
MAX_CHARACTERS = 100_000


def without_magics(cell: str) -> str:
    """Timing magics run their code. Other magics and shell commands become calls on `get_ipython()`."""
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import, and seldom needed

    cell = RUN_LINE.sub(r"from \1 import *", TIMED_LINE.sub(r"\1", WRAPPER.sub("", cell)))
    try:
        return TransformerManager().transform_cell(cell) if len(cell) <= MAX_CHARACTERS else cell
    except (SyntaxError, RuntimeError, ValueError, IndexError):
        return cell


def written_module(cell: str) -> dict[str, str]:
    """The module that a %%writefile cell makes, by name."""
    header = WRITTEN_FILE.match(cell)
    return {PurePosixPath(header[1]).stem: cell[header.end() :]} if header else {}
