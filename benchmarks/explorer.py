"""Seconds until the explorer's card page is usable with 1,000 runs, in Chromium with an empty cache.

python benchmarks/explorer.py

The runs are real but short: the card page loads only the index, whose size does not depend on their length.
"""

import statistics
import sys
import tempfile
import threading
import time
from itertools import islice, product
from pathlib import Path

from chromium import chromium
from playwright.sync_api import Browser

from evaleco_env.apps.explorer.hosting import ANY_PORT, site_server
from evaleco_env.apps.explorer.site import build_site
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.games.v0.config.conditions import CONDITIONS
from evaleco_env.runs.writer import write_run

RUNS, FEW_RUNS = 1000, 10
ROUNDS = 2
LOADS = 7
LIMIT = 1.0  # seconds
SETTLING = 1500  # milliseconds on a blank tab, while Chromium finishes opening the window
LINEUPS = ({}, {"provider_0": "random"})

# Usable: the cards have been painted, a search has been typed, and its result has been painted too.
TIME_UNTIL_USABLE = """
(async () => {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  while (!document.querySelector(".card")) await frame();
  await frame();
  const search = document.getElementById("q");
  const found = document.getElementById("found");
  const unsearched = found.textContent;
  search.value = "random";
  search.dispatchEvent(new Event("input"));
  while (found.textContent === unsearched) await frame();
  await frame();
  console.info(performance.now() / 1000);
})();
"""


def write_runs(tree: Path) -> None:
    """Each condition under two line-ups, seed after seed. The first few go into a folder of their own."""
    names = [name for name, condition in CONDITIONS.items() if condition.group not in ("shock", "study")]
    scenarios = [Scenario.of(name, rounds=ROUNDS) for name in names]
    plan = islice(product(range(RUNS), scenarios, LINEUPS), RUNS)
    for number, (seed, scenario, policies) in enumerate(plan):
        write_run(tree / ("few" if number < FEW_RUNS else "rest") / str(number), scenario, seed, policies)


def seconds_to_build(tree: Path, site: Path) -> float:
    start = time.perf_counter()
    built = build_site(tree, site)
    assert not built.skipped, built.skipped[0]
    return time.perf_counter() - start


def seconds_until_usable(browser: Browser, url: str) -> float:
    with browser.new_context(viewport={"width": 1366, "height": 900}) as context:
        page = context.new_page()
        page.add_init_script(TIME_UNTIL_USABLE)
        page.wait_for_timeout(SETTLING)
        # The page tells its own time: a locator would run Playwright's scripts on the thread being timed.
        with page.expect_console_message(lambda message: message.type == "info") as told:
            page.goto(url, wait_until="commit")
        return float(told.value.text)


def time_pages(host: Path) -> list[float]:
    """The median for the small site and for the large one, which take turns."""
    with site_server(host, ANY_PORT) as server, chromium() as browser:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        urls = [f"{server.url}{name}/" for name in ("few", "all")]
        turns = [[seconds_until_usable(browser, url) for url in urls] for _ in range(LOADS)]
        server.shutdown()
    return [statistics.median(loads) for loads in zip(*turns, strict=True)]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        tree, host = Path(folder, "runs"), Path(folder, "host")
        write_runs(tree)
        build_site(tree / "few", host / "few")
        first, again = (seconds_to_build(tree, host / "all") for _ in range(2))
        few, many = time_pages(host)
    print(f"Building {RUNS:,} runs     {first:6.2f} s, and {again / first:.2f} of that with nothing changed")
    print(f"Usable with {FEW_RUNS} runs     {few:6.2f} s")
    verdict = f"limit {LIMIT:g} s{'  MISSED' * (many > LIMIT)}"
    print(f"Usable with {RUNS:,} runs  {many:6.2f} s, {many / few:.1f} times as long   {verdict}")
    return int(many > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
