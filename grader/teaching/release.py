"""Hands out an assignment: records it in the course folder, and packs the students' zip."""

import copy
import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path
from zoneinfo import ZoneInfo

from grader.authoring import sections
from grader.authoring.handout import student_files
from grader.files import write_zip
from grader.notebooks.assignment import Assignment
from grader.records import attempts, deadlines, history
from grader.records.database import set_setting
from grader.records.deadlines import Terms
from grader.records.folder import CourseFolder, pick
from grader.settings import Course
from grader.views.publishing import publish
from grader.wording import number, points_in_words

# It becomes the name of a folder, a notebook and a part of formgrader's addresses.
NAME = re.compile(r"[^\W_][\w-]{0,79}")
NOTICE = "release-notice"


def compose(
    chapters: Sequence[Assignment],
    wanted: str,
    chosen: str | None,
    name: str | None,
    points: Sequence[str],
    without: Sequence[str] = (),
    folder: CourseFolder | None = None,
) -> Assignment:
    """`points` holds a total, as "20", and parts, as "heq=3"."""
    by_name = {chapter.name: chapter for chapter in chapters}
    chapter = by_name[pick(list(by_name), wanted)]
    kept = sections.choose(chapter, chosen) if chosen else None
    if name is None:
        labels = [str(each.number or re.sub(r"\W.*", "", each.title).lower()) for each in kept or ()]
        name = "_".join([chapter.name, *(["-".join(labels)] if labels else [])])
    if not NAME.fullmatch(name):
        raise ValueError(f"{name!r} cannot name an assignment. Use letters, digits, _ and -, as in week3.")
    if any(name.casefold() == each.name and (kept or each is not chapter) for each in chapters):
        raise ValueError(f"{name} is the name of a whole chapter. Choose another.")
    stated = dict(map(_stated_points, points))
    total = stated.pop("", None)
    without = [part for each in without for part in re.findall(r"[^,\s]+", each)]
    earlier = _released(folder, chapters, name) if folder else None
    return sections.with_points(sections.cut(chapter, name, kept, without, earlier), stated, total)


def _released(folder: CourseFolder, chapters: Sequence[Assignment], name: str) -> Assignment | None:
    taken = (
        each for each in folder.assignments(chapters) if each.assignment_name.casefold() == name.casefold()
    )
    return next((each for each in taken if folder.notebook_path("source", each.name).exists()), None)


def settle_content(
    folder: CourseFolder,
    new: Assignment,
    chapters: Sequence[Assignment],
    points: Sequence[str],
    has_new_terms: bool,
    names_sections: bool,
    replace: bool,
) -> Assignment:
    """What to hand out, given what was released under this name: students may already be working on that."""
    old = _released(folder, chapters, new.name)
    if old is None:
        return new
    if old.name == new.name and replace:
        return new if points else _with_points_of(old, new)
    if old.name == new.name and old.chapter == new.chapter and _agrees(old, points):
        has_same_sections = not names_sections or _headings(old) == _headings(new)
        if (has_new_terms and has_same_sections) or _content(old) == _content(_with_points_of(old, new)):
            source = copy.deepcopy(old.source)
            source.cells = [cell for cell in source.cells if cell.id != NOTICE]
            return dataclasses.replace(old, source=source)
    raise ValueError(
        f"{folder.root} already holds {old.assignment_name}, with other cells or points. "
        "Choose another --name, or pass --replace to grade by the new one."
    )


def hand_out(
    folder: CourseFolder, assignment: Assignment, due: str | None, penalty: float | None, timezone: str | None
) -> tuple[Assignment, str]:
    """Returns the assignment as students get it, and its terms. What is not given stays as last released."""
    terms = _new_terms(folder, assignment.name, due, penalty, timezone)
    told = f"{points_in_words(assignment.max_score)}. {_in_words(terms)}".strip()
    assignment = sections.with_notice(assignment, f"**{assignment.name}:** {told}")
    folder.install(assignment)
    _save_terms(folder, assignment.name, terms)
    return assignment, told


def set_ordinary_terms(
    folder: CourseFolder,
    notebooks: Sequence[Assignment],
    due: str | None,
    penalty: float | None,
    timezone: str | None,
) -> str:
    """For an assignment that was written for nbgrader, which also hands it out."""
    name = notebooks[0].assignment_name
    terms = _new_terms(folder, name, due, penalty, timezone)
    for each in notebooks:
        folder.install(each)
    _save_terms(folder, name, terms)
    return f"{name}: {_in_words(terms) or 'It has no due date.'}"


def _new_terms(
    folder: CourseFolder, name: str, due: str | None, penalty: float | None, timezone: str | None
) -> Terms:
    old = Terms()
    if folder.path.exists():
        with folder.reading() as db:
            old = deadlines.terms(db, name)
    zone = ZoneInfo(deadlines.zone_name(timezone)) if timezone else old.zone
    deadline = deadlines.parse_due(due, zone) if due else old.due
    if penalty and not deadline:
        raise ValueError("A late penalty needs a due date. Give one with --due.")
    return Terms(deadline, old.percent_per_day if penalty is None else penalty, zone)


def _in_words(terms: Terms) -> str:
    if not terms.due:
        return ""
    cost = f" Each day or part of a day after that costs {number(terms.percent_per_day)}% of the mark."
    return f"Due {deadlines.spelled(terms.due, terms.zone)}.{cost if terms.percent_per_day else ''}"


def _save_terms(folder: CourseFolder, name: str, terms: Terms) -> None:
    with folder.transaction() as db:
        old = deadlines.terms(db, name)
        set_setting(db, "timezone", str(terms.zone) if terms.zone else None)
        if (terms.due, terms.percent_per_day) != (old.due, old.percent_per_day):
            deadlines.set_terms(db, name, terms.due, terms.percent_per_day, history.this_user())
        is_graded = bool(attempts.enrolled(db, None))
    if is_graded:
        publish(folder)


def write_student_zip(
    course: Course, folder: CourseFolder, name: str, assignments: Sequence[Assignment]
) -> Path:
    files = student_files(course, assignments)
    path = folder.root / "handouts" / f"{name}.zip"
    write_zip(path, {f"{name}/{inside}": content for inside, content in files.items()})
    return path


def _stated_points(text: str) -> tuple[str, float]:
    if not (stated := re.fullmatch(r"\s*(?:([\w-]+)\s*=)?\s*(\d+(?:[.,]\d\d?)?)\s*", text)):
        raise ValueError(f"Cannot read --points {text!r}. Give a total, as 20, or a part's, as heq=2.5.")
    return stated[1] or "", float(stated[2].replace(",", "."))


def _agrees(old: Assignment, points: Sequence[str]) -> bool:
    own = _points(old) | {"": old.max_score}
    return all(own.get(name) == value for name, value in map(_stated_points, points))


def _with_points_of(old: Assignment, new: Assignment) -> Assignment:
    """The same parts keep their points. Otherwise a total that the instructor chose is shared out anew."""
    before, declared = _points(old), _points(new)
    if before.keys() == declared.keys():
        return sections.with_points(new, before, None)
    was_scaled = any(before[name] != declared[name] for name in before.keys() & declared.keys())
    return sections.with_points(new, {}, old.max_score) if was_scaled else new


def _points(assignment: Assignment) -> dict[str, float]:
    return {name: part.points for name, part in assignment.parts.items()}


def _headings(assignment: Assignment) -> list[int | str]:
    return [each.number or each.title for each in sections.sections(assignment.source)]


def _content(assignment: Assignment) -> list[tuple[str, float | None]]:
    cells = [cell for cell in assignment.source.cells if cell.id != NOTICE]
    return [(cell.source, cell.metadata.get("nbgrader", {}).get("points")) for cell in cells]
