"""The hidden test that stock nbgrader runs in the student's kernel."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from itertools import takewhile
from typing import Any

import numpy as np

from grader.checks import practice, values
from grader.checks.calling import caller
from grader.checks.credit import credit, score
from grader.checks.namespaces import replacing
from grader.checks.suite import Suite
from grader.checks.verdict import judge
from grader.notebooks import catalogue
from grader.notebooks.seal import Seal, seal_path
from grader.problem.edition import unpack
from grader.problem.form import read_answer
from grader.problem.judging import ID_VARIABLE, id_used, judged
from grader.settings import Course
from grader.student import session
from grader.student.session import student_namespace


def hidden_score(course: Course, name: str, points: float) -> float:
    seal = _sealed()
    if seal and name in seal.hidden:
        suite, sources = Suite.from_plain(practice.unpack(seal.hidden[name])), seal.references
    else:
        chapter = catalogue.assignment(course, practice.chapters(course)[name])
        suite, sources = chapter.declared[name].hidden, chapter.references
    namespace = student_namespace()
    with _released_code(seal):
        call = caller(suite.spec, namespace)
        verdict = judge(suite, call)
        if verdict.status != "solved":
            # One wrong function costs points once.
            with replacing(namespace, _references_before(name, sources)):
                verdict = max(verdict, judge(suite, call), key=credit)
    return score(verdict, float(points))


def problem_score(name: str, points: float, edition: str) -> float:
    unpacked, namespace = unpack(edition)[name], student_namespace()
    variant_id = id_used(unpacked, namespace.get(unpacked.holder), namespace.get(ID_VARIABLE))
    reading = read_answer(name, values.plain(namespace.get(name)), unpacked.fields)
    with _released_code(_sealed()):
        return round(float(points) * judged(unpacked, variant_id, reading).share, 2)


@cache
def _sealed() -> Seal | None:
    """nbgrader runs a notebook within the course folder, in a folder that is named after the assignment."""
    paths = (seal_path(root, session.FOLDER.name) for root in session.FOLDER.parents[2:])
    return next((Seal.read(path) for path in paths if path.is_file()), None)


def _released_code(seal: Seal | None) -> AbstractContextManager[object]:
    return seal.code_in_use() if seal else nullcontext()


def _references_before(name: str, sources: dict[str, str]) -> dict[str, Any]:
    defined: dict[str, Any] = {"np": np}
    earlier = list(takewhile(name.__ne__, sources))
    for reference in earlier:
        exec(sources[reference], defined)
    return {reference: defined[reference] for reference in earlier}
