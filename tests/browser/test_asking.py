"""A question in the search box, in the sample. The models are made up."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import button, expect_heading, link, panel, search

pytestmark = pytest.mark.browser


def test_a_question_is_answered_narrowed_and_followed_to_its_source(page):
    page.goto("/")
    search(page, "Who will buy Tessaro Ports?")
    expect_heading(page, "Who will buy Tessaro Ports?")
    expect(panel(page, "Answer").locator("q")).to_have_text("Norvane Shipping")
    expect(panel(page, "Passages").locator("mark").first).to_have_text("Norvane Shipping")

    page.get_by_label("As of").fill("2001-01-01")
    button(page, "Ask again").click()
    expect(panel(page, "No answer was found")).to_be_visible()
    page.go_back()
    panel(page, "Passages").get_by_role("link").first.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Tessaro Ports")


def test_words_that_match_nothing_are_offered_passages_and_can_be_asked(page):
    page.goto("/")
    search(page, "tessaro terminals zeppelin")
    expect(panel(page, "No document has all the words").locator("blockquote").first).to_contain_text("Tessaro")
    link(page, "Ask it as a question").click()
    expect(page.get_by_role("status").filter(has_text="Only a question of who")).to_be_visible()
    link(page, "Search for these words").click()
    expect_heading(page, "0 documents")
