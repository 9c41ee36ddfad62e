"""Risks in the views, and from an alert to its briefing."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from hermes.alerts import Alerts
from hermes.ports.backend import Backend
from hermes.settings import load_settings
from hermes_alerts.briefing import make_briefing
from hermes_ops.context import open_directory
from tests.browser.pages import button, expect_heading, go, link, panel, upload

pytestmark = pytest.mark.browser


def test_a_partys_risks_are_in_its_search_its_view_its_list_and_its_documents(page):
    page.goto('/search?q=entity:"Aldermoor Airways"')
    facet = link(page.get_by_label("Narrow the search").locator("section", has_text="Risks"), "Cyber")
    count = int(facet.locator("small").inner_text())
    facet.click()
    expect_heading(page, f"{count} document{'s' * (count > 1)}")

    page.goto("/watchlists?list=counterparties")
    expect(panel(page, "Matters").locator(".matter").first).to_be_visible()
    link(panel(page, "Side by side"), "Aldermoor Airways").click()
    expect_heading(page, "Aldermoor Airways")
    expect(panel(page, "Risks")).to_contain_text("Cyber")
    panel(page, "Matters").locator(".matter", has_text="Cyber").locator("blockquote a").first.click()
    expect(panel(page, "Risks")).to_contain_text("Aldermoor Airways: cyber")
    link(panel(page, "Risks"), "Aldermoor Airways").click()
    expect_heading(page, "Screening")


def test_an_alert_names_the_party_and_the_stage_and_its_briefing_shows(page, demo):
    page.goto("/search?q=entity:Siemens")
    button(page, "Create alert").click()
    page.get_by_label("Send a daily briefing").check()
    page.get_by_label("Time zone").fill("Europe/Rome")
    button(page, "Save alert").click()
    expect(page.get_by_text("The first will be made at 07:00 Europe/Rome")).to_be_visible()

    upload(page, "charge.jsonl", [{"text": "Siemens was charged with fraud over its sales of trams in Chile."}])
    go(page, "Alerts")
    match = panel(page, "Matches").get_by_role("listitem").filter(has_text="Siemens: fraud")
    expect(match).to_contain_text("New matter")
    expect(match).to_contain_text("Charged or sued, not proven")

    with Backend(load_settings(home=demo.variables["HERMES_HOME"]), directory=open_directory) as backend:
        (alert,) = [alert for alert in Alerts(backend).all() if alert.briefing]
        make_briefing(backend, alert, alert.created, datetime.now(UTC))
    page.reload()
    link(page, "Briefing of").click()
    expect(page.locator(".matter")).to_contain_text("trams in Chile")
