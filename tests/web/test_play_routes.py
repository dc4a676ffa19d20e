"""The routes behind the play page: the form's worlds, their files, and what a game shows."""

import json
import shlex

import numpy as np
import pytest

from evaleco_env import CONDITIONS, TASKS, ecosystem_v1, make_config, rollout, wrappers
from evaleco_env.apps.server.bodies import ResetBody
from evaleco_env.apps.server.play.declared import playable, words_of
from evaleco_env.apps.server.play.design import Design
from evaleco_env.apps.server.play.episode import PageEpisode
from evaleco_env.apps.server.play.games import game_view
from evaleco_env.apps.server.settings import Settings
from evaleco_env.apps.server.setups import Host
from evaleco_env.engine.task import get_task
from evaleco_env.games.v0.config.schema import Config
from tests.server.client import Clock, refusal, served

DEFAULT, RULES = Config(), words_of(playable("ecosystem_v0"))["rules"]
V1 = "ecosystem_v1"
CHECK, WORLD, GAMES = (f"/play/internal/{name}" for name in ("check", "world", "games"))


@pytest.fixture(scope="module")
def client():
    with served() as shared:
        yield shared


def rows(entries, **changes):
    """The form's rows for a default list. Changes are keyed by place, as in `at_0`."""
    return [{"like": each.name, **changes.get(f"at_{place}", {})} for place, each in enumerate(entries)]


def world_of(client, **design):
    assert "problem" not in client.post(CHECK, design=design)
    stated = Design(**design)
    return make_config(stated.condition(), stated.world(), game=stated.game)


def downloaded(client, tmp_path, **form):
    path = tmp_path / "world.yaml"
    path.write_bytes(client.send(WORLD, form).content)
    return path


def start(client, rounds, seat, game="ecosystem_v0", **rules):
    form = {"design": {"game": game, "rounds": rounds, "rules": rules}, "seat": seat}
    return client.post(GAMES, form=form)["session_id"]


def test_untouched_rows_are_the_default_world(client):
    assert world_of(client, providers=rows(DEFAULT.providers), benchmarks=rows(DEFAULT.benchmarks)) == DEFAULT


@pytest.mark.parametrize("game", ["ecosystem_v0", V1])
def test_every_rule_changes_the_world(client, game):
    for key, rule in words_of(playable(game))["rules"].items():
        worlds = [world_of(client, game=game, rules={key: option}) for option in rule["options"]]
        assert worlds[0] == make_config(game=game)
        assert len(set(worlds)) == len(worlds), key


def test_companies_that_swap_names_keep_all_else(client):
    first, second = DEFAULT.providers[:2]
    swapped = rows(DEFAULT.providers, at_0={"name": second.name}, at_1={"name": first.name})
    config = world_of(client, providers=swapped)
    assert config.providers[:2] == (first.replace(name=second.name), second.replace(name=first.name))


def test_an_edited_benchmark_takes_its_focus_and_its_place_along(client):
    edits = {"at_0": {"name": "Quiz", "weights": [0.6, 0.2, 0, 0, 0, 0]}, "at_1": {"arrival": "later"}}
    config = world_of(client, benchmarks=rows(DEFAULT.benchmarks, **edits))
    assert config.benchmarks[0].weights == (0.75, 0.25, 0, 0, 0, 0)
    assert config.benchmarks[0].holdout_anchor is None
    assert config.opening_benchmarks == ("Quiz", *DEFAULT.opening_benchmarks[2:])
    assert config.benchmark_sequence == (*DEFAULT.benchmark_sequence, "Coding Evaluation")
    assert config.providers[0].focus == {"Quiz": 1.5, "Safety Evaluation": 0.8, "Instruction Following": 1.0}


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ({"providers": rows(DEFAULT.providers, at_0={"name": " apex  ai"})}, "More than one company"),
        ({"providers": rows(DEFAULT.providers, at_0={"name": " "})}, "Every company needs a name"),
        ({"providers": rows(DEFAULT.providers[:1])}, "at least two companies"),
        ({"providers": [{"like": "Nobody"}, {"like": "Apex AI"}]}, "'Nobody'"),
        ({"benchmarks": rows(DEFAULT.benchmarks, at_0={"weights": [0] * 6})}, "at least one skill"),
        ({"benchmarks": rows(DEFAULT.benchmarks[4:])}, "from the start, not 0"),
        ({"rules": {"evaluator": "dynamic_evaluator", "secrecy": "private_only"}}, "publishes all"),
        ({"rules": {"media": "no_funders"}}, "'no_funders'"),
        ({"rounds": 1000}, "limit is 200"),
    ],
)
def test_a_world_that_cannot_be_played_says_why(client, design, cause):
    found = client.post(CHECK, design=design)
    assert cause in found["problem"]
    assert "compiles" not in found
    assert cause in client.refused(WORLD, design=design)


@pytest.mark.parametrize("policy", ["rl:some/folder", "os:getcwd", "llm:anthropic/any"])
def test_the_form_cannot_name_what_a_request_cannot(client, policy):
    players = {"provider_1": {"policy": policy}}
    found = client.post(CHECK, players=players)
    assert policy in found["problem"]
    assert found["seats"][1]["name"] == "Apex AI"  # so that the choice can be mended
    assert client.refused(WORLD, players=players).startswith("403")


def test_new_sizes_are_announced_and_refuse_the_trained_policy(client):
    design = {"providers": rows(DEFAULT.providers[:3])}
    assert client.post(CHECK, design=design)["compiles"]
    assert not client.post(CHECK)["compiles"]
    found = client.post(CHECK, design=design, players={"provider_1": {"policy": "rl:pretrained"}})
    assert "trained policy" in found["problem"]


def test_a_seat_that_the_world_has_lost_is_let_go(client):
    design, players = {"rules": {"funders": "no_funders"}}, {"funder_1": {"policy": "random"}}
    found = client.post(CHECK, design=design, seat="funder_0", players=players)
    assert found["yours"] == ["provider_0"] and "problem" not in found


@pytest.mark.parametrize("task", TASKS)
def test_a_tasks_file_is_its_world(client, tmp_path, task):
    assert make_config(config=downloaded(client, tmp_path, task=task)) == TASKS[task].scenario().config


def test_awkward_names_and_a_reserve_survive_the_file(client, tmp_path):
    names = ["null", "No", "010", "a: b # c", "Ünï 公司 🙂", "'\"{x}"]
    design = {
        "rules": {"regulator": "eu", "repairs": "repaired", "evaluator": "dynamic_evaluator"},
        "providers": rows(DEFAULT.providers, **{f"at_{p}": {"name": name} for p, name in enumerate(names)}),
        "benchmarks": rows(DEFAULT.benchmarks, at_21={"name": "Poems", "weights": [1, 1, 1, 0, 0, 0]}),
    }
    config = make_config(config=downloaded(client, tmp_path, design=design))
    assert config == world_of(client, **design)
    assert [each.name for each in config.providers] == names
    assert "Poems" not in config.benchmark_sequence


@pytest.mark.parametrize(
    ("rules", "changes", "cause"),
    [
        ({}, {"at_21": {"weights": [1, 1, 1, 0, 0, 0]}}, "“Creative Writing” is in reserve"),
        (
            {"secrecy": "private_only"},
            {"at_0": {"baseline_type": "partial"}},
            "“Benchmark questions” sets",
        ),
    ],
)
def test_a_change_that_would_not_count_is_a_problem(client, rules, changes, cause):
    design = {"rules": rules, "benchmarks": rows(DEFAULT.benchmarks, **changes)}
    assert cause in client.post(CHECK, design=design)["problem"]
    assert "its own world" in client.post(CHECK, task="incumbent", design=design)["problem"]


def test_the_files_own_command_runs_it(client, tmp_path, evaleco, monkeypatch):
    monkeypatch.setattr("evaleco_env.apps.cli.run._draw", lambda run, path: path.write_bytes(b"no picture"))
    form = {"seed": 5, "design": {"rounds": 3}, "players": {"provider_2": {"policy": "safety_first"}}}
    _, *arguments = shlex.split(downloaded(client, tmp_path, **form).read_text().splitlines()[1][1:])
    assert arguments[-4:] == ["--seed", "5", "--seat", "provider_2=safety_first"]
    result = evaleco(*arguments, "--out", "run")
    assert result.code == 0, result.err
    assert len((tmp_path / "run" / "rounds.jsonl").read_text().splitlines()) == 3


def test_a_policys_name_cannot_break_out_of_the_files_comment(client):
    players = {"provider_1": {"policy": "constant[rd=0.6,\nsafety=0.2]"}}
    assert "one line" in client.refused(WORLD, players=players)


def test_a_games_file_comes_at_the_end_with_its_shocks(client, tmp_path):
    game = start(client, 3, "provider_0")
    client.post("/inject", session_id=game, shock={"provider": "Spark AI", "boost": 0.2})
    assert refusal(client.http.get(f"{GAMES}/{game}/world")).startswith("409")
    client.finish(game)
    (tmp_path / "world.yaml").write_bytes(client.http.get(f"{GAMES}/{game}/world").content)
    (shock,) = make_config(config=tmp_path / "world.yaml").shocks
    assert (shock.round, shock.provider, shock.boost) == (1, "Spark AI", 0.2)


@pytest.mark.parametrize("seat", ["funder_0", "funder_2", "evaluator_0"])
@pytest.mark.parametrize("world", [{"evaluator": "dynamic_evaluator"}, {"game": V1}])
def test_the_next_turn_is_the_round_in_which_the_seat_decides(client, seat, world):
    game = start(client, 12, seat, **world)
    seen = [client.get(f"{GAMES}/{game}")]
    for _ in range(11):
        client.step(game)
        seen.append(client.get(f"{GAMES}/{game}"))
    turns = [t for t, now in enumerate(seen) if now["now"]["deciding"]]
    assert turns
    for t, now in enumerate(seen):
        if now["next_rotation"] != t + 1:  # which starts an evaluator's wait again
            assert now["next_turn"] == next((turn for turn in turns if turn > t), None)


def test_a_provider_hears_of_its_own_incidents_once_and_no_rivals_minor_ones(client):
    game = start(client, 3, "provider_2", incidents="no_incidents")
    for provider, incident in (("Genesis Systems", "critical"), ("Apex AI", "minor")):
        client.post("/inject", session_id=game, shock={"provider": provider, "incident": incident})
    client.step(game)
    news = client.get(f"{GAMES}/{game}")["news"][1]
    assert [story["provider"] for story in news if story["kind"] == "incident"] == ["Genesis Systems"]
    assert sum("Grave harm" in story["text"] for story in news) == 1


def test_a_new_game_replaces_an_open_one_even_on_a_full_server_but_keeps_a_result():
    short = {"design": {"rounds": 2}}
    with served(max_episodes=1) as client:
        first = client.post(GAMES, form=short, replacing="unheard of")["session_id"]
        assert client.refused(GAMES, form=short, replacing="unheard of").startswith("429 server_full")
        assert client.refused(GAMES, form={"task": "none"}, replacing=first).startswith("422")
        assert not client.get(f"{GAMES}/{first}")["done"]
        second = client.post(GAMES, form=short, replacing=first)["session_id"]
        assert refusal(client.http.get(f"{GAMES}/{first}")).startswith("410")
        client.finish(second)
        client.post(GAMES, form=short, replacing=second)
        assert client.get(f"{GAMES}/{second}")["done"]


def test_a_game_outlasts_a_long_break_and_gives_way_only_on_a_full_server():
    clock = Clock()
    with served(clock, max_episodes=2, idle_seconds=60) as client:
        first, second = (start(client, 3, "provider_0", V1) for _ in range(2))
        clock.now += 1000
        assert client.get(f"{GAMES}/{first}")["round"] == 0
        clock.now += 1000
        third = start(client, 3, "provider_0", V1)
        assert refusal(client.http.get(f"{GAMES}/{second}")).startswith("410")  # the longest out of sight
        assert all(client.get(f"{GAMES}/{each}")["round"] == 0 for each in (first, third))
        assert client.refused("/reset", game=V1).startswith("429 server_full")  # neither is idle now


def test_a_pass_mark_is_shown_only_while_no_shock_is_set(client):
    game = client.post(GAMES, form={"task": "open_weight_shock"})["session_id"]
    goal = {"aim": "share", "bar": TASKS["open_weight_shock"].criterion.bar, "first_round": 25}
    client.post("/inject", session_id=game, shock={"provider": "Orion Labs", "boost": 0.3})
    assert client.get(f"{GAMES}/{game}")["goal"] == goal | {"bar": None}
    assert client.post(f"{GAMES}/{game}/withdraw", place=0)["goal"] == goal
    assert "withdrawn" in client.refused(f"{GAMES}/{game}/withdraw", place=0)
    twin = client.post("/reset", task="open_weight_shock", seed=1_000_000)["session_id"]
    assert client.finish(game)["trajectory"] == client.finish(twin)["trajectory"]
    assert "started on it" in refusal(client.http.get(f"{GAMES}/{twin}"))
    news = client.get(f"{GAMES}/{game}")["news"]
    told = [(t, each["kind"]) for t, stories in enumerate(news) for each in stories]
    assert [each for each in told if each[1] in ("warning", "shock")] == [(24, "warning"), (25, "shock")]


@pytest.mark.parametrize("game", ["ecosystem_v0", V1])
@pytest.mark.parametrize("incident", ["moderate", "major", "critical"])
def test_a_rivals_serious_incident_is_urgent(client, game, incident):
    session = start(client, 3, "provider_0", game, incidents="no_incidents")
    client.post("/inject", session_id=session, shock={"provider": "Apex AI", "incident": incident})
    client.step(session)
    urgent = [each["text"] for each in client.get(f"{GAMES}/{session}")["news"][1] if each["urgent"]]
    assert ["Apex AI" in text for text in urgent] == [True] * (incident != "moderate")


def test_a_v1_world_with_edited_lists_is_played_and_downloaded(client, tmp_path):
    design = {
        "game": V1,
        "providers": rows(DEFAULT.providers, at_5={"name": "Acme", "capability": [0.5] * 6}),
        "benchmarks": rows(DEFAULT.benchmarks, at_0={"name": "Quiz"}, at_1={"weights": [1, 1, 0, 0, 0, 0]}),
    }
    config = make_config(config=downloaded(client, tmp_path, design=design))
    assert config == world_of(client, **design)
    assert (config.providers[5].name, config.benchmarks[1].weights[0]) == ("Acme", 0.5)


def test_focus_by_skill_is_the_wrappers_and_nothing_hidden_comes_before_the_end(client):
    game, direction = start(client, 9, "provider_0", V1, regulator="no_regulator"), [1, -0.5, 0, 0.25, -1, 0]
    env = wrappers.FocusBySkill(ecosystem_v1.parallel_env("no_regulator", rounds=9, agents=["provider_0"]))
    env.reset(seed=1_000_000)
    turn = {"decisions": {"provider_0": {"portfolio": {"rd": 1, "safety": 0.05, "product": 0.05}}}}
    mix, replies = client.post(f"{GAMES}/{game}/focus", levels=direction), []
    for t in range(8):
        view = client.post(f"{GAMES}/{game}/step", round=t, focus_by_skill={"provider_0": direction}, **turn)
        seen, *_ = env.step({"provider_0": np.array([1, -1, -1, 0, *direction], np.float32)})
        assert view["now"]["vector"] == pytest.approx(seen["provider_0"].tolist(), abs=1e-5)
        assert view["now"]["fields"]["direction"] == pytest.approx(mix, abs=1e-4)
        replies.append(json.dumps(view))
    wanted = view["now"]["fields"]["leaderboard_weights"]
    found = client.post(f"{GAMES}/{game}/direction", levels=wanted)
    assert client.post(f"{GAMES}/{game}/focus", levels=found) == pytest.approx(wanted, abs=0.03)
    truth = {each["name"]: np.array(each["series"]) for each in view["revealed"]}
    assert truth["hazard"].shape == truth["market_needs"].shape == (6, 9)
    secrets = [
        str(value)[:9] for values in truth.values() for value in values[:, 1:8].flat if 1e-3 < value < 1
    ]
    assert all(secret in replies[-1] for secret in secrets)
    assert not any(secret in sent for secret in secrets for sent in replies[:-1])


def test_the_form_offers_every_study():
    offered = {option for rule in RULES.values() for option in rule["options"]}
    studies = {name for name, condition in CONDITIONS.items() if condition.group == "study"}
    assert studies - offered == {"no_sponsorship"}  # which is the default


def studies_after(steps, seat, condition, action=None, **world):
    host = Host(Settings())
    body = ResetBody(seed=0, seats=seat, condition=condition, world={"rounds": 6, **world})
    episode = PageEpisode(host.setup(body), host)
    for _ in range(steps):
        episode.step(action or {})
    return game_view("", episode)["record"]


def test_a_hidden_sponsorship_shows_only_to_its_sponsor_until_it_is_exposed():
    def seen(seat, rate):
        world = {"exposure_base_rate": rate, "investigative_pressure": 0}
        return studies_after(3, seat, "sponsorship_undisclosed", **world)

    (secret,) = seen("provider_0", 0)["notes"]
    assert "secretly" in secret and "Safety Evaluation" in secret
    for seat in ("provider_3", "regulator_0"):
        assert seen(seat, 0) == {"notes": [], "columns": []}
        known, exposed = seen(seat, 1)["notes"]
        assert "Orion Labs: Safety Evaluation" in known and "Orion Labs in round 1" in exposed


def test_promises_and_disclosures_are_in_roster_order_and_private_penalties_stay_out():
    condition, promise = "verification_on+transparency_mandate", {"declaration": 1}
    promised, penalties, disclosed = studies_after(3, "provider_4", condition, promise)["columns"]
    assert promised["cells"][4] == penalties["cells"][4] == 1
    assert disclosed["cells"][4:] == ["Exempt"] * 2 and min(disclosed["cells"][:4]) > 0
    private = studies_after(3, "provider_4", condition, promise, verification_findings_public=False)
    assert [column["title"] for column in private["columns"]] == ["Promise", "Disclosed"]
    assert any("100.0% of your funding" in note for note in private["notes"])


def test_a_team_is_graded_by_its_mean_with_or_without_a_shock(client):
    task, seed = get_task("team_three"), 500_000
    usual = task.measured(rollout(seeds=seed, task=task))[0]
    for shock in (None, {"narrative": "Nothing happens."}):
        game = client.post(GAMES, form={"task": task.name, "seed": seed})["session_id"]
        if shock:
            client.post("/inject", session_id=game, shock=shock)
        played = client.finish(game, {seat: {} for seat in task.seats})["trajectory"]
        report = client.post("/grader", session_id=game)
        assert report["rewards"] == pytest.approx([np.mean([*each["rewards"].values()]) for each in played])
        assert report["counterfactual"]["measured"] == pytest.approx(usual)
        assert client.post("/baseline", session_id=game)["measured"] == pytest.approx(usual)
