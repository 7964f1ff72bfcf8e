"""Turns a chapter's practice problems into graded ones, with data that belong to one release."""

from collections.abc import Sequence
from dataclasses import replace

from grader.notebooks import problem_cells
from grader.notebooks.cells import check_id, insert_below_setup, left_out_cell, problem_name
from grader.notebooks.document import Node
from grader.notebooks.problem_cells import draw_id
from grader.problem.declaration import Problem
from grader.problem.edition import Edition

# What `--without` takes for all of them.
ALL_PROBLEMS = "problems"


def issue(source: Node, without: Sequence[str], earlier: Node | None) -> list[str]:
    """Changes `source`, and returns those of `without` that are no problems.

    `earlier` was handed out under the same name, and students may be working on it. So its data stay,
    and if it is from before there were problems, its total stays too.
    """
    checks = {problem_name(cell): cell for cell in source.cells if problem_name(cell)}
    others = [name for name in without if name not in checks and name != ALL_PROBLEMS]
    if earlier and not earlier.metadata.get("course", {}).get("grades_problems"):
        return others
    source.metadata.course.grades_problems = True
    kept = problem_cells.editions(earlier) if earlier else {}
    replacements: dict[str, list[Node]] = {}
    editions = []
    for name, check in checks.items():
        if name in without or ALL_PROBLEMS in without:
            replacements |= {draw_id(name): [], name: [left_out_cell(name)], check_id(name): []}
            continue
        problem = problem_cells.declaration(check)
        edition = problem.fresh_edition() if name not in kept else _with_data_of(kept[name], problem)
        edition = replace(edition, hints=()) if source.metadata.course.get("exam") else edition
        editions.append(edition)
        replacements[draw_id(name)] = [problem_cells.graded_draw_cell(edition)]
        replacements[check_id(name)] = [problem_cells.graded_check_cell(edition, problem.points)]
    source.cells = [new for cell in source.cells for new in replacements.get(cell.id, [cell])]
    if editions:
        insert_below_setup(source, problem_cells.opening_cells(editions))
    return others


def _with_data_of(earlier: Edition, problem: Problem) -> Edition:
    """The declaration may have new hints, or have moved to another module."""
    return replace(
        earlier, holder=problem.holder, fields=problem.fields, hints=problem.hints, hooks=problem.hooks
    )
