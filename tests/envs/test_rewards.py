"""Rewards, and the trace of a rollout."""

import pickle
from types import SimpleNamespace

import numpy as np
import pytest

from evaleco_env import Policy, make_policy, rollout
from evaleco_env.engine.trace import GAP_QUANTITIES
from evaleco_env.games.v0.rewards import REWARDS
from tests.envs.helpers import EVERY_ROLE, play_on, same, seat_env, started

QUANTITY_OF = {
    "share": "market_share",
    "revenue": "revenue",
    "score": "score",
    "satisfaction": "satisfaction",
}


@pytest.mark.parametrize("reward", [*QUANTITY_OF, "welfare"])
def test_a_named_reward_is_its_quantity_and_is_logged(reward):
    trace = rollout(seeds=range(2), reward=reward, rounds=6)
    truth = (
        trace.market_satisfaction if reward == "welfare" else trace.quantities[QUANTITY_OF[reward]][..., 3]
    )
    assert same(trace.rewards["provider_3"], truth[:, 1:])
    _, rewards, _, _, infos, _ = play_on(started(reward=reward), 3)[-1]
    assert rewards["provider_3"] == infos["provider_3"][reward]


def test_the_other_roles_default_rewards():
    trace = rollout(EVERY_ROLE, 0, record=[*GAP_QUANTITIES, "stakes", "market_share", "market_satisfaction"])
    share, welfare = trace.market_share[0], trace.market_satisfaction[0, 1:]
    assert same(trace.rewards["regulator_0"][0], welfare)
    for f, funder in enumerate(trace.config.funders):
        stakes = trace.stakes[0, :-1, f, :6]
        payoffs = {"vc": stakes * np.diff(share, axis=0), "corporate": stakes * share[1:]}
        expected = payoffs[funder.type].sum(axis=1) if funder.type in payoffs else welfare
        np.testing.assert_allclose(trace.rewards[f"funder_{f}"][0], expected, atol=1e-12)
    scores = trace.benchmark_score[0, -1][:, trace.benchmark_scored[0, -1] > 0]  # [P, active]
    worth = trace.capability[0, -1] @ (trace.needs[0] / trace.needs[0].sum(axis=0))  # [P, S]
    errors = np.sqrt(np.square(scores[:, :, None] - worth[:, None]).mean(axis=0)).min(axis=0)
    assert trace.rewards["evaluator_0"][0, -1] == pytest.approx(-errors @ trace.segment_fraction[0, -1])


def test_a_dict_sets_functions_and_names_by_role():
    reward = {
        "provider": lambda b: b.score - b.satisfaction,
        "regulator": lambda b: b.round,
        "funder": "welfare",
    }
    _, rewards, _, _, infos, _ = play_on(started("no_opensource", reward=reward), 3)[-1]
    assert rewards["provider_5"] == infos["provider_5"]["score"] - infos["provider_5"]["satisfaction"]
    assert rewards["regulator_0"] == 3 and isinstance(rewards["regulator_0"], float)
    assert rewards["funder_0"] == infos["funder_0"]["welfare"]


def test_a_single_seats_reward_is_that_seats():
    env = seat_env("regulator", reward=lambda batch: -batch.market_share.max(axis=1))
    env.reset(seed=0)
    observation, reward, *_ = env.step(0)
    assert reward == pytest.approx(-env.seat("regulator_0").read(observation)["share"].max())


def test_a_reward_function_cannot_change_the_world():
    with pytest.raises(ValueError, match="read-only"):
        rollout(reward=lambda batch: batch.market_share.fill(0))


def test_a_trace_files_an_intervention_under_the_round_that_it_closed():
    def audits_in_rounds_5_and_9(observation):
        return {"lever": "audit" if seat.read(observation)["round_number"] in (5, 9) else "none"}

    seat = started().seat("regulator_0")
    trace = rollout(policies={"regulator": audits_in_rounds_5_and_9}, rounds=10)
    assert np.flatnonzero(trace.intervention[0] >= 0).tolist() == [5]  # nobody closes the last round


def test_a_trace_has_seed_round_and_provider_axes_and_can_be_pickled():
    trace = pickle.loads(pickle.dumps(rollout("no_opensource", [9, 4])))
    assert trace.seeds.tolist() == [9, 4] and trace.market_share.shape == (2, 40, 6)
    assert trace.present.tolist() == [True] * 4 + [False, True] and not trace.market_share[..., 4].any()
    assert {gap.shape for gap in trace.benchmark_gap().values()} == {(2,)}
    assert list(trace.benchmark_gap(0)) == list(trace.config.opening_benchmarks)


@pytest.mark.parametrize("name", ["market_share", "hhi"])
def test_a_trace_says_what_was_not_recorded(name):
    with pytest.raises(AttributeError, match="'market_share' was not recorded"):
        getattr(rollout(record="score", rounds=2), name)


class Pruner(Policy):
    """Retires a benchmark at the chosen reviews, and otherwise does as the heuristic does."""

    def __init__(self, reviews):
        self.reviews, self.heuristic = reviews, make_policy("heuristic")

    def act(self, observations, memory):
        retirements = observations.action_mask.copy()
        retirements[:, : 1 + len(observations.seats[0].benchmark_names)] = False
        chosen = np.isin(observations["round_number"] // 4, self.reviews)
        return np.where(chosen, retirements.argmax(axis=1), self.heuristic.act(observations, memory))


@pytest.mark.parametrize("reviews", [range(10), [0], [0, 1, 2], [3, 4, 5, 6, 7, 8]])
def test_shrinking_the_suite_does_not_pay_the_evaluator(reviews):
    kept, shrunk = (
        rollout(EVERY_ROLE, range(50), {"evaluator": policy}, record=[]).returns["evaluator_0"].mean()
        for policy in ("heuristic", Pruner(list(reviews)))
    )
    assert shrunk < kept


def test_hiding_any_benchmark_never_raises_the_evaluators_reward():
    accuracy, batch = (
        REWARDS["evaluator"]["accuracy"].function,
        started(EVERY_ROLE, steps=20)._simulation.engine.batch,
    )
    whole, fewer = accuracy(batch), []
    for b in np.flatnonzero(batch.benchmark_scored[0]):
        scored = batch.benchmark_scored * (np.arange(22) != b)
        fewer.append(
            accuracy(
                SimpleNamespace(
                    **{name: getattr(batch, name) for name in dir(batch)} | {"benchmark_scored": scored}
                )
            )
        )
    assert max(fewer) <= whole and min(fewer) < whole
