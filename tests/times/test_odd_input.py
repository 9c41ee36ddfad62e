"""What fuzzing has found."""

from datetime import UTC, datetime

import pytest

from hermes_nlp.times import when

REFERENCE = datetime(2025, 3, 12, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("It lasted 5000000 years", ["PXY"]),
        ("in 99999999999999999999 days", ["PXD"]),
        ("for 1.2345 hours", ["PT1H14M"]),
        ("for 0.001 seconds", ["PT0.001S"]),
        ("for 9.58 seconds", ["PT9.58S"]),
        ("ends at 24:00:30", ["2025-03-13T00:00:30"]),
        ("every February 31", []),
        ("every February 29", ["XXXX-02-29"]),
        ("in the seventh century", ["06"]),
        ("Save on 100s of styles", []),
        ("in the 1880s", ["188"]),
        ("on 0002-1-1001", ["1001-02-01"]),
        ("5 3 12 28 4 11 9 30\n17 2 6 21 8 10 1 25", []),
    ],
)
def test_an_odd_number_gives_the_right_value_or_none(text, values):
    assert [time.value for time in when(text, REFERENCE, language="en").times] == values


@pytest.mark.parametrize("reference", [datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)])
def test_at_either_end_of_the_calendar_a_full_date_is_still_read(reference):
    times = when("Not yesterday, nor next week, but on 4 May 2020", reference).times
    assert times[-1].value == "2020-05-04"
