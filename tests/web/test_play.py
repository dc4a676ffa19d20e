"""The play page in Chromium, against the real server."""

import json
import re
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from evaleco_env import grade, make_config
from tests.llm.scripted import Fault, Scripted
from tests.server.client import served

pytestmark = pytest.mark.slow

MODEL = "llm:compatible/scripted"
MARKUP = "<img src=x><b>Acme</b>"
PHONE = {"width": 390, "height": 600}
LAPTOP = {"width": 1200, "height": 500}
LONGEST_WAIT = 180_000  # milliseconds; one wait spans a whole game, on a machine that may be busy


@pytest.fixture(scope="module")
def scripted():
    with Scripted() as server:
        yield server


@pytest.fixture(scope="module")
def client(scripted):
    with served(models=(MODEL,), base_url=scripted.url) as shared:
        shared.finish(shared.start(rounds=2, policies={"provider_1": "rl:pretrained"}))  # it may compile
        yield shared


@pytest.fixture
def viewport():
    return PHONE  # which is also far less to paint


@pytest.fixture
def visit(page, client):
    """Opens the page on a phone, at a set-up given as the parts of its address."""
    page.set_default_timeout(LONGEST_WAIT)
    expect.set_options(timeout=LONGEST_WAIT)

    def open_at(**parts):
        stated = {key: json.dumps(part) if isinstance(part, dict) else part for key, part in parts.items()}
        page.goto(f"{client.url}/play#{urlencode(stated)}")

    yield open_at
    page.goto("about:blank")  # or a request that it has put off may outlive the server


def press(page, name):
    page.get_by_role("button", name=name).click()


def choose(page, label, value):
    page.get_by_role("combobox", name=label).select_option(value)


def reach(page, round_number):
    """Waits until that round is shown and the page takes the next decision."""
    expect(page.locator("#round")).to_contain_text(f"Round {round_number} of")
    expect(page.locator(".controls[disabled]")).to_have_count(0)


def start(page):
    press(page, "Start the game")
    reach(page, 0)
    return parse_qs(urlsplit(page.url).fragment)["game"][0]


def play_out(page):
    page.get_by_label("Pause when").uncheck()
    choose(page, "How long", "the rest")
    press(page, "Keep it for")
    expect(page.locator(".grades")).to_be_visible()


def decisions(client, game, agent):
    return [past["decisions"][agent] for past in client.state(game)["history"][1:]]


def shown_grade(page, player):
    return page.locator(f"[data-player={player}] b")


def forgive(page, status):
    """The browser logs a refused request, which this test meant to make."""
    assert page.faults
    page.faults[:] = [fault for fault in page.faults if f"status of {status}" not in fault]


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_task_is_played_to_its_grade(page, client, visit):
    page.set_viewport_size(LAPTOP)
    page.goto(client.url)  # a browser is sent on to the page
    page.get_by_text("Secret tests").click()
    page.get_by_label("Luck number").fill("1000003")
    game = start(page)
    for area, level in (("Research", "0.5"), ("Safety", "0.7"), ("Product", "0.05")):
        page.get_by_role("slider", name=area, exact=True).fill(level)
    expect(page.get_by_role("slider", name="Safety", exact=True)).to_have_attribute("aria-valuetext", "56%")
    page.get_by_role("slider", name="Instruction Following").fill("4")
    play_out(page)

    plan = {"portfolio": {"rd": 0.5, "safety": 0.7, "product": 0.05}, "focus": {"Instruction Following": 4}}
    twin = client.post("/reset", task="all_private", seed=1000003)["session_id"]
    assert client.finish(twin, plan)["trajectory"] == client.state(game)["trajectory"]
    grades = {
        "you": client.post("/grader", session_id=twin),
        "heuristic": grade("all_private", "heuristic", 1000003),
        "trained": grade("all_private", "rl:pretrained", 1000003),
    }
    assert len({int(each["final_score"]) for each in grades.values()}) > 1
    for player, expected in grades.items():
        expect(shown_grade(page, player)).to_have_text(str(int(expected["final_score"])))
        badge = page.locator(f"[data-player={player}] .badge")
        expect(badge).to_have_text("Passed" if expected["passed"] else "Not passed")

    press(page, "Play again")
    reach(page, 0)
    assert game not in page.url
    page.go_back()
    expect(shown_grade(page, "you")).to_have_text(str(int(grades["you"]["final_score"])))


def test_a_persona_and_a_message_reach_a_language_model(page, client, scripted, visit):
    visit(world={"rounds": 3})
    choose(page, "Who plays Apex AI", MODEL)
    page.get_by_label("Persona").fill("You sell only to lighthouses.")
    choose(page, "Memory", "retrieval")
    choose(page, "Planner", "reflect")
    game = start(page)
    assert client.state(game)["agents"][1]["policy"] == f"{MODEL}[memory=retrieval,planner=reflect]"
    scripted.requests.clear()
    press(page, "Play round 1")
    reach(page, 1)
    assert "You sell only to lighthouses." in scripted.requests[-1].system
    assert not any(MARKUP in request.prompt for request in scripted.requests)

    page.get_by_text("Write to a language model").click()
    page.get_by_role("textbox", name="Message").fill(f"Buy {MARKUP}")
    press(page, "Send the message")
    expect(page.locator(".news")).to_contain_text(f"To Apex AI: Buy {MARKUP}")

    scripted.queue(Fault.bad_key())
    press(page, "Play round 2")
    expect(page.get_by_role("alert")).to_contain_text("The language model")
    forgive(page, 502)
    reach(page, 1)

    scripted.requests.clear()
    press(page, "Play round 2")
    expect(page.locator(".grades")).to_be_visible()
    assert f"Buy {MARKUP}" in scripted.requests[-1].prompt
    expect(page.locator("details", has_text="were thinking")).to_contain_text("Scripted note.")
    expect(page.locator("main img")).to_have_count(0)


def test_an_edited_world_is_restored_downloaded_and_played_on_a_phone(page, client, visit, tmp_path):
    visit(task="incumbent")
    press(page, "Build your own world")
    page.get_by_label("Rounds to play").fill("2")
    choose(page, "Aim of research", "Each company chooses")
    choose(page, "Who plays Mirage AI", "You")
    choose(page, "Who plays Orion Labs", "Puts safety first")
    company, benchmark = page.locator(".entry").nth(3), page.locator(".entry", has_text="Hard Coding")
    company.locator("summary").click()
    company.get_by_label("Name").fill("Apex AI")
    expect(page.get_by_role("alert")).to_contain_text("More than one company is called")
    expect(page.get_by_role("button", name="Start the game")).to_be_disabled()
    company.get_by_label("Name").fill(MARKUP)
    company.get_by_role("slider", name="Coding").fill("0.9")
    benchmark.locator("summary").click()
    benchmark.get_by_label("When it is used").select_option("From the start")
    assert fits(page)

    page.reload()
    expect(page.get_by_label(f"Who plays {MARKUP}")).to_have_value("you")
    expect(page.get_by_label("Who plays Orion Labs")).to_have_value("safety_first")
    with page.expect_download() as saving:
        press(page, "Download this world")
    saving.value.save_as(tmp_path / saving.value.suggested_filename)
    config = make_config(config=tmp_path / "world.yaml")
    assert (config.rounds, config.providers[3].name, config.providers[3].capability[1]) == (3, MARKUP, 0.9)
    assert "Hard Coding" in config.opening_benchmarks

    game = start(page)
    page.get_by_role("slider", name="Aim of research").fill("0.2")
    page.get_by_role("slider", name="Safety", exact=True).fill("0.6")
    press(page, "Play round 1")
    reach(page, 1)
    page.reload()
    reach(page, 1)
    expect(page.get_by_role("slider", name="Safety", exact=True)).to_have_value("0.6")
    assert fits(page)
    press(page, "Play round 2")
    expect(shown_grade(page, "trained")).to_contain_text("%")
    first, second = decisions(client, game, "provider_3")
    assert first["orientation"] == pytest.approx(0.2) == second["orientation"]
    assert first["portfolio"] == pytest.approx(second["portfolio"])
    expect(page.locator(".market tr.yours")).to_contain_text(MARKUP)
    badge = page.locator(".market .badge").bounding_box()
    assert badge["width"] > badge["height"], "a long name squeezes it onto several lines"
    expect(page.locator("main img")).to_have_count(0)
    assert fits(page)


def test_seats_follow_their_companies_and_new_sizes_are_explained(page, visit):
    visit(world={}, seat="provider_2", players={"provider_3": {"policy": "random"}})
    page.locator(".entry summary").first.click()
    press(page, "Remove this company")
    expect(page.get_by_text("may take a minute or two")).to_be_visible()
    expect(page.get_by_label("Who plays Genesis Systems")).to_have_value("you")
    expect(page.get_by_label("Who plays Mirage AI")).to_have_value("random")

    held = []
    page.route("**/internal/games", lambda route: held.append(route), times=1)
    press(page, "Start the game")
    expect(page.get_by_text(re.compile(r"Preparing a world of this size.*\d s"))).to_be_visible()
    held[0].continue_()
    expect(page.get_by_role("alert")).to_contain_text("no more kinds of world")  # this server allows none
    forgive(page, 429)

    press(page, "Add a company")
    expect(page.get_by_label("Who plays New company")).to_have_value("heuristic")
    start(page)


def test_a_regulator_keeps_a_lever_and_pauses_at_its_own_shock(page, client, visit):
    visit(world={"rounds": 9, "rules": {"incidents": "no_incidents"}}, seat="regulator_0")
    game = start(page)
    page.get_by_label("Ask for safety pledges").check()
    press(page, "Keep it for")  # 6 rounds
    reach(page, 6)
    page.get_by_text("Cause a shock").click()
    choose(page, "What happens", "A critical incident")
    choose(page, "To whom", "Apex AI")
    press(page, "Cause it next round")
    expect(page.get_by_text("It is set for round 7")).to_be_visible()
    expect(page.get_by_role("radio", name="Investigate an emergency")).to_be_disabled()
    press(page, "Keep it for")
    expect(page.get_by_text("Paused. Grave harm reported as Apex AI")).to_be_visible()
    reach(page, 7)
    page.get_by_role("radio", name="Investigate an emergency").check()
    page.get_by_role("button", name="Play round 8").press("Enter")
    expect(page.locator("[data-player=trained]")).to_contain_text("only learned to run a company")
    expect(page.locator(".result")).to_contain_text("the same shocks")
    played = decisions(client, game, "regulator_0")
    assert [each["lever"] for each in played[:7]] == ["commitment", "none", "none"] * 2 + ["none"]
    assert played[7] == {"lever": "emergency", "target": "Apex AI"}


def test_a_funder_goes_from_turn_to_turn(page, client, visit):
    visit(world={"rounds": 5, "rules": {"incidents": "no_incidents"}}, seat="funder_0")
    game = start(page)
    expect(page.get_by_role("slider", name="OpenCore")).to_have_count(0)
    press(page, "Play rounds 1 to 2")
    reach(page, 2)
    earnings = page.locator(".market").get_by_role("region", name="Return")
    expect(earnings).to_contain_text("once your money is on a company", use_inner_text=True)
    expect(earnings.locator(".chart")).to_be_hidden()
    for name, level in (("Apex AI", "1"), ("Spark AI", "0"), ("Hold back", "0.5")):
        page.get_by_role("slider", name=name).fill(level)
    press(page, "Play rounds 3 to 4")
    expect(page.locator(".grades")).to_be_visible()
    expect(page.locator(".result")).to_contain_text("The rule of thumb took your seat")
    expect(earnings.locator(".chart-line")).to_be_visible()
    stakes = client.state(game)["observation"]["decision"]
    assert list(stakes["providers"].values()) == pytest.approx([1 / 6, 2 / 6, 1 / 6, 1 / 6, 0], abs=1e-6)


def test_an_evaluator_adds_a_benchmark_once(page, client, visit):
    rules = {"evaluator": "dynamic_evaluator"}
    visit(world={"rounds": 10, "rules": rules}, seat="evaluator_0")
    game = start(page)
    press(page, "Keep it for")
    expect(page.get_by_text("Paused. It is your turn")).to_be_visible()
    reach(page, 3)
    choose(page, "Add a benchmark", "Creative Writing")
    play_out(page)
    moves = [each for each in decisions(client, game, "evaluator_0") if each["move"] != "none"]
    assert moves == [{"move": "introduce", "benchmark": "Creative Writing"}]


def test_faults_are_told_plainly_and_lose_nothing(page, client, visit):
    visit(world="{broken")
    expect(page.get_by_role("alert")).to_contain_text("This address is damaged")
    visit(task="challenger", seed=4)
    replaced = start(page)
    page.get_by_role("link", name="Set up").click()
    game = start(page)
    assert client.refused("/step", session_id=replaced, action={}).startswith("410")

    client.step(game)  # as another window would
    press(page, "Play round 1")
    expect(page.get_by_role("alert")).to_contain_text("another window")
    forgive(page, 409)
    reach(page, 1)
    assert client.state(game)["round"] == 1

    client.post("/close", session_id=game)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("no longer has this game")
    forgive(page, 410)
    expect(page.get_by_role("radio", name="The underdog")).to_be_checked()
    expect(page.get_by_label("Luck number")).to_have_value("4")
    page.get_by_label("Luck number").fill("-1")
    expect(page.get_by_text("must be a whole number")).to_be_visible()
    visit(game="..")
    expect(page.get_by_text("This address is damaged")).to_be_visible()


def test_a_promise_is_made_checked_and_shown(page, client, visit):
    visit(world={"rounds": 7, "rules": {"promises": "verification_on", "disclosure": "transparency_mandate"}})
    game = start(page)
    record = page.get_by_role("region", name="On the record")
    expect(record).to_contain_text("You must disclose.")
    page.get_by_role("slider", name="Safety promise").fill("0.95")
    press(page, "Keep it for")
    expect(page.locator(".turn .status")).to_contain_text("The verifier finds the safety promise of Orion")
    reach(page, 3)
    assert [each["declaration"] for each in decisions(client, game, "provider_0")] == pytest.approx(
        [0.95] * 3
    )
    expect(record.get_by_role("row", name="Orion Labs")).to_contain_text("95.0%100.0%")
    expect(record.get_by_role("row", name="OpenCore")).to_contain_text("Exempt")
    expect(page.locator(".news")).to_contain_text("Orion Labs discloses a safety allocation")
    assert fits(page)
    play_out(page)
    expect(shown_grade(page, "trained")).to_contain_text("%")


def test_the_forms_lists_are_added_to_edited_and_restored(page, visit):
    def asked(key):
        return parse_qs(urlsplit(page.url).fragment)[key][0]

    visit(task="challenger", seed=4)
    press(page, "Build your own world")
    benchmarks = page.get_by_role("region", name="Benchmarks")
    for _ in range(2):
        press(page, "Add a benchmark")
    added = benchmarks.locator(".entry[open]")
    expect(added.get_by_label("Name")).to_be_focused()
    for skill in ("Reasoning", "Coding", "Knowledge", "Safety", "Writing", "Acting alone"):
        added.get_by_role("slider", name=skill).fill("0.5" if skill == "Safety" else "0")
    expect(added.locator("summary")).to_have_text("New benchmark 2Mostly safety · published · from the start")
    assert json.loads(asked("world"))["benchmarks"][-1]["weights"] == [0, 0, 0, 0.5, 0, 0]
    benchmarks.get_by_role("button", name="Undo all changes").click()
    for option in ("Off", "On"):
        choose(page, "The press", option)
    assert json.loads(asked("world")) == {"rules": {}}
    press(page, "New luck")
    expect(page.get_by_label("Luck number")).to_have_value(asked("seed"))
    press(page, "Take on a challenge")
    expect(page.get_by_role("radio", name="The underdog")).to_be_checked()
    assert asked("seed") != "4"
