"""A program's text and syntax tree together, with what a run showed of it."""

import ast
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from grader.checks.diagnosis.edits.sentences import EXCHANGED
from grader.checks.diagnosis.observing import UNKNOWN, Form, Observation, form_of, position_of
from grader.checks.diagnosis.program import Program
from grader.checks.formatting import quoted
from grader.checks.suite import Case, Suite
from grader.checks.syntax import LOOPS, Node, names_in

Span = tuple[int, int]
Change = tuple[int, int, str]
SELF_CONTAINED = (ast.Name, ast.Constant, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.ListComp)
OPERATIONS = (ast.BinOp, ast.BoolOp, ast.Call, ast.Compare, ast.IfExp, ast.Subscript)
IGNORED_FIELDS = {"annotation", "returns", "decorator_list", "ctx", "op", "ops"}


class Edit(NamedTuple):
    # How unlikely the slip is: from 1, for the commonest, to 4.
    cost: float
    # What is wrong, as a template: see `sentences`.
    sentence: str
    line: int
    changes: tuple[Change, ...]

    def applied_to(self, text: str) -> str:
        for start, end, new in sorted(self.changes, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def before(self, first: "Edit", original: str) -> "Edit | None":
        """Moves this edit, which follows `first`, to its place in the `original` text.

        Returns None if it changes what `first` wrote.
        """

        def place(offset: int) -> int | None:
            for start, end, new in sorted(first.changes):
                if offset <= start:
                    break
                if offset < start + len(new):
                    return None
                offset += end - start - len(new)
            return offset

        edited, changes = first.applied_to(original), []
        for start, end, new in self.changes:
            old_start, old_end = place(start), place(end)
            if (
                old_start is None
                or old_end is None
                or (old_start, old_end) in [change[:2] for change in first.changes]
            ):
                return None
            changes.append((old_start, old_end, new))
        line_start = place(sum(len(line) + 1 for line in edited.split("\n")[: self.line - 1]))
        if line_start is None:
            return None
        return self._replace(line=original.count("\n", 0, line_start) + 1, changes=tuple(changes))


class Source:
    def __init__(self, program: Program, seen: Observation, suite: Suite, case: Case) -> None:
        """`seen` is the run on `case`, which fails."""
        self.program, self.text, self.seen = program, program.text, seen
        self.spec, self.case = suite.spec, case
        # What the exercise tells the student, where the right constants may be read.
        functions = (node for node in program.suspects if isinstance(node, ast.FunctionDef))
        docstrings = (ast.get_docstring(function) or "" for function in functions)
        self.statement = " ".join([*docstrings, suite.statement, *suite.spec.hints])
        self.line_starts = [0, *accumulate(len(line) + 1 for line in program.lines)]
        self._spans: dict[ast.AST, Span] = {}
        self.parents: dict[ast.AST, Any] = {}
        self.statements: list[ast.stmt] = []
        self._reached: dict[type, list[Any]] = defaultdict(list)
        for definition in program.suspects:
            self.parents[definition] = program.tree
            self._index(definition, is_reached=True)
        # By function: its variables, and the names that it reads.
        self._variables: dict[str, dict[str, Form]] = defaultdict(dict)
        for (owner, name), form in seen.variables.items():
            if form.kind != "m" and name.isidentifier() and name not in ("_", "self"):
                self._variables[owner][name] = form
        self._read = {program.owner(node.lineno): names_in(node, ast.Load) for node in program.suspects}

    def _index(self, node: ast.AST, is_reached: bool) -> None:
        if isinstance(node, ast.stmt):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                return
            self.statements.append(node)
            lines = range(node.lineno, (node.end_lineno or 0) + 1)
            is_reached = node.col_offset == 0 or any(line in self.seen.visits for line in lines)
        if is_reached:
            self._reached[type(node)].append(node)
        if isinstance(node, ast.JoinedStr | ast.Assert | ast.Raise):
            return
        for field, children in ast.iter_fields(node):
            for child in children if isinstance(children, list) else [children]:
                if isinstance(child, ast.AST) and field not in IGNORED_FIELDS:
                    self.parents[child] = node
                    self._index(child, is_reached)

    def reached(self, *kinds: type[Node]) -> list[Node]:
        """The nodes that ran on the failing case. An edit of any other could not mend it."""
        return [node for kind in kinds for node in self._reached[kind]]

    def values(self) -> Iterator[tuple[ast.expr, Form]]:
        """The expressions that were seen to give a number, an array or a sequence."""
        for node in self.reached(ast.Name, ast.BinOp, ast.UnaryOp, ast.Call, ast.Subscript, ast.Attribute):
            form = self.form(node)
            if (form.is_numeric or form.kind == "s") and not isinstance(self.parents[node], ast.Expr):
                yield node, form

    def form(self, node: ast.expr) -> Form:
        if isinstance(node, ast.Constant):
            return form_of(node.value)
        if isinstance(node, ast.Name) and position_of(node) not in self.seen.expressions:
            return self.seen.variables.get((self.program.owner(node.lineno), node.id), UNKNOWN)
        return self.seen.expressions.get(position_of(node), UNKNOWN)

    def variables(self, node: ast.expr | ast.stmt) -> dict[str, Form]:
        """The variables of the function that holds the node."""
        return self._variables[self.program.owner(node.lineno)]

    def unused(self, node: ast.expr | ast.stmt) -> list[str]:
        """The variables that the node's function sets and never reads."""
        owner = self.program.owner(node.lineno)
        return [name for name in self._variables[owner] if name not in self._read[owner]]

    def ancestors(self, node: ast.AST) -> Iterator[Any]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(outer for outer in self.ancestors(node) if isinstance(outer, ast.stmt))

    def parameters(self, node: ast.AST) -> set[str]:
        functions = (outer for outer in self.ancestors(node) if isinstance(outer, ast.FunctionDef))
        return {parameter.arg for function in functions for parameter in function.args.args}

    def is_in_loop(self, node: ast.AST) -> bool:
        return any(isinstance(outer, LOOPS) for outer in self.ancestors(node))

    def span(self, node: Any) -> Span:
        if node not in self._spans:
            start = self._offset(node.lineno, node.col_offset)
            self._spans[node] = start, self._offset(node.end_lineno, node.end_col_offset)
        return self._spans[node]

    def _offset(self, line: int, column: int) -> int:
        text = self.program.lines[line - 1]
        # The syntax tree counts bytes.
        characters = column if text.isascii() else len(text.encode()[:column].decode())
        return self.line_starts[line - 1] + characters

    def outer_span(self, node: ast.expr) -> Span:
        """The node's span, with any grouping brackets round it."""
        start, end = self.span(node)
        parent = self.parents[node]
        first = self.span(parent)[0] if hasattr(parent, "lineno") else 0
        if isinstance(parent, ast.Call) and node is not parent.func:
            first = self.text.index("(", self.span(parent.func)[1]) + 1
        elif isinstance(parent, ast.Tuple):
            return start, end
        while (before := self.text[first:start].rstrip()).endswith("("):
            after = self.text[end:].lstrip()
            if not after.startswith(")"):
                break
            start, end = first + len(before) - 1, len(self.text) - len(after) + 1
        return start, end

    def is_bracketed(self, node: ast.expr) -> bool:
        return self.outer_span(node) != self.span(node)

    def of(self, node: Any) -> str:
        """The node's text."""
        start, end = self.span(node)
        return self.text[start:end]

    def atom(self, node: ast.expr) -> str:
        """Its text, fit to stand beside any operator."""
        return self.of(node) if isinstance(node, SELF_CONTAINED) else f"({self.of(node)})"

    def describe(self, edit: Edit) -> str:
        """The edit's sentence, with the student's own code filled in."""
        changes = [change for change in edit.changes if self._line_at(change[0]) == edit.line]
        start, end, new = (changes or edit.changes)[0]
        texts = {"<old>": self.text[start:end], "<new>": new, "<part>": self._part(changes, edit.line)}
        sentence = re.sub("|".join(texts), lambda found: quoted(texts[found[0]]), edit.sentence)
        is_repeated = 0 < len(changes) < len(edit.changes) and len({new for _, _, new in edit.changes}) == 1
        return f"{sentence} The same holds on another line." if is_repeated else sentence

    def _part(self, changes: list[Change], line: int) -> str:
        """The smallest operation that holds the changes, or else their line."""
        holders = []
        for node in (node for node in self.parents if isinstance(node, OPERATIONS)):
            start, end = self.span(node)
            if changes and all(start <= first and last <= end for first, last, _ in changes):
                holders += [self.of(node)] if (start, end) != changes[0][:2] else []
        return min(holders, key=len, default=self.program.line(line).removesuffix(":"))

    def _line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def edit(self, cost: float, sentence: str, *changes: Change, line: int = 0) -> Edit:
        return Edit(cost, sentence, line or self._line_at(changes[0][0]), changes)

    def replace(self, cost: float, sentence: str, node: Any, text: str) -> Edit:
        return self.edit(cost, sentence, (*self.span(node), text))

    def replace_by_operation(self, cost: float, sentence: str, node: ast.expr, text: str) -> Edit:
        """Like `replace`, but it puts brackets round the text if the node is an operand."""
        parent = self.parents[node]
        is_operand = isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Attribute) or (
            isinstance(parent, ast.Subscript) and parent.value is node
        )
        needs_brackets = is_operand and not self.is_bracketed(node)
        return self.replace(cost, sentence, node, f"({text})" if needs_brackets else text)

    def exchange(self, cost: float, first: ast.expr, second: ast.expr) -> Edit:
        (a, b), (c, d) = self.outer_span(first), self.outer_span(second)
        return self.edit(cost, EXCHANGED, (a, b, self.text[c:d]), (c, d, self.text[a:b]))

    def operator_span(self, left: ast.expr, right: ast.expr) -> Span:
        start, end = self.span(left)[1], self.span(right)[0]
        between = self.text[start:end]
        start += len(between) - len(between.lstrip(") \t\n\\"))
        return start, start + len(self.text[start:end].rstrip("( \t\n\\"))
