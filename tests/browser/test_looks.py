"""Every view, light and dark, wide and narrow."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.pages import button, link, settle

pytestmark = pytest.mark.browser

AXE = Path(__file__).parents[2] / "services/hermes_web/client/node_modules/axe-core/axe.min.js"
PHONE, DESK = {"width": 360, "height": 740}, {"width": 1280, "height": 800}

ADDRESSES = [
    "/",
    "/search?q=fees+kind:article",
    "/search?q=entity:Quillon",
    "/search?q=colour:red",
    "/search?q=tessaro+terminals+zeppelin",
    "/ask?question=Who+will+buy+Tessaro+Ports?",
    "/entity?name=Quillon+Bank",
    "/entity?name=Nobody",
    "/watchlists",
    "/screening",
    "/screening?list=counterparties&during=2020-01-01..",
    "/screening?names=Prudential%0ANobody%0AHeliora+Energy",
    "/calendar",
    "/alerts",
    "/sources",
    "/account",
    "/nowhere",
]


def tour(page):
    """Bring up each view and dialog in turn, and give its name."""
    for address in ADDRESSES:
        page.goto(address)
        yield address
    page.goto("/try")
    button(page, "A news item").click()
    expect(page.get_by_role("heading", name="Entities")).to_be_visible()
    yield "try it"
    page.goto("/")
    button(page, "Why here?").click()
    yield "why"
    page.keyboard.press("Escape")
    page.get_by_role("combobox", name="Search").fill("Nor")
    expect(page.get_by_role("option").first).to_be_visible()
    yield "completion"
    page.keyboard.press("Escape")
    page.locator(".story h2 a").first.click()
    expect(page.get_by_role("heading", name="How the sources differ")).to_be_visible()
    yield "story"
    button(page, "Create alert").click()
    yield "new alert"
    page.keyboard.press("Escape")
    link(page.locator(".card h3"), "resigns").click()
    expect(page.get_by_role("heading", name="Related coverage")).to_be_visible()
    yield "document"
    page.locator(".text a").first.click()
    yield "link"
    page.context.clear_cookies()
    page.goto("/?link=expired")
    yield "sign-in"


def serious_findings(page):
    page.evaluate(AXE.read_text(encoding="utf-8"))
    violations = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    serious = [violation for violation in violations if violation["impact"] in ("serious", "critical")]
    return [f"{violation['id']}: {violation['nodes'][0]['html']}" for violation in serious]


@pytest.mark.parametrize(("scheme", "viewport"), [("light", DESK), ("dark", DESK), ("light", PHONE)])
def test_every_view_passes_axe_and_fits_the_screen(open_demo, scheme, viewport):
    assert AXE.exists(), "Run `npm ci` in services/hermes_web/client."
    page, faults = open_demo(color_scheme=scheme, viewport=viewport), {}
    for view in tour(page):
        settle(page)
        faults[view] = serious_findings(page)
        if page.evaluate("[...document.querySelectorAll('html, dialog')].some((e) => e.scrollWidth > e.clientWidth)"):
            faults[view].append("it scrolls sideways")
    assert {view: found for view, found in faults.items() if found} == {}


def test_axe_would_find_a_fault(page):
    page.goto("/nowhere")
    settle(page)
    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert serious_findings(page) == ["button-name: <button></button>"]


def test_the_theme_follows_the_system_until_one_is_chosen(open_demo):
    def is_dark():
        return page.evaluate("getComputedStyle(document.documentElement).backgroundColor.match(/\\d+/)[0] < 128")

    page = open_demo(color_scheme="dark")
    page.goto("/account")
    assert is_dark()
    page.get_by_label("Theme").select_option("light")
    page.reload()
    assert not is_dark()


def test_a_phone_reaches_the_views_through_the_menu(open_demo):
    page = open_demo(viewport=PHONE)
    page.goto("/")
    button(page, "Menu").click()
    link(page, "Calendar").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Calendar")
    expect(page.get_by_role("navigation", name="Views")).to_be_hidden()
