"""The invariants over ten million steps, with every array index checked. Too slow for CI.

python -m tests.v0.properties.soak [STEPS]
"""

import os
import sys
from itertools import count, cycle

os.environ["NUMBA_BOUNDSCHECK"] = "1"

import numpy as np

from evaleco_env.engine.terms import MAX_ROUNDS, ROLES
from tests.v0.properties.invariants import Watched
from tests.v0.properties.random_worlds import DEFAULT_SIZES, LONGEST_GAME, Sizes, random_config

SIZES = (DEFAULT_SIZES, Sizes(2, 1, 1, 1), Sizes(9, 5, 16, 3))
CONFIGS, WORLDS, STEPS = 64, 512, 150  # of a batch
LONG_GAMES_EVERY = 25  # batches; those are narrow, and last as long as a game may
FIRST_SEED = 100  # above the tests'


def require_bounds_checks():
    watched = Watched([random_config(np.random.default_rng(0))], 0)
    engine = watched.game.engine
    engine.worlds["params_index"] = len(engine.params)
    try:
        engine.step()
    except IndexError:
        return
    raise SystemExit("An index out of bounds went unnoticed.")


def main(wanted):
    require_bounds_checks()
    played = drawn = 0
    for seed, sizes, agents in zip(count(FIRST_SEED), cycle(SIZES), cycle([ROLES] * 3 + ["provider_0"])):
        rng = np.random.default_rng(seed)
        is_long = seed % LONG_GAMES_EVERY == 0
        longest, worlds, steps = (
            (MAX_ROUNDS, CONFIGS, MAX_ROUNDS) if is_long else (LONGEST_GAME, WORLDS, STEPS)
        )
        print(f"{played:>12,} steps; next is seed {seed}, {sizes}", flush=True)
        watched = Watched([random_config(rng, sizes, longest) for _ in range(CONFIGS)], seed, worlds, agents)
        for _ in range(steps):
            watched.step()
        played, drawn = played + worlds * steps, drawn + CONFIGS
        if played >= wanted:
            break
    print(f"No violation in {played:,} steps of {drawn:,} random worlds.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
