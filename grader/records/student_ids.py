"""The id under which the record, its folders and its exports show each person."""

import hashlib
from collections import Counter
from collections.abc import Collection
from itertools import count

from pathvalidate import sanitize_filename

from grader.records.facts import EMAIL, FILE, RECORD, Mention, kind_of, value_of
from grader.records.people import OF_A_FILE, OF_A_ROW, OF_THE_LMS, Linking, Someone, moodle_order, rank


def student_ids(
    linking: Linking, everyone: Collection[Someone], authors: Collection[Mention]
) -> dict[Someone, str]:
    """A student who would have another's id gets a number after it."""
    order = moodle_order(linking.spelled)
    in_downloads = {an_id for author in authors for an_id in author.ids}
    wanted = {someone: _preferred(someone, linking, in_downloads, order) for someone in everyone}
    spellings = Counter(value.casefold() for value in {value for *_, value in wanted.values()})
    safe = {someone: _safe(value, spellings[value.casefold()] > 1) for someone, (*_, value) in wanted.items()}
    found: dict[Someone, str] = {}
    reserved, taken = set(safe.values()), set()
    for someone in sorted(everyone, key=lambda someone: (wanted[someone], someone.all_ids)):
        student = safe[someone]
        if student in taken:
            student = next(other for n in count(2) if (other := f"{student}-{n}") not in reserved)
            reserved.add(student)
        found[someone] = student
        taken.add(student)
    return found


def _preferred(
    someone: Someone, linking: Linking, in_downloads: set[str], order: dict[str, tuple[int, str]]
) -> tuple[int, tuple[int, str], int, str]:
    """The id that their work came under, if any. Of Moodle's numbers, that of their first assignment."""
    given = [an_id for mention in sorted(someone.mentions) for an_id in mention.ids]
    is_in_lms = any(an_id in in_downloads and rank(kind_of(an_id)) == OF_THE_LMS for an_id in given)
    in_sheets = {value_of(an_id) for an_id in given if rank(kind_of(an_id)) != OF_A_FILE}
    candidates = []
    for mention in someone.mentions:
        for column, an_id in enumerate(mention.ids):
            kind, value = kind_of(an_id), value_of(an_id)
            if kind == RECORD:
                level = 0
            elif rank(kind) == OF_A_FILE and FILE not in someone.ids:  # it holds for one assignment
                confined = (own for key, own in linking.spelled.items() if key.startswith(f"{FILE} "))
                uses = sum(value in own for own in confined)
                level, value = 7, f"{value}-{kind.partition(' ')[2]}" if uses > 1 else value
            elif rank(kind) == OF_A_FILE:
                is_a_name = bool(someone.ids[FILE] & linking.named_files) and " " in value.strip()
                level, column = 3 if is_in_lms or is_a_name else 1, int(value not in in_sheets)
            elif rank(kind) == OF_THE_LMS:
                level, column = 2, int(an_id not in in_downloads)
            elif rank(kind) == OF_A_ROW:
                level, value = 6, mention.name or value
            else:
                level = 5 if kind == EMAIL else 4
            candidates.append((level, order.get(kind, (0, "")), column, value))
    return min(candidates)


def _safe(student: str, differs_only_in_case: bool) -> str:
    """An id becomes a folder's name, also where letter case does not tell folders apart."""
    is_plain = student.isdecimal() and len(student) < 100
    cleaned = student if is_plain else sanitize_filename(student, "_", max_len=100).strip(". ")
    if cleaned and cleaned == student and not (differs_only_in_case and student != student.casefold()):
        return student
    return f"{cleaned}-{hashlib.sha256(student.encode()).hexdigest()[:6]}"
