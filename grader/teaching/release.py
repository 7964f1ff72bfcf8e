"""Hands out an assignment: settles what it holds, and records it in the course folder."""

import dataclasses
import re
from collections.abc import Callable, Sequence

from grader.authoring import sections, tasks
from grader.authoring.privacy import without_private
from grader.files import PLAIN_NAME
from grader.names import split_names
from grader.notebooks.assignment import Assignment
from grader.notebooks.document import Node
from grader.records import attempts, cells, deadlines, history
from grader.records.deadlines import Terms
from grader.records.deriving import derive
from grader.records.folder import CourseFolder, pick
from grader.teaching.differences import differences
from grader.views.publishing import publish
from grader.wording import number, points_in_words


def compose(
    chapters: Sequence[Assignment],
    wanted: str,
    chosen: str | None,
    name: str | None,
    points: Sequence[str],
    without: Sequence[str] = (),
    folder: CourseFolder | None = None,
    only: Sequence[str] = (),
    is_exam: bool = False,
) -> Assignment:
    """`points` holds a total, as "20", and parts, as "heq=3"."""
    by_name = {chapter.name: chapter for chapter in chapters}
    chapter, *more = picked = [by_name[found] for found in picked_chapters(list(by_name), wanted)]
    if chosen and (more or only):
        raise ValueError("--sections goes with one chapter, and not with --only.")
    if more and not (only or is_exam):
        raise ValueError("Name the tasks to take from these chapters, as in --only heq,run_your_clinic.")
    kept = sections.choose(chapter, chosen) if chosen else None
    if only or is_exam:
        name = name or ("exam" if is_exam else "tasks")
        named = split_names(only) or [task for source in picked for task in tasks.task_names(source, kept)]
        chapter, kept = tasks.task_sheet(picked, name, named, is_exam), None
    elif name is None:
        labels = [str(part.number or re.sub(r"\W.*", "", part.title).lower()) for part in kept or ()]
        name = "_".join([chapter.name, *(["-".join(labels)] if labels else [])])
    if not PLAIN_NAME.fullmatch(name):
        raise ValueError(f"{name!r} cannot name an assignment. Use letters, digits, _ and -, as in week3.")
    if any(name.casefold() == other.name and (kept or other is not chapter) for other in chapters):
        raise ValueError(f"{name} is the name of a whole chapter. Choose another.")
    stated = dict(map(_stated_points, points))
    total = stated.pop("", None)
    earlier = released_as(folder, chapters, name) if folder else None
    return sections.with_points(
        sections.cut(chapter, name, kept, split_names(without), earlier), stated, total
    )


def picked_chapters(names: Sequence[str], wanted: str) -> list[str]:
    """`wanted` is one chapter, or several, as "1,3" or "1-3"."""
    terms: list[str] = []
    for term in split_names([wanted]) or [wanted]:
        span = sections.RANGE.fullmatch(term)
        terms += map(str, range(int(span[1]), int(span[2]) + 1)) if span and span[2] else [term]
    return sorted({pick(names, term) for term in terms or [wanted]})


def released_as(folder: CourseFolder, chapters: Sequence[Assignment], name: str) -> Assignment | None:
    """The release that already has this name.

    A chapter that only went out with the whole course does not count as one, until it has been graded.
    """
    for found in folder.assignments(chapters):
        if found.assignment_name.casefold() == name.casefold() and (
            found.is_ordinary or (found.sealed and (found.is_cut or _is_in_the_gradebook(folder, found.name)))
        ):
            return found
    return None


def _is_in_the_gradebook(folder: CourseFolder, name: str) -> bool:
    with folder.reading() as db:
        return name in cells.source_digests(db)


def settle_content(
    folder: CourseFolder,
    new: Assignment,
    chapters: Sequence[Assignment],
    points: Sequence[str],
    has_new_terms: bool,
    names_sections: bool,
    replace: bool,
) -> tuple[Assignment, list[str]]:
    """What to hand out, and how it differs from what students may already have under this name."""
    old = released_as(folder, chapters, new.name)
    if old is None:
        return sealed(new), []
    found = []
    if old.name == new.name:
        is_same_request = (
            _origin(old) == _origin(new) and _agrees(old, points) and not (replace or old.obstacle)
        )
        if is_same_request and has_new_terms and (not names_sections or _headings(old) == _headings(new)):
            return old, []
        new = sealed(new if points and not is_same_request else _with_points_of(old, new))
        found = differences(old, new)
        if replace or not found:
            return new if replace else old, found
    raise needs_replace(folder, old.assignment_name, found)


def needs_replace(folder: CourseFolder, name: str, found: Sequence[str]) -> ValueError:
    what = "".join(f"\n  {line}" for line in found)
    return ValueError(
        f"{folder.root} already holds {name}. {'This would differ:' if found else ''}{what}\n"
        "Pass --replace to grade by the new one, or release it under another --name."
    )


def sealed(assignment: Assignment) -> Assignment:
    """Fixes its cases and its snapshot of the course as they are now, also for copies made of it later."""
    seal = assignment.seal
    if assignment.course and seal.snapshot:
        seal = dataclasses.replace(
            seal, snapshot=without_private(assignment.course, assignment, seal.snapshot)
        )
    return dataclasses.replace(assignment, sealed=seal)


def hand_out(
    folder: CourseFolder,
    assignment: Assignment,
    due: str | None,
    penalty: float | None,
    timezone: str | None,
    for_the_hub: Callable[[Assignment], Node] | None = None,
) -> tuple[Assignment, str]:
    """Returns the assignment as students get it, and its terms. What is not given stays as last released."""
    terms = new_terms(folder, assignment.name, due, penalty, timezone)
    told = f"{points_in_words(assignment.max_score)}. {_in_words(terms)}".strip()
    assignment = sections.with_notice(assignment, f"**{assignment.name}:** {told}")
    folder.install(assignment, for_the_hub(assignment) if for_the_hub else None)
    _save_terms(folder, assignment.name, terms, bool(timezone))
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
    terms = new_terms(folder, name, due, penalty, timezone)
    for notebook in notebooks:
        folder.install(notebook)
    _save_terms(folder, name, terms, bool(timezone))
    return f"{name}: {_in_words(terms) or 'It has no due date.'}"


def new_terms(
    folder: CourseFolder, name: str, due: str | None, penalty: float | None, timezone: str | None
) -> Terms:
    old = Terms()
    if folder.path.exists():
        with folder.reading() as db:
            old = deadlines.terms(db, name)
    return deadlines.changed(old, due, penalty, timezone)


def _in_words(terms: Terms) -> str:
    if not terms.due:
        return ""
    cost = f" Each day or part of a day after that costs {number(terms.percent_per_day)}% of the mark."
    return f"Due {deadlines.spelled(terms.due, terms.zone)}.{cost if terms.percent_per_day else ''}"


def _save_terms(folder: CourseFolder, name: str, terms: Terms, names_zone: bool) -> None:
    with folder.transaction() as db:
        is_changed = deadlines.set_terms(db, name, terms, history.this_user())
        if names_zone:
            deadlines.set_course_zone(db, terms.zone)
        if is_changed and attempts.enrolled(db, name):
            derive(db)
        is_graded = bool(attempts.enrolled(db, None))
    if is_graded:
        publish(folder)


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


def _origin(assignment: Assignment) -> tuple[str, bool]:
    return assignment.chapter, assignment.is_exam


def _headings(assignment: Assignment) -> list[str]:
    return [section.heading for section in sections.sections(assignment.source)]
