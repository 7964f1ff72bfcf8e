"""The running notebook."""

import os
import sys
from typing import Any


def student_namespace() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


def nbgrader_step() -> str | None:
    """What nbgrader is running the notebook for, "autograde" or "validate", if it is."""
    return os.environ.get("NBGRADER_EXECUTION")
