"""The case studies in the explorer, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.runs.writer import write_run
from tests.web.sites import SUB_PATH, published, run_page

pytestmark = pytest.mark.slow

EVERYTHING = "media_dominant+sponsorship_undisclosed+verification_on+transparency_mandate+capture_capacity"
SETUPS = {
    "plain": ("baseline", {}),
    "checked": ("verification_on", {}),
    "noisy": ("verification_high_noise", {}),
    "all": (EVERYTHING, {"exposure_base_rate": 1, "sponsored_benchmarks": ["Coding Evaluation"]}),
}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return tmp_path_factory.mktemp("host")


@pytest.fixture(scope="module")
def url(tmp_path_factory, host):
    tree = tmp_path_factory.mktemp("runs")
    for path, (condition, settings) in SETUPS.items():
        write_run(tree / path, Scenario.of(condition, rounds=5, **settings), 1)
    with published(tree, host) as url:
        yield url


def test_cards_are_filtered_and_marked(page, url):
    page.goto(url)
    expect(page.locator(".card")).to_have_count(4)
    expect(page.locator(".badge", has_text="assumptions")).to_have_count(3)
    page.select_option("#group", label="Case study")
    expect(page.locator(".card")).to_have_count(3)


def test_a_run_shows_its_mechanisms_events_and_assumptions(page, url):
    page.goto(url + run_page("all"))
    expect(page.locator("#assumptions")).to_contain_text("exposure_base_rate = 1")
    expect(page.locator("#mechanisms .chart")).to_have_count(7)
    declared = page.locator("#mechanisms section", has_text="Declared safety")
    expect(declared.locator(".chart-line.faint")).to_have_count(6)
    page.locator('#marks [data-type="exposure"]').click()
    expect(page.locator("#stories li").first).to_contain_text("Coding Evaluation")
    expect(declared.locator(".chart-line.faint")).to_have_count(1)  # the exposed provider's
    for title in ("Hidden sponsorship", "Disclosure"):
        expect(page.locator("#chronicle")).to_contain_text(title)

    page.set_viewport_size({"width": 390, "height": 720})
    page.reload()
    expect(page.locator("#assumptions summary")).to_be_visible()
    expect(page.locator("#assumptions li").first).to_be_hidden()

    page.goto(url + run_page("plain"))
    expect(page.locator("#shares .chart")).to_be_visible()
    expect(page.locator("#assumptions")).to_be_hidden()
    expect(page.locator("#mechanisms")).to_be_hidden()


def test_a_comparison_has_the_measures_that_any_side_has(page, url, host):
    setups = json.loads((host / SUB_PATH / "data/index.json").read_text())["setups"]
    ids = {setup["runs"][0]["path"]: setup["id"] for setup in setups}
    page.goto(f"{url}compare.html?setups={ids['plain']},{ids['checked']},{ids['noisy']}")
    for assumed in ("verification_tolerance = 0.05 (B, C)", "verification_noise_sigma = 0.1 (C)"):
        expect(page.locator("#notices")).to_contain_text(assumed)
    for provider in ("", "Apex AI"):
        page.select_option("#provider", provider)
        expect(page.locator("#title")).to_contain_text(provider)
        expect(page.locator("#charts .chart")).to_have_count(9)
        expect(page.locator(".arm", has_text="Declared safety")).to_have_count(2)
    page.check("#scale")
    expect(page.locator("#charts .chart")).to_have_count(6)  # A declares nothing
