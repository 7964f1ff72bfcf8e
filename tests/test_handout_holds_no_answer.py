"""Pastes every function of the students' zip into every exercise that its signature fits."""

import ast
import copy
import importlib
import json
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from course import COURSE
from grader.authoring.handout import student_files
from grader.checks.calling import caller
from grader.notebooks import catalogue
from grader.notebooks.snapshot import public_files
from tests.support.answers import mark

CHAPTERS = catalogue.assignments(COURSE)
EXERCISES = {
    name: (chapter, exercise) for chapter in CHAPTERS for name, exercise in chapter.exercises.items()
}
NUMERIC = re.compile(
    r"(?:(?:list|tuple|Sequence|Iterable)\[)*"
    r"(?:np\.ndarray|NDArray|ArrayLike|Floats|Pixels|Layers|float|int|complex|Any|list$|tuple$)"
)


def functions_in(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]


@cache
def handout():
    """(file, function, the names round it) for each function of the zip, methods and inner ones too."""
    found = []
    for path, content in student_files(COURSE, CHAPTERS, public_files(COURSE)).items():
        if path.endswith(".ipynb"):
            cells = [cell for cell in json.loads(content)["cells"] if cell["cell_type"] == "code"]
            names, tree = {"np": np}, ast.parse("\n".join("".join(cell["source"]) for cell in cells))
        elif path.endswith("stand_ins.py"):  # with its helpers pasted beside it
            names, tree = {"__name__": "__main__"}, ast.parse(content)
            exec(compile(tree, "<cell>", "exec"), names)
        elif path.endswith(".py") and functions_in(tree := ast.parse(content)):
            module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            names = vars(importlib.import_module(module))
        else:
            continue
        found += [(path, function, names) for function in functions_in(tree)]
    return found


def is_numeric(annotation):
    return annotation is None or bool(NUMERIC.match(ast.unparse(annotation)))


def fits(function, exercise):
    """It takes as many arguments, and neither they nor its result are declared as anything but numbers."""
    count, parameters = len(exercise.example), [*function.args.posonlyargs, *function.args.args]
    required = len(parameters) - len(function.args.defaults)
    if not required <= count <= (count if function.args.vararg else len(parameters)):
        return False
    annotations = [parameter.annotation for parameter in parameters[:count]]
    if "harness" in exercise.spec.hooks:  # it draws on an Axes
        return all(map(is_numeric, annotations[1:])) and "Axes" in ast.unparse(function.args)
    is_method = bool(parameters) and parameters[0].arg in ("self", "cls")
    return not is_method and all(map(is_numeric, [*annotations, function.returns]))


@cache
def renamed(function):
    bare = copy.deepcopy(function)
    bare.name, bare.decorator_list = "pasted", []
    return compile(f"from __future__ import annotations\n{ast.unparse(bare)}", "<cell>", "exec")


def earns(chapter, exercise, function, names):
    """The mark of the function under the exercise's name, beside right answers to the earlier ones."""
    namespace = names | {"__name__": "__main__"} | chapter.earlier(exercise.name)
    try:
        exec(renamed(function), namespace)
    except (NameError, SyntaxError):  # it leans on the function round it
        return 0
    namespace[exercise.name] = namespace["pasted"]
    # A mark needs every case of some group, so one case of each, unwatched, shows what is worth marking.
    hooks = {role: path for role, path in exercise.spec.hooks.items() if role != "library"}
    # The time limit is for a figure's helper, which may take two large numbers for its rows of panels.
    unwatched = caller(replace(exercise.spec, forbid=(), hooks=hooks), namespace, 1)
    for case in {case.group: case for case in exercise.hidden.cases}.values():
        outcome = unwatched(case.arguments)
        if not outcome.failure and form(outcome.value) == form(case.expected):
            return mark(
                exercise.hidden, exercise.practice, exercise.points, caller(exercise.spec, namespace)
            ).score
    return 0


def form(value):
    """How many numbers it holds."""
    return sum(map(form, value)) if isinstance(value, list | tuple) else np.size(value)


@pytest.mark.parametrize("name", EXERCISES)
def test_no_function_of_the_handout_earns_a_mark(name):
    chapter, exercise = EXERCISES[name]
    fitting = [entry for entry in handout() if fits(entry[1], exercise)]
    if "library" in exercise.spec.hooks:
        assert any(path.endswith("stand_ins.py") and function.name == name for path, function, _ in fitting)
    earning = [
        f"{path}: {function.name}"
        for path, function, names in fitting
        if earns(chapter, exercise, function, names)
    ]
    assert earning == []


@pytest.mark.parametrize("name", ["posterior", "plot_classes", "backprop"])
def test_a_reference_pasted_in_the_same_way_does_earn(name):
    chapter, exercise = EXERCISES[name]
    function = ast.parse(exercise.source()).body[0]
    assert fits(function, exercise)
    assert earns(chapter, exercise, function, {"np": np}) == exercise.points
