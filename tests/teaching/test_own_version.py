"""docs/own-version.md, followed on a clone of the first chapter."""

import shlex
import shutil
import sys
import zipfile

from PIL import Image

from course import COURSE
from tests.support.students import activated, fenced, run

DECLARATION, TEXT = "solutions/start_here/brightness.py", "solutions/00_start_here.md"
AUTHOR = {
    f"GIT_{role}_{key}": "a@example.org" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")
}


def shell(folder, lines):
    for line in lines.splitlines():
        words = shlex.split(line)
        run([sys.executable, "-m", *words] if words[0] == "course" else words, folder, activated(**AUTHOR))


def edit(path, old, new):
    assert old in (text := path.read_text(encoding="utf-8"))
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def test_both_sides_change_one_exercise_and_the_merge_goes_through(tmp_path):
    upstream, own = tmp_path / "upstream", tmp_path / "own"
    others = shutil.ignore_patterns("0[1-9]_*", "[1-9][0-9]_*", "__pycache__")
    for name in ("course", "solutions", "notebooks", "data"):
        shutil.copytree(COURSE.root / name, upstream / name, ignore=others)
    for name in (".gitattributes", ".gitignore"):
        shutil.copy(COURSE.root / name, upstream)
    for path in upstream.glob("course/*/"):
        if path.name not in ("start_here", "practice"):
            shutil.rmtree(path)
    shell(upstream, "git init -b main\ngit add -A\ngit commit -m Begin\ngit clone . ../own")
    branch, update = fenced("own-version.md", "sh")

    shell(own, branch)
    edit(own / DECLARATION, '    """Return', '    """Kindly return')
    edit(own / TEXT, "Ten minutes", "A quarter of an hour")
    (own / "solutions/start_here/a_negative.py").write_text(fenced("authoring.md", "python")[0], "utf-8")
    Image.new("RGB", (8, 8)).save(own / "data/harbour.jpg")
    cell = f"```python\n{fenced('own-version.md', 'python')[0]}```\n"
    edit(
        own / TEXT,
        "## A picture is an array",
        f'```python exercise="negative"\n```\n\n{cell}\n## A picture is an array',
    )
    shell(own, "course build\ngit add -A\ngit commit -m Mine")

    edit(upstream / DECLARATION, "hints=(", 'hints=("A new hint.",')
    edit(upstream / TEXT, "What you learn", "What you will learn")
    shell(upstream, "course build\ngit commit -am Theirs")

    shell(own, f"{update}course build --check\ncourse release 0 --name week")
    with zipfile.ZipFile(own / "grading/handouts/week.zip") as handout:
        notebook = handout.read("week/notebooks/week.ipynb").decode()
        assert "week/data/harbour.jpg" in handout.namelist()
    assert all(
        words in notebook for words in ("Kindly return", "A quarter", "you will learn", "def negative")
    )
