"""ecosystem_v1 beside the paper's game in the explorer, in Chromium."""

import pytest
from playwright.sync_api import expect

from evaleco_env import read_run
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.runs.writer import write_run
from tests.web.sites import published, run_page

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    tree = tmp_path_factory.mktemp("runs")
    for game in ("v0", "v1"):
        write_run(tree / game, Scenario.of(game=game, rounds=10), 1)
    return tree


@pytest.fixture(scope="module")
def url(tmp_path_factory, tree):
    with published(tree, tmp_path_factory.mktemp("host")) as url:
        yield url


def test_each_game_has_its_own_cards_and_no_comparison_with_the_other_is_offered(page, url):
    page.goto(url)
    expect(page.locator(".card h2")).to_have_text(["baseline", "baseline (ecosystem_v1)"])
    expect(page.locator("#questions a")).to_have_count(0)


def test_a_run_shows_what_its_game_declares_and_nothing_that_it_lacks(page, url, tree):
    record = read_run(tree / "v1").rounds[9]
    page.goto(url + run_page("v1") + "&round=9&actor=funder_0")
    expect(page.locator("#facts .fact", has_text="The size of")).to_contain_text(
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
