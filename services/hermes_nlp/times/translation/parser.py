"""Join a phrase's atoms into expressions, and find which begin or end something."""

from hermes_nlp.times.lexicon import Senses
from hermes_nlp.times.tagging import forms
from hermes_nlp.times.translation.atoms import Atom, read_atoms
from hermes_nlp.times.translation.expression import Expression, Slots, Word
from hermes_nlp.times.translation.lengths import add_lengths
from hermes_nlp.times.translation.points import DOTTED, Habits

# What each field settles. Two atoms that settle the same thing are two expressions.
_YEAR, _MONTH, _DAY, _WEEKDAY, _NEAR_DAY, _PART, _HOUR = (1 << n for n in range(7))
_DATE = _YEAR | _MONTH | _DAY | _WEEKDAY | _NEAR_DAY
_ALL = _DATE | _PART | _HOUR
_SETTLED_BY_FIELD = {
    **dict.fromkeys(("century", "decade", "reference", "vague"), _ALL),
    **{"year": _YEAR, "month": _MONTH, "day": _DAY, "weekday": _WEEKDAY, "days": _NEAR_DAY, "part": _PART},
    **{"hour": _HOUR, "season": _ALL - _YEAR, "holiday": _MONTH | _DAY},
}
_SETTLED_BY_UNIT = {
    "year": _YEAR,
    "month": _YEAR | _MONTH,
    "week": _DATE - _WEEKDAY,
    "day": _DATE - _WEEKDAY,
}
_SIDES = ("before", "after", "until", "begin")
_SEPARATORS = frozenset({*_SIDES, "from", "between", "to", "and", "or"})
_CLOCK_TAILS = ("TPAP", "TPZ", "TPmN")


def parse(words: list[Word], habits: Habits) -> tuple[Expression, ...]:
    atoms = _join_clocks(read_atoms(words, habits), habits)
    atoms = [atom for at, atom in enumerate(atoms) if not _is_stray(atoms, at)]
    if len(atoms) == 1 and _is_bare(atoms[0]):
        atoms[0].slots["loose"] = True
    groups: list[list[Atom]] = []
    for at, atom in enumerate(atoms):
        if groups and _continues(groups[-1], atom, atoms[at + 1 :]):
            groups[-1].append(atom)
        else:
            groups.append([atom])

    expressions: list[Expression] = []
    for group in groups:
        for atoms in [group] if len(group) == 1 or _is_whole(group) else [[atom] for atom in group]:
            expressions.append(_expression(atoms, expressions[-1] if expressions else None))
    return tuple(expressions)


def _join_clocks(atoms: list[Atom], habits: Habits) -> list[Atom]:
    """Fold minutes, a.m. and zones into their hour, and a length into the one that it continues."""
    joined: list[Atom] = []
    for atom in atoms:
        last, slots = joined[-1] if joined else None, atom.slots
        if last and atom.role in _CLOCK_TAILS and ("hour" in last.slots or last.role == "TPmN"):
            if "minute" in slots and "minus" in atom.links:
                slots["minute"] *= -1
            last.slots |= slots | {"first": last.slots["first"]}
            last.form, last.after = forms.CLOCK, atom.after
        elif last and "hour" in slots and last.role == "TPmN":
            is_before = "to" in atom.links or "before" in atom.links or "until" in atom.links
            minutes = last.slots.get("minute", 0)
            is_before |= habits.half_is_before and not atom.links
            slots |= {"first": last.slots["first"], "minute": -minutes if is_before else minutes}
            joined[-1] = Atom(atom.role, atom.begins, slots, forms.CLOCK, last.links, atom.after)
        elif last and "hour" in slots and last.slots.get("hour") == 12 and atom.role == "TPHS" and not atom.links:
            last.slots |= slots | {"first": last.slots["first"], "meridiem": None}  # 12 noon.
            last.form = forms.CLOCK
        elif last and "unit" in slots and "unit" in last.slots and atom.links.keys() <= {"and", "number_joiner"}:
            if total := add_lengths(last.slots, slots):
                last.slots, last.after = total, atom.after
            else:
                joined.append(atom)
        elif last and _names_unit(last.slots, atom):
            last.slots = slots | {"first": last.slots["first"]}
        else:
            joined.append(atom)
    has_hour = any("hour" in atom.slots for atom in joined)
    return [atom for atom in joined if atom.role not in _CLOCK_TAILS or (atom.role == "TPZ" and has_hour)]


def _names_unit(unit: Slots, atom: Atom) -> bool:
    """Whether a unit only introduces the number after it: "week 27", "the year 2008", "el día 31"."""
    named = {"TPWN": "week", "TPYN": "year", "TPDN": "day"}.get(atom.role)
    return named is not None and unit.get("unit") == named and not (atom.links or unit.get("direction"))


def _is_stray(atoms: list[Atom], at: int) -> bool:
    """Whether a plain number was taken for an hour or a day with too little around it to make it one."""
    atom = atoms[at]
    if not _is_bare(atom):
        return False
    beside = {field for other in atoms[max(at - 1, 0) : at + 3] if other is not atom for field in other.slots}
    if "hour" in atom.slots:
        return not (
            "at" in atom.links or beside & {"hour", "part"} or (at and (_side(atom.links) or atom.form == forms.HHMM))
        )
    is_ordinal = atom.form == forms.NTH and (atom.links or atom.slots["stop"] - atom.slots["first"] == 1)
    return not (beside & {"month", "weekday", "direction"} or is_ordinal or ("day" in beside and atom.links))


def _is_bare(atom: Atom) -> bool:
    if "hour" in atom.slots:
        return atom.role == "TPHN" and atom.form not in (forms.CLOCK, forms.DOT_CLOCK, forms.DOT_EITHER)
    return "day" in atom.slots and "month" not in atom.slots


def _settled(slots: Slots) -> int:
    settled = 0
    for field in slots:
        settled |= _SETTLED_BY_FIELD.get(field, 0)
    if "nth" in slots:
        unit = slots["nth"][1]
        settled |= _ALL - _YEAR if unit in ("quarter", "half", "month") else _DAY
    elif "mode" in slots:
        is_date = slots["mode"] in ("period", "shift", "ahead") and slots["count"] > 0
        settled |= _SETTLED_BY_UNIT.get(slots["unit"], _ALL) if is_date else _ALL
    return settled


def _continues(group: list[Atom], atom: Atom, later: list[Atom]) -> bool:
    links, slots, head = atom.links, atom.slots, group[0].slots
    if len(group) == 1 and _offset_direction(head, atom):
        return True
    if atom.role == "TPZ":
        return True
    if "count" in head and "weekday" in head and "reference" in slots:
        return True
    members = group[1:] if len(group) > 1 and _offset_direction(head, group[1]) else group
    settled, adding = 0, _settled(slots)
    for member in members:
        settled |= _settled(member.slots)
    if _is_offset_from_now(atom, later):
        adding = _SETTLED_BY_UNIT.get(slots["unit"], _ALL) & ~_WEEKDAY
    if "reference" in slots and len(group) > 1 and _offset_direction(group[-1].slots, atom):
        return True
    if _is_same_quarter(head, slots) and _SEPARATORS.isdisjoint(links):
        return True
    if settled & adding:
        return False
    if not _SEPARATORS.isdisjoint(links):
        if not adding & _DATE:
            # "Friday until 5pm" is one time, but in "Friday until 5pm Sunday" the hour is Sunday's.
            is_dated = bool(later and _settled(later[0].slots) & _DATE and _SEPARATORS.isdisjoint(later[0].links))
            return "and" not in links and ("at" in links or not is_dated)
        return "of" in links and _SEPARATORS & links.keys() == {"from"}
    if "dash" in links and settled & (_DAY | _WEEKDAY | _NEAR_DAY) and adding & (_WEEKDAY | _NEAR_DAY):
        return "unit" in head
    if "dash" in links and settled & _HOUR and settled & _DATE:
        return False
    return not (settled == _YEAR and "comma" in links)


def _is_same_quarter(first: Slots, second: Slots) -> bool:
    """ "The year-ago quarter", or "the same period last year"."""
    return any(
        one.get("mode") == "period" and one["unit"] in ("quarter", "period", "month") and not one.get("direction")
        for one, other in ((first, second), (second, first))
        if "year" in other or (other.get("unit") == "year" and other["mode"] in ("shift", "period"))
    )


def _is_offset_from_now(atom: Atom, later: list[Atom]) -> bool:
    return bool(later and "reference" in later[0].slots and _offset_direction(atom.slots, later[0]))


def _offset_direction(length: Slots, atom: Atom) -> int:
    """1 for "two days after" the atom, -1 for "two days before", and 0 if the length is not counted from it."""
    if length.get("mode") not in ("length", "ahead", "span") or length["count"] <= 0 or length.get("every"):
        return 0
    if "mode" in atom.slots or "vague" in atom.slots or "comma" in atom.links:
        return 0
    if atom.slots.get("reference") not in (None, "PRESENT_REF"):
        return 0
    if "before" in atom.links or "after" in atom.links:
        return -1 if "before" in atom.links else 1
    is_from = "from" in atom.links and "of" not in atom.links and "hour" not in atom.slots
    is_near = "days" in atom.slots or "reference" in atom.slots
    return int(
        (is_from and not length.get("lasting")) or ("begin" in atom.links and is_near and length["mode"] != "span")
    )


def _is_whole(group: list[Atom]) -> bool:
    """Whether the atoms name one time. "Tuesday" and "March" with no day between them do not."""
    fields = {field for atom in group for field in atom.slots}
    units = {atom.slots["unit"] for atom in group if atom.slots.get("mode") in ("period", "shift")}
    if fields & {"weekday", "days", "hour", "part"} and (fields | units) & {"month", "year"}:
        return bool(fields & {"day", "nth", "holiday"})
    ends_range = "to" in group[0].links or "dash" in group[0].links or "until" in group[0].links
    return ends_range or not ({"day", "year"} <= fields and "month" not in fields)


def _merged(group: list[Atom]) -> Slots:
    slots = dict(group[0].slots)
    for before, atom in zip(group, group[1:], strict=False):
        adding = atom.slots
        if direction := _offset_direction(before.slots, atom):
            if "reference" in adding:
                slots["mode"], adding = "shift", {}
            else:
                slots["mode"] = "offset"
            slots["direction"] = direction
        elif _is_same_quarter(before.slots, adding):
            yearly = adding if "year" in adding or adding["unit"] == "year" else before.slots
            slots = yearly | {"first": slots["first"], "anchored": True, "step": "same"}
            adding = {}
        elif "reference" in adding:
            adding = {}
        slots |= adding | {"first": slots["first"], "stop": atom.slots["stop"], "loose": False}
    if slots.get("mode") == "ahead" and len(group) > 1:
        slots["mode"] = "shift"
    return slots


def _expression(group: list[Atom], previous: Expression | None) -> Expression:
    slots = _merged(group) if len(group) > 1 else group[0].slots
    links, after = group[0].links, group[-1].after
    side = "" if "ago_before" in links and slots.get("mode") == "shift" else _side(links)
    for atom in group[1:]:
        if "hour" in atom.slots and slots.get("mode") != "offset":
            side = _side(atom.links) or side
    if "onwards" in after:
        side = "begin"
    link = _link(slots, links, previous) if previous else ""
    if "weekday" in slots and "day" in slots:
        slots.pop("step", None)
    if slots.get("meridiem") == "either" and "minute" in slots and any(atom.form in DOTTED for atom in group[:-1]):
        slots["meridiem"] = None  # Who writes the date with dots counts 24 hours.
    exact = "on" in links or "only" in links or "only" in after
    return Expression(**slots, side=side, link=link, exact=exact)  # type: ignore[arg-type]


def _side(links: Senses) -> str:
    for side in _SIDES:
        if side in links:
            return side
    return "from" if ("between" in links and "in" not in links) or ("from" in links and "of" not in links) else ""


def _link(slots: Slots, links: Senses, previous: Expression) -> str:
    if (
        slots.get("mode") in ("length", "span")
        or previous.mode in ("length", "span")
        or previous.vague
        or previous.side in ("until", "before")
    ):
        return ""
    if "to" in links or "until" in links or ("slash" in links and previous.year):
        return "to"
    if "dash" in links and "begin" not in links:
        is_coarser = (previous.day or previous.days is not None) and not _settled(slots) & (_ALL - _YEAR - _MONTH)
        return "" if is_coarser or "season" in slots or "holiday" in slots else "to"
    if "and" in links:
        return "to" if previous.side == "from" else "and"
    return "to" if not links and ("hour" in slots if previous.hour else previous.day and "day" in slots) else ""
