"""Why each name in a document was linked as it was: its candidates, their scores, and who voted."""

from hermes.explanations import Candidate, Explanation, Place, Voter
from hermes.settings import Settings
from hermes_nlp.kb import Kind
from hermes_nlp.linking.ballot import OWN
from hermes_nlp.linking.linker import Linker, Reading
from hermes_nlp.linking.linkers import Linkers
from hermes_nlp.linking.links import Link, identify
from hermes_nlp.linking.names import TYPE_NAMES, Name
from hermes_nlp.linking.own import contest
from hermes_nlp.linking.spots import AFTER_MS, FIRST, GREETED, STOP
from hermes_nlp.linking.voting import REACH
from hermes_nlp.text.tokens import tokenise

_MOST_VOTERS = 5


class Explainer:
    """Build it once: it holds the models, and follows the user's entities file as the annotator does."""

    def __init__(self, settings: Settings) -> None:
        self._linkers = Linkers(settings)

    def explain(self, text: str, title: str | None = None, language: str | None = "en") -> list[Explanation]:
        """One for each name that is among the mentions, in the order they first appear."""
        tokens, linker = tokenise(text, title), self._linkers.for_language(language)
        reading = linker.read(tokens)
        mentions: list[list[Place]] = [[] for _ in reading.names]
        for (first, stop), owner in zip(reading.spots[:, FIRST : STOP + 1].tolist(), reading.owners, strict=True):
            mentions[owner].append(
                Place(tokens.words(first, stop), *tokens.span(first, stop), first < tokens.body_token)
            )
        return [
            _explain(place, reading, linker, mentions[place])
            for place, name in enumerate(reading.names)
            if reading.links[place] or name.stands_alone() or name.rules
        ]


def _explain(place: int, reading: Reading, linker: Linker, mentions: list[Place]) -> Explanation:
    name, link, ballot = reading.names[place], reading.links[place], reading.ballot
    rows = ballot.rows_of(place)
    known = [
        Link(*identify(linker.base, ballot.entity.item(row)), round(reading.chances.item(row), 3), row)
        for row in rows
        if ballot.sense[row] != OWN
    ]
    known.sort(key=lambda candidate: -candidate.score)
    own = []
    if name.rules and name.rules.meanings:
        own = contest(name, rows, ballot, reading.votes, next((c for c in known if c.score >= linker.threshold), None))
    candidates = sorted([*own, *known], key=lambda candidate: (candidate != link, -candidate.score))
    return Explanation(
        " ".join(name.text.split()),
        (link and link.type) or TYPE_NAMES[name.type],
        link.title if link else None,
        _reason(place, reading, linker, candidates),
        mentions,
        [_candidate(candidate, place, reading) for candidate in candidates],
    )


def _candidate(link: Link, place: int, reading: Reading) -> Candidate:
    votes = reading.votes[link.row]
    strongest = [at for at in (-votes).argsort(kind="stable")[:_MOST_VOTERS].tolist() if votes[at] >= 0.005]
    voters = [Voter(reading.names[place + at - REACH].text, round(votes.item(at), 3)) for at in strongest]
    commonness = None if reading.ballot.sense[link.row] == OWN else round(reading.ballot.share.item(link.row), 3)
    return Candidate(link.title, link.qid, link.type, link.score, commonness, round(float(votes.sum()), 3), voters)


def _reason(place: int, reading: Reading, linker: Linker, candidates: list[Link]) -> str:
    rules, link = reading.names[place].rules, reading.links[place]
    if rules and rules.are_binding:
        return f"your entities file says that it {'always means this' if link else 'is never linked'}"
    if link:
        is_own = reading.ballot.sense[link.row] == OWN
        return "it is in your entities file" if is_own else f"its score reaches the threshold of {linker.threshold}"
    if not candidates:
        return _why_no_candidates(reading.names[place], linker)
    best = candidates[0].row
    if reading.ballot.sense[best] == OWN:
        return "the text does not tell apart the entities in your file that share this name"
    if linker.base.kind(reading.ballot.entity.item(best)) == Kind.CONCEPT:
        return "its likeliest sense is a common noun"
    return f"no candidate reaches the threshold of {linker.threshold}"


def _why_no_candidates(name: Name, linker: Linker) -> str:
    if name.cues & GREETED:
        return "it is the given name of someone who is greeted, or who signs"
    if name.rules:
        return "your entities file blocks its senses"
    if name.cues & AFTER_MS and linker.base.senses(name.text):
        return "the text gives this surname only to a man"
    return "the knowledge base does not have this name"
