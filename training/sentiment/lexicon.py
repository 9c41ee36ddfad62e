"""Read ``lexicon.toml``, and inflect its words."""

import re
import tomllib
from pathlib import Path

_LEXICON = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))
_DOUBLES_ITS_END = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]|.*(?:pel|cel|fil|pal|mit|regret)")


def slots() -> dict[str, list[str]]:
    """The fillers of each slot: ``praise.ed`` for a form of a verb, ``n.virtue`` for a noun, or ``superb``."""
    found = {name: _words(words) for name, words in _LEXICON["others"].items()}
    found |= {f"n.{name}": _words(words) for name, words in _LEXICON["nouns"].items()}
    for name, verbs in _LEXICON["verbs"].items():
        forms = zip(*map(_verb_forms, verbs.split()), strict=True)
        found |= {
            f"{name}.{form}": list(words) for form, words in zip(("v", "s", "ed", "en", "ing"), forms, strict=True)
        }
    return found


def word_classes() -> list[set[str]]:
    """Each class, with every form of its words."""
    return [
        *({form for verb in verbs.split() for form in _verb_forms(verb)} for verbs in _LEXICON["verbs"].values()),
        *({form for noun in nouns.split() for form in (noun, _with_s(noun))} for nouns in _LEXICON["nouns"].values()),
        *(set(words.split()) for words in _LEXICON["others"].values()),
    ]


def _words(words: str) -> list[str]:
    return [word.replace("_", " ") for word in words.split()]


def _with_s(word: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", word) + ("es" if word.endswith(("s", "sh", "ch", "x", "do")) else "s")


def _verb_forms(verb: str) -> tuple[str, str, str, str, str]:
    stem = verb + verb[-1] if _DOUBLES_ITS_END.fullmatch(verb) else verb.removesuffix("e")
    regular = re.sub(r"(?<=[^aeiou])y$", "i", stem) + "ed"
    past = _LEXICON["irregular"].get(verb, regular).split()
    ongoing = verb if verb.endswith("ee") else re.sub(r"i$", "y", stem)
    return verb, _with_s(verb), past[0], past[-1], ongoing + "ing"
