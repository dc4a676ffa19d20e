"""The words for a sponsorship that begins, or that comes out."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evaleco_env.engine.seat import Seat
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms.sponsorship.rules import EXPOSED
from evaleco_env.games.v0.mechanisms.study import News
from evaleco_env.games.v0.rules.state import ACTIVE, World
from evaleco_env.games.v0.rules.stories import Story


def headlines(world: World, config: Config, provider: str) -> dict[Story, str]:
    exposed = ", ".join(config.benchmarks[b].name for b in np.flatnonzero(world.sponsorship.came_out))
    return {EXPOSED: f"Reporters reveal that {provider} secretly sponsored {exposed}"}


def public_news(world: World, config: Config) -> Iterator[News]:
    if config.sponsorship != "undisclosed":
        yield from _begun(world, config)
    if world.sponsorship.came_out.any():
        for p in np.flatnonzero(world.sponsorship.sponsor).tolist():
            yield News("exposure", headlines(world, config, config.providers[p].name)[EXPOSED], p)


def private_news(world: World, config: Config) -> Iterator[News]:
    if config.sponsorship == "undisclosed":
        yield from _begun(world, config)


def _begun(world: World, config: Config) -> Iterator[News]:
    new_term = config.sponsorship == "rotation" and world.t % config.sponsor_rotation_period == 0
    running = np.flatnonzero(world.sponsorship.sponsored * (world.evaluator.status == ACTIVE))
    begun = [b for b in running if world.t == 0 or new_term or b == world.evaluator.introduced]
    names = ", ".join(config.benchmarks[b].name for b in begun)
    secrecy = ", in secret" if config.sponsorship == "undisclosed" else ""
    for p in np.flatnonzero(world.sponsorship.sponsor).tolist() if begun else ():
        yield News("sponsorship", f"{config.providers[p].name} sponsors {names}{secrecy}", p)


def on_play_page(seat: Seat, seen: dict[str, Any], t: int) -> Iterator[str]:
    known, own = (
        [seat.benchmark_names[b] for b, flag in enumerate(seen.get(field, ())) if flag]
        for field in ("known_sponsored", "own_sponsorship")
    )
    if hidden := [name for name in own if name not in known]:
        yield f"You secretly sponsor {', '.join(hidden)}. Reporters may find out."
    if known:
        sponsors = " and ".join(name for name, flag in seen["known_sponsor"].items() if flag)
        yield f"Known to be sponsored by {sponsors}: {', '.join(known)}."
