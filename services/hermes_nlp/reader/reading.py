"""The reader at work on one document: it reads sentences, and ties what they say to the document's mentions."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.analysis import Analysis
from hermes_nlp.findings import Finding, Sentence
from hermes_nlp.kernels import Ints
from hermes_nlp.reader.encoding import Subject
from hermes_nlp.reader.wording import BOILERPLATE, Wording, may_be_firm

if TYPE_CHECKING:  # These import ONNX Runtime, which ``fast`` does without.
    from hermes_nlp.reader.model import Model

_PARTIES = ("person", "organisation")
_REACH = 3  # How many sentences back the name may stand for which "she" or "the bank" stands.
_QUOTES = '"“”„«»'


class Reading:
    def __init__(self, analysis: Analysis, model: "Model", wording: Wording) -> None:
        self._model, self._wording = model, wording
        self._tokens, self._mentions = analysis.tokens, analysis.document.mentions
        self._entity_of: list[int] = analysis.mention_entities.tolist()
        self._targets = {
            number
            for number, mention in enumerate(self._mentions if analysis.targets else ())
            if not mention.in_title
            and any(mention.start < end and start < mention.end for start, end in analysis.targets)
        }
        self.watched = {*analysis.watched, *(self._entity_of[number] for number in self._targets)}
        """The entities whose every sentence is to be read."""
        self.mentions_in: dict[int, list[int]] = defaultdict(list)
        for number, sentence in enumerate(self._sentences_of(analysis.mention_tokens[:, 0]).tolist()):
            self.mentions_in[sentence].append(number)
        self._cues = wording.cues(self._tokens)
        self.boilerplate = {each for each in self.cued(BOILERPLATE) if wording.boilerplate.search(self._text(each))}
        self.sentences: dict[int, Sentence] = {}

    def cued(self, kind: int) -> list[int]:
        """The sentence of each word that is a cue of this kind."""
        sentences: list[int] = self._sentences_of(np.flatnonzero(self._cues == kind)).tolist()
        return sentences

    def parties(self, sentence: int) -> set[int]:
        """The entities that a sentence names, or may refer to."""
        named = [number for number in self.mentions_in[sentence] if self._is_party(number)]
        referred = [number for _, candidates in self._references(sentence) for number in candidates]
        return {self._entity_of[number] for number in (*named, *referred)}

    def name(self, number: int) -> str:
        """The title of what a mention is linked to, or else its own words."""
        mention = self._mentions[number]
        offset = 0 if mention.in_title else self._tokens.body_offset
        return mention.entity or self._tokens.text[offset + mention.start : offset + mention.end]

    def is_victim(self, sentence: int, number: int) -> bool:
        """Whether the sentence has a mention as the object of an attack, as in "violence against Wexlo"."""
        before = self._text(sentence)[: self._mentions[number].start - self._span(sentence)[0]]
        return number in self.mentions_in[sentence] and bool(self._wording.victim.search(before))

    def read(self, sentence: int) -> Sentence:
        subjects = sorted([*self._named(sentence), *self._traced(sentence)])
        answer = self._model.ask(self._text(sentence), [subject for subject, _ in subjects])
        own = self.mentions_in[sentence]
        findings = [
            Finding(number, answer.verdicts[place], number not in own)
            for place, (_, number) in enumerate(subjects)
            if place in answer.verdicts and self._is_party(number)
        ]
        relations = [(kind, subjects[head][1], subjects[tail][1]) for kind, head, tail in answer.relations]
        return Sentence(answer.tone, findings, relations)

    def _named(self, sentence: int) -> Iterator[tuple[Subject, int]]:
        """The sentence's parties and places. A plug-in's mentions may overlap, and then the first is taken."""
        (offset, stop), reached = self._span(sentence), 0
        for number in self.mentions_in[sentence]:
            mention, is_party = self._mentions[number], self._is_party(number)
            start, end = max(mention.start - offset, 0), min(mention.end, stop) - offset
            if start >= reached and (is_party or mention.type == "place"):
                is_common_noun = number in self._targets and self._text(sentence)[start:end].islower()
                yield Subject(start, end, is_party and not is_common_noun), number
                reached = end

    def _traced(self, sentence: int) -> Iterator[tuple[Subject, int]]:
        """A wrong guess would accuse a bystander. So where there is a choice, only a party already at risk is taken."""
        earlier = range(max(sentence - _REACH, -self._tokens.body_sentence), sentence)
        for subject, candidates in self._references(sentence):
            is_person = self._mentions[candidates[0]].type == "person"
            if len(candidates) > 1 or (is_person and any(map(self._wording.unnamed.search, map(self._text, earlier)))):
                findings = (
                    finding for at in earlier if at in self.sentences for finding in self.sentences[at].findings
                )
                at_risk = {self._entity_of[finding.mention] for finding in findings if finding.verdict.risks}
                candidates = [number for number in candidates if self._entity_of[number] in at_risk]
            if len(candidates) == 1:
                yield subject, candidates[0]

    def _references(self, sentence: int) -> Iterator[tuple[Subject, list[int]]]:
        """The first "she" and the first "the bank", each with a mention of every party that it may stand for."""
        text, offset = self._text(sentence), self._span(sentence)[0]
        for kind, pattern in zip(_PARTIES, (self._wording.person, self._wording.organisation), strict=True):
            if not (match := pattern.search(text)):
                continue
            start, end = offset + match.start(), offset + match.end()
            own = (self._mentions[number] for number in self.mentions_in[sentence])
            if any(each.start <= end + 1 and start < each.end for each in own):  # As in "the airline Wexlo".
                continue
            if any(self._mentions[number].start < start for number in self._candidates(sentence, kind)):
                continue  # As in "Quell said that she lied", where the name itself is asked about.
            if sum(map(text[: match.start()].count, _QUOTES)) % 2:  # A speaker may mean anyone.
                continue
            earlier = (self._candidates(each, kind) for each in range(sentence - 1, sentence - 1 - _REACH, -1))
            if candidates := next(filter(None, earlier), None):
                yield Subject(*match.span(), hidden=False), candidates

    def _candidates(self, sentence: int, kind: str) -> list[int]:
        """A mention of each person, or each firm, in a sentence."""
        found = {}
        for number in () if sentence in self.boilerplate else self.mentions_in[sentence]:
            mention = self._mentions[number]
            if mention.type == kind and (kind == "person" or may_be_firm(self.name(number))):
                found[self._entity_of[number]] = number
        return list(found.values())

    def _is_party(self, number: int) -> bool:
        return self._mentions[number].type in _PARTIES or self._entity_of[number] in self.watched

    def _sentences_of(self, tokens: NDArray[np.integer[Any]]) -> Ints:
        return (self._tokens.bounds.searchsorted(tokens, "right") - 1 - self._tokens.body_sentence).astype(np.int32)

    def _bounds(self, sentence: int) -> tuple[int, int]:
        place = sentence + self._tokens.body_sentence
        return self._tokens.bounds.item(place), self._tokens.bounds.item(place + 1)

    def _span(self, sentence: int) -> tuple[int, int]:
        return self._tokens.span(*self._bounds(sentence))

    def _text(self, sentence: int) -> str:
        return self._tokens.words(*self._bounds(sentence))
