"""Notices library calls that would defeat an exercise, by what runs and not by how it was imported."""

import builtins
import pkgutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from functools import cache
from importlib.util import find_spec
from inspect import isfunction, ismodule, unwrap
from types import BuiltinFunctionType, FrameType, MethodDescriptorType
from typing import Any, TypeGuard

import numpy as np

from grader.checks.namespaces import replacing

# What importing, drawing or printing calls on its own account is not the student's doing.
BYSTANDERS = ("importlib", "_frozen_importlib", "matplotlib", "IPython", "grader.student.verbs")


@cache
def _matches(module: str, function: str, rules: tuple[str, ...]) -> str | None:
    """The public name of the call, if the parts of a rule occur in its path in order.

    Private modules lie between: `numpy.histogram` runs as `numpy.lib._histograms_impl.histogram`.
    """
    top, *rest = f"{module}.{function}".split(".")
    for package, *wanted in map(_path, rules):
        if package == top:
            remaining = iter(rest)
            found = [next((part for part in remaining if _fits(part, name)), None) for name in wanted]
            if None not in found:
                return ".".join([top, *filter(None, found)]).removeprefix("builtins.")
    return None


def _fits(name: str, pattern: str) -> bool:
    # Compiling a pattern takes longer than most calls of an answer.
    return name == pattern if pattern.isidentifier() else fnmatchcase(name, pattern)


@cache
def _path(rule: str) -> tuple[str, ...]:
    parts = tuple(rule.split("."))
    return ("builtins", *parts) if hasattr(builtins, parts[0]) else parts


@cache
def _packages(rules: tuple[str, ...]) -> tuple[str, ...]:
    return tuple({_path(rule)[0] for rule in rules})


def _c_name(function: Any, rules: tuple[str, ...]) -> str | None:
    """As `_matches`, for a C function. `heapq.heappush` lives in `_heapq`, and a method has no module."""
    owner = getattr(function, "__objclass__", type(getattr(function, "__self__", None)))
    module = getattr(function, "__module__", None)
    if module:
        return _matches(module.lstrip("_"), function.__name__, rules)
    homes = (f"{base.__module__}.{base.__name__}" for base in owner.__mro__)
    return next(filter(None, (_matches(home, function.__name__, rules) for home in homes)), None)


def _loaded(rule: str) -> Any:
    top, *rest = _path(rule)
    found = sys.modules.get(top)
    for part in rest:
        found = getattr(found, "__dict__", {}).get(part)
    return found


def _may_be_in_c(rule: str) -> bool:
    is_standard = _path(rule)[0] in sys.stdlib_module_names
    return is_standard or isinstance(_loaded(rule), BuiltinFunctionType | MethodDescriptorType)


def why_unwatchable(rule: str) -> str:
    """Why an author's rule could never catch a call, or "". Patterns and missing packages are not checked."""
    path = ".".join(_path(rule))
    if not path.replace(".", "_").isidentifier() or not find_spec(path.partition(".")[0]):
        return ""
    try:
        target = pkgutil.resolve_name(path)
    except (ImportError, AttributeError):
        home, _, method = path.rpartition(".")  # a rule may leave out a method's class
        classes = [kind for kind in vars(sys.modules.get(home, builtins)).values() if isinstance(kind, type)]
        return "" if any(hasattr(kind, method) for kind in classes) else "does not exist"
    if isinstance(target, BuiltinFunctionType | MethodDescriptorType):
        is_seen = _c_name(target, (rule,)) is not None
    elif isfunction(function := unwrap(target)):
        is_seen = _matches(function.__module__, function.__qualname__, (rule,)) is not None
    else:
        is_seen = ismodule(target) or _is_compiled(function) or (isinstance(target, type) and path == rule)
    return "" if is_seen else "cannot be watched under that name"


def _called_by_bystander(frame: FrameType | None, boundary: FrameType) -> bool:
    while frame is not None and frame is not boundary:
        if str(frame.f_globals.get("__name__")).startswith(BYSTANDERS):
            return True
        frame = frame.f_back
    return False


def _is_compiled(thing: Any) -> TypeGuard[Callable[..., Any]]:
    # `reversed` is only ever called, but `set` has to stay a class.
    is_class = isinstance(thing, type) and (thing.__module__ != "builtins" or hasattr(thing, "__next__"))
    is_compiled_class = is_class and not isfunction(vars(thing).get("__init__"))
    return is_compiled_class or isinstance(thing, np.ufunc | BuiltinFunctionType)


@contextmanager
def watching(rules: tuple[str, ...], namespace: dict[str, Any], boundary: FrameType) -> Iterator[list[str]]:
    """Collects the forbidden calls made below the frame `boundary`; `namespace` is the student's."""
    seen: list[str] = []
    packages = _packages(rules)

    def on_call(frame: FrameType, event: str, argument: Any) -> None:
        module = str(frame.f_globals.get("__name__"))
        if module.startswith(packages) and not seen:
            name = _matches(module, frame.f_code.co_qualname, rules)
            if name and not _called_by_bystander(frame, boundary):
                seen.append(name)

    def on_c_call(frame: FrameType, event: str, function: Any) -> None:
        # Libraries call `sorted` all the time, so only the student's own calls count.
        if event == "c_call" and frame.f_globals is namespace and (name := _c_name(function, rules)):
            seen.append(name)

    def reporting(rule: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            is_own = not isinstance(function, BuiltinFunctionType) or sys._getframe(1).f_globals is namespace
            if is_own and not _called_by_bystander(sys._getframe(), boundary):
                seen.append(rule)
            return function(*arguments, **options)

        return call

    with ExitStack() as wrapped:
        for rule in rules:
            for names, alias, function in _untraceable(rule, namespace):
                wrapped.enter_context(replacing(names, {alias: reporting(rule, function)}))
        tracer, profiler = sys.gettrace(), sys.getprofile()
        if watches_c := any(map(_may_be_in_c, rules)):
            sys.setprofile(on_c_call)
        if rules:
            sys.settrace(on_call)
        try:
            yield seen
        finally:
            sys.settrace(tracer)
            if watches_c:
                sys.setprofile(profiler)


def _untraceable(rule: str, namespace: dict[str, Any]) -> list[tuple[dict[str, Any], str, Any]]:
    """Where to wrap what tracing cannot tell, each as a dict of names, a name and its function.

    Compiled code has no Python frame, and the answer to another exercise belongs to no package.
    """
    if callable(answer := namespace.get(rule)) and not hasattr(builtins, rule):
        return [(namespace, rule, answer)]
    module, attribute = ".".join(_path(rule)[:-1]), _path(rule)[-1]
    home = getattr(sys.modules.get(module), "__dict__", {})
    if attribute not in home or not _is_compiled(compiled := home[attribute]):
        return []
    holders = [namespace] if module == "builtins" else [home, namespace]
    found = [
        (names, alias, compiled) for names in holders for alias, value in names.items() if value is compiled
    ]
    # A built-in is shadowed in the student's namespace, since libraries need the real one.
    is_shadowed = module == "builtins" and attribute not in namespace
    return [*found, (namespace, attribute, compiled)] if is_shadowed else found


@contextmanager
def unwatched() -> Iterator[None]:
    """For a harness's own slow steps, which watching would make twice as slow."""
    tracer = sys.gettrace()
    sys.settrace(None)
    try:
        yield
    finally:
        sys.settrace(tracer)
