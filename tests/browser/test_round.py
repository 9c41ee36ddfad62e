"""An analyst's round, on a real pipeline that starts empty."""

import csv
import re
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.pages import button, expect_heading, go, link, panel, search
from tests.browser.running import eventually, running
from tests.sources.servers import Site

pytestmark = pytest.mark.browser

DREDGING = {
    "Rotterdam to dredge its north channel": (
        "The port of Rotterdam will dredge its north channel so that larger container ships can reach the new quay. "
        "The harbour board approved the dredging of the channel after a long debate about its cost."
    ),
    "Dredging of the north channel in Rotterdam is approved": (
        "Larger container ships will reach the new quay in Rotterdam once the north channel has been dredged. "
        "Shipping lines welcomed the harbour board's vote, and said that the dredging would save them a day."
    ),
}
LATER = {"Choir wins a prize": "A school choir from Rotterdam won first prize at a festival of folk songs."}


def feed(site, articles):
    published = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    items = []
    for title, text in articles.items():
        path = "/" + title.replace(" ", "-")
        site.pages[path] = f"<html><title>{title}</title><body><article><p>{text}</p></article></body></html>"
        items.append(
            {"id": path, "url": site.url + path, "title": title, "content_text": text, "date_published": published}
        )
    return {"version": "https://jsonfeed.org/version/1.1", "title": "Harbour news", "items": items}


@pytest.fixture
def site():
    with closing(Site()) as opened:
        opened.pages |= {"/port.json": feed(opened, DREDGING), "/town.json": feed(opened, LATER), "/hook": "ok"}
        yield opened


@pytest.fixture
def up(either_backend, tmp_path):
    with running("up", tmp_path, either_backend | {"HERMES_HOST_PAUSE_SECONDS": "0"}) as hermes:
        yield hermes


def add_feed(page, address):
    go(page, "Sources")
    page.get_by_label("Address").fill(address)
    button(page, "Add feed").click()
    expect(panel(page, "Sources")).to_contain_text(address.removeprefix("http://"))


def test_an_analysts_round(up, site, open_page):
    page = open_page(up)
    page.goto("/")
    expect_heading(page, "Sign in to Hermes")
    page.goto(up.first_link)
    expect(page.get_by_text("No stories yet")).to_be_visible()

    add_feed(page, f"{site.url}/port.json")
    go(page, "Home")
    expect(page.locator(".story")).to_contain_text(["2 documents"])

    search(page, "dredging")
    expect_heading(page, "2 documents")
    expect(page.locator("mark").first).to_have_text(re.compile("dredg"))

    link(panel(page, "Results"), "Story").click()
    expect(panel(page, "Documents").get_by_role("article")).to_have_count(2)
    link(panel(page, "Who and where"), "Rotterdam").click()
    expect_heading(page, "Rotterdam")

    button(page, "Create alert").click()
    page.get_by_label("Tell me").select_option("webhook")
    page.get_by_label("Webhook address").fill(f"{site.url}/hook")
    button(page, "Save alert").click()
    expect(page.get_by_text("Nothing yet")).to_be_visible()

    add_feed(page, f"{site.url}/town.json")
    go(page, "Alerts")
    expect(panel(page, "Matches")).to_contain_text("Choir wins a prize")
    expect(panel(page, "Matches")).to_contain_text("matched Rotterdam")
    eventually(lambda: [asked for asked in site.asked if asked.path == "/hook" and b"Choir wins" in asked.body])

    link(panel(page, "Rotterdam"), "Search").click()
    expect_heading(page, "3 documents")
    button(page, "Export").click()
    with page.expect_download() as download:
        link(page, "CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert {row["title"] for row in csv.DictReader(file)} == {*DREDGING, *LATER}
