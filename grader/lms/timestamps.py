"""The time in a timestamp.txt, which nbgrader's exchange wrote or the instructor typed."""

import re
from datetime import UTC, datetime, tzinfo
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

YEAR_FIRST = re.compile(r"\d{4}")
# dateutil reads UTC+2 as two hours behind UTC.
BEFORE_OFFSET = re.compile(r"(?i)(?:UTC|GMT) ?(?=[+-])")
# Whatever the text leaves out is taken from one of these, so that the two readings differ.
DEFAULTS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))


def read_timestamp(path: Path) -> datetime | None:
    """In UTC unless it names a zone. None if it is incomplete, or could be read in two ways.

    Where zones share a name, as with CST, it is naive, and so read on the clocks of the due date.
    """
    from dateutil import parser, tz  # most downloads hold no timestamp

    def zone_named(name: str | None, offset: int | None) -> tzinfo | int | None:
        if not name or offset is not None:
            return zone or offset or UTC
        if known := tz.gettz(name):
            return known
        first, *others = _offsets_called(name)  # a ValueError if no zone is called so
        return None if others else first

    try:
        with path.open(encoding="utf-8-sig") as file:
            text = BEFORE_OFFSET.sub("", file.readline(100).strip())
        clock, _, last = text.rpartition(" ")
        zone = tz.gettz(last) if "/" in last.lstrip("/") else None  # such as America/Los_Angeles
        time, other = (
            parser.parse(clock if zone else text, default=default, dayfirst=day_first, tzinfos=zone_named)
            for default, day_first in zip(DEFAULTS, (False, not YEAR_FIRST.match(text)), strict=True)
        )
        return None if time != other else time.astimezone(UTC) if time.tzinfo else time
    except (ValueError, OverflowError):
        return None


@cache
def _offsets_called(name: str) -> set[int]:
    """In seconds, of the zones that have this abbreviation in January or July."""
    seasons = [datetime(datetime.now().year, month, 15) for month in (1, 7)]
    times = (day.replace(tzinfo=ZoneInfo(zone)) for zone in available_timezones() for day in seasons)
    offsets = (time.utcoffset() for time in times if time.tzname() == name)
    return {int(offset.total_seconds()) for offset in offsets if offset is not None}
