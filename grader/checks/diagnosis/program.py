"""A student's function with the helpers that it uses, as one text that runs apart from their notebook."""

import __future__

import ast
import copy
import inspect
import linecache
import symtable
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from types import CodeType, ModuleType
from typing import Any

from grader.checks.syntax import first_line_number

FILE_NAME = "<copy of the answer>"
MAX_CHARACTERS = 20_000
NUMBERS = (bool, int, float, complex)
# Python reads this as a blank line. Each definition is compiled alone, so an edit compiles only its own.
BETWEEN_DEFINITIONS = "\n\f\n"

Code = tuple[CodeType, ...]


class Inseparable(Exception):
    """A copy of the answer cannot be made, or could reach the original's variables."""


@dataclass(frozen=True)
class Program:
    text: str
    # Modules, library functions and numbers, which every run shares.
    shared: dict[str, Any]
    # The student's other variables. Each run gets its own copy.
    data: dict[str, Any]
    # Earlier exercises that pass their own checks. They run, but the fault is not sought in them.
    solved: Collection[str] = ()

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def suspects(self) -> list[ast.stmt]:
        """The definitions in which the fault is sought."""
        return [node for node in self.tree.body if _defined_name(node) not in self.solved]

    @cached_property
    def names(self) -> dict[int, str]:
        """The name of each definition, by the number of its first line."""
        return {first_line_number(node): _defined_name(node) or "" for node in self.tree.body}

    def owner(self, line: int) -> str:
        """The function or class that holds a line."""
        return next(name for first, name in reversed(self.names.items()) if first <= line)

    def line(self, number: int) -> str:
        return self.lines[number - 1].strip()

    def compile(self, tree: ast.Module | None = None) -> Code:
        linecache.cache[FILE_NAME] = (len(self.text), None, self.lines, FILE_NAME)
        if tree:
            return (_compiled.__wrapped__(tree),)
        code, above = [], 0
        for definition in self.text.split(BETWEEN_DEFINITIONS):
            code.append(_compiled("\n" * above + definition))
            above += definition.count("\n") + 2
        return tuple(code)

    def fresh_namespace(self) -> dict[str, Any]:
        return (self.shared | copy.deepcopy(self.data)) if self.data else self.shared.copy()


@lru_cache(maxsize=64)
def _compiled(source: str | ast.Module) -> CodeType:
    return compile(source, FILE_NAME, "exec", __future__.annotations.compiler_flag)


def gather(name: str, namespace: dict[str, Any], solved: Collection[str] = ()) -> Program:
    """The sources come from `linecache`, where IPython and the grader both keep the cells."""
    definitions: list[str] = []
    shared: dict[str, Any] = {
        key: namespace[key] for key in ("__name__", "__builtins__", "np") if key in namespace
    }
    data: dict[str, Any] = {}
    cells: dict[str, list[tuple[ast.stmt, str]]] = {}
    visited = set()

    def visit(name: str) -> None:
        if name in visited or name not in namespace:
            return
        visited.add(name)
        value = namespace[name]
        if code := _own_code(value, namespace):
            if code.co_filename not in cells:
                cells[code.co_filename] = _statements(code.co_filename)
            defined, source = _definition(cells[code.co_filename], code.co_firstlineno)
            if namespace.get(defined) is not value:
                raise Inseparable(name)
            source = source if defined == name else f"{name} = {defined}"
            for used in _global_names(symtable.symtable(source, FILE_NAME, "exec")):
                visit(used)
            definitions.append(source)
        elif isinstance(value, NUMBERS) and (constant := _constant(cells, name, value)):
            definitions.append(constant)
        elif isinstance(value, (ModuleType, str, *NUMBERS)) or _is_library_function(value, namespace):
            shared[name] = value
        elif callable(value) or _own_code(type(value), namespace):
            raise Inseparable(name)
        else:
            data[name] = value

    visit(name)
    text = (
        BETWEEN_DEFINITIONS.join(source.replace(BETWEEN_DEFINITIONS, "\n\n") for source in definitions) + "\n"
    )
    if not definitions or len(text) > MAX_CHARACTERS:
        raise Inseparable(name)
    try:
        return Program(text, shared, copy.deepcopy(data), {*solved} - {name})
    except Exception as error:  # an open file, for one
        raise Inseparable(name) from error


def _own_code(value: Any, namespace: dict[str, Any]) -> CodeType | None:
    if not callable(value):
        return None
    for member in vars(value).values() if isinstance(value, type) else [value]:
        function = inspect.unwrap(getattr(member, "pyfunc", member))  # np.vectorize has it as pyfunc
        if inspect.isfunction(function) and function.__globals__ is namespace:
            return function.__code__
    return None


def _is_library_function(value: Any, namespace: dict[str, Any]) -> bool:
    is_bound = not isinstance(getattr(value, "__self__", None), ModuleType | None)
    is_own = _own_code(getattr(value, "func", type(value)), namespace)  # functools.partial has it as func
    return callable(value) and not is_bound and not is_own


def _statements(file_name: str) -> list[tuple[ast.stmt, str]]:
    lines = linecache.getlines(file_name)
    try:
        body = ast.parse("".join(lines)).body
    except SyntaxError as error:
        raise Inseparable(file_name) from error
    return [(node, "".join(lines[first_line_number(node) - 1 : node.end_lineno]).rstrip()) for node in body]


def _definition(statements: list[tuple[ast.stmt, str]], line: int) -> tuple[str, str]:
    """The name and the source of the top-level definition that holds a line."""
    holders = [
        (node, text) for node, text in statements if first_line_number(node) <= line <= (node.end_lineno or 0)
    ]
    if len(holders) != 1 or not (name := _defined_name(holders[0][0])):
        raise Inseparable(line)
    return name, holders[0][1]


def _constant(cells: dict[str, list[tuple[ast.stmt, str]]], name: str, value: Any) -> str | None:
    """Such a line as `TOP = 256` beside the function, which may be where the slip is."""
    for statement, source in chain.from_iterable(cells.values()):
        match statement:
            case ast.Assign([ast.Name(id=target)], ast.Constant(value=number)) if ";" not in source:
                if (target, number) == (name, value):
                    return source
    return None


def _defined_name(statement: ast.stmt) -> str | None:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Assign([ast.Name(id=name)]):
            return name
    return None


def _global_names(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        # At the top, the names that the statement defines count as global too.
        if symbol.is_global() and (symbol.is_referenced() or table.get_type() != "module"):
            yield symbol.get_name()
    for inner in table.get_children():
        yield from _global_names(inner)
