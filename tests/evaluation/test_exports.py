"""Exports, and the learning curve in them. `make libraries-check` reads them with rliable and marl-eval."""

import json
from pathlib import Path

import numpy as np
import pytest

from evaleco_env import (
    SUITE,
    ConfigError,
    PolicyError,
    benchmark,
    ecosystem_v1,
    export_marl_eval,
    export_minari,
    export_rliable,
)

STEPS = 39
LINEAR = "[module=torch.nn:Linear,in_features=81,out_features=17]"
SCENARIOS = [task.name for task in SUITE.tasks("regulator")]


def scored(policy, name, out=None):
    return benchmark(policy, out, name=name, tracks="regulator", seeds="validation", episodes=2)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The benchmarks of a regulator with two training seeds and two checkpoints, and of the heuristic."""
    torch, folder = pytest.importorskip("torch"), tmp_path_factory.mktemp("exports")
    torch.manual_seed(0)
    for seed in range(2):
        (folder / f"linear/seed_{seed}").mkdir(parents=True)
        for steps in (900, 1800):
            torch.save(
                torch.nn.Linear(81, 17).state_dict(), folder / f"linear/seed_{seed}/regulator_{steps}.pt"
            )
    scored(f"rl:{folder}/linear{LINEAR}", "mine", folder / "mine")
    scored("heuristic", "file", folder / "rules")
    return folder


def stored(folder):
    return json.loads((folder / "results.json").read_text())


def test_the_curve_ends_at_the_score_and_names_its_files(folder):
    results = stored(folder / "mine")
    first, last = results["curves"]["regulator"]
    assert (first["steps"], last["steps"]) == (900, 1800)
    assert first["score"] != last["score"] == results["tracks"]["regulator"]["score"]
    assert all("regulator_900.pt" in each for each in first["policy_sha256"].values())
    assert (folder / "mine/curve.png").exists() and not (folder / "rules/curve.png").exists()


def test_a_benchmark_that_was_stopped_in_its_curve_resumes(folder, tmp_path, monkeypatch):
    def stop(*arguments):
        raise KeyboardInterrupt

    job = f"rl:{folder}/linear{LINEAR}", "mine", tmp_path / "out"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("evaleco_env.evaluation.benchmark.job.learning_curve", stop)
        scored(*job)
    assert scored(*job)["curves"] == stored(folder / "mine")["curves"]


def test_rliables_matrices_are_training_seeds_by_scenarios(folder, evaleco):
    command = ("export", "rliable", folder / "mine", folder / "rules", "--track", "regulator", "--out")
    assert evaleco(*command, "x.npz").code == 0
    matrices = dict(np.load("x.npz"))
    assert {name: each.shape for name, each in matrices.items()} == {
        "mine": (2, len(SCENARIOS)),
        "file": (1, len(SCENARIOS)),
    }
    scenarios = stored(folder / "mine")["scenarios"]
    assert matrices["mine"].mean(axis=0) == pytest.approx(
        [scenarios[n]["score"] for n in SCENARIOS], abs=1e-5
    )

    Path("own.npz").write_bytes(b"PK mine")
    assert [evaleco(*command, *rest).code for rest in (["x.npz"], ["x.npz", "--overwrite"])] == [2, 0]
    assert evaleco(*command, "own.npz", "--overwrite").code and Path("own.npz").read_bytes() == b"PK mine"
    with pytest.raises(ConfigError, match="provider track"):
        export_rliable(folder / "mine")
    with pytest.raises(ConfigError, match="Two results"):
        export_rliable([folder / "mine"] * 2, "regulator")


def test_marl_eval_gets_the_same_runs_and_steps_of_each(folder, evaleco):
    for flags in ([], ["--overwrite"]):
        assert (
            evaleco("export", "marl-eval", folder / "mine", folder / "rules", "--out", "x", *flags).code == 0
        )
    nested, mine = json.loads(Path("x").read_text()), stored(folder / "mine")
    assert list(nested) == ["regulator"] and list(nested["regulator"]) == SCENARIOS
    for runs in nested["regulator"][SCENARIOS[0]].values():
        assert [[step.get("step_count") for step in run.values()] for run in runs.values()] == [
            [900, 1800, None]
        ] * 2
    early = mine["curves"]["regulator"][0]["scenarios"][SCENARIOS[1]]["by_training_seed"]
    assert nested["regulator"][SCENARIOS[1]]["mine"]["run_1"]["step_1"]["score"] == early[1:]

    slower = stored(folder / "mine") | {"name": "slower"}
    slower["curves"]["regulator"][1]["steps"] = 3600
    with pytest.raises(ConfigError, match="one axis"):
        export_marl_eval([mine, slower])
    assert "slower" in export_marl_eval([mine, slower], curves=False)["regulator"][SCENARIOS[0]]


@pytest.fixture
def minari(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    return pytest.importorskip("minari")


def test_one_seats_episodes_play_again_in_the_recovered_environment(minari, evaleco):
    command = (
        "dataset",
        "evaleco/test-v0",
        "--task",
        "regulator_v1",
        "--policy",
        "feedback",
        "--episodes",
        2,
    )
    assert [evaleco(*command).code for _ in range(2)] == [0, 2]
    dataset = minari.load_dataset("evaleco/test-v0")
    assert (dataset.total_episodes, dataset.total_steps) == (2, 2 * STEPS)
    env, episode = dataset.recover_environment(), dataset[1]
    assert (env.observation_space, env.action_space) == (dataset.observation_space, dataset.action_space)
    seed = int(list(dataset.storage.get_episode_metadata([1]))[0]["seed"])  # noqa: RUF015
    assert seed > SUITE.seeds("test")[-1]
    seen, rewards, ended, _, infos = zip(
        *[(env.reset(seed=seed)[0],) * 5, *map(env.step, episode.actions)], strict=True
    )
    assert np.array_equal(seen, episode.observations) and episode.actions.any()
    assert (list(rewards[1:]), list(ended[1:])) == (episode.rewards.tolist(), episode.terminations.tolist())
    assert np.array_equal([info["action_mask"] for info in infos[1:]], episode.infos["action_mask"][1:])


def test_a_teams_episodes_have_every_seat_and_the_state(minari):
    task = SUITE.tasks("team", held_out=False)[-1]
    dataset = export_minari("team-v0", task, "feedback", episodes=1, agents="regulator")
    episode, agents = dataset[0], [*task.seats, "regulator_0"]
    assert set(episode.observations) == set(episode.actions) == set(agents)
    env = ecosystem_v1.parallel_env(task=task, agents=agents)
    seen, _ = env.reset(seed=int(next(iter(dataset.storage.get_episode_metadata([0])))["seed"]))
    for step in range(STEPS + 1):
        assert np.array_equal(env.state(), episode.infos["state"][step])
        assert all(np.array_equal(seen[agent], episode.observations[agent][step]) for agent in agents)
        if step < STEPS:
            seen, rewards, *_ = env.step({agent: episode.actions[agent][step] for agent in agents})
            assert rewards == {agent: episode.infos["reward"][agent][step + 1] for agent in agents}
            assert episode.rewards[step] == pytest.approx(np.mean([rewards[seat] for seat in task.seats]))


def test_no_data_set_is_left_of_a_failed_policy_or_a_held_out_task(minari):
    with pytest.raises(PolicyError):
        export_minari("failed-v0", "provider_v1", lambda observation: 1 / 0)
    with pytest.raises(ConfigError, match="held out"):
        export_minari("leak-v0", SUITE.tasks(held_out=True)[0], "heuristic")
    for bad in ("no version", "name", "../up-v0"):
        with pytest.raises(ConfigError, match="Minari id"):
            export_minari(bad, "provider_v1", "heuristic")
    assert not minari.list_local_datasets()
