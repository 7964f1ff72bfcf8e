"""Changes what some names stand for, in a notebook or a module, for a while."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def replacing(namespace: dict[str, Any], functions: dict[str, Any]) -> Iterator[None]:
    """Afterwards each name has its old value again, or is undefined if it had none."""
    before = {name: namespace[name] for name in functions if name in namespace}
    namespace.update(functions)
    try:
        yield
    finally:
        for name in functions.keys() - before.keys():
            namespace.pop(name, None)
        namespace.update(before)
