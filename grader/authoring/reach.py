"""The code and data of a course that a notebook can reach, found by following names from its cells."""

import ast
import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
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
# It credits the data.
ALWAYS_KEPT = "data/README.md"


class Module:
    """A file's top-level statements, and which of their names are wanted so far."""

    def __init__(self, source: bytes | str, package: str = "") -> None:
        self.source, self.package = source, package
        self.statements = ast.parse(source).body
        self.wanted: set[str] = set()
        self.kept: set[ast.stmt] = set()

    def imports(self, node: ast.AST) -> Iterator[tuple[str, Dotted]]:
        """Each name that the imports within the node bind, with all that they load for it."""
        for found in ast.walk(node):
            if isinstance(found, ast.Import):
                yield from ((_bound(alias), tuple(alias.name.split("."))) for alias in found.names)
            elif isinstance(found, ast.ImportFrom):
                origin = resolve_name("." * found.level + (found.module or ""), self.package or "__main__")
                yield from ((_bound(alias), (*origin.split("."), alias.name)) for alias in found.names)

    @cached_property
    def meanings(self) -> list[tuple[str, Dotted]]:
        """What each imported name stands for. `import a.b` binds `a` to a."""
        found = (pair for statement in self.statements for pair in self.imports(statement))
        return [*(pairs := list(found)), *((name, (name,)) for name, path in pairs if path[0] == name)]

    @cached_property
    def mentioned(self) -> set[str]:
        nodes = (node for statement in self.statements for node in ast.walk(statement))
        return {node.id if isinstance(node, ast.Name) else _text(node) for node in nodes}

    def content(self) -> bytes:
        """Without what is not wanted. A statement goes with the comments above it."""
        assert isinstance(self.source, bytes)
        lines, parts, start = self.source.splitlines(keepends=True), [], 0
        for statement in self.statements:
            own, start = b"".join(lines[start : statement.end_lineno]), statement.end_lineno or 0
            if isinstance(statement, ast.Import | ast.ImportFrom):
                fewer = copy.copy(statement)
                fewer.names = [alias for alias in statement.names if _bound(alias) in self.wanted]
                shorter = f"{ast.unparse(fewer)}\n".encode() if fewer.names else b""
                parts.append(own if fewer.names == statement.names else shorter)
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
        notebook = Module("")
        for cell in code:
            with suppress(SyntaxError):  # a chapter may show one on purpose
                notebook.statements += ast.parse(cell).body
        for statement in notebook.statements:
            self._keep(notebook, statement)
        for name in (tuple(found.split(".")) for found in DOTTED_NAME.findall(text)):
            self.names.add(name)
            self._use(notebook, name)
        self.strings.update(FILE_NAME.findall(text))

    def add(self, path: str) -> None:
        """A whole module, or one thing in it, as in "package.module:function"."""
        self._follow(tuple(re.split("[.:]", path)), is_used=True)

    def files(self) -> Files:
        found = {self._paths[name]: module.content() for name, module in self._modules.items()}
        folders = {path.rpartition("/")[0] for path in found}
        code_folders = {path.rpartition("/")[0] for path in self._paths.values()}
        for path, content in self._files.items():
            if path.startswith("data/"):
                is_reached = path == ALWAYS_KEPT or self._is_named(path.split("/")[1])
            else:
                # Any other file goes with the nearest package that holds it.
                above = (folder.as_posix() for folder in PurePosixPath(path).parents)
                is_reached = (
                    not path.endswith(".py") and next(filter(code_folders.__contains__, above), "") in folders
                )
            if is_reached:
                found[path] = content
        return found

    def _is_named(self, entry: str) -> bool:
        """A file or a folder in data/. A pattern, such as f"{name}.png", must spell out the file's suffix."""
        suffix = PurePosixPath(entry).suffix
        names = {part for text in self.strings for part in text.split("/")}
        patterns = (name for name in names if suffix and name.endswith(suffix))
        return entry in names or suffix in names - {""} or any(fnmatchcase(entry, each) for each in patterns)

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
            module = self._modules[name] = Module(self._files[path], ".".join(path.split("/")[:-1]))
            for statement in module.statements:
                if isinstance(statement, ast.Import | ast.ImportFrom):
                    for unused in {bound for bound, _ in module.imports(statement)} - (
                        module.mentioned - {"*"}
                    ):
                        self._use(module, (unused,), is_used=False)
                elif not _defined(statement):
                    self._keep(module, statement)
                elif _defined(statement) == ["__all__"]:
                    self._keep_exported_modules(module, set(map(_text, ast.walk(statement))))
            if any(one.end_lineno == other.lineno for one, other in pairwise(module.statements)):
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

    def _keep(self, module: Module, statement: ast.stmt) -> None:
        if statement in module.kept:
            return
        module.kept.add(statement)
        for name, _ in module.imports(statement):
            self._use(module, (name,), is_used=False)
        for dotted in _names_used(statement):
            self.names.add(dotted)
            self._use(module, dotted)
        self.strings.update(map(_text, ast.walk(statement)))

    def _use(self, module: Module, name: Dotted, is_used: bool = True) -> None:
        first, rest = name[0], name[1:]
        if first not in module.wanted:
            module.wanted.add(first)
            for statement in module.statements:
                if first in _defined(statement):
                    self._keep(module, statement)
        for bound, meaning in module.meanings:
            if bound == first:
                self._follow((*meaning, *rest), is_used)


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
