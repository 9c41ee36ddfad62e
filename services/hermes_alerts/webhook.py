"""Sends alerts by webhook, as the Standard Webhooks specification has it."""

import base64
import hmac
import time
from collections.abc import Iterator
from dataclasses import replace
from http import HTTPStatus
from http.client import responses

import msgspec

from hermes.access.users import Users
from hermes.alerts.briefings import Briefing
from hermes.alerts.definitions import Alert, Channel
from hermes.alerts.matches import Match
from hermes.fetching.client import Client
from hermes.fetching.errors import FetchError, RefusedError
from hermes.fetching.exchange import Request, Response, typed_request
from hermes.ports.backend import Backend
from hermes.screening.wording import quoted
from hermes_alerts.errors import GoneError, MessageRefusedError, SetupError, TooLargeError

_MAX_BODY_BYTES = 20_000  # The size that the specification advises staying under.


def split(alert: Alert, matches: list[Match]) -> Iterator[list[Match]]:
    """Divide matches among messages that each stay within the advised size."""
    room = _MAX_BODY_BYTES - len(_body(alert, []))
    message: list[Match] = []
    used = 0
    for match in matches:
        size = len(msgspec.json.encode(match)) + len(",")
        if message and used + size > room:
            yield message
            message, used = [], 0
        message.append(match)
        used += size
    if message:
        yield message


def send(backend: Backend, alert: Alert, channel: Channel, message_id: str, matches: list[Match]) -> None:
    _post(backend, alert, channel, message_id, _body(alert, matches))


def send_briefing(backend: Backend, alert: Alert, channel: Channel, message_id: str, briefing: Briefing) -> None:
    """The body has ``matches`` too, with none, so that a receiver which knows only those does not fail."""
    for party in briefing.report.parties:
        for matter in (*party.matters, *party.wrong):
            matter.findings = quoted(matter)[0]  # A long matter has hundreds.
    _post(backend, alert, channel, message_id, _body(alert, [], briefing=briefing))


def _post(backend: Backend, alert: Alert, channel: Channel, message_id: str, body: bytes) -> None:
    """Post one signed message. Raises unless the answer is a 2xx."""
    timestamp = str(int(time.time()))
    key = base64.b64decode(channel.secret.removeprefix("whsec_"))
    signature = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": "v1," + base64.b64encode(signature).decode(),
    }
    # A reader may not use Hermes to reach into its private network.
    trusted = alert.owner is None or Users(backend.store).require(alert.owner).role == "admin"
    try:
        request = typed_request(channel.target or "") if trusted else Request(channel.target or "")
        request = replace(request, method="POST", body=body, headers=headers)
        # The answer's body is not read: the status alone says whether the message arrived.
        with Client(backend.settings).stream(request, backend.settings.fetch_seconds) as (response, _):
            pass
    except RefusedError as error:
        raise SetupError(str(error)) from None
    _check(response)


def _body(alert: Alert, matches: list[Match], **more: object) -> bytes:
    return msgspec.json.encode(
        {"alert": {"id": alert.id, "name": alert.label, "query": alert.query}, "matches": matches, **more}
    )


def _check(response: Response) -> None:
    if HTTPStatus.OK <= response.status < HTTPStatus.MULTIPLE_CHOICES:
        return
    answered = f"the webhook answered {response.status} {responses.get(response.status, '')}".rstrip()
    match response.status:
        case HTTPStatus.GONE:
            raise GoneError(answered)
        case HTTPStatus.REQUEST_ENTITY_TOO_LARGE if response.retry_after is None:  # With it, the refusal is temporary.
            raise TooLargeError(answered)
        case HTTPStatus.BAD_REQUEST | HTTPStatus.UNPROCESSABLE_ENTITY:
            raise MessageRefusedError(answered)
    if "Location" in response.headers:
        answered += ", and redirects are not followed"
    raise FetchError(answered, status=response.status, retry_after=response.retry_after)
