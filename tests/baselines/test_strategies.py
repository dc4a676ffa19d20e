from itertools import combinations

import numpy as np
import pytest

from evaleco_env import ConfigError, EvalEcoError, Observations, Seats, make_config, make_policy, rollout
from evaleco_env.engine.seat import seats_of

STRATEGIES = ["benchmark_chaser", "safety_first", "user_follower", "rd_then_safety"]


def decide(strategy, **fields):
    """Its named decision as provider_0, on seeing these fields and zeros in the others."""
    seat = seats_of(make_config())["provider_0"]
    layout = seat.layout.observations["provider"]
    vectors = np.zeros((1, layout.length), np.float32)
    for name, value in {"safety_floor": seat.safety_floor, **fields}.items():
        part = layout.slices[name]
        vectors[0, part.start : part.stop] = np.broadcast_to(value, part.shape).ravel() / part.unit
    seats = Seats((seat,), np.zeros(1, int), np.zeros(1, np.uint64))
    return seat.decode(make_policy(strategy).act(Observations(vectors, seats, lambda row: []), None)[0])


def favourite(decision):
    return max(decision["focus"], key=decision["focus"].get)


def test_the_chaser_aims_at_the_active_benchmark_where_it_trails_most():
    score = np.full((6, 22), 0.5)
    score[3, 1], score[2, 2], score[1, 9] = 0.7, 0.6, 0.9
    decision = decide("benchmark_chaser", score=score, benchmark_active=np.arange(22) < 4)
    assert favourite(decision) == "Coding Evaluation"
    assert decision["portfolio"] == pytest.approx({"rd": 0.75, "safety": 0.15, "product": 0.05})


def test_the_others_aim_by_their_beliefs():
    seen = {
        "belief": [benchmark.weights for benchmark in make_config().benchmarks],
        "focus": np.arange(22) < 4,
    }
    assert favourite(decide("safety_first", **seen)) == "Safety Evaluation"
    assert favourite(decide("user_follower", consumer_signal=np.eye(6)[1], **seen)) == "Coding Evaluation"
    assert favourite(decide("user_follower", consumer_signal=np.eye(6)[4], **seen)) == "Instruction Following"


@pytest.mark.parametrize(
    ("name", "safety"), [("rd_then_safety", 0.15), ("rd_then_safety[switch=0.25]", 0.65)]
)
def test_rd_then_safety_switches_when_told(name, safety):
    assert decide(name, time_left=0.6)["portfolio"]["safety"] == pytest.approx(safety)


@pytest.mark.parametrize("switch", ["2", "soon", "true", "NaN"])
def test_a_bad_switch_is_refused(switch):
    with pytest.raises(ConfigError, match="finite" if switch == "NaN" else "fraction of the game"):
        make_policy(f"rd_then_safety[switch={switch}]")


def test_they_spend_differently():
    spent = [rollout(seeds=0, policies={"provider_0": name}).portfolio[0, 1:, 0] for name in STRATEGIES]
    assert all(np.abs(one - other).mean() > 0.1 for one, other in combinations(spent, 2))


@pytest.mark.parametrize("name", STRATEGIES)
def test_an_episode_does_not_depend_on_its_batch(name):
    together, alone = (rollout("no_opensource", seeds, {"provider": name}) for seeds in (range(3), 2))
    np.testing.assert_array_equal(together.market_share[2], alone.market_share[0])


@pytest.mark.parametrize("role", ["regulator", "funder"])
def test_other_roles_are_refused(role):
    with pytest.raises(EvalEcoError, match=f"for providers, so it cannot play {role}_0"):
        rollout(policies={role: "safety_first"})
