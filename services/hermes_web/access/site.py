"""What the routes share for as long as the web service runs."""

from hermes.access.http import Proxies
from hermes.errors import UsageError
from hermes.ports.backend import Backend
from hermes_ops.annotating import AnnotationOps
from hermes_web.access.attempts import Attempts
from hermes_web.paging import Cursors
from hermes_web.trending import RecentTrends


class Site:
    def __init__(self, backend: Backend, port: int) -> None:
        self.backend, self.port = backend, port
        self.models = AnnotationOps(backend.settings, isolated=True)
        self.trends = RecentTrends()
        self.attempts = Attempts()
        self.cursors = Cursors()
        settings = backend.settings
        self.address = settings.web_address(port)
        self.proxies = Proxies(settings)
        if settings.proxy_user_header and not settings.trusted_proxies:
            raise UsageError("proxy_user_header needs trusted_proxies, to say who may send it.")
