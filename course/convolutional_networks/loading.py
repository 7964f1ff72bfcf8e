"""What the loaders of a student's own data share."""

from pathlib import Path


class DataError(ValueError):
    """Says in plain words why the data cannot be used."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def existing(path: str | Path) -> Path:
    found = Path(path).expanduser()
    if not found.exists():
        raise DataError(
            f"There is nothing at {str(found.absolute())!r}. A short name is looked for beside the notebook. "
            'Write a Windows path with an r in front, as r"C:\\Users\\me\\pictures".'
        )
    return found


def numbered(names: list[str]) -> tuple[list[str], list[int]]:
    """The classes in alphabetical order, and each name's label. Letter case makes no difference."""
    spellings = {name.strip().casefold(): name.strip() for name in reversed(names)}
    labels = {key: label for label, key in enumerate(sorted(spellings))}
    return [spellings[key] for key in labels], [labels[name.strip().casefold()] for name in names]
