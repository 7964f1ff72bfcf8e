"""An answer as a notebook holds it: run in a namespace, with its source where tracebacks look for it."""

import linecache
from types import SimpleNamespace

import numpy as np

from grader.checks.credit import score, verdict_for_student
from grader.checks.verdict import judge


def run_cell(source, namespace=None):
    namespace = {"__name__": "__main__", "np": np} if namespace is None else namespace
    name = f"<cell {hash(source):x}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    exec(compile(source, name, "exec"), namespace)
    return namespace


def mark(hidden, practice, points, call):
    """The score, and the verdict that the student is shown."""
    verdict = judge(hidden, call)
    shown = verdict_for_student(verdict, practice, lambda: judge(practice, call))
    return SimpleNamespace(score=score(verdict, points), verdict=shown)
