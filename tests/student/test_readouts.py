"""Numbers under an explorer's picture."""

import pytest

from grader.explore.readouts import percent, significant


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0.0%"), (0.0002, "under 0.1%"), (0.5, "50.0%"), (0.9998, "over 99.9%"), (1 - 1e-16, "100.0%")],
)
def test_only_none_and_all_are_called_so(share, text):
    assert percent(share, 1) == text


def test_no_number_has_an_exponent():
    assert [significant(value) for value in (999.9999, 12345, 0.000012345, 2)] == [
        "1000",
        "12300",
        "0.0000123",
        "2",
    ]
