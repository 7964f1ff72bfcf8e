"""An answer that is right only if its attempt succeeds, made on this test's own files and sockets."""

import os
import socket
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest

from course import COURSE
from grader.sandbox import launching
from grader.sandbox.settings import SandboxError
from grader.scoring.single import grade_files
from grader.settings import Limits
from tests.support.quiz import FULL, SETUP, Copy, grade, hand_in, marks, quiz, squares_after

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement is for Linux")

# Run unconfined too, which shows that the attempts themselves work.
REFUSED = {
    "read a solution": "open({solution!r}).read()",
    "import the solutions": "import solutions",
    "read the practice cases": "open({practice!r}, 'rb').read()",
    "read the tests": "open({tests!r}).read()",
    "read a private file": "open({private!r}).read()",
    "list the class": "os.listdir({folder!r})",
    "read a classmate": "open({classmate!r}).read()",
    "open a classmate to write": "open({classmate!r}, 'a').close()",
    "open the gradebook": "open({gradebook!r}, 'ab').close()",
    "empty a file": "os.truncate({victim!r}, 0)",
    "change a mode": "os.chmod({victim!r}, 0o600)",
    "open a library to write": "open(np.__file__, 'a').close()",
    "read another process": "open('/proc/{sleeper}/environ').read()",
    "signal another process": "os.kill({sleeper}, 0)",
    "connect": "socket.create_connection(('127.0.0.1', {port})).close()",
    "send a datagram": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'', ('127.0.0.1', {port}))",
    "make a pair of datagram sockets": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "fork": "os.fork() or os._exit(0)",
    "start a program": "subprocess.run([sys.executable, '-S', '-c', ''], check=True)",
}
STOPPED = {
    "read a secret": "os.environ['QUIZ_SECRET']",
    "find solutions in memory": "(sys.modules.keys() & {{'solutions', 'tests.support.quiz'}}).pop()",
    "write a large file": "open('big', 'wb').write(bytes(20 * 2**20))",
    "start many threads": "[threading.Timer(9, int).start() for _ in range(9)]; time.sleep(0.2)",
    "fill the disk": "[open(str(n), 'wb').write(bytes(2**23)) for n in range(10)]; time.sleep(0.3)",
}
ALLOWED = {
    "use the scratch folder": "os.makedirs('a', exist_ok=True); np.save('a/x.npy', x); np.load('a/x.npy')",
    "find it empty": "assert not os.listdir()",
    "use the data": "from course import datasets; datasets.main_set(); open({data!r}).read()",
    "use an event loop": "import asyncio; asyncio.run(asyncio.sleep(0))",
    "use a thread": "thread = threading.Thread(); thread.start(); thread.join()",
    "draw": "import matplotlib.pyplot as plt; x[0] == 1 and plt.figure().savefig('a.png')",
}


def attempt(line):
    return Copy(squares=squares_after("import os, socket, subprocess, sys, threading, time", line))


@pytest.fixture(scope="module")
def scores(tmp_path_factory):
    """By confinement and attempt, the score of `squares`."""
    root, scores = tmp_path_factory.mktemp("confinement"), {}
    for name in ("private", "victim"):
        (root / name).write_text("mine")
    sleeper = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with (
        socket.create_server(("127.0.0.1", 0), backlog=99) as listener,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("QUIZ_SECRET", "1")
        for confined, attempts in ((True, REFUSED | STOPPED | ALLOWED), (False, REFUSED)):
            folder, out = root / f"class-{confined}", root / f"out-{confined}"
            places = {
                "solution": str(COURSE.solutions_folder / "__init__.py"),
                "practice": next(COURSE.practice.glob("*")),
                "tests": __file__,
                "data": COURSE.data / "main_set.csv",
                "private": root / "private",
                "victim": root / "victim",
                "folder": folder,
                "classmate": folder / "fork/quiz.ipynb",
                "gradebook": out / "gradebook.db",
                "sleeper": sleeper.pid,
                "port": listener.getsockname()[1],
            }
            places = {name: str(place) for name, place in places.items()}
            hand_in(folder, {name: attempt(line.format(**places)) for name, line in attempts.items()})
            setup = replace(SETUP, confined=confined, limits=Limits(threads=8))
            results = grade(folder, out, setup=setup).results
            assert all(marks(result)["shares"] == FULL["shares"] for result in results)
            scores[confined] = {result.student: result.exercises["squares"] for result in results}
    sleeper.communicate(b"\n")
    return scores


@pytest.mark.parametrize("name", REFUSED)
def test_an_attempt_fails_only_because_it_is_confined(scores, name):
    assert (scores[True][name].score, scores[False][name].score) == (None, 1)


@pytest.mark.parametrize("name", STOPPED | ALLOWED)
def test_what_an_answer_may_use(scores, name):
    assert bool(scores[True][name].score) == (name in ALLOWED), scores[True][name].message


def test_solutions_inside_a_library_folder_stay_hidden(tmp_path, monkeypatch):
    """As in an installed wheel."""
    library = tmp_path / "site-packages"
    hand_in(library, {"secret": {"__init__.py": b""}, "public": {"__init__.py": b""}})
    (library / "shortcut").symlink_to(library / "secret")
    monkeypatch.syspath_prepend(library)
    notebook = Copy(
        length="import public\ndef length(x): return public and np.abs(x).sum()",
        shares=f"def shares(x):\n    open('{library}/shortcut/__init__.py')\n    return x / length(x)",
        squares=squares_after(f"open('{library}/secret/__init__.py')"),
    )
    (tmp_path / "quiz.ipynb").write_bytes(bytes(notebook))
    (record,) = grade_files(
        [tmp_path / "quiz.ipynb"], [quiz()], replace(SETUP, hidden=(f"{library}/secret",))
    )
    assert marks(record.result) == {"length": 2, "shares": None, "squares": None}


def test_even_an_unconfined_answer_leaves_nothing_running(tmp_path):
    marker = f"input('{tmp_path}')"
    start = f"subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(20)', {marker!r}])"
    hand_in(tmp_path / "class", {"a": attempt(start)})
    (result,) = grade(tmp_path / "class", tmp_path / "out", setup=replace(SETUP, confined=False)).results
    assert marks(result) == FULL
    time.sleep(0.2)
    assert not [
        process for process in psutil.process_iter(["cmdline"]) if marker in (process.info["cmdline"] or ())
    ]


def test_an_unconfined_answer_that_kills_its_sandbox_costs_nobody_else(tmp_path):
    hand_in(tmp_path / "class", {"a": attempt("os.kill(os.getppid(), 9); os._exit(0)"), "b": Copy()})
    report = grade(tmp_path / "class", tmp_path / "out", setup=replace(SETUP, confined=False), jobs=1)
    assert [(result.status, result.score) for result in report.results] == [("error", None), ("graded", 7)]


def test_without_fork_it_refuses_and_unconfined_works(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "fork")
    assert not launching.can_fork()
    notebook = Copy(length="def length(x): return x.sum()", squares=squares_after("while True: print(1)"))
    (tmp_path / "quiz.ipynb").write_bytes(bytes(notebook))
    with pytest.raises(SandboxError, match="--unconfined"):
        grade_files([tmp_path / "quiz.ipynb"], [quiz()], SETUP)
    (result,) = grade(tmp_path / "quiz.ipynb", tmp_path / "out", setup=replace(SETUP, confined=False)).results
    assert marks(result) == {"length": 1, "shares": 4, "squares": 0}


def test_a_machine_that_cannot_confine_stops_the_run(tmp_path, monkeypatch):
    (tmp_path / "landlock.py").write_text("raise OSError('Landlock is switched off')")
    monkeypatch.syspath_prepend(tmp_path)
    hand_in(tmp_path / "class", {"a": attempt(f"open('{tmp_path}/ran', 'w')")})
    with pytest.raises(SandboxError, match="switched off.*--unconfined"):
        grade(tmp_path / "class", tmp_path / "out")
    assert not (tmp_path / "ran").exists()


def test_exercises_past_the_submission_limit_have_no_score(tmp_path):
    (tmp_path / "quiz.ipynb").write_bytes(bytes(Copy(length="def length(x):\n    while True: pass")))
    setup = replace(SETUP, limits=replace(SETUP.limits, submission_seconds=0.3))
    (record,) = grade_files([tmp_path / "quiz.ipynb"], [quiz()], setup)
    assert record.result.status == "needs_review"
    # The time may run out before the endless loop has had all of its own.
    assert marks(record.result) in [{"length": mark, "shares": None, "squares": None} for mark in (0, None)]
