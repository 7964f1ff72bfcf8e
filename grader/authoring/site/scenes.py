"""Which settings of each explorer the site records. A chapter lists them in its `recordings.toml`."""

import tomllib
from typing import Any, Required, TypedDict

from grader.settings import Course

FILE_NAME = "recordings.toml"
KEYS = {"title": str, "fixed": dict, "moved": dict, "actions": dict}


class Scene(TypedDict, total=False):
    """Settings of one explorer that a reader can move through. Every combination is recorded."""

    title: Required[str]
    # By a control's name: its one value, or the values that it is moved through.
    fixed: dict[str, Any]
    moved: dict[str, Any]
    # By the label of each entry in a menu: the clicks, drags and presses that it stands for.
    actions: dict[str, list[dict[str, Any]]]


def declared_scenes(course: Course, chapter: str) -> dict[str, list[Scene]]:
    """By the name of the function that makes the explorer."""
    path = course.solutions_folder / chapter.split("_", 1)[1] / FILE_NAME
    try:
        explorers = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"Cannot read {path}: {error}") from error
    for name, scenes in explorers.items():
        if not isinstance(scenes, list):
            raise ValueError(f"In {path}, begin each scene of {name} with [[{name}]].")
        for scene in scenes:
            is_well_formed = all(isinstance(value, KEYS.get(key, ())) for key, value in scene.items())
            if not is_well_formed or "title" not in scene or not (scene.get("moved") or scene.get("actions")):
                raise ValueError(
                    f"In {path}, a scene of {name} needs a title and `moved` or `actions`. "
                    "It may also have `fixed`, and nothing else."
                )
    return explorers
