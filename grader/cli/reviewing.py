"""Opening the marking page."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from grader.cli.common import COURSE_FOLDER, Browser, Folder, Which, full_course, plain_errors


def review(
    context: typer.Context,
    folder: Folder = COURSE_FOLDER,
    assignment: Which = None,
    port: Annotated[int, Option(min=0, max=65535, help="If it is taken, the next free one is used.")] = 8888,
    browser: Browser = True,
    marker: Annotated[
        list[str] | None, Option(metavar="NAME", help="Give this assistant a link. Repeat it for several.")
    ] = None,
    host: Annotated[
        str, Option(metavar="NAME", help="Listen under this name, for other computers. Needs --certificate.")
    ] = "127.0.0.1",
    certificate: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="Serve HTTPS with this PEM certificate.")
    ] = None,
    key: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="The certificate's private key.")
    ] = None,
) -> None:
    """Open the marking page: written answers, wrong code and doubts. Ctrl+C stops it."""
    course = full_course(context)
    with plain_errors():
        import threading
        import webbrowser

        from grader.marking.classroom import Classroom
        from grader.marking.server import listen, serve
        from grader.notebooks import catalogue
        from grader.records import markers
        from grader.teaching.marks import existing_folder, lock_and_publish

        record = existing_folder(folder)
        listener = listen(host, port, certificate, key)
        chosen = lock_and_publish(record, assignment).assignments[0]
        classroom = Classroom(record, catalogue.assignments(course), chosen if assignment else None)
        with classroom.session() as db:
            for name in [markers.INSTRUCTOR, *(marker or ())]:
                markers.add(db, name)
            (_, own), *others = [
                (marker.name, f"{listener.address}/{marker.token}/") for marker in markers.read(db)
            ]

        def when_up() -> None:
            typer.echo(f"The marking page is at {own}")
            for name, link in others:
                typer.echo(f"  for {name}: {link}")
            typer.echo("Each mark is saved at once. Press Ctrl+C here when you are done.")
            if browser:
                # A browser in the terminal would not return until it is closed.
                threading.Thread(target=webbrowser.open, args=[own], daemon=True).start()

        serve(classroom, listener, when_up)
        left = sum(len(result.awaiting) for result in lock_and_publish(record, assignment).results)
        typer.echo(f"The marks, feedback pages and report are up to date. Answers still to mark: {left}.")
