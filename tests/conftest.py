import os
import shlex

# Before NumPy loads: parallel workers would otherwise fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Many containers set this. Every kernel and command that a test starts would then compile its imports anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import matplotlib  # noqa: E402
import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402
from typer.testing import CliRunner  # noqa: E402

from course.cli import app  # noqa: E402

matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture
def course(tmp_path, monkeypatch):
    """Runs a command line in this process, in an empty folder, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def course(line, status=0):
        finished = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        assert finished.exit_code == status, finished.output
        return finished.output

    return course
