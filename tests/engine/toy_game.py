"""A whole game from the seam alone: providers aim at a drifting taste, and the nearer wins more share."""

from typing import Annotated

import numpy as np

from evaleco_env import Game, Policy, Seat, Sizes, register_game
from evaleco_env.engine import (
    BaseWorld,
    Floats,
    GameConfig,
    Quantity,
    Record,
    Reward,
    View,
    kernel,
    luck,
    observer,
    part,
    rule,
)

TASTE = 0  # the stream of its one draw


class Config(GameConfig):
    drift: float = 0.2


class Params(Record):
    rounds: int
    drift: float


class World(BaseWorld):
    taste: float
    share: Annotated[Floats, "P"]


class Seen(Record):
    round_number: float = part("", "The round just played.", high=2000, unit=64)
    taste: float = part("", "What users want.", low=-1)


@kernel(rows_per_thread=4096)
def step(start, stop, worlds, all_params, moving, provider_aims):
    for w in range(start, stop):
        world = worlds[w]
        params = all_params[world.params_index]
        if moving[w] and world.t < params.rounds - 1:
            world.t += 1
            play_round(world, params, provider_aims[w])


@rule
def play_round(world, params, aims):
    total = 0.0
    for p in range(len(world.share)):
        world.share[p] = 1.0 if world.t == 0 else 3.0 - abs(min(max(aims[p, 0], -1.0), 1.0) - world.taste)
        total += world.share[p]
    for p in range(len(world.share)):
        world.share[p] /= total
    change = params.drift * luck.normal(luck.stream(world, TASTE, 0), 0)
    world.taste = min(max(world.taste + change, -1.0), 1.0)


@rule
def write_seen(view, world, params, seat):
    view.round_number, view.taste = world.t / 64, world.taste


class Follower(Policy):
    """Aims at the taste."""

    def act(self, observations, memory):
        return observations["taste"][:, np.newaxis]


GAME = Game(
    name="toy",
    version=0,
    config=Config,
    sizes=lambda config: Sizes(providers=2),
    seats=lambda config, layout: [Seat("provider", p, name, layout) for p, name in enumerate("AB")],
    world=World,
    params=Params,
    step=step,
    views=dict.fromkeys(("provider", "state"), View(Seen, observer(write_seen))),
    actions={"provider": {"aim": ""}},
    quantities={"market_share": Quantity("share", "P", "Share of the market.")},
    rewards={"provider": {"share": Reward(lambda batch: batch.market_share, "Its share.")}},
    policies={"heuristic": Follower},
)
toy_v0 = register_game(GAME)
