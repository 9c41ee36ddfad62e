"""The examples of Praveen Kumar Bodigutla's "abstract time parser"."""

from datetime import UTC, datetime

import pytest

from hermes_nlp.times import when

MONDAY = datetime(2016, 2, 8, 9, tzinfo=UTC)


def at(month, day, hour=0):
    return datetime(2016, month, day, hour, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "labels", "begin", "end", "vague"),
    [
        (
            "Offer expires in 7 days. Exclusions apply. Discount taken at checkout. See disclaimer for details",
            "7_TDPN days_TDSS",
            *(None, at(2, 16), False),
        ),
        (
            "Preferred Customer Private Sale — Thursday Feb. 11 at 2 pm — To redeem use code TODAY at checkout.",
            "Thursday_ETPDS Feb._ETPMS 11_ETPDN 2_ETPHN pm_ETPAP",
            *(None, at(2, 11, 14), False),
        ),
        ("Limited Time Sale Events Powered by HauteLook", "Limited_TDPS Time_TDSS", None, at(2, 10), True),
        (
            "Valid from 10th October to 15th November",
            "10_BTPDN October_BTPMS 15_ETPDN November_ETPMS",
            *(at(10, 10), at(11, 16), False),
        ),
        (
            "This promotion expires in 10 days offer valid only till 20 th November but for our preferred customer "
            "the offer is valid till end of November",
            "10_TDPN days_TDSS 20_ETPDN November_ETPMS November_ETPMS",
            *(None, at(2, 19), False),
        ),
        ("2 day sale", "2_TDPN day_TDSS", None, at(2, 10), False),
        ("In 7 weeks", "7_TDPN weeks_TDSS", at(3, 28), at(3, 29), False),
        ("Nine hours", "Nine_TDPS hours_TDSS", None, at(2, 8, 18), False),
        ("few hours", "few_TDPS hours_TDSS", None, at(2, 8, 12), True),
        ("time is running out", "time_TDPS is_TDPS running_TDPS out_TDSS", None, at(2, 9), True),
        ("father’s day", "father’s_TDPS day_TDSS", at(6, 19), at(6, 20), False),
        ("memorial day", "memorial_TDPS day_TDSS", at(5, 30), at(5, 31), False),
    ],
)
def test_labels_and_window(text, labels, begin, end, vague):
    answer = when(text, MONDAY)
    assert " ".join(f"{word.text}_{word.label}" for word in answer.labels) == labels
    assert (answer.begin, answer.end, answer.vague) == (begin, end, vague)
