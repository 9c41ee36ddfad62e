"""Explain why each name in a document was linked as it was: its candidates, their scores, and who voted."""

from hermes.messages.explanations import Candidate, Explanation, Place, Voter
from hermes.settings import Settings
from hermes_nlp.accents import Joined
from hermes_nlp.kb import Kind
from hermes_nlp.linking.annotator import TYPE_NAMES
from hermes_nlp.linking.candidates import OWN, ScoredCandidate
from hermes_nlp.linking.grouping import NONE, Name, as_name, stands_alone, unpack
from hermes_nlp.linking.languages import DEFAULT_LANGUAGE
from hermes_nlp.linking.spans import AFTER_MS, FIRST, GREETED, STOP
from hermes_nlp.linking.steps import Linker, Linkers
from hermes_nlp.linking.voting import REACH
from hermes_nlp.text.tokens import Tokens, tokenise

_MOST_VOTERS = 5  # For each candidate, so that they fit on a line.
_LEAST_VOTE = 0.005  # A smaller one would be printed as 0.00.


class Explainer:
    """Explains the links of any text. Build it once: it holds the models, and follows the user's entities file."""

    def __init__(self, settings: Settings) -> None:
        self._linkers = Linkers(settings)

    def explain(
        self,
        text: str,
        title: str | None = None,
        language: str | None = DEFAULT_LANGUAGE,
        collection: str | None = None,
    ) -> list[Explanation]:
        """An explanation for each name that is among the mentions, in the order they first appear."""
        linker = self._linkers.for_language(language, collection)
        body, heading = Joined(text), Joined(title or "")
        explanations = _DocumentExplainer(linker, tokenise(body.text, heading.text, language)).explanations()
        for place in (place for each in explanations for place in each.mentions):
            move = (heading if place.in_title else body).to_written
            place.start, place.end = move(place.start), move(place.end)
        return explanations


class _DocumentExplainer:
    """Links one document, and explains each of its names."""

    def __init__(self, linker: Linker, tokens: Tokens) -> None:
        self._linker, self._tokens, self._result = linker, tokens, linker.link(tokens)
        self._names = unpack(self._result.names)

    def explanations(self) -> list[Explanation]:
        tokens, result = self._tokens, self._result
        mentions: list[list[Place]] = [[] for _ in self._names]
        for (first, stop), index in zip(result.spans[:, FIRST : STOP + 1].tolist(), result.span_names, strict=True):
            words, in_title = tokens.words(first, stop), first < tokens.body_token
            mentions[index].append(Place(words, *tokens.span(first, stop), in_title))
        return [
            self._explain(index, mentions[index])
            for index, name in enumerate(self._names)
            if name.entity != NONE or stands_alone(name) or index in result.rules
        ]

    def _explain(self, index: int, mentions: list[Place]) -> Explanation:
        name, scored = self._names[index], self._scored(index)
        title, _, kind = (None, None, None) if name.entity == NONE else self._linker.identify(name.entity)
        candidates = [self._candidate(candidate, index) for candidate in scored]
        reason = self._reason(index, scored)
        return Explanation(self._text(name), kind or TYPE_NAMES[name.type], title, reason, mentions, candidates)

    def _scored(self, index: int) -> list[ScoredCandidate]:
        """All that the name could have been linked to: the one chosen, and then the likeliest first."""
        name, result, own = self._names[index], self._result, self._linker.own
        candidates, rows = result.candidates, result.candidates.rows_of(index)
        scored = [
            ScoredCandidate(candidates.entity.item(row), round(result.probabilities.item(row), 3), row)
            for row in rows
            if candidates.sense[row] != OWN
        ]
        scored.sort(key=lambda candidate: -candidate.score)
        if own and index in result.rules:
            rival = next((candidate.row for candidate in scored if candidate.score >= self._linker.threshold), None)
            scored = own.score_meanings(result.rules[index], rows, candidates, result.votes, rival) + scored
        return sorted(scored, key=lambda one: ((one.entity, one.row) != (name.entity, name.row), -one.score))

    def _candidate(self, candidate: ScoredCandidate, index: int) -> Candidate:
        votes, candidates = self._result.votes[candidate.row], self._result.candidates
        strongest = [at for at in (-votes).argsort(kind="stable")[:_MOST_VOTERS].tolist() if votes[at] >= _LEAST_VOTE]
        voters = [Voter(self._text(self._names[index + at - REACH]), round(votes.item(at), 3)) for at in strongest]
        commonness = None if candidates.sense[candidate.row] == OWN else round(candidates.share.item(candidate.row), 3)
        total = round(float(votes.sum()), 3)
        return Candidate(*self._linker.identify(candidate.entity), candidate.score, commonness, total, voters)

    def _reason(self, index: int, scored: list[ScoredCandidate]) -> str:
        is_linked, rules = self._names[index].entity != NONE, self._result.rules.get(index)
        if rules and rules.are_binding:
            return f"your entities file says that it {'always means this' if is_linked else 'is never linked'}"
        if not scored:
            return self._why_no_candidates(index)
        is_own, threshold = self._result.candidates.sense[scored[0].row] == OWN, self._linker.threshold
        if is_linked:
            return "it is in your entities file" if is_own else f"its score reaches the threshold of {threshold}"
        if is_own:
            return "the text does not tell apart the entities in your file that share this name"
        if self._linker.base.kind(scored[0].entity) == Kind.CONCEPT:
            return "its likeliest sense is a common noun"
        return f"no candidate reaches the threshold of {threshold}"

    def _why_no_candidates(self, index: int) -> str:
        name = self._names[index]
        if name.cues & GREETED:
            return "it is the given name of someone who is greeted, or who signs"
        if index in self._result.rules:
            return "your entities file blocks its senses"
        if name.cues & AFTER_MS and self._linker.base.senses(self._text(name)):
            return "the text gives this surname only to a man"
        return "the knowledge base does not have this name"

    def _text(self, name: Name) -> str:
        return as_name(self._tokens.text[name.start : name.end], name.cues)
