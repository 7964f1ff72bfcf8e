"""Times as an LMS spells them, in any language. One that could be read in two ways is not read."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from functools import cache

MAX_CHARACTERS = 80
SLASHED = re.compile(r"\b\d\d?[/-]\d\d?[/-]\d{2,4}\b")
CLOCK = re.compile(r"\b(\d\d?)(?:[_.:]| ?h ?)?(\d\d)((?::\d\d)?)\s?(?:([ap])\.? ?m\.?)?$", re.IGNORECASE)
# The end of a time, once `_clock` has spelled it.
SPELLED_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?(?: ([ap])m)?$", re.IGNORECASE)


def read_times(texts: Collection[str]) -> dict[str, datetime | None]:
    """Naive, because no LMS says in which zone. They are read together: 31/10 tells what 01/11 means."""
    slashed = {text for text in texts if SLASHED.search(text)}
    readings = [_read(slashed, order) for order in ("DMY", "MDY")] if slashed else []
    readings = [reading for reading in readings if None not in reading.values()]
    times = _read(set(texts) - slashed, "")
    for text in slashed:
        meanings = {reading[text] for reading in readings}
        times[text] = meanings.pop() if len(meanings) == 1 else None
    return times


def _read(texts: set[str], order: str) -> dict[str, datetime | None]:
    from dateparser.date import DateDataParser  # slow to import, and most downloads hold no time

    def parser(order: str) -> DateDataParser:
        settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "RETURN_AS_TIMEZONE_AWARE": False}
        return DateDataParser(
            try_previous_locales=True, settings=settings | ({"DATE_ORDER": order} if order else {})
        )

    usual, day_first = parser(order), parser("DMY")

    @cache
    def parsed(text: str) -> datetime | None:
        is_dotted = re.search(r"\b\d\d?\. ?\d\d?\. ?\d{4}", text)
        return (day_first if is_dotted else usual).get_date_data(text).date_obj

    def read(spelled: str) -> datetime | None:
        """The parser is slow, and a class hands in on a few days. So it reads each day once, at one time."""
        if not (clock := SPELLED_CLOCK.search(spelled)):
            return parsed(spelled)
        hour, day = int(clock[1]), parsed(f"{spelled[: clock.start()]}01:00")
        if day and (day.hour != 1 or hour == 12 and not clock[4]):  # a word before the clock may say am or pm
            return parsed(spelled)
        hour = hour % 12 + 12 * (clock[4].lower() == "p") if clock[4] and hour <= 12 else hour
        with suppress(ValueError):
            return day and day.replace(hour=hour, minute=int(clock[2]), second=int(clock[3] or 0))
        return None

    times: dict[str, datetime | None] = {}
    for text in sorted(texts):
        spelled = CLOCK.sub(_clock, text.strip())
        time = read(spelled) if len(text) <= MAX_CHARACTERS and re.search(r"\d:\d\d", spelled) else None
        if time and order and (numbers := SLASHED.search(text)):
            # The parser swaps day and month where the order that it was given fails.
            day = re.split("[/-]", numbers[0])[order.index("D")]
            time = time if time.day == int(day) else None
        times[text] = time
    return times


def _clock(found: re.Match[str]) -> str:
    if not found[4] and len(found[0]) == 4 and not re.search(r"\d{4}", found.string[: found.start()]):
        return found[0]  # the year
    return f"{found[1]}:{found[2]}{found[3]}" + (f" {found[4]}m" if found[4] else "")
