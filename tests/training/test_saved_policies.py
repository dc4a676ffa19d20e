import json
import shutil
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

from evaleco_env import ConfigError, EvalEcoError, Players, PolicyError, make_config, rollout
from evaleco_env.engine.layout import layout_of
from evaleco_env.engine.registry import get_game
from evaleco_env.games.common.segments import sizes_of
from training import export_policy, load_policy, make_vec_env, save_policy
from training.network import observation_parts


@pytest.fixture(scope="module")
def model():
    return PPO("MlpPolicy", VecNormalize(make_vec_env(4)), n_steps=39, batch_size=78, seed=0).learn(156)


@pytest.fixture(scope="module")
def folder(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "policy"
    save_policy(export_policy(model), path)
    return path


def test_a_reloaded_policy_acts_as_the_model_does_with_its_normalisation(model, folder):
    env = gymnasium.make("evaleco_env:EvalEco/Provider-v0")
    players = Players(env, f"rl:{folder}")
    observation, _ = env.reset(seed=5)
    for _ in range(10):
        expected, _ = model.predict(model.env.normalize_obs(observation), deterministic=True)
        action = players.act(observation)
        np.testing.assert_allclose(action, expected, atol=1e-5)
        observation = env.step(action)[0]


def test_a_reloaded_policy_reproduces_its_score_in_any_batch(model, folder):
    before = rollout("private_only", range(300), {"provider": export_policy(model)}, rounds=8)
    after = rollout("private_only", [299], {"provider": f"rl:{folder}"}, rounds=8)
    np.testing.assert_array_equal(before.market_share[-1:], after.market_share)


@pytest.mark.slow
def test_it_acts_without_torch(folder):
    script = (
        "import sys, evaleco_env; evaleco_env.rollout(policies={'provider_0': 'rl:' + sys.argv[1]});"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, folder]).returncode == 0


def test_an_existing_policy_is_not_overwritten(folder):
    with pytest.raises(ConfigError, match="already holds"):
        save_policy(load_policy(folder), folder)


def test_another_role_is_named(folder):
    with pytest.raises(PolicyError, match="trained as a provider; it cannot play a funder"):
        rollout(policies={"funder_0": f"rl:{folder}"})


def test_another_size_of_world_is_named(folder):
    policy = load_policy(folder)
    smaller = layout_of(get_game(), sizes_of(make_config())._replace(providers=3))
    policy.description = policy.description.replace(observation=observation_parts(smaller, "provider"))
    with pytest.raises(PolicyError, match=r"'present' of shape \(3,\).*here it has shape \(6,\)"):
        rollout(policies={"provider_0": policy})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 99}, "format_version 99"),
        ({"env_version": "ecosystem_v9"}, "ecosystem_v9"),
        ({"layers": 2}, "must hold 'weight_1'"),
        ({"clip": -1}, "clip"),
        ({"activation": "sine"}, "activation"),
    ],
)
def test_a_description_that_does_not_fit_is_named(folder, tmp_path, changes, message):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "policy.json").write_text(json.dumps(json.loads((copy / "policy.json").read_text()) | changes))
    with pytest.raises(EvalEcoError, match=message):
        rollout(policies={"provider_0": f"rl:{copy}"})


@pytest.mark.parametrize("name", ["policy.json", "weights.npz"])
def test_a_truncated_file_is_named(folder, tmp_path, name):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / name).write_bytes((copy / name).read_bytes()[:100])
    with pytest.raises(PolicyError, match="Cannot read the trained policy"):
        load_policy(copy)


def test_a_model_that_could_not_be_reproduced_is_refused():
    class Scaled(FlattenExtractor):
        def forward(self, observations):
            return 5 * observations

    with pytest.raises(PolicyError, match="through this VecNormalize"):
        export_policy(PPO("MlpPolicy", VecFrameStack(VecNormalize(make_vec_env(2)), 2)))
    with pytest.raises(PolicyError, match="Scaled"):
        export_policy(PPO("MlpPolicy", make_vec_env(2), policy_kwargs={"features_extractor_class": Scaled}))
