"""How an episode's time and memory grow at ten times the worlds, the rounds and the providers.

    python benchmarks/scaling.py

It plays the vector environment. The roster of 60 providers compiles on its first use.
"""

import sys
from typing import Any, NamedTuple

from contenders import median_rates, peak_bytes, vector_env, vector_episodes

from evaleco_env import make_config

FACTOR = 10
WORLDS = 1024
ALLOWANCE = 1.25  # for the noise of timings
DEFAULT = make_config()


class Job(NamedTuple):
    """With the growth in time and in memory that it needs."""

    worlds: int
    config: dict[str, Any]
    time: float
    memory: float

    @property
    def steps(self) -> int:
        return self.worlds * (self.config.get("rounds", DEFAULT.rounds) - 1)


def more_providers() -> dict[str, Any]:
    names = [provider.name for provider in DEFAULT.providers]
    return {"providers": {f"{name} {copy}": {"like": name} for copy in range(1, FACTOR) for name in names}}


JOBS = {
    "default": Job(WORLDS, {}, 1, 1),
    "worlds": Job(WORLDS * FACTOR, {}, FACTOR, FACTOR),
    "rounds": Job(WORLDS, {"rounds": DEFAULT.rounds * FACTOR}, FACTOR, 1),
    "providers": Job(WORLDS, more_providers(), FACTOR, FACTOR),
}


def main() -> int:
    rates = median_rates(
        {name: vector_episodes(vector_env(job.worlds, config=job.config)) for name, job in JOBS.items()}
    )
    seconds = {name: job.steps / rates[name] for name, job in JOBS.items()}
    megabytes = {name: peak_bytes(job.worlds, config=job.config) / 1e6 for name, job in JOBS.items()}
    print(f"{'':10}{'seconds':>9}{'growth':>8}{'needed':>8}{'MB':>9}{'growth':>8}{'needed':>8}")
    missed = False
    for name, job in JOBS.items():
        time, memory = seconds[name] / seconds["default"], megabytes[name] / megabytes["default"]
        is_missed = time > job.time * ALLOWANCE or memory > job.memory * ALLOWANCE
        print(
            f"{name:10}{seconds[name]:9.2f}{time:8.1f}{job.time:8}"
            f"{megabytes[name]:9.0f}{memory:8.1f}{job.memory:8}{'  MISSED' * is_missed}"
        )
        missed |= is_missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
