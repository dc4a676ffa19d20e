"""What the trained networks do on test seeds. Samples are [training seed, episode]."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env import MEASURES, SUITE, Task, benchmark, rollout
from evaleco_env.evaluation.benchmark.results import RESULTS, Results, is_finished, read_results
from evaleco_env.storage import digests_of
from evaleco_env.text_files import write_text
from training.baselines import BASELINES

from . import trainings

SHIPPED = Path("training/pretrained_v1")
STRATEGIES = ("heuristic", "feedback", "selfish", "careful", "benchmark_chaser", "user_follower", "blind")
OUTCOMES = ("episode_gap", "welfare")


def ship(root: Path) -> dict[str, tuple[str, int]]:
    """`rl:pretrained` is the best training seed of the best baseline, both by validation. Says which."""
    chosen = {}
    for role in ("provider", "regulator"):
        name = trainings.best(root, role)
        seed = int(np.argmax(trainings.validation_scores(root, role)[name]))
        trainings.copy_policy(trainings.baseline(root, name, role)[seed], SHIPPED / role)
        chosen[role] = name, seed
    return chosen


def rows(root: Path) -> dict[str, Results]:
    """The leaderboard's."""
    policies: dict[str, Any] = {name: {} for name in BASELINES}
    for name, track in trainings.each_baseline():
        policies[name][track] = f"rl:{trainings.baseline(root, name, track)[0].parent.as_posix()}"
    policies |= {name: name for name in ("rl:pretrained", *STRATEGIES)}
    return {name: _row(root / "rows" / name.replace(":", "_"), name, each) for name, each in policies.items()}


def _row(out: Path, name: str, policy: Any) -> Results:
    """It is played again unless it is finished, and of the networks as they are now."""
    earlier = read_results(out) if (out / RESULTS).exists() else None
    if earlier and is_finished(earlier) and earlier["policy_sha256"] == digests_of(earlier["policy_sha256"]):
        return earlier
    return benchmark(policy, out, name=name, overwrite=True)


def played(root: Path, seeds: range, measures: tuple[str, ...], **world: Any) -> np.ndarray:
    """[measure, episode]; a provider's figure is the first one's. It is kept by its policies' digests."""
    names = [each for each in world["policies"].values() if isinstance(each, str)]
    key = json.dumps([seeds[0], len(seeds), measures, world, digests_of(names)], default=vars)
    path = root / "played" / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
    if not path.exists():
        reads = {quantity for name in measures for quantity in MEASURES[name].reads}
        trace = rollout(seeds=seeds, game="v1", record=reads, **world)
        values = [MEASURES[name](trace).reshape(len(seeds), -1)[:, 0].tolist() for name in measures]
        path.parent.mkdir(exist_ok=True)
        write_text(path, json.dumps(values))
    return np.array(json.loads(path.read_text()))


def headroom(root: Path, track: str, task: Task) -> np.ndarray:
    """The scores of the networks that were trained in a held-out scenario."""
    folders = trainings.specialists(root, track, task)
    return np.array([trainings.scored(task, f"rl:{each}", "test", SUITE.seeds("test")) for each in folders])


def ecosystems(root: Path) -> Mapping[str, np.ndarray]:
    """By arm, [outcome, training seed, episode]."""
    arms = [trainings.ecosystems(root, seed) for seed in trainings.SEEDS]
    return {
        name: np.stack([played(root, SUITE.seeds("test"), OUTCOMES, **each[name]) for each in arms], axis=1)
        for name in arms[0]
    }
