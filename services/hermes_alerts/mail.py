"""Sends alerts by e-mail: matches as plain text, and a briefing as text and HTML."""

import re
from collections.abc import Iterator
from email.message import EmailMessage
from email.utils import formatdate, parseaddr

from hermes.alerts.briefings import Briefing
from hermes.alerts.definitions import Alert, Channel
from hermes.alerts.matches import Match
from hermes.ports.backend import Backend
from hermes.screening.page import as_html
from hermes.screening.reports import as_text
from hermes.settings import Settings
from hermes_alerts.smtp import submit

_MAX_SUBJECT = 200  # Characters: more than a mail program shows.
_ENCODING = "quoted-printable"  # By default it would be eight bits, which SMTP allows only if both ends have agreed.


def split(alert: Alert, matches: list[Match]) -> Iterator[list[Match]]:
    """Put all the matches in one mail."""
    if matches:
        yield matches


def send(backend: Backend, alert: Alert, channel: Channel, message_id: str, matches: list[Match]) -> None:
    settings, first = backend.settings, matches[0]
    about = f"{len(matches)} matches" if matches[1:] else first.matters or first.title or first.snippet
    message = _headed(settings, channel, message_id, f"[{alert.label}] {about}")
    paragraphs = [_paragraph(match, settings.web_address()) for match in matches]
    message.set_content("\n\n".join([*paragraphs, f"The query: {alert.query}"]), cte=_ENCODING)
    submit(message, settings)


def send_briefing(backend: Backend, alert: Alert, channel: Channel, message_id: str, briefing: Briefing) -> None:
    settings = backend.settings
    message = _headed(settings, channel, message_id, f"[{alert.label}] {briefing.title}")
    message.set_content(f"{as_text(briefing.report)}\n{briefing.link(settings.web_address())}\n", cte=_ENCODING)
    message.add_alternative(as_html(briefing.report), subtype="html", cte=_ENCODING)
    submit(message, settings)


def _headed(settings: Settings, channel: Channel, message_id: str, subject: str) -> EmailMessage:
    """A mail with no content yet. Its Message-ID is the same at each try, so that a mailbox can drop a repeat."""
    message = EmailMessage()
    message["Subject"] = _one_line(subject)[:_MAX_SUBJECT]
    message["From"], message["To"] = _sender(settings), channel.target
    message["Date"], message["Auto-Submitted"] = formatdate(localtime=True), "auto-generated"
    message["Message-ID"] = f"<{message_id}@{parseaddr(_sender(settings))[1].rpartition('@')[2]}>"
    return message


def _one_line(text: str) -> str:
    """A header's ``=?…?=`` is decoded as it is set, and could then hold line breaks, and so headers of its own."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip().replace("=?", "= ?")


def _sender(settings: Settings) -> str:
    """Return the From address. Microsoft 365 refuses any that the signed-in account may not send as."""
    user = settings.smtp_user or ""
    return settings.mail_from or (user if "@" in user else "hermes@localhost")


def _paragraph(match: Match, address: str) -> str:
    return "\n".join(
        filter(None, [match.title, f"({match.why})", match.snippet, f"{address}/documents/{match.document}"])
    )
