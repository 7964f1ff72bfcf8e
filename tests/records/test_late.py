from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from grader.records import deadlines, lateness
from grader.records.attempts import Upload

ZONE = ZoneInfo("Europe/Helsinki")


def penalty(time, until=None, percent=10):
    """Of 20 points that were due on the evening before the clocks go back."""
    extensions = {"s": deadlines.parse_due(until, ZONE)} if until else {}
    terms = deadlines.Terms(
        deadlines.parse_due("2027-10-30", ZONE).astimezone(UTC), percent, ZONE, extensions
    )
    return lateness.penalty(
        terms, "s", Upload(time=time and datetime.fromisoformat(time).replace(tzinfo=ZONE)), 20
    )


@pytest.mark.parametrize(
    ("time", "until", "score"),
    [
        (None, None, 20),
        ("2027-10-30 23:59:59", None, 20),
        ("2027-10-31 00:00:00", None, 18),
        ("2027-10-31 23:59:00", None, 18),  # 25 hours later
        ("2027-11-01 00:00:00", None, 16),
        ("2027-12-24 12:00:00", None, 0),
        ("2027-11-03 12:00:00", "2027-11-03", 20),
        ("2027-11-03 12:01:00", "2027-11-03 12:00", 18),
    ],
)
def test_each_day_begun_costs_its_share(time, until, score):
    points, note = penalty(time, until)
    assert (points, bool(note)) == (20 - score, score < 20)


def test_the_note_gives_both_times_with_their_zones():
    assert penalty("2027-10-31 09:30")[1] == (
        "Late by 1 day: handed in 2027-10-31 09:30 EET, due 2027-10-30 23:59 EEST; "
        "10% of 20 points is taken off."
    )


def test_without_a_penalty_lateness_is_only_noted():
    points, note = penalty("2027-11-05 09:30", percent=0)
    assert (points, "no penalty" in note) == (0, True)


def test_an_offset_in_the_date_wins_over_the_zone():
    assert deadlines.parse_due("2027-01-31T17:00-05:00", ZONE).astimezone(UTC).hour == 22


@pytest.mark.parametrize(
    "text",
    ["01/02/2027", "2027-01-31_17:00", "2027-01-31 17", "2027-01-31 5:00 pm", "2027-02-30", "2027-W05"],
)
def test_a_date_that_is_not_understood_whole_is_refused(text):
    with pytest.raises(ValueError, match="year first"):
        deadlines.parse_due(text, ZONE)
