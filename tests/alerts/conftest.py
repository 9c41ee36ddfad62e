from datetime import UTC, datetime, timedelta

import pytest

from hermes.alerts import Alerts
from hermes.alerts.definitions import NewAlert
from hermes.ports.backend import Backend
from hermes.settings import load_settings
from hermes_alerts.delivery import Dispatcher
from tests.alerts.matches import arrive, bank
from tests.sources.conftest import _direct_and_unpaced, authority, open_site, provider, site  # noqa: F401


class Sender:
    """One alert. Each ``send`` opens the home afresh, with the settings of the moment."""

    def __init__(self, backend, channel, target):
        self.backend, self.alerts = backend, Alerts(backend)
        self.alert = self.alerts.add(NewAlert(query="fees", channel=channel, target=target), None)

    def match(self, *names, **fields):
        arrive(self.backend, *(bank(name, story=name, **fields) for name in names))

    def send(self, **later):
        with Backend(load_settings()) as backend:
            Dispatcher(backend, lambda: datetime.now(UTC) + timedelta(**later)).send_due()

    @property
    def trouble(self):
        return self.alerts.report(self.alert, "").trouble

    @property
    def in_the_page(self):
        return sorted(match.document for match in self.alerts.newest(self.alert, 1000))


@pytest.fixture
def sender(backend):
    def add(channel, target):
        backend.settings = load_settings()
        return Sender(backend, channel, target)

    return add
