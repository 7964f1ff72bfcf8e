"""Steps that lose or distort information. Code from elsewhere has many, and most exercises call for none."""

import ast
import re

from grader.checks.syntax import called_name

# By name: the calls that take the step, and what a line that holds one does.
STEPS = {
    "clipping": ("clip maximum minimum nan_to_num", "limits the values"),
    "rounding": ("round around rint floor ceil trunc int uint8", "rounds the values, or makes them whole"),
    "magnitude": ("abs absolute fabs", "takes an absolute value"),
    "real_part": ("real", "drops the imaginary part"),
    "sign": ("sign", "keeps only the sign"),
    "logarithm": ("log log2 log10 log1p", "takes a logarithm"),
    "shift": ("fftshift ifftshift roll", "moves the entries round"),
    "product": ("prod", "multiplies all the entries together"),
    "normalising": ("", "divides by a largest value, a length or a spread"),
    "centring": ("", "subtracts a mean or an extreme value"),
}
SCALES = {"max", "amax", "ptp", "std", "norm"}
CENTRES = {"mean", "median", "min", "max"}


def step_of(node: ast.AST) -> tuple[str, ast.expr] | None:
    """The step that a node takes, and the value that it is taken on."""
    match node:
        case ast.Call(ast.Attribute(value, "astype"), [kind]) if re.search("int", ast.unparse(kind)):
            return "rounding", value
        case ast.Attribute(value, "real") if ast.unparse(value) != "np":
            return "real_part", value
        case ast.BinOp(value, ast.Div(), divisor) | ast.AugAssign(value, ast.Div(), divisor):
            return ("normalising", value) if SCALES & set(map(called_name, ast.walk(divisor))) else None
        case ast.BinOp(value, ast.Sub(), centre) | ast.AugAssign(value, ast.Sub(), centre):
            parts = map(ast.unparse, ast.walk(centre))
            is_its_own = called_name(centre) in CENTRES and ast.unparse(value) in parts
            return ("centring", value) if is_its_own else None
        case ast.Call(function, arguments):
            if isinstance(function, ast.Attribute) and called_name(node) in ("clip", "round"):
                arguments = arguments if ast.unparse(function.value) == "np" else [function.value]
            values = [each for each in arguments if not isinstance(each, ast.Constant)]
            for name, (calls, _) in STEPS.items():
                if values and called_name(node) in calls.split():
                    return name, values[0]
    return None


def needless_steps(right_answers: list[str]) -> tuple[str, ...]:
    nodes = (node for source in right_answers for node in ast.walk(ast.parse(source)))
    taken = {step[0] for step in map(step_of, nodes) if step}
    return tuple(name for name in STEPS if name not in taken)
