"""Looking through a text for the names that the name finder missed, cut short or linked wrongly."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache

from hermes.messages import Entity, Mention, TaggedDocument
from hermes.names.capitals import (
    OWNS,
    RUN,
    evidence_for,
    follows_kind_of_firm,
    is_called_firm,
    may_be_name,
    names_in,
    without_possessive,
)
from hermes.names.keys import Evidence, Keys, ticker_key, written_keys
from hermes.names.languages import grammar_of
from hermes.names.nouns import stretches
from hermes.names.people import in_spoken_order, is_given_name
from hermes.names.tickers import tickers_in
from hermes.names.words import FUNCTION_WORDS, JOINERS, LEGAL_FORMS, PLACE_WORDS, SHORT_MONTHS, TITLES, TRADES

_MOST_CHARACTERS = 1_000_000  # Past this, only the name finder's names count, which bounds the keys of one document.
_LONG = 1000  # Characters.
_POSTS = frozenset(("ceo", "cfo", "coo", "cto", "chairman", "executive", "founder", "director", "and"))
_NO_NAMES = frozenset(word.title() for word in FUNCTION_WORDS | SHORT_MONTHS) | {
    f"{word.title()}{end}" for word in FUNCTION_WORDS for end in ("'s", "’s", "'m", "’m", "'re", "’re", "'ve", "’ve")
}
_BESIDE_NAMES = _NO_NAMES | JOINERS | {f"{title.title()}{dot}" for title in TITLES for dot in ("", ".")}
_OF_FIRMS = frozenset(form for word in TRADES | LEGAL_FORMS | _POSTS for form in (word, word.title(), word.upper()))
_PLACE_ENDINGS = tuple(f" {word.title()}" for word in PLACE_WORDS)
_FIRST_WORD = re.compile(r"(\w++['’]?) ?(?=\w)")
_APOSTROPHE_ENDING = re.compile(r"['’]\w+$")
_GIVEN_AFTER_COMMA = re.compile(r", ([A-Z][a-z]+)(?: [A-Z]\b\.?)?(?= *(?:[;<(\n]|$))")

Written = tuple[Keys, int, int, Entity | None]
"""A name's keys, its offsets, and the entity of a mention that overlaps it."""


def is_long(document: TaggedDocument) -> bool:
    """A long text repeats its title's names, and uses each more than in passing, so less of it need be looked at."""
    return len(document.text) > _LONG


def written_names(document: TaggedDocument, *, in_title: bool, known: Iterable[Written] = ()) -> list[Written]:
    """The names in the title or the text. For the title, ``known`` are those of the text."""
    text = (document.title or "") if in_title else document.text[:_MOST_CHARACTERS]
    if not text:
        return []
    longer = [each.name for each in document.entities] + [document.text[start:end] for _, start, end, _ in known]
    mentions = [each for each in document.mentions if each.in_title == in_title]
    return _Scan(document, text, mentions, [name for name in longer if " " in name]).names()


class _Scan:
    def __init__(self, document: TaggedDocument, text: str, mentions: list[Mention], longer: list[str]) -> None:
        self._document, self._text, self._longer = document, text, longer
        self._grammar = grammar_of(document.language)
        self._entities = {entity.name: entity for entity in document.entities}
        self._mentions = {mention.start: mention for mention in mentions}
        self._starts = sorted(self._mentions)
        self._found: list[Written] = []
        self._words: list[tuple[str, Evidence, int, int, Entity | None]] = []

    def names(self) -> list[Written]:
        if self._grammar.nouns_have_capitals:
            self._read_among_nouns()
        else:
            for start, end in self._stretches():
                self._consider(start, end)
        # After "Delta Dental", a bare "Delta" is no name of its own.
        parts = set(" ".join(self._longer).split())
        for word, evidence, start, end, near in self._words:
            if evidence is Evidence.FIRM or without_possessive(word) not in parts:
                self._found.append((self._keys(word, evidence), start, end, near))
        for ticker, start, end in tickers_in(self._text):
            owner = self._mention_before(start)
            near = self._entity(owner) if owner and owner.end >= start - 2 else None
            self._found.append(((ticker_key(ticker),), start, end, near))
        return self._found

    def _read_among_nouns(self) -> None:
        """Keep what may be a name, unless the linker has read it as one, or as a part of one."""
        for keys, start, end in stretches(self._text, self._document.language or ""):
            near = None
            if (mention := self._mention_before(end)) and mention.end > start:
                is_within = mention.start <= start and end <= mention.end
                if is_within and mention.entity and not _may_be_mislinked(self._text, mention, self._text[start:end]):
                    continue
                if is_within and end - start < mention.end - mention.start and not self._is_whole(keys, mention, end):
                    continue
                near = self._entity(mention)
            self._found.append((keys, start, end, near))
        for mention in self._mentions.values():
            if mention.type == "organisation" and not mention.entity:
                keys = written_keys(self._text[mention.start : mention.end], Evidence.ACTOR)
                self._found.append((keys, mention.start, mention.end, self._entity(mention)))

    def _is_whole(self, keys: Keys, mention: Mention, end: int) -> bool:
        """Whether a part of an unlinked mention is a name by itself: in "Zorvex-Chef", or as a firm."""
        return not mention.entity and (self._text.startswith("-", end) or keys[-1].startswith("firm="))

    def _runs(self) -> Iterable[re.Match[str]]:
        """Each run; and again without a first word such as "La" or "L'", which may be a part of the name or not."""
        runs = RUN.finditer(self._text)
        return (each for run in runs for each in self._with_bare(run)) if self._grammar.openers else runs

    def _with_bare(self, run: re.Match[str]) -> Iterator[re.Match[str]]:
        if (written := run[0].lower()) not in self._grammar.openers:
            yield run
        first = _FIRST_WORD.match(written)
        if first and first[1].replace("’", "'") in self._grammar.openers:
            yield from filter(None, [RUN.search(self._text, run.start() + first.end(), run.end())])

    def _stretches(self) -> Iterator[tuple[int, int]]:
        """The capitalised words that the document's entities do not account for."""
        text, mention_at, long = self._text, self._mentions.get, is_long(self._document)
        seen: set[str] = set()
        linked = set(" ".join([e.name for e in self._document.entities if e.linked]).split() if long else ())
        for run in self._runs():
            if (written := run[0]) in _NO_NAMES or written in seen:
                continue
            start, end = run.span()
            mention = mention_at(start)
            if mention and (mention.end == end or (mention.end == end - 2 and written.endswith(OWNS))):
                if mention.entity:
                    seen.add(written)
                    if _may_be_mislinked(text, mention, written):
                        yield start, end
                    continue
                if long and mention.end == end and written.count(" ") == 1:
                    continue  # Its entity has its keys.
            begin = start - (start > 0 and text[start - 1].isalnum())  # The "e" of "eBay".
            if " " in written:
                seen.add(written)
                words = without_possessive(written).split()
                if set(words) - linked <= _BESIDE_NAMES or (long and self._is_office_and_holder(words, end)):
                    continue
                for first, last in names_in(text, start, end, self._starts):
                    if last - first == end - start or not set(text[first:last].split()) - linked <= _BESIDE_NAMES:
                        yield begin if first == start else first, last
            elif mention or not long or self._grammar.openers or may_be_name(text, start, end):
                yield begin, end
                if mention:  # A word that the finder passed over is judged wherever it stands.
                    seen.add(written)

    def _is_office_and_holder(self, words: list[str], end: int) -> bool:
        """Whether a run is such as "Minority Leader Jane Roe", who is linked, and has no word of a firm's name."""
        last = self._mention_before(end)
        if not (last and last.entity and last.type == "person" and last.end >= end - 2):
            return False
        return " " in self._text[last.start : last.end] and _OF_FIRMS.isdisjoint(words)

    def _consider(self, start: int, end: int) -> None:
        """Take a stretch of capitalised words for a name, unless the linker has read it otherwise."""
        text, near = self._text, None
        written = text[start:end]
        is_word = " " not in written
        if (mention := self._mention_before(end)) and mention.end > start:
            near = self._entity(mention)
            if mention.start <= start and start + len(without_possessive(written)) <= mention.end:
                is_part = end - start < mention.end - mention.start
                if mention.entity and (is_part or not _may_be_mislinked(text, mention, written)):
                    return
                if is_part and is_word and not follows_kind_of_firm(text, start):
                    return
        if not is_word:
            self._longer.append(written)
            evidence = evidence_for(text, start, end) if written.endswith(_PLACE_ENDINGS) else None
            self._found.append((self._keys(written, evidence or Evidence.NAME), start, end, near))
        elif (given := _GIVEN_AFTER_COMMA.match(text, end)) and is_given_name(given[1].lower()):
            self._longer.append(spoken := in_spoken_order(text[start : given.end()]))
            self._found.append((written_keys(spoken), start, given.end(), near))
        elif (evidence := evidence_for(text, start, end)) is not None:
            if self._grammar.kinds_of_firm and self._grammar.is_kind_of_firm(text[max(0, start - 20) : start - 1]):
                evidence = Evidence.FIRM
            if near and near.type == "organisation":
                evidence = max(evidence, Evidence.ACTOR)
            self._words.append((written, evidence, start, end, near))

    def _keys(self, written: str, evidence: Evidence) -> Keys:
        """Some languages put a name's endings after an apostrophe, "Zorvex'in", and some join them to it, "Zorvexu"."""
        keys = _keys(written, evidence)
        if self._grammar.has_apostrophe_endings and (ending := _APOSTROPHE_ENDING.search(written)):
            keys += written_keys(written[: ending.start()], evidence)
        for stem in self._grammar.without_genitive(written) if self._grammar.genitives else ():
            keys += written_keys(stem, evidence)
        return keys

    def _mention_before(self, offset: int) -> Mention | None:
        """The last that begins before an offset."""
        at = bisect_left(self._starts, offset)
        return self._mentions[self._starts[at - 1]] if at else None

    def _entity(self, mention: Mention) -> Entity | None:
        return self._entities.get(self._document.name_of(mention))


def _may_be_mislinked(text: str, mention: Mention, written: str) -> bool:
    """Whether a linked name may be a firm that has no page, and so needs keys of its own."""
    if mention.type == "organisation":
        return " " in written and without_possessive(written) != mention.entity
    return is_called_firm(text, mention.start, mention.end)


@lru_cache(maxsize=65536)
def _keys(written: str, evidence: Evidence) -> Keys:
    """The "'s" of "Macy's" may be part of the name or not."""
    keys = written_keys(written, evidence)
    return keys + written_keys(written[:-2], evidence) if written.endswith(OWNS) else keys
