"""Hold the cluster at a steady load, and print each stage's memory over time: ``python -m benchmarks.soak DATA``.

It needs Linux and the servers of ``make servers``. A leak must not hide behind what a stage is meant to remember. So
once 2,000 articles are in, each new one pushes the oldest out, and their dates run so fast that the five weeks which
``trends`` keeps are full within minutes.
"""

import argparse
import gzip
import json
import random
import tempfile
import time
from collections import deque
from datetime import UTC, datetime, timedelta
from itertools import count, cycle
from pathlib import Path

import urllib3
from msgspec.structs import replace

from benchmarks.cluster import until
from deploy.fleet import Fleet
from deploy.servers.namespaces import namespace_on
from deploy.servers.recipes import STANDARD
from deploy.servers.server import HOST, free_port, is_taken
from hermes.access.credentials import Credentials
from hermes.access.users import User, Users
from hermes.alerts import Alerts
from hermes.alerts.definitions import NewAlert
from hermes.messages import RawItem
from hermes.messages.identity import revision_at
from hermes.pipeline.revising import deletions
from hermes.pipeline.status import document_counts, stages
from hermes.pipeline.submitting import submit
from hermes.ports.backend import Backend
from hermes_ops.services import PIPELINE
from training.data import ARTICLES_FILE, folder_with

STAGES = (*PIPELINE, "trends", "retention", "producer", "web")
KEPT = 2000
ROUND_SECONDS = 2
FIRST_DATE, DATE_STEP = datetime(2000, 1, 1, tzinfo=UTC), timedelta(hours=6)
NEW, EDITED = 16, 4
"""Articles in each round."""
REPORTS = 10
VIEWS = ("search?q={word}", "search?q={word}&facets=true", "entities?prefix={word}", "stories", "trends", "status")


class Load:
    """Each round adds articles, edits some, deletes the oldest, and asks the API for one view."""

    def __init__(self, backend: Backend, articles: list[dict[str, str]], address: str) -> None:
        self._backend, self._address = backend, address
        self._articles, self._views, self._numbers = cycle(articles), cycle(VIEWS), count()
        self._live: deque[str] = deque()
        self._random = random.Random(0)
        self._date = FIRST_DATE
        Users(backend.store).put(User(name="soak", role="admin", collections=None))
        self._headers = {"Authorization": f"Bearer {Credentials(backend.store).issue('soak', 'token')}"}
        Alerts(backend).add(NewAlert(query="election sentiment:negative"), None)

    @property
    def documents(self) -> int:
        return len(self._live)

    def round(self) -> None:
        self._date += DATE_STEP
        oldest = [self._live.popleft() for _ in range(len(self._live) + NEW - KEPT)]
        edited = self._random.sample(self._live, min(EDITED, len(self._live)))
        new = [f"soak-{next(self._numbers)}" for _ in range(NEW)]
        self._live += new
        items = [self._item(key) for key in edited + new]
        deleted = [replace(item, fetched=self._date) for item in deletions(self._backend, oldest)]
        submit(self._backend, items + deleted)
        self._view(self._random.choice([word for word in str(items[0].text).split() if word.isalpha()] or ["news"]))

    def _item(self, key: str) -> RawItem:
        article, revision = next(self._articles), revision_at(datetime.now(UTC))
        return RawItem(id=key, revision=revision, fetched=self._date, title=article["title"], text=article["text"])

    def _view(self, word: str) -> None:
        url = f"{self._address}/api/{next(self._views).format(word=word)}"
        answer = urllib3.request("GET", url, headers=self._headers, timeout=120)
        if answer.status != 200:
            raise SystemExit(f"{url} answered {answer.status}: {answer.data.decode()}")


def megabytes(fleet: Fleet, stage: str) -> float:
    """Of the stage and its workers. Mapped files are left out: whether those count as private depends on others."""
    memories = [process.memory_info() for member in fleet.members[stage] for process in member.family()]
    return sum(memory.rss - memory.shared for memory in memories) / 1e6


def soak(fleet: Fleet, load: Load, minutes: float) -> None:
    print(f"| Minute | {' | '.join(f'`{stage}`' for stage in STAGES)} |\n|{'---|' * (len(STAGES) + 1)}")
    started = time.monotonic()
    for report in range(1, REPORTS + 1):
        while (began := time.monotonic()) < started + 60 * minutes * report / REPORTS:
            load.round()
            time.sleep(max(0.0, began + ROUND_SECONDS - time.monotonic()))
        figures = " | ".join(f"{megabytes(fleet, stage):.0f}" for stage in STAGES)
        print(f"| {minutes * report / REPORTS:g} | {figures} |", flush=True)


def check_nothing_was_lost(backend: Backend, load: Load) -> None:
    until(lambda: not any(stage.lag for stage in stages(backend).values()))
    counts, failed = document_counts(backend), sum(1 for _ in backend.letters.scan())
    print(f"\n{counts['documents']:,} documents of {load.documents:,}, {counts['tagged']:,} tagged, {failed:,} failed")
    if failed or set(counts.values()) != {load.documents}:
        raise SystemExit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=folder_with(ARTICLES_FILE))
    parser.add_argument("--minutes", type=float, default=30)
    arguments = parser.parse_args()
    with gzip.open(arguments.data / ARTICLES_FILE) as lines:
        articles = list(map(json.loads, lines))
    port = free_port()
    with (
        namespace_on(STANDARD) as variables,
        tempfile.TemporaryDirectory() as scratch,
        Fleet(variables | {"HERMES_PORT": str(port)}, Path(scratch)) as fleet,
        Backend(fleet.settings()) as backend,
    ):
        for stage in STAGES:
            fleet.start(stage)
        until(lambda: fleet.is_healthy() and is_taken(port))
        load = Load(backend, articles, f"http://{HOST}:{port}")
        soak(fleet, load, arguments.minutes)
        check_nothing_was_lost(backend, load)


if __name__ == "__main__":
    main()
