"""A step that was left out: a transpose, a conversion, a factor, a term."""

import ast
from collections.abc import Iterator

from grader.checks.diagnosis.edits.source import Edit, Source
from grader.checks.diagnosis.observing import Form
from grader.checks.syntax import called_name

# An edit's cost, its kind, and its text. TEXT stands for the expression, and ATOM for it in any brackets
# that it needs beside an operator.
Template = tuple[float, str, str]

CUTTING = {"int", "floor", "uint8", "astype"}
# Worth trying only where the exercise speaks of them.
STATED_STEPS = {
    "logistic": "1 / (1 + np.exp(-ATOM))",
    "network": "1 / (1 + np.exp(-ATOM))",
    "log10": "np.log10(TEXT)",
    "20": "20 * ATOM",
    "2π": "2 * np.pi * ATOM",
    "uint8": "ATOM.astype(np.uint8)",
}


def edits(source: Source, most_cost: float) -> Iterator[Edit]:
    for node, form in source.values():
        parent = source.parents[node]
        if isinstance(parent, ast.Attribute) and parent.attr in ("shape", "size", "ndim", "dtype"):
            continue
        steps = [*_conversions(source, node, form)]
        is_index = isinstance(parent, ast.Subscript | ast.Slice) or called_name(parent) == "range"
        if form.is_numeric and not is_index:
            steps += _arithmetic(source, node, form)
        text, atom = source.of(node), source.atom(node)
        for cost, kind, template in (step for step in steps if step[0] <= most_cost):
            new = template.replace("ATOM", atom) if "ATOM" in template else template.replace("TEXT", text)
            place = source.replace_by_operation if " " in template.replace(", ", "") else source.replace
            yield place(cost, kind, node, new)


def _stands_alone(source: Source, node: ast.expr) -> bool:
    """Whether it is all that is assigned, returned or passed on."""
    return not isinstance(source.parents[node], ast.BinOp | ast.UnaryOp | ast.Attribute)


def _conversions(source: Source, node: ast.expr, form: Form) -> Iterator[Template]:
    parent, axes = source.parents[node], len(form.shape)
    is_result = isinstance(parent, ast.Return) or isinstance(source.parents.get(parent), ast.Return)
    if form.kind == "s":
        yield 2.2, "order", "ATOM[::-1]"
        yield 2.1, "type", "np.array(TEXT)"
        yield 2.4, "index", "ATOM[0]"
        yield 2.6, "index", "ATOM[-1]"
        if isinstance(parent, ast.For | ast.comprehension):
            yield 1.6, "missing", "range(len(TEXT))"
            yield 1.6, "missing", "enumerate(TEXT)"
        if is_result:
            yield 2.4, "missing", "sum(TEXT)"
    if not form.is_numeric:
        return
    if form.is_whole_number and isinstance(parent, ast.For | ast.comprehension):
        yield 0.8, "missing", "range(TEXT)"
    if axes == 2:
        yield 1.6, "transpose", "ATOM.T"
        yield 2.6, "order", "ATOM[::-1, ::-1]"
        yield 2.4, "shape", "ATOM.ravel()"
        if form.shape[0] == form.shape[1]:
            yield 2.2, "missing", "np.linalg.inv(TEXT)"
            yield 2.7, "missing", "np.linalg.det(TEXT)"
            yield 2.9, "missing", "np.diag(TEXT)"
    if axes == 1:
        yield 2.0, "shape", "ATOM[:, None]"
        yield 2.9, "order", "ATOM[::-1]"
        yield 2.9, "missing", "np.cumsum(TEXT)"
    if axes and isinstance(parent, ast.Assign) and isinstance(node, ast.Name) and source.seen.changing_line:
        yield 0.9, "in place", "ATOM.copy()"
    if axes and set(form.shape) == {1}:
        yield 1.8, "shape", "ATOM.item()"
    if form.kind == "c":
        yield 1.7, "missing", "np.conj(TEXT)"
        yield 1.9, "missing", "np.abs(TEXT)"
        yield 1.5 if is_result else 2.1, "missing", "ATOM.real"
    if axes == 2 and "fft" in source.text:
        yield 2.5, "missing", "np.fft.ifft2(TEXT).real" if form.kind == "c" else "np.fft.fft2(TEXT)"
        yield 3.0, "missing", "np.fft.fftshift(TEXT)"
    if form.kind == "u" or (form.kind in "ib" and axes):
        yield 1.7 if form.kind == "u" else 2.9, "type", "ATOM.astype(float)"
    if form.kind == "u":
        yield 1.7, "type", "ATOM.astype(int)"
    if form.kind == "f" and (isinstance(parent, ast.Subscript | ast.Slice | ast.Tuple) or is_result):
        yield 2.3, "type", "ATOM.astype(int)" if axes else "int(TEXT)"
    if form.kind == "f" and (called_name(parent) in CUTTING or getattr(parent, "attr", "") in CUTTING):
        yield 1.6, "rounding", "ATOM + 0.5"


def _arithmetic(source: Source, node: ast.expr, form: Form) -> Iterator[Template]:
    stands_alone, variables = _stands_alone(source, node), source.variables(node)
    # Most of these would do the same for a factor as for the product that holds it.
    extra = 0 if stands_alone else 0.5
    is_exponent = called_name(source.parents[node]) == "exp"
    if not form.is_whole_number or stands_alone:
        yield 1.5 if is_exponent else 2.4 + extra, "sign", "-ATOM"
    for name in source.unused(node):
        if variables[name].is_numeric:
            for symbol in "+*/-":
                yield 1.9 + extra, "missing", f"ATOM {symbol} {name}"
        if variables[name].shape and form.kind in "iu":
            yield 1.7, "missing", f"{name}[TEXT]"
        elif not variables[name].shape:
            yield 2.2, "missing", f"np.maximum(TEXT, {name})"
    if called_name(node) == "sin" or is_exponent:
        yield 2.0, "missing", "1j * ATOM"
    if called_name(node) == "sum":
        yield 2.3, "missing", "np.sqrt(TEXT)"
    if form.kind != "c":
        yield 2.7, "missing", "np.sqrt(TEXT)"
        yield 3.0, "missing", "np.abs(TEXT)"
    if form.kind in "fc" or not source.is_in_loop(node):
        yield 2.6, "missing", "ATOM ** 2"
    for template in ("ATOM / 2", "2 * ATOM", "1 - ATOM", "1 / ATOM"):
        yield (2.3 if is_exponent else 2.9) + extra, "missing", template
    for word, template in STATED_STEPS.items():
        if form.kind == "f" and word in source.statement:
            yield 2.7, "missing", template
    if not stands_alone:
        return
    if form.shape and isinstance(source.parents[node], ast.Return):
        for reduction in (".min()", ".max()", ".mean()", ".argmin(-1)", ".argmax(-1)", "[0]"):
            yield 2.8, "missing", f"ATOM{reduction}"
    if form.shape:
        for template in ("ATOM.sum()", "ATOM.sum(axis=0)", "ATOM.sum(axis=-1)", "ATOM.mean(axis=0)"):
            yield 3.1, "missing", template
        yield 3.1, "missing", "ATOM - ATOM.mean(axis=0)"
    for template in ("100 * ATOM", "255 * ATOM", "np.exp(TEXT)", "1 + ATOM", "np.clip(TEXT, 0, 255)"):
        yield 3.5, "missing", template
    for name, other in variables.items():
        if other.is_numeric and name != source.of(node) and not form.is_whole_number:
            if other.shape:
                yield 3.3, "missing", f"ATOM / len({name})"
            # A term that is left out is mostly an input, and has the shape of a row or of the whole.
            is_apt = name in source.parameters(node) and other.shape in ((), form.shape, form.shape[-1:])
            for symbol in "+*/-":
                yield 2.8 if is_apt else 3.8, "missing", f"ATOM {symbol} {name}"
