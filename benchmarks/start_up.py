"""The CPU seconds of compiling in a newcomer's first hour, and the seconds to a first step after that.

    python benchmarks/start_up.py

The first hour is the README's first steps, each in a process of its own. Compiling is what they take with an
empty cache, less what they take again. The first release does them too, within this run.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from contenders import FIRST_RELEASE, first_release

TODAY = Path(__file__).parents[1]
MOST_OF_FIRST_RELEASE = 0.5
MOST_SECONDS_LATER = 2.0
LATER_STARTS = 5

PARALLEL_ENV = """
from evaleco_env import Players, ecosystem_{game} as ecosystem
env = ecosystem.parallel_env()
players, (observations, _) = Players(env, {{"provider_0": "random"}}), env.reset(seed=0)
while env.agents:
    observations, *_ = env.step(players.act(observations))
"""
FIRST_STEP = """
import gymnasium
env = gymnasium.make("evaleco_env:EvalEco/Provider-{game}")
env.reset(seed=0)
env.step(env.action_space.sample())
"""
FIVE_PROVIDERS = '[providers."Spark AI"]\nremove = true\n'
COMPARED = {"v0": "--task incumbent --policy rl:pretrained", "v1": "--game v1 --policy random"}

Steps = list[list[str]]


def stages(game: str) -> dict[str, Steps]:
    run = "-m evaleco_env run" + " --game v1" * (game == "v1")
    scripts = [["-c", each.format(game=game)] for each in (PARALLEL_ENV, FIRST_STEP)]
    compare = f"-m evaleco_env compare --policy heuristic {COMPARED[game]}"
    return {
        "first hour": [f"{run} --seed 42".split(), *scripts, compare.split()],
        "another size": [f"{run} --config five.toml".split()],
    }


def take(steps: Steps, cache: str, source: Path = TODAY) -> tuple[float, int]:
    """Their CPU seconds, and how many notices they gave."""
    variables = {**os.environ, "NUMBA_CACHE_DIR": cache, "PYTHONPATH": str(source)}
    start, notices = sum(os.times()[2:4]), 0
    with TemporaryDirectory() as folder:
        Path(folder, "five.toml").write_text(FIVE_PROVIDERS)
        for step in steps:
            command = [sys.executable, *step]
            done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
            if done.returncode:
                sys.exit(done.stderr)
            notices += done.stderr.count("compiling the engine")
    return sum(os.times()[2:4]) - start, notices


def seconds_to_first_step(cache: str, game: str = "v0", source: str | Path = TODAY) -> float:
    start = time.perf_counter()
    take([["-c", FIRST_STEP.format(game=game)]], cache, Path(source))
    return time.perf_counter() - start


def report_compiling(game: str, cache: str, source: Path = TODAY) -> float:
    """Returns the first hour's seconds."""
    seconds = {}
    for stage, steps in stages(game).items():
        (first, notices), (again, _) = take(steps, cache, source), take(steps, cache, source)
        seconds[stage] = first - again
        label = f"{game}, {'today' if source == TODAY else FIRST_RELEASE}, {stage}"
        print(f"{label:36}{first - again:6.1f} s   notices: {notices}", flush=True)
    return seconds["first hour"]


def report(name: str, value: float, limit: float) -> bool:
    print(f"{name:36}{value:6.2f}     limit {limit:g}{'  MISSED' * (value > limit)}")
    return value > limit


def main() -> int:
    with TemporaryDirectory() as cache, first_release() as release:
        report_compiling("v1", f"{cache}/v1")
        today = report_compiling("v0", f"{cache}/v0")
        later = statistics.median(seconds_to_first_step(f"{cache}/v0") for _ in range(LATER_STARTS))
        is_missed = report("later starts, seconds", later, MOST_SECONDS_LATER)
        if release:
            share = today / report_compiling("v0", f"{cache}/release", release)
            is_missed |= report(f"v0's first hour over {FIRST_RELEASE}'s", share, MOST_OF_FIRST_RELEASE)
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main())
