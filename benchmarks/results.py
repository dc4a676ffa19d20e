"""Trains and searches everything on the results page, and then compares it all.

    python benchmarks/results.py [FOLDER]

Allow an hour or two on 2 cores. Run it again to resume. It trains as `evaleco train` does, but in a pool
of single-threaded processes, which gets more out of each core.
"""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from baselines import search
from evaleco_env import TASKS, Task, compare
from evaleco_env.engine.config.files import read_settings_file
from evaleco_env.statistics import estimate
from training.folder import train_into
from training.job import Training

TRAINING_SEEDS = (0, 1, 2)
HELD_OUT_SEEDS, HEADLINE_SEEDS = 500, 2000
SEARCH_EPISODES = {"incumbent": 50_000}  # and for any other task:
SHORT_SEARCH = 12_000
PHASES = {"constant": 1, "schedule": 4}
STRATEGIES = ("benchmark_chaser", "safety_first", "user_follower", "rd_then_safety")
REWARDS, RUNGS = ("score", "share", "satisfaction"), ("public_only", "private_only")

LEADER = read_settings_file(Path(__file__).parent.parent / "examples/leader.toml", "settings", "steps")
SHORT = {"steps": 300_000, "evaluations": 3, "evaluation_seeds": 20}
PATIENT = SHORT | {"steps": 600_000, "gae_lambda": 0.9}  # where a decision pays many rounds later
HYPERPARAMETERS: dict[str, dict[str, Any]] = {  # by task; any other provider's are LEADER's, cut short
    "incumbent": LEADER,
    "random_world": SHORT | {"steps": 500_000, "ignore": ["score", "benchmark_type", "announcement"]},
    "regulator_repaired": PATIENT | {"paired_with": "constant"},
    "venture_funder": SHORT | {"steps": 600_000},
    "challenger": LEADER | PATIENT,
    "score_trap": LEADER | PATIENT | {"paired_with": "rd_then_safety"},
}
IN_SELF_PLAY = LEADER | PATIENT | {"steps": 1_000_000}


def train(folder: Path, seed: int, **training: Any) -> None:
    train_into(folder / f"seed_{seed}", Training(**training), [seed], lambda *progress: None)


def train_for_task(root: Path, name: str, seed: int) -> None:
    train(root / "ppo" / name, seed, task=name, hyperparameters=HYPERPARAMETERS.get(name, LEADER | SHORT))


def train_for_reward(root: Path, reward: str, rung: str, seed: int) -> None:
    folder = root / "self_play" / reward / rung
    train(folder, seed, seat="provider", conditions=[rung], reward=reward, hyperparameters=IN_SELF_PLAY)


def search_for_task(root: Path, name: str, kind: str) -> None:
    if not (path := root / kind / f"{name}.json").exists():
        search(task=name, phases=PHASES[kind], budget=SEARCH_EPISODES.get(name, SHORT_SEARCH)).save(path)


def compared(out: Path, tasks: Any, policies: list[str], seeds: int = HELD_OUT_SEEDS, **options: Any) -> Any:
    print(results := compare(tasks, policies, seeds=seeds, out=out, overwrite=True, **options))
    return results


def print_reward_contrasts(results: Any) -> None:
    """Differences between rungs and between rewards, over training seeds and paired episodes."""

    def runs(measure: str, reward: str, rung: str) -> np.ndarray:
        return results[rung, reward].values(measure)

    public, private = RUNGS
    for measure in ("gap", "benchmark_gap", "market_satisfaction"):
        for reward in ("heuristic", *REWARDS):
            means = [f"{estimate(runs(measure, reward, rung)):.3f}" for rung in RUNGS]
            change = estimate(runs(measure, reward, private), runs(measure, reward, public))
            print(f"{measure}, {reward}: {' to '.join(means)}, private less public {change:+.3f}")
        for rung in RUNGS:
            change = estimate(runs(measure, "score", rung), runs(measure, "satisfaction", rung))
            print(f"{measure}, {rung}: trained for score less trained for satisfaction {change:+.3f}")


def main(root: Path) -> None:
    trained = [name for name, task in TASKS.items() if not task.held_out]
    jobs = [partial(train_for_reward, root, *each) for each in product(REWARDS, RUNGS, TRAINING_SEEDS)]
    jobs += [partial(train_for_task, root, *each) for each in product(trained, TRAINING_SEEDS)]
    jobs += [partial(search_for_task, root, *each) for each in product(TASKS, PHASES)]
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        for done, future in enumerate([pool.submit(job) for job in jobs], 1):
            future.result()
            print(f"{done} of {len(jobs)} done", flush=True)

    plans = [f"{kind}=schedule:{root}/{kind}/{{task}}.json" for kind in PHASES]
    held_out = [name for name in TASKS if name not in trained]
    # On a held-out task PPO is the network that was trained for the incumbent's.
    for out, names, source in (("tasks", trained, "{task}"), ("held_out", held_out, "incumbent")):
        contenders = [f"PPO=rl:{root}/ppo/{source}", *plans, "heuristic", "random", *STRATEGIES]
        compared(root / out, names, contenders)
    each_seed = [f"PPO seed {seed}=rl:{root}/ppo/incumbent/seed_{seed}" for seed in TRAINING_SEEDS]
    contenders = [*reversed(plans), *each_seed, "rl:pretrained"]
    compared(root / "headline", "incumbent", contenders, HEADLINE_SEEDS)
    regulators = ["nothing=constant", "heuristic", f"PPO=rl:{root}/ppo/regulator_repaired"]
    compared(root / "regulator", "regulator_repaired", regulators, HEADLINE_SEEDS)
    by_reward = [f"{reward}=rl:{root}/self_play/{reward}/{{task}}" for reward in REWARDS]
    rungs = [Task(rung, condition=rung) for rung in RUNGS]
    print_reward_contrasts(compared(root / "rewards", rungs, ["heuristic", *by_reward], population=True))


if __name__ == "__main__":
    os.environ.update(OMP_NUM_THREADS="1", EVALECO_THREADS="1")  # for the workers
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "runs/results"))
