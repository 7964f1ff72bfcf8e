"""Seeded notebooks of varied Python, run in a real kernel: `graded` means what `check` says there."""

import random
from collections import Counter
from textwrap import indent

import pytest
from jupyter_client.manager import start_new_kernel

from grader.scoring.notebook import score_notebook
from tests.support.start_here import answer_key, brighten, start_here

# A place for a number: the statements that make it, how to read it, and ways to store {v} in it.
STORES = [
    (["T = 0"], "T", ["T = {v}", "T += {v} - T", "for T in (1, {v}): pass", "exec('T = {v}')", "(T := {v})"]),
    (
        ["T = 0", "def put(v):\n    global T\n    T = v"],
        "T",
        ["put({v})", "done = put({v})", "%time put({v})"],
    ),
    (
        ["A = np.zeros(3, int)", "B = A[1:]"],
        "A[1]",
        ["B[0] = {v}", "B.fill({v})", "r = np.add(0 * B, {v}, out=B)"],
    ),
    (
        ["D = {}", "E = [D]"],
        "D.get('k', 0)",
        ["E[0]['k'] = {v}", "D.update(k={v})", "r = [e.update(k={v}) for e in E]"],
    ),
    (
        [
            "class Box:\n    v = 0\n    def put(self, v):\n        type(self).v = v\n        return self",
            "box = Box()",
        ],
        "Box.v",
        ["box.put({v})", "other = Box().put({v})", "setattr(Box, 'v', {v})"],
    ),
    (
        [
            "L = [0]",
            "def feeder():\n    while True:\n        L.append((yield))",
            "g = feeder()",
            "first = next(g)",
        ],
        "L[-1]",
        ["r = g.send({v})", "L += [{v}]", "if True:\n    g.send({v})"],
    ),
    (
        [
            "def cell():\n    v = 0\n    def put(w):\n        nonlocal v\n"
            "        v = w\n    return put, lambda: v",
            "put, get = cell()",
        ],
        "get()",
        ["put({v})", "list(map(put, [{v}]))"],
    ),
    (
        ["from pathlib import Path", "Path('t.txt').write_text('0')"],
        "int(Path('t.txt').read_text())",
        ["with open('t.txt', 'w') as f:\n    f.write('{v}')", "np.savetxt('t.txt', [{v}], fmt='%d')"],
    ),
    (["import os", "os.environ['T'] = '0'"], "int(os.environ['T'])", ["os.environ.update(T='{v}')"]),
    (
        ["S = {}", "async def put(v):\n    S[0] = v"],
        "S.get(0, 0)",
        ["await put({v})", "S[0] = {v}", "t = %timeit -o -q -n1 -r1 S[0] = {v}"],
    ),
    (
        ["from dataclasses import dataclass", "@dataclass\nclass C:\n    v: int = 0", "c = C()"],
        "c.v",
        ["vars(c)['v'] = {v}", "c = C({v})", "try:\n    1 / 0\nexcept ZeroDivisionError:\n    c.v = {v}"],
    ),
]
NOISE = [
    "1 / 0",
    "print(nothing)",
    "%matplotlib inline",
    "x = (",
    "import no_such_library",
    "2 + 2",
    "del nothing",
    "shape = datasets.books().shape\nprint(shape)",
]


WRONG = "def brighten(image, amount):\n    return image + amount"
# What may become of the answer itself before its check.
REBINDINGS = [
    WRONG,
    "brighten = lambda image, amount: image",
    "from wrong import brighten",
    "%run wrong.py",
    "globals()['brighten'] = lambda image, amount: image",
    f"if False:\n{indent(WRONG, '    ')}",
    f"1 / 0\n{WRONG}",
    "del brighten",
    "brighten = (lambda own: lambda *given: own(*given))(brighten)",
]
# A note that names a repair, after which the mark may be better than the kernel's verdict.
SECOND_CHANCE = "was marked at the end of the notebook"
# The grader cannot know that the student's kernel lacks the library too, unless the error was saved.
WENT_ON = "`import no_such_library` needs a library"


def generated(rng):
    """The statements keep their order, and are cut at random into the cells above the check."""
    making, reading, ways = rng.choice(STORES)
    values = rng.choice([[255], [3, 255], [3, 255], [255, 200], [200], [255, 3, 255]])
    lines = [*making, *(rng.choice(ways).format(v=v) for v in values)]
    if rng.random() < 0.3:
        lines.insert(rng.randint(0, len(lines)), rng.choice(NOISE))
    if rng.random() < 0.4:  # a line that the kernel never reaches
        lines.append(
            f"{rng.choice(NOISE[:2] + NOISE[3:5])}\n{rng.choice(ways).format(v=rng.choice([7, 255]))}"
        )
    answer = brighten(reading if rng.random() < 0.85 else f"{reading} - 5")
    lines.insert(rng.randint(0, len(lines)), answer)
    if rng.random() < 0.25:
        lines.insert(rng.randint(0, len(lines)), rng.choice(REBINDINGS))
    notebook = start_here("# see elsewhere")
    notebook.delete(*(cell["id"] for cell in notebook.cells if "show(" in cell["source"]))
    notebook.delete(*(cell["id"] for cell in notebook.cells if "explorers." in cell["source"]))
    above = notebook.cells[: notebook.cells.index(notebook.cell("brighten-check"))]
    places = [cell["id"] for cell in above if cell["cell_type"] == "code"]
    for line, at in zip(lines, sorted(rng.randrange(len(places)) for _ in lines), strict=True):
        cell = notebook.cell(places[at])
        last = max(n for n, other in enumerate(notebook.cells) if other["id"].partition("+")[0] == cell["id"])
        if rng.random() < 0.4:
            notebook.cells[last]["source"] += f"\n{line}"
        else:
            notebook.add(line, notebook.cells[last + 1]["id"], id=f"{cell['id']}+{last}")
    return notebook.add(rng.choice(ways).format(v=rng.choice([9, 9, 255])))


@pytest.fixture(scope="module")
def run_in_a_kernel(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("kernel")).joinpath("wrong.py").write_text(WRONG)
    manager, client = start_new_kernel(cwd=folder)

    def run(notebook, saves_errors):
        """Whether its check says solved."""
        client.execute_interactive(
            "%reset -f\nimport os, pathlib\nos.environ.pop('T', 0)\n"
            "pathlib.Path('t.txt').unlink(missing_ok=True)\ndel os, pathlib",
            timeout=120,
        )
        for cell in notebook.cells[: notebook.cells.index(notebook.cell("brighten-check")) + 1]:
            if cell["cell_type"] == "code":
                shown = []
                reply = client.execute_interactive(
                    cell["source"], stop_on_error=False, output_hook=shown.append, timeout=120
                )
                if saves_errors and (name := reply["content"].get("ename")):
                    cell["outputs"] = [{"output_type": "error", "ename": name}]
        texts = (message["content"].get("data", {}).get("text/plain", "") for message in shown)
        return any("brighten: solved" in text for text in texts)

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(40, 400), marks=pytest.mark.slow)])
def test_graded_means_the_kernels_verdict_or_a_repair_that_a_note_names(run_in_a_kernel, sandbox, seeds):
    counts = Counter()
    for seed in seeds:
        notebook, saves_errors = generated(random.Random(seed)), seed % 2
        is_solved = run_in_a_kernel(notebook, saves_errors)
        result = score_notebook(bytes(notebook), {"wrong.py": WRONG.encode()}, answer_key(), sandbox).result
        is_full, notes = result.exercises["brighten"].score == 1, " ".join(result.notes)
        if result.status == "needs_review":
            counts["review"] += 1
        elif is_full == is_solved:
            counts["solved" if is_solved else "wrong"] += 1
        else:
            code = "\n#---\n".join(cell["source"] for cell in notebook.cells if cell["cell_type"] == "code")
            is_named = (is_full and SECOND_CHANCE in notes) or (not saves_errors and WENT_ON in notes)
            assert is_named, f"seed {seed}, solved in the kernel: {is_solved}. {result}\n{code}"
            counts["repaired"] += 1
    print(counts)
    # Neither reviews nor notes may be what makes it hold.
    assert min(counts["solved"], counts["wrong"]) > len(seeds) / 6, counts
    assert counts["review"] + counts["repaired"] < len(seeds) / 3, counts
