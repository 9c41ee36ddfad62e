import hmac
import re
from typing import Annotated
from xml.etree.ElementTree import Element, SubElement, tostring

from fastapi import HTTPException, Request, Response
from fastapi import Query as Parameter
from msgspec.structs import asdict

from hermes.alerts import Alerts
from hermes.alerts.briefings import Briefing, Briefings
from hermes.alerts.definitions import Alert, AlertChange, NewAlert
from hermes.alerts.matches import Match
from hermes.alerts.reports import AlertReport
from hermes.process.serving import MOST_FORM_BYTES, Routes
from hermes.screening.page import as_html
from hermes_ops.alerts import AlertOps
from hermes_web.access.callers import Reader, site_of

routes = Routes("alerts", most_bytes=MOST_FORM_BYTES)

_FEED_LENGTH = 100  # More than a feed reader misses between two polls.
_FEED_BRIEFINGS = 7  # A week. Each is screened again at every poll.
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@routes.get("/api/alerts")
def list_alerts(context: Reader) -> list[AlertReport]:
    return AlertOps(context).all()


@routes.post("/api/alerts")
def add_alert(context: Reader, body: NewAlert) -> AlertReport:
    """Make a query into an alert. It fires for documents that are tagged from now on."""
    return AlertOps(context).add(**asdict(body))


@routes.patch("/api/alerts/{alert_id}")
def edit_alert(context: Reader, alert_id: str, body: AlertChange) -> AlertReport:
    """Change the fields that are given. The alert keeps its id, its feed's address and what it has told."""
    return AlertOps(context).edit(alert_id, **asdict(body))


@routes.delete("/api/alerts/{alert_id}")
def remove_alert(context: Reader, alert_id: str) -> None:
    AlertOps(context).remove(alert_id)


@routes.get("/api/matches")
def list_matches(
    context: Reader, alert: str | None = None, limit: Annotated[int, Parameter(ge=1, le=500)] = 50
) -> list[Match]:
    """What the user's alerts have found, newest first."""
    return AlertOps(context).matches(alert, limit)


@routes.get("/api/alerts/{alert_id}/briefings")
def list_briefings(
    context: Reader, alert_id: str, limit: Annotated[int, Parameter(ge=1, le=100)] = 1
) -> list[Briefing]:
    """An alert's latest daily briefings, newest first."""
    return AlertOps(context).briefings(alert_id, limit)


@routes.get("/api/briefings/{briefing_id}")
def read_briefing(context: Reader, briefing_id: str) -> Briefing:
    return AlertOps(context).briefing(briefing_id)


@routes.get("/feeds/{alert_id}/{secret}")
def read_feed(request: Request, alert_id: str, secret: str) -> Response:
    """An alert's private Atom feed. Its address is its key."""
    site = site_of(request)
    alert = Alerts(site.backend).get(alert_id)
    keys = [channel.secret for channel in alert.channels if channel.kind == "feed"] if alert else []
    if not alert or not any(hmac.compare_digest(secret.encode(), key.encode()) for key in keys):
        raise HTTPException(404, "There is no such feed.")
    Alerts(site.backend).mended(alert, "feed")  # Its owner has found the address.
    briefings = Briefings(site.backend, alert).newest(_FEED_BRIEFINGS)
    feed = _atom(alert, briefings, Alerts(site.backend).newest(alert, _FEED_LENGTH), site.address)
    return Response(feed, media_type="application/atom+xml")


def _atom(alert: Alert, briefings: list[Briefing], matches: list[Match], address: str) -> bytes:
    def add(parent: Element, **texts: str) -> None:
        for tag, text in texts.items():
            SubElement(parent, tag).text = _NOT_IN_XML.sub("", text)

    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = max([alert.created, *(match.found for match in matches), *(each.until for each in briefings)])
    add(feed, id=f"urn:hermes:alert:{alert.id}", title=alert.label, updated=updated.isoformat())
    add(SubElement(feed, "author"), name="Hermes")
    for each in briefings:
        entry = SubElement(feed, "entry")
        add(entry, id=f"urn:hermes:briefing:{each.id}", title=each.title, updated=each.until.isoformat())
        add(entry, summary=each.summary, content=as_html(each.report))
        entry[-1].set("type", "html")
        SubElement(entry, "link", href=each.link(address))
    for match in matches:
        entry = SubElement(feed, "entry")
        add(
            entry,
            id=f"urn:hermes:match:{match.id}",
            title=match.title or match.snippet,
            updated=match.found.isoformat(),
        )
        add(entry, summary=f"({match.why}) {match.snippet}")
        SubElement(entry, "link", href=f"{address}/documents/{match.document}")
    return bytes(tostring(feed, encoding="utf-8", xml_declaration=True))
