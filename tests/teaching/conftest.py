import shlex

import pytest
from typer.testing import CliRunner

from course.cli import app


@pytest.fixture
def course(tmp_path, monkeypatch):
    """Runs a command line in this process, in an empty folder, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def course(line, status=0):
        finished = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        assert finished.exit_code == status, finished.output
        return finished.output

    return course
