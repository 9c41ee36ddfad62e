"""The sample that ``hermes demo`` opens. Only its places and institutions are real: the rest is invented.

In its TOML files, ``hours_ago`` keeps a document current, and ``{date+N}`` stands for the date N days from today.
"""

import re
import shutil
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from email.message import EmailMessage
from pathlib import Path
from typing import Any

from hermes.access.users import User, Users
from hermes.alerts import Alerts
from hermes.alerts.definitions import NewAlert
from hermes.messages import RawItem
from hermes.ports.backend import Backend
from hermes.search.watchlists import Watchlists
from hermes_nlp.linking.entity_file import entity_file
from hermes_producer.intake import Intake

_FOLDER = Path(__file__).parent
_FOLLOWS = ["Quillon Bank", "Norvane Shipping"]
_WATCHLISTS = {
    "counterparties": ["Quillon Bank", "Norvane Shipping", "Tessaro Ports", "Vantrel Motors", "Aldermoor Airways"],
    "portfolio": ["Heliora Energy", "Lumeris Therapeutics", "Brindlewick Foods", "Corvessa Telecom", "Ondaline Rail"],
}
_ALERT = NewAlert(name="Trouble at a counterparty", query="list:counterparties sentiment:negative")


def add_sample_records(backend: Backend, admin: str) -> None:
    """Give a new home the sample's entities, watchlists and alert. What was since changed in it is left alone."""
    users = Users(backend.store)
    if users.all():
        return
    shutil.copyfile(_FOLDER / "entities.csv", entity_file(backend.settings))
    for name, entities in _WATCHLISTS.items():
        Watchlists(backend).replace(name, entities)
    users.put(User(name=admin, role="admin", collections=None, follows=_FOLLOWS))
    Alerts(backend).add(_ALERT, admin)


def sample_items(intake: Intake, now: datetime) -> list[RawItem]:
    """Oldest first. Their ids never change, so pushing them on a later day moves them to that day."""
    hour = now.replace(minute=0, second=0, microsecond=0)
    entries = [
        entry
        for path in sorted(_FOLDER.glob("*.toml"))
        for entry in tomllib.loads(path.read_text(encoding="utf-8"))["document"]
    ]
    entries.sort(key=lambda entry: -entry["hours_ago"])
    return [item for entry in entries for item in _items(intake, entry, hour)]


def _items(intake: Intake, entry: dict[str, Any], now: datetime) -> Iterator[RawItem]:
    kind, hours_ago = entry.pop("kind", "article"), entry.pop("hours_ago")
    name = entry.get("title", entry["text"])
    text = _spelt_out(entry.pop("text"), now)
    content: dict[str, Any] = {"text": text}
    if attachment := entry.pop("attachment", None):
        content = {"body": _mail(entry["title"], text, attachment), "media_type": "message/rfc822"}
    for place, source in enumerate([entry.pop("source"), *entry.pop("reprinted_by", [])]):
        published = now - timedelta(hours=hours_ago, minutes=-20 * place)
        yield replace(intake, is_open=True).item(
            kind, ("sample", source, name), source=source, published=published, **content, **entry
        )


def _spelt_out(text: str, now: datetime) -> str:
    def date(found: re.Match[str]) -> str:
        day = now + timedelta(days=int(found[1]))
        return f"{day:%B} {day.day}"

    unwrapped = "\n\n".join(" ".join(paragraph.split()) for paragraph in text.split("\n\n"))
    return re.sub(r"\{date\+([0-9]+)\}", date, unwrapped)


def _mail(subject: str, text: str, attachment: str) -> bytes:
    mail = EmailMessage()
    mail["Subject"] = subject
    mail.set_content(text)
    mail.add_attachment(attachment, filename="Counterparty review.txt")
    # A random boundary would make each run's mail an edit of the last.
    mail.set_boundary("sample")
    return mail.as_bytes()
