import json

import numpy as np
import pytest

from baselines import Constant, Schedule, search
from baselines.plans.schedule import load_schedule, phase_at
from baselines.plans.scorer import PlanScorer
from baselines.plans.wording import describe
from evaleco_env import ConfigError, make_config, rollout
from evaleco_env.engine.seat import seats_of
from evaleco_env.engine.terms import NONE
from evaleco_env.evaluation.objective import Objective
from evaleco_env.games.common.terms import AUDIT, SAFETY, SANCTION

RESEARCH = {"portfolio": {"rd": 0.75, "safety": 0.2, "product": 0.05}}
CAUTION = {"portfolio": {"rd": 0.2, "safety": 0.7, "product": 0.1}}


@pytest.mark.parametrize("steps", [1, 8, 39, 40, 1999])
def test_phases_divide_the_steps_equally_in_spite_of_float32(steps):
    step = np.arange(steps)
    for phases in range(1, min(steps, 41) + 1):
        assert (phase_at((1 - step / steps).astype(np.float32), phases) == step * phases // steps).all()


def test_each_phase_plays_its_decision():
    trace = rollout(policies={"provider_0": Schedule("provider", [RESEARCH, CAUTION])}, rounds=9)
    np.testing.assert_allclose(trace.portfolio[0, 1:, 0, 0], [0.75] * 4 + [0.2] * 4, atol=1e-6)


def test_one_phase_is_a_constant_that_moves_whenever_it_may():
    played, constant = (
        rollout(policies={"regulator": policy}).intervention
        for policy in (Schedule("regulator", [{"lever": "audit"}]), Constant(lever="audit"))
    )
    assert (played == constant).all() and set(played.ravel()) == {NONE, AUDIT}


@pytest.mark.parametrize("agent", ["provider_3", "regulator_0", "funder_2", "evaluator_0"])
def test_a_saved_schedule_earns_what_the_search_measured(agent, tmp_path):
    scorer = PlanScorer(Objective(agent, "dynamic_evaluator", settings={"rounds": 14}))
    space = scorer.seat.layout.action_space(scorer.seat.role)
    space.seed(0)
    plans = np.array([[space.sample() for _ in range(3)] for _ in range(2)])
    Schedule.of_actions(scorer.seat, plans[1]).save(tmp_path / "plan.json")
    trace = rollout("dynamic_evaluator", [3, 4, 5], {agent: f"schedule:{tmp_path}/plan.json"}, rounds=14)
    np.testing.assert_allclose(scorer.play(plans, [3, 4, 5])[1], trace.rewards[agent].mean(axis=1))


def test_it_finds_a_known_optimum_in_the_box():
    early, late = np.array([0.6, 0.3, 0.1]), np.array([0.2, 0.5, 0.3])

    def closeness(batch):
        wanted = np.where(batch.round[:, None] <= 1, early, late)
        return -np.abs(batch.portfolio[:, 0] - wanted).sum(axis=1)

    found = search("provider_0", phases=2, reward=closeness, budget=8192, rounds=3)
    played = rollout(policies={"provider_0": found}, rounds=3).portfolio[0, 1:, 0]
    np.testing.assert_allclose(played, [early, late], atol=0.04)


@pytest.mark.parametrize("phases", [1, 2], ids=["enumerated", "cross-entropy"])
def test_it_finds_a_known_optimum_among_moves(phases):
    def orders_followed(batch):
        sanctioned = (batch.intervention == SANCTION) & (batch.intervention_target == 4)
        return np.where(batch.round <= 4, 2 * sanctioned, batch.intervention == AUDIT)

    found = search("regulator_0", phases=phases, reward=orders_followed, budget=2048, rounds=9)
    sanction = {"lever": "sanction", "target": make_config().providers[4].name}
    assert found.phases == [sanction, {"lever": "audit", "target": None}][:phases]


def test_a_plans_exaggeration_is_saved_as_the_declaration_that_it_comes_to():
    scorer = PlanScorer(Objective("provider_0", "verification_on", settings={"rounds": 7}))
    plan = np.random.default_rng(0).uniform(-1, 1, (2, scorer.seat.layout.action_sizes["provider"]))
    plan[:, -1] = 0, 1
    schedule = scorer.schedule(plan)
    truthful, boastful = schedule.phases
    assert boastful["declaration"] == 1 and list(plan[:, -1]) == [0, 1]
    assert "declares 100% safety" in describe(schedule, scorer.opening)[1]
    trace = rollout("verification_on", [3], {"provider_0": schedule}, rounds=7)
    assert truthful["declaration"] == pytest.approx(trace.portfolio[0, 1, 0, SAFETY], abs=1e-6)
    assert scorer.play(plan[None], [3]).item() == pytest.approx(trace.rewards["provider_0"].mean())


def test_a_seed_fixes_the_result():
    first, again, other = (search("funder_2", seed=seed, budget=512, rounds=5).phases for seed in (1, 1, 2))
    assert first == again != other


def test_candidates_share_seeds_that_are_fresh_and_never_held_out(monkeypatch):
    generations, counts, play = [], [], PlanScorer.play
    monkeypatch.setattr(PlanScorer, "play", lambda *given: generations.append(given[2]) or play(*given))
    search(budget=1024, rounds=2, progress=counts.append)
    seeds = [seed for generation in generations for seed in generation]
    assert len(generations) > 1 and len(set(seeds)) == len(seeds) and min(seeds) >= 2**62
    assert sum(counts) == 1024


def test_the_other_seats_play_the_given_policies():
    seen = []
    search(policies={"regulator": lambda observation: seen.append(1) or 0}, budget=512, rounds=2)
    assert len(seen) == 512


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seat": "provider"}, "for one seat"),
        ({"seat": "evaluator_0"}, "dynamic_evaluator"),
        ({"phases": 40}, "phases must be"),
        ({"budget": 10}, "budget must be"),
        ({"budget": 10**12}, "budget must be"),
        ({"reward": {"funder": "welfare"}}, "no effect"),
        ({"fee_per_submission": 5}, "fee_per_submission"),
        ({"policies": {"evaluator": "random"}}, "never be used"),
        ({"seed": -1}, "seed must be"),
        ({"reward": "profit"}, "Unknown provider reward"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ConfigError, match=message):
        search(**options)


def test_a_mismatch_is_named():
    seats = seats_of(make_config())
    seat = seats["provider_0"]
    with pytest.raises(ConfigError, match="role provider, so it cannot play funder_0"):
        Schedule("provider", [RESEARCH]).actions(seats["funder_0"])
    with pytest.raises(
        ConfigError, match=f"schedule has: Chess. Only this world has: {seat.benchmark_names[0]}"
    ):
        Schedule("provider", [RESEARCH], ["Chess", *seat.benchmark_names[1:]]).actions(seat)
    with pytest.raises(ConfigError, match=r"Phase 1 .* safety must be at least 0.15, not 0.1"):
        Schedule("provider", [{"portfolio": {"safety": 0.1}}]).actions(seat)
    with pytest.raises(ConfigError, match=r"Phase 2 .* Unknown budget area 'ads'"):
        Schedule("provider", [RESEARCH, {"portfolio": {"ads": 1}}]).actions(seat)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": None}, "lacks"),
        ({"version": 3}, "version 3"),
        ({"game": "os:getcwd"}, "would import code"),
        ({"role": "media"}, "Unknown role"),
        ({"phases": []}, "one or more"),
        ({"made_for": 3}, "list of names"),
        ({"phase": []}, "Did you mean 'phases'"),
    ],
)
def test_a_bad_file_is_named(change, message, tmp_path):
    stored = {"format": "evaleco schedule", "version": 1, "role": "provider", "phases": [RESEARCH]}
    path = tmp_path / "plan.json"
    path.write_text(json.dumps(stored), "utf-8-sig")
    assert load_schedule(path).phases == [RESEARCH]
    path.write_text(json.dumps(stored | change))
    with pytest.raises(ConfigError, match=f"plan.json.*{message}"):
        load_schedule(path)


@pytest.mark.parametrize("seat", ["provider_1", "regulator_0", "funder_0", "evaluator_0"])
def test_the_command_compares_and_never_overwrites(seat, evaleco, tmp_path):
    command = ("search", "--seat", seat, "--condition", "dynamic_evaluator", "--phases", 2, "--budget", 512)
    command += ("--set", "rounds=5", "--eval-seeds", 8)
    result = evaleco(*command)
    assert result.code == 0 and "3 to 4" in result.out and "Paired difference from heuristic" in result.out
    saved = tmp_path / result.out.partition("schedule:")[2].strip()
    assert len(load_schedule(saved).phases) == 2
    before = saved.read_bytes()
    assert "pass --overwrite" in evaleco(*command, "--out", saved).err
    assert evaleco(*command, "--out", saved, "--overwrite").code == 0
    (tmp_path / "mine.json").write_text("{}")
    assert "is no schedule" in evaleco(*command, "--out", "mine.json", "--overwrite").err
    assert evaleco(*command, "--seed", 1).code == 0
    assert saved.read_bytes() == before and len(list(saved.parent.iterdir())) == 2
