"""The values of the filters that have only so many: those that Hermes ships, and those of a user's own files."""

from typing import Literal, get_args

from hermes.messages import IdentifierType
from hermes.settings import Settings

Closed = Literal["event", "relation", "topic"]

QUOTATION = "quotation"
HAS: tuple[str, ...] = (*get_args(IdentifierType), QUOTATION)
SHIPPED: dict[Closed, tuple[str, ...]] = {
    "event": (
        "acquisition",
        "appointment",
        "bankruptcy",
        "cyberattack",
        "earthquake",
        "fine",
        "layoffs",
        "resignation",
    ),
    "relation": ("child", "employer", "founded by", "headquarters location", "member of", "owned by", "spouse"),
    "topic": (
        "arts, culture, entertainment and media",
        "conflict, war and peace",
        "crime, law and justice",
        "disaster, accident and emergency incident",
        "economy, business and finance",
        "education",
        "environment",
        "health",
        "human interest",
        "labour",
        "lifestyle and leisure",
        "politics",
        "religion",
        "science and technology",
        "society",
        "sport",
        "weather",
    ),
}
"""A machine that only searches loads no model, so they are listed here. A test compares them with the models'."""


def defined(name: Closed, settings: Settings) -> list[str]:
    """The user's own types, which no document may have yet."""
    from hermes.parsing.own_files import read_definitions

    if name == "topic":
        return list(read_definitions(settings.topics, "topics")) if settings.topics else []
    tables = read_definitions(settings.events, "events").get("events") if name == "event" and settings.events else None
    return list(tables) if isinstance(tables, dict) else []
