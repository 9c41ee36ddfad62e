"""An analyst screens parties, corrects a finding, and takes the report away."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import button, go, link, panel, upload

pytestmark = pytest.mark.browser


def test_typed_names_are_screened_and_a_matter_is_marked_wrong_and_back(page):
    texts = [
        "Boeing was charged with fraud over its sales of tankers in Chile.",
        "Boeing was convicted of fraud over the tankers that it sold to Chile.",
    ]
    upload(page, "case.jsonl", [{"text": text, "published": f"202{at}-03-01"} for at, text in enumerate(texts)])
    go(page, "Screening")
    page.get_by_label("Names or tickers").fill("The Boeing Company\nPrudential\nWexlo Ltd")
    button(page, "Screen").click()
    party, others = panel(page, "The Boeing Company"), panel(page, "No matter to show")
    expect(party.locator(".matter")).to_have_count(1)
    expect(party).to_contain_text("Reported as established")
    expect(party).to_contain_text("1 Mar 2020 to 1 Mar 2021 · 2 documents")
    expect(others).to_contain_text("Ambiguous")
    expect(others).to_contain_text("Unknown name")

    button(party, "Wrong: dismiss this matter").click()
    expect(party).to_contain_text("Nothing found after reading 2 documents")
    assert page.request.get("/api/search?q=entity:Boeing risk:any").json()["total"] == 0
    party.get_by_text("marked wrong", exact=False).locator("visible=true").last.click()
    expect(party).to_contain_text("Marked wrong by admin")
    button(party, "Undo the verdict on this matter").click()
    expect(party).to_contain_text("1 matter found")

    page.get_by_label("Period").select_option("Between dates")
    page.get_by_label("To", exact=True).fill("2020-12-31")
    button(page, "Screen").click()
    expect(party).to_contain_text("Charged or sued, not proven")
    page.reload()
    expect(party).to_contain_text("Charged or sued, not proven")


def test_a_watchlists_report_is_downloaded_and_opens_by_itself(page, chromium, tmp_path):
    page.goto("/screening")
    page.get_by_label("Parties").select_option("counterparties")
    button(page, "Screen").click()
    expect(panel(page, "Aldermoor Airways")).to_contain_text("Cyber")
    with page.expect_download() as download:
        link(page, "Report").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)

    asked = []
    with chromium.new_context() as context:
        report = context.new_page()
        report.on("request", lambda request: asked.append(request.url))
        report.goto(file.as_uri())
        expect(report.get_by_role("heading", level=1)).to_have_text("Screening: counterparties")
        expect(report.locator("article").first).to_have_css("border-left-width", "4px")
    assert asked == [file.as_uri()]
