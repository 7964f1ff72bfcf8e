"""The running notebook."""

import gc
import os
import sys
from pathlib import Path
from typing import Any

VS_CODE_FILE = "__vsc_ipynb_file__"


def student_namespace() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


def _notebooks_folder() -> Path:
    """VS Code may start the kernel elsewhere, such as in the workspace's top folder."""
    path = Path(student_namespace().get(VS_CODE_FILE, ""))
    return path.parent if path.is_file() else Path.cwd()


# Taken when the set-up cell runs, so that a later %cd does not lose the student's other files.
FOLDER = _notebooks_folder()


def is_vs_code() -> bool:
    return VS_CODE_FILE in student_namespace()


def notebook_path() -> Path | None:
    """Jupyter's server and VS Code each say which file a kernel belongs to. Colab does not."""
    name = student_namespace().get(VS_CODE_FILE) or os.environ.get("JPY_SESSION_NAME", "")
    path = FOLDER / Path(name).name
    return path if path.is_file() else None


def is_defined_in_notebook(value: Any) -> bool:
    """Whether it is something that can be called, and that a cell defined."""
    return callable(value) and getattr(value, "__module__", None) == "__main__"


def nbgrader_step() -> str | None:
    """What nbgrader is running the notebook for, "autograde" or "validate", if it is."""
    return os.environ.get("NBGRADER_EXECUTION")


def kernel_shell() -> Any:
    """IPython's shell, if this process is a notebook's kernel."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def tune_kernel() -> None:
    """For a notebook of many figures and small arrays."""
    from threadpoolctl import threadpool_limits

    # A figure makes so many objects that the collector would search all the libraries' again and again.
    gc.freeze()
    gc.set_threshold(100_000, 5, 5)
    # On small arrays, the threads of BLAS and OpenMP mostly spin, on cores that the browser needs.
    if "OMP_NUM_THREADS" not in os.environ:
        os.environ["OMP_NUM_THREADS"] = "1"  # for the libraries that are yet to load
        threadpool_limits(1)
