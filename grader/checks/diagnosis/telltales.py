"""The last resort, for an answer with more faults than edits can undo: what its text alone gives away."""

import ast
import re
from typing import Any

from grader.checks.diagnosis.observing import Observation
from grader.checks.diagnosis.program import Program
from grader.checks.suite import Suite
from grader.checks.syntax import names_in


def telltale_findings(suite: Suite, program: Program, seen: Observation) -> dict[str, Any]:
    """A declared telltale on a line that ran, or else a needed parameter that is never read."""
    for telltale in suite.telltales:
        for number in sorted(seen.visits):
            line = program.line(number)
            is_remark = line.startswith(("print", "assert"))
            is_suspect = not is_remark and program.owner(number) not in program.solved
            if is_suspect and re.search(telltale.pattern, line.partition("#")[0]):
                return {"telltale": telltale.name, "slips": [program.slip("telltale", number)]}
    for definition in program.tree.body:
        if isinstance(definition, ast.FunctionDef) and definition.name == suite.spec.name:
            read = names_in(definition)
            for own, name in zip(definition.args.args, suite.spec.parameters, strict=False):
                if own.arg not in read and name in suite.needed:
                    return {"unused": name}
    return {}
