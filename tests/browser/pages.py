"""Finding things in the page as a person does: by their role and their words."""

import json

from playwright.sync_api import expect


def link(within, name):
    return within.get_by_role("link", name=name).first


def button(within, name):
    return within.get_by_role("button", name=name, exact=True).first


def panel(page, title):
    return page.locator("section.panel").filter(has=page.get_by_role("heading", name=title, exact=True))


def go(page, view):
    link(page.get_by_role("navigation", name="Views"), view).click()


def search(page, query):
    box = page.get_by_role("combobox", name="Search")
    box.fill(query)
    box.press("Enter")


def expect_heading(page, text):
    expect(page.get_by_role("heading", level=1)).to_have_text(text)


def settle(page):
    """Wait until the view has all its data."""
    expect(page.get_by_role("heading", level=1)).to_be_attached()
    expect(page.get_by_role("status", name="Loading")).to_have_count(0)


def upload(page, name, content):
    """Push a file through the Sources view, and wait until the pipeline has finished with it."""
    content = content if isinstance(content, bytes) else "\n".join(map(json.dumps, content)).encode()
    page.goto("/sources")
    page.get_by_label("Choose files").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
    expect(panel(page, "Add files").get_by_role("status")).to_contain_text("Read ")
