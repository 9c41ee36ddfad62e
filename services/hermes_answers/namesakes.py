"""Tell a party from another that shares a word of its name, as Zorvex Bank does with Zorvex Insurance."""

from hermes.messages import TaggedDocument
from hermes.names.forms import read_name
from hermes.names.people import read_person
from hermes.names.words import BROAD_WORDS, TRADES
from hermes.query.keys import fold
from hermes_answers.questions import Name


def names_only_a_namesake(document: TaggedDocument, name: Name) -> bool:
    """Its bare "Zorvex" then means the namesake too."""
    if len(name.words) < 2 or name.typed in document.text or name.typed in (document.title or ""):
        return False
    if any(each.entity and fold(each.entity) in name.entities for each in document.mentions):
        return False
    written = {(document.words(each), each.type) for each in document.mentions}
    near = [(words, kind) for words, kind in written if any(word in words for word in name.words)]
    own = set(name.typed.split())
    if any(" " in words and own.issuperset(words.split()) for words, _ in near):  # "Defence Secretary Ana Brook".
        return False
    same = [
        _is_same_person(name.typed, words) if kind == "person" else _is_same_firm(name.typed, words)
        for words, kind in near
    ]
    return False in same and True not in same


def _is_same_person(asked: str, written: str) -> bool | None:
    """None if the names do not show."""
    one, other = read_person(read_name(asked)), read_person(read_name(written))
    if not one or not other or (one.given != other.given and one.surname != other.surname):
        return None
    may_have_two_surnames = bool(one.middle or other.middle)
    return _begin_alike(one.given, other.given) and (may_have_two_surnames or _begin_alike(one.surname, other.surname))


def _is_same_firm(asked: str, written: str) -> bool | None:
    """None unless they are one name and then a trade."""
    one, other = read_name(asked).words, read_name(written).words
    if one[:-1] != other[:-1] or len(one) < 2 or not {one[-1], other[-1]} <= TRADES - BROAD_WORDS:
        return None
    return _begin_alike(one[-1], other[-1])


def _begin_alike(one: str, other: str) -> bool:
    """As a short form does, or a misspelling, or Airways for Airlines."""
    return one[:3].startswith(other[:3]) or other[:3].startswith(one[:3])
