"""What the commands share."""

import importlib
import importlib.util
from types import ModuleType
from typing import NoReturn

import typer


def fail(message: str) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(1)


def has_solutions() -> bool:
    return importlib.util.find_spec("solutions") is not None


def load_solutions() -> ModuleType:
    """By name, because a student's copy of the course has no such package."""
    if not has_solutions():
        fail("This command needs the full course; a student's copy comes without solutions.")
    return importlib.import_module("solutions")
