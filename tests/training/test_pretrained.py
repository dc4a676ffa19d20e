import numpy as np
import pytest

from evaleco_env import PolicyError, rollout
from evaleco_env.statistics import estimate, held_out_seeds
from training import load_policy
from training.job import Training
from training.shipped import FOLDER, NETWORKS


def mean_shares(agent, policy, seeds):
    return rollout("baseline", held_out_seeds(seeds), {agent: policy}, record=()).rewards[agent].mean(axis=1)


def test_it_is_small():
    assert 0 < sum(path.stat().st_size for path in FOLDER.parent.glob("pretrained*/*/*")) < 2_000_000


@pytest.mark.slow
def test_it_reaches_its_published_share_as_the_leader():
    assert mean_shares("provider_0", "rl:pretrained", 2000).mean() >= 0.64


@pytest.mark.parametrize("name", [folder for each in NETWORKS.values() for folder in each.values()])
def test_a_network_is_its_trainings_last_and_names_the_seeds_of_its_curve(name):
    policy = load_policy(FOLDER.parent / name)
    made = policy.description.training
    (first, last), end = made["curve_seeds"], made["curve"][-1]
    assert end["steps"] == made["steps"] == pytest.approx(made["hyperparameters"]["steps"], rel=0.02)
    track, is_of_track, _ = made["seat"].partition("_track")
    training = Training(track=track) if is_of_track else Training(seat=made["seat"], game=policy.game_id)
    score = training.mean_rewards(policy, range(first, last + 1)).mean()
    assert score == pytest.approx(end["mean"], abs=1e-4)


def test_it_beats_the_heuristic_in_a_rivals_seat():
    gain = mean_shares("provider_1", "rl:pretrained", 200) - mean_shares("provider_1", "heuristic", 200)
    assert estimate(gain).low > 0


@pytest.mark.parametrize(("seat", "floor"), [("provider_0", 1.15), ("provider_4", 1.15), ("regulator_0", 1)])
def test_it_beats_the_blind_plan_in_v1(seat, floor):
    game = Training(seat=seat, game="v1")
    trained, blind = (game.mean_rewards(each, held_out_seeds(1000)) for each in ("rl:pretrained", "blind"))
    assert estimate(trained, floor * blind).low > 0


def test_each_seat_gets_its_own_network_in_a_shared_batch():
    together = rollout("baseline", range(3), {"provider": "rl:pretrained"})
    apart = rollout(
        "baseline", range(3), {"provider": f"rl:{FOLDER / 'rival'}", "provider_0": f"rl:{FOLDER / 'leader'}"}
    )
    np.testing.assert_array_equal(together.market_share, apart.market_share)


def test_it_refuses_another_role():
    with pytest.raises(PolicyError, match="no network for a regulator"):
        rollout(policies={"regulator": "rl:pretrained"})
