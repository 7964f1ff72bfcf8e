"""Due dates and their time zones. A due date and the times that it is compared with share one zone."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from grader.records import history
from grader.records.attempts import Key
from grader.records.database import Database, set_setting, setting

DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:(?: +|T)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?")
# nbgrader stores a length of time as that long after this.
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Terms:
    """When one assignment is due, and what lateness costs."""

    due: datetime | None = None
    # The percentage of the mark that each day or part of a day costs.
    percent_per_day: float = 0.0
    # None is the zone of this computer.
    zone: tzinfo | None = None
    # The students who have a due date of their own.
    extensions: dict[str, datetime] = field(default_factory=dict)


def course_zone(db: Database) -> tzinfo | None:
    """The zone that the instructor named last. An assignment keeps the zone of its own due date."""
    return ZoneInfo(name) if (name := setting(db, "timezone")) else None


def local_zone() -> tzinfo | None:
    """This computer's zone, by name, so that a due date stays put when the folder or computer travels."""
    from tzlocal import get_localzone_name

    with suppress(LookupError, ValueError, TypeError):
        zone, now = ZoneInfo(get_localzone_name()), datetime.now().astimezone()
        return zone if now.astimezone(zone).utcoffset() == now.utcoffset() else None
    return None


def terms(db: Database, assignment: str) -> Terms:
    row = db.execute(
        "SELECT id, duedate, percent_per_day, zone FROM assignment "
        "LEFT JOIN course_terms ON course_terms.assignment = name WHERE name = ?",
        [assignment],
    ).fetchone()
    zone = course_zone(db) if not row or row[3] is None else ZoneInfo(row[3]) if row[3] else None
    if not row or not row[1]:
        return Terms(zone=zone)
    due = from_gradebook(row[1])
    granted_in_nbgrader = db.execute(
        "SELECT student_id, extension FROM submitted_assignment "
        "WHERE assignment_id = ? AND extension NOT NULL",
        [row[0]],
    )
    extensions = {student: due + (from_gradebook(text) - EPOCH) for student, text in granted_in_nbgrader}
    own = db.execute("SELECT student, until FROM course_extension WHERE assignment = ?", [assignment])
    extensions |= {student: datetime.fromisoformat(until) for student, until in own}
    return Terms(due, row[2] or 0.0, zone, extensions)


def changed(old: Terms, due: str | None, percent_per_day: float | None, zone_named: str | None) -> Terms:
    """What is not given stays. In another zone, the due date keeps its time of day."""
    zone = ZoneInfo(zone_name(zone_named)) if zone_named else old.zone
    if due and not zone:
        zone = local_zone()
    deadline = parse_due(due, zone) if due else old.due and _moved(old.due, old.zone, zone)
    if percent_per_day and not deadline:
        raise ValueError("A late penalty needs a due date. Give one with --due.")
    return Terms(deadline, old.percent_per_day if percent_per_day is None else percent_per_day, zone)


def set_terms(db: Database, assignment: str, new: Terms, who: str) -> bool:
    """Returns whether they differ from those before."""
    old = terms(db, assignment)
    if (new.due, new.percent_per_day, new.zone) == (old.due, old.percent_per_day, old.zone):
        return False
    due = new.due and for_gradebook(new.due)
    db.execute("UPDATE assignment SET duedate = ? WHERE name = ?", [due, assignment])
    db.execute(
        "UPDATE course_terms SET percent_per_day = ?, zone = ? WHERE assignment = ?",
        [new.percent_per_day, str(new.zone or ""), assignment],
    )
    for grant, until in db.execute(
        "SELECT id, until FROM course_grant WHERE assignment = ?", [assignment]
    ).fetchall():
        moved = _moved(datetime.fromisoformat(until), old.zone, new.zone)
        db.execute("UPDATE course_grant SET until = ? WHERE id = ?", [moved.isoformat(), grant])
    value = {"due": new.due and new.due.isoformat(), "percent_per_day": new.percent_per_day}
    history.add(db, Key(assignment, ""), who, "terms", value)
    return True


def set_course_zone(db: Database, zone: tzinfo | None) -> None:
    """Sets the zone of future assignments. Those that have a due date, even from nbgrader, keep theirs."""
    db.execute(
        "UPDATE course_terms SET zone = ? WHERE zone IS NULL "
        "AND assignment IN (SELECT name FROM assignment WHERE duedate NOT NULL)",
        [setting(db, "timezone") or ""],
    )
    set_setting(db, "timezone", str(zone) if zone else None)


def open_terms(db: Database, assignment: str) -> None:
    db.execute("INSERT OR IGNORE INTO course_terms (assignment) VALUES (?)", [assignment])


def zone_name(text: str) -> str:
    names = {name.casefold(): name for name in available_timezones()}
    if text.casefold() not in names:
        raise ValueError(f"There is no time zone {text!r}. Write it like Europe/Helsinki or America/Chicago.")
    return names[text.casefold()]


def in_zone(time: datetime, zone: tzinfo | None) -> datetime:
    """A time without a zone is read on the clocks of `zone`."""
    return time.astimezone(zone) if time.tzinfo or zone is None else time.replace(tzinfo=zone)


def parse_due(text: str, zone: tzinfo | None) -> datetime:
    """A day lasts to its end. A date that is not understood whole is refused."""
    with suppress(ValueError):
        if found := DATE.fullmatch(text.strip()):
            hour, _, rest = (found[2] or "23:59").partition(":")
            due = datetime.fromisoformat(f"{found[1]}T{hour:0>2}:{rest}{found[3] or ''}")
            return in_zone(to_end_of_minute(due), zone)
    raise ValueError(
        f'Cannot read the date {text!r}. Write the year first, as 2027-01-31 or "2027-01-31 17:00".'
    )


def to_end_of_minute(due: datetime) -> datetime:
    """23:59:30 is in time for 23:59."""
    return due.replace(second=59, microsecond=999_999)


def _moved(time: datetime, old: tzinfo | None, new: tzinfo | None) -> datetime:
    return time if old == new else in_zone(time.astimezone(old).replace(tzinfo=None), new)


def spelled(time: datetime, zone: tzinfo | None) -> str:
    return f"{time.astimezone(zone):%Y-%m-%d %H:%M %Z}"


def for_gradebook(time: datetime) -> str:
    """nbgrader's times are in UTC without saying so."""
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"


def from_gradebook(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=UTC)
