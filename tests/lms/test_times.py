from datetime import datetime

import pytest

from grader.lms.times import read_times


@pytest.mark.parametrize(
    "text",
    [
        "Thursday, 5 November 2026, 9:26 PM",
        "Nov 5, 2026 926 PM",
        "5 novembre 2026 2126",
        "5 nov. 2026 21 h 26",
        "Donnerstag, 5. November 2026, 21:26",
        "jueves, 5 de noviembre de 2026, 9:26 p. m.",
        "torstaina 5. marraskuuta 2026, 21.26",
        "2026年 11月 5日(木曜日) 21:26",
        "05.11.2026 21:26",
        "2026-11-05 21:26",
        "2026-11-05 21:26:00",
    ],
)
def test_a_time_is_read_in_any_language(text):
    assert read_times([text]) == {text: datetime(2026, 11, 5, 21, 26)}


@pytest.mark.parametrize("text", ["05/11/2026 21:26", "5 November 2026", "November 2026 2126"])
def test_what_is_ambiguous_or_incomplete_is_not_read(text):
    assert read_times([text]) == {text: None}


def test_times_of_one_day_keep_their_own_clocks():
    clocks = {"12:05 AM": 0, "12:05 PM": 12, "1:05 AM": 1, "1:05 PM": 13, "12:05": 12, "25:05": None}
    read = read_times([f"5 November 2026, {clock}" for clock in clocks])
    assert {text[17:]: time and time.hour for text, time in read.items()} == clocks


def test_one_clear_date_settles_the_order_of_the_others():
    assert read_times(["05/11/2026 21:26", "31/10/2026 9:00"])["05/11/2026 21:26"].month == 11
    assert read_times(["05/11/2026 21:26", "10/31/2026 9:00"])["05/11/2026 21:26"].month == 5
