"""Language models in the seats of ecosystem_v1, and decisions that hold in either game."""

import json

import numpy as np
import pytest

from evaleco_env import Players, benchmark, ecosystem_v0, ecosystem_v1, rollout, sweep
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.lineup import seat_policies
from evaleco_env.envs.simulation import Simulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.runs.repeat import read_repeat
from llm_policies import Calls, parallel_text_env
from tests.llm.listener import LLM, Listener, listen, varied

SEATS = ("provider_1", "regulator_0", "funder_0", "funder_4", "evaluator_0")
PLAN = {"rd": 70, "safety": 10, "product": 20, "reasoning": 0, "coding": 10, "knowledge": 2}
PLAN |= {"safety_skill": 0, "communication": 0, "agentic": 0}
HIDDEN = {
    "providers": ("capability", "felt", "revenue", "grants"),
    "incidents": ("harm",),
    "consumers": ("needs", "share", "trust", "taste", "taste_goal"),
    "market": ("satisfaction", "welfare"),
    "funders": ("price", "payoff"),
}


def scramble(worlds, agent, is_told_hazards, luck):
    """All that this seat has no reading of."""
    role, me = agent.split("_")[0], int(agent.split("_")[1])
    hidden = [worlds[actor][name] for actor, names in HIDDEN.items() for name in names]
    hidden += [worlds["market"]["needs"]] * (role != "evaluator")
    hidden += [worlds["market"]["mean_satisfaction"]] * (role != "regulator")
    private = ["direction", "signal", "portfolio", "orientation", "polish"]
    private += ["hazard"] * (not is_told_hazards) + ["funding"] * (role != "funder")
    for other in range(6):
        if (role, me) != ("provider", other):
            hidden += [worlds["providers"][name][:, other] for name in private]
        if (role, me) != ("funder", other):
            hidden += [worlds["funders"]["stake"][:, other]]
    for values in hidden:
        values[...] = luck.random(values.shape)


@pytest.mark.parametrize("agent", SEATS)
@pytest.mark.parametrize("condition, every", [("baseline", 1), ("private_only", 3)])
def test_no_prompt_depends_on_hidden_state(agent, condition, every):
    game = Simulation(SimulationSpec((Scenario.of(condition, game="v1", rounds=14),), ()))
    game.reset(5)
    engine, luck = game.engine, np.random.default_rng(0)
    policy = {agent: f"{LLM}[decide_every={every}]"}
    true, twin = ((Listener(varied), *seat_policies(engine, policy, reports_usage=True)) for _ in range(2))
    for t in range(13):
        saved = engine.worlds.copy()
        seat = engine.seats[agent]
        seen = seat.read(engine.observe(seat.role, np.array([0]), np.array([seat.index]))[0])
        for calls, seated in (true, twin):
            with calls:
                if t == 0:
                    seated.prepare_reset(np.array([0]), engine.worlds["seed"].copy())()
                seated.decide()
            scramble(engine.worlds, agent, seen["known_hazard"].any(), luck)
        engine.worlds[:] = saved
        game.step({})
    assert len(true[0].heard) >= 3 and true[0].heard == twin[0].heard


def test_every_seat_plays_with_one_schema_and_one_system_part():
    with Listener(varied) as calls:
        rollout(game="v1", seeds=range(2), policies=dict.fromkeys(SEATS, LLM), rounds=10)
    for agent in SEATS:
        own = [heard for heard in calls.heard if heard.asker.agent == agent]
        assert len({(heard.system, json.dumps(heard.sent)) for heard in own}) == 1
        assert max(len(heard.prompt) for heard in own if not heard.asker.attempt) < 2300
    with Calls(dry_run=True):
        trace = rollout(game="v1", policies=dict.fromkeys(SEATS, LLM), rounds=6)
    assert all(0 < usage.asked == usage.legal == usage.calls for (usage,) in trace.usage.values())


def test_a_provider_plays_its_budget_and_aim_and_a_fallback_keeps_both():
    def answer(heard):
        return PLAN if heard.asker.round == 0 else "No."

    env = ecosystem_v1.parallel_env(agents="provider_1")
    players, (observations, _) = Players(env, LLM), env.reset(seed=0)
    with Listener(answer):
        for _ in range(2):
            observations, *_ = env.step(players.act(observations))
            seen = env.seat("provider_1").read(observations["provider_1"])
            assert seen["portfolio"] == pytest.approx([0.7, 0.1, 0.2], abs=1e-6)
            assert seen["direction"].argmax() == 1 and seen["direction"][1] > 0.5
    assert players.usage["provider_1"].fallbacks == 1


@pytest.mark.parametrize(
    "agent, reply, fault",
    [
        ("provider_0", PLAN | {"rd": 0, "safety": 0, "product": 0}, "cannot all be 0"),
        ("provider_0", PLAN | {"coding": -1}, "coding must be"),
        ("regulator_0", {"lever": "emergency", "company": 1}, "not open"),
        ("regulator_0", {"lever": "sanction", "company": 0}, "company must be one of"),
        ("evaluator_0", {"move": "introduce", "benchmark": 0}, "unlisted"),
        ("evaluator_0", {"move": "retire", "benchmark": 23}, "benchmark must be"),
    ],
)
def test_an_illegal_move_is_a_bad_reply(agent, reply, fault):
    trace, calls = listen(agent, answer=lambda _: reply, game="v1", rounds=5, enable_incidents=False)
    assert fault in calls.heard[1].user and trace.usage[agent][0].legal == 0


def played(game, agent, policy, answer, rounds=10):
    env = game.parallel_env(agents=agent, rounds=rounds)
    players, (observations, _), actions = Players(env, policy), env.reset(seed=1), []
    with Listener(answer) as calls:
        while env.agents:
            env.tell(agent, f"Letter {len(actions)}.")
            actions.append(players.act(observations))
            observations, *_ = env.step(actions[-1])
    return [each[agent] for each in actions], calls


@pytest.mark.parametrize("game", [ecosystem_v0, ecosystem_v1])
def test_a_plan_holds_and_the_next_prompt_covers_the_months_between(game):
    def answer(heard):
        return {"rd": 30 + 5 * heard.asker.round, "safety": 20, "product": 20}

    actions, calls = played(game, "provider_0", f"{LLM}[decide_every=4,answer=levels]", answer)
    assert [heard.asker.round for heard in calls.heard] == [0, 4, 8]
    assert all((actions[t][:3] == actions[t // 4 * 4][:3]).all() for t in range(9))
    assert (actions[3][:3] != actions[4][:3]).any()
    assert all(f"Letter {t}." in calls.at(8).user for t in range(5, 9)) and "month 4" in calls.at(8).user


def test_a_lever_is_pulled_once_and_not_again_while_it_holds():
    sanction = {"lever": "sanction", "company": 2}
    actions, _ = played(ecosystem_v1, "regulator_0", f"{LLM}[decide_every=5]", lambda _: sanction)
    assert actions == [6, 0, 0, 0, 0, 6, 0, 0, 0]


def test_a_funder_is_asked_at_its_first_turn_after_the_hold_and_keeps_its_stakes():
    actions, calls = played(ecosystem_v1, "funder_0", f"{LLM}[decide_every=5]", lambda _: {"to_3": 60})
    assert [heard.asker.round for heard in calls.heard] == [0, 8]
    assert actions[4] == pytest.approx(actions[0], abs=1e-6)


def test_an_explanation_is_asked_for_only_on_request_and_comes_back_as_a_note():
    _, calls = listen(
        "provider_0", f"{LLM}[explain=true]", lambda _: {"explanation": "Try coding."}, game="v1"
    )
    assert "Try coding." in calls.at(1).user
    assert "explanation" not in listen("provider_0", game="v1")[1].at(1).prompt
    assert "explanation" not in listen("provider_0", f"{LLM}[explain=false]")[1].at(1).prompt


def test_a_team_is_told_that_it_is_one_however_it_is_played(tmp_path):
    def told(calls):
        return {each.asker.agent: each.system.partition("one team with ")[2] for each in calls.heard}

    quick, mates = f"{LLM}[decide_every=39]", "Genesis Systems, OpenCore,"
    with Listener(varied) as calls:
        rollout(task="team_three", policies=dict.fromkeys(["provider_0", "provider_1"], quick))
    assert told(calls)["provider_0"].startswith(mates) and not told(calls)["provider_1"]
    assert mates in parallel_text_env(task="team_three").reset(seed=0)[0]["provider_0"]
    with Listener(varied) as calls:
        benchmark(quick, tracks="team", episodes=2)
    assert all(told(calls).values())

    sweep(task="team_three", seeds=[0], out=tmp_path, run_folders=True)
    (folder,) = (each.parent for each in tmp_path.rglob("config.json"))
    assert read_repeat(folder, {}).scenario.team == ("provider_0", "provider_2", "provider_4")
