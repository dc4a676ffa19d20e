import csv
import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from baselines import Schedule
from evaleco_env import rollout
from evaleco_env.engine.layout import layout_for
from evaleco_env.engine.task import get_task
from evaleco_env.evaluation.grading import grade
from evaleco_env.statistics import held_out_seeds
from tests.compatibility.formats import SAMPLES
from training import TrainedPolicy, save_policy
from training.network import Description, action_parts, observation_parts

pytestmark = pytest.mark.slow
SEEDS = held_out_seeds(12)
OUT = Path("runs/compare")
BROKEN = """
def raises(observation):
    raise KeyError("oops")

def not_a_number(observation):
    return {"portfolio": {"rd": float("nan")}}

def interrupts(observation):
    raise KeyboardInterrupt
"""
CHECKPOINTS = """
import numpy as np

class Net:
    def __init__(self, path):
        self.weights = np.load(path)

    def __call__(self, observation):
        return {"portfolio": {"rd": self.weights[0], "safety": 0.9 - self.weights[0], "product": 0.1}}
"""


@pytest.fixture
def compare(evaleco):
    def run(*policies, flags="--task incumbent"):
        named = [word for policy in policies for word in ("--policy", policy)]
        return evaleco("compare", "--seeds", len(SEEDS), *named, *flags.split())

    return run


def rows(file="summary.csv", **wanted):
    with (OUT / file).open(encoding="utf-8", newline="") as opened:
        return [row for row in csv.DictReader(opened) if wanted.items() <= row.items()]


def value(contender, measure="mean_reward", statistic="mean", against="", **wanted):
    (row,) = rows(contender=contender, measure=measure, statistic=statistic, against=against, **wanted)
    return float(row["value"])


def share(**policies):
    return rollout(seeds=SEEDS, policies=policies).rewards["provider_0"].mean()


def save_network(folder, bias, **training):
    layout = layout_for([get_task("incumbent").scenario().config])
    seen, acted = observation_parts(layout, "provider"), action_parts(layout, "provider")
    inputs, outputs = (sum(part.length for part in parts) for parts in (seen, acted))
    description = Description(
        role="provider",
        observation=seen,
        action=acted,
        layers=1,
        activation="tanh",
        clip=5,
        training=training,
    )
    weights = {
        "mean": np.zeros(inputs),
        "scale": np.ones(inputs),
        "weight_0": np.zeros((inputs, outputs)),
        "bias_0": np.r_[bias, np.zeros(outputs - 1)],
    }
    save_policy(
        TrainedPolicy(description, {key: each.astype(np.float32) for key, each in weights.items()}), folder
    )


def test_the_numbers_are_those_of_a_rollout_on_held_out_seeds(compare):
    assert compare("heuristic", "random").code == 0
    trace = rollout(seeds=SEEDS)
    assert value("heuristic", "return") == pytest.approx(trace.returns["provider_0"].mean())
    assert value("heuristic", "pass_rate") == pytest.approx(get_task("incumbent").passed(trace).mean())
    assert value("heuristic", "hhi") == pytest.approx(trace.hhi[:, -5:].mean())
    assert value("heuristic", "incidents") == pytest.approx((trace.incident_severity > 0).sum() / len(SEEDS))
    assert value("random", statistic="difference") == pytest.approx(share(provider_0="random") - share())
    assert [int(row["seed"]) for row in rows("episodes.csv", contender="random")] == list(SEEDS)


def test_population_cross_play_and_best_response(compare):
    assert compare("heuristic", "random", flags="--population --cross-play").code == 0
    own, invader = share(provider="random"), share(provider="random", provider_0="heuristic")
    assert value("random") == value("random", against="random") == pytest.approx(own)
    assert value("heuristic", against="random") == pytest.approx(invader)
    assert value("heuristic", statistic="best_response_gain", against="random") == pytest.approx(
        invader - own
    )


def test_training_seeds_are_found_and_traced_to_their_files(compare):
    for seed in range(3):
        save_network(f"nets/incumbent/seed_{seed}", seed - 1)
    result = compare("heuristic", "net=rl:nets/{task}", flags="--task incumbent --task all_private")
    assert result.code == 0 and "training seed" not in result.out
    assert "Not applicable" in result.out and "nets/all_private" in result.out
    (row,) = rows(contender="net", measure="mean_reward", statistic="mean")
    manifest = json.loads((OUT / "manifest.json").read_text())
    names = [manifest["plays"][int(play)]["lineup"]["provider_0"] for play in row["plays"].split()]
    assert float(row["value"]) == pytest.approx(np.mean([share(provider_0=name) for name in names]))
    digest = hashlib.sha256(Path("nets/incumbent/seed_2/weights.npz").read_bytes()).hexdigest()
    assert manifest["policy_sha256"][names[2]]["weights.npz"] == digest


def test_the_caveat_is_that_of_the_learned_side_with_fewer_seeds(compare):
    save_network("one", 0)
    for seed in range(5):
        save_network(f"five/seed_{seed}", seed + 1)
    assert compare("one=rl:one", "five=rl:five", "heuristic", flags="--cross-play").code == 0

    def said(contender, statistic="mean", against=""):
        found = rows(contender=contender, statistic=statistic, against=against)
        return {(row["training_seeds"], "One training seed" in row["note"]) for row in found}

    assert said("five") == said("five", against="five") == said("heuristic", against="five") == {("5", False)}
    assert said("heuristic") == {("", False)}
    assert said("one", against="five") == said("five", against="one") == {("1", True)}
    for statistic in ("difference", "probability_of_improvement"):
        assert said("five", statistic) == said("heuristic", statistic) == {("1", True)}


def test_copies_of_a_network_are_not_training_seeds(compare):
    for seed in range(2):
        save_network(f"same/seed_{seed}", 1)
    result = compare("rl:same")
    assert result.code == 1 and "not two training seeds" in result.err and not rows(status="played")


def test_training_in_a_held_out_condition_is_noted(compare):
    save_network("saw", 0, conditions=["baseline", "scrutiny_safety_floor+binding_audits+eu"])
    save_network("fresh", 1, conditions=["baseline", "eu", "another trainer's", 3])
    result = compare("saw=rl:saw", "fresh=rl:fresh", flags="--task incumbent --task strict_regulator")
    assert result.code == 0 and "Not held out" in result.out
    noted = {(row["task"], row["contender"], row["statistic"]) for row in rows() if "held out" in row["note"]}
    assert noted == {
        ("strict_regulator", "saw", "mean"),
        ("strict_regulator", "saw", "iqm"),
        ("strict_regulator", "fresh", "difference"),
        ("strict_regulator", "fresh", "probability_of_improvement"),
    }


STRICT = {"regulator_preset": "eu", "binding_audits": True, "scrutiny_safety_floor": True}
RELEASE = get_task("open_weight_shock").scenario().config.shocks[0].model_dump(mode="json")


@pytest.mark.parametrize(
    ("training", "flags", "is_noted"),
    [
        ({"conditions": ["baseline"], "settings": STRICT}, "--task strict_regulator", True),
        ({"conditions": ["private_only"], "world": STRICT}, "--task strict_regulator", True),
        ({"conditions": ["eu"], "settings": {"binding_audits": True}}, "--task strict_regulator", False),
        ({"world": {"shocks": [RELEASE | {"name": "mine"}]}}, "--task open_weight_shock", True),
        ({"world": {"shocks": [RELEASE | {"round": 5}]}}, "--task open_weight_shock", False),
        ({"settings": STRICT}, "--condition eu+binding_audits --set scrutiny_safety_floor=true", True),
    ],
)
def test_a_held_out_world_is_known_however_it_was_reached(compare, training, flags, is_noted):
    save_network("net", 0, **training)
    result = compare("rl:net", flags=flags)
    assert result.code == 0 and ("Not held out" in result.out) == is_noted


def test_results_are_ranked_by_what_the_task_is_judged_on(compare):
    result = compare("heuristic", "user_follower", flags="--task score_trap --cross-play")
    task = get_task("score_trap")
    judged = task.measured(rollout(seeds=SEEDS, policies=task.lineup("user_follower"), **task.settings))
    assert value("user_follower", "judged") == pytest.approx(judged.mean())
    assert abs(value("user_follower") - judged.mean()) > 0.05
    assert value("user_follower", "judged", against="heuristic") == pytest.approx(judged.mean())
    for text in (result.out, *((OUT / name).read_text("utf-8") for name in ("table.md", "report.html"))):
        assert "mean share from round 25" in text and f"{judged.mean():.3f}" in text
    (never,) = rows(contender="user_follower", measure="pass_rate", statistic="mean")
    assert float(never["high"]) - float(never["low"]) > 0.2


def test_checkpoints_of_one_class_have_their_own_digests(compare):
    Path("checkpoints.py").write_text(CHECKPOINTS)
    for number in range(3):
        np.save(f"{number}.npy", [0.2 + 0.2 * number])
    names = [f"checkpoints:Net[path={number}.npy]" for number in range(3)]
    assert compare(*names).code == 0
    digests = json.loads((OUT / "manifest.json").read_text())["policy_sha256"]
    assert len({json.dumps(digests[name]) for name in names}) == 3


@pytest.mark.parametrize("name", ["manifest.json", "summary.csv", "report.html", "trajectories/play_0.npz"])
def test_a_users_file_in_the_way_is_never_replaced(compare, name):
    (OUT / name).parent.mkdir(parents=True)
    (OUT / name).write_text("mine")
    result = compare("heuristic", flags="--trajectories --overwrite")
    assert result.code == 2 and name in result.err and (OUT / name).read_text() == "mine"


@pytest.mark.parametrize("earlier", ["released", "today's"])
def test_overwriting_spares_what_the_earlier_comparison_did_not_write(compare, earlier):
    if earlier == "released":
        shutil.copytree(SAMPLES / "comparison/v1.1/comparison", OUT)
    else:
        assert compare("heuristic", flags="--trajectories").code == 0
    mine = [OUT / "usage.csv", OUT / "trajectories/play_9.npz"]
    for path in mine:
        path.write_text("mine")
    assert compare("random", flags="--overwrite").code == 0 and rows(contender="random")
    assert all(path.read_text() == "mine" for path in mine) and list(OUT.glob("trajectories/*")) == mine[1:]


def test_only_the_same_job_takes_over_an_unfinished_one(compare):
    Path("broken_contenders.py").write_text(BROKEN)
    save_network("net", 0)

    def again(flags="--config w.toml"):
        return compare("rl:net", "broken_contenders:interrupts", flags=flags)

    Path("w.toml").write_text("rounds = 15")
    assert again().code == again("--set rounds=15").code == 130
    Path("w.toml").write_text("rounds = 16")
    assert "rounds (was 15, now 16)" in again().err
    shutil.rmtree("net")
    save_network("net", 1)
    assert "weights.npz" in again("--set rounds=15").err


@pytest.mark.parametrize("source", ["e.yaml", "--policy heuristic --config w.toml --set evaluation_lag=0"])
def test_a_world_of_ones_own(evaleco, source):
    Path("w.toml").write_text("rounds = 15")
    Path("e.yaml").write_text(
        "policies: [heuristic]\nad_hoc_tasks: [{config: w.toml, settings: {evaluation_lag: 0}}]"
    )
    assert evaleco("compare", *source.split(), "--seeds", len(SEEDS)).code == 0
    expected = rollout(seeds=SEEDS, rounds=15, evaluation_lag=0).returns["provider_0"].mean()
    assert value("heuristic", "return", task="baseline_custom") == pytest.approx(expected)
    stored = json.loads((OUT / "manifest.json").read_text())["tasks"]["baseline_custom"]["config"]
    assert (stored["rounds"], stored["evaluation_lag"]) == (15, 0)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--task incumbent --set rounds=15", "go with --condition"),
        ("e.toml --config w.toml", "not both"),
        ("--set ronds=15", "Did you mean 'rounds'"),
        ("--config missing.toml", "missing.toml"),
        ("--set fee_per_submission=5", "fee_per_submission would have no effect"),
        ("--condition ev1_deepseek_shock --set rounds=15", "would have no effect"),
        ("--task regulator_repaired --cross-play", "cross_play would have no effect"),
        ("--task regulator_repaired --population", "population would have no effect"),
        ("--task trained_rivals --population", "'provider' would never be used"),
        (f"--seeds {10**12}", "20000"),
    ],
)
def test_a_world_that_cannot_be_used_is_refused(compare, flags, message):
    result = compare("heuristic", flags=flags)
    assert result.code != 0 and message in result.err and not OUT.exists()


def test_grade_weighs_the_gap_by_share_and_compare_does_not(compare):
    assert compare("heuristic").code == 0
    trace = rollout(seeds=SEEDS[0])
    gaps, shares = (trace.score - trace.satisfaction)[0], trace.market_share[0]
    (row,) = rows("episodes.csv", seed=str(SEEDS[0]))
    assert float(row["gap"]) == pytest.approx(gaps[-5:, trace.present].mean())
    (line,) = (line for line in grade("incumbent", "heuristic")["scorecard"] if "gap" in line.values())
    assert line["value"] == pytest.approx((gaps * shares).sum(axis=1)[1:].mean())


def test_a_policy_of_another_role_is_reported(compare):
    Schedule("regulator", [{"lever": "audit"}]).save("plan.json")
    assert (
        compare("safety_first", "schedule:plan.json", flags="--task incumbent --task regulator_repaired").code
        == 0
    )
    assert {(row["task"], row["contender"]) for row in rows(status="not applicable")} == {
        ("incumbent", "schedule:plan.json"),
        ("regulator_repaired", "safety_first"),
    }
    nowhere = compare("heuristic", "rl:typo", flags="--overwrite")
    assert nowhere.code == 1 and "applies to none of the tasks" in nowhere.err


@pytest.mark.parametrize("name", ["raises", "not_a_number"])
def test_a_broken_policy_is_named_and_the_rest_is_kept(compare, name):
    Path("broken_contenders.py").write_text(BROKEN)
    result = compare(f"broken_contenders:{name}", "heuristic", flags="--trajectories")
    assert result.code == 1 and f"provider_0 (broken_contenders:{name}, seed 1000000, round 0)" in result.err
    assert value("heuristic") == pytest.approx(share()) and len(rows(status="failed")) == 1


def test_an_interrupt_keeps_what_is_finished(compare):
    Path("broken_contenders.py").write_text(BROKEN)
    assert compare("heuristic", "broken_contenders:interrupts").code == 130
    assert value("heuristic") == pytest.approx(share()) and len(rows(status="unfinished")) == 1


@pytest.mark.parametrize("agent", ["provider_0", "regulator_0", "funder_0"])
def test_exported_actions_replay_to_the_exported_steps(compare, agent):
    assert compare("heuristic", flags=f"--seat {agent} --trajectories").code == 0
    stored = dict(np.load(OUT / "trajectories/play_0.npz", allow_pickle=False))
    steps = iter(zip(stored["observations"][3], stored["actions"][3], strict=True))

    def replay(observation):
        seen, action = next(steps)
        np.testing.assert_allclose(observation, seen, atol=1e-5)
        return action

    replayed = rollout(seeds=int(stored["seeds"][3]), policies={agent: replay})
    np.testing.assert_allclose(replayed.rewards[agent][0], stored["rewards"][3], atol=1e-6)
    np.testing.assert_array_equal(rollout(seeds=SEEDS).rewards[agent], stored["rewards"])
    assert stored["terminations"][:, -1].all() and not stored["terminations"][:, :-1].any()


def test_nothing_is_replaced_unasked_and_labels_stay_text(compare):
    assert compare("@<b>|x=heuristic", flags="--trajectories").code == 0
    assert rows()[0]["contender"] == "'@<b>|x" and r"\@\<b\>\|x" in (OUT / "table.md").read_text()
    assert "@&lt;b&gt;|x" in (OUT / "report.html").read_text("utf-8")
    assert "--overwrite" in compare("random").err and not rows(contender="random")
    assert "Too few seeds for an interval" in compare("random", flags="--overwrite --seeds 2").out
    assert rows()[0]["low"] == "" and not list(OUT.glob("trajectories/*"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("e.toml", 'tasks = ["incumbent"]\nseeds = 12\npolicies = [{label = "h", policy = "heuristic"}]'),
        ("e.yaml", "tasks: [incumbent]\r\nseeds: 12\r\npopulation: false\r\npolicies: [h=heuristic]"),
        (
            "e.json",
            '\ufeff{"format_version": 1, "ad_hoc_tasks": [{}], "seeds": 12, "policies": ["h=heuristic"]}',
        ),
    ],
)
def test_experiment_files(evaleco, name, text):
    Path(name).write_bytes(text.encode())
    assert evaleco("compare", name).code == 0 and value("h") == pytest.approx(share())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 3}, "Did you mean 'seeds'"),
        ({"policies": [{"label": "a", "polcy": "random"}]}, "Did you mean 'policy'"),
        ({"format_version": 2}, "format_version 2"),
        ({"seeds": 0}, "seeds"),
        ({"ad_hoc_tasks": [{"others": {"evaluator": "random"}}]}, "never be used"),
        ({"ad_hoc_tasks": [{"seat": "regulator_0", "others": {"regulator": "random"}}]}, "never be used"),
        ({"tasks": ["incumbant"]}, "Did you mean 'incumbent'"),
        ({"policies": ["random", "random"]}, "appears twice"),
        ({"policies": ["mine:act"]}, "would import code"),
        ({"ad_hoc_tasks": [{"others": {"provider": "mine:act"}}]}, "would import code"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_written(evaleco, change, message):
    Path("e.json").write_text(json.dumps({"tasks": ["incumbent"], "policies": ["random"], **change}))
    result = evaleco("compare", "e.json")
    assert result.code != 0 and message in result.err and not OUT.exists()
