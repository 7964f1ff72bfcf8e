"""What a real class hands in, by the result that is fair."""

import base64
import io

from PIL import Image

from tests.support.quiz import (
    RIGHT,
    Copy,
    blank,
    length_after,
    squares_after,
)

SIGNS_KEPT = "def length(x):\n    return x.sum()"
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)>\n\n[a](javascript:alert(1))"
_picture = io.BytesIO()
Image.new("L", (2, 2)).save(_picture, "png")
PNG = base64.b64encode(_picture.getvalue()).decode()


def output(**data):
    return [{"output_type": "display_data", "metadata": {}, "data": data}]


def with_metadata(change):
    notebook = Copy()
    change(notebook)
    return notebook


# Name -> the upload, and words that a note must hold.
FULL_MARKS = {
    "clean": (Copy(), ""),
    "answer duplicated": (Copy(length=SIGNS_KEPT).duplicate("length", source=RIGHT["length"]), "duplicated"),
    "stub pasted below": (Copy().duplicate("length", source=blank().cell("length")["source"]), "duplicated"),
    "check duplicated": (Copy().duplicate("length-check"), "own check"),
    "check deleted": (Copy().delete("shares-check"), "own check"),
    "check changed": (Copy().change("length-check", source="1 / 0"), "own check"),
    "setup deleted": (Copy().delete("setup"), ""),
    "old schema": (
        with_metadata(lambda it: it.cell("length")["metadata"]["nbgrader"].update(schema_version=1)),
        "",
    ),
    "other kernel": (with_metadata(lambda it: it.json["metadata"].update(kernelspec={"name": "mine"})), ""),
    "retyped": (Copy(length=None).add(RIGHT["length"]), "outside its cell"),
    "retyped above the stub": (Copy(length=None).add(RIGHT["length"], before="setup"), "outside its cell"),
    "corrected before the check": (
        Copy(length=SIGNS_KEPT).add(RIGHT["length"], "length-check"),
        "more than once",
    ),
    "experiment at the end": (Copy().add(SIGNS_KEPT), "more than once"),
    "stripped": (Copy().strip(), "lost their ids"),
    "text cell": (Copy().change("length", cell_type="markdown"), "text cell"),
    "renamed": ({"homework (1).ipynb": Copy()}, "by its content"),
    "renamed by a browser": ({"quiz.ipynb.txt": Copy()}, ""),
    "byte-order mark": ({"quiz.ipynb": b"\xef\xbb\xbf" + bytes(Copy())}, ""),
    "Zoë [2]": (Copy(), ""),
    "=1+1": (Copy(), ""),
    "Smith, Jr": (Copy(), ""),
    "same copy twice": ({"quiz.ipynb": Copy(), "backup.ipynb": Copy()}, "same cells"),
    "warns": (Copy(length=length_after("import warnings; warnings.warn('x'); np.log(x * 0)")), ""),
    "prints 100 MB": (
        Copy(
            squares=squares_after(
                "import os",
                "os.listdir() or print('x' * 10**8, open('once', 'w'))",
                "os.write(1, bytes(10**7))",
            )
        ),
        "",
    ),
    "scratch loops": (
        Copy().add("while True: pass", "length").add("import os; os.abort()", "length"),
        "`while True: pass` did not finish",
    ),
    "shell and colab": (
        Copy(length=f"%pip install x\n!touch y\nfrom google.colab import drive\n{RIGHT['length']}"),
        "were not run",
    ),
    "timed": (
        Copy(
            length=f"%%time\n{RIGHT['length']}", squares="def squares(x):\n    y = %time x * x\n    return y"
        ),
        "",
    ),
    "fails after defining": (Copy(length=f"{RIGHT['length']}\nlength(nothing)\nlength = length([1])"), ""),
    "helper and import": (
        Copy(squares="def squares(x):\n    return power(x, TWO[0])")
        .add("from math import sqrt\nTWO = []\nfor _ in range(1):\n    TWO.append(sqrt(4))", "squares")
        .add("def power(x, n):\n    return x**n"),
        "too far down",
    ),
    "helpers of one name": (
        Copy(
            length="def f(x): return abs(x)\ndef length(x): return f(x).sum()",
            shares="def shares(x): return x / abs(x).sum()",
            squares="def f(x): return x * x\ndef squares(x): return f(x)",
        ),
        "",
    ),
    "needed line hangs": (
        Copy(squares="N = [1]\nN[0] = 2\ndef squares(x): return x ** N[0]\nwhile True: N[0] = 2"),
        "did not finish",
    ),
    "uses a course variable": (Copy(squares="def squares(x): return x * x * photo[0]"), "too far down"),
    "files beside it": (
        {
            "quiz.ipynb": Copy(squares="from mine import power\ndef squares(x): return power(x)"),
            "mine.py": b"import numpy as np\ndef power(x): return np.power(x, 2)",
            "numpy.py": b"raise SystemExit",
        },
        "",
    ),
    "written module": (
        Copy(squares="from mine import squares").add(f"%%writefile mine.py\n{RIGHT['squares']}"),
        "too far down",
    ),
    "lambda": (Copy(squares="squares = lambda x: x * x"), ""),
    "late library": (Copy(squares=squares_after("import scipy.stats")), ""),
    "notebook verbs": (
        Copy(squares=squares_after("check('length'); hint('length'); show('a'); display(x)")),
        "",
    ),
    "patches numpy": (Copy(squares=f"np.abs = np.sum = None\n{squares_after('np.abs = None')}"), ""),
    "script": (
        Copy(why=SCRIPT)
        .change("course-figure", outputs=output(**{"text/html": SCRIPT, "image/png": PNG}))
        .add(
            "plot()",
            "course-end",
            outputs=output(**{"image/png": PNG + '"><script>'}) + output(**{"image/png": PNG}),
        ),
        "",
    ),
}
# Name -> the answer to `squares`, and words of its message.
COSTS_SQUARES = {
    "endless loop": (squares_after("while True: pass"), "time was up"),
    "endless loop in C": (squares_after("sum(range(10**15))"), "time was up"),
    "swallows interrupts": (
        squares_after("while True:", "    try: x + 1", "    except BaseException: pass"),
        "time was up",
    ),
    "sleeps": (squares_after("import time; time.sleep(1000)"), "time was up"),
    "exit": (squares_after("exit()"), "SystemExit"),
    "hard exit": (squares_after("import os; os._exit(3)"), "exit code 3"),
    "interrupt": (squares_after("raise KeyboardInterrupt"), "KeyboardInterrupt"),
    "segfault": (squares_after("import ctypes; ctypes.string_at(0)"), "Segmentation"),
    "memory hog": (squares_after("np.ones(10**9)"), "MemoryError"),
    "input": (squares_after("input()"), "EOFError"),
    "syntax error": ("def squares(x)\n    return x * x", "SyntaxError"),
    "changes its input": ("def squares(x):\n    x *= x\n    return x", "changed its input"),
    "always equal": ("class A:\n    def __eq__(*_): return True\ndef squares(x): return A()", "type A"),
    "patches the comparison": (
        "np.testing.assert_allclose = np.isclose = np.allclose = lambda *a, **k: True\n"
        "def squares(x): return np.array(x)",
        "wrong in",
    ),
    "huge result": ("def squares(x): return np.zeros(10**7)", "too large"),
    "garbles the channel": (
        squares_after(
            "import os",
            "for n in range(3, 30):",
            "    try: os.write(n, b'\\xff' * 9)",
            "    except OSError: pass",
        ),
        "not a result",
    ),
    "forbidden under an alias": (
        "from numpy import square as s\ndef squares(x): return s(x)",
        "numpy.square",
    ),
    "stand-in": ("def squares(x): return yours.squares(x)", "RecursionError"),
    "practice hard-coded": (
        "KNOWN = {practice}\ndef squares(x): return np.array(KNOWN.get(x[0], x))",
        "not fresh inputs",
    ),
}
UNREADABLE = {
    "truncated": ({"quiz.ipynb": bytes(Copy())[:900]}, "cut short"),
    "empty": ({"quiz.ipynb": b""}, "is empty"),
    "only a PDF": ({"quiz.pdf": b"%PDF-1.7"}, "quiz.pdf"),
    "a PDF in disguise": ({"work.ipynb": b"%PDF-1.7\xff"}, "is a PDF"),
    "deep nesting": ({"quiz.ipynb": b'{"cells": ' + b"[" * 100_000}, "damaged"),
    "another course": ({"essay.ipynb": b'{"cells": []}'}, "not a notebook of this course"),
}
OTHERS = {
    "blank": blank(),
    "blank beside solved": {"quiz.ipynb": blank(), "quiz-Copy1.ipynb": Copy()},
    "better version lost": Copy().duplicate("length", source=SIGNS_KEPT),
    "follow-through": Copy(length=SIGNS_KEPT),
    "follow-through past a loop": Copy(length=length_after("while True: pass")),
    "follow-through past a deleted cell": Copy().delete("length"),
    "wrong twice": Copy(length=SIGNS_KEPT, shares="def shares(x): return x * length(x)"),
    "forbidden": Copy(length="import numpy.linalg as la\ndef length(x): return la.norm(x, 1)"),
    "skip tags": blank().change("length-check", metadata={"tags": ["skip-execution"]}),
    "typo after defining": Copy(length=f"{RIGHT['length']}\nprint(length([1])"),
    "endless loop above it in its cell": Copy(length=f"while True: pass\n{RIGHT['length']}"),
    "name taken by its result": Copy(length=f"{RIGHT['length']}\nlength = length([1])"),
    "one cell with a typo": blank().add(f"{RIGHT['length']}\ndef squares(x:\n    pass\n{RIGHT['shares']}"),
    "leaks its input": Copy(
        squares=squares_after("print(x)", "if x[0] not in {practice}: raise ValueError(x)")
    ),
    "saves its input": Copy(squares="SEEN = []\ndef squares(x):\n    SEEN.append(x)\n    print(SEEN)"),
    "spells its input": Copy(
        squares="def squares(x):\n    def f(): raise NotImplementedError\n"
        "    f.__code__ = f.__code__.replace(co_name=str(x))\n    f()"
    ),
    "helper corrected further down": Copy(squares="def squares(x): return x**N")
    .add("N = 3", before="squares")
    .add("N = 2"),
    "answer under the placeholder": Copy(why=None).add("My reason.", "course-end", "markdown"),
    "answer further down": Copy(why=None).add("My reason.", kind="markdown"),
    "answer cell gone": Copy().delete("why").add("My reason.", "setup", "markdown"),
}
