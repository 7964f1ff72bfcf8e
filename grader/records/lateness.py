"""How late an attempt is, and what that costs."""

import math
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from grader.records.attempts import Upload
from grader.records.deadlines import Terms, spelled
from grader.wording import counted, number

DAY = timedelta(days=1)
# A due date lasts to the end of its minute, and Moodle counts from the start of it.
REST_OF_THE_MINUTE = timedelta(seconds=59)


class Lateness(NamedTuple):
    # Each day begun counts.
    days: int = 0
    # What they are counted from, for the student's note.
    reason: str = ""
    # Where the times and Moodle's Status disagree, a sentence that says so.
    dispute: str = ""


def of(terms: Terms, student: str, upload: Upload) -> Lateness:
    """Moodle's word counts where it has a due date, unless the instructor has given an extension here."""
    if not terms.due or not upload.time:
        return Lateness()
    extension = terms.extensions.get(student, terms.due)
    due = max(terms.due, extension, upload.due or terms.due)
    days = _days_begun(due, upload.time, terms.zone)
    least = most = days
    if upload.late and not (extension > terms.due and extension == due):
        least, most = (
            max(0, math.ceil((timedelta(seconds=seconds) - REST_OF_THE_MINUTE) / DAY))
            for seconds in upload.late
        )
    if not days and not least:
        return Lateness()
    reason = f"handed in {spelled(upload.time, terms.zone)}, due {spelled(due, terms.zone)}"
    if least <= days <= most:
        return Lateness(days, reason)
    dispute = (
        f"Moodle says that this is {_in_words(least)}, but by its time it is {_in_words(days)}: {reason}."
    )
    if upload.is_late_binding:
        return Lateness(least, "as Moodle says", f"{dispute} Moodle's word counts.")
    return Lateness(days, reason, f"{dispute} Moodle shows no due date, so the time counts.")


def penalty(terms: Terms, student: str, upload: Upload, score: float) -> tuple[float, str]:
    """The points to take off, and a note that says why. The note is empty for work in time."""
    days, reason, _ = of(terms, student, upload)
    if not days:
        return 0.0, ""
    percent = min(100, days * terms.percent_per_day)
    cost = f"{number(percent)}% of {number(score)} points is taken off" if percent else "there is no penalty"
    return round(score * percent / 100, 2), f"Late by {counted(days, 'day')}: {reason}; {cost}."


def _days_begun(due: datetime, handed_in: datetime, zone: tzinfo | None) -> int:
    if handed_in <= due:
        return 0
    # By the clock on the wall, so that a change to summer time does not add a day.
    start, end = (time.astimezone(zone).replace(tzinfo=None) for time in (due, handed_in))
    return max(1, math.ceil((end - start) / DAY))


def _in_words(days: int) -> str:
    return f"{counted(days, 'day')} late" if days else "in time"
