"""run.py, on a course of one tiny dependency, against a mirror on this machine."""

import ensurepip
import os
import shutil
import signal
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from course import COURSE
from grader.files import write_whole, write_zip
from grader.launcher import installer, pip_settings
from tests.support.handouts import PINS
from tests.support.students import activated, run

PROJECT = '[project]\nname = "tiny"\nversion = "1+student"\n[project.scripts]\ncourse = "hello:app"\n'
HELLO = """
import os, sys, needed
def app(prog_name):
    print("hello", sys.argv[1:], __file__, os.environ["COURSE_WORK_FOLDER"])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_stopping_the_launcher_stops_its_command():
    command = "import time; time.sleep(1); print('serving', flush=True); time.sleep(30); print('still here')"
    program = (
        "import subprocess, sys; from grader import launcher; "
        f"launcher._wait(subprocess.Popen([sys.executable, '-c', {command!r}]))"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"serving\n"
        process.terminate()
        assert process.stdout.read() == b""


def test_pips_settings_reach_uv_in_pips_order(tmp_path):
    listing = f"""\
:env:.default-timeout='7.5'
download.index-url='https://wrong.example'
global.extra-index-url='\\nhttps://a.example/simple\\n{(tmp_path / "gone").as_uri()}'
global.find-links='{tmp_path} {tmp_path / "gone"}'
global.index-url='https://global.example'
global.no-index='yes'
global.proxy=''
global.timeout='60'
install.index-url='https://me:p=w@install.example'
"""
    settings = pip_settings.parse(listing)
    variables = pip_settings.uv_variables(settings)
    assert variables["UV_DEFAULT_INDEX"] == "https://me:p=w@install.example"
    assert (variables["UV_INDEX"], variables["UV_FIND_LINKS"]) == ("https://a.example/simple", str(tmp_path))
    assert variables["UV_HTTP_TIMEOUT"] == "8" and "HTTPS_PROXY" not in variables
    assert pip_settings.uv_options(settings) == ["--no-index"]


def test_the_launcher_fetches_the_uv_that_is_tested():
    assert installer.UV in PINS.read_text(encoding="utf-8").splitlines()


class Mirror(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers["User-Agent"]))
        if "needed" in self.path and self.server.stalls:
            self.server.reached.set()
            self.server.released.wait()
        else:
            super().do_GET()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(tmp_path):
    """It has no uv, so run.py takes the one on the PATH."""
    root = tmp_path / "mirror"
    about = {"METADATA": "Metadata-Version: 2.1\nName: needed\nVersion: 1\n", "RECORD": ""}
    about["WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files = {f"needed-1.dist-info/{name}": text.encode() for name, text in about.items()}
    write_zip(root / "needed" / "needed-1-py3-none-any.whl", files | {"needed.py": b""})
    (pip,) = Path(ensurepip.__file__).parent.glob("_bundled/pip-*.whl")
    write_whole(root / "pip" / pip.name, pip.read_bytes())
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Mirror, directory=root)) as server:
        server.asked, server.stalls = [], False
        server.reached, server.released = threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        (tmp_path / "pip.conf").write_text(f"[global]\nindex-url = {address}\nextra-index-url = {address}\n")
        server.variables = {
            name: value for name, value in activated().items() if name[:3] not in ("PIP", "UV_")
        }
        server.variables |= {
            "PIP_CONFIG_FILE": str(tmp_path / "pip.conf"),
            "HOME": str(tmp_path / "Zoë's home"),
        }
        server.variables |= {"UV_CACHE_DIR": str(tmp_path / "cache"), "UV_PYTHON_DOWNLOADS": "never"}
        yield server
        server.released.set()
        server.shutdown()


def week(folder, needs="needed"):
    shutil.copytree(COURSE.root / "grader" / "launcher", folder / "grader" / "launcher")
    shutil.copy(COURSE.root / "run.py", folder)
    texts = {
        "grader/__init__.py": "",
        "pyproject.toml": PROJECT,
        "hello.py": HELLO,
        "requirements.txt": needs,
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    return [sys.executable, folder / "run.py"]


@pytest.mark.slow
def test_weeks_share_one_install_from_the_users_mirror(mirror, tmp_path):
    work = tmp_path / "Zoë's home" / "tiny-work" / "my-course"
    first, second = week(tmp_path / "week1"), week(tmp_path / "elsewhere" / "week2")
    assert f"hello ['start'] {tmp_path}/week1/hello.py {work}" in run(first, tmp_path, mirror.variables)
    assert any(path.endswith(".whl") and agent.startswith("uv") for path, agent in mirror.asked)

    mirror.asked.clear()
    said = run([*second, "progress"], tmp_path / "week1", mirror.variables)
    assert said == f"hello ['progress'] {tmp_path}/elsewhere/week2/hello.py {work}\n" and not mirror.asked
    assert (tmp_path / "week1" / "my-course").resolve() == work

    said = run(week(tmp_path / "week3", "absent"), tmp_path, mirror.variables, status=1)
    assert "The installation failed" in said and "Traceback" not in said
    assert "Installing" not in run(first, tmp_path, mirror.variables)

    older = week(tmp_path / "older")
    (tmp_path / "older" / "my-course").mkdir()
    assert run(older, tmp_path, mirror.variables).endswith("older/my-course\n")

    python = work.parent / ".venv" / "bin" / "python"
    python.unlink()
    python.symlink_to(tmp_path / "a Python that was removed")
    assert "hello" in run(first, tmp_path, mirror.variables)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_install_is_finished_by_the_next_run(mirror, tmp_path, stop):
    command, mirror.stalls = week(tmp_path / "week1"), True
    hears_ctrl_c = partial(signal.signal, signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(
        command, env=mirror.variables, stderr=subprocess.PIPE, start_new_session=True, preexec_fn=hears_ctrl_c
    )
    assert mirror.reached.wait(300)
    os.killpg(process.pid, stop)
    assert b"Traceback" not in process.communicate()[1]
    (libraries,) = tmp_path.glob("*/tiny-work/.venv/lib/*/site-packages")
    write_whole(
        libraries / "needed-1.dist-info" / "METADATA", b"Name: needed\nVersion: 1\n"
    )  # half a package
    mirror.stalls = False
    assert "hello" in run(command, tmp_path, mirror.variables)


@pytest.mark.slow
def test_an_unsuitable_python_finds_another_or_says_one_sentence(mirror, tmp_path):
    _, script = week(tmp_path / "week1")

    def as_old_python(setting):
        program = f"import runpy, grader.launcher.installer as i; {setting}; runpy.run_path({str(script)!r})"
        return [sys.executable, "-c", program]

    said = run(as_old_python("i.OLDEST = i.NEWEST = (3, 99)"), script.parent, mirror.variables, status=1)
    assert said.splitlines()[-1] == installer.NO_PYTHON
    said = run(as_old_python("i.sys.version_info = (3, 9)"), script.parent, mirror.variables)
    assert "Looking for one that does" in said and "hello" in said
