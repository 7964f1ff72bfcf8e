"""Puts to the instructor the tests that their own solution fails, and takes the answer."""

from collections import defaultdict
from collections.abc import Sequence

from grader.notebooks.naming import CONFIG_NAME, split_name
from grader.records import history, source_tests
from grader.records.folder import CourseFolder, pick
from grader.records.source_tests import OUTCOMES, Decision, FailedTest
from grader.scoring.results import Result
from grader.views.publishing import publish
from grader.wording import counted

MAX_ERROR_CHARACTERS = 200


def open_question(folder: CourseFolder, results: Sequence[Result]) -> list[str]:
    """The lines to print. There are none unless a mark waits."""
    with folder.reading() as db:
        undecided = source_tests.worth_asking(source_tests.read(db), results)
    if not undecided:
        return []
    by_cause = defaultdict(list)
    for test in undecided:
        by_cause[test.notebook, test.error[:MAX_ERROR_CHARACTERS]].append(test.name)
    return [
        f"Your own solution fails {counted(len(undecided), 'test')} here, so a student who fails one "
        "has no mark for it yet:",
        *(f"  {notebook}, {', '.join(names)}: {error}" for (notebook, error), names in by_cause.items()),
        "Correct the source or install what it lacks, and grade again. To let it read a folder outside the "
        f'assignment, add c.Grader.data_folders = ["data"] to {CONFIG_NAME}. Or decide for the whole class:',
        f"  {folder.command('decide', 'count')}    a failure costs its points, as in nbgrader",
        f"  {folder.command('decide', 'award')}    every answer gets the points",
    ]


def decide(
    folder: CourseFolder, decision: Decision, names: Sequence[str], assignment: str | None
) -> list[str]:
    """Without names, it is for the tests that are undecided, or with "ask" for those that are decided."""
    with folder.locked("decide"):
        with folder.transaction() as db:
            if not (tests := source_tests.read(db)):
                raise ValueError("Your solutions pass all their tests, so there is nothing to decide.")
            if assignment:
                assignments = sorted({split_name(test.notebook)[0] for test in tests})
                tests = source_tests.of_assignment(db, pick(assignments, assignment))
            if names:
                tests = [_named(tests, name) for name in names]
            else:
                tests = [test for test in tests if (test.decision == "ask") != (decision == "ask")]
            for test in tests:
                source_tests.decide(db, test, decision, history.this_user())
        publish(folder)
    done = [f"{test.notebook}, {test.name}: it {OUTCOMES[decision]}." for test in tests]
    return done or ["Nothing changed. To change an earlier decision, name its test."]


def _named(tests: list[FailedTest], name: str) -> FailedTest:
    in_full = {f"{test.notebook}/{test.name}": test for test in tests}
    fits = [test for path, test in in_full.items() if f"/{path}".endswith(f"/{name}")]
    if len(fits) != 1:
        raise ValueError(f"{name!r} does not name one of these: {', '.join(in_full)}.")
    return fits[0]
