"""A worker's replacement for the module that a set-up cell imports. It shows and checks nothing."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from grader.problem.edition import Variant, find_edition
from grader.settings import load_course


class OwnFunctions:
    """`yours` with no stand-ins."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def __getattr__(self, name: str) -> Any:
        if name not in self._namespace:
            raise AttributeError(f"There is no function {name}, and grading uses no stand-in.")
        return self._namespace[name]

    def written(self, name: str) -> bool:
        return name in self._namespace


class SilentNotebookModule(ModuleType):
    def __init__(self, package: str, namespace: dict[str, Any]) -> None:
        super().__init__(f"{package}.notebook")
        self.yours, self._package = OwnFunctions(namespace), package
        self.__all__ = ["check", "draw", "hint", "progress", "show", "solution", "use_style", "yours"]

    def draw(self, name: str, variant: Any = 1, release: str | None = None) -> Variant:
        try:
            edition = find_edition(load_course(self._package), name, release)
        except PermissionError:  # the student tried nothing forbidden
            raise FileNotFoundError("the data for practice are hidden while a notebook is graded") from None
        return edition.variant(variant)

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *arguments, **options: None
