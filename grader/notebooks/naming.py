"""Names in an nbgrader folder. The record needs these, and loads no NumPy for them."""

CONFIG_NAME = "nbgrader_config.py"


def split_name(name: str) -> tuple[str, str]:
    """nbgrader's names of the assignment and of the notebook."""
    assignment, _, notebook = name.partition("/")
    return assignment, notebook or assignment
