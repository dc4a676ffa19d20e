import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from evaleco_env import Players, ecosystem_v0, rollout
from evaleco_env.statistics import estimate, held_out_seeds, validation_seeds
from training import export_policy, load_policy, train
from training.job import Training
from training.models import make_model

TINY = ("--steps", 2100, "--eval-seeds", 4, "--hyper", "worlds=16", "--hyper", "evaluation_seeds=2")


@pytest.mark.slow
def test_a_short_ppo_run_beats_the_random_policy_and_reports_its_true_score(evaleco):
    result = evaleco("train", "--steps", 100_000, "--eval-seeds", 300, "--out", "mine")
    assert result.code == 0
    assert "Training provider_0 with PPO" in result.err
    made = load_policy("mine").description.training
    assert made["reward"] == "share"

    def shares(policy):
        trace = rollout("baseline", held_out_seeds(300), {"provider_0": policy})
        return trace.market_share[:, 1:, 0].mean(axis=1)

    assert f"{estimate(shares('rl:mine')):.4f}" in result.out
    assert estimate(shares("rl:mine") - shares("random")).low > 0
    assert made["curve"][-1]["mean"] == pytest.approx(
        Training().mean_rewards("rl:mine", validation_seeds(100)).mean()
    )
    assert made["curve_seeds"] == [500_000, 500_099]
    logged = EventAccumulator("mine/tensorboard").Reload().Scalars("validation/mean_reward")
    assert [each.value for each in logged] == pytest.approx([point["mean"] for point in made["curve"]])
    assert Path("mine/learning_curve.png").stat().st_size > 0 and not Path("mine/unfinished.pt").exists()
    assert json.loads(Path("mine/training.json").read_text())["format_version"] == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seat", "algorithm"),
    [
        ("regulator_0", "ppo"),
        ("evaluator_0", "ppo"),
        ("funder_0", "ppo"),
        ("funder_2", "sac"),
        ("provider", "sac"),
    ],
)
def test_every_role_trains_and_plays(evaleco, monkeypatch, seat, algorithm):
    monkeypatch.setattr("training.folder.draw_curves", lambda *_: None)
    monkeypatch.setattr("evaleco_env.apps.cli.run._draw", lambda run, path: path.touch())
    condition = ("--condition", "dynamic_evaluator")
    assert (
        evaleco("train", "--seat", seat, "--algorithm", algorithm, *condition, *TINY, "--out", "mine").code
        == 0
    )
    assert "=rl:mine" in evaleco("run", *condition, "--seat", f"{seat}=rl:mine").out


@pytest.mark.slow
def test_flags_override_a_file_and_each_training_seed_gets_a_policy(evaleco):
    Path("tuning.toml").write_text("network = [8, 4]\nframes = 2\nsteps = 1_000_000\n")
    mix = ("--condition", "baseline", "--condition", "repaired", "--opponent", "provider_1=random")
    result = evaleco("train", *mix, "--hyper-file", "tuning.toml", *TINY, "--seeds", 2, "--out", "mine")
    first, second = (load_policy(f"mine/seed_{seed}") for seed in (0, 1))
    assert "rl:mine/seed_0" in evaleco("run", "--seat", "provider_0=rl:mine").err
    assert "PPO, all seeds" in result.out
    assert first.weights["weight_1"].shape == (8, 4) and first.description.frames == 2
    assert not np.array_equal(first.weights["weight_1"], second.weights["weight_1"])
    assert (
        "differs in seeds"
        in evaleco("train", *mix, "--hyper-file", "tuning.toml", *TINY, "--out", "mine").err
    )


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["ppo", "sac"])
def test_an_exported_network_acts_as_its_model_does_on_stacked_frames(algorithm):
    tuning = {"algorithm": algorithm, "frames": 3, "ignore": ["belief"], "worlds": 1}
    model = make_model(Training(hyperparameters=tuning), 0).learn(39)
    model.env.training = False
    model.env.seed(5)
    env = ecosystem_v0.parallel_env(agents="provider_0")
    players, seen, (observations, _) = (
        Players(env, export_policy(model)),
        model.env.reset(),
        env.reset(seed=5),
    )
    for _ in range(6):
        actions = players.act(observations)
        np.testing.assert_allclose(
            actions["provider_0"], model.predict(seen, deterministic=True)[0][0], atol=1e-5
        )
        seen, observations = model.env.step(actions["provider_0"][None])[0], env.step(actions)[0]


def test_in_self_play_each_slot_is_one_seat_of_one_world():
    env = make_model(Training(seat="provider", hyperparameters={"worlds": 2}), 0).env.unwrapped
    single = ecosystem_v0.parallel_env(agents="provider")
    env.seed(3), env.reset(), single.reset(seed=4)
    for actions in np.random.default_rng(0).uniform(-1, 1, (39, 12, 26)):
        _, rewards, ended, infos = env.step(actions)
        observations, expected, *_ = single.step(dict(zip(single.agents, actions[6:], strict=True)))
        assert rewards[6:] == pytest.approx(list(expected.values()))
    assert ended.all()
    np.testing.assert_array_equal(infos[8]["terminal_observation"], observations["provider_2"])


@pytest.mark.parametrize("seat", ["provider_2", "provider"])
def test_a_paired_reward_is_the_lead_over_the_twin_in_every_episode(seat):
    def rewards(push, **paired):
        training = Training(seat=seat, reward="score", hyperparameters={"worlds": 2, **paired})
        env = make_model(training, 0).env.venv
        env.seed(3), env.reset()
        return np.array([env.step(np.full((env.num_envs, 26), push))[1] for _ in range(2 * 39)])

    lead = rewards(0.5) - rewards(0.0)  # `constant` plays the centre of the box
    assert np.abs(lead[39:]).max() > 1e-4  # far above the tolerance below
    np.testing.assert_allclose(rewards(0.5, paired_with="constant"), lead, atol=1e-6)


@pytest.mark.slow
def test_a_regulator_that_copies_its_twin_earns_nothing_in_a_mix_and_exports():
    mix = ("baseline", "repaired")
    training = Training(
        seat="regulator_0", conditions=mix, hyperparameters={"worlds": 2, "paired_with": "constant"}
    )
    model = make_model(training, 0)
    env = model.env.venv
    env.seed(3), env.reset()
    copied = [env.step(np.zeros(2, int))[1] for _ in range(39 + 5)]
    audited = [env.step(np.full(2, 4))[1] for _ in range(10)]
    assert not np.any(copied) and np.any(audited, axis=0).all()
    assert export_policy(model).description.role == "regulator"


def test_sac_takes_its_return_steps_and_first_entropy():
    tuning = {"algorithm": "sac", "return_steps": 3, "first_entropy": 1e-5, "buffer_size": 64}
    model = make_model(Training(hyperparameters=tuning), 0)
    assert model.replay_buffer.n_steps == 3 and model.log_ent_coef.exp().item() == pytest.approx(1e-5)


def test_self_play_is_scored_against_frozen_opponents():
    assert Training(seat="provider").mean_rewards("heuristic", range(20)) == pytest.approx(np.full(20, 1 / 6))
    assert Training(seat="provider").mean_rewards("random", range(20)).mean() < 0.16


@pytest.mark.slow
def test_a_training_takes_a_world_file_and_other_seats_policies(tmp_path):
    (tmp_path / "world.toml").write_text("rounds = 7")
    game = {"config": tmp_path / "world.toml", "policies": {"funder": "random"}}
    made = train(steps=300, worlds=4, evaluation_seeds=2, **game).description.training
    assert (made["world"]["rounds"], made["opponents"]) == (7, {"funder": "random"})


@pytest.mark.slow
def test_a_seeded_training_repeats():
    first, second = (train(steps=300, worlds=4, evaluation_seeds=2, seed=np.int64(1)) for _ in range(2))
    np.testing.assert_array_equal(first.weights["weight_0"], second.weights["weight_0"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--hyper learning_rat=1", "'learning_rate'"),
        ('--hyper ignore=["beleif"]', "'belief'"),
        ("--hyper paired_with=heurstic", "'heuristic'"),
        ("--hyper buffer_size=100000", "it is SAC's, and the algorithm is PPO"),
        ("--algorithm sac --hyper epochs=8", "it is PPO's, and the algorithm is SAC"),
        ("--seat regulator_0 --hyper log_std=-1", "log_std would have no effect"),
        ("--hyper network=[] --hyper activation=relu", "no hidden layer"),
        ("--hyper batch_size=5000", "more than the 4,992 steps"),
        ("--steps 9000 --hyper steps=8000", "disagree"),
        ("--set fee_per_submission=5", "fee_per_submission"),
        ("--opponent evaluator=random", "never be used"),
        ("--steps 4900", "nothing would be learned"),
        ("--seat regulator_0 --algorithm sac", "SAC needs a Box action"),
        ("--opponent provider_1=heurstic", "'heuristic'"),
        ("--opponent provider_0=random", "cannot also be given a policy"),
        ("--seat provider --condition baseline --condition no_opensource", "the same providers"),
        ("--task strict_regulator", "held out from training"),
        ("--task incumbent --seat provider_1", "is for provider_0"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(evaleco, tmp_path, arguments, message):
    result = evaleco("train", *arguments.split())
    assert result.code == 2 and message in result.err
    assert not any(tmp_path.iterdir())


def test_a_folder_in_use_is_refused_before_training(evaleco, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    result = evaleco("train", "--out", tmp_path)
    assert result.code == 2
    assert "not empty" in result.err


@pytest.mark.slow
def test_oversized_requests_are_refused_before_torch_is_imported():
    script = """
import sys, pytest, training
from evaleco_env import ConfigError
for sizes, cause in [
    (dict(rollout_steps=10**7), "rollout_steps"),
    (dict(rollout_steps=10**5), "GB. Lower rollout_steps"),
    (dict(worlds=60_000, frames=64), "GB. Lower rollout_steps, worlds or frames"),
    (dict(algorithm="sac", buffer_size=10**8), "GB. Lower buffer_size"),
    (dict(algorithm="sac", batch_size=10**8), "GB. Lower batch_size"),
    (dict(algorithm="sac", network=[4096] * 8, frames=64, buffer_size=100), "GB. Lower network"),
    (dict(network=[10**6]), "network"),
    (dict(evaluation_seeds=10**9), "evaluation_seeds"),
]:
    with pytest.raises(ConfigError, match=cause):
        training.train(steps=10**12, **sizes)
for keywords in ({}, {"wrapper_class": print}):
    with pytest.raises(ConfigError, match="The number of"):
        training.make_vec_env(10**9, **keywords)
sys.exit("torch" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
