"""Both games' speed as ratios to yardsticks that are measured in the same run, and their memory per world.

    python benchmarks/speed.py [--jaxmarl PYTHON]

MPE2 and JaxMARL play other games, so they are yardsticks and not rivals. Actions are drawn beforehand;
resets, observations and infos are included.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import contenders
from contenders import Play
from mpe2 import simple_spread_v4
from ppo import ppo_rollouts
from start_up import seconds_to_first_step

from evaleco_env import ecosystem_v0, ecosystem_v1

AGENTS, WORLDS = 13, 1024
MPE2, STEPPED, SCANNED = "MPE2, 3 agents", "JaxMARL from Python", "JaxMARL in lax.scan"
TARGETS = {  # a contender and its yardstick: the floor and the aim of their ratio
    ("v0 ParallelEnv", MPE2): (8, 15),
    ("v0 vector", MPE2): (30, 100),
    ("v0 vector", STEPPED): (1.5, 5),
    ("v0 PPO", "v0 PPO, free"): (0.65, 0.9),
    ("v1 ParallelEnv", MPE2): (12, 25),
    ("v1 vector", MPE2): (80, 200),
    ("v1 batched", SCANNED): (3, 8),
    ("v1 PPO", "v1 PPO, free"): (0.8, 0.9),
    ("v1 PPO on one thread", "v1 PPO on one, free"): (0.8, 0.9),
}
KB_PER_WORLD = {"v0": (50, 20), "v1": (12, 6)}  # the limit and the aim, like the next
COMPILE_RATIO = (0.5, 0.25)
GROWTH = {"worlds": (6.25, 5), "providers": (6.25, 5), "rounds": (1.25, 1)}


@contextmanager
def jaxmarl_episodes(python: str) -> Iterator[Callable[[str], int]]:
    command = [python, str(Path(__file__).with_name("jaxmarl_yardstick.py")), str(AGENTS), str(WORLDS)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def play(way: str) -> int:
            assert process.stdin and process.stdout
            print(way, file=process.stdin, flush=True)
            for line in process.stdout:
                if line.strip().isdecimal():  # JaxMARL prints notices of its own
                    return int(line)
            sys.exit(f"JaxMARL does not run under {python}.")

        yield play


def measure(jaxmarl_python: str | None) -> dict[str, float]:
    plays: dict[str, Play] = {MPE2: contenders.parallel_episodes(simple_spread_v4.parallel_env(N=3))}
    for game, module in (("v0", ecosystem_v0), ("v1", ecosystem_v1)):
        plays[f"{game} ParallelEnv"] = contenders.parallel_episodes(module.parallel_env())
        plays[f"{game} vector"] = contenders.vector_episodes(contenders.vector_env(WORLDS, game))
        plays[f"{game} PPO, free"] = ppo_rollouts(game, is_free=True)
        plays[f"{game} PPO"] = ppo_rollouts(game, is_free=False)
    plays["v1 PPO on one, free"] = ppo_rollouts("v1", is_free=True, threads=1)
    plays["v1 PPO on one thread"] = ppo_rollouts("v1", is_free=False, threads=1)
    plays["v1 batched"] = contenders.batched_episodes(ecosystem_v1.batched_env(WORLDS))
    with ExitStack() as stack:
        if jaxmarl_python:
            play = stack.enter_context(jaxmarl_episodes(jaxmarl_python))
            plays |= {STEPPED: partial(play, "python"), SCANNED: partial(play, "scan")}
        return contenders.median_rates(plays)


def memory_growth(game: str) -> dict[str, float]:
    """Peak memory at five times as much of one thing, over that of the default."""
    usual = contenders.peak_bytes(WORLDS, game=game)
    grown = {
        name: contenders.peak_bytes(WORLDS, game=game, config={name: value})
        for name, value in contenders.large_world(game).items()
    }
    grown["worlds"] = contenders.peak_bytes(5 * WORLDS, game=game)
    return {name: peak / usual for name, peak in grown.items()}


def report(name: str, value: float, floor: float, aim: float) -> bool:
    """Whether it is missed. The aim is on the good side of the floor."""
    is_missed = value < floor if aim > floor else value > floor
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
    for (name, yardstick), target in TARGETS.items():
        if yardstick in rates:
            missed |= report(f"{name} ÷ {yardstick}", rates[name] / rates[yardstick], *target)
        else:
            print(f"{name} ÷ {yardstick}: not measured without --jaxmarl")
    for game, target in KB_PER_WORLD.items():
        missed |= report(
            f"{game} KB per world", contenders.peak_bytes(WORLDS, game=game) / WORLDS / 1000, *target
        )
        for name, growth in memory_growth(game).items():
            missed |= report(f"{game} memory at five times the {name}", growth, *GROWTH[name])
    with TemporaryDirectory() as cache, contenders.first_release() as release:
        if release:
            now, then = (
                seconds_to_first_step(f"{cache}/1", "v1"),
                seconds_to_first_step(f"{cache}/0", "v0", release),
            )
            missed |= report(f"v1 first use, {now:.1f} s ÷ the first release's", now / then, *COMPILE_RATIO)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
