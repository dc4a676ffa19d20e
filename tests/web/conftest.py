from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from benchmarks.chromium import chromium

DESKTOP = {"width": 1366, "height": 500}  # the layout follows the width, and painting costs by area
PATIENCE = 30_000  # milliseconds that an expectation waits, for a slow machine
LOCAL = ("http://127.0.0.1:", "blob:", "data:")


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running in the main thread, so it must not outlive a module."""
    with chromium() as launched:
        yield launched


@contextmanager
def watched_window(browser, **device):
    """Its `faults` are its console's errors, and its requests that leave this computer.

    Nothing in it glides, so that every element is where it will end up.
    """
    with browser.new_context(**{"viewport": DESKTOP, **device}, reduced_motion="reduce") as context:
        page = context.new_page()
        page.faults = faults = []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.on(
            "request", lambda request: None if request.url.startswith(LOCAL) else faults.append(request.url)
        )
        yield page
    assert not faults


@pytest.fixture(scope="module")
def window(browser):
    """One for a module: a new one costs more than most tests, and an address sets the whole view."""
    with watched_window(browser) as page:
        yield page


@pytest.fixture
def viewport():
    return DESKTOP


@pytest.fixture
def page(window, viewport):
    """Its test fails on a fault. A test that provokes one takes it out of `page.faults`."""
    expect.set_options(timeout=PATIENCE)
    window.set_viewport_size(viewport)
    yield window
    window.unroute_all()
    faults, window.faults[:] = list(window.faults), []
    assert not faults


@pytest.fixture
def own_page(browser):
    """For a test that changes its window for good, as by stopping the clock."""
    expect.set_options(timeout=PATIENCE)
    with watched_window(browser) as page:
        yield page
