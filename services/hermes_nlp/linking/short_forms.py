"""Let a surname, short name or acronym follow the full name that the document gives, known or not."""

import re

import numpy as np

from hermes_nlp.kb import Kind
from hermes_nlp.kernels import Ints
from hermes_nlp.linking import english
from hermes_nlp.linking.names import UNKNOWN, Name
from hermes_nlp.linking.spots import (
    AFTER_MR,
    AFTER_MS,
    END,
    FIRST,
    GIVEN_NAME,
    MANY_WORDS,
    NO_SMALLS,
    ONE_WORD,
    ORGANISATION,
    OTHER,
    PERSON,
    PLACE,
    START,
    TYPE,
    UNTYPED,
    WANTED,
)
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import word_set

_LONGEST = 12  # Words in a name that has short forms.
_LONGEST_PHRASE = 120  # Characters that an acronym may stand for.
_WORD = re.compile(r"[^\s-]+")
_BEFORE_PLACES = word_set(english.BEFORE_PLACES)
_A_PERSON, _AN_ORGANISATION, _A_PLACE = int(Kind.PERSON), int(Kind.ORGANISATION), int(Kind.PLACE)


class ShortForms:
    """The ways in which a document's full names could be shortened. Of two with the same, the first has it."""

    def __init__(self, names: list[Name], owners: Ints, tokens: Tokens, spots: Ints) -> None:
        self._names, self._owners, self._tokens, self._spots = names, owners, tokens, spots
        self._people: dict[str, Name] = {}
        self._given_names: dict[str, Name] = {}
        self._men: dict[str, Name] = {}
        self._others: dict[str, Name] = {}
        self._bodies: dict[str, Name] = {}
        self._acronyms: dict[str, Name] = {}
        self._acronym_initials = {name.text.lstrip("#")[:1].lower() for name in names if name.cues & NO_SMALLS}
        for name in reversed(names):
            if not name.cues & ONE_WORD and 1 < len(words := name.text.lower().split()) <= _LONGEST:
                if name.type == PERSON or (name.type >= OTHER and name.usual_kind == _A_PERSON):
                    self._add_person(name, words)
                else:
                    self._add_body(name, words[words[0] == "the" :])

    def resolve(self) -> tuple[list[Name], Ints]:
        """Return the names that follow no other, and each spot's place among them."""
        leaders: dict[int, int] = {}
        people, given_names, bodies = self._people, self._given_names, self._bodies
        for name in self._names:
            text = name.text.lstrip("#").lower()
            may_follow = text in people or text in given_names or text in bodies or name.cues & NO_SMALLS
            if may_follow and not (name.rules and name.rules.are_binding) and (full := self._full_name(name, text)):
                full.cues |= name.cues & WANTED
                if full is not name and (full.type != PERSON or not self._keep_places(name, full)):
                    leaders[name.place] = full.place
            elif name.cues & NO_SMALLS and self._abbreviates_phrase(name, text):
                name.type, name.number = OTHER, UNKNOWN
        if not leaders:
            return self._names, self._owners
        kept = [name for name in self._names if name.place not in leaders]
        places = [UNKNOWN] * len(self._names)
        for place, name in enumerate(kept):
            places[name.place] = place
        for follower, leader in leaders.items():
            while leader in leaders:  # Each step is to a longer name, so this ends.
                leader = leaders[leader]
            places[follower] = places[leader]
        return kept, np.array(places, np.int32)[self._owners]

    def _add_person(self, name: Name, words: list[str]) -> None:
        if words[-1] in english.GENERATIONS:  # The son does not take the surname from a father who is named too.
            self._given_names[words[-2].rstrip(",")] = name
            return
        people, given, surname = self._people, words[0], words[-1]
        if given == surname:  # Two mentions that a web page ran together.
            return
        self._given_names[given] = people[surname] = name
        (self._men if given in english.MENS_NAMES else self._others)[surname] = name
        if len(given) > 2:
            people[f"{given[0]}. {surname}"] = name
        if len(words) > 2:
            people[f"{given} {surname}"] = people[f"{words[-2]} {surname}"] = people[" ".join(words[1:])] = name

    def _add_body(self, name: Name, words: list[str]) -> None:
        if words[0][0] in self._acronym_initials:
            self._acronyms["".join([word[0] for word in words])] = name
            self._acronyms["".join([word[0] for word in words if word not in english.SMALL_WORDS])] = name
        if name.type != ORGANISATION or words[-1] in english.PARTS:
            return
        for stop in range(1 + (words[0] in english.ATTRIBUTES), len(words)):
            self._bodies[" ".join(words[:stop]).rstrip(",")] = name
        if name.usual_kind == _AN_ORGANISATION and len(words) > 1 and words[-1][-1] in "sx" and "of" not in words:
            self._bodies[words[-1]] = self._bodies[" ".join(words[1:])] = name  # A team.

    def _full_name(self, name: Name, text: str) -> Name | None:
        if name.cues & NO_SMALLS and name.cues & ONE_WORD and (full := self._spelled_out(name, text.replace(".", ""))):
            return full
        if name.cues & (AFTER_MR | AFTER_MS) and text in self._people:
            return self._addressed(name, text)
        body, person = self._bodies.get(text), self._people.get(text) or self._given_names.get(text)
        if person and not self._shortens_person(name, text, person):
            person = None
        if body and (not person or name.type == ORGANISATION) and self._shortens_body(name, body):
            return body
        return person

    def _addressed(self, short: Name, surname: str) -> Name | None:
        """Which of those with this surname is its Mr or Mrs. If none can be, it is someone the text does not name."""
        if short.cues & AFTER_MR or (surname not in self._men and surname not in self._others):
            return self._men.get(surname) or self._people[surname]
        if surname not in self._others:
            short.number = UNKNOWN
        return self._others.get(surname)

    def _shortens_person(self, short: Name, text: str, full: Name) -> bool:
        if short.number == UNKNOWN or short.change:
            return True
        if text not in self._people and full.number == UNKNOWN and full.cues & MANY_WORDS:
            return bool(short.cues & GIVEN_NAME)  # Otherwise it may be two names, run together.
        if short.type == PERSON:
            # Known both with and without a middle name, they may be two people. The ranker judges each.
            return bool(short.cues & ONE_WORD) or full.text.lower().endswith(text) or text[1:2] == "."
        return text in self._people and full.spot < short.body_spot

    def _shortens_body(self, short: Name, full: Name) -> bool:
        if short.number == UNKNOWN:
            return True
        if english.LEGAL_FORM.fullmatch(full.text, len(short.text)):
            return short.type != PLACE
        if short.usual_kind == _A_PLACE and short.type != ORGANISATION:
            return False  # "China" is not China Mobile, nor "American" American Airlines.
        if short.usual_kind == _AN_ORGANISATION and full.number != UNKNOWN:
            return False  # Both are known, and the vote will find whether they are the same.
        # A headline may use a short form before the text gives the full one.
        return (short.type == ORGANISATION or short.usual_kind != _A_PERSON) and full.spot < short.body_spot

    def _spelled_out(self, acronym: Name, letters: str) -> Name | None:
        full = self._acronyms.get(letters) if len(letters) > 1 else None
        if full is None or acronym.number == UNKNOWN:
            return full
        spot = min(acronym.body_spot, len(self._spots) - 1)
        between = self._tokens.text[self._spots[spot - 1, END] : self._spots[spot, START]]
        is_defined = self._owners[spot - 1] == full.place and between.strip(' "“') == "("
        return full if is_defined or (len(letters) > 2 and full.type < UNTYPED and full.spot < spot) else None

    def _abbreviates_phrase(self, acronym: Name, letters: str) -> bool:
        """Whether the text defines it by everyday words, as in "blood pressure (BP)"."""
        start = self._spots.item(min(acronym.body_spot, len(self._spots) - 1), START)
        if self._tokens.text[start - 1] != "(" or not 1 < len(letters) <= _LONGEST or start == 0:
            return False
        words = _WORD.findall(self._tokens.text, max(start - _LONGEST_PHRASE, 0), start - 1)
        for phrase in (words, [word for word in words if word not in english.SMALL_WORDS]):
            spelling = phrase[-len(letters) :]
            if "".join(word[0] for word in spelling).lower() == letters:
                return spelling[-1].islower() and english.KINDS_OF_BODY.isdisjoint(spelling)
        return False

    def _keep_places(self, short: Name, full: Name) -> bool:
        """Where a person's surname is also used as a place, as in "born in Jordan", move only its other spots."""
        if short.type != PLACE and short.usual_kind != _A_PLACE:
            return False
        spots = (self._owners == short.place).nonzero()[0]
        before = self._tokens.word[self._spots[spots, FIRST] - 1]
        is_place = (self._spots[spots, TYPE] == PLACE) & (before[:, None] == _BEFORE_PLACES).any(axis=1)
        if is_place.any():
            self._owners[spots[~is_place]], short.type = full.place, PLACE
        return bool(is_place.any())
