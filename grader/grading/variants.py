"""Flags students who answered the problems on the same data, unless they are one group."""

from collections import defaultdict

from grader.notebooks.assignment import Assignment
from grader.records import attempts, details
from grader.records.folder import CourseFolder
from grader.records.standing import Standing, standings
from grader.scoring.results import Doubt
from grader.wording import listed

TOPIC = "variants"
MAX_NAMED = 10


def flag_shared_variants(folder: CourseFolder, notebook: Assignment) -> None:
    """A student's data are drawn from their whole id, so two students never share them by chance."""
    if not notebook.problems:
        return
    with folder.reading() as db:
        everyone = standings(db, notebook.assignment_name)
    counted = {
        standing.counted.id: standing
        for standing in everyone
        if standing.counted and standing.key.notebook == notebook.name
    }
    by_variant: dict[str, dict[int, Standing]] = defaultdict(dict)
    for problem in notebook.problems:
        answers = details.read_part(
            folder,
            [standing.counted for standing in counted.values() if standing.counted],
            problem,
            pictures=False,
        )
        for attempt, detail in answers.items():
            if "variant" in detail.answer:
                by_variant[detail.answer["variant"]][attempt] = counted[attempt]
    doubts: dict[int, list[Doubt]] = defaultdict(list)
    for variant, users in sorted(by_variant.items()):
        students = {standing.key.student for standing in users.values()}
        for attempt, own in users.items():
            if others := sorted(students - {own.key.student, *own.team}):
                # The student sees the note, and only the instructor the evidence.
                which = f"the id `{variant}`" if variant else "a blank id"
                note = f"The problems were answered on the data of {which}, as in another submission."
                evidence = {"On the same data": listed(others[:MAX_NAMED])}
                doubts[attempt].append(Doubt(note, evidence=evidence, kind=f"variant {variant}"))
    with folder.transaction() as db:
        attempts.set_class_doubts(db, notebook.name, TOPIC, doubts)
