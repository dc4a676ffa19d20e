"""The suite, `benchmark`, and the leaderboard."""

import json
import re
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

from evaleco_env import (
    SUITE,
    ConfigError,
    Policy,
    PolicyError,
    Task,
    benchmark,
    compare,
    ecosystem_v1,
    rollout,
)
from evaleco_env.evaluation.benchmark import anchors, leaderboard, probability_of_improvement, read_results
from evaleco_env.statistics import normalised_score
from tests.llm.commands import BAD_MODEL, MODEL, estimated_calls
from tests.llm.scripted import Scripted, valid_object

ROOT = Path(__file__).parents[2]
FEW = {"seeds": "validation", "episodes": 10}
QUICK = ("--track", "regulator", "--episodes", 10)


class Idle(Policy):
    """A regulator that counts its games, and says what it is told to of its training."""

    role, games, fails_in = "regulator", 0, None

    def __init__(self, move=0, **training):
        self.move, self.description = move, SimpleNamespace(role=self.role, training=training)

    def act(self, observations, memory):
        Idle.games += not observations["round_number"].any()
        if Idle.games == Idle.fails_in:
            raise RuntimeError("broken")
        return np.full(len(observations), self.move)


def test_the_suite_is_frozen():
    assert (SUITE.version, SUITE.digest) == (
        1,
        "c18c2d29d376b3c0ea1e675e7e7cf8a703727fceae60844d50ac5856d3952133",
    )
    assert not {*SUITE.seeds("test")} & {*SUITE.seeds("validation")}
    for track in SUITE.tracks:
        assert len(SUITE.tasks(track, held_out=True)) == len(SUITE.tasks(track, held_out=False))
    assert not SUITE.held_out_policies & {
        each for task in SUITE.tasks(held_out=False) for each in task.others.values()
    }


@pytest.mark.parametrize("task", SUITE.tasks(), ids=lambda task: task.name)
def test_the_anchors_are_what_is_played_and_lie_well_apart(task):
    """This pins every policy that a scenario seats. A last bit may change an episode on another processor."""
    for seeds in ("validation", "test"):
        random, blind = stored = anchors.anchors(task.name, seeds)
        assert (blind - random).mean() > max(0.01, 10 * (blind - random).std() / len(blind) ** 0.5)
    assert np.isclose(anchors.played(task, SUITE.seeds("test", 5)), stored[:, :5], atol=1e-4).mean() >= 0.9


@pytest.mark.parametrize(("policy", "score"), [("random", 0), ("blind", 1)])
def test_an_anchor_scores_itself_on_however_few_episodes(policy, score):
    results = benchmark(policy, tracks="team", **FEW)
    assert list(results["tracks"]) == ["provider", "team", "regulator"]
    assert [results["tracks"]["team"][key] for key in ("score", "low", "high")] == approx(
        [score] * 3, abs=0.05
    )
    assert results["tracks"]["provider"]["score"] is None and len(results["marks"]) == 2


@pytest.mark.parametrize(("runs", "episodes"), [(1, 200), (5, 200), (1, 10)])
def test_the_interval_covers_with_shared_seeds_and_noisy_anchors(runs, episodes):
    random, found = np.random.default_rng(0), []

    def noise(*shape):  # skewed, and mostly common to the four scenarios
        return random.exponential(size=shape) - 1 + random.normal(0, 0.5, (4, *shape))

    for _ in range(400):
        luck = noise(200)
        zero, one = luck + noise(200), 1 + luck + noise(200)
        values = 2 + luck[:, None] + noise(runs, 200) + 0.2 * (runs > 1) * noise(runs, 1)
        found.append(normalised_score(values[..., :episodes], zero, one)[0])
    scores, lows, highs = np.transpose(found)
    assert np.mean((lows <= 2) & (highs >= 2)) >= 0.93 and np.median(highs - lows) < 2 * 3.92 * scores.std()


def test_a_score_is_the_mean_of_ratios_of_means():
    values, zero, one = [[[3, 5], [5, 7]], [[1, 1], [1, 1]]], [[0, 2], [0, 0]], [[4, 2], [1, 3]]
    score, runs = normalised_score(values, zero, one)
    assert runs == approx([(1.5 + 0.5) / 2, (2.5 + 0.5) / 2]) and score.mean == approx(1.25)


def test_a_team_plays_all_its_seats_and_is_judged_by_their_mean():
    task = SUITE.tasks("team")[1]
    assert tuple(ecosystem_v1.parallel_env(task=task.name).possible_agents) == task.seats
    trace = rollout(seeds=range(1_000_000, 1_000_002), policies="selfish", task=task)
    assert [*trace.policies.values()][:6] == ["selfish", "mixed"] * 3
    result = compare(task, "selfish", seeds=2)[task, "selfish"]
    for measure in ("judged", "mean_reward", "revenue"):
        assert result.values(measure)[0] == approx(trace.revenue[:, 1:, ::2].mean(axis=(1, 2)), rel=1e-5)
    for teammates in (["provider_0"], ["funder_0"], ["provider_1"] * 2):
        with pytest.raises(ConfigError, match="teammates"):
            Task("bad", teammates=teammates)


@pytest.mark.parametrize(
    ("answer", "scored"), [({"portfolio": {"rd": 1, "safety": 1, "product": 1}}, 0), (0, 2)]
)
def test_a_function_need_not_state_its_role(answer, scored):
    statuses = [each["status"] for each in benchmark(lambda _: answer, episodes=1)["tracks"].values()]
    assert statuses[scored] == "played" and statuses[2 - scored] == "not applicable"


def test_a_policy_of_one_role_is_not_applicable_elsewhere_and_its_illegal_moves_are_counted():
    results = benchmark([Idle(0), Idle(1)], **FEW)
    provider, team, regulator = results["tracks"].values()
    assert provider["status"] == team["status"] == "not applicable" and provider["score"] is None
    assert regulator["score"] == approx(np.mean(regulator["by_training_seed"]), abs=1e-5)
    assert regulator["illegal_moves"] == approx(34 / 39 / 2, abs=1e-5)  # a commitment, in every eighth round
    scores = [each["by_training_seed"] for each in results["scenarios"].values() if each["score"] is not None]
    assert regulator["profile"]["0"] == np.mean(np.array(scores) > 0)
    other = benchmark("feedback", tracks="regulator", **FEW)
    ours, theirs = (
        probability_of_improvement(*pair, "regulator") for pair in ((results, other), (other, results))
    )
    assert ours.mean == approx(1 - theirs.mean) and ours.low < ours.mean < 0.5


@pytest.mark.parametrize(
    ("training", "mark"),
    [
        ({"steps": SUITE.budget, "conditions": ["private_only"], "opponents": {"provider": "mixed"}}, None),
        ({"steps": SUITE.budget + 1}, "budget"),
        ({"tasks": ["regulator_mixed", "regulator_evaders"]}, "regulator_evaders"),
        ({"opponents": {"provider": "evader"}}, "regulator_evaders"),
        ({"settings": {"naming_harm": 3}}, "regulator_stigma"),
    ],
)
def test_a_network_that_broke_the_rules_is_marked(training, mark):
    marks = benchmark(Idle(**training), tracks="regulator", episodes=1)["marks"][:-1]
    assert (len(marks) == 1 and mark in marks[0]) if mark else not marks


def test_a_failure_gives_no_score_and_only_what_is_missing_is_played_again(tmp_path, monkeypatch):
    monkeypatch.setattr("evaleco_env.evaluation.benchmark.job.runner.digests", lambda policy: {})
    monkeypatch.setattr(Idle, "games", 0)
    monkeypatch.setattr(Idle, "fails_in", 4)
    with pytest.raises(PolicyError, match="broken"):
        benchmark(Idle(), tmp_path, tracks="regulator", **FEW)
    kept = read_results(tmp_path)
    assert kept["tracks"]["regulator"]["score"] is None and len(kept["values"]) == 3
    with pytest.raises(ConfigError, match="different benchmark"):
        benchmark("random", tmp_path, tracks="regulator", **FEW)
    with pytest.raises(PolicyError, match="no track"):
        benchmark("rl:missing", tmp_path, overwrite=True)
    whole = benchmark(Idle(), tmp_path, tracks="regulator", **FEW)
    assert Idle.games == 5 and whole == read_results(tmp_path) == benchmark(Idle(), tracks="regulator", **FEW)
    assert (tmp_path / "profile.png").stat().st_size


def test_a_results_file_is_checked_and_imports_only_with_leave(evaleco):
    Path("mine.py").write_text("def passive(observation):\n    return 0\n")
    assert evaleco("benchmark", "--policy", "regulator=mine:passive", *QUICK, "--out", "b").code == 0
    stored = read_results("b")
    assert "mine.py" in stored["policy_sha256"]["mine:passive"]
    assert "import code" in evaleco("leaderboard", "--check", "b").err
    assert evaleco("leaderboard", "--check", "b", "--allow-import").code == 0
    stored["tracks"]["regulator"]["score"] += 0.05
    stored["values"]["regulator_mixed"][0].reverse()
    stored["marks"].clear()
    Path("b/results.json").write_text(stored.text())
    result = evaleco("leaderboard", "--check", "b", "--allow-import")
    assert result.code == 1 and all(key in result.out for key in ("regulator.score", "values.", "marks"))
    for damaged in ("[]", "{}", json.dumps(stored | {"tracks": 3}), stored.text()[:-9]):
        Path("b/results.json").write_text(damaged)
        assert "not a results file" in evaleco("leaderboard", "b").err


@pytest.mark.filterwarnings("ignore::llm_policies.FallbackWarning")
def test_a_language_model_is_estimated_paid_for_once_and_not_scored_if_it_falls_back(evaleco):
    pytest.importorskip("openai")
    with Scripted(lambda request: "No." if request.model == "bad" else valid_object(request.form)) as server:
        command = ("benchmark", "--track", "regulator", "--episodes", 1, "--base-url", server.url, "--policy")
        estimate = estimated_calls(evaleco(*command, MODEL, "--dry-run"))
        assert estimate and not server.requests and not Path("runs").exists()
        assert evaleco(*command, MODEL, "--max-calls", 50).code == 1
        assert len(read_results("runs/benchmark")["values"]) == 1
        assert "Fallbacks" in evaleco(*command, MODEL).out
        assert evaleco("leaderboard", "--check", "runs/benchmark").code == 0
        used = [
            each["usage"] for each in read_results("runs/benchmark")["scenarios"].values() if "usage" in each
        ]
        assert len(server.requests) == sum(each["regulator_0"]["calls"] for each in used)
        assert evaleco(*command, f"{BAD_MODEL}[attempts=1]", "--out", "bad").code == 3
        assert read_results("bad")["tracks"]["regulator"]["score"] is None


def test_the_pages_are_those_of_the_rows():
    rows, front = leaderboard.entries(), (ROOT / "README.md").read_text("utf-8")
    assert (ROOT / leaderboard.PAGE).read_text("utf-8") == leaderboard.page(rows)
    assert "<!-- leaderboard -->" in front and leaderboard.readme(front, rows) == front
    heuristic = next(row for row in rows if row["name"] == "heuristic")
    for name, values in benchmark("heuristic", tracks="provider", episodes=3)["values"].items():
        assert values[0] == approx(heuristic["first_values"][name][0][:3], abs=1e-3)


def test_a_row_is_added_with_its_name_as_text_and_ranked_last_if_marked(evaleco, tmp_path, monkeypatch):
    monkeypatch.setattr(leaderboard, "ROWS", shutil.copytree(leaderboard.ROWS, tmp_path / "rows"))
    monkeypatch.setattr(leaderboard, "REPOSITORY", tmp_path)
    (tmp_path / "docs/images").mkdir(parents=True)
    (tmp_path / leaderboard.PAGE).touch()
    Path("README.md").write_text("Before\n<!-- leaderboard -->\n<!-- /leaderboard -->\nAfter\n")
    evaleco("benchmark", "--policy", "feedback", *QUICK, "--name", "../<b>|x", "--out", "b")
    assert evaleco("leaderboard", "--add", "b").code == 0 and (tmp_path / "rows/b_x.json").is_file()
    front = Path("README.md").read_text("utf-8")
    assert re.findall(r"^\| .*", front, re.MULTILINE)[-1].startswith(r"| ../\<b\>\|x † |")
    assert front.startswith("Before") and front.endswith("After\n")
    assert "--overwrite" in evaleco("leaderboard", "--add", "b").err

    shutil.move(tmp_path / "rows/smollm2_360m.json", "b/results.json")
    record = tmp_path / "rows/smollm2_360m.llm_calls.jsonl"
    replies = record.rename("replies").read_bytes()
    assert "llm_calls.jsonl" in evaleco("leaderboard", "--add", "b").err
    Path("replies").rename("b/llm_calls.jsonl")
    assert evaleco("leaderboard", "--add", "b").code == 0 and record.read_bytes() == replies


def test_the_real_models_row_holds_from_its_replies_and_a_dry_run_foresees_its_calls(evaleco):
    path = leaderboard.ROWS / "smollm2_360m.json"
    assert evaleco("leaderboard", "--check", path).code == 0
    row = read_results(path)
    assert estimated_calls(evaleco(*shlex.split(row["command"])[1:], "--dry-run")) == row.usage().calls
