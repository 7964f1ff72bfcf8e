"""Every one-step change of a function: operators, constants, axes, dropped terms and calls."""

import ast
import copy

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div, ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
PAIRS = "min max, argmin argmax, minimum maximum, sum mean, cos sin, real imag, floor ceil, zeros ones"
PAIRS += ", fft2 ifft2, fftshift ifftshift, log10 log"
TWINS = {a: b for pair in PAIRS.split(", ") for a, b in (pair.split(), pair.split()[::-1])}


def changed(node, **fields):
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def replacements(node, parameters):
    match node:
        case ast.BinOp():
            yield from (changed(node, op=op()) for op in OPERATORS.get(type(node.op), []))
            yield from (node.left, node.right)
        case ast.AugAssign():
            yield from (changed(node, op=op()) for op in OPERATORS.get(type(node.op), []))
        case ast.Compare(ops=[op]):
            yield from (changed(node, ops=[other()]) for other in OPERATORS.get(type(op), []))
        case ast.UnaryOp():
            yield node.operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value=float() | complex() as value):
            yield from (ast.Constant(value * 1.1 or 0.1), ast.Constant(value * 0.9 or -0.1))
        case ast.Attribute(attr=name):
            if name in TWINS:
                yield changed(node, attr=TWINS[name])
            if name in ("T", "real"):
                yield node.value
        case ast.Call():
            for keyword in node.keywords:
                yield changed(node, keywords=[other for other in node.keywords if other is not keyword])
            if len(node.args) == 1:
                yield node.args[0]
            if isinstance(node.func, ast.Attribute) and ast.unparse(node.func.value).split(".")[0] != "np":
                yield node.func.value
        case ast.Name(id=name, ctx=ast.Load()) if name in parameters:
            yield from (ast.Name(other, ast.Load()) for other in parameters if other != name)


class Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(source):
    """Yields each mutant's source, and its changed line as a name for it."""
    original = ast.unparse(ast.parse(source))
    seen = {original}
    definition = ast.parse(original).body[0]
    parameters = [argument.arg for argument in definition.args.args]

    def nodes(function):
        return [node for part in (*function.args.defaults, *function.body) for node in ast.walk(part)]

    for index, node in enumerate(nodes(definition)):
        for replacement in replacements(node, parameters):
            function = copy.deepcopy(definition)
            mutant = ast.unparse(Replace(nodes(function)[index], replacement).visit(function))
            if mutant not in seen:
                seen.add(mutant)
                lines = zip(mutant.splitlines(), original.splitlines(), strict=False)
                yield mutant, next(new.strip() for new, old in lines if new != old)
