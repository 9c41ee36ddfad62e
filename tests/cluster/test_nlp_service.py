import socket
import threading
from contextlib import closing
from dataclasses import replace

import httpx2
import msgspec
import pytest
from prometheus_client import REGISTRY

from deploy.servers.server import free_port, is_taken
from hermes.errors import OutageError
from hermes.ports.bus import Delivery
from hermes.search.watchlists import Watchlists
from hermes.settings import Settings
from hermes_nlp.service.app import run
from hermes_nlp.tasks import BUILT_IN
from hermes_nlp.watched import WatchedKeys
from hermes_nlp.worker import NlpStage
from tests.documents import tagged
from tests.pipeline.articles import eventually
from tests.reader.test_watched import ACCUSED

TEXT = {
    "text": "Lisbon opened a splendid railway bridge on Monday. The toll is waived until Friday.",
    "language": "en-GB",
    "published": "2025-01-08T09:00:00+01:00",
}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    settings, stop = Settings(home=tmp_path_factory.mktemp("home"), nlp_port=free_port(), workers=1), threading.Event()
    thread = threading.Thread(target=run, args=(settings, stop))
    thread.start()
    with httpx2.Client(base_url=f"http://127.0.0.1:{settings.nlp_port}", timeout=600, trust_env=False) as client:
        eventually(lambda: is_taken(settings.nlp_port))
        yield client
    stop.set()
    thread.join()


def results(service, task, *documents):
    return service.post(f"/v1/{task}", json={"documents": documents}).raise_for_status().json()["results"]


def test_each_task_has_an_endpoint_that_gives_its_part_of_the_whole(service):
    fields = {"times": "times", "linking": "entities", "sentiment": "sentiment", "topics": "topics", "facts": "summary"}
    fields |= {"identifiers": "identifiers", "reader": "risks", "quotations": "quotations"}
    whole = results(service, "annotate", TEXT)[0]["document"]
    assert whole["times"][0]["value"] == "2025-01-06"
    parts = {task: results(service, task, TEXT)[0]["document"] for task in BUILT_IN}
    assert parts.pop("linking")[fields["linking"]][0]["name"] == "Lisbon"
    assert {task: part[fields[task]] for task, part in parts.items()} == {task: whole[fields[task]] for task in parts}
    assert list(parts["times"]["versions"]) == ["times"]


def test_a_batch_keeps_its_order_and_a_bad_document_fails_alone(service):
    batch = [TEXT | {"id": number} for number in range(120)]
    batch[7] |= {"targets": [[5, 900]]}
    answers = results(service, "sentiment", *batch)
    assert "target" in answers.pop(7)["error"]
    assert [answer["document"]["id"] for answer in answers] == [f"{number}" for number in range(120) if number != 7]


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"json": {"documents": [{"text": "Hello"}]}}, 400, "language"),
        ({"json": {"documents": [TEXT] * 1001}}, 400, "1000"),
        ({"content": b"{"}, 400, "JSON"),
        ({"content": b" " * 33 * 2**20}, 413, "32 MB"),
    ],
    ids=["no language", "too many", "not JSON", "too large"],
)
def test_a_bad_request_is_told_why(service, request_, status, cause):
    response = service.post("/v1/times", **request_)
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_it_counts_its_documents_for_prometheus(service):
    def counted():
        return [
            REGISTRY.get_sample_value("hermes_nlp_documents_total", {"endpoint": "linking", "outcome": outcome}) or 0
            for outcome in ("annotated", "failed")
        ]

    before = counted()
    results(service, "linking", TEXT, TEXT, TEXT | {"targets": [[5, 900]]})
    assert counted() == [before[0] + 2, before[1] + 1]


def test_openapi_describes_every_task(service):
    description = service.get("/openapi.json").json()
    assert set(description["paths"]) == {"/health", "/v1/annotate", *(f"/v1/{task}" for task in BUILT_IN)}
    assert {"Texts", "TaggedDocument"} <= set(description["components"]["schemas"])


def process(settings, *payloads):
    with closing(NlpStage(settings)) as stage:
        return stage.process([Delivery(payload, 0.0, "here") for payload in payloads])


def test_a_worker_given_its_address_produces_the_same_output(service, settings):
    documents = [tagged("a", TEXT["text"]), tagged("b", "Il pleut.", language="fr"), tagged("c", deleted=True)]
    payloads = [*map(msgspec.json.encode, documents), b"\xff not JSON"]
    remote = process(replace(settings, nlp_url=str(service.base_url)), *payloads)
    assert remote == process(settings, *payloads)
    assert (len(remote.messages), len(remote.failures)) == (3, 1)


def test_the_service_is_sent_the_workers_watchlists(service, settings, backend):
    def accused(stage):
        (message,) = stage.process([Delivery(msgspec.json.encode(tagged("1", ACCUSED)), 0.0, "here")]).messages
        document = msgspec.json.decode(message.value)["document"]
        return {document["entities"][risk["entity"]]["name"] for risk in document["risks"]}

    with closing(NlpStage(replace(settings, nlp_url=str(service.base_url)), WatchedKeys(backend).current)) as stage:
        before = accused(stage)
        Watchlists(backend).add("clients", ["Boeing"])
        assert accused(stage) - before == {"Boeing"}


def test_a_service_that_is_down_is_an_outage_and_no_fault_of_the_message(settings):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        with pytest.raises(OutageError, match="NLP service"):
            process(replace(settings, nlp_url=f"127.0.0.1:{refusing.getsockname()[1]}"), b"{}")
