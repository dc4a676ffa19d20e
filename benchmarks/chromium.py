"""Finding and starting Chromium, for the explorer's benchmark and for the browser tests.

Run as a script, it fails if this computer has none but Playwright's own.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")


def installed_chromium() -> str | None:
    return os.environ.get("EVALECO_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    """The one that EVALECO_CHROMIUM names or the PATH has, or else Playwright's own."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed_chromium(), args=QUIET)


if __name__ == "__main__":
    sys.exit(installed_chromium() is None)
