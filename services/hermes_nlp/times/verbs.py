"""Decide whether a date has surely passed, from the verb that it belongs to."""

import re
from collections.abc import Iterable

from hermes_nlp.text.tokens import Tokens
from hermes_nlp.times.lexicon import Lexicon

_CLAUSE = 12  # Tokens on each side of a date among which its verb is looked for.
_OPENING = 4  # Tokens. A date this early in its sentence may come before its verb: "But on 3 March he was".
_AUXILIARY = 2  # Tokens before a participle, as in "is now closed".
_BREAKS = frozenset(';:()"“”„«»—–')


class Verbs:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, lists = lexicon, lexicon.surroundings
        self._dating = frozenset(lists.get("dating", "").split())
        self._breaks = _BREAKS.union(lists.get("clause", "").split())
        self._present, self._purpose, self._past, self._done = (
            re.compile("|".join(lists.get(name, "").split())).fullmatch
            for name in ("present", "purpose", "past", "done")
        )

    def has_passed(self, tokens: Tokens, first: int, stop: int) -> bool:
        """True of "was arrested on 3 March", and not of "was invited for 3 March" or "discussed the 3 March vote"."""
        sentence = int(tokens.bounds.searchsorted(first, "right"))
        begin, end = tokens.bounds[sentence - 1 : sentence + 1].tolist()
        previous = tokens.words(first - 1, first).lower() if first > begin else ""
        if self._dating.isdisjoint((previous, tokens.words(first, first + 1).lower())) and not self._done(previous):
            return False
        before = [tokens.words(at, at + 1) for at in range(max(begin, first - _CLAUSE), first)]
        words = before + [tokens.words(at, at + 1) for at in range(stop, min(end, stop + _CLAUSE))]
        is_past = self._first_verb_is_past(words, reversed(range(len(before))))
        if is_past is None and (len(before) <= _OPENING or self._lexicon.verb_last):
            is_past = self._first_verb_is_past(words, range(len(before), len(words)))
        return bool(is_past)

    def _first_verb_is_past(self, words: list[str], order: Iterable[int]) -> bool | None:
        """None if the clause ends with no verb."""
        has_purpose = False
        for at in order:
            word = words[at].lower() if at == 0 else words[at]  # A capital elsewhere marks a name or a noun.
            if word in self._breaks:
                break
            auxiliaries = [each.lower() for each in words[max(0, at - _AUXILIARY) : at]]
            if self._done(word):
                is_present = not self._lexicon.perfect_with_be and any(map(self._present, auxiliaries))
                return not (is_present or any(map(self._is_future, auxiliaries)))
            if self._is_future(word):
                return False
            if self._present(word):
                return self._lexicon.verb_last and any(map(self._done, words[at:]))  # "Ist am 3. März gestorben".
            if self._past(word) and auxiliaries[-1:] != ["-"]:  # "State-held" is an adjective.
                is_to_come = any(self._present(each) or self._is_future(each) for each in auxiliaries)
                return not has_purpose and (not is_to_come or any(map(self._done, auxiliaries)))  # "È stato".
            has_purpose |= bool(self._purpose(word))
        return False if has_purpose and not self._lexicon.verb_last else None

    def _is_future(self, word: str) -> bool:
        return "future_tense" in self._lexicon.senses_of(word)
