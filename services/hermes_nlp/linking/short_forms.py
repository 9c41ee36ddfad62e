"""Let a surname, short name or acronym follow the full name that the document gives, known or not."""

from hermes_nlp.kb import Kind
from hermes_nlp.linking import english
from hermes_nlp.linking.names import UNKNOWN, Name
from hermes_nlp.linking.spots import END, FIRST, ORGANISATION, OTHER, PERSON, PLACE, START, TYPE, UNTYPED, WANTED
from hermes_nlp.text.tokens import Tokens

_LONGEST = 12  # Words in a name that has short forms.


class ShortForms:
    """The ways in which a document's full names could be shortened. Of two with the same, the first has it."""

    def __init__(self, names: list[Name], tokens: Tokens, spots: list[list[int]]) -> None:
        self._tokens, self._spots = tokens, spots
        self._people: dict[str, Name] = {}
        self._given_names: dict[str, Name] = {}
        self._bodies: dict[str, Name] = {}
        self._acronyms: dict[str, Name] = {}
        for name in names:
            if " " in name.text and len(words := name.text.split()) <= _LONGEST:
                if name.type == PERSON or (name.type >= OTHER and name.usual_kind == Kind.PERSON):
                    self._add_person(name, name.text.lower().split())
                else:
                    self._add_body(name, words)

    def resolve(self, names: list[Name]) -> list[Name]:
        """Move the spots of short forms to their full names, and return the names that are left."""
        followed: dict[Name, Name] = {}
        free = [name for name in names if not (name.rules and name.rules.are_binding)]
        for name, full in [(name, full) for name in free if (full := self._full_name(name))]:
            while full in followed:
                full = followed[full]
            if full is not name:
                staying = [spot for spot in name.spots if self._is_place(spot)] if full.type == PERSON else []
                full.spots += sorted(set(name.spots).difference(staying)) if staying else name.spots
                full.cues |= name.cues & WANTED
                name.spots = staying
                if staying:
                    name.type = PLACE
                else:
                    followed[name] = full
        return [name for name in names if name.spots]

    def _add_person(self, name: Name, words: list[str]) -> None:
        if words[-1] in english.GENERATIONS:  # The son does not take the surname from a father who is named too.
            self._given_names.setdefault(words[-2].rstrip(","), name)
            return
        people = self._people
        for first in range(1, len(words)):
            people.setdefault(" ".join(words[first:]), name)
        people.setdefault(f"{words[0][0]}. {words[-1]}", name)
        if len(words) > 2:
            people.setdefault(f"{words[0]} {words[-1]}", name)
        self._given_names.setdefault(words[0], name)

    def _add_body(self, name: Name, words: list[str]) -> None:
        if words[0] in ("The", "the"):
            words = words[1:]
        initials = "".join([word[0] for word in words])
        self._acronyms.setdefault(initials.upper(), name)
        self._acronyms.setdefault("".join(filter(str.isupper, initials)), name)
        if name.type != ORGANISATION or words[-1].lower() in english.PARTS:
            return
        for stop in range(1, len(words)):
            self._bodies.setdefault(" ".join(words[:stop]).lower().rstrip(","), name)
        if name.usual_kind == Kind.ORGANISATION and words[-1][-1] in "sx" and "of" not in words:  # A team.
            self._bodies.setdefault(words[-1].lower(), name)
            self._bodies.setdefault(" ".join(words[1:]).lower(), name)

    def _full_name(self, name: Name) -> Name | None:
        text = name.text.lstrip("#").lower()
        if name.text.isupper() and (full := self._spelled_out(name)):
            return full
        body = self._bodies.get(text)
        person = self._people.get(text) or self._given_names.get(text)
        if person and not self._shortens_person(name, person):
            person = None
        if body and (not person or name.type == ORGANISATION) and self._shortens_body(name, body):
            return body
        return person

    def _shortens_person(self, short: Name, full: Name) -> bool:
        if short.type == PERSON:
            return " " not in short.text or short.number == UNKNOWN or short.text.lower() != _outer_words(full)
        if short.text.lower() not in self._people:  # A given name, which the finder took for something else.
            return short.number == UNKNOWN
        return short.number == UNKNOWN or self._comes_first(full, short)

    def _shortens_body(self, short: Name, full: Name) -> bool:
        if short.number == UNKNOWN or english.LEGAL_FORM.fullmatch(full.text, len(short.text)):
            return short.type != PLACE or short.number == UNKNOWN
        if short.usual_kind == Kind.PLACE and short.type != ORGANISATION:
            return False  # "China" is not China Mobile, nor "American" American Airlines.
        if short.usual_kind == Kind.ORGANISATION and full.number != UNKNOWN:
            return False  # Both are known, and the vote will find whether they are the same.
        return (short.type == ORGANISATION or short.usual_kind != Kind.PERSON) and self._comes_first(full, short)

    def _spelled_out(self, acronym: Name) -> Name | None:
        letters = acronym.text.replace(".", "")
        full = self._acronyms.get(letters) if len(letters) > 1 else None
        if full is None or acronym.number == UNKNOWN:
            return full
        first = acronym.spots[0]
        between = self._tokens.text[self._spots[first - 1][END] : self._spots[first][START]]
        is_defined = first - 1 in full.spots and between.strip(' "“') == "("
        return full if is_defined or (len(letters) > 2 and full.type < UNTYPED and full.spots[0] < first) else None

    def _comes_first(self, full: Name, short: Name) -> bool:
        """A headline may use a short form before the text gives the full one."""
        in_body = (spot for spot in short.spots if self._spots[spot][FIRST] >= self._tokens.body_token)
        return full.spots[0] < next(in_body, len(self._spots))

    def _is_place(self, spot: int) -> bool:
        first, kind = self._spots[spot][FIRST], self._spots[spot][TYPE]
        return kind == PLACE and first > 0 and self._tokens.word.item(first - 1) in english.BEFORE_PLACES


def _outer_words(name: Name) -> str:
    words = name.text.lower().split()
    return f"{words[0]} {words[-1]}"
