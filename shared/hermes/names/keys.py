"""The index keys of names. Documents and queries both spell them here."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from hermes.messages import EntityType
from hermes.names.forms import Name, read_name
from hermes.names.people import Person, in_spoken_order, is_given_name, personal_words, read_person, without_next_word
from hermes.names.words import COMMON_STARTS, SPANISH_NAMES, TITLES, TRADES
from hermes.query.keys import entity_key

Keys = tuple[str, ...]

ANY_MIDDLE = "*"

_ALSO_SURNAMES = frozenset(("kim",))  # Given names that are commoner as a surname that is written first.
_KINDS = ("name", "actor", "firm")


class Evidence(IntEnum):
    """What a text shows of a name that may as well be a word or a place. Each level implies those below it."""

    NAME = 0
    """It has a capital."""
    ACTOR = 1
    """It acts, owns or is acted on, or the name finder took it for an organisation."""
    FIRM = 2
    """It has a legal form or a ticker, or the words around it are those of business."""


def name_key(name: Name, evidence: Evidence = Evidence.NAME) -> str:
    return f"{_KINDS[evidence]}={name.key}"


def person_key(person: Person, *, linked: bool = False) -> str:
    """Linked people are kept apart, so that Steve King and Stephen King, who both have pages, never meet."""
    return f"{'linked' if linked else 'person'}={person.key}"


def ticker_key(ticker: str) -> str:
    return f"ticker={ticker.upper()}"


def spelled_keys(key: str, evidence: Evidence) -> Keys:
    """The index keys of a ``Name.key``, for this evidence and all less."""
    return tuple([f"{kind}={key}" for kind in _KINDS[: evidence + 1]]) if len(key) > 1 else ()


@lru_cache(maxsize=65536)
def written_keys(text: str, evidence: Evidence = Evidence.NAME) -> tuple[str, ...]:
    """The keys of a name that a document has, and that is not linked."""
    name = read_name(text)
    if len(name.words) == 1:
        return spelled_keys(name.key, Evidence.FIRM if name.has_legal_form else evidence)
    keys = spelled_keys(name.key, evidence)
    if not keys or not (person := read_person(name)):
        return keys
    return *keys, person_key(person), *([person_key(person.with_middle(ANY_MIDDLE))] if person.middle else [])


@lru_cache(maxsize=65536)
def linked_keys(title: str, qid: str | None, kind: EntityType) -> tuple[str, ...]:
    keys = [entity_key(title), *([entity_key(qid)] if qid else [])]
    if kind != "place" and not title.endswith(")") and len((name := read_name(title)).words) > 1:
        person = read_person(name) if kind == "person" else None
        keys.append(person_key(person.with_middle(""), linked=True) if person else name_key(name))
    return tuple(keys)


@lru_cache(maxsize=65536)
def unlinked_keys(written: str, common: str) -> tuple[str, ...]:
    """A name of one word has none by its spelling here, since that depends on the words around it."""
    keys = (entity_key(written),) if written == common else (entity_key(written), entity_key(common))
    spoken = in_spoken_order(written) if " " in written else common
    return keys + written_keys(spoken, Evidence.NAME) if " " in spoken else keys


def sought_keys(name: Name, *, linked: bool) -> Iterator[str]:
    """The keys that find a typed name of several words. With ``linked``, also people with pages who are called so."""
    yield name_key(name)
    if not (person := read_person(name)):
        return
    yield person_key(short := person.with_middle(""))
    yield person_key(person if person.middle else person.with_middle(ANY_MIDDLE))
    yield from [person_key(short, linked=True)] if linked else []
    if person.middle:  # "A. J. Roe" and "A.J. Roe".
        yield person_key(person._replace(given=person.given[0]))
        yield person_key(short._replace(given=person.given[0] + person.middle))
    name = personal_words(name)
    others = []
    # Registers, and much of Asia, put the surname first.
    if len(name.words) < 4 and (not is_given_name(name.words[0]) or name.words[0] in _ALSO_SURNAMES):
        others.append(Name((*name.written[1:], name.written[0]), (*name.words[1:], name.words[0]), False))
    if len(name.words) > 2 and name.words[0] in SPANISH_NAMES and not is_given_name(name.words[-2]):
        others.append(name.part(0, len(name.words) - 1))
    for other in filter(None, map(read_person, others)):
        yield from (person_key(other), person_key(other.with_middle("")))


@lru_cache(maxsize=65536)
def common_name(text: str, is_person: bool) -> str:
    """The name under which an unlinked entity is counted: without a legal form, a title or a middle initial."""
    if " " not in text:
        return text
    text = _before_title(text)
    if is_person:
        text = without_next_word(text)
    name = read_name(in_spoken_order(text) if is_person else text)
    if name.has_legal_form:
        start, end = text.find(name.written[0]), text.rfind(name.written[-1])
        is_bare = len(name.words) == 1 and (name.words[0] in COMMON_STARTS or name.words[0] in TRADES)
        return text if is_bare or min(start, end) < 0 else text[start : end + len(name.written[-1])]
    if is_person and read_person(name):
        first, *middle, last = personal_words(name).written
        spoken = " ".join([first, *(word for word in middle if len(word.rstrip(".")) > 1 or len(first) < 3), last])
        return spoken.title() if spoken.isupper() or spoken.islower() else spoken
    return text


def _before_title(text: str) -> str:
    """In a mail's signature, a job runs on from the name, as in "Ana Brook CEO Zorvex"."""
    words = text.lower().split()
    at = next((at for at in range(2, len(words)) if words[at] in TITLES), None)
    return " ".join(text.split()[:at]) if at and is_given_name(words[0]) else text
