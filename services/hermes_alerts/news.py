"""What a document adds to an alert's memory of a party. ``hermes.screening.matters`` says what is the same matter."""

from msgspec.structs import replace

from hermes.alerts.state import Memory, News, Subject, Told, name_hash
from hermes.messages import Entity, Risk, Sentiment, TaggedDocument, Tone
from hermes.screening.matters import Outline, extended, file_under, matter_of, without
from hermes.screening.signatures import DAY, Prominence, Signature, in_order, signature
from hermes_alerts.parties import Party

NEW_STORY = "new story"

_MOST_REMEMBERED = 300  # Matters of one party, and subjects. Each takes 1 kB, and is compared with every match.
_OPENING = 300  # Characters. A name that first comes later is too slight for stories to be merged on it.
_WHOLE_ARTICLE = 2000  # Characters. Real articles this long shared a story for what they said, and not for a name.
_RETOLD = 3 * DAY  # Outlets report one event within this time, even over a weekend.
_EVENTS_OF_RISKS = frozenset(("bankruptcy", "cyberattack", "fine"))  # Told as a matter, they are not told again.


def learn(memory: Memory, document: TaggedDocument, party: Party, *, is_story_told: bool) -> list[News]:
    """Add a document to the memory of a party, and return what was news."""
    about = signature(document, party.entity)
    outlines = [*memory.matters, *(subject.outline for subject in memory.subjects)]
    is_known = is_story_told and any(about.story in outline.stories for outline in outlines)
    if is_known and document.duplicate_of and not document.replay:
        return _matters(memory, document, [risk for risk in party.risks if _is_update(memory, document, risk)])
    if party.is_for_risks:
        return _matters(memory, document, party.risks)
    if document.replay and is_story_told and not is_known:
        return []  # It is not remembered either, so that the party's next report is told.
    subject, reason = _subject(memory, document, party, about)
    # Nobody asked for risks here, and most doubtful ones are wrong.
    matters = _matters(memory, document, party.risks, Prominence.PASSING)
    if subject.is_unread and party.risks:
        matters, subject.is_unread = [], False
    if document.replay and is_story_told:
        return []
    return [*matters, *([News(reason, name_hash(party.entity.name))] if reason else [])]


def unlearn(memory: Memory, document: TaggedDocument, risk: Risk) -> None:
    """Take back a finding that was marked wrong, so that it does not hide a true report of the same thing."""
    finding = signature(document, document.entities[risk.entity], risk)
    beside = [each for each in document.risks if (each.entity, each.sentence) == (risk.entity, risk.sentence)]
    told = in_order([risk, *beside])[0]

    def left_of(matter: Outline) -> Outline | None:
        """Of one sentence's findings in one matter, only the first was told. If that stands, so does the matter."""
        return matter if told is not risk and told.type in matter.types else without(matter, finding)

    memory.matters = list(filter(None, map(left_of, memory.matters)))


def trim(memory: Memory) -> None:
    memory.matters = sorted(memory.matters, key=lambda each: each.last)[-_MOST_REMEMBERED:]
    memory.subjects = sorted(memory.subjects, key=lambda each: each.outline.last)[-_MOST_REMEMBERED:]


def development(before: Told | Subject, document: TaggedDocument, sentiments: list[Sentiment | None]) -> str | None:
    """Add a document's events and tones to what was told. Return the reason to tell of it, if there is one."""
    events, tones = {event.type for event in document.events} - before.events, _tones(sentiments) - before.tones
    before.events, before.tones = before.events | events, before.tones | tones
    if document.replay or document.duplicate_of:
        return None
    if isinstance(before, Subject) and before.has_matter:
        events, tones = events - _EVENTS_OF_RISKS, set()
    if events:
        return f"new event: {', '.join(sorted(events))}"
    # Each tone is told once, since the sources of a long story disagree back and forth.
    return next((f"tone turned {tone}" for tone in sorted(tones)), None)


def _matters(
    memory: Memory, document: TaggedDocument, risks: list[Risk], least: Prominence = Prominence.DOUBTFUL
) -> list[News]:
    before: dict[int, Outline | None] = {}
    filed: dict[int, list[tuple[Risk, Signature]]] = {}
    for risk in in_order(risks):
        finding = signature(document, document.entities[risk.entity], risk)
        # Replays come in any order, and must not move a matter to a stage that was never told.
        if finding.prominence < least or (document.replay and matter_of(memory.matters, finding) is not None):
            continue
        place, outline = file_under(memory.matters, finding)
        before.setdefault(place, outline)
        filed.setdefault(place, []).append((risk, finding))
    news = []
    for place, outline in before.items():
        stage = memory.matters[place].stage
        if outline is None or outline.stage != stage:
            risk, finding = max(filed[place], key=lambda pair: pair[0].stage == stage)
            party, is_uncertain = document.entities[risk.entity].name, finding.prominence == Prominence.DOUBTFUL
            reason = "new stage" if outline else "new matter"
            news.append(News(reason, name_hash(party), risk.type, risk.stage, is_uncertain))
    return news


def _is_update(memory: Memory, document: TaggedDocument, risk: Risk) -> bool:
    """Whether a copy opens with new words on a known matter, as a wire report does once the verdict is in."""
    finding = signature(document, document.entities[risk.entity], risk)
    place = matter_of(memory.matters, finding) if finding.prominence.is_news else None
    return place is not None and finding.sentence not in memory.matters[place].sentences


def _subject(memory: Memory, document: TaggedDocument, party: Party, about: Signature) -> tuple[Subject, str | None]:
    """File a document under what it is about. Return that, and the reason to tell of it."""
    opens, is_new = _opens(document, party.entity), False
    in_story = [subject for subject in memory.subjects if about.story in subject.outline.stories]
    if subject := _same(in_story, about) or _by_story(in_story, document, about, opens):
        subject.outline = extended(subject.outline, about)
    else:
        # A subject keeps to one story. One that took in others would soon resemble all that is said of the party.
        recent = [each for each in memory.subjects if each.leads and abs(about.time - each.outline.last) <= _RETOLD]
        told = _same(recent, about) if opens else None
        subject = replace(told, leads=False) if told else Subject(extended(None, about), set(), set(), leads=opens)
        subject.outline, is_new = extended(None, about), told is None
        memory.subjects.append(subject)
    subject.has_matter |= bool(party.risks)
    reason = development(subject, document, [party.entity.sentiment])
    return subject, NEW_STORY if is_new else reason


def _same(subjects: list[Subject], about: Signature) -> Subject | None:
    place = matter_of([subject.outline for subject in subjects], about)
    return None if place is None else subjects[place]


def _by_story(in_story: list[Subject], document: TaggedDocument, about: Signature, opens: bool) -> Subject | None:
    """The story is trusted where it cannot have been merged on the party's name, or nothing else can be compared."""
    for subject in reversed(in_story):
        outline = subject.outline
        is_whole = len(document.text) > _WHOLE_ARTICLE and abs(about.time - outline.last) <= _RETOLD
        is_foreign = (about.language or "") not in outline.languages
        can_compare = (about.names and outline.names) if is_foreign else (about.words or about.names)
        if is_whole or not (opens and can_compare):
            return subject
    return None


def _opens(document: TaggedDocument, party: Entity) -> bool:
    """Whether the title or the opening names a party."""
    early = (each for each in document.mentions if each.in_title or each.start < _OPENING)
    is_written = party.name in f"{document.title} {document.text[:_OPENING]}"
    return is_written or any(document.name_of(mention) == party.name for mention in early)


def _tones(sentiments: list[Sentiment | None]) -> set[Tone]:
    return {sentiment.label for sentiment in sentiments if sentiment and sentiment.label != "neutral"}
