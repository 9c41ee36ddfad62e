"""Finding and reading, in the sample."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.pages import button, expect_heading, link, panel, search, settle

pytestmark = pytest.mark.browser


def test_a_search_is_made_with_the_keyboard_alone(page):
    page.goto("/")
    settle(page)
    page.keyboard.press("Tab")
    expect(link(page, "Skip to the content")).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.type("terminals tessaro po")
    expect(page.get_by_role("option", name="Tessaro Ports")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("combobox", name="Search")).to_have_value('terminals entity:"Tessaro Ports"')

    bars = page.get_by_role("toolbar", name="Timeline").get_by_role("link")
    bars.first.focus()
    page.keyboard.press("ArrowRight")
    expect(bars.nth(1)).to_be_focused()
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("written"))


def test_a_dialog_says_why_a_story_ranks_and_gives_the_focus_back(page):
    page.goto("/")
    button(page, "Why here?").press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("It names Quillon Bank, which you follow.")
    page.keyboard.press("Escape")
    expect(button(page, "Why here?")).to_be_focused()


@pytest.mark.parametrize(
    ("address", "count"),
    [
        ("/", "section:has(h2:text('Trending')) .byline a"),
        ("/", ".story .tone-bar a"),
        ("/search?q=fees+OR+vaccine", ".counts small"),
        ("/entity?name=Quillon+Bank", ".figures .negative"),
        ("/watchlists", "td .negative.count"),
        ("/calendar", ".agenda-day .count"),
    ],
)
def test_a_count_opens_that_many_documents(page, address, count):
    page.goto(address)
    shown = page.locator(count).first
    number = re.search(r"\d+", shown.inner_text() or shown.get_attribute("title"))[0]
    shown.click()
    expect_heading(page, re.compile(f"^{number} documents?$"))


def test_the_address_holds_the_search(page):
    query = '"20%" OR "fees & fines" OR ferries'
    page.goto("/")
    search(page, query)
    page.get_by_label("Order").select_option("newest")
    page.get_by_label("Period").select_option(label="Last 7 days")
    page.reload()
    box = page.get_by_role("combobox", name="Search")
    expect(box).to_have_value(f"({query}) written:now-7d..")
    expect(page.get_by_label("Order")).to_have_value("newest")
    button(page, "Remove written:now-7d..").click()
    expect(box).to_have_value(f"({query})")
    page.go_back()
    expect(page.get_by_label("Period")).to_have_value("written:now-7d..")


def test_copies_are_folded_and_can_be_opened(page):
    page.goto('/search?q="never shown on statements"')
    results = panel(page, "Results").get_by_role("article")
    expect(results).to_have_count(1)
    link(page, "+2 copies").click()
    expect(results).to_have_count(3)


def test_more_results_come_a_page_at_a_time(page):
    page.goto("/search")
    results = panel(page, "Results").get_by_role("article")
    expect(results).to_have_count(20)
    button(page, "More documents").click()
    expect(results).to_have_count(40)


def test_a_wrong_query_says_what_is_wrong_or_what_was_meant(page):
    page.goto("/search?q=colour:red")
    expect(page.get_by_role("alert")).to_contain_text("no filter called colour")
    search(page, "entity:Quillon kind:post")
    link(page, "Quillon Bank").click()
    expect_heading(page, "2 documents")


def test_marks_stay_in_place_after_an_emoji(page):
    page.goto("/try")
    page.get_by_label("Text").fill("🎉🎉 We are all flying from Lisbon to Berlin next Friday, and we cannot wait.")
    button(page, "Annotate").click()
    expect(page.locator(".text .name")).to_have_text(["Lisbon", "Berlin", "next Friday"])
    page.get_by_role("checkbox", name="Times").uncheck()
    expect(page.locator(".text .name.time")).to_have_count(0)


def test_offers_are_listed_by_expiry(page):
    page.goto("/calendar?q=kind:mail")
    offers = panel(page, "Offers and deadlines").get_by_role("link")
    expect(offers).to_contain_text(["ferries", "voucher", "sleeper tickets", "free battery"])


def test_a_mail_leads_to_its_attachment_and_back(page):
    page.goto("/search?q=kind:mail+committee")
    link(page, "Credit committee").click()
    link(panel(page, "Attachments"), "Counterparty review").click()
    link(page, "Attached to a mail").click()
    expect_heading(page, re.compile("Credit committee"))


def test_the_page_says_when_hermes_is_down_and_catches_up(page):
    page.goto("/")
    settle(page)
    page.route("**/api/**", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    expect(page.locator(".story").first).to_be_visible()
    page.unroute("**/api/**")
    expect(page.get_by_role("alert")).to_have_count(0)
