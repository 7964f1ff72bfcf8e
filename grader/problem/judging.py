"""From a student's values to a mark. Practice, stock nbgrader and class grading all come here."""

import re
from typing import Any

import numpy as np

from grader.problem.declaration import Finding
from grader.problem.edition import Edition, normalised_id
from grader.problem.form import Reading

# The variable in which a released notebook asks for the student's id.
ID_VARIABLE = "student_id"
RECEIPT = re.compile(r"For the data of `(?P<id>[^\n]*?)` your answer is `(?P<answer>\{.*\})`")


def id_used(edition: Edition, held: Any, typed_id: Any) -> str:
    """The id that the data in the holder were drawn for, or the typed one if the holder was reused."""
    is_drawn = isinstance(held, dict) and isinstance(held.get("_salt"), str) and held["_salt"] == edition.salt
    return normalised_id(held.get("_id") if is_drawn else typed_id)


def receipt(variant_id: str, reading: Reading) -> str:
    """What a check says of a graded answer. Saved with the notebook, it is a second record of the values."""
    typed = {
        name: value if isinstance(value, str) else np.vectorize(_shortest, "O")(value).tolist()
        for name, value in reading.values.items()
    }
    return f"For the data of `{variant_id}` your answer is `{typed}`."


def _shortest(number: float) -> float:
    return int(number) if number % 1 == 0 else float(f"{number:.9g}")


def judged(edition: Edition, variant_id: str, reading: Reading) -> Finding:
    if not reading.is_started:
        return Finding(0.0, "No response.")
    if len(reading.missing) == len(reading.values):
        return Finding(0.0, reading.complaint)
    with np.errstate(all="ignore"):
        share, message = edition.hook("problem").judge(
            edition.variant(variant_id), edition.key, **reading.values
        )
    # An incomplete answer is told what it lacks. A diagnosis would take the blank for a wrong value.
    return Finding(float(share), reading.complaint or message)
