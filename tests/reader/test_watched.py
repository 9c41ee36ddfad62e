"""The reader reads every sentence that names someone on a watchlist."""

from contextlib import closing
from dataclasses import replace

import msgspec
import pytest

from hermes.search.ties import Tie, Ties
from hermes.search.watchlists import Watchlists
from hermes_nlp.watched import WatchedKeys
from hermes_nlp.worker import NlpStage
from tests.documents import tagged
from tests.reader.test_reader import PLAIN, pipeline

TEXT = f"{PLAIN}Boeing makes jets. Quillmark Freight Ltd ships them. Siemens makes trains."


def read(keys, collection="public"):
    (analysis,) = pipeline().analyse_many([(tagged("1", TEXT, collection=collection), ())], watched=keys.current())
    return [analysis.document.sentence(number).split()[0] for number in analysis.reading.sentences]


def test_it_follows_the_lists_as_they_change_with_names_as_list_finds_them(backend):
    keys, lists = WatchedKeys(backend), Watchlists(backend)
    assert (keys.current(), read(keys)) == (b"", [])
    lists.add("clients", ["The Boeing Company"])
    assert read(keys) == ["Boeing"]
    lists.add("suppliers", ["QUILLMARK FREIGHT LIMITED"])
    assert read(keys) == ["Boeing", "Quillmark"]
    lists.remove("clients")
    assert read(keys) == ["Quillmark"]
    assert keys.current() is keys.current()


def test_what_is_attached_to_a_listed_party_is_read_where_that_holds(backend):
    keys = WatchedKeys(backend)
    Watchlists(backend).add("clients", ["Boeing"])
    assert read(keys, "legal") == ["Boeing"]
    Ties(backend.store, backend.resolver, None).add([Tie("attached", "Siemens", "Boeing", ("legal",))])
    assert (read(keys, "legal"), read(keys)) == (["Boeing", "Siemens"], ["Boeing"])


def test_fast_never_asks_for_the_lists(settings):
    with closing(NlpStage(replace(settings, reading="fast", workers=1), pytest.fail)) as stage:
        assert stage.process([]).messages == []


ACCUSED = f"{PLAIN}Airbus was fined for bribery. Siemens was fined for bribery. Boeing was fined for bribery."


def test_running_stages_find_a_listed_party_that_is_accused_in_passing(either_backend, running_stages, hermes):
    for name, listed in (("before", "Toyota"), ("after", "Boeing")):
        hermes("watchlist", "add", "clients", listed)
        hermes("push", "--wait", "-", stdin=msgspec.json.encode({"title": name, "text": ACCUSED, "language": "en"}))
    found = hermes("search", "entity:Boeing risk:any", "--no-fold", "--json").stdout.splitlines()
    assert [msgspec.json.decode(line)["title"] for line in found] == ["after"]
