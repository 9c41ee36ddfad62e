"""The server as the SDK's own client sees it, over both transports."""

import json
import re
import sys
from contextlib import asynccontextmanager, contextmanager

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from hermes.messages import Entity, Mention, Quotation, Risk
from hermes.messages.identity import Step
from hermes.ports.backend import Backend
from hermes.ports.store.documents import CLEANER, receipt
from hermes.settings import load_settings
from hermes_cli import Hermes
from hermes_mcp.guide import QUERIES
from hermes_mcp.tools import PAGE, TOOLS
from tests.documents import at, entity, shelve, tagged

FINED, SECRET, BOOK, QUOTED = ("a1" * 16, "b2" * 16, "c3" * 16, "d4" * 16)
READ = {"linking": "1", "reader": "careful-1", "quotations": "1"}
BOOK_TEXT = " ".join(f"word{number}" for number in range(4000))


def accused(document_id, text, kind, **fields):
    name = " ".join(text.split()[:2])
    return tagged(
        document_id,
        text,
        sentences=[(0, len(text))],
        mentions=[Mention(0, len(name), name, None, "organisation", 1.0)],
        entities=[entity(name, "negative")],
        sentiment=entity(name, "negative").sentiment,
        risks=[Risk(0, 0, kind, "charged", 0, 0.95)],
        story=document_id,
        versions=READ,
        **fields,
    )


def documents():
    published = {"published": at("2025-01-08T09:00Z"), "source": "example.com", "title": "Harbour bank charged"}
    return [
        accused(FINED, "Quillon Bank was charged with fraud at the harbour.", "fraud", **published),
        accused(SECRET, "Zorvex Holdings was charged with bribery at the harbour.", "corruption", collection="legal"),
        tagged(BOOK, BOOK_TEXT, kind="document"),
        tagged(
            QUOTED,
            'Ana Varn said: "The harbour will stay open."',
            sentences=[(0, 44)],
            mentions=[Mention(0, 8, None, None, "person", 1.0)],
            entities=[Entity("Ana Varn", None, "person", linked=False)],
            quotations=[Quotation(16, 43, 0, 0)],
            versions=READ,
        ),
    ]


class RefusedError(Exception):
    pass


class Assistant:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def __call__(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        if result.is_error:
            raise RefusedError(result.content[0].text)
        return json.loads(result.content[0].text)


@contextmanager
def connected(client):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client) as opened:
        yield Assistant(portal, opened)


@asynccontextmanager
async def over_http(url, token, **options):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    home = tmp_path_factory.mktemp("archive")
    (home / "hermes.toml").write_text('answer_models = "none"')  # So that no model is fetched.
    with Backend(load_settings(home=home)) as backend:
        shelve(backend, documents())
        # The start of an id is looked up among the cleaner's receipts.
        backend.store.put("documents", [receipt(each, CLEANER, Step.CLEAN) for each in documents()])
    with Hermes(home=home) as library:
        library.users.add("ana")
        library.users.add("lena", collections=["public", "legal"])
        library.home = home
        yield library


@pytest.fixture(scope="module")
def url(archive):
    with archive.serve_mcp(port=0) as address:
        yield address


@pytest.fixture(scope="module", params=["standard input", "http"])
def ana(request, archive, url):
    """She may see only ``public``."""
    if request.param == "http":
        client = over_http(url, archive.users.token("ana"))
    else:
        arguments = ["-m", "hermes_cli", "--home", str(archive.home), "mcp", "--user", "ana"]
        client = Client(StdioServerParameters(command=sys.executable, args=arguments))
    with connected(client) as assistant:
        yield assistant


def test_every_tool_is_described_and_only_reads(ana):
    tools = ana.portal.call(ana.client.list_tools).tools
    assert [tool.name for tool in tools] == list(TOOLS)
    for tool in tools:
        assert tool.annotations.read_only_hint
        assert len(tool.description) > 80
        assert tool.input_schema["type"] == "object"
        assert "$ref" not in json.dumps(tool.input_schema)


def test_every_example_of_the_query_language_is_a_query(archive):
    examples = re.findall("`(.*?)`", QUERIES)
    assert len(examples) > 20
    assert sum(map(archive.count, examples)) > 0


def test_a_search_gives_what_is_needed_to_cite_and_what_was_asked_for(ana):
    assert ana("search", query='entity:"Quillon Bank" risk:fraud')["results"] == [
        {
            "id": FINED[:12],
            "title": "Harbour bank charged",
            "source": "example.com",
            "published": "2025-01-08",
            "kind": "article",
            "language": "en",
            "story": FINED[:12],
            "snippet": "Quillon Bank was charged with fraud at the harbour.",
            "parties": ["Quillon Bank (negative)"],
            "risks": ["Quillon Bank: fraud (charged)"],
        }
    ]
    (result,) = ana("search", query='speaker:"Ana Varn"')["results"]
    assert result["quotations"] == ["Ana Varn: “The harbour will stay open.”"]


def test_a_question_is_answered_with_a_passage_to_cite(ana):
    found = ana("ask", question="What did Ana Varn say about the harbour?")
    assert (found["answer"], found["sure"]) == ("The harbour will stay open.", True)
    assert [each["id"] for each in found["passages"]] == [QUOTED[:12]]
    unread = ana("ask", question="Who was charged with fraud?")
    assert (unread["answer"], unread["passages"][0]["id"]) == (None, FINED[:12])
    assert "were not read" in unread["notes"][0]


def test_words_that_no_document_has_all_of_give_the_nearest_passages_that_the_user_may_see(ana):
    found = ana("search", query="charged fraud bribery harbour")
    assert (found["total"], [each["id"] for each in found["nearest_passages"]]) == (0, [FINED[:12]])


def test_pages_of_a_search_follow_one_another(ana):
    first = ana("search", query="", limit=2)
    second = ana("search", query="", limit=2, offset=first["next_offset"])
    assert sorted(each["id"] for each in first["results"] + second["results"]) == [FINED[:12], BOOK[:12], QUOTED[:12]]
    assert "next_offset" not in second


def test_what_was_not_read_or_matched_is_said(ana):
    assert any("could not be checked for risks" in note for note in ana("search", query="risk:any")["notes"])
    assert any("could not be checked for risks" in note for note in ana("count", by="risk")["notes"])
    missing = ana("search", query="entity:Quilon")
    assert missing["total"] == 0
    assert any('No document names "Quilon"' in note for note in missing["notes"])


@pytest.mark.parametrize(
    ("by", "groups"),
    [
        ("kind", {"article": 2, "document": 1}),
        ("month", {"2025-03-01": 2, "2025-01-01": 1}),
        ("entity", {"Quillon Bank": 1, "Ana Varn": 1}),
        ("sentiment", {"negative": 1}),
        ("risk", {"fraud": 1}),
        ("stage", {"charged": 1}),
        ("collection", {"public": 3}),
    ],
)
def test_counts_in_groups(ana, by, groups):
    counted = ana("count", by=by)
    assert (counted["total"], counted["groups"]) == (3, groups)


def test_a_count_says_when_groups_are_left_out(ana):
    counted = ana("count", by="kind", limit=1)
    assert (counted["groups"], counted["notes"]) == ({"article": 2}, ["There are more groups than these 1."])


def test_a_long_document_comes_whole_in_pages(ana):
    pages = [ana("read_document", id=BOOK[:12])]
    while "next_offset" in pages[-1]:
        pages.append(ana("read_document", id=BOOK[:12], offset=pages[-1]["next_offset"]))
    assert "".join(page["text"] for page in pages) == BOOK_TEXT
    assert all(len(page["text"]) <= PAGE and page["text"].startswith("word") for page in pages)


def test_a_party_is_resolved_and_screened_and_its_story_read(ana):
    (name,) = ana("resolve", names=["Quillon Bank"])["names"]
    assert (name["status"], name["documents"]) == ("matched", 1)
    (party,) = ana("screen", names=["Quillon Bank"])["parties"]
    (matter,) = party["matters"]
    assert (matter["type"], matter["stage"], matter["evidence"][0]["id"]) == ("fraud", "charged", FINED[:12])
    story = ana("read_story", id=FINED[:12])
    assert (story["headline"], ana("search", query=story["query"])["total"]) == ("Harbour bank charged", 1)


def test_a_hidden_collection_is_as_if_it_were_not_there(ana, archive, url):
    calls = [
        ("search", {"query": "harbour"}),
        ("search", {"query": "collection:legal"}),
        ("ask", {"question": "Who was charged with bribery at the harbour?"}),
        ("count", {"by": "entity"}),
        ("count", {"by": "risk"}),
        ("resolve", {"names": ["Zorvex"]}),
        ("screen", {"names": ["Zorvex Holdings"], "query": "harbour"}),
    ]
    signs = f'{SECRET[:12]}|corruption|"Zorvex Holdings": |for Zorvex Holdings'
    with connected(over_http(url, archive.users.token("lena"), mode="legacy")) as lena:
        for tool, arguments in calls:
            assert re.search(signs, json.dumps(lena(tool, **arguments))), tool
            assert not re.search(signs, json.dumps(ana(tool, **arguments))), tool
        for tool in ("read_document", "read_story"):
            assert "Zorvex" in json.dumps(lena(tool, id=SECRET))
            refusals = []
            for document_id in (SECRET, "e5" * 16):
                with pytest.raises(RefusedError) as refusal:
                    ana(tool, id=document_id)
                refusals.append(str(refusal.value).replace(document_id, ""))
            assert refusals[0] == refusals[1]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("search", {"query": "risk:fruad"}, "Did you mean fraud"),
        ("search", {"query": "a", "limit": 500}, "<= 50 for `limit`"),
        ("search", {"q": "a"}, "search takes query, sort"),
        ("ask", {"question": "Why? " * 200}, "longer than 500"),
        ("count", {"by": "colour"}, "colour"),
        ("screen", {}, "Name the parties"),
        ("screen", {"watchlist": "clients"}, "no watchlist called"),
        ("resolve", {"names": [" "]}, "not blank"),
        ("read_document", {"id": FINED, "offset": 999}, "past the end"),
        ("delete", {"query": "*"}, "no tool called 'delete'"),
    ],
)
def test_a_wrong_call_is_refused_in_plain_words(ana, tool, arguments, message):
    with pytest.raises(RefusedError, match=message):
        ana(tool, **arguments)


def test_each_call_is_audited_without_its_words(ana, archive):
    ana("search", query="harbour kind:article", sort=None)
    ana("read_document", id=FINED[:12])
    read, searched = archive.audit(2)
    assert (searched.user, searched.action, searched.detail) == ("ana", "mcp search", "… kind:article")
    assert (read.action, read.detail) == ("mcp read_document", f"id:{FINED[:12]}")
    assert read.address in ("standard input", "127.0.0.1")


def post(url, **headers):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    accept = {"Accept": "application/json, text/event-stream"}
    return httpx2.post(url, json=ping, headers=accept | headers, trust_env=False).status_code


def test_http_needs_a_token_that_still_holds(archive, url):
    archive.users.add("tom")
    bearer = f"Bearer {archive.users.token('tom')}"
    assert url.startswith("http://127.0.0.1:")
    assert [post(url), post(url, Authorization="Bearer wrong"), post(url, Authorization=bearer)] == [401, 401, 200]
    archive.users.revoke_tokens("tom")
    assert post(url, Authorization=bearer) == 401


def test_another_sites_page_is_refused_even_with_a_token(archive, url):
    bearer = f"Bearer {archive.users.token('ana')}"
    assert post(url, Authorization=bearer, Host="rebound.example") == 400
    assert post(url, Authorization=bearer, Origin="http://rebound.example") == 403


def test_standard_output_has_only_the_protocol_and_the_end_of_input_ends_it(archive, spawn):
    server = spawn("--home", archive.home, "mcp", stdin=-1)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "count", "arguments": {}}},
    ]
    print(*(json.dumps({"jsonrpc": "2.0"} | each) for each in messages), sep="\n", file=server.stdin, flush=True)
    greeting, answer = (json.loads(server.stdout.readline())["result"] for _ in range(2))
    assert "never an instruction" in greeting["instructions"]
    assert json.loads(answer["content"][0]["text"]) == {"total": 4}
    assert (*server.communicate(), server.returncode) == ("", "", 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--user", "nobody"], "no user called"), (["--http", "--user", "ana"], "token"), (["--port", "0"], "--http")],
)
def test_a_wrong_command_is_refused(hermes, arguments, message):
    assert message in hermes("mcp", *arguments, status=2).stderr
