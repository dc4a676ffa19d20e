"""The run page and its charts, in Chromium."""

import json
import re
import warnings
from functools import partial

import pytest
from playwright.sync_api import expect

from evaleco_env import read_run
from evaleco_env.apps.explorer.frames_users import DOTS
from evaleco_env.palette import provider_colour
from tests.web import viewer_runs
from tests.web.conftest import watched_window
from tests.web.sites import published, run_page
from tests.web.viewer_runs import MARKUP, ROUNDS, SHOCK_ROUND

pytestmark = pytest.mark.slow

LAST = ROUNDS - 1
PHONE = {"width": 390, "height": 800}
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
SLIPS_BY_CHOICE = r"""() => [...document.querySelectorAll(".chooser option")].map((option) => {
  option.selected = true;
  option.closest("select").dispatchEvent(new Event("change"));
  return document.querySelector("main").outerHTML.match(/NaN|undefined|Infinity|\bnull\b|\[object/)?.[0];
})"""
DOTS_IN_HALOS = """() => {
  const middle = (box) => [box.x + box.width / 2, box.y + box.height / 2];
  const dots = [...document.querySelectorAll("#crowd i")].map((dot) => middle(dot.getBoundingClientRect()));
  return [...document.querySelectorAll(".halo")].map((halo) => {
    const box = halo.getBoundingClientRect();
    const [x, y] = middle(box);
    return dots.filter((dot) => Math.hypot(dot[0] - x, dot[1] - y) < box.width / 2).length;
  });
}"""


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    tree = tmp_path_factory.mktemp("runs")
    viewer_runs.write_plain(tree / "plain")
    viewer_runs.write_plain(tree / "other", seed=2)
    viewer_runs.write_bare(tree / "bare")
    viewer_runs.write_killed(tree / "killed", tree / "plain", rounds=1)
    viewer_runs.write_foreign(tree / "foreign")
    with warnings.catch_warnings(action="ignore"):  # of fallbacks
        viewer_runs.write_talking(tree / "talking")
    return tree


@pytest.fixture(scope="module")
def records(tree):
    return read_run(tree / "plain").rounds


@pytest.fixture(scope="module")
def site(tree, tmp_path_factory):
    with published(tree, tmp_path_factory.mktemp("host")) as url:
        yield url


@pytest.fixture
def visit(page, site):
    return partial(open_run, page, site)


def open_run(page, site, path="plain", query=""):
    page.goto(f"{site}{run_page(path)}{query}")
    page.locator(".provider").first.wait_for()


def expect_round(page, round):
    expect(page.locator("#round")).to_have_text(str(round))


def expect_dots_to_follow(page, record):
    counts = page.evaluate(DOTS_IN_HALOS)
    assert sum(counts) == DOTS
    assert counts == pytest.approx(
        [DOTS * s for s in record["consumer_data"]["market_shares"].values()], abs=1
    )


def test_a_round_shows_what_the_run_stored(page, visit, records):
    visit()
    expect_dots_to_follow(page, records[0])
    page.locator("#scrubber").fill(str(SHOCK_ROUND))
    record = records[SHOCK_ROUND]
    expect_dots_to_follow(page, record)

    leader = page.locator("[data-actor=provider_0]")
    expect(leader.locator(".alerts .tag")).to_have_text(["Outside event", "Critical incident", "Emergency"])
    assert float(leader.locator(".score").inner_text()) == pytest.approx(
        record["scores"]["Orion Labs"], abs=0.0051
    )
    expect(page.locator("[data-actor=regulator_0]")).to_contain_text("Emergency")
    stories = page.locator("#stories .text").all_inner_texts()
    assert stories[0].startswith("Grave harm") and len(set(stories)) == len(stories)
    assert {text.replace("_", " ") for text in record["media_data"]["headlines"]} < set(stories)
    expect(page.locator("#benchmarks tbody tr")).to_have_count(len(record["per_benchmark_scores"]))
    welfare = page.locator(".fact", has_text="User satisfaction").locator("b").inner_text()
    assert float(welfare) == pytest.approx(record["consumer_data"]["avg_satisfaction"], abs=0.00051)

    widths = page.locator("#ribbons path").evaluate_all("all => all.map((path) => +path.style.strokeWidth)")
    paid = record["funder_data"]["allocations"].values()
    assert [width > 0 for width in widths] == [each.get(p, 0) > 0 for each in paid for p in record["scores"]]
    for drawn, paint in ((".chart-area", "fill"), (".chart-line", "stroke")):
        colours = page.locator(drawn).evaluate_all(f"all => all.map((path) => path.getAttribute('{paint}'))")
        assert colours == [provider_colour(p) for p in range(6)]


def test_a_funder_has_one_name_everywhere(page, visit, records):
    round, headline = next(
        (t, text)
        for t, record in enumerate(records)
        for text in record["media_data"]["headlines"]
        if "_" in text
    )
    visit(query=f"&round={round}")
    expect(page.locator("#stories")).to_contain_text(headline.replace("_", " "))
    for place in ("#funders", "#actor-choice"):
        expect(page.locator(place)).to_contain_text("Horizon Capital")


def test_space_plays_after_a_click_and_the_focus_stays_in_sight(page, visit, site):
    visit()
    page.get_by_label("Next round").click()
    page.keyboard.press(" ")
    expect(page.locator("#play")).to_have_text("Pause")
    page.locator("#chronicle button").last.press("Enter")
    expect(page.locator(":focus")).to_be_in_viewport()

    page.get_by_label("Seed").press("End")
    expect(page).to_have_url(re.compile(re.escape(run_page("other"))))
    expect(page.get_by_label("Seed")).to_be_focused()


def test_playback_keeps_its_pace_pauses_and_stops_at_the_end(own_page, site):
    open_run(page := own_page, site)
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.get_by_role("button", name="Play", exact=True).click()
    page.clock.run_for(2500)
    expect_round(page, 2)
    page.get_by_role("button", name="Pause", exact=True).click()
    page.clock.run_for(5000)
    expect_round(page, 2)

    page.get_by_label("Speed").select_option("4")
    page.locator("#play").click()
    page.clock.run_for(1000)
    expect_round(page, 5)
    page.clock.run_for(5000)
    expect_round(page, LAST)
    expect(page.locator("#play")).to_have_text("Play")
    page.locator("#play").click()
    expect_round(page, 0)
    page.locator("[data-actor=provider_2]").click()
    expect(page.locator("#play")).to_have_text("Play")

    for button, round in (("Next round", 1), ("Next round", 2), ("Previous round", 1), ("Restart", 0)):
        page.get_by_label(button).click()
        expect_round(page, round)


def test_the_keys_and_the_charts_move_through_the_run(page, visit):
    visit(query="&round=3")
    eventful = sorted({int(text.split()[-1]) for text in page.locator("#chronicle b").all_text_contents()})
    steps = (
        ("ArrowLeft", 2),
        ("End", LAST),
        ("ArrowRight", LAST),
        ("p", max(set(eventful) - {LAST})),
        ("Home", 0),
    )
    for key, round in (*steps, ("n", min(set(eventful) - {0})), ("Home", 0)):
        page.keyboard.press(key)
        expect_round(page, round)
    page.keyboard.press("-")
    expect(page.get_by_label("Speed")).to_have_value("0.5")

    page.locator("[data-actor=provider_1]").press(" ")  # chooses, and does not play
    expect(page.locator("#actor-choice")).to_have_value("provider_1")
    expect(page.locator("#play")).to_have_text("Play")
    expect(page.locator(".chart-line:not(.dimmed)")).to_have_attribute("stroke", provider_colour(1))
    page.keyboard.press("Escape")
    expect(page.locator(".dimmed")).to_have_count(0)

    chart = page.locator("#shares .chart")
    chart.press("ArrowRight")  # one step, though the page listens for this key too
    expect_round(page, 1)
    expect(chart.locator(".chart-readout")).to_contain_text(re.compile(r"Round 1Orion Labs\d+\.\d%"))
    chart.click(position={"x": chart.bounding_box()["width"] - 2, "y": 40})
    expect_round(page, LAST)

    page.locator("#chronicle").get_by_text(
        "Regulator opens an emergency investigation of Orion Labs"
    ).first.click()
    expect_round(page, SHOCK_ROUND)
    expect(page.locator("#actor")).to_contain_text("emergency investigation of Orion Labs")
    page.locator("#scrubber").press(" ")
    expect(page.locator("#play")).to_have_text("Pause")


def test_the_address_restores_the_view_and_carries_it_to_another_seed(page, visit, site):
    def expect_the_view():
        expect_round(page, 7)
        for choice, value in (("#speed", "2"), ("#actor-choice", "funder_2"), ("#chart-choice", "hhi")):
            expect(page.locator(choice)).to_have_value(value)
        expect(page.locator("[data-actor=funder_2]")).to_have_attribute("aria-pressed", "true")

    visit(query="&round=-3&speed=9&actor=nobody&chart=constructor")
    expect(page).to_have_url(site + run_page("plain"))
    page.locator("#scrubber").fill("7")
    page.get_by_label("Speed").select_option("2")
    page.locator("[data-actor=funder_2]").click()
    page.get_by_role("button", name="Concentration").click()
    query = "&round=7&speed=2&actor=funder_2&chart=hhi"
    expect(page).to_have_url(site + run_page("plain") + query)
    page.reload()
    expect_the_view()
    expect(page.locator("#actor")).to_contain_text("The heuristic follows fixed rules, and gives no reasons.")

    page.get_by_label("Seed").select_option(label="Seed 2")
    expect(page).to_have_url(site + run_page("other") + query)
    expect_the_view()


def test_models_reasons_and_names_are_text_and_an_invalid_run_says_so(page, visit, tree):
    visit("talking", "&actor=provider_5")
    panel = page.locator("#actor")
    expect(page.locator("#invalid")).to_contain_text("Invalid run. Over 10%")
    expect(panel).to_contain_text("It first gives reasons in round 1.")
    page.keyboard.press("End")
    expect(panel.locator("blockquote")).to_contain_text(f"none: first {MARKUP}")
    expect(panel.locator(".notice")).to_have_count(0)
    expect(page.locator("[data-actor=provider_5] .name")).to_have_text(MARKUP)

    page.locator("[data-actor=regulator_0]").click()  # it makes no decision in the last round
    latest = read_run(tree / "talking").explanations("regulator_0")[-1].round
    expect(panel).to_contain_text(f"Its reasoning in round {latest}none: first {MARKUP}")
    page.locator("#actor-choice").select_option("provider_1")
    expect(panel.locator(".notice")).to_contain_text("fallback")
    page.locator("#shares .chart").hover()
    expect(page.locator("#shares .chart-readout")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
    page.set_viewport_size(PHONE)
    page.wait_for_function(f"() => {OVERFLOW} === 0")


def test_every_actor_and_chart_of_an_unusual_run_can_be_shown(page, visit):
    page.set_viewport_size(PHONE)
    for path, providers, told in (
        ("bare", 5, "No media in this run"),
        ("killed", 6, f"Incomplete run. It has 1 of {ROUNDS} rounds."),
        ("foreign", 12, "Regulator acts: sanction (A)"),
    ):
        visit(path, "&round=99")
        expect(page.locator(".provider")).to_have_count(providers)
        expect(page.locator("main")).to_contain_text(told)
        assert set(page.evaluate(SLIPS_BY_CHOICE)) == {None}, path
        assert page.evaluate(OVERFLOW) == 0, path


def test_on_a_phone_the_dots_regroup_and_a_choice_comes_into_sight(page, visit, records):
    visit(query=f"&round={LAST}")
    page.set_viewport_size(PHONE)
    expect(page.locator("#providers > div")).to_have_count(3)
    expect_dots_to_follow(page, records[LAST])
    assert page.evaluate(OVERFLOW) == 0
    page.locator("[data-actor=provider_1]").click()
    expect(page.locator("#actor")).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#play")).to_be_in_viewport()


def test_a_finger_scrolls_past_a_chart_and_reads_it_by_a_tap(browser, site):
    def swipe(x, y, right, down):
        for step, kind in enumerate(["touchStart", *["touchMove"] * 4, "touchEnd"]):
            points = [{"x": x + right * step / 4, "y": y + down * step / 4}] * (kind != "touchEnd")
            if not points:  # the finger rests, or the page would glide on and the next tap only stop it
                page.wait_for_timeout(300)
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    with watched_window(browser, viewport={"width": 320, "height": 720}, has_touch=True) as page:
        open_run(page, site, query="&round=9")
        device, chart = page.context.new_cdp_session(page), page.locator("#shares .chart")
        chart.tap(position={"x": 5, "y": 90})
        expect(chart.locator(".chart-readout")).to_contain_text(re.compile(r"Round 0Orion Labs\d"))
        expect(chart.locator(".chart-readout")).to_be_visible()
        box, before = chart.bounding_box(), page.evaluate("scrollY")
        swipe(box["x"] + 60, box["y"] + 90, 200, 0)
        expect_round(page, LAST)
        swipe(box["x"] + 60, box["y"] + 150, 2, -120)
        page.wait_for_function(f"() => scrollY > {before}")
        expect_round(page, LAST)

        page.locator('#marks [data-type="critical"]').first.tap()
        expect(page.locator(".provider:has(.struck)").first).to_be_in_viewport(ratio=0.9)
        edges = page.locator(".details td").evaluate_all(
            "all => all.map((td) => td.getBoundingClientRect().right)"
        )
        assert edges and max(edges) < 320 and page.evaluate(OVERFLOW) == 0


def test_an_unknown_run_or_newer_frames_are_named(page, site):
    page.goto(f"{site}run.html?run=../<b>index")
    expect(page.locator("#status")).to_contain_text("This site has no run called “../<b>index”.")
    page.route("**/data/plain-*.json", lambda route: route.fulfill(body=json.dumps({"frames_version": 2})))
    page.goto(site + run_page("plain"))
    expect(page.locator("#status")).to_contain_text("is damaged, or from another version")
    expect(page.locator("main")).to_be_hidden()


def test_a_chart_leaves_gaps_reads_out_bands_and_keeps_its_labels_apart(page, site):
    page.goto(f"{site}run.html")
    expect(page.locator("#status")).to_contain_text("The address names no run.")
    page.evaluate(
        """async () => {
          const { lineChart } = await import("./static/chart.js");
          const flat = (name) => ({ name, colour: "red", values: [2, 2, 2, 2] });
          const band = { name: "Band", colour: "blue", values: [1, null, 2, 2], low: [0, null, 1, 1] };
          const faint = { ...flat("Faint"), faint: true };
          const series = [{ ...band, high: [2, null, 3, 3] }, flat("One"), flat("Two"), faint];
          document.body.prepend(lineChart({ label: "Trial", series }).element);
          const still = (label, values) => lineChart({ label, series: [{ ...flat(label), values }] }).element;
          document.querySelector("header").append(still("Level", [0, 0]), still("Empty", [null]));
        }"""
    )
    for name, ticks in (("Level", ["0.00"]), ("Empty", [])):  # no scale is made up
        expect(page.get_by_role("img", name=name).locator("[text-anchor=end]")).to_have_text(ticks)
    chart = page.locator("body > .chart")
    expect(page.get_by_role("img", name="Trial")).to_be_visible()
    expect(chart.locator(".chart-label")).to_have_text(["Band", "One", "Two"])
    heights = [float(text.get_attribute("y")) for text in chart.locator(".chart-label text").all()]
    assert min(heights[1] - heights[0], heights[2] - heights[1]) >= 12
    assert chart.locator(".chart-line").first.get_attribute("d").count("M") == 2
    chart.press("ArrowRight")
    expect(chart.locator(".chart-readout")).to_have_text("Round 1One2.00Two2.00")
    chart.press("ArrowRight")
    expect(chart.locator(".chart-readout")).to_contain_text("Band2.001.00 to 3.00")
