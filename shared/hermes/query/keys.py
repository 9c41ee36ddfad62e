"""The terms of the ``key`` field, and times as numbers: spelt here for both documents and queries."""

import re
import unicodedata
from datetime import UTC, datetime
from functools import lru_cache

from hermes.messages import Risk, Tone

OPEN_START, OPEN_END = -(2**40), 2**40
"""The sides that a validity window leaves open."""
LONGEST_KEY = 250  # Characters. A name is cut to this, since both indexes limit the size of a term.
TAGGED = "tagged"
READ_CAREFULLY = "read carefully"
ANY_VALUE = "*"
ANY_RISK = "any"
WRONG_RISK = "wrong risk"
SPOKE = "spoke"
TONES: tuple[Tone, ...] = ("negative", "neutral", "positive")

_ACCENTS = re.compile("[\u0300-\u036f]")
_PUNCTUATION = str.maketrans("’‘–—_", "''-- ")


@lru_cache(maxsize=65536)
def fold(name: str) -> str:
    """Letter case, accents and the shape of quotes and dashes do not tell names apart."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", name[:LONGEST_KEY].casefold()))
    return " ".join(bare.translate(_PUNCTUATION).split())


def entity_key(name_or_qid: str) -> str:
    return key("entity", name_or_qid)


def tied_key(party_key: str, what: str) -> str:
    """A tone, or the key of a risk or an event, tied to a party that is known by one of its keys."""
    # The party comes first, since an index stores a shared beginning once. No folded name has a tab.
    return f"{party_key}\t{what}"


def risk_key(kind: str, stage: str | None) -> str:
    return key("risk", f"{kind}/{stage or ''}")


def risk_keys(risk: Risk) -> list[str]:
    return [risk_key(kind, stage) for kind in (risk.type, ANY_RISK) for stage in (risk.stage, None)]


def key(field: str, value: str) -> str:
    return f"{field}={fold(value)}"


def topic_names(label: str) -> set[str]:
    """A topic answers to its whole label, and to any one word of it."""
    return {label, *re.findall(r"\w+", label)} - {"and"}


def field_key(field: str, value: str | None = None) -> str:
    """A value of a plug-in's field. With no value, it says only that the document has the field."""
    return key("field", field) if value is None else key(f"field.{field}", value)


def seconds(moment: datetime, *, local: bool = False) -> int:
    """Seconds since 1970. ``local``, like a time with no zone, reads the clock as if it were UTC."""
    return int((moment.replace(tzinfo=UTC) if local or not moment.tzinfo else moment).timestamp() // 1)
