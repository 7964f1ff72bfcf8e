import asyncio
import shutil
import threading
from contextlib import chdir

import pytest
from tornado.httpserver import HTTPServer
from typer.testing import CliRunner

from course import COURSE
from course.cli import app
from grader.marking.classroom import Classroom
from grader.marking.server import application, listen
from grader.notebooks import catalogue
from grader.records import markers
from grader.records.folder import CourseFolder
from tests.support.marking import ANSWERS, QUESTION, Client, hand_in, results


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("class")):
        release = "release 1 --sections 7 --name week3 --without problems --points heq=4 --points histogram=2"
        assert CliRunner().invoke(app, release.split()).exit_code == 0
        for student, answers in ANSWERS.items():
            hand_in(student, *answers)
        hand_in("flo", "truncates", "Another version.", "week3 (1).ipynb")
        assert CliRunner().invoke(app, ["grade", "class", "--jobs", "1"]).exit_code == 0
    return folder


@pytest.fixture
def graded(graded_once, course, tmp_path):
    """The working folder holds class/ and grading/. week3 has 2 + 4 points of code, and 2 for a question."""
    shutil.copytree(graded_once, tmp_path, dirs_exist_ok=True)
    return tmp_path / "grading"


@pytest.fixture
def team(graded):
    """The instructor and Ada."""
    folder, loop = CourseFolder(graded), asyncio.new_event_loop()
    with folder.transaction() as db:
        tokens = [markers.add(db, name).token for name in (markers.INSTRUCTOR, "Ada")]
    listener = listen("127.0.0.1", 0, None, None)
    room = Classroom(folder, catalogue.assignments(COURSE), None)

    async def start():
        server = HTTPServer(application(room, listener.address, lambda: None))
        server.add_sockets(listener.sockets)
        return server

    server = loop.run_until_complete(start())
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield [Client(f"{listener.address}/{token}/") for token in tokens]
    loop.call_soon_threadsafe(server.stop)
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def scores(course):
    def scores(part=QUESTION):
        course("report --no-open")
        found = {student: entry["exercises"][part]["score"] for student, entry in results().items()}
        return {student: score for student, score in found.items() if score is not None}

    return scores
