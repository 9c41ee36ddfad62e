import json

import pytest

from hermes.messages.identity import Step
from hermes.ports.backend import Backend
from hermes.ports.store.documents import receipt
from hermes_stories.telling import tell_story
from tests.documents import at, shelve, tagged

FIRST, LATER = "a1" * 16, "b2" * 16
AGROUND = "The ferry Marigold ran aground off Port Selwyn."
SALVAGE = "Salvage crews refloated the Marigold at high tide."


def report(name, day, title, text, **fields):
    summary = {"sentences": [(0, len(text))], "summary": [0], "story": FIRST}
    return tagged(name, text, title=title, published=at(f"2025-03-0{day}T09:00Z"), **summary, **fields)


DOCUMENTS = [
    report(FIRST, 4, "What a night it was", "Witnesses watched a ferry, the Marigold, go aground near Port Selwyn."),
    report("typical", 4, "Ferry Marigold aground off Selwyn", AGROUND),
    report("copy", 4, "Drama at sea", AGROUND, duplicate_of="typical"),
    report(LATER, 6, "Tug frees \x1b[31mferry", SALVAGE),
]


def test_a_story_has_its_most_typical_headline_and_a_line_for_each_day():
    story = tell_story(DOCUMENTS[::-1])
    assert (story.id, story.headline, story.documents, story.copies) == (FIRST, DOCUMENTS[1].title, 4, 1)
    assert [(day.day.day, day.documents, day.document) for day in story.timeline] == [(4, 3, "typical"), (6, 1, LATER)]


def test_the_summary_says_each_thing_once_and_in_order():
    grounding, salvage = tell_story(DOCUMENTS).summary
    assert ("aground" in grounding.text, salvage.text, salvage.document) == (True, SALVAGE, LATER)


def test_the_summary_draws_on_posts_only_when_there_is_nothing_else():
    post = report(
        "post", 5, None, "Slept on deck, thanks Marigold, never sailing with these people again.", kind="post"
    )
    assert "post" not in [passage.document for passage in tell_story([*DOCUMENTS, post]).summary]
    assert [passage.document for passage in tell_story([post]).summary] == ["post"]


def test_a_post_is_headed_by_its_opening():
    headline = tell_story([report("post", 4, None, "Fog again\n" * 99)]).headline
    assert headline.startswith("Fog again Fog")
    assert len(headline) <= 141


@pytest.mark.parametrize("given", [FIRST, LATER[:12], "salvage", "collection:public"])
def test_the_command_takes_a_story_a_document_or_a_query(settings, hermes, given):
    with Backend(settings) as backend:
        shelve(backend, DOCUMENTS)
        backend.store.put("documents", [receipt(DOCUMENTS[-1], "cleaner", Step.CLEAN)])
    assert json.loads(hermes("story", given, "--json").stdout)["documents"] == 4
    assert "2025-03-06    1  Tug frees [31mferry" in hermes("story", given).stdout


def test_a_deleted_document_leaves_the_telling(settings, hermes):
    with Backend(settings) as backend:
        shelve(backend, [*DOCUMENTS, tagged(LATER, revision=2, deleted=True)])
    assert "Salvage" not in hermes("story", FIRST).stdout


def test_an_unknown_id_is_named(hermes):
    assert LATER in hermes("story", LATER, status=1).stderr


def test_a_story_is_told_in_the_language_of_most_of_its_reports():
    german = [
        report("de1", 4, "Fähre Marigold vor Selwyn gestrandet", "Die Marigold lief vor Selwyn auf.", language="de"),
        report("de2", 4, "Marigold Selwyn Marigold", "Bei Selwyn sitzt die Fähre Marigold fest.", language="de"),
        report("de3", 5, "Taucher prüfen die Marigold", "Taucher prüfen den Rumpf.", language="de"),
    ]
    story = tell_story([*DOCUMENTS, *german])
    assert story.headline == DOCUMENTS[1].title
    assert not any(passage.document.startswith("de") for passage in story.summary)
    assert [day.document for day in story.timeline] == ["typical", "de3", LATER]
    assert tell_story([DOCUMENTS[1], *german]).headline in [each.title for each in german]
