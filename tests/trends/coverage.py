"""A made-up month of coverage, which ends in a burst and a swing."""

from datetime import timedelta

from tests.documents import at, entity, tagged

TODAY = at("2025-03-01T12:00Z")
BURSTING = ["Orvane Bank", "Kestrel Air", "Port Selwyn", "Halden Mills", "Tessaly Foods", "Brightwater"]


def report(name, days_ago, *entities, **fields):
    return tagged(name, "Text.", published=TODAY - timedelta(days=days_ago), entities=list(entities), **fields)


def month(collection="public"):
    """The ministry is in every document, and Norrland Steel in half. Only the tone toward the latter changes."""
    documents = []
    for day in range(20):
        for number in range(12):
            named = [entity("The Ministry", "neutral")]
            if number % 2:
                named.append(entity("Norrland Steel", "positive" if day else "negative"))
            if day == 0 and number < 6:
                named += map(entity, BURSTING)
            documents.append(report(f"{collection}-{day}-{number}", day, *named, collection=collection))
    return documents


def tombstone(document):
    return tagged(document.id, collection=document.collection, revision=document.revision + 1, deleted=True)


def names(trends, kind="burst"):
    return {trend.entity for trend in trends if trend.kind == kind}
