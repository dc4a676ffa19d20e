"""A game that evaleco has never heard of gets every view from the seam."""

import copy
import pickle
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test

from evaleco_env import ConfigError, Players, ecosystem_v0, make_config, rollout
from evaleco_env.engine import Record, part
from tests.engine.toy_game import GAME, toy_v0
from tests.envs.helpers import run_python, same


def test_it_passes_the_libraries_own_checks():
    parallel_api_test(toy_v0.parallel_env(rounds=8))
    api_test(toy_v0.env(rounds=8))
    parallel_seed_test(toy_v0.parallel_env)
    check_env(gymnasium.make("toy/Provider-v0").unwrapped, skip_render_check=True)


def test_every_view_plays_the_rollouts_game():
    expected = rollout(seeds=[4, 5], policies={"provider_0": "constant"}, game="toy_v0", drift=0.5)
    single, vector = (
        gymnasium.make("toy/Provider-v0", drift=0.5),
        gymnasium.make_vec("toy/Provider-v0", 2, drift=0.5),
    )
    parallel = toy_v0.parallel_env(drift=0.5)
    players, (seen, _) = Players(parallel, {"provider_0": "constant"}), parallel.reset(seed=4)
    single.reset(seed=4), vector.reset(seed=4)
    for rewards in expected.rewards["provider_0"].T:
        seen, paid, *_ = parallel.step(players.act(seen))
        assert paid["provider_0"] == single.step(np.zeros(1))[1] == rewards[0]
        assert same(vector.step(np.zeros((2, 1)))[1], rewards)
    assert not parallel.agents and expected.rewards["provider_0"].mean() < 0.48


def test_it_is_copied_and_reaches_another_process(tmp_path):
    env = toy_v0.parallel_env()
    env.reset(seed=1)
    (tmp_path / "env").write_bytes(pickle.dumps(env))
    code = f"import pickle; print(pickle.load(open({str(tmp_path / 'env')!r}, 'rb')).state().tolist())"
    assert run_python(code).stdout.strip() == str(copy.deepcopy(env).state().tolist())


def test_a_view_without_the_round_is_refused():
    class Blind(Record):
        taste: float = part("", "What users want.")

    with pytest.raises(ConfigError, match="needs a round_number"):
        replace(GAME, views={**GAME.views, "provider": GAME.views["provider"]._replace(record=Blind)})


def test_it_can_be_named_by_its_module():
    assert rollout(game="tests.engine.toy_game:GAME").game is GAME


@pytest.mark.parametrize(
    "mix_up",
    [
        lambda: toy_v0.parallel_env("private_only"),
        lambda: toy_v0.parallel_env(evaluation_lag=1),
        lambda: toy_v0.parallel_env(config=make_config()),
        lambda: toy_v0.parallel_env(task="incumbent"),
        lambda: rollout(game=GAME, policies={"provider": "safety_first"}),
        lambda: ecosystem_v0.parallel_env(drift=0.1),
        lambda: ecosystem_v0.parallel_env(config={"game": "toy_v0"}),
    ],
)
def test_what_belongs_to_one_game_is_refused_in_the_other_with_both_named(mix_up):
    with pytest.raises(ConfigError, match=r"toy_v0.*ecosystem_v0|ecosystem_v0.*toy_v0"):
        mix_up()
