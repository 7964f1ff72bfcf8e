"""The rubrics in use. A mark that was given by one names its items, and follows when they change."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from grader.notebooks import rubric as declared
from grader.notebooks.naming import split_name
from grader.records import gradebook, history, marks
from grader.records.attempts import Key
from grader.records.database import Database
from grader.records.marks import Mark
from grader.wording import counted, number


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    points: float


@dataclass(frozen=True)
class Rubric:
    items: tuple[Item, ...]
    out_of: float

    def score(self, chosen: Collection[str], adjustment: float = 0.0) -> float:
        return round(sum(item.points for item in self.items if item.id in chosen) + adjustment, 2)

    def scaled(self, out_of: float) -> "Rubric":
        if out_of == self.out_of or not self.out_of:
            return replace(self, out_of=out_of)
        total = sum(item.points for item in self.items) * out_of / self.out_of
        if total > 0:
            shares = declared.scaled(
                [declared.DeclaredItem(item.text, item.points) for item in self.items], total
            )
            points = [share.points for share in shares]
        else:
            points = [round(item.points * out_of / self.out_of, 2) for item in self.items]
        return Rubric(tuple(replace(a, points=b) for a, b in zip(self.items, points, strict=True)), out_of)


# By notebook and part.
Rubrics = dict[tuple[str, str], Rubric]


def from_declared(items: Sequence[declared.DeclaredItem], out_of: float) -> Rubric:
    shares = enumerate(declared.scaled(items, out_of), 1)
    return Rubric(tuple(Item(str(at), item.text, item.points) for at, item in shares), out_of)


def chosen_items(mark: Mark) -> list[str] | None:
    """None for a mark that was not given by the rubric."""
    return (mark.detail or {}).get("items")


def adjustment(mark: Mark) -> float:
    """What the marker added to the items' points, by typing a mark."""
    return (mark.detail or {}).get("adjustment", 0.0)


def following(mark: Mark, rubric: Rubric) -> Mark:
    """The mark as this rubric values its items. A removed item stays named, in case the removal is undone."""
    if (chosen := chosen_items(mark)) is None:
        return mark
    return replace(mark, score=rubric.score(chosen, adjustment(mark)))


def read(db: Database) -> Rubrics:
    """A rubric is recorded once it is first used or edited."""
    return {
        (notebook, part): Rubric(tuple(Item(*item) for item in json.loads(items)), out_of)
        for notebook, part, out_of, items in db.execute("SELECT * FROM course_rubric")
    }


def record(db: Database, notebook: str, part: str, rubric: Rubric) -> None:
    items = json.dumps([[item.id, item.text, item.points] for item in rubric.items])
    db.execute("REPLACE INTO course_rubric VALUES (?, ?, ?, ?)", [notebook, part, rubric.out_of, items])


def revise(db: Database, notebook: str, part: str, rubric: Rubric, who: str) -> int:
    """Returns how many marks changed. Each keeps its author, and none may leave the range."""
    changed = changed_by(db, notebook, part, rubric)
    if outside := [mark.score for mark in changed.values() if not 0 <= (mark.score or 0) <= rubric.out_of]:
        raise ValueError(
            f"{counted(len(outside), 'answer')} would leave the range of 0 to {number(rubric.out_of)}; "
            f"one would get {number(outside[0] or 0)}. Change another item too."
        )
    record(db, notebook, part, rubric)
    history.add(db, Key(notebook, ""), who, "rubric", {"items": [vars(item) for item in rubric.items]}, part)
    for key, mark in changed.items():
        gradebook.save_mark(db, key, part, mark, who, "a change of the rubric")
    return len(changed)


def changed_by(db: Database, notebook: str, part: str, rubric: Rubric) -> dict[Key, Mark]:
    """The marks that this rubric would change, as they would be."""
    assignment = split_name(notebook)[0]
    gradebook.take_in(db, assignment)
    return {
        key: new
        for key, own in marks.read(db, assignment).items()
        if key.notebook == notebook and part in own and (new := following(own[part], rubric)) != own[part]
    }
