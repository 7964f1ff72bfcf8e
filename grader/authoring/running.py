"""Runs a notebook in a real kernel, and refuses a cell that raises."""

import tempfile
import warnings
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from grader.files import Files, write_whole
from grader.notebooks.document import Node

CELL_SECONDS = 600


def executed(name: str, notebook: Node, files: Files, may_be_unwritten: bool = False) -> Node:
    """A copy with outputs. The kernel starts in an empty folder, and has only these files of the course."""
    copy = nbformat.from_dict(notebook)
    started: list[int] = []

    def refuse_failed_explorer(**_: object) -> None:
        """An explorer catches its errors, to show them in its read-out."""
        for state in client.widget_state.values():
            if state.get("failed") and not may_be_unwritten:
                raise CellExecutionError("", "an error in its explorer", state["readout"])

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Proactor event loop")  # ZeroMQ's remark on Windows
        course, work = Path(scratch, "course"), Path(scratch, "work")
        work.mkdir()
        for path, content in files.items():
            write_whole(course / path, content)
        # The engine too, since run.py may be all that puts it on this process's path.
        folders = [str(course), str(Path(__file__).parents[2])]
        client = NotebookClient(
            copy,
            timeout=CELL_SECONDS,
            allow_error_names=["NotImplementedError"] if may_be_unwritten else [],
            resources={"metadata": {"path": str(work)}},
            extra_arguments=[
                "--log-level=ERROR",
                f"--IPKernelApp.exec_lines=__import__('sys').path[:0] = {folders!a}",
            ],
            on_cell_execute=lambda cell, cell_index: started.append(cell_index),
            on_cell_executed=refuse_failed_explorer,
        )
        try:
            client.execute().metadata.pop("widgets", None)
            return copy
        except CellExecutionError as error:
            fault = f"raises {error.ename}: {error.evalue}"
        except CellTimeoutError:
            fault = f"runs for more than {CELL_SECONDS} seconds"
        except DeadKernelError:
            fault = "ends the kernel"
    raise ValueError(f"In {name}, {_cell_in_words(copy.cells[: started[-1] + 1])} {fault}")


def _cell_in_words(cells_so_far: list[Node]) -> str:
    """Most cells' ids are digests, so the author gets the section and the first line."""
    texts = (cell.source for cell in reversed(cells_so_far) if cell.cell_type == "markdown")
    heading = next((text.splitlines()[0].lstrip("# ") for text in texts if text.startswith("## ")), "")
    section = f'under "{heading}", ' if heading else ""
    return f"{section}the cell that begins `{cells_so_far[-1].source.strip().splitlines()[0]}`"
