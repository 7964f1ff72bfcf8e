"""How the course starts JupyterLab."""

from typing import Any

LAB_OPTIONS = (
    "--ServerApp.kernel_websocket_connection_class=grader.student.connection.UndelayedConnection",
    # Left to itself, JupyterLab fetches news, release notices and a list of extensions.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
)


def run_lab(options: list[str]) -> None:
    """Runs JupyterLab in the current folder, until one Ctrl+C stops it."""
    from jupyterlab.labapp import LabApp

    argv = [*options, *LAB_OPTIONS, "--ServerApp.answer_yes=True"]
    LabApp.initialize_server(argv, tornado_settings={"page_config_hook": _without_nbgrader}).start()


def _without_nbgrader(handler: Any, page: dict[str, Any]) -> dict[str, Any]:
    """The full course installs nbgrader, whose buttons and menu are of no use in a work folder."""
    return page | {"disabledExtensions": [*page.get("disabledExtensions", []), "@jupyter/nbgrader"]}
