"""When a part gets other points, its rubric and its manual marks keep their share of them."""

from dataclasses import replace

from grader.notebooks.naming import split_name
from grader.records import gradebook, history, marks, rubrics
from grader.records.database import Database
from grader.records.marks import Mark
from grader.records.rubrics import Rubric


def note_points(db: Database, notebook: str) -> None:
    """Call it before the notebook's points change, so that each mark says what it is out of."""
    db.execute(
        "UPDATE course_mark AS mark SET out_of = (SELECT max_score FROM course_part "
        "WHERE (notebook, part) = (mark.notebook, mark.part)) WHERE notebook = ? AND out_of IS NULL",
        [notebook],
    )


def follow_points(db: Database, notebook: str) -> None:
    """Call it after the notebook's points have changed, to rescale its rubrics and manual marks."""
    points = dict(db.execute("SELECT part, max_score FROM course_part WHERE notebook = ?", [notebook]))
    recorded = {part: rubric for (name, part), rubric in rubrics.read(db).items() if name == notebook}
    scaled = {part: recorded[part].scaled(points[part]) for part in recorded.keys() & points.keys()}
    for part, rubric in scaled.items():
        rubrics.record(db, notebook, part, rubric)
    for key, own in marks.read(db, split_name(notebook)[0]).items():
        for part in own.keys() & points.keys() if key.notebook == notebook else ():
            mark = own[part]
            if rubrics.chosen_items(mark) is not None and part in recorded:
                mark = replace(mark, out_of=recorded[part].out_of)
            if mark.out_of not in (None, points[part]):
                mark = rescaled(mark, scaled.get(part, Rubric((), points[part])))
                gradebook.save_mark(db, key, part, mark, history.this_user(), "new points")


def rescaled(mark: Mark, rubric: Rubric) -> Mark:
    """The mark out of the rubric's points, whether it was typed or given by items."""
    if not mark.out_of or mark.out_of == rubric.out_of:
        return rubrics.following(replace(mark, out_of=rubric.out_of), rubric)
    factor = rubric.out_of / mark.out_of
    score = None if mark.score is None else round(mark.score * factor, 2)
    mark = replace(mark, score=score, extra_credit=round(mark.extra_credit * factor, 2), out_of=rubric.out_of)
    if (chosen := rubrics.chosen_items(mark)) is None:
        return mark
    # The adjustment takes up the rounding, so that full marks stay full.
    is_exact = not rubrics.adjustment(mark) and 0 <= rubric.score(chosen) <= rubric.out_of
    rest = 0.0 if is_exact else round((score or 0) - rubric.score(chosen), 2)
    return rubrics.following(replace(mark, detail=mark.detail | {"adjustment": rest}), rubric)
