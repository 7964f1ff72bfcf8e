"""The second course with a chapter whose marks rest on every kind of code and data, and a private exam."""

import json
import shutil
import sys
from pathlib import Path

import nbformat

from tests.support.students import answered, run

FILES = {
    "data/prices.json": '{"rose": 3, "tulip": 5}',
    "data/sealed_bids.json": '{"orchid": 977}',
    "wordplay/shop.py": """
import json

from wordplay import COURSE


def prices():
    return json.loads((COURSE.data / "prices.json").read_text())


def bids():
    return json.loads((COURSE.data / "sealed_bids.json").read_text())


def twice(function, count):
    return function(function(count))


def within_one(arguments, got, expected):
    return abs(got - expected) <= 1


def basket(rng, stock):
    return {"count": 7}


def show_basket(data):
    print(data.count)


def outbid_by_library(amount):
    return amount + bids()["orchid"]


def why_outbid_fails(arguments, got, expected):
    return "The orchid costs more."
""",
    "wordplay_solutions/selling/__init__.py": "",
    "wordplay_solutions/selling/till.py": '''
from grader.exercise import exercise
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.form import Field
from wordplay import shop

COUNTS = {"counts": lambda rng: (int(rng.integers(3, 99)),)}


@exercise(points=2, example=(2,), cases=COUNTS, harness=shop.twice)
def cost(count):
    """Return the price of so many roses."""
    return count * 3


@cost.mistake("That is the price of tulips.", share=0.5)
def tulips(count):
    return count * 5


@exercise(points=1, example=(20,), cases=COUNTS, accept=shop.within_one)
def half(count):
    """Return about half."""
    return count // 2


def judge(data, key, price):
    return Finding(float(price == 5 * data.count), "Count again.")


@problem(
    points=4, holder="own", answer={"price": Field("of all")},
    draw=shop.basket, present=shop.show_basket, judge=judge
)
def bill(data):
    """What do your tulips cost?"""
    return Worked({"price": 5 * data.count}, "Multiply.")
''',
    "wordplay_solutions/02_selling.md": """# Selling

```python setup=true
from wordplay import shop
from wordplay.notebook import check, draw, hint
```

## 1. Roses

```python
print(shop.prices())
```

```python exercise="cost"
```

## 2. The rest

```python exercise="half"
```

What do your tulips cost?

```python problem="bill"
```
""",
    "wordplay_solutions/final/__init__.py": "",
    "wordplay_solutions/final/auction.py": '''
from grader.exercise import exercise
from wordplay import shop


@exercise(
    points=5,
    example=(123456,),
    cases={"bids": lambda rng: (int(rng.integers(99)),)},
    hints=("Ask the auctioneer.",),
    library=shop.outbid_by_library,
    explain=shop.why_outbid_fails,
)
def outbid(amount):
    """Return the winning bid."""
    return amount + 977
''',
    "wordplay_solutions/03_final.md": """---
private: true
---
# The final

```python setup=true
from wordplay.notebook import check
```

## 1. An auction

```python exercise="outbid"
```
""",
}
RIGHT = {
    "cost": "def cost(count):\n    return count * shop.prices()['rose']",
    "half": "def half(count):\n    return count // 2 + 1",
    "bill": "bill = {'price': 35}",
}
WRONG = RIGHT | {"cost": "def cost(count):\n    return 5 * count", "bill": "bill = {'price': 36}"}
MARKS = {"right": {"cost": 2, "half": 1, "bill": 4}, "wrong": {"cost": 1, "half": 1, "bill": 0}}


class Shop:
    def __init__(self, root):
        self.root = shutil.copytree(Path(__file__).parents[1] / "second_course", root)
        for name, text in FILES.items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
        self.edit("wordplay/notebook.py", "check, hint,", "draw = _verbs.draw\ncheck, hint,")

    def __call__(self, line, status=0):
        return run([sys.executable, "-B", "-m", "wordplay", *line.split()], self.root, status=status)

    def edit(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        (self.root / name).write_text(text.replace(old, new), encoding="utf-8")

    def hand_in(self, download, name="week"):
        """A right and a wrong notebook, by students who are named after the download."""
        blank = nbformat.read(self.root / f"grading/release/{name}/{name}.ipynb", as_version=4)
        (self.root / download).mkdir()
        for kind, answers in (("right", RIGHT), ("wrong", WRONG)):
            answers = answers | {"problem-id": f"student_id = '{kind}-{download}'"}
            (self.root / download / f"{kind}-{download}.ipynb").write_text(answered(blank, answers), "utf-8")
        return download

    def marks(self, folder="grading"):
        entries = json.loads((self.root / folder / "results.json").read_bytes())
        assert {entry["status"] for entry in entries} == {"graded"}, entries
        return {
            entry["student"]: {name: part["score"] for name, part in entry["exercises"].items()}
            for entry in entries
        }


def expected(*downloads):
    return {f"{kind}-{download}": marks for download in downloads for kind, marks in MARKS.items()}
