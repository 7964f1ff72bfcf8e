"""Digests that tell whether a stored result still holds. They avoid importing the code that scores."""

import hashlib
import json
import sys
import sysconfig
from functools import cache
from importlib.metadata import version
from pathlib import Path

from grader.files import code_digest
from grader.notebooks.assignment import Assignment
from grader.sandbox.settings import Setup


def scoring_digest(assignment: Assignment, setup: Setup) -> str:
    """Changes with anything but the submission that could change a result."""
    # A snapshot has its own limits.
    limits = None if assignment.seal.snapshot else setup.limits
    deciding = [assignment.source, assignment.seal.digest, grader_digest(), setup.confined, limits]
    if assignment.is_ordinary:
        from grader.scoring.plain.key import PlainKey

        deciding += [assignment.conventions, (plain := PlainKey.of(assignment)) and plain.digest]
    described = json.dumps([deciding, installed_libraries()], sort_keys=True, default=repr)
    return hashlib.sha256(described.encode()).hexdigest()


@cache
def grader_digest() -> str:
    """A digest of the code that finds, runs and judges answers."""
    packages = ("answers", "checks", "problem", "sandbox", "scoring")
    code = code_digest(*(Path(__file__).parent.parent / name for name in packages))
    return f"{code} {sys.version_info[:2]} {version('numpy')}"


def installed_libraries() -> list[str]:
    """These are part of the digest, so that installing a missing library has the answers graded again."""
    return sorted(path.name for path in Path(sysconfig.get_path("purelib")).glob("*.dist-info"))
