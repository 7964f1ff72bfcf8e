"""A step that was left out: a transpose, a conversion, a factor, a term."""

import ast
from collections.abc import Iterator

from grader.checks.diagnosis.edits.source import Edit, Source
from grader.checks.diagnosis.observing import Form
from grader.checks.syntax import called_name

# An edit's cost, what it says after the expression, and its text. TEXT stands for the expression,
# and ATOM for it in any brackets that it needs beside an operator.
Template = tuple[float, str, str]

IN_REVERSE = "is needed in reverse order"
CUTTING = {"int", "floor", "uint8", "astype"}
SMALL_STEPS = {
    "ATOM / 2": "is twice as large as it should be",
    "2 * ATOM": "is half as large as it should be",
    "1 - ATOM": "stands where its complement to 1 is needed",
    "1 / ATOM": "stands where its reciprocal is needed",
}
RARE_STEPS = {
    "100 * ATOM": "is not turned into per cent",
    "255 * ATOM": "is not scaled to the levels 0 to 255",
    "np.exp(TEXT)": "stands where its exponential is needed",
    "1 + ATOM": "is 1 too small",
    "np.clip(TEXT, 0, 255)": "is not limited to the levels 0 to 255",
}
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
        if form.is_numeric:
            steps = [*_conversions_of_numbers(source, node, form)]
        else:
            steps = [*_conversions_of_sequence(source, node)]
        is_index = isinstance(parent, ast.Subscript | ast.Slice) or called_name(parent) == "range"
        if form.is_numeric and not is_index:
            steps += _arithmetic(source, node, form)
        text, atom = source.of(node), source.atom(node)
        for cost, fault, template in (step for step in steps if step[0] <= most_cost):
            new = template.replace("ATOM", atom) if "ATOM" in template else template.replace("TEXT", text)
            place = source.replace_by_operation if " " in template.replace(", ", "") else source.replace
            yield place(cost, f"<old> {fault}.", node, new)


def _stands_alone(source: Source, node: ast.expr) -> bool:
    """Whether it is all that is assigned, returned or passed on."""
    return not isinstance(source.parents[node], ast.BinOp | ast.UnaryOp | ast.Attribute)


def _is_returned(source: Source, node: ast.expr) -> bool:
    """Whether it is what a `return` gives, or an immediate part of that."""
    parent = source.parents[node]
    return isinstance(parent, ast.Return) or isinstance(source.parents.get(parent), ast.Return)


def _conversions_of_sequence(source: Source, node: ast.expr) -> Iterator[Template]:
    parent = source.parents[node]
    if isinstance(parent, ast.Assign | ast.For) and isinstance(node, ast.Name):
        yield 1.4, "itself is used here, where a copy of it is needed", "ATOM[:]"
    yield 2.2, IN_REVERSE, "ATOM[::-1]"
    yield 2.1, "is not an array, and one is needed", "np.array(TEXT)"
    yield 2.4, "is used whole, where only its first item is needed", "ATOM[0]"
    yield 2.6, "is used whole, where only its last item is needed", "ATOM[-1]"
    if isinstance(parent, ast.For | ast.comprehension):
        yield 1.6, "gives the loop its items, where their positions are needed", "range(len(TEXT))"
        if isinstance(parent.target, ast.Tuple):
            yield 1.6, "gives the loop its items without their positions", "enumerate(TEXT)"
    if called_name(parent) == "range":
        yield 0.8, "itself is given to `range`, where its length is needed", "len(TEXT)"
    if _is_returned(source, node):
        yield 2.4, "is not summed", "sum(TEXT)"


def _conversions_of_numbers(source: Source, node: ast.expr, form: Form) -> Iterator[Template]:
    parent, axes = source.parents[node], len(form.shape)
    is_result = _is_returned(source, node)
    if form.is_whole_number and isinstance(parent, ast.For | ast.comprehension):
        yield 0.8, "is one number, and a loop needs a range", "range(TEXT)"
    if form.is_whole_number and isinstance(parent, ast.Return):
        for name in (name for name, other in source.variables(node).items() if other.shape):
            yield 2.2, f"is a position, which is not looked up in `{name}`", f"{name}[TEXT]"
    if axes == 2:
        yield 1.6, "has its rows where its columns are needed", "ATOM.T"
        yield 2.6, "is not flipped along both axes", "ATOM[::-1, ::-1]"
        yield 2.4, "is taken row by row, where its single entries are needed", "ATOM.ravel()"
        if form.shape[0] == form.shape[1]:
            yield 2.2, "stands where its inverse is needed", "np.linalg.inv(TEXT)"
            yield 2.7, "stands where its determinant is needed", "np.linalg.det(TEXT)"
            yield 2.9, "stands where only its diagonal is needed", "np.diag(TEXT)"
    if axes == 1:
        yield 2.0, "has one axis, so it acts as a row where a column is needed", "ATOM[:, None]"
        yield 2.9, IN_REVERSE, "ATOM[::-1]"
        yield 2.9, "stands where its running sum is needed", "np.cumsum(TEXT)"
    if axes and isinstance(parent, ast.Assign) and isinstance(node, ast.Name) and source.seen.changes_input:
        yield 0.9, "gets a second name here, but is not copied", "ATOM.copy()"
    if axes and set(form.shape) == {1}:
        yield 1.8, "is an array, where one number is needed", "ATOM.item()"
    if form.kind == "c":
        yield 1.7, "stands where its conjugate is needed", "np.conj(TEXT)"
        yield 1.9, "is complex, and its magnitude is needed", "np.abs(TEXT)"
        yield 1.5 if is_result else 2.1, "is complex, and only its real part is needed", "ATOM.real"
    if axes == 2 and "fft" in source.text:
        yield (
            2.5,
            "is not transformed",
            "np.fft.ifft2(TEXT).real" if form.kind == "c" else "np.fft.fft2(TEXT)",
        )
        yield 3.0, "is not centred", "np.fft.fftshift(TEXT)"
    if form.kind == "u" or (form.kind in "ib" and axes):
        yield (
            1.7 if form.kind == "u" else 2.9,
            "holds whole numbers, where floats are needed",
            "ATOM.astype(float)",
        )
    if form.kind == "u":
        yield 1.7, "has a type that is too narrow for the calculation", "ATOM.astype(int)"
    if form.kind == "f" and (isinstance(parent, ast.Subscript | ast.Slice | ast.Tuple) or is_result):
        yield 2.3, "is floating-point, where integers are needed", "ATOM.astype(int)" if axes else "int(TEXT)"
    if form.kind == "f" and (called_name(parent) in CUTTING or getattr(parent, "attr", "") in CUTTING):
        yield 1.6, "has its fraction cut off, where it should be rounded", "ATOM + 0.5"


def _arithmetic(source: Source, node: ast.expr, form: Form) -> Iterator[Template]:
    stands_alone, variables = _stands_alone(source, node), source.variables(node)
    # Most of these would do the same for a factor as for the product that holds it.
    extra = 0 if stands_alone else 0.5
    is_exponent = called_name(source.parents[node]) == "exp"
    if not form.is_whole_number or stands_alone:
        yield 1.5 if is_exponent else 2.4 + extra, "has the wrong sign", "-ATOM"
    for name in source.unused(node):
        if variables[name].is_numeric:
            for symbol in "+*/-":
                yield 1.9 + extra, f"is not combined with `{name}`", f"ATOM {symbol} {name}"
        if variables[name].shape and form.kind in "iu":
            yield 1.7, f"is a position, which is not looked up in `{name}`", f"{name}[TEXT]"
        elif not variables[name].shape:
            yield 2.2, f"is not kept from falling below `{name}`", f"np.maximum(TEXT, {name})"
    if called_name(node) == "sin" or is_exponent:
        yield 2.0, "lacks the imaginary unit", "1j * ATOM"
    if called_name(node) == "sum":
        yield 2.3, "stands where its square root is needed", "np.sqrt(TEXT)"
    if form.kind != "c":
        yield 2.7, "stands where its square root is needed", "np.sqrt(TEXT)"
        yield 3.0, "stands where its absolute value is needed", "np.abs(TEXT)"
    if form.kind in "fc" or not source.is_in_loop(node):
        yield 2.6, "stands where its square is needed", "ATOM ** 2"
    for template, fault in SMALL_STEPS.items():
        yield (2.3 if is_exponent else 2.9) + extra, fault, template
    for word, template in STATED_STEPS.items():
        if form.kind == "f" and word in source.statement:
            yield 2.7, "lacks a step that the exercise names", template
    if not stands_alone:
        return
    if form.shape and isinstance(source.parents[node], ast.Return):
        for reduction in (".min()", ".max()", ".mean()", ".argmin(-1)", ".argmax(-1)", "[0]"):
            yield 2.8, "is returned whole, one step before the result", f"ATOM{reduction}"
    if form.shape:
        for template in ("ATOM.sum()", "ATOM.sum(axis=0)", "ATOM.sum(axis=-1)", "ATOM.mean(axis=0)"):
            yield 3.1, "is not summed or averaged", template
        yield 3.1, "is not measured from its mean", "ATOM - ATOM.mean(axis=0)"
    for template, fault in RARE_STEPS.items():
        yield 3.5, fault, template
    for name, other in variables.items():
        if other.is_numeric and name != source.of(node) and not form.is_whole_number:
            if other.shape:
                yield 3.3, f"is not divided by the length of `{name}`", f"ATOM / len({name})"
            # A term that is left out is mostly an input, and has the shape of a row or of the whole.
            is_apt = name in source.parameters(node) and other.shape in ((), form.shape, form.shape[-1:])
            for symbol in "+*/-" if is_apt else "":
                yield 2.8, f"is not combined with `{name}`", f"ATOM {symbol} {name}"
