"""Translate word patterns into regular expressions over symbols. ``docs/facts.md`` describes the notation."""

import difflib
import re
from collections.abc import Mapping

from hermes_nlp.facts import symbols
from hermes_nlp.facts.symbols import Alphabet

MOST_REPEATS = 30

_CLASSES = {
    "person": symbols.PERSON,
    "organisation": symbols.ORGANISATION,
    "place": symbols.PLACE,
    "other": symbols.OTHER,
    "time": symbols.TIME,
    "number": symbols.NUMBER,
    "capitalised": symbols.CAPITALISED,
}
_INFLECTED = f"[{symbols.INFLECTED:c}{symbols.PAST_TENSES[0]:c}-{symbols.PAST_TENSES[-1]:c}]"
_FIXED = {"_": f"[^\\x00-\\x{symbols.INFLECTED - 1:x}]", "*": ".", "^": "^", "<end>": "$"}
_PIECE = re.compile(r"<\w+>|\w+:(?=\S)|\{\d+,\d+\}|\\\S|[()|?!~^*]|[^\s()|?!~^*<{\\]+|\S")
_ONE_OF = re.compile(r"\[?([^\x00-\x40\[-\x7f]+)\]|([^\x00-\x40\[-\x7f])")


class Translator:
    """Raises ``ValueError``, with the cause, for a pattern that is wrong."""

    def __init__(self, alphabet: Alphabet, phrases: Mapping[str, str]) -> None:
        self._alphabet = alphabet
        self._phrases = phrases
        self._translated: dict[str, str | None] = {name: chr(symbol) for name, symbol in _CLASSES.items()}
        self._translated["inflected"] = _INFLECTED

    def translate(self, pattern: str) -> str:
        pieces = _PIECE.findall(pattern)[::-1]
        expression = self._choice(pieces)
        if pieces:
            raise ValueError("a ) has no (")
        return expression

    def literal(self, phrase: str) -> str:
        """The symbols of exactly these words."""
        if not phrase.strip():
            raise ValueError("a trigger is empty")
        return "".join(map(self._alphabet.symbols, phrase.split()))

    def _choice(self, pieces: list[str]) -> str:
        options = [self._sequence(pieces)]
        while pieces and pieces[-1] == "|":
            pieces.pop()
            options.append(self._sequence(pieces))
        if len(options) == 1:
            return options[0]
        # Single symbols go into one set, which is far quicker, and last, so that the longer phrase wins.
        singles = [match[1] or match[2] for option in options if (match := _ONE_OF.fullmatch(option))]
        longer = [option for option in options if not _ONE_OF.fullmatch(option)]
        one_of = [f"[{''.join(singles)}]"] if singles else []
        return f"(?:{'|'.join(longer + one_of)})" if longer else one_of[0]

    def _sequence(self, pieces: list[str]) -> str:
        parts = []
        while pieces and pieces[-1] not in ("|", ")"):
            parts.append(self._repeated(pieces))
        if not parts:
            raise ValueError("a pattern, or one of its choices, is empty")
        return "".join(parts)

    def _repeated(self, pieces: list[str]) -> str:
        expression = self._atom(pieces)
        if not pieces or not (pieces[-1] == "?" or (pieces[-1][0] == "{" and len(pieces[-1]) > 1)):
            return expression
        repeat = pieces.pop()
        if repeat != "?":
            least, most = map(int, repeat[1:-1].split(","))
            if not least <= most <= MOST_REPEATS:
                raise ValueError(f"{repeat} must run upwards, to at most {MOST_REPEATS}")
        return f"(?:{expression}){repeat}"

    def _atom(self, pieces: list[str]) -> str:
        piece = pieces.pop() if pieces else ""
        if piece == "(":
            expression = self._choice(pieces)
            if not pieces:
                raise ValueError("a ( is never closed")
            pieces.pop()
            return expression
        if piece in ("!", "~"):
            return f"(?{'<' * (piece == '~')}!{self._atom(pieces)})"
        if piece in _FIXED:
            return _FIXED[piece]
        if piece in ("", ")", "|", "?", "<", "\\") or piece[0] == "{":
            raise ValueError(f"a word is missing {f'before {piece}' if piece else 'at the end'}")
        if piece[0] == "<":
            return self._phrase(piece[1:-1])
        if piece[-1] == ":" and piece[:-1].isidentifier():
            return f"(?P<{piece[:-1]}>{self._atom(pieces)})"
        return self._alphabet.symbols(piece.removeprefix("\\"))

    def _phrase(self, name: str) -> str:
        if name not in self._translated:
            if name not in self._phrases:
                close = difflib.get_close_matches(name, [*self._translated, *self._phrases], n=1)
                raise ValueError(f"<{name}> is not defined" + (f". Did you mean <{close[0]}>?" if close else ""))
            self._translated[name] = None
            self._translated[name] = self.translate(self._phrases[name])
        if (expression := self._translated[name]) is None:
            raise ValueError(f"<{name}> is defined by itself")
        return expression
