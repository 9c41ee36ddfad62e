"""Sends alerts by e-mail, as plain text."""

from collections.abc import Iterator
from email.message import EmailMessage
from email.utils import formatdate, parseaddr

from hermes.alerts.definitions import Alert, Channel
from hermes.alerts.matches import Match
from hermes.ports.backend import Backend
from hermes.settings import Settings
from hermes_alerts.smtp import submit

_MAX_SUBJECT = 200  # Characters: more than a mail program shows.


def split(alert: Alert, matches: list[Match]) -> Iterator[list[Match]]:
    """Put all the matches in one mail."""
    if matches:
        yield matches


def send(backend: Backend, alert: Alert, channel: Channel, message_id: str, matches: list[Match]) -> None:
    """Send one mail. Its Message-ID is the same at each try, so that a mailbox can drop a repeat."""
    settings, message = backend.settings, EmailMessage()
    about = f"{len(matches)} matches" if len(matches) > 1 else matches[0].title or matches[0].snippet
    message["Subject"] = " ".join(f"[{alert.label}] {about}".split())[:_MAX_SUBJECT]
    message["From"], message["To"] = _sender(settings), channel.target
    message["Date"], message["Auto-Submitted"] = formatdate(localtime=True), "auto-generated"
    message["Message-ID"] = f"<{message_id}@{parseaddr(_sender(settings))[1].rpartition('@')[2]}>"
    paragraphs = [_paragraph(match, settings.web_address()) for match in matches]
    # By default it would be sent in eight bits, which SMTP allows only if both ends have agreed.
    message.set_content("\n\n".join([*paragraphs, f"The query: {alert.query}"]), cte="quoted-printable")
    submit(message, settings)


def _sender(settings: Settings) -> str:
    """Return the From address. Microsoft 365 refuses any that the signed-in account may not send as."""
    user = settings.smtp_user or ""
    return settings.mail_from or (user if "@" in user else "hermes@localhost")


def _paragraph(match: Match, address: str) -> str:
    return "\n".join(
        filter(None, [match.title, f"({match.why})", match.snippet, f"{address}/documents/{match.document}"])
    )
