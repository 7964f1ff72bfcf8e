"""Install the course into .venv and open it. `test` runs the tests; other arguments go to `course`."""

import subprocess
import sys
import venv
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("The course needs Python 3.11 or newer.")

root = Path(__file__).resolve().parent
environment = root / ".venv"
python = environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
arguments = sys.argv[1:] or ["start"]
is_test = arguments[0] == "test"

stamp = environment / ("installed-for-tests" if is_test else "installed")
wanted = b"".join(
    [bytes(root), (root / "pyproject.toml").read_bytes(), (root / "constraints.txt").read_bytes()]
)
if not stamp.exists() or stamp.read_bytes() != wanted:
    print("Installing into .venv. This takes a few minutes, once.", file=sys.stderr)
    if not stamp.with_name("installed").exists():
        venv.create(environment, with_pip=True, symlinks=sys.platform != "win32")
    install = ["-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", ".[test]" if is_test else "."]
    if subprocess.call([python, *install], cwd=root, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above.")
    for done in (stamp, stamp.with_name("installed")):
        done.write_bytes(wanted)

command = (
    ["pytest", "-n", "auto", "--dist", "loadfile", *arguments[1:]] if is_test else ["course", *arguments]
)
process = subprocess.Popen([python, "-m", *command], cwd=root if is_test else None)
while True:
    try:
        sys.exit(process.wait())
    except KeyboardInterrupt:
        continue  # JupyterLab gets the Ctrl+C too, and asks before it stops
