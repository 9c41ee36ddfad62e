"""The fields that each labelled word fills in: of a date or a clock time, or of a unit with its count."""

from collections.abc import Callable
from datetime import UTC, timedelta, timezone
from typing import NamedTuple
from zoneinfo import ZoneInfo

from msgspec import Struct

from hermes_nlp.times import forms
from hermes_nlp.times.lexicon import Senses
from hermes_nlp.times.translation.expression import FEW, SOME, Slots, Word
from hermes_nlp.times.translation.periods import CLOCK_UNITS, SECONDS

DOTTED = (forms.DOTTED_DATE, forms.DOTTED_SHORT, forms.DOT_CLOSED, forms.DOT_DAY, forms.DOT_EITHER)
WITH_MINUTES = (forms.CLOCK, forms.DOT_CLOCK, forms.DOT_EITHER, forms.DOT_CLOSED)
_FIRST_YEAR_OF_LAST_CENTURY = 40  # So '39 is 2039, and '40 is 1940.


class Habits(NamedTuple):
    """How the writer's language and country put things."""

    country: str
    day_first: bool
    twelve_hours: bool
    half_is_before: bool
    marks_hours: bool
    sides_by_label: bool
    """Whether a B label makes a begin by itself. A user's model may have learnt cues that no lexicon lists."""


def full_year(year: int) -> int:
    return year if year >= 100 else year + (1900 if year >= _FIRST_YEAR_OF_LAST_CENTURY else 2000)


def _year(word: Word, habits: Habits) -> Slots:
    if word.form == forms.DECADE and 100 <= word.a <= 1000:
        return {}  # "100s of styles".
    if word.form == forms.DECADE:
        return {"decade": word.a if word.a >= 100 else word.a + (1900 if word.a > 20 else 2000)}
    if "decade" in word.senses:
        return {"decade": word.senses["decade"]}
    return {"year": full_year(word.number)} if word.number > 0 or word.width else {}


def _month(word: Word, habits: Habits) -> Slots:
    if word.form == forms.MONTH_YEAR:
        return {"year": max(word.a, word.b), "month": min(word.a, word.b)}
    month = word.senses.get("month", word.number)
    return {"month": month} if 1 <= month <= 12 else {}


def _named_day(word: Word, habits: Habits) -> Slots:
    senses = word.senses
    if "weekday" in senses:
        return {"weekday": senses["weekday"]}
    if "weekdays" in senses:
        return {"weekday": senses["weekdays"], "every": True}
    if "day" in senses:
        return {"days": senses["day"]}
    for kind, slot in (("day_part", "days"), ("weekday_part", "weekday")):
        if kind in senses:
            number, part = senses[kind].split()
            return {slot: int(number), "part": part}
    return {}


def _numbered_day(word: Word, habits: Habits) -> Slots:
    if word.form == forms.MONTH_YEAR:
        return _month(word, habits)
    if not word.width or word.b < 0:
        return {"day": word.number} if 1 <= word.number <= 31 else {}
    slots: Slots = {}
    if word.a >= 1000:
        slots["year"], month, day = word.a, word.b, word.c
    else:
        day, month = (word.a, word.b) if habits.day_first or word.form in DOTTED else (word.b, word.a)
        if word.form in (forms.DATE, forms.DOTTED_DATE, forms.DOTTED_SHORT):
            slots["year"] = full_year(word.c)
    slots["loose"] = "year" not in slots and habits.twelve_hours  # In English prose it is more often a number.
    slots["odd"] = month > 12 and "year" not in slots
    slots["month"], slots["day"] = (month, day) if month <= 12 else (day, month)
    return slots


def _named_hour(word: Word, habits: Habits) -> Slots:
    return {"hour": word.senses["hour"]} if "hour" in word.senses else _hour(word, habits)


def _hour(word: Word, habits: Habits) -> Slots:
    slots: Slots = {"hour": word.number}
    if word.form in WITH_MINUTES:
        slots["minute"] = word.b
        if word.form == forms.CLOCK and word.c >= 0:
            slots["second"] = word.c
    elif word.width > 2:
        slots["hour"], slots["minute"] = divmod(word.a, 100)
    if slots["hour"] > 24 or slots.get("minute", 0) > 59 or not (word.width or word.number):
        return {}
    is_padded = slots["hour"] < 10 and word.width in (2, 4)
    is_24_hour = is_padded or "second" in slots or ("minute" in slots and not habits.twelve_hours)
    if 1 <= slots["hour"] <= 12 and not is_24_hour:
        slots["meridiem"] = "either"
    return slots


def _minutes(word: Word, habits: Habits) -> Slots:
    minutes = word.senses.get("fraction", word.number)
    return {"minute": minutes} if 0 < minutes < 60 else {}


def _meridiem(word: Word, habits: Habits) -> Slots:
    meridiem = word.senses.get("meridiem")
    return {"meridiem": meridiem} if meridiem in ("am", "pm") else {}


def _zone(word: Word, habits: Habits) -> Slots:
    if word.form == forms.OFFSET:
        return {"zone": timezone(timedelta(minutes=word.a))}
    name = word.senses.get("zone")
    return {"zone": UTC if name == "UTC" else ZoneInfo(name)} if name else {}


def _season(word: Word, habits: Habits) -> Slots:
    if "half_year" in word.senses:
        return {"nth": (word.senses["half_year"], "half")}
    if "quarter" in word.senses:
        return {"nth": (word.senses["quarter"], "quarter")}
    return {"season": word.senses["season"]} if "season" in word.senses else {}


def _sense(kind: str) -> Callable[[Word, Habits], Slots]:
    return lambda word, habits: {kind: word.senses[kind]} if kind in word.senses else {}


POINT_RULES: dict[str, Callable[[Word, Habits], Slots]] = {
    "TPYN": _year,
    "TPMS": _month,
    "TPMN": _month,
    "TPDS": _named_day,
    "TPDN": _numbered_day,
    "TPHS": _named_hour,
    "TPHN": _hour,
    "TPmN": _minutes,
    "TPAP": _meridiem,
    "TPZ": _zone,
    "TPPS": _sense("part"),
    "TPSS": _season,
    "TPRS": _sense("reference"),
}


class Neighbours(Struct, gc=False):
    """The senses of the small words beside a labelled one."""

    links: Senses
    """All of those since the labelled word before."""
    modifiers: Senses
    """Those that stand right before it, such as "the end of next"."""
    after: Senses
    contained: bool
    """Whether "of" and another time follow, as in "the last week of May"."""


def count_of(word: Word) -> float | None:
    senses = word.senses
    if "number" in senses:
        return float(senses["number"])
    if "fraction" in senses:
        return float(senses["fraction"] / 60)
    if "one" in senses or "few" in senses:
        return 1.0 if "one" in senses else FEW
    if max(word.a, word.b) >= forms.HUGE:
        return SOME
    if word.form == forms.FRACTION:
        return word.a / word.b
    if word.form == forms.LARGE and word.b >= 0:
        return word.a * 1000.0 + word.b
    if word.width and (0 < word.c < 4 or word.form == forms.DECIMAL):
        return word.a + word.b / 10.0**word.c
    return float(word.a) if word.a > 0 else None


def unit_slots(word: Word, count: float | None, ordinal: int | None, around: Neighbours) -> Slots:
    senses, modifiers = word.senses, around.modifiers
    unit = senses.get("unit") or senses["units"]
    if count is None and "plural" in senses:  # Only counted nights are a length.
        return {}
    if count is None and "unit" not in senses:
        count = SOME
    if count is None and "?" in senses and unit != "period":
        return {}
    if unit == "fortnight":
        unit, count = "week", 2 * count if count and count > 0 else count or 2
    if unit in ("period", "half") and (count or "every" in modifiers):
        return {}
    is_offset = "offset" in around.after and "step" not in modifiers
    if count is None and ordinal is None and (is_offset or "rolling" in modifiers):
        count = 1
    if "every" in modifiers or (count == SOME and unit in ("weekend", "workweek")):
        count = count if count and count > 0 else modifiers.get("every", 1)
        return {"mode": "length", "unit": unit, "count": count, "every": True}
    if count == 1 and unit == "weekend":
        count = None
    if count is None and (counted := _ordinal_slots(unit, ordinal, around)):
        return counted
    if count in (None, SOME, FEW) and (days := _days_left(unit, count, around)):
        return {"vague": days}
    if shifted := _shifted(unit, count, around):
        return shifted
    if count is None and (period := _period(unit, around)):
        return period
    return _length(unit, count, around) if unit not in ("period", "half") else {}


def ordinal_of(ordinal: int | None, around: Neighbours) -> int | None:
    """The place in "the third week", "the last Friday of May" or "the third last day of May"."""
    if around.contained and around.modifiers.get("step", around.after.get("step_after")) == -1:
        return -(ordinal or 1)
    return ordinal


def _ordinal_slots(unit: str, ordinal: int | None, around: Neighbours) -> Slots:
    place = ordinal_of(ordinal, around) if unit != "year" else ordinal
    if place is None:
        return {}
    if unit == "century":
        return {"century": place - 1} if place > 0 else {}
    if unit == "quarter" or (around.contained and unit in ("half", "month", "week", "weekend", "day")):
        return {"nth": (place, unit)}
    return {"mode": "length", "unit": unit, "count": 1, "loose": True} if unit not in ("half", "period") else {}


def _days_left(unit: str, count: float | None, around: Neighbours) -> int:
    """The days to guess for "last day!", "final hours" or "days left", and 0 for anything else."""
    is_last = "final" in around.modifiers and "the" not in around.modifiers and (count or unit == "day")
    if unit in ("hour", "day") and (is_last or (count and "lasting" in around.after)):
        return 2 if unit == "day" and count else 1
    return 0


def _shifted(unit: str, count: float | None, around: Neighbours) -> Slots:
    after = around.after
    is_beside = count is None and "the" in around.modifiers and "step" not in around.modifiers  # The day after.
    if "ago" in after or ("ago_before" in around.links and count is not None) or (is_beside and "before" in after):
        direction = -1
    elif "later" in after or (is_beside and "after" in after):
        direction = 1
    else:
        return {}
    if count in (SOME, FEW) and "anchored" in after:
        return {"mode": "length", "unit": unit, "count": SOME}
    if count in (SOME, FEW) or unit in ("period", "half"):
        return {"reference": "PAST_REF" if direction < 0 else "FUTURE_REF"}
    slots = {"mode": "shift", "unit": unit, "count": count or 1, "direction": direction}
    return slots | {"anchored": is_beside or "anchored" in after}


def _period(unit: str, around: Neighbours) -> Slots:
    modifiers = around.modifiers
    step = modifiers.get("step", around.after.get("step_after"))
    slots: Slots = {"mode": "period", "unit": unit, "count": 1}
    if step is not None:
        if step and (unit in CLOCK_UNITS or (unit == "decade" and "the" in modifiers)):
            return {"mode": "span", "unit": unit, "count": 1, "direction": -1 if step == -1 else 1}
        anchored = ("anchored" in modifiers and "edge" not in modifiers) or "anchored" in around.after
        anchored = anchored or (unit == "day" and step != 0)
        return slots | {"direction": 1 if step == "coming" else step, "anchored": anchored}
    if "same" in modifiers:
        return slots | {"anchored": True}
    if unit in ("week", "weekend") and around.contained and "of" in around.after and "edge" not in modifiers:
        return {"whole": unit}
    if unit == "year" and "ended" in around.after:
        return {"mode": "length", "unit": unit, "count": 1}
    if unit in ("quarter", "period"):
        return slots | {"anchored": True, "loose": "the" not in modifiers}
    if unit == "day" and "the" in modifiers and ("edge" not in modifiers or "in" in around.links):
        return slots | {"anchored": True, "loose": "possessive" in modifiers}
    is_whole = "on" in around.links and unit in ("week", "month", "year")  # All week.
    is_definite = "the" in modifiers and unit not in CLOCK_UNITS and unit != "half"
    return slots if is_whole or is_definite or "edge" in modifiers or unit == "weekend" else {}


def _length(unit: str, count: float | None, around: Neighbours) -> Slots:
    links = around.links
    slots: Slots = {"mode": "length", "unit": unit, "count": count or 1, "loose": count is None}
    step = around.modifiers.get("step", around.after.get("step_after"))
    if count is None:
        return slots
    if step or "within" in links:
        is_final = "final" in links and "the" not in links  # "Final 2 days!"
        return slots | {"mode": "span", "direction": -1 if step == -1 else 1, "lasting": is_final}
    if "in" in links and "the" not in links:
        return slots | {"mode": "ahead", "direction": 1}
    is_lasting = "lasting" in around.after or "only" in around.after or "only" in links or "for" in links
    return slots | {"lasting": is_lasting}


def add_lengths(first: Slots, second: Slots) -> Slots:
    """Join "two hours" and "ten minutes". Empty if they cannot be counted in one unit."""
    sizes = SECONDS if first["unit"] in SECONDS else {"year": 12, "month": 1}
    if not {first["unit"], second["unit"]} <= sizes.keys() or min(first["count"], second["count"]) < 0:
        return {}
    ratio = sizes[first["unit"]] / sizes[second["unit"]]
    if ratio <= 1 or second["mode"] not in ("length", "shift") or first["mode"] == "shift":
        return {}
    count = first["count"] * ratio + second["count"]
    leader = second if second["mode"] == "shift" else first
    return leader | {"first": first["first"], "stop": second["stop"], "unit": second["unit"], "count": count}
