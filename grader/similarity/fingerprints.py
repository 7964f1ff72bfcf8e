"""What is left of an answer once names, comments, layout and the order of its statements are gone."""

import keyword
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator

# The checksum of each run of a few tokens or words in the answer.
Fingerprint = frozenset[int]

MAX_CHARACTERS = 20_000
CODE_RUN, PROSE_RUN = 4, 3
# By pattern and not by syntax tree: it is ten times as fast, and code that does not parse is compared too.
COMMENT_OR_TEXT = re.compile(r'''#.*|"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"[^"\n]*"|'[^'\n]*\'''')
TOKEN = re.compile(r"\.?[^\W\d]\w*|\d*\.?\d+\.?(?:[eE][-+]?\d+)?j?|\*\*|//|[-+*/<>=!]=|[^\s\\,]|\n")
KEPT_NAMES = {*keyword.kwlist, "range", "len", "abs", "sum", "min", "max", "zip", "enumerate", "round"}
KEPT_NAMES |= {"int", "float", "complex", "list", "sorted", "print"}
# The stub gives the first, and the others are added and removed at no cost.
IGNORED_STATEMENTS = {"def", "import", "from", "print", "pass", "assert"}
DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def code_fingerprint(source: str) -> Fingerprint:
    return _runs(_statements(source[:MAX_CHARACTERS]), CODE_RUN)


def prose_fingerprint(text: str) -> Fingerprint:
    text = re.sub(r"data:[\w/+]+;base64,[\w+/=]*", "", text)[:MAX_CHARACTERS]
    sentences = re.split(r"[.!?]\s", unicodedata.normalize("NFKC", text).casefold())
    return _runs((re.findall(r"[^\W_]+", sentence) for sentence in sentences), PROSE_RUN)


def _runs(sequences: Iterable[list[str]], length: int) -> Fingerprint:
    """No run crosses from one statement or sentence to the next, so their order does not matter."""
    runs: set[tuple[str, ...]] = set()
    for tokens in sequences:
        runs.update(zip(*(tokens[start:] for start in range(length)), strict=False))
    return frozenset(zlib.crc32(" ".join(run).encode(errors="replace")) for run in runs)


def _statements(source: str) -> Iterator[list[str]]:
    statement, depth = ["<"], 0
    for token in TOKEN.findall(COMMENT_OR_TEXT.sub("", source).replace("\\\n", " ") + "\n"):
        if token in DEPTH:
            depth = max(0, depth + DEPTH[token])
            if token == "[":  # formatters add and drop round brackets
                statement.append(token)
        elif token in "\n;" or (token == ":" and not depth and "lambda" not in statement):
            if not depth:
                if statement[1:] and statement[1] not in IGNORED_STATEMENTS:
                    yield [*statement, ">"]
                statement = ["<"]
        elif token.isidentifier():
            statement.append(token if token in KEPT_NAMES else "name")
        elif token[0].isdigit() or token[1:2].isdigit():
            statement.append(_number(token))
        else:
            statement.append(token)


def _number(token: str) -> str:
    try:
        return str(complex(token))
    except ValueError:
        return token
