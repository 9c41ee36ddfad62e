from datetime import datetime

import pytest

from hermes.messages import CleanDocument, Quote
from hermes_nlp.pipeline import Pipeline
from hermes_nlp.times import when

WEDNESDAY = datetime.fromisoformat("2025-03-12T10:00+01:00")
REPORT = "The harbour board of Port Ansel said the tide was high and the quay was closed. "


@pytest.fixture
def analyse(settings):
    pipeline = Pipeline(settings, ["times"])

    def call(text, language="en", **fields):
        document = CleanDocument(
            id="a", collection="public", kind="article", text=text, language=language, fetched=WEDNESDAY, **fields
        )
        return pipeline.analyse(document)

    return call


def found(document):
    return [(document.text[time.start : time.end], time.type, time.value) for time in document.times]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("It met on Monday.", [("Monday", "DATE", "2025-03-10")]),
        ("It will meet on Monday.", [("Monday", "DATE", "2025-03-17")]),
        ("It met in November.", [("November", "DATE", "2024-11")]),
        ("It met last week.", [("last week", "DATE", "2025-W10")]),
        ("It met Tuesday night.", [("Tuesday night", "TIME", "2025-03-11TNI")]),
        ("It met at 14:30 UTC on March 3.", [("14:30 UTC on March 3", "TIME", "2025-03-03T14:30Z")]),
        ("It was built in the 1970s.", [("the 1970s", "DATE", "197")]),
        ("It was built in the 19th century.", [("the 19th century", "DATE", "18")]),
        ("It was built in nineteen eighty-four.", [("nineteen eighty-four", "DATE", "1984")]),
        ("It flooded last summer.", [("last summer", "DATE", "2024-SU")]),
        ("It flooded two years ago.", [("two years ago", "DATE", "2023")]),
        ("It lost money in fiscal 2023.", [("fiscal 2023", "DATE", "2023")]),
        ("Tolls rose in last year's third quarter.", [("last year's third quarter", "DATE", "2024-Q3")]),
        (
            "Tolls rose in the fourth quarter from a year earlier.",
            [("the fourth quarter", "DATE", "2024-Q4"), ("a year earlier", "DATE", "2023-Q4")],
        ),
        (
            "It shut on May 4, 1998 and opened two days later.",
            [("May 4, 1998", "DATE", "1998-05-04"), ("two days later", "DATE", "1998-05-06")],
        ),
        ("The work took two and a half hours.", [("two and a half hours", "DURATION", "PT2H30M")]),
        ("The work took several weeks.", [("several weeks", "DURATION", "PXW")]),
        ("It meets every Friday.", [("every Friday", "SET", "XXXX-WXX-5")]),
        ("It is now dry.", [("now", "DATE", "PRESENT_REF")]),
        ("It was a long day for every period of the crew.", []),
    ],
)
def test_values_in_a_report(analyse, sentence, expected):
    assert found(analyse(REPORT + sentence).document) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("It met last fall.", [("last fall", "2024-FA")]),
        ("It met six weeks ago.", [("six weeks ago", "2025-W05")]),
        ("It met in the week of March 3.", [("the week of March 3", "2025-W10")]),
        ("The ferry made a trial flight Monday.", [("Monday", "2025-03-10")]),
        ("The vote was postponed until Monday.", [("Monday", "2025-03-17")]),
        ("It will shut in the fourth quarter.", [("the fourth quarter", "2025-Q4")]),
        ("It will report on the fourth quarter of 2024.", [("the fourth quarter of 2024", "2024-Q4")]),
        ("It shut under plans announced in January.", [("January", "2025-01")]),
        ("He was fined last year in the June 2022 case.", [("last year", "2024"), ("June 2022", "2022-06")]),
        ("Tolls rose in H1 2024 and in FY23.", [("H1 2024", "2024-H1"), ("FY23", "2023")]),
        ("It was the wettest since 1999-00.", [("1999", "1999"), ("00", "2000")]),
        ("The work took 2 1/2 years.", [("2 1/2 years", "P2Y6M")]),
        ("The wall stood for two thousand years.", [("two thousand years", "P2000Y")]),
        ("It meets every other week.", [("every other week", "P2W")]),
        ("It meets twice a week.", [("twice a week", "P1W")]),
        ("It meets on Tuesday nights.", [("Tuesday nights", "XXXX-WXX-2TNI")]),
        ("It meets on the first Monday of every month.", [("the first Monday of every month", "P1M")]),
        (
            "Tolls for the quarter ended Sept. 30 rose from a year earlier.",
            [("the quarter", "2024-Q3"), ("Sept. 30", "2024-09-30"), ("a year earlier", "2023-Q3")],
        ),
        (
            "Tolls rose in the third quarter. For nine months they fell from a year ago.",
            [("the third quarter", "2024-Q3"), ("nine months", "P9M"), ("a year ago", "2024")],
        ),
        (
            "It flooded on Monday and dried later in the day.",
            [("Monday", "2025-03-10"), ("later in the day", "2025-03-10")],
        ),
        ("It shut in 1998 and opened two years later in Port Ansel.", [("1998", "1998"), ("two years later", "2000")]),
        ("It met last May, and again late in 2024.", [("last May", "2024-05"), ("late in 2024", "2024")]),
        ("Tolls stood at 2.46 billion, or at 6.45 percent quarter on quarter.", []),
        ("On Monday, two of the crew left.", [("Monday", "2025-03-10")]),
        ("The pilot, in her late 40s, made a last-minute turn.", []),
        ("Shares in Sun rose, and may fall.", []),
    ],
)
def test_spans_and_values_in_a_report(analyse, sentence, expected):
    assert [(span, value) for span, _, value in found(analyse(REPORT + sentence).document)] == expected


def test_a_history_keeps_its_year_past_a_mention_of_the_present(analyse):
    years = " ".join(f"The quay flooded in {year}." for year in range(1901, 1913))
    text = years + " A plaque was put up this year. The wall would be rebuilt by October 4, and it fell in February."
    assert [time.value for time in analyse(text).document.times[-3:]] == ["2025", "1912-10-04", "1913-02"]


@pytest.mark.parametrize(
    ("language", "text", "span", "value"),
    [
        ("fr", "Le phare a fermé il y a trois ans", "il y a trois ans", "2022"),
        ("fr", "Le phare a fermé dans les années 80", "années 80", "198"),
        ("it", "Il faro ha chiuso negli anni '70", "anni '70", "197"),
    ],
)
def test_spans_and_values_in_other_languages(analyse, language, text, span, value):
    ((words, _, given),) = found(analyse(text, language).document)
    assert (words.removeprefix("les "), given) == (span, value)


def test_an_interval_is_in_the_documents_offset(analyse):
    (time,) = analyse(REPORT + "It met yesterday.").document.times
    assert (time.begin.isoformat(), time.until.isoformat()) == (
        "2025-03-11T00:00:00+01:00",
        "2025-03-12T00:00:00+01:00",
    )


def test_the_published_time_is_the_reference(analyse):
    document = analyse("See you tomorrow", published=datetime.fromisoformat("2020-02-28T12:00Z")).document
    assert found(document) == [("tomorrow", "DATE", "2020-02-29")]


def test_a_title_gives_validity_but_no_offsets(analyse):
    analysis = analyse("Lanterns since 1990.", title="Sale ends Friday")
    assert found(analysis.document) == [("1990", "DATE", "1990")]
    assert analysis.document.validity.end.isoformat() == "2025-03-15T00:00:00+01:00"
    assert [analysis.tokens.words(*span) for span in analysis.time_tokens] == ["1990"]


def test_a_long_report_has_no_validity(analyse):
    document = analyse(REPORT * 12 + "The budget runs from March 1 until June 30, when the deal expires.").document
    assert len(document.times) == 2
    assert document.validity is None


def test_a_brief_article_has_no_validity_but_the_same_words_alone_do(analyse):
    text = REPORT + "It will meet on June 30."
    assert analyse(text, title="Quay closed").document.validity is None
    assert analyse(text).document.validity.begin.isoformat() == "2025-06-30T00:00:00+01:00"


def test_a_length_in_the_past_gives_no_validity(analyse):
    assert analyse("The mill stood idle for six years.").document.validity is None


def test_a_long_text_has_the_validity_that_it_states(analyse):
    document = analyse(REPORT * 12 + "Old permits are valid until June 30.").document
    assert document.validity.end.isoformat() == "2025-07-01T00:00:00+01:00"


def test_a_quote_counts_from_its_own_date(analyse):
    text = "Let us meet tomorrow.\n\n> Can you come tomorrow?\n\nOr else on Friday."
    quote = Quote(text.index(">"), text.index("Or"), datetime.fromisoformat("2025-01-05T09:00Z"))
    values = [time.value for time in analyse(text, quotes=[quote]).document.times]
    assert values == ["2025-03-13", "2025-01-06", "2025-03-14"]


def test_an_undated_quote_keeps_only_absolute_intervals(analyse):
    text = "> Come tomorrow at 5pm. The lease began on May 4, 2019. It is renewed on June 2. Last chance!"
    document = analyse(text, quotes=[Quote(0, len(text))]).document
    assert [(time.value, time.begin is not None) for time in document.times] == [
        ("XXXX-XX-XXT17:00", False),
        ("2019-05-04", True),
        ("XXXX-06-02", False),
    ]


def test_an_unsupported_language_gets_nothing(analyse):
    document = analyse("Spotkanie odbędzie się 2025-04-03 w ratuszu.", language="pl").document
    assert (document.times, document.validity, document.skipped) == ([], None, ["times"])


@pytest.mark.parametrize("detected", [None, "en", "fr", "da"])
def test_a_few_words_are_read_as_when_reads_them_whatever_was_detected(analyse, detected):
    text = "morgen um 7 Uhr"
    assert analyse(text, language=detected).document.times == when(text, WEDNESDAY).times != []
