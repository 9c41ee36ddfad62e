"""When the indexer commits, by a clock that the test moves."""

import time
from itertools import count
from types import SimpleNamespace

import msgspec
import pytest

from hermes.messages.topics import TAGGED_NEWS
from hermes_indexer.stage import IndexerStage
from tests.documents import tagged


@pytest.fixture
def commits_after(backend, monkeypatch):
    """A function that gives the stage a batch, lets some seconds pass, and says whether it then commits."""
    clock, numbers = SimpleNamespace(now=time.monotonic()), count()
    for module in ("hermes_indexer.stage", "hermes.pipeline.sinks"):
        monkeypatch.setattr(f"{module}.time", SimpleNamespace(monotonic=lambda: clock.now))
    stage = IndexerStage(backend, TAGGED_NEWS)

    def step(size, seconds):
        stage.process([SimpleNamespace(value=msgspec.json.encode(tagged(f"d{next(numbers)}"))) for _ in range(size)])
        clock.now += seconds
        if is_due := stage.is_flush_due(seconds, idle=True):
            stage.flush()
        return is_due

    yield step
    stage.close()


def test_slow_batches_of_a_backlog_do_not_each_make_a_segment(commits_after):
    assert [commits_after(96, 1.2) for _ in range(6)] == [True, True, False, False, False, False]
    assert commits_after(3, 0.1)


def test_a_trickle_is_committed_as_it_comes(commits_after):
    assert all(commits_after(2, 0.4) for _ in range(10))
