"""The `course` command. Each command imports what it needs when it runs, so that --help is quick."""

import typer

from course.cli import authoring, studying, teaching

app = typer.Typer(
    help="Pixels to Decisions: take the course, teach it, or write for it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command(rich_help_panel="Study")(studying.start)
app.command(rich_help_panel="Study")(studying.progress)
for command in teaching.COMMANDS:
    app.command(rich_help_panel="Teach")(command)
app.command(rich_help_panel="Write")(authoring.build)
