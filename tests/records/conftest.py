"""Most of the record's tests score in this process, by reading the answers, which is much quicker."""

import json
import pickle
from concurrent.futures import Future
from contextlib import nullcontext

import pytest

from grader.grading import jobs, run, sharing
from grader.grading.pools import Pool
from grader.scoring.results import ExerciseResult, Result, Scoresheet
from tests.support.term import Term


def at_once(function, argument):
    future = Future()
    future.set_result(function(argument))
    return future


def score_by_reading(job):
    """An exercise is right unless it is the stub."""
    key = pickle.loads(job.answer_key)
    texts = {cell["id"]: "".join(cell["source"]) for cell in json.loads(job.content)["cells"]}
    parts = {
        name: ExerciseResult(
            0 if "NotImplementedError" in texts[name] else test.points, test.points, "", "solved"
        )
        for name, test in key.tests.items()
    }
    for name, points in key.questions.items():
        parts[name] = ExerciseResult(0 if texts[name] == "YOUR ANSWER HERE" else None, points, "", "written")
    score = sum(part.score or 0 for part in parts.values())
    cards = {name: f"<p>The card of {name}</p>" for name in key.tests}
    answers = {name: {"text": texts[name]} for name in parts}
    return Scoresheet(Result("", key.name, "graded", score, key.max_score, [], parts), cards, answers)


@pytest.fixture
def quick_scoring(monkeypatch):
    for module in (run, sharing):
        monkeypatch.setattr(module, "local_pool", lambda size: nullcontext(Pool(at_once, 1)))
    monkeypatch.setattr(jobs, "do", score_by_reading)


@pytest.fixture
def term(quick_scoring, course, tmp_path):
    return Term(tmp_path / "grading")
