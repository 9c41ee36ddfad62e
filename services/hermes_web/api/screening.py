from typing import Annotated

from fastapi import Query as Parameter
from fastapi import Response
from msgspec import Struct

from hermes.process.serving import MOST_FORM_BYTES, Routes
from hermes.screening.reports import MEDIA_TYPES, Format, render
from hermes.screening.results import Screening
from hermes_ops.screening import Decision, ScreeningOps
from hermes_web.access.callers import Reader

routes = Routes("screening", "/api", most_bytes=MOST_FORM_BYTES)

Names = Annotated[list[str] | None, Parameter(alias="name")]
Watchlist = Annotated[str | None, Parameter(alias="list")]


class NewVerdict(Struct):
    verdict: Decision
    findings: list[str]
    whole_matter: bool = False
    """Also the other findings of their matters."""


class VerdictReceipt(Struct):
    findings: int
    pending: list[str]
    """The documents that the pipeline has not yet tagged again. Until it has, only screening follows the verdict."""


@routes.get("/screen")
def screen(
    context: Reader, names: Names = None, watchlist: Watchlist = None, q: str = "", during: str | None = None
) -> Screening:
    """The matters of each `name`, or of each party on a `list`, reported `during` a period in the matches of `q`."""
    return ScreeningOps(context).screen(*names or (), watchlist=watchlist, query=q, during=during)


@routes.get("/matters")
def matters(context: Reader, name: str = "", watchlist: Watchlist = None, during: str | None = None) -> Screening:
    """The matters that the view of one `name` or `list` shows. Unlike `screen`, it is not audited."""
    return ScreeningOps(context).matters(name, watchlist=watchlist, during=during)


@routes.get("/screen/report")
def screening_report(
    context: Reader,
    names: Names = None,
    watchlist: Watchlist = None,
    q: str = "",
    during: str | None = None,
    format: Format = "html",
) -> Response:
    """The same as a file: a page to forward, CSV, plain text or JSON."""
    screening = screen(context, names, watchlist, q, during)
    name = f"screening-{screening.made.date()}.{'txt' if format == 'text' else format}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(render(screening, format), headers=headers, media_type=MEDIA_TYPES[format])


@routes.post("/verdicts")
def give_verdict(context: Reader, body: NewVerdict) -> VerdictReceipt:
    """Mark findings `confirmed` or `wrong`, or `undo` that. It answers once searches follow."""
    return VerdictReceipt(*ScreeningOps(context).judge(body.verdict, *body.findings, whole_matter=body.whole_matter))
