"""Reads a CSV file that has a row for each sample."""

import csv
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from course.convolutional_networks.loading import DataError, existing, numbered

NumberedRow = tuple[int, list[str]]


def load_table(
    file: str | Path, label: str, leave_out: Sequence[str] = ()
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """X, y and the classes' names. `label` is the heading of the classes' column.

    Every other column that has a heading is a feature, unless `leave_out` names it.
    """
    path = existing(file)
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        separator, headings, rows = _below_the_headings(lines, label)
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        raise DataError(f'{path} cannot be read as a table. Save it as "CSV UTF-8". ({error})') from error
    keys = [heading.casefold() for heading in headings]
    unwanted = {
        name.strip().casefold() for name in ([leave_out] if isinstance(leave_out, str) else leave_out)
    }
    if unknown := sorted(unwanted - set(keys)):
        raise DataError(f"There is no column {unknown[0]!r} to leave out. The headings are {headings}.")
    target = keys.index(label.strip().casefold())
    columns = [at for at, key in enumerate(keys) if key and key not in unwanted and at != target]
    if not rows or not columns:
        raise DataError(f"{path} needs rows below its headings, and a column of numbers beside {label!r}.")
    # Where the comma separates nothing, and no number has a point, a comma is the decimal sign.
    has_commas = separator != "," and not any(
        "." in cell for _, row in rows for cell in _picked(row, columns)
    )
    X = []
    for line, row in rows:
        if len(row) <= max(target, *columns) or any(row[len(keys) :]) or not row[target]:
            raise DataError(f"Line {line} needs a class, and one value under each heading, but has {row}.")
        X.append([_number(row[at], has_commas, f"Line {line}, column {headings[at]!r}") for at in columns])
    classes, labels = numbered([row[target] for _, row in rows])
    return np.array(X), np.array(labels), classes


def _picked(row: list[str], columns: list[int]) -> list[str]:
    return [row[at] for at in columns if at < len(row)]


def _below_the_headings(lines: list[str], label: str) -> tuple[str, list[str], list[NumberedRow]]:
    """The headings are the first line that has `label` as one of several cells."""
    for separator in ",;\t":
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
        for _, headings in rows:
            if sum(map(bool, headings)) > 1 and label.strip().casefold() in map(str.casefold, headings):
                return separator, headings, [(line, row) for line, row in rows if any(row)]
    raise DataError(
        f"No column has the heading {label!r}. Columns are separated by commas, semicolons or tabs."
    )


def _number(text: str, has_commas: bool, place: str) -> float:
    try:
        number = float((text.replace(",", ".") if has_commas else text).replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise DataError(
            f"{place}: {text!r} is not a number. Every number needs the same decimal sign, and no sign "
            "between thousands. Mend it, delete the row, or name the column in `leave_out`."
        )
    return number
