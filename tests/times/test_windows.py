from datetime import datetime

import pytest

from hermes_nlp.times import when

WEDNESDAY = datetime.fromisoformat("2025-03-12T10:00-05:00")


def moment(written):
    """A time in 2025 at the reference's offset, unless it states its own year or offset."""
    if written is None:
        return None
    parsed = datetime.fromisoformat(written if written[4] == "-" else f"2025-{written}")
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=WEDNESDAY.tzinfo)


def check(text, begin, end, reference=WEDNESDAY, **options):
    answer = when(text, reference, **options)
    assert (answer.begin, answer.end) == (moment(begin), moment(end))
    return answer


@pytest.mark.parametrize(
    ("text", "begin", "end"),
    [
        ("The kiln sale ends Friday", None, "03-15"),
        ("Extended until Monday", None, "03-18"),
        ("Order before Friday", None, "03-14"),
        ("Now through 4/2", None, "04-03"),
        ("Enjoy it all week", "03-10", "03-17"),
        ("The hall opens tomorrow at 9am", "03-13T09:00", None),
        ("Bookings start on April 7", "04-07", None),
        ("Starts Saturday and runs through Thursday", "03-15", "03-21"),
        ("Valid April 4-9", "04-04", "04-10"),
        ("from the 4th to the 9th of April 2026", "2026-04-04", "2026-04-10"),
        ("March 1 to June 30", "03-01", "07-01"),
        ("between Dec 28 and Jan 3", "12-28", "2026-01-04"),
        ("Friday 11pm to 3am", "03-14T23:00", "03-15T03:00"),
        ("tomorrow 11-2pm", "03-13T11:00", "03-13T14:00"),
        ("11am-3pm in the yard. Join us Saturday.", "03-15T11:00", "03-15T15:00"),
        ("Ends Sunday at midnight", None, "03-17"),
        ("Ends Sunday at 11:59pm", None, "03-17"),
        ("Today and tomorrow only", "03-12", "03-14"),
        ("This weekend only", "03-15", "03-17"),
        ("Just 36 hours left", None, "03-13T22:00"),
        ("Four-day sale starts April 3", "04-03", "04-07"),
        ("for the rest of the month", "03-12", "04-01"),
        ("by the end of next month", None, "05-01"),
        ("a quarter to five tomorrow afternoon", "03-13T16:45", "03-13T16:45"),
        ("in 90 minutes", "03-12T11:30", "03-12T11:30"),
        ("three days after Easter", "04-23", "04-24"),
        ("the last Friday of May", "05-30", "05-31"),
        ("Black Friday through Cyber Monday", "11-28", "12-02"),
        ("until February 29", None, "2028-03-01"),
        ("now", "03-12T10:00", "03-12T10:00"),
        ("Not valid after 6/30/25", None, "07-01"),
        ("Not available until April 1", "04-01", None),
        ("Kiln sale! Doors open tomorrow at 9am", "03-13T09:00", None),
        ("Now through Friday Easter sale", None, "03-15"),
        ("Tuesday kiln sale. Today online only.", "03-12", "03-13"),
        ("Reply by COB Friday", None, "03-14T17:00"),
        ("Reply by close of business Friday", None, "03-15"),
        ("Open 22:00-02:00 on Saturday", "03-15T22:00", "03-16T02:00"),
        ("Open from 10pm until 2am on Saturday", "03-14T22:00", "03-15T02:00"),
        ("Let us meet a week on Friday", "03-21", "03-22"),
        ("A table for 2 on May 18", "05-18", "05-19"),
        ("the 21st of april", "04-21", "04-22"),
        ("Get it by Easter! Kiln sale ends in 2 days.", None, "03-15"),
        ("Kiln sale April 24 online only", None, "04-25"),
        ("The kiln fair is back April 13-16: 30% off", "04-13", "04-17"),
        ("See you 2moro", "03-13", "03-14"),
    ],
)
def test_window(text, begin, end):
    assert not check(text, begin, end).vague


@pytest.mark.parametrize(
    ("text", "end"),
    [("Ends January 20 at 5pm ET", "2026-01-20T17:00-05:00"), ("Ends July 20 at 5pm ET", "07-20T17:00-04:00")],
)
def test_a_zone_follows_daylight_saving(text, end):
    assert check(text, None, end).end.utcoffset() == moment(end).utcoffset()


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("Ends 2025-04-01T14:30:00Z", "04-01T14:30+00:00"),
        ("Ends 2025-04-01T02:30:00+05:30", "04-01T02:30+05:30"),
        ("Ends Tue, 1 Apr 2025 09:15:00 -0800", "04-01T09:15-08:00"),
        ("Ends July 4 at 3pm UTC+2", "07-04T15:00+02:00"),
        ("Ends July 4 at 4:30 UTC", "07-04T04:30+00:00"),
    ],
)
def test_an_offset_is_read(text, end):
    assert check(text, None, end).end.utcoffset() == moment(end).utcoffset()


def test_a_dash_after_gmt_can_still_make_a_range():
    check("July 4, 9am GMT-5pm", "07-04T09:00+00:00", "07-04T17:00+00:00")


@pytest.mark.parametrize("text", ["Day 2 of the trip, year 3 of school", "We stayed 6 nights", "The first day of term"])
def test_counting_days_gives_no_window(text):
    check(text, None, None)


def test_a_range_under_way_across_new_year_is_not_put_off():
    check("Valid Dec 20 - Jan 10", "2024-12-20", "01-11", moment("01-04T09:00"))


def test_a_year_from_a_leap_day_is_the_28th():
    check("in a year", "02-28", "03-01", moment("2024-02-29T09:00"))


@pytest.mark.parametrize(
    ("locale", "end"), [(None, "04-06"), ("en-GB", "05-05"), ("en_US", "04-06"), ("fr-FR", "04-06")]
)
def test_the_locale_orders_day_and_month_in_its_own_language(locale, end):
    check("Ends 4/5", None, end, locale=locale)


def test_the_locale_moves_holidays():
    check("Mother's Day", "05-11", "05-12")
    check("Mother's Day", "03-30", "03-31", locale="en-GB")


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("Lanterns at half price for a limited time", "03-14"),
        ("Final hours!", "03-13"),
        ("Solo per un periodo limitato", "03-14"),
        ("The ferry leaves in a few hours", "03-12T13:00"),
    ],
)
def test_a_vague_end_is_estimated_and_marked(text, end):
    assert check(text, None, end).vague


def test_a_stated_end_wins_over_a_vague_one():
    assert not check("Limited time! Ends March 20.", None, "03-21").vague


@pytest.mark.parametrize(
    "text",
    [
        "",
        "You may want to march on before the sun goes.",
        "He sat down for his second helping.",
        "Save 60% on a $20.25 kettle, or take 1/3 off a pan.",
        "Type in code TODAY for a gift.",
        "Voucher SPRING25 is yours.",
        "We moved to version 2.10.14 and won 3-1.",
        "Ring 555-0123 or 1-800-555-0188.",
        "See https://example.com/2024/05/06/friday",
        "It ends on February 30.",
        "Use code Summer or ring 555-1230.",
        "Ring (206) 555-1212.",
        "C'mon, it is happy hour by the Christmas tree.",
    ],
)
def test_a_text_with_no_time_has_no_window(text):
    answer = check(text, None, None)
    assert (answer.times, answer.grain) == ([], None)


@pytest.mark.parametrize(
    ("language", "text", "begin", "end"),
    [
        ("it", "Sconti dal 5 al 9 aprile", "04-05", "04-10"),
        ("it", "Ci vediamo domani alle 15:30", "03-13T15:30", "03-13T15:30"),
        ("it", "Valido fino a Ferragosto", None, "08-16"),
        ("es", "Rebajas hasta el 4/5", None, "05-05"),
        ("es", "mañana por la mañana", "03-13T06:00", "03-13T12:00"),
        ("es", "Llegó hace tres días", "03-09", "03-10"),
        ("fr", "Soldes du 5 au 9 avril", "04-05", "04-10"),
        ("fr", "mardi prochain à 18h30", "03-18T18:30", "03-18T18:30"),
        ("fr", "Valable jusqu'au 1er mai", None, "05-02"),
        ("de", "Gültig vom 5. bis 9. April", "04-05", "04-10"),
        ("de", "übermorgen um halb acht abends", "03-14T19:30", "03-14T19:30"),
        ("de", "am 4.5. ab 14 Uhr", "05-04T14:00", None),
    ],
)
def test_other_languages_are_recognised_and_read(language, text, begin, end):
    assert check(text, begin, end).language == language
