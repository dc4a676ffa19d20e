"""The play page in Chromium, against the real server."""

import json
import re
import threading
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from evaleco_env import SUITE, grade, make_config, rollout
from evaleco_env.apps.server import shelf
from evaleco_env.evaluation.benchmark import leaderboard
from tests.llm.scripted import Fault, Says, Scripted
from tests.server.client import served

pytestmark = pytest.mark.slow

MODEL = "llm:compatible/scripted"
V1 = "ecosystem_v1"
MARKUP = "<img src=x><b>Acme</b>"
PHONE = {"width": 390, "height": 600}
BROKEN_WORDS = """() => {
    const [texts, range, found] = [document.createTreeWalker(document.body, 4), new Range(), []];
    for (let text; (text = texts.nextNode()); )
        for (const word of text.data.matchAll(/[A-Za-z]+/g)) {
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            if (range.getClientRects().length > 1) found.push(word[0]);
        }
    return found;
}"""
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

    def open_at(url=client.url, **parts):
        stated = {key: json.dumps(part) if isinstance(part, dict) else part for key, part in parts.items()}
        page.goto(f"{url}/play#{urlencode(stated)}")

    yield open_at
    page.evaluate("sessionStorage.clear()")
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
    return opened(page)


def opened(page):
    reach(page, 0)
    return parse_qs(urlsplit(page.url).fragment)["game"][0]


def play_out(page):
    page.get_by_label("Pause when").uncheck()
    choose(page, "How long", "the rest")
    press(page, "Keep it for")
    expect(page.locator(".scorecard")).to_be_visible()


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
    press(page, "Tasks")
    page.get_by_text("Private benchmarks", exact=True).click()
    page.get_by_label("Seed", exact=True).fill("1000003")
    game = start(page)
    for area, level in (("R&D", "0.5"), ("Safety", "0.7"), ("Product", "0.05")):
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

    press(page, "Play this seed again")
    reach(page, 0)
    assert game not in page.url
    page.go_back()
    expect(shown_grade(page, "you")).to_have_text(str(int(grades["you"]["final_score"])))


def test_a_persona_and_a_message_reach_a_language_model(page, client, scripted, visit):
    visit(world={"rounds": 3})
    choose(page, "Who plays Apex AI", MODEL)
    page.get_by_label("Persona").fill("You sell only to lighthouses.")
    for player in ("random", MODEL):
        choose(page, "Who plays Apex AI", player)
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

    scripted.requests.clear()
    press(page, "Play round 2")
    expect(page.locator(".grades")).to_be_visible()
    assert f"Buy {MARKUP}" in scripted.requests[-1].prompt
    expect(page.locator("details.panel")).to_contain_text(
        f"Round 2, Apex AI, your message: Buy {MARKUP}Round 2, Apex AI: Scripted note."
    )
    expect(page.locator("main img")).to_have_count(0)


def test_an_edited_world_is_restored_downloaded_and_played_on_a_phone(page, client, visit, tmp_path):
    visit(task="incumbent")
    press(page, "Your world")
    page.get_by_label("Rounds to play").fill("2")
    choose(page, "Aim of R&D", "Each company chooses")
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

    press(page, "Tasks")
    page.reload()
    page.go_back()
    expect(page.get_by_label(f"Who plays {MARKUP}")).to_have_value("you")
    expect(page.get_by_label("Who plays Orion Labs")).to_have_value("safety_first")
    with page.expect_download() as saving:
        press(page, "Download this world")
    saving.value.save_as(tmp_path / saving.value.suggested_filename)
    config = make_config(config=tmp_path / "world.yaml")
    assert (config.rounds, config.providers[3].name, config.providers[3].capability[1]) == (3, MARKUP, 0.9)
    assert "Hard Coding" in config.opening_benchmarks

    game = start(page)
    page.get_by_role("slider", name="Aim of R&D").fill("0.2")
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


def test_seats_follow_their_companies_and_new_sizes_are_explained(page, client, visit):
    visit(world={}, seat="provider_2", players={"provider_3": {"policy": "random"}})
    page.locator(".entry summary").first.click()
    press(page, "Remove this company")
    expect(page.get_by_text("may take a minute")).to_be_visible()
    expect(page.get_by_label("Who plays Genesis Systems")).to_have_value("you")
    expect(page.get_by_label("Who plays Mirage AI")).to_have_value("random")

    held = []
    page.route("**/internal/games", lambda route: held.append(route), times=1)
    press(page, "Start the game")
    expect(page.get_by_text(re.compile(r"Preparing a world of this size.*\d s"))).to_be_visible()
    held[0].continue_()
    expect(page.get_by_role("alert")).to_contain_text("no more kinds of world")  # this server allows none
    forgive(page, 429)

    page.get_by_role("region", name="Companies").get_by_role("button", name="Undo all changes").click()
    expect(page.get_by_label("Who plays Orion Labs")).to_have_value("heuristic")
    expect(page.get_by_label("Who plays Genesis Systems")).to_have_value("you")
    expect(page.get_by_label("Who plays Mirage AI")).to_have_value("random")
    page.locator(".entry summary").first.click()
    press(page, "Remove this company")
    press(page, "Add a company")
    expect(page.get_by_label("Who plays New company")).to_have_value("heuristic")
    seated = {each["name"]: each["policy"] for each in client.state(start(page))["agents"]}
    assert (seated["Genesis Systems"], seated["Mirage AI"]) == ("client", "random")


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
    press(page, "Withdraw")
    expect(page.get_by_text("Set for round 7")).to_be_hidden()
    page.get_by_role("button", name="Cause it next round").dblclick(delay=60)
    expect(page.get_by_text("Set for round 7")).to_be_visible()
    page.get_by_label("Ask for safety pledges").check()
    expect(page.get_by_role("radio", name="Investigate an emergency")).to_be_disabled()
    press(page, "Keep it for")
    expect(page.get_by_text("Paused. Grave harm reported as Apex AI")).to_be_visible()
    reach(page, 7)
    assert len(client.state(game)["shocks"]) == 1
    expect(page.get_by_text("Set for round 7")).to_be_hidden()
    expect(page.locator(".news section").first).to_contain_text("Round 7Shock Apex AI is heading")
    expect(page.get_by_label("Ask for safety pledges")).to_be_checked()  # a pause keeps the lever
    page.get_by_role("radio", name="Investigate an emergency").check()
    page.get_by_role("button", name="Play round 8").press("Enter")
    expect(page.locator("[data-player=trained]")).to_contain_text("not learned to be the regulator")
    expect(page.locator(".result")).to_contain_text("the same shocks")
    played = decisions(client, game, "regulator_0")
    assert [each["lever"] for each in played[:7]] == ["commitment", "none", "none"] * 2 + ["commitment"]
    assert played[7] == {"lever": "emergency", "target": "Apex AI"}


def test_a_funder_goes_from_turn_to_turn(page, client, visit):
    visit(world={"rounds": 5, "rules": {"incidents": "no_incidents"}}, seat="funder_0")
    game = start(page)
    expect(page.get_by_role("slider", name="OpenCore")).to_have_count(0)
    held = page.get_by_role("slider", name="Hold back")
    expect(held).to_be_disabled()
    expect(held).to_have_attribute("aria-valuetext", "100%")
    press(page, "Play to round 2")
    reach(page, 2)
    backed = ("Orion Labs", "Apex AI", "Genesis Systems", "Mirage AI", "Spark AI")
    for level, rest in (("0", "100%"), ("0.5", "0%")):
        for name in backed:
            page.get_by_role("slider", name=name).fill(level)
        expect(held).to_have_attribute("aria-valuetext", re.compile(f"^{rest}"))
    earnings = page.locator(".market").get_by_role("region", name="Return")
    expect(earnings).to_contain_text("once your money is on a company", use_inner_text=True)
    expect(earnings.locator(".chart")).to_be_hidden()
    for name, level in (("Apex AI", "1"), ("Spark AI", "0"), ("Hold back", "0.5")):
        page.get_by_role("slider", name=name).fill(level)
    press(page, "Play to round 4")
    expect(page.locator(".grades")).to_be_visible()
    expect(page.locator(".result")).to_contain_text("The heuristic took your seat")
    expect(earnings.locator(".chart-line")).to_be_visible()
    stakes = client.state(game)["observation"]["decision"]
    assert list(stakes["providers"].values()) == pytest.approx([1 / 6, 2 / 6, 1 / 6, 1 / 6, 0], abs=1e-6)


def test_an_evaluator_adds_a_benchmark_once(page, client, visit):
    rules = {"evaluator": "dynamic_evaluator", "incidents": "no_incidents"}
    visit(world={"rounds": 10, "rules": rules}, seat="evaluator_0")
    game = start(page)
    press(page, "Keep it for")
    expect(page.get_by_text("Paused. It is your turn")).to_be_visible()
    reach(page, 3)
    expect(page.get_by_role("region", name="Benchmarks on")).to_contain_text("General Capability")
    choose(page, "Add a benchmark", "Creative Writing")
    play_out(page)
    moves = [each for each in decisions(client, game, "evaluator_0") if each["move"] != "none"]
    assert moves == [{"move": "introduce", "benchmark": "Creative Writing"}]


def test_faults_are_told_plainly_and_lose_nothing(page, client, visit):
    visit(world="{broken")
    expect(page.get_by_role("alert")).to_contain_text("This address is damaged")
    visit(task="challenger", seed=4)
    game = start(page)
    client.post("/close", session_id=game)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("no longer has this game")
    forgive(page, 410)
    expect(page.get_by_role("radio", name="The underdog")).to_be_checked()
    expect(page.get_by_label("Seed", exact=True)).to_have_value("4")
    page.get_by_label("Seed", exact=True).fill("-1")
    expect(page.get_by_text("must be a whole number")).to_be_visible()
    visit(world={"rounds": None}, seed="NaN")  # as emptied fields leave it
    expect(page.get_by_label("Rounds to play")).to_have_value("39")
    expect(page.get_by_label("Who plays Apex AI")).to_be_visible()
    visit(game="..")
    expect(page.get_by_text("This address is damaged")).to_be_visible()


def test_a_promise_is_made_checked_and_shown(page, client, visit):
    rules = {"promises": "verification_on", "disclosure": "transparency_mandate", "incidents": "no_incidents"}
    visit(world={"rounds": 7, "rules": rules})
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
    press(page, "Your world")
    benchmarks = page.get_by_role("region", name="Benchmarks")
    for _ in range(2):
        press(page, "Add a benchmark")
    added = benchmarks.locator(".entry[open]")
    expect(added.get_by_label("Name")).to_be_focused()
    for skill in ("Reasoning", "Coding", "Knowledge", "Safety", "Communication", "Agentic"):
        added.get_by_role("slider", name=skill).fill("0.5" if skill == "Safety" else "0")
    expect(added.locator("summary")).to_have_text("New benchmark 2Mostly safety · public · from the start")
    assert json.loads(asked("world"))["benchmarks"][-1]["weights"] == [0, 0, 0, 0.5, 0, 0]
    benchmarks.get_by_role("button", name="Undo all changes").click()
    for option in ("Off", "On"):
        choose(page, "The press", option)
    assert json.loads(asked("world")) == {"game": "ecosystem_v0", "rules": {}}
    press(page, "New seed")
    expect(page.get_by_label("Seed", exact=True)).to_have_value(asked("seed"))
    press(page, "Tasks")
    expect(page.get_by_role("radio", name="The underdog")).to_be_checked()
    assert asked("seed") != "4"


def valuetext(page, name):
    return page.get_by_role("slider", name=name, exact=True).get_attribute("aria-valuetext")


def test_an_unfinished_game_is_replaced_only_on_request(page, client, visit):
    def start_another(answer):
        page.get_by_role("link", name="Set up").click()
        press(page, "Start the game")
        page.get_by_role("dialog").get_by_role("button", name=answer).click()

    visit(task="challenger")
    first = start(page)
    press(page, "Play round 1")
    reach(page, 1)
    start_another("Continue that game")
    reach(page, 1)
    start_another("Keep both")
    second = opened(page)
    start_another("Replace it")
    assert opened(page) not in (first, second) and client.state(first)["round"] == 1
    assert client.refused("/step", session_id=second, action={}).startswith("410")


def test_the_budget_shown_is_the_one_played(page, client, visit):
    visit(task="strict_regulator")
    game = start(page)
    plan = {"portfolio": {"rd": 0.75, "safety": 0.15, "product": 0.1}}
    client.step(game, plan)  # as another window would
    press(page, "Play round 1")
    expect(page.locator(".turn .status")).to_contain_text("another window")
    forgive(page, 409)
    reach(page, 1)
    assert [valuetext(page, area) for area in ("R&D", "Safety", "Product")] == ["75%", "15%", "10%"]

    while client.step(game, plan)["observation"]["fields"]["portfolio"][1] < 0.3:
        pass
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator(".controls")).to_contain_text("played: R&D 57%, safety 35%, product 8%")


def test_a_model_that_fails_pauses_the_round_until_it_answers_or_is_replaced(page, scripted, visit, tmp_path):
    hurried = {"Retry-After": "0"}
    faults = [
        Fault.bad_key(),
        Fault(500, headers=hurried),
        Fault.overloaded(),
        "nonsense",
        Says("No.", "refused"),
    ]
    with served(models=(MODEL,), base_url=scripted.url, record=tmp_path / "calls", max_calls=21) as client:
        visit(client.url, world={"game": V1, "rounds": 6}, players={"provider_1": {"policy": MODEL}})
        game = start(page)
        for fault in faults:
            scripted.answer = lambda request, fault=fault: fault
            press(page, "Keep it for")
            expect(page.get_by_role("alert")).to_contain_text("no usable answer")
            reach(page, 0)
        forgive(page, 502)
        scripted.answer = None
        page.get_by_label("Pause when").uncheck()
        press(page, "Keep it for")
        expect(page.get_by_role("alert")).to_contain_text("used up")
        forgive(page, 429)
        paid = client.state(game)["round"]
        press(page, "Let the heuristic take over")
        expect(page.get_by_role("alert")).to_be_hidden()
        play_out(page)
        expect(page.locator(".result")).to_contain_text(f"From round {paid + 1} the heuristic")
        expect(page.locator("details.panel").get_by_text("Scripted note.")).to_have_count(paid)
        assert paid > 0


def test_a_slow_model_can_be_stopped_and_outlasts_a_reload(page, scripted, visit, monkeypatch):
    monkeypatch.setattr(shelf, "LONGEST_WAIT", 0.3)
    may_answer = threading.Semaphore(0)
    monkeypatch.setattr(scripted, "answer", lambda request: may_answer.acquire(timeout=180) and None)
    visit(world={"rounds": 9}, players={"provider_1": {"policy": MODEL}})
    start(page)
    press(page, "Keep it for")
    expect(page.locator(".turn .status")).to_contain_text("Waiting for the language model")
    press(page, "Stop")
    expect(page.get_by_role("button", name="Stopping")).to_be_visible()
    may_answer.release()
    reach(page, 1)

    scripted.requests.clear()
    press(page, "Play round 2")
    while not scripted.requests:
        page.wait_for_timeout(20)
    page.reload()
    expect(page.get_by_text("still playing a round")).to_be_visible()
    may_answer.release()
    reach(page, 2)
    forgive(page, 409)


def test_a_v1_company_aims_by_skill_and_then_sees_the_truth(page, client, visit):
    page.set_viewport_size({"width": 320, "height": 600})
    visit(world={"game": V1, "rounds": 10})
    expect(page.locator(".seat.yours")).to_be_visible()
    assert fits(page) and page.evaluate(BROKEN_WORDS) == []
    game = start(page)
    page.get_by_role("slider", name="Coding skill").fill("1")
    page.get_by_role("slider", name="Reasoning skill").fill("-1")
    press(page, "Play round 1")
    reach(page, 1)
    page.reload()
    fields = client.state(game)["observation"]["fields"]
    coding = page.get_by_role("slider", name="Coding skill")
    expect(coding).to_have_attribute("aria-valuetext", f"{fields['direction'][1]:.0%}")
    expect(page.locator(".tile", has_text="Flaw reading")).to_contain_text(f"{fields['hazard_reading']:.0%}")
    press(page, "Copy benchmarks")
    expect(coding).not_to_have_value("1")
    listed = [client.state(game)["benchmarks"][round(b)] for b in fields["listed"]]
    expect(page.locator(".benchmark b")).to_have_text([*listed, "What users want"])
    expect(page.locator(".revealed")).to_have_count(0)
    assert fits(page) and page.evaluate(BROKEN_WORDS) == []
    play_out(page)
    expect(page.locator(".revealed .chart-line")).to_have_count(12)
    expect(page.locator(".timeline li")).to_have_count(4)
    assert fits(page) and page.evaluate(BROKEN_WORDS) == []


def test_a_v1_regulator_is_stopped_by_its_audit_and_placed_before_any_replay(page, client, visit):
    task, seed = SUITE.tasks("regulator")[0], SUITE.seeds("test")[1]
    visit(task=task.name, seed=seed)
    expect(page.locator(".card", has=page.locator(":checked"))).to_contain_text(task.name)
    expect(page.get_by_text(f"seed {seed}")).to_be_in_viewport()  # its card and the summary are far below
    game = start(page)
    page.get_by_label("Audit the industry").check()
    press(page, "Keep it for")
    expect(page.get_by_text("Paused. You can see all flaws")).to_be_visible()
    reach(page, 1)
    known = client.state(game)["observation"]["fields"]["known_hazard"]
    expect(page.locator(".studies td:nth-child(2)")).to_have_text([f"{each:.1%}" for each in known])

    client.finish(game)
    held = []
    page.route("**/baseline", lambda route: held.append(route), times=1)
    page.reload()
    yours = client.post("/grader", session_id=game)["measured"]
    expect(page.locator(".standings .yours td").first).to_have_text(f"{100 * yours:.2f}")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator(".scorecard")).to_be_visible()


def test_a_team_stands_beside_the_leaderboard_on_the_same_seed(page, client, visit):
    task, seed = SUITE.tasks("team")[1], SUITE.seeds("test")[3]
    visit(task=task.name, seed=seed)
    game = start(page)
    page.get_by_role("slider", name="Safety", exact=True).fill("0.5")
    page.get_by_label("The same decision").uncheck()
    choose(page, "Deciding for", "1")
    page.get_by_role("slider", name="Safety", exact=True).fill("0.3")
    play_out(page)
    safety = [decisions(client, game, seat)[-1]["portfolio"]["safety"] for seat in task.seats]
    assert safety == pytest.approx([0.5, 0.3, 0.5])

    rows = page.locator(".standings tbody tr")
    expect(rows).to_have_count(1 + sum(task.name in row["first_values"] for row in leaderboard.entries()))
    played = task.measured(rollout(seeds=seed, policies="feedback", task=task))[0]
    yours = client.post("/grader", session_id=game)["measured"]
    for name, value in (("feedback", played), ("You", yours)):
        row = rows.filter(has_text=re.compile(f"^{name}"))
        expect(row.locator("td").first).to_have_text(f"{100 * value:.2f}")
    told = re.findall(r"(Regulator [^;:]+?) \(round (\d+)\)", page.locator(".lessons").inner_text())
    assert told
    for story, t in told:  # the result and the News number the rounds alike
        expect(page.locator(".news section").nth(39 - int(t))).to_contain_text(story)
    assert fits(page)
