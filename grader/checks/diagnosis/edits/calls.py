"""Another function, or the same one with other options, or no call at all."""

import ast
from collections.abc import Iterator
from difflib import get_close_matches

import numpy as np

from grader.checks.diagnosis.edits import sentences as say
from grader.checks.diagnosis.edits.source import Edit, Source
from grader.checks.formatting import quoted
from grader.checks.syntax import called_name

# Within a family, the nearer in the list, the more often confused.
FAMILIES = [
    line.split()
    for line in """
    argmin argmax max min
    argmin min
    argsort sort
    sum mean median
    cumsum sum prod
    min mean max sum
    max maximum minimum min
    amax amin
    log10 log log2 exp
    round floor ceil rint
    fft fft2 ifft2 ifft
    fft ifft
    rfft2 fft2
    fftshift ifftshift
    real abs imag
    abs square sqrt
    zeros empty ones
    zeros_like empty_like ones_like
    vstack hstack column_stack stack concatenate
    multiply dot outer
    multiply matmul
    inner outer
    add subtract
    divide multiply
    sin cos tan
    inv det trace
    std var
    cov corrcoef
    append extend
    any all
    flipud flip fliplr transpose
    uint8 int64 float64
    int float complex
    int round
    len sum
    range enumerate
    plot scatter
    """.strip().splitlines()
]
REDUCING = {"sum", "mean", "max", "min", "amax", "amin", "argmax", "argmin", "norm", "std", "var", "prod"}
ALONG_AN_AXIS = REDUCING | {"argsort", "sort", "cumsum", "concatenate", "stack", "flip", "roll", "append"}
MAKING = {"zeros", "ones", "empty", "full", "zeros_like", "ones_like", "empty_like", "array", "asarray"}
OPTIONS = {
    "cov": ["rowvar=False", "bias=True"],
    "var": ["ddof=1"],
    "std": ["ddof=1"],
    "linspace": ["endpoint=False"],
    "meshgrid": ["indexing='ij'"],
    "sorted": ["reverse=True"],
    "sort": ["reverse=True"],
    "bincount": ["minlength=256"],
    "histogram": ["range=(0, 256)"],
} | {name: ["dtype=float", "dtype=complex", "dtype=int"] for name in MAKING}
BUILT_IN_FOR_NUMPY = {
    "max": ["maximum", "max", "argmax"],
    "min": ["minimum", "min", "argmin"],
    "sum": ["sum"],
    "abs": ["linalg.norm"],
    "len": ["linalg.norm"],
    "sorted": ["argsort"],
}
TYPES = {"int", "float", "complex", "bool", "np.uint8", "np.int8", "np.float16", "'uint8'", '"uint8"'}


def edits(source: Source) -> Iterator[Edit]:
    for node in source.reached(ast.Attribute):
        yield from _attributes(source, node)
    for name in source.reached(ast.Name):
        if source.form(name).kind == "m":
            yield from _built_ins(source, name)
    for call in source.reached(ast.Call):
        if called_name(call) != "print":
            yield from _options(source, call)
            yield from _left_out(source, call)
    for subscript in source.reached(ast.Subscript):
        # NumPy would read a bare `np.r_` as an endless sequence.
        if isinstance(subscript.ctx, ast.Load) and source.form(subscript.value).kind != "o":
            yield source.replace(
                2.3,
                "<old> takes only a part, where the whole is needed.",
                subscript,
                source.atom(subscript.value),
            )
        if source.form(subscript.value).kind == "m":
            text = f"{source.of(subscript.value)}({source.of(subscript.slice)})"
            yield source.replace(
                0.7, "<old> has square brackets, but a call takes round ones.", subscript, text
            )


def _confused_with(source: Source, name: str) -> Iterator[tuple[str, float]]:
    has_complex = any(form.kind == "c" for form in source.seen.expressions.values())
    for family in (names for names in FAMILIES if name in names):
        for other in family:
            if other != name and (has_complex or other not in ("real", "imag")):
                yield other, 0.9 + 0.3 * abs(family.index(name) - family.index(other))


def _attributes(source: Source, node: ast.Attribute) -> Iterator[Edit]:
    end, owner, parent = source.span(node)[1], source.atom(node.value), source.parents[node]
    is_called = isinstance(parent, ast.Call) and parent.func is node

    def renamed(cost: float, sentence: str, name: str) -> Edit:
        return source.edit(cost, sentence, (end - len(node.attr), end, name))

    for other, cost in _confused_with(source, node.attr):
        yield renamed(
            cost, say.TYPE if node.attr.startswith(("uint", "int", "float")) else say.FUNCTION, other
        )
    if owner in ("math", "cmath"):
        yield source.replace(1.2, "<old> works on single numbers, not on arrays.", node.value, "np")
    if owner == "self":
        others = {other.attr for other in source.reached(ast.Attribute) if source.of(other.value) == "self"}
        yield from (renamed(1.9, say.VARIABLE, other) for other in sorted(others - {node.attr}))
    elif source.form(node).kind == "?" and source.form(node.value).kind != "?":
        home = {"np": np, "np.fft": np.fft, "np.linalg": np.linalg}.get(owner, np.ndarray)
        if not hasattr(home, node.attr):
            yield from (
                renamed(0.8, say.MISSPELT, other) for other in get_close_matches(node.attr, dir(home))
            )
            yield from (renamed(0.8, say.MISSPELT, f"{inner}.{node.attr}") for inner in ("fft", "linalg"))
    if source.form(node.value).is_numeric and not is_called:
        if source.form(node).kind == "m":
            yield source.edit(
                0.7, f"`{node.attr}` is named, but not called: that takes `()`.", (end, end, "()")
            )
        elif node.attr in ("size", "shape", "ndim"):
            for text in (f"len({owner})", f"{owner}.shape[1]", f"{owner}.size", f"{owner}.sum()"):
                yield source.replace(1.5, say.SIZE, node, text)
        else:
            if source.form(node.value).kind == "c":
                function = "conj" if node.attr == "T" else "abs"
                yield source.replace(
                    1.7,
                    "<old> is not what is needed of these complex numbers.",
                    node,
                    f"np.{function}({owner})",
                )
            yield source.replace(1.3, f"The `.{node.attr}` of <old> does not belong here.", node, owner)
    if isinstance(parent, ast.Subscript) and node.attr == "shape":
        yield source.replace(1.8, say.SIZE, parent, f"{owner}.size")
    if node.attr == "pi":
        for text, cost in (("2 * ", 1.9), ("1j * ", 2.1)):
            yield source.replace_by_operation(
                cost, "A factor is missing beside <old>.", node, text + source.of(node)
            )


def _built_ins(source: Source, node: ast.Name) -> Iterator[Edit]:
    for other, cost in _confused_with(source, node.id):
        yield source.replace(cost, say.TYPE if node.id in TYPES else say.FUNCTION, node, other)
        if hasattr(np.fft, other):
            yield source.replace(cost, say.FUNCTION, node, f"np.fft.{other}")
    for other in BUILT_IN_FOR_NUMPY.get(node.id, []):
        yield source.replace(1.6, say.FUNCTION, node, f"np.{other}")
    functions = [found.name for found in source.program.tree.body if isinstance(found, ast.FunctionDef)]
    if node.id in functions:
        for other in functions:
            if other not in (node.id, source.program.owner(node.lineno)):
                yield source.replace(2, say.FUNCTION, node, other)


def _options(source: Source, call: ast.Call) -> Iterator[Edit]:
    name, given = called_name(call), {keyword.arg for keyword in call.keywords}
    arguments = sorted([*call.args, *call.keywords], key=source.span)
    at = source.span(arguments[-1])[1] if arguments else source.span(call)[1] - 1

    def added(cost: float, sentence: str, option: str) -> Edit:
        sentence = sentence.replace("<part>", quoted(source.of(call)))
        return source.edit(cost, sentence, (at, at, f", {option}" if arguments else option))

    if name in ALONG_AN_AXIS and "axis" not in given:
        for axis in ("0", "1", "-1"):
            yield added(1.3, "<part> is not told which axis to work along.", f"axis={axis}")
            if name in REDUCING and "keepdims" not in given:
                yield added(
                    1.6, "<part> must work along one axis, and keep that axis.", f"axis={axis}, keepdims=True"
                )
    if name in REDUCING and "keepdims" not in given:
        yield added(1.3, "<part> drops an axis that is needed to line the result up.", "keepdims=True")
    for option in OPTIONS.get(name, []):
        if option.partition("=")[0] not in given:
            yield added(
                1.4,
                say.TYPE if name in MAKING else f"<part> needs its option `{option.partition('=')[0]}`.",
                option,
            )
    for before, argument in zip([None, *arguments], arguments, strict=False):
        value = argument.value if isinstance(argument, ast.keyword) else argument
        if source.of(value) in TYPES or source.of(value).endswith(".dtype"):
            for other in ("float", "int", "complex", "np.uint8"):
                yield source.replace(1.3, say.TYPE, value, other)
        if isinstance(argument, ast.keyword) or (before and argument is arguments[-1]):
            start, end = source.span(argument)
            sentence = f"`{source.of(argument)}` does not belong in <part>."
            cost = 1.7 if isinstance(argument, ast.keyword) else 2.3
            yield source.edit(cost, sentence, (source.span(before)[1] if before else start, end, ""))
    if name == "len" and call.args and len(source.form(call.args[0]).shape) > 1:
        for size in ("size", "shape[1]"):
            yield source.replace(1.4, say.SIZE, call, f"{source.atom(call.args[0])}.{size}")


def _left_out(source: Source, call: ast.Call) -> Iterator[Edit]:
    callee = source.form(call.func)
    if callee.kind not in "m?":
        inside = ", ".join(map(source.of, call.args))
        for text in (f"[{inside}]", f" * ({inside})", ""):
            yield source.replace(
                0.7,
                f"<old> calls `{source.of(call.func)}`, which is not a function.",
                call,
                source.atom(call.func) + text,
            )
    elif isinstance(source.parents[call], ast.Expr):
        return  # a bare name is no statement; another edit takes the line out
    elif isinstance(call.func, ast.Attribute) and source.form(call.func.value).kind not in "m?":
        yield source.replace(
            1.9,
            f"The call of `{call.func.attr}` in <old> does not belong here.",
            call,
            source.atom(call.func.value),
        )
        if call.func.attr == "dot" and call.args:
            text = f"{source.atom(call.func.value)} * {source.atom(call.args[0])}"
            yield source.replace_by_operation(
                1.8, "<old> is a dot product, where one entry by entry is needed.", call, text
            )
            yield source.exchange(1.6, call.func.value, call.args[0])
    elif call.args and not isinstance(call.args[0], ast.Starred):
        for cost, argument in zip((1.9, 2.6), call.args, strict=False):
            statement = source.parents[call]
            if isinstance(statement, ast.Assign) and source.of(statement.targets[0]) == source.of(argument):
                continue  # nobody writes `a = a`; another edit takes the line out
            yield source.replace(
                cost,
                f"The call of `{source.of(call.func)}` in <old> does not belong here.",
                call,
                source.atom(argument),
            )
        if called_name(call) in ("abs", "absolute") and source.form(call.args[0]).kind == "c":
            yield source.replace(
                1.2,
                "<old> is the magnitude, where the real part is needed.",
                call,
                f"{source.atom(call.args[0])}.real",
            )
        if called_name(call) in ("sum", "len") and len(source.form(call.args[0]).shape) == 1:
            yield source.replace(
                2.0,
                "<old> is not the vector's Euclidean length.",
                call,
                f"np.linalg.norm({source.of(call.args[0])})",
            )
        if called_name(call) == "tanh":
            yield source.replace(
                2.0,
                "<old> is not the logistic function.",
                call,
                f"(1 / (1 + np.exp(-{source.atom(call.args[0])})))",
            )
        if called_name(call) in ("round", "rint", "around"):
            yield source.replace(
                1.5,
                "<old> sends a half to the even neighbour, not up.",
                call,
                f"np.floor({source.of(call.args[0])} + 0.5)",
            )
