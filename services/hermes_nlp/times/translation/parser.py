"""Turn a labelled phrase into expressions, and find which of them begin or end something."""

from itertools import pairwise

from hermes_nlp.times.lexicon import Senses
from hermes_nlp.times.translation.atoms import Atom, read_atoms
from hermes_nlp.times.translation.expression import Expression, Slots, Word
from hermes_nlp.times.translation.folding import fold
from hermes_nlp.times.translation.grouping import group, is_same_quarter, offset_direction
from hermes_nlp.times.translation.points import DOTTED, Habits

_SIDES = ("before", "after", "until", "begin")
_FINE_FIELDS = frozenset({"day", "days", "weekday", "hour", "part"})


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
