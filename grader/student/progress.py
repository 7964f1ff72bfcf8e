"""What a student has solved, and what to do next."""

import re
from collections import defaultdict
from pathlib import Path

from grader.answers.question_line import asked_names
from grader.answers.reading import load_notebook
from grader.settings import Course
from grader.student import revision_log
from grader.student.logs import append_line, read_log
from grader.student.work_folder import exercises_by_notebook

FILE_NAME = ".course-progress"
# "answered" is for what no check can judge: a written answer, or a problem that counts for points.
SIGNS = {"solved": "✓", "answered": "✎", "attempted": "✗", "untouched": "○"}
DRAW = re.compile(r'\bdraw\("(\w+)"')
EXERCISES, PROBLEMS, QUESTIONS = "exercises", "problems", "written questions"

# By kind of part, each part's state by its name.
States = dict[str, dict[str, str]]


def read(folder: Path) -> dict[str, str]:
    states: dict[str, str] = defaultdict(lambda: "untouched")
    for line in read_log(folder / FILE_NAME).splitlines():
        name, _, state = line.strip().partition(" ")
        if state in SIGNS:
            states[name] = state
    return states


def record(folder: Path, name: str, state: str) -> None:
    if read(folder)[name] != state:
        append_line(folder / FILE_NAME, f"{name} {state}")


def record_verdict(folder: Path, name: str, status: str) -> None:
    """An exercise that was not started keeps its state."""
    if status != "not_started":
        record(folder, name, "solved" if status == "solved" else "attempted")


def summary(course: Course, folder: Path) -> str:
    """The progress view, as Markdown. A part that several notebooks hold is listed under the first."""
    logged, lines = read(folder), []
    notebooks: dict[str, States] = {}
    listed: set[str] = set()
    for path, checked in (exercises_by_notebook(folder) or exercises_by_notebook(course.notebooks)).items():
        states = _states(path, checked, logged, listed)
        listed.update(*states.values())
        if any(states.values()):
            notebooks[path.stem] = states
            lines += _lines(path.stem, states)
    return "\n".join([*lines, *revision_log.summary(course, folder), _next_step(notebooks)])


def _states(path: Path, checked: tuple[str, ...], logged: dict[str, str], listed: set[str]) -> States:
    from grader.answers.written import has_text  # slow to import

    cells = load_notebook(path).cells
    drawn = {name for cell in cells if cell.kind == "code" for name in DRAW.findall(cell.source)}
    asked = [name for cell in cells if cell.kind == "markdown" for name in asked_names(cell.source)]
    written = {cell.id for cell in cells if has_text(cell)}
    states = {
        EXERCISES: {name: logged[name] for name in checked if name not in drawn},
        PROBLEMS: {name: logged[name] for name in checked if name in drawn},
        QUESTIONS: {name: "answered" if name in written else "untouched" for name in asked},
    }
    return {kind: {name: own[name] for name in own if name not in listed} for kind, own in states.items()}


def _lines(notebook: str, states: States) -> list[str]:
    """Of a notebook that has not been begun, only the numbers of its parts are shown."""
    is_begun = any(state != "untouched" for own in states.values() for state in own.values())
    lines = [f"**{notebook}**", ""]
    for kind, own in states.items():
        if not own:
            continue
        word = "answered" if kind == QUESTIONS or "answered" in own.values() else "solved"
        lines.append(
            f"- {kind}: {sum(state in ('solved', word) for state in own.values())} of {len(own)} {word}"
        )
        for state, sign in SIGNS.items() if is_begun else ():
            if names := [f"`{name}`" for name in own if own[name] == state]:
                lines.append(f"    - {sign} {state}: {', '.join(names)}")
    return [*lines, ""]


def _next_step(notebooks: dict[str, States]) -> str:
    """What was left half done comes before what has not been begun."""
    if not notebooks:
        return "There is no notebook with exercises in this folder."
    parts = [
        (notebook, kind, name, state)
        for notebook, states in notebooks.items()
        for kind, own in states.items()
        for name, state in own.items()
    ]
    for wanted, verb in (("attempted", "finish"), ("untouched", "start")):
        for notebook, kind, name, state in parts:
            if state == wanted and kind == QUESTIONS:
                return f"**Next:** answer `{name}` in {notebook}. A written answer shows here once you save."
            if state == wanted:
                return f'**Next:** {verb} `{name}` in {notebook}. If you are stuck, try `hint("{name}")`.'
    return "**You have done every part.** What is marked ✎ has an answer that no check has judged."
