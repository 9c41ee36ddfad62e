"""What users and admins change from the page."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import button, expect_heading, go, link, panel, search, settle, upload

pytestmark = pytest.mark.browser


def test_markup_in_a_document_stays_text(page):
    markup = '<img src="x" onerror="document.title=1"><b>zebrafinch</b>'
    upload(page, "rows.jsonl", [{"title": markup, "text": markup, "source": markup, "url": "javascript:alert(1)"}])
    search(page, "zebrafinch")
    expect(page.locator(".card h3")).to_have_text(markup)
    expect(page.locator("main img, main b")).to_have_count(0)
    page.locator(".card h3 a").click()
    expect(page.locator(".text")).to_have_text(markup)
    expect(page.locator("main img, main b, a[href^='javascript']")).to_have_count(0)


def test_a_corrected_link_holds_for_later_documents(page):
    upload(
        page, "first.jsonl", [{"title": "Lantern fair", "text": "The lantern fair was held in Cambridge this year."}]
    )
    search(page, "lantern fair")
    link(page, "Lantern fair").click()
    link(page.locator(".text"), "Cambridge").click()
    expect(page.get_by_role("dialog")).to_contain_text("Why:")
    page.get_by_label("The entity that it means").fill("Cambridge, Massachusetts")
    button(page, "Link").click()
    expect(panel(page, "Entities")).to_contain_text("Cambridge, Massachusetts")

    upload(page, "later.jsonl", [{"title": "Kite show", "text": "The kite show will move to Cambridge in England."}])
    search(page, 'kite entity:"Cambridge, Massachusetts"')
    expect_heading(page, "1 document")


def test_documents_are_deleted_singly_or_by_query_after_asking(page):
    upload(page, "rows.jsonl", [{"title": f"Quince {n}", "text": f"A note on quinces, number {n}."} for n in range(3)])
    page.goto("/search?q=quinces&fold=no")
    link(page, "Quince 0").click()
    expect_heading(page, "Quince 0")
    button(page, "Delete").click()
    button(page, "Delete it").click()
    page.wait_for_url("**/search")
    search(page, "quinces")
    expect_heading(page, "2 documents")
    button(page, "Delete").click()
    button(page, "Delete 2 documents").click()
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_a_failure_is_listed_retried_and_discarded(page):
    upload(page, "broken.pdf", b"%PDF-1.7 and nothing more")
    failures = panel(page, "Failures")
    expect(failures).to_contain_text("broken.pdf")
    button(failures, "Retry").click()
    expect(failures.get_by_role("alert")).to_contain_text("failed again")
    button(failures, "Discard all").click()
    button(page, "Discard 1 failure").click()
    expect(failures).to_have_count(0)


def test_a_watchlist_is_picked_imported_and_deleted(page):
    page.goto("/watchlists")
    button(page, "New watchlist").click()
    page.keyboard.type("Our suppliers\n")
    expect(page.get_by_text("This list is empty")).to_be_visible()
    page.get_by_label("Add an entity").fill("vant")
    page.get_by_role("option", name="Vantrel Motors").click()
    names = page.get_by_role("rowheader")
    expect(names).to_have_text(["Vantrel Motors"])
    file = {"name": "more.csv", "mimeType": "text/csv", "buffer": b"Name;Country\nPellucid Cloudworks;Estonia\n"}
    page.get_by_label("Import a file").set_input_files(file)
    expect(names).to_have_text(["Vantrel Motors", "Pellucid Cloudworks"])
    button(page, "Remove Vantrel Motors").click()
    expect(names).to_have_text(["Pellucid Cloudworks"])
    button(page, "Delete").click()
    button(page, "Delete the list").click()
    expect(link(page, "our-suppliers")).to_have_count(0)


def test_following_an_entity_raises_its_story(demo, open_page):
    page = open_page(demo)
    page.goto(demo.new_user("follower"))
    headlines = page.locator(".story h2")
    expect(headlines.first).not_to_contain_text("Lumeris")
    page.get_by_label("Follow an entity").fill("Lumeris Therapeutics")
    button(page, "Follow").click()
    expect(headlines.first).to_contain_text("Lumeris")


def test_a_reader_has_no_admin_controls(demo, open_page):
    page = open_page(demo)
    page.goto(demo.new_user("reader"))
    search(page, "resigns")
    expect(button(page, "Export")).to_be_visible()
    expect(button(page, "Delete")).to_have_count(0)
    link(panel(page, "Results"), "resigns").click()
    page.locator(".text a").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("Why:")
    expect(page.locator("dialog input, nav a[href='/sources'], button:text('Delete')")).to_have_count(0)


def test_a_password_is_set_and_signs_in_at_the_address_that_was_asked_for(demo, open_page):
    page, one_time_link, password = open_page(demo), demo.new_user("ana"), "a long enough password"
    page.goto(one_time_link)
    go(page, "Account")
    page.get_by_label("New password", exact=True).fill(password)
    page.get_by_label("New password again").fill(password)
    button(page, "Save password").click()
    expect(page.get_by_text("The password is saved")).to_be_visible()
    button(page, "Sign out").click()
    expect_heading(page, "Sign in to Hermes")
    page.goto(one_time_link)
    expect(page.get_by_role("alert")).to_contain_text("has been used")

    page.goto("/calendar")
    page.get_by_label("Name").fill("ana")
    page.get_by_label("Password").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    expect_heading(page, "Calendar")


def test_a_session_that_ends_returns_to_the_sign_in_page(page):
    page.goto("/")
    settle(page)
    page.context.clear_cookies()
    expect_heading(page, "Sign in to Hermes")


def test_an_ambiguous_name_is_settled_and_a_party_attached(page):
    page.goto("/watchlists")
    button(page, "New watchlist").click()
    page.keyboard.type("insurers\n")
    expect(page.get_by_text("This list is empty")).to_be_visible()
    page.get_by_label("Add an entity").fill("Prudential")
    button(page, "Add").click()
    expect(page.get_by_text("0 matched, 1 ambiguous")).to_be_visible()
    page.locator(".meanings").get_by_role("button", name="Prudential plc").click()
    expect(page.get_by_text("1 matched, 0 ambiguous")).to_be_visible()
    page.get_by_role("rowheader").get_by_role("link").click()
    page.get_by_label("A subsidiary or executive").fill("Vantrel Motors")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Coverage and tone")).to_be_visible()
    button(page, "Separate Vantrel Motors").click()
    expect(page.get_by_text("No document names this entity")).to_be_visible()


def test_deleting_by_a_name_says_whom_it_covers(page):
    upload(page, "rows.jsonl", [{"text": "Police raided Quorvane Marine on Monday."}])
    search(page, 'entity:"QUORVANE MARINE LTD"')
    button(page, "Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text("covers QUORVANE MARINE, however written: 1 document.")


def test_an_alert_is_edited_without_undoing_what_another_changed_meanwhile(page):
    hook = "https://example.invalid/in/9f2c41d07be39f2c41d07be39f2c41d0"
    page.goto("/search?q=zeppelins")
    button(page, "Create alert").click()
    page.get_by_label("Name", exact=True).fill("Airships")
    page.get_by_label("Tell me").select_option("webhook")
    page.get_by_label("Webhook address").fill(hook)
    button(page, "Save alert").click()

    button(panel(page, "Airships"), "Edit").click()
    expect(page.get_by_label("Webhook address")).to_have_value("https://example.invalid/in/***")
    (before,) = [alert for alert in page.request.get("/api/alerts").json() if alert["name"] == "Airships"]
    page.request.patch(f"/api/alerts/{before['id']}", data={"query": "blimps"}, headers={"X-Requested-With": "test"})
    page.get_by_label("Name", exact=True).fill("Balloons")
    button(page, "Add a channel").click()
    page.get_by_label("Tell me").select_option("feed")
    button(page, "Save alert").click()
    expect(panel(page, "Balloons")).to_contain_text("blimps")
    expect(panel(page, "Balloons")).to_contain_text("As a private Atom feed")
    expect(panel(page, "Balloons")).to_contain_text(before["secret"])

    button(panel(page, "Balloons"), "Edit").click()
    button(page, "Remove channel 1").click()
    button(page, "Save alert").click()
    expect(panel(page, "Balloons")).not_to_contain_text("webhook")
