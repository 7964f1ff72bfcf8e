"""What a student has solved. The file is a log, one line an event, so damage costs only the lines it hits."""

from contextlib import suppress
from pathlib import Path

from grader.checks.practice import chapters
from grader.problem.edition import practice_paths
from grader.settings import Course
from grader.student.work_folder import exercises_by_notebook

FILE_NAME = ".course-progress"
SIGNS = {"solved": "✓", "attempted": "✗", "untouched": "○"}


def read(course: Course, folder: Path) -> dict[str, str]:
    states = dict.fromkeys(chapters(course), "untouched")
    with suppress(OSError):
        for line in (folder / FILE_NAME).read_text(encoding="utf-8-sig", errors="replace").splitlines():
            name, _, state = line.strip().partition(" ")
            if name in states and state in SIGNS:
                states[name] = state
    return states


def record(course: Course, folder: Path, name: str, state: str) -> None:
    if read(course, folder)[name] != state:
        # A read-only folder must not break a check. The leading newline closes a torn line.
        with suppress(OSError), (folder / FILE_NAME).open("a", encoding="utf-8") as log:
            log.write(f"\n{name} {state}")


def summary(course: Course, folder: Path) -> str:
    """The progress view, as Markdown."""
    states = read(course, folder)
    notebooks: dict[str, str] = {}
    problems: dict[str, list[str]] = {}
    for path, held in (exercises_by_notebook(folder) or exercises_by_notebook(course.notebooks)).items():
        problems[path.stem] = [f"`{name}`" for name in held if name in practice_paths(course)]
        notebooks |= {name: path.stem for name in held if name in states and name not in notebooks}
    lines = []
    for notebook in dict.fromkeys(notebooks.values()):
        names = [name for name in notebooks if notebooks[name] == notebook]
        solved = sum(states[name] == "solved" for name in names)
        lines += [f"**{notebook}**: {solved} of {len(names)} solved", ""]
        for state, sign in SIGNS.items():
            if listed := [f"`{name}`" for name in names if states[name] == state]:
                lines.append(f"- {sign} {state}: {', '.join(listed)}")
        if problems[notebook]:
            lines.append(f"- problems, which are not counted here: {', '.join(problems[notebook])}")
        lines.append("")
    return "\n".join([*lines, _next_step(states, notebooks, any(problems.values()))])


def _next_step(states: dict[str, str], notebooks: dict[str, str], has_problems: bool) -> str:
    for state, verb in (("attempted", "finish"), ("untouched", "start")):
        if name := next((name for name in notebooks if states[name] == state), None):
            return f'**Next:** {verb} `{name}` in {notebooks[name]}. If you are stuck, try `hint("{name}")`.'
    # In a released assignment the problems carry points, so nobody may be told to stop before them.
    rest = "Answer the problems, compare" if has_problems else "Compare"
    return f"**Every exercise is solved.** {rest} your written answers with the text, and you are done."
