"""Join the atoms of a labelled phrase into expressions, and find which of them begin or end something."""

from datetime import UTC
from itertools import pairwise

from hermes_nlp.times import forms
from hermes_nlp.times.lexicon import Senses
from hermes_nlp.times.translation.atoms import CLOCK_TAILS, DEPENDANTS, Atom, read_atoms
from hermes_nlp.times.translation.expression import SOME, Expression, Slots, Word
from hermes_nlp.times.translation.slots import DOTTED, Habits, add_lengths

_SIDES = ("before", "after", "until", "begin")
_FINE_FIELDS = frozenset({"day", "days", "weekday", "hour", "part"})

_CUES = frozenset({"from", "begin", "after", "until", "before", "between"})

# What each field settles. Two atoms that settle the same thing are two times.
_YEAR, _MONTH, _DAY, _WEEKDAY, _NEAR_DAY, _PART, _HOUR = (1 << n for n in range(7))
_ONE_DAY = _DAY | _WEEKDAY | _NEAR_DAY
_DATE = _YEAR | _MONTH | _ONE_DAY
_ALL = _DATE | _PART | _HOUR
_SETTLED_BY_FIELD = {
    "year": _YEAR,
    "month": _MONTH,
    "day": _DAY,
    "weekday": _WEEKDAY,
    "days": _NEAR_DAY,
    "part": _PART,
    "hour": _HOUR,
    "season": _ALL - _YEAR,
    "holiday": _MONTH | _DAY,
} | dict.fromkeys(("century", "decade", "reference", "vague"), _ALL)
_SETTLED_BY_UNIT = {"year": _YEAR, "month": _YEAR | _MONTH, "week": _DATE - _WEEKDAY, "day": _DATE - _WEEKDAY}
_SEPARATORS = frozenset({"before", "after", "until", "begin", "from", "between", "to", "and", "or"})


def parse(words: list[Word], habits: Habits) -> tuple[Expression, ...]:
    atoms = read_atoms(words, habits)
    if len(atoms) == 1 and atoms[0].stands_alone:  # Most phrases are no more than this.
        return (_expression(atoms, None, habits),)
    expressions: list[Expression] = []
    for members in group(fold(atoms, habits)):
        expressions.append(_expression(members, expressions[-1] if expressions else None, habits))
    return tuple(expressions)


def _expression(members: list[Atom], previous: Expression | None, habits: Habits) -> Expression:
    slots = _merged(members) if len(members) > 1 else members[0].slots
    links, after = members[0].links, members[-1].after
    side = "" if "ago_before" in links and slots.get("mode") == "shift" else _side(links)
    for atom in members[1:]:
        if "hour" in atom.slots and slots.get("mode") != "offset":
            side = _side(atom.links) or side
    if "onwards" in after or (habits.sides_by_label and members[0].begins and not side):
        side = "begin"
    slots["side"] = side
    is_channel = "lasting" in after and "days" not in slots  # "May 3 online only" says where, and not when.
    slots["exact"] = "on" in links or "only" in links or ("only" in after and not is_channel)
    if previous:
        slots["link"] = _link(previous, slots, links)
    return Expression(**slots)


def _merged(members: list[Atom]) -> Slots:
    slots = dict(members[0].slots)
    for before, atom in pairwise(members):
        if direction := offset_direction(before.slots, atom):
            slots |= {"mode": "shift" if "reference" in atom.slots else "offset", "direction": direction}
        elif is_same_quarter(before.slots, atom.slots):
            yearly = atom.slots if "year" in atom.slots or atom.slots["unit"] == "year" else before.slots
            slots = yearly | {"anchored": True, "step": "same"}
            continue
        if "reference" not in atom.slots:
            slots |= atom.slots
    slots |= {"first": members[0].slots["first"], "stop": members[-1].slots["stop"], "loose": False}
    if slots.get("mode") == "ahead":
        slots["mode"] = "shift"
    if "weekday" in slots and "day" in slots:
        slots.pop("step", None)
    if slots.get("meridiem") == "either" and "minute" in slots and members[0].form in DOTTED:
        slots["meridiem"] = None  # Who writes the date with dots counts 24 hours.
    return slots


def _side(links: Senses) -> str:
    for side in _SIDES:
        if side in links:
            return side
    return "from" if ("between" in links and "in" not in links) or ("from" in links and "of" not in links) else ""


def _link(previous: Expression, slots: Slots, links: Senses) -> str:
    is_length = previous.mode in ("length", "span") or slots.get("mode") in ("length", "span")
    if "ended" in links and previous.unit == "quarter" and previous.mode == "period":
        return "ended"
    if is_length or "ended" in links or previous.vague or previous.side in ("until", "before"):
        return ""
    is_coarser = _FINE_FIELDS.isdisjoint(slots)
    if "to" in links and is_coarser and previous.weekday is not None and "month" in slots and not previous.side:
        return ""  # "A change on Friday to May's figure".
    if "to" in links or "until" in links or ("slash" in links and previous.year):
        return "to"
    if "dash" in links and "begin" not in links:
        # A dash also sets off a heading, as in "March 15 - March Madness".
        return "" if is_coarser and (previous.day or previous.days is not None) else "to"
    if "and" in links:
        return "to" if previous.side == "from" else "and"
    return "to" if not links and ("hour" in slots if previous.hour else previous.day and "day" in slots) else ""


def fold(atoms: list[Atom], habits: Habits) -> list[Atom]:
    """Fold atoms that cannot stand alone into their neighbours, and drop numbers that the tagger took too far."""
    folded: list[Atom] = []
    for atom in atoms:
        if not (folded and (_fold_clock(folded[-1], atom, habits) or _fold_unit(folded[-1], atom))):
            folded.append(atom)
    if all(atom.stands_alone for atom in folded):
        return folded
    has_hour = any("hour" in atom.slots for atom in folded)
    folded = [atom for atom in folded if atom.role not in DEPENDANTS or (atom.role == "TPZ" and has_hour)]
    for atom, following in pairwise(folded):
        _read_as_day(atom, following)
    if habits.marks_hours and _has_only_counts(folded):
        folded = [atom for atom in folded if "hour" not in atom.slots]
    kept = [atom for at, atom in enumerate(folded) if not (atom.is_bare and _is_stray(folded, at))]
    if all(atom.is_bare for atom in kept):
        for atom in kept:
            atom.slots["loose"] = True
    return kept


def _fold_clock(last: Atom, atom: Atom, habits: Habits) -> bool:
    slots = atom.slots
    if atom.role in CLOCK_TAILS and "hour" in last.slots:
        if "minute" in slots and "minus" in atom.links:
            slots["minute"] *= -1
        if slots.get("zone") is UTC and "minute" in last.slots and last.slots.get("meridiem") == "either":
            slots["meridiem"] = None  # Who writes UTC counts 24 hours.
        if atom.role == "TPmN" and not (atom.links or last.is_bare or habits.twelve_hours):
            slots["meridiem"] = None  # "5 h 25" counts 24 hours, as 5:25 does.
        is_weak = slots.pop("loose", False) or atom.role == "TPZ" or (atom.role == "TPmN" and not atom.links)
        last.is_bare &= is_weak
    elif "hour" in slots and last.role == "TPmN":  # A quarter to three.
        is_before = bool(atom.links.keys() & {"to", "before", "until"}) or (habits.half_is_before and not atom.links)
        slots["minute"] = last.slots.get("minute", 0) * (-1 if is_before else 1)
        last.role, last.is_bare = atom.role, False
    elif atom.role == "TPHS" and last.slots.get("hour") == 12 and not atom.links:  # 12 noon.
        slots["meridiem"], last.is_bare = None, False
    else:
        return False
    last.slots |= slots | {"first": last.slots["first"]}
    last.after = atom.after
    return True


def _fold_unit(last: Atom, atom: Atom) -> bool:
    unit, slots = last.slots.get("unit"), atom.slots
    if unit is None:
        return False
    if "unit" in slots:  # Two hours and ten minutes.
        slots = add_lengths(last.slots, slots) if atom.links.keys() <= {"and", "number_joiner"} else {}
    elif unit == "year" and last.slots["count"] == SOME and slots.get("year", 1) % 10 == 0 and "of" not in atom.links:
        slots = {"decade": slots["year"], "stop": slots["stop"]}  # Les années 80.
    elif last.slots.get("direction") or last.slots["count"] != 1 or "edge" in last.slots:
        return False
    elif unit == "week" and atom.is_bare and "day" in slots and not atom.links:  # Week 27.
        slots = {"nth": (slots["day"], "week"), "stop": slots["stop"]}
    elif unit != {"TPWN": "week", "TPYN": "year", "TPDN": "day"}.get(atom.role) or atom.links.keys() - {"of", "from"}:
        return False
    if slots:
        last.is_bare = atom.is_bare and unit == "day"
        last.slots, last.after = slots | {"first": last.slots["first"]}, atom.after
    return bool(slots)


def _read_as_day(atom: Atom, following: Atom) -> None:
    """The tagger takes the first number in "between the 3 and the 5 January" for an hour."""
    is_plain_hour = atom.is_bare and atom.slots.get("hour") and "minute" not in atom.slots
    is_paired = following.is_bare and "day" in following.slots and following.links.keys() & {"and", "to", "until"}
    if is_plain_hour and is_paired and "the" in atom.links and "before_hour" not in atom.links:
        atom.role = "TPDN"
        atom.slots = {"day": atom.slots["hour"], "first": atom.slots["first"], "stop": atom.slots["stop"]}


def _has_only_counts(atoms: list[Atom]) -> bool:
    """Whether nothing shows the numbers to be hours: "ganó el domingo por 3 a 1", but not "el lunes de 9 a 14"."""
    hours = [atom for atom in atoms if "hour" in atom.slots]
    if not hours or any("part" in atom.slots for atom in atoms):
        return False
    if any(not atom.is_bare or "minute" in atom.slots or "before_hour" in atom.links for atom in hours):
        return False
    return len(hours) == len(atoms) or _CUES.isdisjoint(hours[0].links)


def _is_stray(atoms: list[Atom], at: int) -> bool:
    """Whether a plain number has too little around it to be an hour, a day or a year."""
    atom = atoms[at]
    beside = {field for other in atoms[max(at - 2, 0) : at + 3] if other is not atom for field in other.slots}
    if "year" in atom.slots:
        return "month" not in beside and "fiscal" not in atom.links
    if "month" in atom.slots:
        return "day" not in beside
    if "hour" in atom.slots:
        is_marked = "minute" in atom.slots or not _CUES.isdisjoint(atom.links)
        is_on_day = is_marked and beside & {"day", "days", "weekday"}
        return not ("at" in atom.links or beside & {"hour", "part"} or is_on_day)
    follows_month = at > 0 and "month" in atoms[at - 1].slots
    if not follows_month and any("month" in other.slots and "on" in other.links for other in atoms[at + 1 : at + 2]):
        return True  # "A table for 2 on May 18".
    is_spelled = atom.form >= len(forms.FORMS)
    is_ordinal = {"on", "the"} <= atom.links.keys() if is_spelled else atom.form == forms.NTH and (atom.links or beside)
    if is_spelled and atom.links and atom.links.keys() - {"comma", "on"} != {"the"}:
        beside -= {"weekday", "direction"}  # "On Monday, two men left".
    return not (is_ordinal or beside & {"month", "weekday", "direction"} or ("day" in beside and atom.links))


def group(atoms: list[Atom]) -> list[list[Atom]]:
    """Decide which atoms name one time together: "Friday", "May", "3" and "5pm" do, and two weekdays do not."""
    groups: list[list[Atom]] = []
    for at, atom in enumerate(atoms):
        following = atoms[at + 1] if at + 1 < len(atoms) else None
        if groups and _continues(groups[-1], atom, following):
            groups[-1].append(atom)
        else:
            groups.append([atom])
    return [part for found in groups for part in ([found] if _is_whole(found) else [[atom] for atom in found])]


def offset_direction(length: Slots, atom: Atom) -> int:
    """1 for "two days after" the atom, -1 for "two days before", and 0 if the length is not counted from it."""
    if length.get("mode") not in ("length", "ahead", "span") or length["count"] <= 0 or length.get("every"):
        return 0
    slots, links = atom.slots, atom.links
    is_past_or_future = slots.get("reference", "PRESENT_REF") != "PRESENT_REF"
    if "mode" in slots or "vague" in slots or "comma" in links or is_past_or_future:
        return 0
    if "before" in links or ("to" in links and length["unit"] == "minute" and "hour" in slots):
        return -1
    if "from" in links and "of" not in links and "hour" not in slots and not length.get("lasting"):
        return 1
    if "on" in links and "weekday" in slots and (length["count"], length["unit"]) == (1, "week"):  # A week on Friday.
        return int(length["mode"] == "length" and not (length.get("lasting") or length.get("loose")))
    is_from_today = "begin" in links and ("days" in slots or "reference" in slots) and not length.get("lasting")
    return int("after" in links or "plus" in links or is_from_today)


def is_same_quarter(first: Slots, second: Slots) -> bool:
    """Whether two atoms are like those of "the year-ago quarter" or "the same period last year"."""
    return ("mode" in first or "mode" in second) and any(
        one.get("mode") == "period" and one["unit"] in ("quarter", "period", "month") and not one.get("direction")
        for one, other in ((first, second), (second, first))
        if "year" in other or (other.get("unit") == "year" and other["mode"] in ("shift", "period"))
    )


def _settled(slots: Slots) -> int:
    settled = 0
    for field in slots:
        settled |= _SETTLED_BY_FIELD.get(field, 0)
    if "nth" in slots:
        settled |= _ALL - _YEAR if slots["nth"][1] in ("quarter", "half", "month") else _DAY
    elif "mode" in slots:
        is_date = slots["mode"] in ("period", "shift", "ahead") and slots["count"] > 0
        settled |= _SETTLED_BY_UNIT.get(slots["unit"], _ALL) if is_date else _ALL
    return settled


def _continues(members: list[Atom], atom: Atom, following: Atom | None) -> bool:
    links, slots, head = atom.links, atom.slots, members[0].slots
    is_now = "reference" in slots
    if atom.role == "TPZ" or ((len(members) == 1 or is_now) and offset_direction(members[-1].slots, atom)):
        return True
    if is_now:
        return "count" in head and "weekday" in head  # Three Fridays from now.
    if slots.get("every") and slots.get("unit") == "month" and "of" in links:
        return "nth" in head or "day" in head  # The first Monday of every month.
    if is_same_quarter(head, slots) and _SEPARATORS.isdisjoint(links):
        return True

    settled, adding = 0, _settled(slots)
    for member in members[1:] if len(members) > 1 and offset_direction(head, members[1]) else members:
        settled |= _settled(member.slots)
    if following and "reference" in following.slots and offset_direction(slots, following):
        adding = _SETTLED_BY_UNIT.get(slots["unit"], _ALL)  # Monday two weeks from now.
    if "holiday" in head and slots.get("unit") == "month":
        adding &= ~_MONTH  # Easter in three months.
    return not settled & adding and not _is_separated(settled, adding, atom, following)


def _is_separated(settled: int, adding: int, atom: Atom, following: Atom | None) -> bool:
    """Whether the words before an atom keep it from the time before, although it would fit."""
    links = atom.links
    if separators := _SEPARATORS & links.keys():
        if adding & _DATE:
            return not ("of" in links and separators == {"from"})
        # "Friday until 5pm" is one time, but in "Friday until 5pm Sunday" the hour is Sunday's.
        is_dated = following and _settled(following.slots) & _DATE and _SEPARATORS.isdisjoint(following.links)
        return "and" in links or bool(is_dated and "at" not in links)
    if "holiday" in atom.slots and settled & _WEEKDAY and "of" not in links:  # "Through Friday Easter sale".
        return True
    if adding == _MONTH and links and following and not following.links and settled & _settled(following.slots) & _YEAR:
        return True  # In "last year in the May 2019 case", the month goes with the year after it.
    if "dash" in links and settled & _ONE_DAY and (adding & (_WEEKDAY | _NEAR_DAY) or settled & _HOUR):
        return not settled & _YEAR or bool(settled & _WEEKDAY)
    return settled == _YEAR and "comma" in links


def _is_whole(members: list[Atom]) -> bool:
    """Whether the atoms name one time. "Tuesday" and "March" with no day between them do not."""
    if len(members) == 1:
        return True
    fields = {field for atom in members for field in atom.slots}
    units = {atom.slots["unit"] for atom in members if atom.slots.get("mode") in ("period", "shift", "ahead")}
    if fields & {"weekday", "days", "hour", "part"} and (fields | units) & {"month", "year"}:
        return bool(fields & {"day", "nth", "holiday"})
    ends_range = bool(members[0].links.keys() & {"to", "dash", "until"})
    return ends_range or "month" in fields or not {"day", "year"} <= fields
