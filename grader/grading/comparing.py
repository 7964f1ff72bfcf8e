"""Compares the answers of a graded class, and writes similar.json."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from grader import similarity
from grader.files import code_digest, write_whole
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import grade_id, roles
from grader.notebooks.rubric import split_rubric
from grader.records import details
from grader.records.attempts import Attempt
from grader.records.folder import CourseFolder
from grader.records.standing import Standing
from grader.scoring.results import Scoresheet
from grader.similarity.parts import ComparedAnswer, ComparedPart, Match

TOPIC = "similar"


def compare_class(
    folder: CourseFolder, notebooks: Sequence[Assignment], standings: Sequence[Standing]
) -> int:
    """Returns how many matches these notebooks have. One for which nothing has changed keeps its own."""
    known = details.recall(folder, TOPIC)
    method = code_digest(Path(__file__), Path(similarity.__file__).parent)
    notebooks = [notebook for notebook in notebooks if not notebook.obstacle]
    for notebook in notebooks:
        # A group is one author, under its first member's id.
        counted = {
            standing.key.student: standing.counted
            for standing in standings
            if standing.key.notebook == notebook.name
            and standing.counted
            and standing.key.student == min(standing.team)
        }
        # A label changes with the attempt, with the assignment, and with the way of comparing.
        labels = {
            student: f"{attempt.scored and attempt.scored.details} {method}"
            for student, attempt in counted.items()
        }
        inputs = hashlib.sha256(json.dumps(labels).encode()).hexdigest()
        if known.get(notebook.name, {}).get("basis") != inputs:
            matches = [vars(match) for match in _matches(folder, notebook, counted, labels)]
            known[notebook.name] = {"basis": inputs, "matches": matches}
            details.remember(folder, TOPIC, {notebook.name: known[notebook.name]})
    path = folder.root / "similar.json"
    entries = [{"assignment": name, **match} for name in known for match in known[name]["matches"]]
    # Where details.db was lost, so were the answers: only the file still has the other notebooks' matches.
    entries += [entry for entry in _written_before(path) if entry["assignment"] not in known]
    lines = ",\n".join(map(json.dumps, sorted(entries, key=lambda entry: entry["assignment"])))
    write_whole(path, f"[\n{lines}\n]\n".encode())
    return sum(len(known[notebook.name]["matches"]) for notebook in notebooks)


def _written_before(path: Path) -> list[dict[str, Any]]:
    """The file is only a view, so a missing or damaged one must not stop the grading."""
    try:
        return [entry for entry in json.loads(path.read_bytes()) if isinstance(entry["assignment"], str)]
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return []


def _matches(
    folder: CourseFolder, notebook: Assignment, counted: dict[str, Attempt], labels: dict[str, str]
) -> list[Match]:
    """Each student's fingerprints are remembered, so that a late notebook adds only its own."""
    from grader.similarity.matches import find_matches  # it imports SciPy

    parts, topic = list(_parts(notebook)), f"fingerprints of {notebook.name}"
    known, new = details.recall(folder, topic), {}
    for student, attempt in counted.items():
        if known.get(student, [None])[0] != labels[student]:
            scoresheet = details.read_scoresheet(folder, attempt)
            new[student] = [scoresheet and labels[student], _fingerprints(parts, scoresheet)]
    details.remember(folder, topic, new)
    known |= new
    answers = {
        student: {name: ComparedAnswer(frozenset(runs), fault) for name, runs, fault in known[student][1]}
        for student in counted
    }
    return find_matches(parts, answers)


def _fingerprints(
    parts: list[ComparedPart], scoresheet: Scoresheet | None
) -> list[tuple[str, list[int], str]]:
    """For each part that was answered: its name, the answer's runs, and how it goes wrong if it does."""
    answers = scoresheet.answers if scoresheet else {}
    return [
        (
            part.name,
            list(part.fingerprint(answer.get("text", ""))),
            answer.get("behaviour", "").removeprefix("solved"),
        )
        for part in parts
        if (answer := answers.get(part.name))
    ]


def _parts(notebook: Assignment) -> Iterator[ComparedPart]:
    blank = notebook.student_notebook().cells
    for at, cell in enumerate(notebook.source.cells):
        name, is_prose = grade_id(cell), cell.cell_type != "code"
        if name in notebook.points:
            yield ComparedPart(name, False, notebook.references[name], blank[at].source)
        elif name and roles(cell).get("solution"):
            # A written answer may quote its question, which is the cell above.
            given = blank[at - 1].source if is_prose else blank[at].source
            yield ComparedPart(
                name, is_prose, split_rubric(cell.source)[0] if is_prose else cell.source, given
            )
