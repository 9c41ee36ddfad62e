import math
from collections import Counter
from contextlib import closing

import msgspec
import pytest

from hermes.errors import OutageError
from hermes.messages import TaggedDocument
from hermes.ports.bus import Delivery
from hermes.ports.index.entries import group_of
from hermes.ports.store import Cell
from hermes.ports.store.sqlite import SqliteStore
from hermes_stories.grouping import Grouper
from hermes_stories.stage import StoriesStage
from tests.documents import entity
from tests.stories.news import BANK, FERRY, FERRY_AGAIN, RETOLD, annotated, assign, gibberish


@pytest.fixture
def store(tmp_path):
    with closing(SqliteStore(tmp_path / "store.sqlite")) as opened:
        yield opened


def process(stage, *items):
    return stage.process([Delivery(msgspec.json.encode(item), 0, "0") for item in items])


def run(stage, *items):
    return [msgspec.json.decode(message.value, type=TaggedDocument) for message in process(stage, *items).messages]


def places(stage, *items):
    return [(document.story, document.duplicate_of) for document in run(stage, *items)]


def test_documents_go_on_by_id_and_a_damaged_message_fails_alone(store):
    batch = [Delivery(value, 0, "0") for value in (b'{"document": 1}', msgspec.json.encode(annotated("a", FERRY)))]
    output = StoriesStage(store).process(batch)
    assert [message[:2] for message in output.messages] == [("tagged-news", "a")]
    assert [failure.delivery for failure in output.failures] == batch[:1]


def test_stories_and_copies_survive_a_restart(store):
    run(StoriesStage(store), annotated("a", FERRY), annotated("b", BANK))
    assert places(StoriesStage(store), annotated("c", FERRY_AGAIN), annotated("d", BANK)) == [("a", None), ("b", "b")]


@pytest.mark.parametrize("replay", [0, 1])
def test_a_document_that_comes_again_gets_what_it_had_even_when_no_longer_live(store, replay):
    def three(**fields):
        return [annotated(name, text, **fields) for name, text in zip("abc", (FERRY, FERRY_AGAIN, FERRY), strict=True)]

    assign(Grouper(store, live=3), *three(), *(annotated(str(n), gibberish(n)) for n in range(5)))
    assert places(StoriesStage(store), *reversed(three(replay=replay))) == [("a", "a"), ("a", None), ("a", None)]
    assert len(list(store.scan("records", prefix="story-articles/"))) == 3


def test_a_correction_keeps_its_story_and_is_no_copy_of_its_own_copy(store):
    stage = StoriesStage(store)
    run(stage, annotated("a", FERRY), annotated("b", FERRY))
    assert places(stage, annotated("a", FERRY.replace("212", "214"), revision=2)) == [("a", None)]


def test_an_original_rewritten_into_another_text_no_longer_hides_its_copies(store):
    stage = StoriesStage(store)
    _, copy = run(stage, annotated("a", FERRY), annotated("b", FERRY))
    rewritten, its_copy = run(stage, annotated("a", BANK, revision=2), annotated("c", BANK))
    assert group_of(copy) != group_of(rewritten) == group_of(its_copy)


def test_a_copy_rewritten_is_a_copy_no_more(store):
    stage = StoriesStage(store)
    run(stage, annotated("a", FERRY), annotated("b", FERRY))
    assert places(stage, annotated("b", FERRY_AGAIN, revision=2)) == [("a", None)]


def test_a_deletion_is_passed_on_and_leaves_nothing_of_the_document(store):
    stage, ferry = StoriesStage(store), annotated("a", FERRY)
    run(stage, ferry)
    assert any(ferry.features.terms in cell.value for cell in store.scan("records"))
    (tombstone,) = run(stage, annotated("a", revision=2, deleted=True))
    assert (tombstone.deleted, tombstone.story) == (True, None)
    assert not any(ferry.features.terms in cell.value for cell in store.scan("records"))
    assert places(stage, annotated("b", FERRY)) == [("b", None)]


def test_a_deletion_leaves_nothing_even_after_a_revision_that_came_without_features(store):
    stage, edit = StoriesStage(store), annotated("a", FERRY, revision=2)
    edit.features = None
    run(stage, annotated("a", FERRY), edit, annotated("a", revision=3, deleted=True))
    assert not list(store.scan("records", prefix="story-articles/"))


def test_a_document_overtaken_by_its_deletion_is_dropped_until_it_is_pushed_anew(store):
    stage = StoriesStage(store)
    run(stage, annotated("a", revision=2, deleted=True))
    assert process(stage, annotated("a", FERRY)).dropped == {"deleted": 1}
    assert not list(store.scan("records", prefix="story-articles/"))
    assert run(stage, annotated("a", FERRY, revision=3))[0].story


def test_a_collection_may_move_between_processes_and_back(store):
    one, other = StoriesStage(store), StoriesStage(store)
    run(one, annotated("a", FERRY))
    assert places(other, annotated("b", BANK), annotated("c", FERRY_AGAIN)) == [("b", None), ("a", None)]
    assert places(one, annotated("d", BANK)) == [("b", "b")]


def test_a_deletion_holds_in_a_process_that_had_not_loaded_the_document_and_in_one_that_had(store):
    one = StoriesStage(store)
    run(one, annotated("a", FERRY), annotated("b", BANK))
    run(StoriesStage(store), annotated("a", revision=2, deleted=True))
    assert places(one, annotated("c", FERRY)) == [("c", None)]
    batch = annotated("b", revision=2, deleted=True), annotated("d", BANK)
    assert places(StoriesStage(store), *batch)[1] == ("d", None)


def test_the_rest_of_the_document_goes_on_untouched(store):
    item = annotated("a", 'It said "story":null.', title="Ünïcode", entities=[entity("Orvane", "negative")])
    assert run(StoriesStage(store), item) == [msgspec.structs.replace(item.document, story="a")]


def test_nothing_is_passed_on_unsaved_and_the_batch_can_come_again(store, monkeypatch):
    def fail(*_):
        raise OutageError("The disk is full.")

    stage, batch = StoriesStage(store), [annotated("a", FERRY), annotated("b", FERRY), annotated("c", BANK)]
    with monkeypatch.context() as patch:
        patch.setattr(store, "put", fail)
        with pytest.raises(OutageError):
            run(stage, *batch)
    assert places(stage, *batch) == [("a", None), ("a", "a"), ("c", None)]


def test_a_story_is_joined_from_another_language_after_a_restart(store):
    run(StoriesStage(store), annotated("a", FERRY))
    assert places(StoriesStage(store), annotated("b", RETOLD["de"], language="de")) == [("a", None)]


def test_articles_stored_when_each_language_was_apart_are_all_live(store):
    for name, language, text in (("a", "en", FERRY), ("b", "fi", BANK)):
        features = annotated(name, text, language=language).features
        older = {field: getattr(features, field) for field in ("terms", "weights", "signature", "words")}
        row = msgspec.msgpack.encode([name, 1, 20151.4, older, math.hypot(*features.weights), name, None])
        store.put("records", [Cell(f"story-articles/public/{language}/{name}", "v1", 1, row)])
    batch = annotated("c", FERRY), annotated("d", BANK, language="fi"), annotated("e", RETOLD["fr"], language="fr")
    assert places(StoriesStage(store), *batch) == [("a", "a"), ("b", "b"), ("a", None)]


def test_an_edit_in_another_language_leaves_one_article(store):
    run(StoriesStage(store), annotated("a", FERRY), annotated("a", RETOLD["de"], language="de", revision=2))
    assert [cell.key for cell in store.scan("records", prefix="story-articles/")] == ["story-articles/public/de/a"]


def test_a_busy_language_does_not_push_out_another(store):
    flood = (annotated(str(n), gibberish(n, 20)) for n in range(20))
    batch = annotated("a", RETOLD["de"], language="de"), *flood, annotated("b", RETOLD["de"], language="de")
    assert assign(Grouper(store, live=4), *batch)[-1].duplicate_of == "a"


@pytest.mark.parametrize(("field", "values"), [("language", ["en", "de", "fr"]), ("collection", ["a", "b", "c"])])
def test_busy_languages_and_collections_share_the_room_and_are_never_loaded_again(store, monkeypatch, field, values):
    grouper, scan, scans = Grouper(store, live=12), store.scan, []
    monkeypatch.setattr(store, "scan", lambda *arguments: scans.append(arguments) or scan(*arguments))
    for turn in range(20):
        assign(
            grouper, *(annotated(f"{turn}{each}", gibberish(f"{turn}{each}", 20), **{field: each}) for each in values)
        )
    assert len(scans) == len(set(map(str, scans)))
    windows = Counter(cell.key.rpartition("/")[0] for cell in scan("records", prefix="story-articles/"))
    assert list(windows.values()) == [8, 8, 8]


def test_an_idle_collection_makes_room_and_keeps_its_articles(store):
    grouper = Grouper(store, live=4)
    for collection in "abc":
        assign(grouper, *(annotated(f"{collection}{n}", gibberish(n), collection=collection) for n in range(4)))
    assert len(list(store.scan("records", prefix="story-articles/"))) == 12
    assert assign(grouper, annotated("late", gibberish(0), collection="a"))[0].duplicate_of == "a0"
