"""Seconds from starting Python to the first step, with an empty cache and then with a full one.

python benchmarks/start_up.py
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

LIMITS = {"first use": 60.0, "later starts": 2.0}
LATER_STARTS = 5

# The single-seat environment needs the heuristics too, so it compiles and loads the most.
FIRST_STEP = """
import gymnasium
env = gymnasium.make("evaleco_env:EvalEco/Provider-{game}")
env.reset(seed=0)
env.step(env.action_space.sample())
"""


def seconds_to_first_step(cache: str, game: str = "v0", source: str | None = None) -> float:
    """With evaleco as installed, or as it is in the folder `source`."""
    start, command = time.perf_counter(), [sys.executable, "-c", FIRST_STEP.format(game=game)]
    subprocess.run(command, env={**os.environ, "NUMBA_CACHE_DIR": cache}, cwd=source, check=True)
    return time.perf_counter() - start


def main() -> int:
    with tempfile.TemporaryDirectory() as cache:
        first = seconds_to_first_step(cache)
        later = statistics.median(seconds_to_first_step(cache) for _ in range(LATER_STARTS))
    results = list(zip(LIMITS.items(), (first, later), strict=True))
    for (name, limit), seconds in results:
        print(f"{name:14}{seconds:6.2f} s   limit {limit:g} s{'  MISSED' * (seconds > limit)}")
    return int(any(seconds > limit for (_, limit), seconds in results))


if __name__ == "__main__":
    sys.exit(main())
