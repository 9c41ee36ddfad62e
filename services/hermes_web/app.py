"""The web service: the API, signing in, and the built client."""

import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, HTTPException, Response
from fastapi.responses import FileResponse
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from hermes.access.http import SecurityMiddleware
from hermes.ports.backend import Backend
from hermes.process.serving import Routes, application, listen, serve
from hermes_web.access import signing_in
from hermes_web.access.callers import Reader, caller
from hermes_web.access.site import Site
from hermes_web.api import (
    account,
    alerts,
    annotations,
    answers,
    calendar,
    documents,
    entities,
    operations,
    screening,
    search,
    stories,
    watchlists,
)

CLIENT = Path(__file__).with_name("static")

_SUBJECTS = (
    search,
    answers,
    documents,
    annotations,
    entities,
    stories,
    calendar,
    watchlists,
    screening,
    alerts,
    operations,
    account,
)


class _Assets(StaticFiles):
    """A built file's name holds a hash of its content, so a browser may keep it."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response


def api() -> FastAPI:
    """The routes that the OpenAPI description lists. The client's types are generated from them."""
    return application("Hermes", [signing_in.routes, *(subject.routes for subject in _SUBJECTS)])


def web_app(site: Site) -> ASGIApp:
    app = api()
    app.state.site = site
    app.mount("/assets", GZipMiddleware(_Assets(directory=CLIENT / "assets", check_dir=False)))
    outer = Routes("outer")

    @outer.get("/api/openapi.json")
    def describe(context: Reader) -> dict[str, Any]:
        return app.openapi()

    @outer.router.api_route(
        "/api/{rest:path}", methods=["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"], dependencies=[Depends(caller)]
    )
    @outer.router.get("/api", dependencies=[Depends(caller)])
    def unknown() -> None:
        raise HTTPException(404, "There is no such route. /api/openapi.json lists them.")

    @outer.get("/health")
    def health() -> str:
        return "ok"

    @outer.get("/{view:path}")
    def client() -> Response:
        """The client reads the address to choose its view."""
        return FileResponse(CLIENT / "index.html")

    app.include_router(outer.router, include_in_schema=False)
    return SecurityMiddleware(app, site.backend.settings)


def serve_web(backend: Backend, stop: threading.Event, on_listening: Callable[[str], None]) -> None:
    """Block until stopped. ``on_listening`` is given the page's address."""
    settings = backend.settings
    with listen(settings.host, settings.port) as listener:
        site = Site(backend, listener.getsockname()[1])
        app = web_app(site)
        on_listening(site.address)
        with closing(site.models):
            serve(app, listener, stop)
