"""While names are hidden, the grader's notes must not give them away."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from grader.records.standing import Standing

# A shorter id or name cannot be told from the numbers and words of a sentence.
SHORTEST_NAME = 3


def file_labels(standing: Standing) -> dict[str, str]:
    """By path, a neutral label such as "file 1.ipynb", since students put their names into file names."""
    paths = sorted({path for attempt in standing.attempts for path in attempt.upload.files})
    return {path: f"file {at}{PurePosixPath(path).suffix}" for at, path in enumerate(paths, 1)}


def anonymous(text: str, standing: Standing, labels: Mapping[str, str]) -> str:
    """Without the student's name, their files' names, or anybody's id. `labels` is what to call each id."""
    files = file_labels(standing)
    names = dict.fromkeys(re.findall(r"\w+", standing.name), "…") | dict(labels)
    names |= {PurePosixPath(path).name: label for path, label in files.items()} | files
    folded = text.lower()
    found = {
        name.lower(): label
        for name, label in names.items()
        if len(name) >= SHORTEST_NAME and name.lower() in folded
    }
    if not found:
        return text
    longest_first = "|".join(map(re.escape, sorted(found, key=len, reverse=True)))
    whole_words = re.compile(rf"(?<![^\W_])(?:{longest_first})(?![^\W_])", re.IGNORECASE)
    return whole_words.sub(lambda name: found.get(name[0].lower(), "…"), text)
