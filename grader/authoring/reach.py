"""The code and data of a course that a notebook can reach, found by following names from its cells."""

import ast
import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from importlib.util import resolve_name
from itertools import pairwise
from pathlib import PurePosixPath

from grader.files import Files

# `datasets.books` is ("datasets", "books").
Dotted = tuple[str, ...]
DOTTED_NAME = re.compile(r"\w+(?:\.\w+)+")
FILE_NAME = re.compile(r"[\w./-]+\.\w+")
# `from a.b import b` in a's __init__.py leads from a.b to a.b.b, and on without end.
LONGEST_NAME = 12
IMPORTS = (ast.Import, ast.ImportFrom)
# Every handout has it.
DATA_CREDITS = "data/README.md"


@dataclass(frozen=True, eq=False)
class ParsedStatement:
    """A top-level statement, with all that following names needs to know of it."""

    node: ast.stmt
    # Each name that an import within it binds, with all that is loaded for it.
    imports: list[tuple[str, Dotted]]
    defines: list[str]
    uses: set[Dotted]
    strings: set[str]


@cache
def _parse(source: bytes | str, package: str) -> tuple[ParsedStatement, ...]:
    """Cached, since a build follows names through the same modules for every chapter and explorer."""
    return tuple(
        ParsedStatement(
            node,
            list(_imports(node, package)),
            _defined(node),
            set(_names_used(node)),
            set(map(_text, ast.walk(node))),
        )
        for node in ast.parse(source).body
    )


class Module:
    """A file's top-level statements, and which of them are wanted so far."""

    def __init__(self, statements: Sequence[ParsedStatement]) -> None:
        self.statements = statements
        imports = [pair for statement in statements for pair in statement.imports]
        # What each imported name stands for. `import a.b` binds `a` to the package a as well.
        self.meanings = [*imports, *((name, (name,)) for name, path in imports if path[0] == name)]
        self.wanted: set[str] = set()
        self.kept: set[ParsedStatement] = set()

    def unmentioned_imports(self) -> set[str]:
        """The names that it imports at the top and never uses. They may be imported for a side effect."""
        imported, mentioned = set(), set()
        for statement in self.statements:
            mentioned |= {name[0] for name in statement.uses} | statement.strings
            if isinstance(statement.node, IMPORTS):
                imported |= {name for name, _ in statement.imports}
        return imported - (mentioned - {"*"})

    def trimmed(self, source: bytes) -> bytes:
        """Its source without what is not wanted. A statement goes with the comments above it."""
        lines, parts, start = source.splitlines(keepends=True), [], 0
        for statement in self.statements:
            node = statement.node
            own, start = b"".join(lines[start : node.end_lineno]), node.end_lineno or 0
            if isinstance(node, IMPORTS):
                fewer = copy.copy(node)
                fewer.names = [alias for alias in node.names if _bound(alias) in self.wanted]
                shorter = f"{ast.unparse(fewer)}\n".encode() if fewer.names else b""
                parts.append(own if fewer.names == node.names else shorter)
            elif statement in self.kept:
                parts.append(own)
        return b"".join(parts)


class Reach:
    def __init__(self, files: Files, packages: Sequence[str]) -> None:
        """Names are followed through the modules of these packages."""
        self._files, self._packages = files, packages
        self._paths = {
            PurePosixPath(path.removesuffix(".py").removesuffix("/__init__")).parts: path
            for path in files
            if path.endswith(".py") and path.partition("/")[0] in packages
        }
        self._modules: dict[Dotted, Module] = {}
        self._followed: set[tuple[Dotted, bool]] = set()
        # The strings and dotted names of the code that is reached. What an f-string fills in is a *.
        self.strings: set[str] = set()
        self.names: set[Dotted] = set()

    def add_notebook(self, code: Sequence[str], text: str) -> None:
        """`text` is all that a student reads, which may tell them to call something or to open a file."""
        statements: list[ParsedStatement] = []
        for cell in code:
            with suppress(SyntaxError):  # a chapter may show one on purpose
                statements += _parse(cell, "__main__")
        notebook = Module(statements)
        self._keep_all(notebook)
        for name in (tuple(found.split(".")) for found in DOTTED_NAME.findall(text)):
            self.names.add(name)
            self._use(notebook, name)
        self.strings.update(FILE_NAME.findall(text))

    def add(self, path: str) -> None:
        """A whole module, or one thing in it, as in "package.module:function"."""
        self._follow(tuple(re.split("[.:]", path)), is_used=True)

    def files(self) -> Files:
        modules = {self._paths[name]: module for name, module in self._modules.items()}
        found = {path: module.trimmed(self._files[path]) for path, module in modules.items()}
        folders = {path.rpartition("/")[0] for path in found}
        code_folders = {path.rpartition("/")[0] for path in self._paths.values()}
        names = {part for text in self.strings for part in text.split("/")}
        for path, content in self._files.items():
            if path.startswith("data/"):
                is_reached = path == DATA_CREDITS or _is_named(path.split("/")[1], names)
            elif path.endswith(".py"):
                continue
            else:
                # Any other file goes with the nearest package that holds it.
                above = (folder.as_posix() for folder in PurePosixPath(path).parents)
                is_reached = next((folder for folder in above if folder in code_folders), "") in folders
            if is_reached:
                found[path] = content
        return found

    def _follow(self, path: Dotted, is_used: bool) -> None:
        """A module that is used as a value, and not merely imported, could be asked for anything."""
        path = path[:LONGEST_NAME]
        if path[0] not in self._packages or (path, is_used) in self._followed:
            return
        self._followed.add((path, is_used))
        for length in range(1, len(path) + 1):
            if module := self._load(path[:length]):
                rest = path[length:]
                if rest and rest != ("*",):
                    self._use(module, rest, is_used)
                elif rest or is_used:
                    self._keep_all(module)

    def _load(self, name: Dotted) -> Module | None:
        """Importing a module runs whatever in it is not a definition."""
        if name in self._paths and name not in self._modules:
            path = self._paths[name]
            module = self._modules[name] = Module(_parse(self._files[path], ".".join(path.split("/")[:-1])))
            for unmentioned in module.unmentioned_imports():
                self._use(module, (unmentioned,), is_used=False)
            for statement in module.statements:
                if statement.defines == ["__all__"]:
                    self._keep_exported_modules(module, statement.strings)
                elif not statement.defines and not isinstance(statement.node, IMPORTS):
                    self._keep(module, statement)
            if any(
                above.node.end_lineno == below.node.lineno for above, below in pairwise(module.statements)
            ):
                self._keep_all(module)  # two statements on a line cannot be cut apart
        return self._modules.get(name)

    def _keep_exported_modules(self, module: Module, exported: set[str]) -> None:
        """This is how an author sends along a module that no code names, such as a plug-in."""
        for name, meaning in module.meanings:
            if name in exported and meaning in self._paths:
                self._use(module, (name,))

    def _keep_all(self, module: Module) -> None:
        for statement in module.statements:
            self._keep(module, statement)

    def _keep(self, module: Module, statement: ParsedStatement) -> None:
        if statement in module.kept:
            return
        module.kept.add(statement)
        for name, _ in statement.imports:
            self._use(module, (name,), is_used=False)
        for dotted in statement.uses:
            self.names.add(dotted)
            self._use(module, dotted)
        self.strings |= statement.strings

    def _use(self, module: Module, name: Dotted, is_used: bool = True) -> None:
        first, rest = name[0], name[1:]
        if first not in module.wanted:
            module.wanted.add(first)
            for statement in module.statements:
                if first in statement.defines:
                    self._keep(module, statement)
        for bound, meaning in module.meanings:
            if bound == first:
                self._follow((*meaning, *rest), is_used)


def _is_named(entry: str, names: set[str]) -> bool:
    """`entry` is a file or a folder in data/. A pattern, such as f"{name}.png", must spell out its suffix."""
    suffix = PurePosixPath(entry).suffix
    patterns = (name for name in names if suffix and name.endswith(suffix))
    return entry in names or suffix in names - {""} or any(fnmatchcase(entry, name) for name in patterns)


def _imports(node: ast.AST, package: str) -> Iterator[tuple[str, Dotted]]:
    for found in ast.walk(node):
        if isinstance(found, ast.Import):
            yield from ((_bound(alias), tuple(alias.name.split("."))) for alias in found.names)
        elif isinstance(found, ast.ImportFrom):
            origin = resolve_name("." * found.level + (found.module or ""), package)
            yield from ((_bound(alias), (*origin.split("."), alias.name)) for alias in found.names)


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _defined(statement: ast.stmt) -> list[str]:
    """Empty for a statement that does more than give names their values."""
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [statement.name]
        case ast.Assign() | ast.AnnAssign():
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            nodes = [node for target in targets for node in ast.walk(target)]
            if not any(isinstance(node, ast.Attribute | ast.Subscript) for node in nodes):
                return [node.id for node in nodes if isinstance(node, ast.Name)]
    return []


def _names_used(node: ast.AST, attributes: Dotted = ()) -> Iterator[Dotted]:
    if isinstance(node, ast.Name):
        yield (node.id, *attributes)
    elif isinstance(node, ast.Attribute):
        yield from _names_used(node.value, (node.attr, *attributes))
    else:
        for child in ast.iter_child_nodes(node):
            yield from _names_used(child)


def _text(node: ast.AST) -> str:
    if isinstance(node, ast.JoinedStr):
        return "".join(_text(part) or "*" for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
