"""ecosystem_v1 beside the paper's game in the explorer, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from evaleco_env import read_run, rollout
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.runs.writer import write_run
from tests.web.sites import published, run_page

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    tree = tmp_path_factory.mktemp("runs")
    for game in ("v0", "v1"):
        write_run(tree / game, Scenario.of(game=game, rounds=10), 1)
    for coding in (0.6, 0.9):
        abler = {"Genesis Systems": {"capability": {"coding": coding}}}
        write_run(tree / f"v0 {coding}", Scenario.of(rounds=10, providers=abler), 1)
    return tree


@pytest.fixture(scope="module")
def url(tmp_path_factory, tree):
    with published(tree, tmp_path_factory.mktemp("host")) as url:
        yield url


def test_each_game_has_its_own_cards_and_no_comparison_with_the_other_is_offered(page, url):
    page.goto(url)
    expect(page.locator(".card .eyebrow")).to_contain_text(["ecosystem_v1", "ecosystem_v0"])
    expect(page.locator("#questions a")).to_have_count(0)
    welfare = rollout(seeds=1, game="v1", rounds=10).welfare[0, 1:].mean()
    assert float(page.locator(".card dd").first.inner_text()) == pytest.approx(welfare, abs=6e-4)


def test_a_run_shows_what_its_game_declares_and_nothing_that_it_lacks(page, url, tree):
    record = read_run(tree / "v1").rounds[9]
    page.goto(url + run_page("v1") + "&round=9&actor=funder_0")
    expect(page.locator("#facts .fact", has_text="Market size")).to_contain_text(
        f"{record['quantities']['adoption']:.1%}"
    )
    expect(page.locator("#mechanisms section", has_text="Users' tastes")).to_contain_text("Reasoning")
    expect(page.locator("#benchmarks tbody th")).to_have_count(3)
    for name in record["benchmark_params"]:
        expect(page.locator("#benchmarks")).to_contain_text(name)
    expect(page.locator("#actor")).to_contain_text("Venture funder")
    expect(page.locator("#users-panel")).to_be_hidden()
    for absent in ("$", "No media"):
        expect(page.locator("#content")).not_to_contain_text(absent)


def test_the_stage_shows_the_markets_size_the_flaws_the_tastes_and_the_rotation(page, url):
    trace, t = rollout(seeds=1, game="v1", rounds=10), 8
    page.goto(f"{url}{run_page('v1')}&round={t}")
    expect(page.locator("#board .badge")).to_have_count(1)
    expect(page.locator("#rotation li")).to_have_count(4)
    colours = page.locator("#crowd i").evaluate_all("all => all.map((dot) => dot.style.color)")
    assert colours.count("rgb(201, 198, 188)") == pytest.approx(200 * (1 - trace.adoption[0, t]), abs=1)

    def shown(selector):
        return [
            float(re.search(r"(\d+)%", text)[1]) / 100 for text in page.locator(selector).all_inner_texts()
        ]

    tastes, tested = trace.market_needs[0, t], trace.public_weights[0][trace.listed[0, t].astype(int)]
    assert shown(".provider .flaws") == shown(".heat > b") == pytest.approx(trace.hazard[0, t], abs=0.0051)
    assert shown("#board .wanted") == pytest.approx([tastes.max()], abs=0.0051)
    fit = 1 - abs(tastes - tested.mean(axis=0)).sum() / 2
    assert shown("#board .title > span") == pytest.approx([fit], abs=0.0055)


def test_a_chart_labels_each_world_by_what_differs(page, url):
    page.goto(f"{url}?q=coding")
    for tick in (0, 1):
        page.locator(".tick input").nth(tick).check()
    page.set_viewport_size({"width": 390, "height": 720})
    page.locator("#tray a").click()
    labels = page.locator(".chart").first.locator(".chart-label")
    expect(labels).to_have_count(2)
    assert sorted(text[-4:] for text in labels.all_text_contents()) == ["=0.6", "=0.9"]
