"""The `course` command. Each command imports what it needs when it runs, so that --help is quick."""

import atexit
import gc
import io
import sys
from collections.abc import Callable, Iterable

import typer

from grader.cli import (
    authoring,
    checking,
    examining,
    grading,
    records,
    releasing,
    reviewing,
    studying,
    teaching,
)
from grader.settings import Course

OBJECTS_BETWEEN_COLLECTIONS = 50_000
PANELS: dict[str, Iterable[Callable[..., None]]] = {
    "Study": (studying.start, checking.check, studying.progress),
    "Teach": (
        teaching.demo,
        releasing.sections,
        releasing.release,
        grading.grade,
        records.changes,
        records.decide,
        records.students,
        records.extend,
        records.attempts,
        reviewing.review,
        teaching.report,
        teaching.export,
        examining.exam,
        records.restore,
    ),
    "Write": (authoring.build,),
}


def command_line(course: Course) -> typer.Typer:
    """Each command finds the course in its context's `obj`."""
    # A command makes many objects and little garbage. Searching them, also at exit, took a fifth of its time.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # nbformat imports jsonschema, which would spend a second on this optional parser. No notebook needs it.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    for stream in (sys.stdout, sys.stderr):
        # Redirected output on Windows is in a code page that lacks ✓ and most students' names.
        if isinstance(stream, io.TextIOWrapper) and stream.encoding.lower() != "utf-8":
            stream.reconfigure(encoding="utf-8")
    app = typer.Typer(
        help=f"{course.title}: take the course, teach it, or write for it.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"obj": course},
    )
    for panel, commands in PANELS.items():
        for command in commands:
            app.command(rich_help_panel=panel)(command)
    return app
