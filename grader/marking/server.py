"""The marking server. Each marker's token is the first part of every address, so there are no cookies."""

import asyncio
import errno
import ipaddress
import signal
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, StaticFileHandler

from grader.files import MEGABYTE
from grader.marking import actions, evidence, pages
from grader.marking.classroom import Classroom
from grader.marking.handler import NotFound
from grader.marking.work_queue import WorkQueue
from grader.records.standing import standings
from grader.views.publishing import write_report

PORTS_TO_TRY = 50
# report.html is drawn again in a pause, which must be the longer the more there is to draw.
PAUSE_SECONDS_PER_RESULT = 0.02
ROUTES = {
    "": pages.OverviewPage,
    "mark": pages.MarkPage,
    "answers": pages.AnswersPage,
    "code": pages.WrongCodePage,
    "doubts": evidence.DoubtsPage,
    "similar": evidence.SimilarPage,
    "students": pages.StudentsPage,
    "people": pages.PeoplePage,
    "student": pages.StudentPage,
    "notebook": pages.NotebookPage,
    "feedback": pages.FeedbackPage,
    "report": pages.ReportPage,
    "team": pages.TeamPage,
    "figure": pages.FigurePage,
    "style.css": pages.Style,
    "sheet": actions.SheetRequest,
    "undo": actions.UndoRequest,
    "do/(\\w+)": actions.FormRequest,
}


@dataclass(frozen=True)
class Listener:
    sockets: list[socket.socket]
    tls: ssl.SSLContext | None
    address: str


def listen(host: str, port: int, certificate: Path | None, key: Path | None) -> Listener:
    """Beyond this computer, tokens and students' work travel only under TLS."""
    tls = None
    if certificate:
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            tls.load_cert_chain(certificate, key)
        except ssl.SSLError as error:
            raise ValueError(
                f"Cannot use {certificate}. Give it and its --key as PEM files. ({error})"
            ) from None
    elif not _is_loopback(host):
        raise ValueError(
            f"Other computers could read what is sent to {host}. Add --certificate and --key, "
            "or leave out --host and let assistants come in through `ssh -L`."
        )
    for candidate in range(port, min(port + PORTS_TO_TRY, 2**16)):
        try:
            sockets = bind_sockets(candidate, host)
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise ValueError(f"Cannot listen on {host}: {error.strerror}.") from None
        else:
            scheme, bound_port = "https" if tls else "http", sockets[0].getsockname()[1]
            return Listener(sockets, tls, f"{scheme}://{_name_in_links(host)}:{bound_port}")
    raise ValueError(f"No port from {port} on is free. Choose another with --port.")


def serve(classroom: Classroom, listener: Listener, when_up: Callable[[], None]) -> None:
    """Until Ctrl+C, or until the terminal closes."""
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(classroom, listener, when_up))


def application(classroom: Classroom, address: str, on_change: Callable[[], None]) -> Application:
    routes: list = [(f"/[0-9a-f]+/{path}", handler) for path, handler in ROUTES.items()]
    routes.append(("/static/(.*)", StaticFileHandler, {"path": Path(__file__).with_name("static")}))
    return Application(
        routes,
        default_handler_class=NotFound,
        log_function=lambda _: None,  # a log would hold the tokens
        work_queue=WorkQueue(classroom),
        address=address,
        on_change=on_change,
        shows_names=set(),
    )


async def _serve(classroom: Classroom, listener: Listener, when_up: Callable[[], None]) -> None:
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    timer: asyncio.TimerHandle | None = None

    def redraw() -> None:
        with classroom.folder.reading() as db:
            found = standings(db)
        write_report(classroom.folder, found)

    def on_change() -> None:
        nonlocal timer
        if timer:
            timer.cancel()
        timer = loop.call_later(1 + PAUSE_SECONDS_PER_RESULT * len(classroom.standings), redraw)

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        with suppress(AttributeError, NotImplementedError):  # Windows has only Ctrl+C
            loop.add_signal_handler(getattr(signal, name), stopped.set)
    app = application(classroom, listener.address, on_change)
    server = HTTPServer(app, ssl_options=listener.tls, max_body_size=MEGABYTE)
    server.add_sockets(listener.sockets)
    when_up()
    await stopped.wait()
    server.stop()


def _name_in_links(host: str) -> str:
    if host in ("0.0.0.0", "::"):
        return socket.gethostname()
    return f"[{host}]" if ":" in host else host


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
