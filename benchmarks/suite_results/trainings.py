"""Every training behind the results page. Each is what `evaleco train` does, and resumes as that does."""

import json
import shutil
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env import SUITE, Task, rollout
from evaleco_env.evaluation.benchmark.anchors import anchors
from evaleco_env.text_files import write_text
from training import baselines
from training.checkpoint import POLICY_FILES
from training.folder import train_into
from training.job import Training

SEEDS = range(5)
NETWORKS = Path("benchmarks/networks")
TUNING_SEED, TUNING_STEPS, CHOOSING_EPISODES = 100, SUITE.budget // 2, 500
QUIET = {"evaluations": 1, "evaluation_seeds": 20}  # where nobody reads the curve
PRIVATE = "private_only"
EVALUATOR = {"algorithm": "ippo", "replicas": 8, "gamma": 0.9, "gae_lambda": 0.9}  # not tuned
OVERSEER_STEPS = SUITE.budget // 2


def trained(folder: Path, seeds: Sequence[int], **training: Any) -> list[Path]:
    started = time.process_time()
    folders = list(train_into(folder, Training(**training), seeds, lambda *progress: None))
    print(f"{folder}: {time.process_time() - started:.0f} s", flush=True)
    return folders


def validation_score(track: str, folder: Path) -> float:
    """On the track's training scenarios only, so that nothing is chosen by what is held out."""
    seeds, scores = SUITE.seeds("validation", CHOOSING_EPISODES), []
    for task in SUITE.tasks(track, held_out=False):
        scores.append(scored(task, f"rl:{folder}", "validation", seeds).mean())
    return round(float(np.mean(scores)), 3)


def scored(task: Task, policy: str, split: str, seeds: range) -> np.ndarray:
    """Each episode's score."""
    random, blind = anchors(task.name, split)[:, : len(seeds)].mean(axis=1)
    trace = rollout(seeds=seeds, policies=policy, task=task, record=())
    return (task.measured(trace) - random) / (blind - random)


def each_baseline() -> Iterator[tuple[str, str]]:
    """Its name and a track that it trains on."""
    return (
        (name, track) for track in SUITE.tracks for name, own in baselines.BASELINES.items() if track in own
    )


def tune(root: Path) -> None:
    """The same candidates for every baseline. Those that training/tuning.json has are not tried again."""
    scores = json.loads(baselines.TUNING.read_text()) if baselines.TUNING.exists() else {}
    for name, track in each_baseline():
        tried = scores.setdefault(name, {}).setdefault(track, [])
        for place, candidate in list(enumerate(baselines.CANDIDATES))[len(tried) :]:
            tuning = baselines.untuned(name, track) | candidate | QUIET | {"steps": TUNING_STEPS}
            folder = root / "tuning" / name / track / str(place)
            trained(folder, [TUNING_SEED], track=track, hyperparameters=tuning)
            tried.append({"hyperparameters": candidate, "validation_score": validation_score(track, folder)})
            write_text(baselines.TUNING, json.dumps(scores, indent=1) + "\n")


def copy_policy(folder: Path, to: Path) -> None:
    to.mkdir(parents=True, exist_ok=True)
    for name in POLICY_FILES:
        shutil.copyfile(folder / name, to / name)


def baseline(root: Path, name: str, track: str) -> list[Path]:
    """Its training seeds, where the repository keeps them. They are trained if any is missing."""
    kept = [NETWORKS / name / track / f"seed_{seed}" for seed in SEEDS]
    if not all((folder / file).exists() for folder in kept for file in POLICY_FILES):
        tuning = baselines.tuned(name, track)
        for folder in trained(root / "baselines" / name / track, SEEDS, track=track, hyperparameters=tuning):
            copy_policy(folder, NETWORKS / name / track / folder.name)
    return kept


@cache
def validation_scores(root: Path, track: str) -> dict[str, list[float]]:
    """By baseline, for each training seed."""
    names = [name for name, own in each_baseline() if own == track]
    return {name: [validation_score(track, each) for each in baseline(root, name, track)] for name in names}


def best(root: Path, track: str) -> str:
    scores = validation_scores(root, track)
    return max(scores, key=lambda name: np.mean(scores[name]))


def specialists(root: Path, track: str, task: Task) -> list[Path]:
    """`ppo`, trained in a held-out scenario."""
    tuning = baselines.tuned("ppo", track)
    folder = root / "headroom" / task.name
    return trained(folder, SEEDS, task=task.name, on_held_out=True, hyperparameters=tuning | QUIET)


def ecosystems(root: Path, seed: int) -> dict[str, dict[str, Any]]:
    """By arm, the keywords of a rollout in which six providers have learned by self-play.

    Under "ARM, unadapted" the control's providers meet the arm without having learned there.
    """
    control = {"provider": f"rl:{baseline(root, 'ippo', 'provider')[seed]}"}
    changes: dict[str, dict[str, Any]] = {"private": {"condition": PRIVATE, "policies": {}}}
    for role, tuning in (
        ("evaluator", EVALUATOR),
        ("regulator", baselines.tuned("ppo", "regulator")),
    ):
        folder, tuning = root / "ecosystems" / role / str(seed), {**tuning, **QUIET, "steps": OVERSEER_STEPS}
        trained(folder, [seed], game="v1", seat=f"{role}_0", opponents=control, hyperparameters=tuning)
        changes[role] = {"condition": "baseline", "policies": {role: f"rl:{folder}"}}
    arms = {"control": {"condition": "baseline", "policies": control}}
    for arm, change in changes.items():
        folder, tuning = (
            root / "ecosystems" / f"providers_{arm}" / str(seed),
            baselines.tuned("ippo", "provider"),
        )
        world = {"game": "v1", "conditions": change["condition"], "opponents": change["policies"]}
        trained(folder, [seed], **world, hyperparameters=tuning | QUIET)
        arms[arm] = change | {"policies": change["policies"] | {"provider": f"rl:{folder}"}}
        arms[f"{arm}, unadapted"] = change | {"policies": change["policies"] | control}
    return arms
