"""One contract suite runs against every implementation of a port."""

import pytest

from hermes.backend import Backend


@pytest.fixture
def backend(settings):
    with Backend(settings) as opened:
        yield opened


@pytest.fixture
def bus(backend):
    return backend.bus


@pytest.fixture
def store(backend):
    return backend.store


@pytest.fixture
def index(backend):
    return backend.index
