import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.answers.made_up import made_up_models
from tests.browser.running import PATIENCE_SECONDS, running

_QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_MILLISECONDS = PATIENCE_SECONDS * 1000 / 2


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole session: Playwright holds this thread's event loop, which other tests need."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "The browser tests need chromium on the PATH."
    expect.set_options(timeout=_MILLISECONDS)
    with sync_playwright() as tool, closing(tool.chromium.launch(executable_path=path, args=_QUIET_FLAGS)) as browser:
        yield browser


@pytest.fixture
def open_page(chromium):
    """Any test fails if its page throws, breaks the content security policy, or asks another host for anything."""
    contexts, faults = [], []

    def open_at(hermes, **options):
        def on_request(request):
            if not request.url.startswith((f"{hermes.address}/", "data:")):
                faults.append(request.url)

        def on_console(message):
            if "Content Security Policy" in message.text:
                faults.append(message.text)

        contexts.append(chromium.new_context(base_url=hermes.address, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(_MILLISECONDS)
        page.on("request", on_request)
        page.on("console", on_console)
        page.on("pageerror", lambda error: faults.append(str(error)))
        return page

    yield open_at
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The sample, shared by all tests. One that changes something uses names of its own."""
    folder = tmp_path_factory.mktemp("demo")
    made_up_models(folder / "answer-models", "buy tessaro ports", ["Norvane Shipping"])
    with running("demo", folder, {}) as hermes:
        yield hermes


@pytest.fixture
def open_demo(demo, open_page):
    """A page in which the demo's admin is signed in."""

    def open_with(**options):
        page = open_page(demo, storage_state=demo.cookies, **options)
        if not demo.cookies:
            page.goto(demo.first_link)
            demo.cookies = {"cookies": page.context.cookies(), "origins": []}
        return page

    return open_with


@pytest.fixture
def page(open_demo):
    return open_demo()
