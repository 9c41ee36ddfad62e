"""Who sent a request."""

from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from hermes.access.credentials import Credentials
from hermes.access.users import Users
from hermes_ops.context import Context
from hermes_web.access.site import Site

SAME_SITE_HEADER = "X-Requested-With"

_bearer = HTTPBearer(auto_error=False, description="An API token, from `hermes user token NAME`.")


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def caller(request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> Context:
    site = site_of(request)
    credentials, header = Credentials(site.backend.store), site.backend.settings.proxy_user_header
    if bearer:
        name = credentials.holder(bearer.credentials, "token")
    elif header and header in request.headers and site.proxies.forwarded(request):
        name = request.headers[header]
    else:
        name = credentials.holder(request.cookies.get(cookie_name(request), ""), "session")
    if not (user := name and Users(site.backend.store).get(name)):
        raise HTTPException(401, "Sign in, or send an API token.", {"WWW-Authenticate": "Bearer"})
    if not bearer and request.method not in ("GET", "HEAD"):
        refuse_other_sites(request)
    return Context(site.backend, user, address_of(request), port=site.port)


Reader = Annotated[Context, Depends(caller)]


def _admin(context: Reader) -> Context:
    """Each operation checks for itself. This refuses a reader before the request's body is read."""
    context.require_admin()
    return context


Admin = Annotated[Context, Depends(_admin)]
ThisSite = Annotated[Site, Depends(site_of)]


def refuse_other_sites(request: Request) -> None:
    """A browser sends its cookies for any site's form, but lets only our own page add a header."""
    if SAME_SITE_HEADER not in request.headers or request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise HTTPException(403, f"This must come from Hermes's own page, which sends {SAME_SITE_HEADER}.")


def cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, and the demo runs beside the real thing."""
    return f"hermes_session_{site_of(request).port}"


def address_of(request: Request) -> str:
    return site_of(request).proxies.client_of(request)
