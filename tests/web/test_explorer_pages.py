import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from evaleco_env import rollout
from tests.web.sites import HUGE_SEED, MARKUP, ROUNDS, SEEDS, SUB_PATH, published, run_page, write_study

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return tmp_path_factory.mktemp("host")


@pytest.fixture(scope="module")
def url(tmp_path_factory, host):
    with published(write_study(tmp_path_factory.mktemp("study")), host) as url:
        yield url


@pytest.fixture(scope="module")
def index(url, host):
    return json.loads((host / SUB_PATH / "data/index.json").read_text())


@pytest.fixture(scope="module")
def compare(url, index):
    """The address that compares the set-ups of the runs at these paths."""
    ids = {run["path"]: setup["id"] for setup in index["setups"] for run in setup["runs"]}
    return lambda *paths: f"{url}compare.html?setups={','.join(ids[path] for path in paths)}"


def assert_restores(page):
    """A reload gives the same text, controls and lines."""
    view = """() => [
        document.querySelector("main").innerText,
        [...document.querySelectorAll("input, select")].map((each) => [each.value, each.checked]),
        [...document.querySelectorAll(".chart-line, .chart-band")].map((each) => each.getAttribute("d")),
    ]"""
    before = page.evaluate(view)
    page.reload()
    page.locator(".card, .arm").first.wait_for()
    assert page.evaluate(view) == before


def assert_fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 720})
    page.wait_for_function("() => document.documentElement.scrollWidth === 320")
    assert page.locator(".arm").evaluate_all("all => all.every((arm) => arm.scrollWidth <= arm.clientWidth)")


def cells(page, arm, measure):
    return page.locator(".arm").nth(arm).locator("tr", has_text=measure).locator("td")


def percents(text):
    return [float(number) / 100 for number in re.findall(r"[\d.]+", text)]


def test_cards_mark_what_is_left_out_show_names_as_text_and_lead_to_a_run(page, url):
    page.goto(url)
    expect(page.locator(".card h2")).to_have_text(["baseline", "no_media", "no_opensource"])
    expect(page.locator(".badge.bad")).to_have_text("1 invalid, left out")
    expect(page.locator(".badge.warn")).to_have_text("1 incomplete, left out")
    expect(page.locator(".setup h3", has_text=MARKUP)).to_have_count(1)
    assert page.locator("img").count() == 0
    expect(page.locator("#skipped")).to_contain_text("damaged/config.json, line 1")
    expect(page.locator("#legend li")).to_have_count(6)
    assert_fits_a_phone(page)
    page.get_by_role("link", name="Watch seed 2 (invalid)").click()
    expect(page).to_have_url(url + run_page("model/2"))
    expect(page.locator("#content")).to_contain_text(re.compile("invalid", re.IGNORECASE))


def test_filters_and_ticks_work_by_keyboard_and_are_restored(page, url, compare):
    page.goto(url)
    page.locator("#mode").select_option("custom")
    expect(page.locator(".setup h3")).to_have_text(["random as Apex AI"])
    page.locator(".tick input").press("Space")
    expect(page.locator(".tick input")).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.insert_text(str(HUGE_SEED))
    page.get_by_role("button", name="Clear the filters").press("Enter")
    page.keyboard.insert_text(f"removed {HUGE_SEED}")
    expect(page.locator("a.chip")).to_have_text([str(HUGE_SEED)])
    page.locator(".tick input").press("Space")
    page.locator("#sort").select_option("gap")
    assert_restores(page)
    page.keyboard.press("c")
    expect(page).to_have_url(f"{compare('random/1', 'closed/2')}&provider=Apex+AI")
    expect(page.locator(".arm")).to_have_count(2)


def test_a_search_takes_seeds_and_conditions_exactly_and_other_words_by_their_start(page, url):
    page.goto(f"{url}?q=3")
    expect(page.locator(".card").first).to_contain_text("3 partial")
    expect(page.locator("a.chip")).to_have_text(["3"] * 3)
    page.locator("#q").fill("8 public")
    expect(page.locator(".card h2")).to_have_text(["baseline"])
    for words, found in (
        ("eu", []),
        ("opencore", ["baseline", "no_media"]),
        ("(", []),
        ("baseline", ["baseline"]),
    ):
        page.locator("#q").fill(words)
        expect(page.locator(".card h2")).to_have_text(found)
    page.locator("#q").clear()
    page.locator("#condition").select_option("no_media")
    expect(page.locator(".card h2")).to_have_text(["no_media"])


@pytest.mark.parametrize(("address", "drawn"), [("", ".card"), (run_page("plain/1"), ".provider")])
def test_a_page_names_every_module_that_it_loads(page, url, address, drawn):
    """One that it does not name costs another round trip."""
    page.goto(url + address)
    page.locator(drawn).first.wait_for()
    named = page.locator("script, [rel=modulepreload]").evaluate_all("all => all.map((e) => e.src ?? e.href)")
    loaded = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert sorted(each for each in loaded if each.endswith(".js")) == sorted(named)


def test_an_address_that_the_browser_ignored_is_written_again(page, url):
    page.goto(url)
    page.evaluate("() => { history.replaceState = () => delete history.replaceState; }")  # ignores one
    page.locator("#q").fill("random")
    expect(page).to_have_url(f"{url}?q=random")


def test_policies_are_compared_with_the_figures_that_python_gives(page, url):
    page.goto(url)
    page.get_by_role("link", name="Which policy does better?").click()
    expect(page.locator("h1")).to_have_text("Apex AI: 3 policies under baseline")
    expect(page.locator("#notices")).to_contain_text("1 run left out (invalid)")
    assert page.locator("img").count() == 0
    page.get_by_role("button", name="Remove baseline · llm:").click()
    expect(page.locator(".chart-band")).to_have_count(2 * 6)
    page.locator("#round").press("ArrowLeft")
    expect(page.locator("#standings-title")).to_have_text(f"In round {ROUNDS - 2}")

    plain, random = (
        rollout(seeds=SEEDS, rounds=ROUNDS, policies=policies).market_share[:, -2, 1]
        for policies in ({}, {"provider_1": "random"})
    )
    mean, band, tally = cells(page, 1, "Market share").all_inner_texts()
    assert percents(mean + band) == pytest.approx([random.mean(), *np.percentile(random, (10, 90))], abs=6e-4)
    assert tally == f"{(random > plain).sum()}↑ {(random < plain).sum()}↓"

    page.get_by_label("Difference from A").check()
    expect(page.locator(".chart-band")).to_have_count(6)
    mean = cells(page, 1, "Market share").first.inner_text().replace("−", "-")
    assert float(mean.rstrip("%")) / 100 == pytest.approx((random - plain).mean(), abs=6e-4)
    assert_restores(page)
    page.locator(".chart").first.press("ArrowLeft")
    page.locator(".chart").first.press("ArrowRight")
    shown = page.locator(".chart-readout b").first.inner_text().replace("−", "-")
    assert float(shown.rstrip("%")) / 100 == pytest.approx((random - plain).mean(), abs=6e-4)
    assert_fits_a_phone(page)


def test_conditions_are_compared_on_the_seeds_that_they_share(page, compare):
    page.goto(compare("plain/1"))
    expect(page.locator(".chart").first.locator(".chart-line.faint")).to_have_count(3)
    page.get_by_role("button", name="Conditions").click()
    expect(page.locator(".arm h3")).to_have_text(["A · baseline", "B · no_opensource"])
    leaders = rollout(seeds=SEEDS, rounds=ROUNDS).market_share[:, -1].max(axis=1)
    leader = cells(page, 0, "Leader's share").first
    assert percents(leader.inner_text()) == pytest.approx([leaders[1:].mean()], abs=6e-4)
    page.get_by_label("Only the 2 seeds that all share").uncheck()
    expect(page.locator(".arm header .muted")).to_have_text(["3 seeds", "3 seeds"])
    assert percents(leader.inner_text()) == pytest.approx([leaders.mean()], abs=6e-4)
    highest = page.get_by_role("link", name="highest").first.get_attribute("href")
    assert highest.startswith(run_page(f"plain/{SEEDS[leaders.argmax()]}"))
    page.locator("#provider").select_option("OpenCore")
    expect(page.locator("#notices")).to_contain_text("has no OpenCore")
    assert_restores(page)


def test_seeds_are_compared_run_by_run(page, compare):
    page.goto(compare("closed/2"))
    page.get_by_role("button", name="Seeds").click()
    page.get_by_role("button", name="3", exact=True).click()
    expect(page.locator(".arm h3")).to_have_text(["Seed 2", f"Seed {HUGE_SEED}"])
    expect(page.locator(".chart-band")).to_have_count(0)
    page.locator("#round").fill("1")
    assert_restores(page)
    page.get_by_role("link", name=f"Watch seed {HUGE_SEED}").click()
    expect(page).to_have_url(re.compile(re.escape(f"{run_page(f'closed/{HUGE_SEED}')}&round=1")))
    expect(page.locator("#content")).to_contain_text(str(HUGE_SEED))


def test_add_adds_one_after_a_failure_or_a_double_click_and_back_undoes_each_step(page, compare):
    page.goto(compare("plain/1"))
    page.locator("#other-setup").select_option(compare("random/1").partition("=")[2])
    page.route("**/data/setups/*", lambda route: route.fulfill(body="{"), times=1)
    page.locator("#add-setup").click()
    expect(page.locator("#status")).to_be_visible()
    page.locator("#add-setup").dblclick(delay=100)
    expect(page).to_have_url(compare("plain/1", "random/1"))
    expect(page.locator("#status")).to_be_hidden()

    page.get_by_role("button", name="Seeds").click()
    expect(page.locator(".arm h3").first).to_have_text("Seed 1")
    for arms in (2, 1):
        page.go_back()
        expect(page.locator(".arm")).to_have_count(arms)


def test_a_line_that_is_one_run_and_a_seed_that_is_gone_are_pointed_out(page, compare):
    page.goto(compare("plain/1", "model/1"))
    expect(page.locator("#notices")).to_contain_text("share only seed 1")
    page.locator("#pool").uncheck()
    expect(page.locator("#notices")).to_contain_text("has only one run")
    page.goto(f"{compare('plain/1')}&view=runs&seeds=77")
    expect(page.locator("#notices")).to_contain_text("no run with seed 77")
    expect(page).to_have_url(f"{compare('plain/1')}&view=runs&seeds=1")


def test_odd_addresses_and_missing_data_are_explained(page, compare):
    page.goto(f"{compare('empty_market', 'plain/1')},gone&round=99&provider=Nobody&view=x&scale=difference")
    expect(page.locator("#notices")).to_contain_text("1 set-up in this link cannot be shown")
    expect(page.locator("#notices")).to_contain_text("share no seed")
    expect(page.locator(".arm").first).to_contain_text("It ended in round 2")
    assert "NaN" not in page.locator("main").inner_html()
    page.route("**/index.json", lambda route: route.fulfill(json={"site_version": 2}))
    page.reload()
    expect(page.locator("#status")).to_contain_text("from another version")


def test_long_lists_are_unfolded_on_request(page, url, index):
    names = [f"condition_{number}" for number in range(14)]
    plain, run = index["setups"][0], index["setups"][0]["runs"][0]
    runs = [run | {"seed": str(seed)} for seed in range(40)]
    large = index | {
        "conditions": [{"id": name, "name": name, "groups": [], "description": ""} for name in names],
        "setups": [plain | {"id": name, "condition": name, "runs": runs} for name in names],
    }
    page.route("**/index.json", lambda route: route.fulfill(json=large))
    page.goto(url)
    expect(page.locator(".card")).to_have_count(12)
    page.locator("#more").click()
    page.locator("#open-condition_13").click()
    expect(page.locator(".card").last.locator("a.chip")).to_have_count(40)
    assert_restores(page)
