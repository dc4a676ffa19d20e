"""IPPO and MAPPO."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from evaleco_env import SUITE, ConfigError, Task, benchmark, rollout
from training import load_policy, save_policy, train
from training.baselines import BASELINES, CANDIDATES, tuned
from training.folder import train_into
from training.job import Training

TINY = {"worlds": 2, "network": [12], "evaluations": 4, "evaluation_seeds": 2}
SHORT = {"game": "v1", "settings": {"rounds": 5}}


def learner(seat="provider_0", **tuning):
    from training.marl.ppo import PPO

    tuning = TINY | {"algorithm": "mappo", "steps": 10_000} | tuning
    return PPO(Training(seat=seat, **SHORT, hyperparameters=tuning), seed=0)


def scrambled(ppo):
    """With weights large enough for every input to count."""
    import torch

    parameters = ppo.state()["parameters"]
    parameters += 0.1 * torch.randn(len(parameters), generator=torch.Generator().manual_seed(0))
    return ppo


def test_it_learns():
    def safety(batch):
        return batch.portfolio[..., 1]

    policy = train(
        game="v1", rounds=5, reward=safety, algorithm="ippo", steps=15_000, **TINY | {"worlds": 64}
    )
    trace = rollout(policies={"provider_0": policy}, game="v1", rounds=5, seeds=range(5))
    assert trace.portfolio[:, 1:, 0, 1].mean() > 0.7  # from a third
    assert 14_000 < policy.description.training["steps"] <= 15_000


def test_a_resumed_training_equals_an_unbroken_one(monkeypatch, tmp_path):
    monkeypatch.setattr("training.folder.draw_curves", lambda *_: None)
    tuning = TINY | {"algorithm": "mappo", "steps": 64, "memory": 6, "rivals": "population", "replicas": 2}
    starts = []

    def stop(place, steps, mean):
        if steps >= 40:
            raise KeyboardInterrupt

    def trained(name, progress):
        train_into(tmp_path / name, Training(**SHORT, hyperparameters=tuning), [3], progress)

    trained("whole", lambda *_: None)
    with suppress(KeyboardInterrupt):
        trained("broken", stop)
    trained("broken", lambda place, steps, mean: starts.append(steps))
    assert starts[0] == 32
    for name in ("policy.json", "weights.npz"):
        assert (tmp_path / "broken" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_a_saved_recurrent_policy_acts_as_the_network_that_learned(tmp_path):
    """Torch's LSTM over whole episodes, the steps of a rollout, and NumPy's all agree."""
    import torch

    ppo = scrambled(learner(memory=6, symmetry=0.5, log_std=-20))
    ppo.state()["parameters"][-10:] = -20
    played, _ = ppo._play(np.random.default_rng(0))
    network, weights = ppo._network, ppo._network.weights()
    outputs = network.head(weights, network.remember(weights, played.seen, None)[0])
    torch.testing.assert_close(outputs, played.actions, atol=1e-4, rtol=0)

    save_policy(ppo.policy(), tmp_path)
    policy, memory = load_policy(tmp_path), np.zeros((2, 2, 6), np.float32)
    seen = played.seen.numpy()
    ours = [policy._outputs(np.hstack([each, policy._remember(each, memory)])) for each in seen]
    np.testing.assert_allclose(ours, played.actions, atol=1e-4)
    alone, together = (rollout(seeds=s, policies={"provider": policy}, game="v1") for s in ([1], [0, 1]))
    np.testing.assert_array_equal(alone.revenue[0], together.revenue[1])


def test_a_symmetric_regulator_treats_providers_alike():
    ppo = learner("regulator_0", symmetry=0.5, activation="tanh")
    policy, fields = ppo.policy(), ppo._worlds.layout.observations["regulator"]
    seen = np.random.default_rng(0).random((1, fields.length), np.float32)
    swapped, order = seen.copy(), [1, 0, 2, 3, 4, 5]
    moves = [*range(5), *(5 + np.array(order)), *(11 + np.array(order))]
    for name, field in fields.slices.items():
        if places := {"P": order, "regulator_moves": moves}.get(field.axes):
            swapped[:, fields.entries(name)] = seen[:, fields.entries(name)][:, places]
    before, after = (policy._outputs(each)[0] for each in (seen, swapped))
    np.testing.assert_allclose(after, before[moves], atol=1e-6)
    assert abs(before[5] - before[6]) > 1e-5


def test_the_regulator_explores_only_legal_moves():
    played, _ = scrambled(learner("regulator_0", worlds=32))._play(np.random.default_rng(0))
    assert played.legal.gather(-1, played.actions[..., None]).all() and not played.legal.all()


def test_a_central_critic_sees_the_state_from_its_own_seat():
    worlds = learner("provider")._worlds
    worlds.reset(np.random.default_rng(0))
    inputs = np.empty((worlds.rows, sum(part.length for part in (*worlds.seen, *worlds.state))), np.float32)
    worlds.observe(inputs)
    parts = (*worlds.seen, *worlds.state)
    at = sum(part.length for part in parts[: [part.name for part in parts].index("capability")])
    truth = worlds._games[0].engine.batch.capability
    np.testing.assert_allclose(inputs[:, at : at + 6], truth.reshape(-1, 6), atol=1e-6)


def test_replicas_share_a_seed_and_are_judged_by_each_other():
    worlds = learner(worlds=6, replicas=3)._worlds
    worlds.reset(np.random.default_rng(0))
    seeds = worlds._games[0].seeds
    assert len(set(seeds)) == 2 and seeds.min() >= 2**62
    assert worlds.of_replicas(np.array([[1.0, 10, 2, 20, 6, 60]])).tolist() == [[4, 40, 3.5, 35, 1.5, 15]]
    assert seeds[0] == seeds[2] == seeds[4]


def test_a_track_seats_the_network_as_its_scenarios_do():
    team, alone = Training(track="team"), Training(track="provider", hyperparameters={"rivals": "self"})
    for spec, task in zip(team.specs, SUITE.tasks("team", held_out=False), strict=True):
        assert (spec.agents, spec.policies) == (task.seats, dict(task.others))
    assert [(len(spec.agents), spec.policies) for spec in alone.specs] == [(6, {})]
    results = [task.measured(rollout(task=task, policies="selfish", seeds=range(3))) for task in team.tasks]
    np.testing.assert_allclose(team.mean_rewards("selfish", range(3)), np.mean(results, axis=0))


def test_an_open_loop_sees_only_the_clock():
    assert [part.name for part in learner(open_loop=True).policy().description.observation] == ["time_left"]


def test_training_on_what_is_held_out_is_explicit_and_marks_the_network():
    task = SUITE.tasks("provider", held_out=True)[0]
    for asked in ({"task": task.name}, {"game": "v1", "policies": {"provider": "reciprocator"}}):
        with pytest.raises(ConfigError, match="held out"):
            train(**asked)
    policy = train(task=task.name, on_held_out=True, algorithm="ippo", steps=160, **TINY)
    marks = benchmark(policy, tracks="provider", seeds="validation", episodes=2)["marks"]
    assert any(task.name in mark for mark in marks)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"track": "team", "algorithm": "ppo"}, "ippo or mappo"),
        ({"track": "provider", "condition": "private_only"}, "takes no conditions"),
        ({"track": "regulator", "rivals": "self"}, "no effect"),
        ({"track": "provider", "team_spirit": 1}, "no effect"),
        ({"track": "provider", "on_held_out": True}, "no effect"),
        ({"game": "v1", "memory": 8}, "no effect"),
        ({"game": "v1", "seat": "provider", "algorithm": "ippo", "rivals": "population"}, "no effect"),
        ({"task": Task("pair", game="v1", teammates=["provider_1"]), "seat": "provider_0"}, "takes no seat"),
        ({"track": "provider", "steps": 10_000}, "nothing would be learned"),
    ],
)
def test_what_cannot_work_is_refused(asked, message):
    with pytest.raises(ConfigError, match=message):
        train(**asked)


def test_every_baseline_was_tuned_and_fits_its_track():
    for name, tracks in BASELINES.items():
        for track in tracks:
            tuning = tuned(name, track)
            assert any(each.items() <= tuning.items() for each in CANDIDATES)
            training = Training(track=track, hyperparameters=tuning)
            assert not tuning.keys() & training._unused().keys()


@pytest.mark.slow
def test_one_command_trains_a_baseline_that_the_benchmark_scores(evaleco):
    command = [
        "train",
        "--track",
        "regulator",
        "--baseline",
        "recurrent_ppo",
        "--steps",
        15_000,
        "--out",
        "mine",
    ]
    result = evaleco(*command, "--eval-seeds", 2, "--hyper", "evaluations=1", "--hyper", "evaluation_seeds=2")
    assert result.code == 0 and Path("mine/learning_curve.png").exists()
    track = benchmark("rl:mine", tracks="regulator", seeds="validation", episodes=2)["tracks"]["regulator"]
    assert track["status"] == "played" and track["illegal_moves"] == 0
