import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")
DESKTOP = {"width": 1366, "height": 900}
PATIENCE = 30_000  # milliseconds that an expectation waits, for a slow machine


@pytest.fixture(scope="module")
def browser():
    """Chromium from EVALECO_CHROMIUM or the PATH, or else Playwright's own.

    Playwright keeps an event loop running in the main thread, so it must not outlive a module.
    """
    path = os.environ.get("EVALECO_CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser):
    """A page whose test fails on a console error, or on a request that leaves this computer.

    A test that provokes an error takes it out of `page.faults`.
    """
    context = browser.new_context(viewport=DESKTOP)
    page = context.new_page()
    page.faults = faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
    local = ("http://127.0.0.1:", "blob:", "data:")
    page.on("request", lambda request: None if request.url.startswith(local) else faults.append(request.url))
    yield page
    context.close()
    assert not faults
