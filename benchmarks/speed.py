"""Speed as ratios to yardsticks that are measured in the same run, and memory per world.

    python benchmarks/speed.py [--jaxmarl PYTHON]

MPE2 and JaxMARL play other games, so they are yardsticks and not rivals. Actions are drawn beforehand;
resets, observations and infos are included.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from contenders import Play, median_rates, parallel_episodes, peak_bytes, vector_env, vector_episodes
from mpe2 import simple_spread_v4
from ppo import ppo_rollouts

from evaleco_env import ecosystem_v0

AGENTS, WORLDS = 13, 1024
MPE2, JAXMARL, FREE_PPO = "MPE2, 3 agents", f"JaxMARL, {AGENTS} agents", "PPO on a free environment"
PARALLEL, VECTOR, PPO = "ParallelEnv", "Vector environment", "PPO on evaleco"
TARGETS = {  # a contender and its yardstick: the floor and the aim of their ratio
    (PARALLEL, MPE2): (8, 15),
    (VECTOR, MPE2): (30, 100),
    (VECTOR, JAXMARL): (1.5, 5),
    (PPO, FREE_PPO): (0.65, 0.9),
}
MOST_KB_PER_WORLD, AIMED_KB_PER_WORLD = 50, 20


@contextmanager
def jaxmarl_episodes(python: str) -> Iterator[Play]:
    command = [python, str(Path(__file__).with_name("jaxmarl_yardstick.py")), str(AGENTS), str(WORLDS)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def play() -> int:
            assert process.stdin and process.stdout
            print(file=process.stdin, flush=True)
            for line in process.stdout:
                if line.strip().isdecimal():  # JaxMARL prints notices of its own
                    return int(line)
            sys.exit(f"JaxMARL does not run under {python}.")

        yield play


def measure(jaxmarl_python: str | None) -> dict[str, float]:
    contenders = {
        MPE2: parallel_episodes(simple_spread_v4.parallel_env(N=3)),
        PARALLEL: parallel_episodes(ecosystem_v0.parallel_env()),
        VECTOR: vector_episodes(vector_env(WORLDS)),
        FREE_PPO: ppo_rollouts(is_free=True),
        PPO: ppo_rollouts(is_free=False),
    }
    with ExitStack() as stack:
        if jaxmarl_python:
            contenders[JAXMARL] = stack.enter_context(jaxmarl_episodes(jaxmarl_python))
        return median_rates(contenders)


def report(name: str, value: float, floor: float, aim: float, is_missed: bool) -> bool:
    print(f"{name:46}{value:8.3g}{floor:7}{aim:7}{'  MISSED' * is_missed}")
    return is_missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jaxmarl", metavar="PYTHON", help="an interpreter that has JaxMARL installed")
    rates = measure(parser.parse_args().jaxmarl)
    for name, rate in rates.items():
        print(f"{name:30}{rate:10,.0f} steps/s")

    print(f"\n{'':46}{'measured':>8}{'floor':>7}{'aim':>7}")
    missed = False
    for (name, yardstick), (floor, aim) in TARGETS.items():
        if yardstick in rates:
            ratio = rates[name] / rates[yardstick]
            missed |= report(f"{name} ÷ {yardstick}", ratio, floor, aim, ratio < floor)
        else:
            print(f"{name} ÷ {yardstick}: not measured without --jaxmarl")
    size = peak_bytes(WORLDS) / WORLDS / 1000
    missed |= report("KB per world", size, MOST_KB_PER_WORLD, AIMED_KB_PER_WORLD, size > MOST_KB_PER_WORLD)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
