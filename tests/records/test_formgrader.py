"""Stock nbgrader's export, and its formgrader served on loopback, on a folder that the record wrote."""

import json
import subprocess
import sys
from urllib.request import Request, urlopen

import pytest

from tests.support.lab import free_port, wait_until_up
from tests.support.students import activated
from tests.support.term import brightspace, rows, work


@pytest.mark.slow
def test_formgrader_shows_the_work_and_its_mark_counts(term, course, tmp_path):
    def ask(path, body=None):
        data, method = (json.dumps(body).encode(), "PUT") if body else (None, "GET")
        request = Request(f"{base}/formgrader/{path}", data, {"Authorization": "token t"}, method=method)
        with urlopen(request) as response:
            return response.read().decode()

    term.grade({brightspace(1, 11): work("week1", why="My own reason.")})
    port = free_port()
    base, extension = f"http://127.0.0.1:{port}", {"nbgrader.server_extensions.formgrader": True}
    command = [sys.executable, "-m", "jupyter_server", f"--port={port}", "--allow-root", "--ip=127.0.0.1"]
    environment = activated(JUPYTER_TOKEN="t", JUPYTER_RUNTIME_DIR=str(tmp_path))
    server = subprocess.Popen(
        [*command, f"--ServerApp.jpserver_extensions={extension}"], cwd=term.root, env=environment
    )
    try:
        wait_until_up(f"{base}/api", server)
        (submission,) = json.loads(ask("api/submitted_notebooks/week1/week1"))
        assert (submission["score"], submission["needs_manual_grade"]) == (2, True)
        page = ask(f"submissions/{submission['id']}/?index=0")
        assert "My own reason." in page and "The card of length" in page
        grades = json.loads(ask(f"api/grades?submission_id={submission['id']}"))
        ask(
            f"api/grade/{next(grade['id'] for grade in grades if grade['name'] == 'why')}",
            {"manual_score": 3},
        )
        course("export")
    finally:
        server.terminate()
        server.wait()
    assert term.outcomes("week1") == {"1": ("graded", 4.5)}


@pytest.mark.slow
def test_nbgrader_exports_no_marks_until_a_stopped_run_is_finished(term):
    def export():
        command = [sys.executable, "-m", "nbgrader", "export", "--assignment=week1", "--to=stock.csv"]
        return subprocess.run(command, cwd=term.root, env=activated(), capture_output=True, text=True)

    def stop(done, total):
        raise KeyboardInterrupt

    term.grade({brightspace(1, 8): work("week1", length=None)})
    better = term.download({brightspace(1, 9): work("week1")})
    with pytest.raises(KeyboardInterrupt):
        term.grade(better, progress=stop)
    assert "did not finish" in export().stderr and not (term.root / "stock.csv").exists()
    term.grade(better)
    assert export().returncode == 0 and [row["score"] for row in rows(term.root / "stock.csv")] == ["2.0"]
