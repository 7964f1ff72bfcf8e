"""What would differ if a release were replaced, in words."""

from collections.abc import Iterator
from typing import Any

from grader.authoring.reach import Reach
from grader.authoring.selection import add_cells
from grader.checks import practice, values
from grader.files import Files
from grader.notebooks import problem_cells
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import NOTICE, check_id
from grader.wording import counted, listed, number


def differences(old: Assignment, new: Assignment) -> list[str]:
    if old.obstacle:
        return ["It is sealed anew. What it was graded by before cannot be compared."]
    found = [f"{name} is dropped." for name in old.parts if name not in new.parts]
    found += [f"{name} is added." for name in new.parts if name not in old.parts]
    for name in (name for name in new.parts if name in old.parts):
        if changes := list(_changes_of_a_part(name, old, new)):
            found.append(f"{name}: {'; '.join(changes)}.")
    before, after = _other_cells(old), _other_cells(new)
    if before != after:
        changed = max(len(set(before) - set(after)), len(set(after) - set(before)))
        found.append(f"The text: {counted(changed, 'cell')}." if changed else "The order of the text.")
    old_files, new_files = _files_in_use(old), _files_in_use(new)
    if paths := [path for path in new_files if old_files.get(path, new_files[path]) != new_files[path]]:
        found.append(f"The code and data that it uses: {listed(sorted(paths))}.")
    return found


def _changes_of_a_part(name: str, old: Assignment, new: Assignment) -> Iterator[str]:
    before, after = old.parts[name], new.parts[name]
    if before.points != after.points:
        yield f"its points, from {number(before.points)} to {number(after.points)}"
    if before.kind != after.kind:
        yield f"its kind, from {before.kind} to {after.kind}"
        return
    was, now = _aspects(name, old), _aspects(name, new)
    yield from (aspect for aspect in now if values.dumps(was[aspect]) != values.dumps(now[aspect]))


def _aspects(name: str, assignment: Assignment) -> dict[str, Any]:
    """By the words for each."""
    sources = {cell.id: cell.source for cell in assignment.source.cells}
    kind = assignment.parts[name].kind
    if kind == "problem":
        edition = problem_cells.editions(assignment.source)[name].as_plain()
        return {"its hints": edition.pop("hints"), "its form or its data": edition}
    if kind != "exercise":
        return {"its test" if kind == "test" else "its model answer or rubric": sources.get(name)}
    hidden = practice.unpack(assignment.seal.hidden[name])
    hints = hidden["spec"].pop("hints")
    return {
        "its statement or reference": sources.get(name),
        "its hidden cases or what they expect": hidden["cases"],
        "its rules": hidden["spec"],
        "its known mistakes": hidden["mistakes"],
        "its hints": hints,
        "its practice cases": practice.unpack(assignment.seal.practice[name])["cases"],
    }


def _other_cells(assignment: Assignment) -> list[str]:
    """A problem's answer cell is among them."""
    own = {NOTICE, *(assignment.parts.keys() - assignment.problems), *map(check_id, assignment.parts)}
    return [cell.source for cell in assignment.source.cells if cell.id not in own]


def _files_in_use(assignment: Assignment) -> Files:
    """Cut down to what the notebook, its hooks and its problems' judges reach."""
    if not (snapshot := assignment.seal.snapshot):
        return {}
    files = {path: data for path, data in snapshot.files().items() if not path.endswith(practice.SUFFIX)}
    reach = Reach(files, [snapshot.package, snapshot.solutions_package])
    add_cells(reach, assignment)
    hooks = [practice.unpack(packed)["spec"]["hooks"] for packed in assignment.seal.hidden.values()]
    hooks += [edition.hooks for edition in problem_cells.editions(assignment.source).values()]
    for path in (path for owned in hooks for path in owned.values()):
        reach.add(path)
    return reach.files()
