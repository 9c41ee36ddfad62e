"""The messages that travel between stages. ``schemas/`` is generated from these classes.

Offsets count code points and exclude their end. A document's times carry their offset from UTC.
"""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

Kind = Literal["article", "post", "document", "mail"]
Tone = Literal["negative", "neutral", "positive"]
EntityType = Literal["person", "organisation", "place", "other"]
TimeType = Literal["DATE", "TIME", "DURATION", "SET"]
IdentifierType = Literal["iban", "phone", "email", "amount"]
Grain = Literal["second", "minute", "hour", "day", "week", "month", "quarter", "year"]
RiskType = Literal[
    "fraud",
    "corruption",
    "money laundering",
    "sanctions",
    "terrorism",
    "other crime",
    "regulatory",
    "lawsuit",
    "distress",
    "cyber",
    "safety",
    "misconduct",
]
RiskStage = Literal["alleged", "investigated", "charged", "established", "cleared"]

SameId = Literal["edit", "same-url", "compare", "other"]

Id = Annotated[str, Meta(min_length=1, max_length=128)]
Collection = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9_-]{0,63}$")]
HIGHEST_REVISION = 45 * 10**14
"""In the year 2112. The cleaner lowers any higher one, which leaves room above it for deletions within 63 bits."""
Revision = Annotated[
    int, Meta(ge=0, lt=4503 * 10**12, description="Microseconds since 1970: the edit, else the fetch.")
]
Replay = Annotated[int, Meta(ge=0, lt=2**16, description="How many times the document was run again.")]
Instant = Annotated[datetime, Meta(tz=True)]


class Head(Struct, kw_only=True, gc=False):
    """The fields that place a message in its document's history. Decoding only these is nearly free."""

    schema: Literal[1] = 1
    id: Id
    revision: Revision = 0
    replay: Replay = 0
    deleted: bool = False

    def head(self) -> "Head":
        """These fields, without the rest of the message."""
        return Head(id=self.id, revision=self.revision, replay=self.replay, deleted=self.deleted)


class RawItem(Head, kw_only=True):
    """An item as its source gave it: a message on ``news``.

    It needs ``text``, ``html``, ``body`` or ``title``, unless it is a deletion. What is stated here wins over what
    the cleaner finds. With no ``revision`` or ``fetched``, the time at which the bus took the message stands for them.
    """

    collection: Collection | None = None
    """By default ``private``."""
    kind: Kind = "article"
    source: str | None = None
    source_id: str | None = None
    url: str | None = None
    parent: str | None = None
    origin: str | None = None
    """Where the item was read, such as ``inbox.mbox#12``. Errors name it by this."""
    title: str | None = None
    language: str | None = None
    authors: list[str] = []
    published: Instant | None = None
    fetched: Instant | None = None
    text: str | None = None
    html: str | None = None
    body: bytes | None = None
    """A file's bytes, gzipped or not, in base64. ``media_type`` or ``filename`` says how to read them."""
    media_type: str | None = None
    filename: str | None = None
    received: Instant | None = None
    """When it reached its owner, if before ``fetched``. Retention counts from this, and not from ``published``."""
    same_id: SameId = "edit"
    """What it is if a document with other content has its id: an ``edit``, or an ``other`` item, which gets a new id.

    With ``compare``, their texts decide. With ``same-url``, it is an edit unless their addresses differ.
    """
    expired: bool = False
    """Marks a deletion by retention, after which new content may take the id."""
    moved_from: Collection | None = None
    """Marks a replay that moves its document to ``collection`` for good. It is where the document first was."""


class CleanDocument(Head, kw_only=True):
    """Plain text with its metadata: a message on ``clean-news``. A deletion has no content."""

    collection: Collection
    kind: Kind
    source: str | None = None
    source_id: str | None = None
    url: str | None = None
    parent: str | None = None
    title: str | None = None
    text: str = ""
    language: str | None = None
    authors: list[str] = []
    published: Instant | None = None
    fetched: Instant
    quotes: list["Quote"] = []

    @property
    def written(self) -> datetime:
        """The time from which relative times count."""
        return self.published or self.fetched


class Quote(Struct, gc=False):
    """A stretch of a mail that repeats an earlier one. Its times count from ``written``, if that is known."""

    start: int
    end: int
    written: Instant | None = None


class Sentiment(Struct, gc=False):
    """A tone. The score runs from -1 to 1."""

    label: Tone
    score: float


class Mention(Struct, gc=False):
    """A name in the text, or in the title if ``in_title``. ``entity`` is null when the name is not linked."""

    start: int
    end: int
    entity: str | None
    qid: str | None
    type: EntityType
    score: float
    sentiment: Tone | None = None
    in_title: bool = False


class Entity(Struct, gc=False):
    """Someone or something that the document names. ``evidence`` is the sentence that best shows the tone."""

    name: str
    qid: str | None
    type: EntityType
    salience: float = 0.0
    sentiment: Sentiment | None = None
    evidence: int | None = None
    linked: bool = True


class Time(Struct, gc=False):
    """A TIMEX3 time expression, with the interval that it covers when it has one."""

    start: int
    end: int
    type: TimeType
    value: str
    begin: datetime | None = field(default=None, name="from")
    until: datetime | None = None


class Validity(Struct, gc=False):
    """How long the text says that something holds. Null is an open side, and ``vague`` marks an estimated end."""

    begin: datetime | None
    end: datetime | None
    grain: Grain
    vague: bool = False


class Topic(Struct, gc=False):
    """A top-level IPTC Media Topic, or one of the user's own."""

    label: str
    score: float


class Relation(Struct, gc=False):
    """A relation named as in Wikidata. ``head`` and ``tail`` index ``mentions``. The title has no ``sentence``."""

    type: str
    head: int
    tail: int
    sentence: int | None


class Role(Struct, gc=False):
    """A part that a stretch of the text plays in an event, or a stretch of the title if ``in_title``."""

    role: str
    start: int
    end: int
    in_title: bool = False

    def overlaps(self, other: "Role | Mention") -> bool:
        return self.in_title == other.in_title and self.start < other.end and other.start < self.end


class Event(Struct, gc=False):
    """Something that the text reports as having happened. ``sentence`` is null for the title."""

    type: str
    sentence: int | None
    roles: list[Role]


class Risk(Struct, gc=False, omit_defaults=True):
    """Something adverse about a party, which indexes ``entities`` and ``mentions``. The title has no ``sentence``."""

    entity: int
    mention: int
    type: RiskType
    stage: RiskStage
    sentence: int | None
    score: float
    confirmed: Annotated[bool, Meta(description="An analyst has confirmed it.")] = False


class Quotation(Struct, gc=False):
    """Direct speech in the text, without its marks. The speaker indexes ``entities`` and ``mentions``, or is null."""

    start: int
    end: int
    entity: int | None
    mention: int | None


class Identifier(Struct, gc=False, omit_defaults=True):
    """An account, number, address or sum in the text, or in the title if ``in_title``. ``value`` is its plain form."""

    type: IdentifierType
    value: str
    start: int
    end: int
    in_title: bool = False


class TaggedDocument(CleanDocument, kw_only=True):
    """A document with its annotations: a message on ``tagged-news``.

    An annotation that is not supported for the document's language is null or empty.
    """

    sentences: list[tuple[int, int]] = []
    mentions: list[Mention] = []
    entities: list[Entity] = []
    times: list[Time] = []
    validity: Validity | None = None
    sentiment: Sentiment | None = None
    topics: list[Topic] = []
    relations: list[Relation] = []
    events: list[Event] = []
    risks: list[Risk] = []
    wrong_risks: Annotated[list[Risk], Meta(description="Those that an analyst marked wrong.")] = []
    summary: list[int] = []
    quotations: list[Quotation] = []
    identifiers: list[Identifier] = []
    fields: Annotated[dict[str, list[str]], Meta(description="The values of each field that a plug-in adds.")] = {}
    story: str | None = None
    duplicate_of: str | None = None
    versions: dict[str, str] = {}
    """The version of each annotator that ran. Empty until the document is tagged."""
    skipped: list[str] = []
    """The annotators that have no model for its language."""

    def sentence(self, number: int | None) -> str:
        """With no number, the title."""
        return self.title or "" if number is None else self.text[slice(*self.sentences[number])]

    def words(self, stretch: Mention | Role) -> str:
        return (self.title or "" if stretch.in_title else self.text)[stretch.start : stretch.end]

    def describe(self, risk: Risk) -> str:
        return f"{self.entities[risk.entity].name}: {risk.type} ({risk.stage})"

    def spoken(self, quotation: Quotation) -> str:
        """Its words on one line, in quotation marks, after its speaker's name if that is known."""
        speaker = "" if quotation.entity is None else f"{self.entities[quotation.entity].name}: "
        return f"{speaker}“{' '.join(self.text[quotation.start : quotation.end].split())}”"

    def name_of(self, mention: Mention) -> str:
        """Its entity, or else its words."""
        return mention.entity or self.words(mention)


class DeadLetter(Struct, kw_only=True, gc=False):
    """A message that a stage could not handle, with its cause: a message on ``dead-letters``."""

    schema: Literal[1] = 1
    id: str
    """The document's id, or a hash of the payload when it has none."""
    stage: str
    origin: str
    """The file, URL or bus position that the item came from."""
    cause: str
    failed: Instant
    version: int = 0
    collection: str | None = None
    topic: str | None = None
    """The topic that the payload was read from. Null when it never became a message."""
    document: str | None = None
    """For a row that could not be read: the document that it would have been, with which it is deleted."""
    payload: bytes = b""
