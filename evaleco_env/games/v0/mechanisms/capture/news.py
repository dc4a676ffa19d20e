"""The words for an exposure of capture."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evaleco_env.engine.seat import Seat
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms.capture.rules import EXPOSED
from evaleco_env.games.v0.mechanisms.study import News
from evaleco_env.games.v0.rules.state import World
from evaleco_env.games.v0.rules.stories import Story


def headlines(world: World, config: Config, provider: str) -> dict[Story, str]:
    return {EXPOSED: f"Reporters reveal that {provider} publishes only the best of many test runs"}


def public_news(world: World, config: Config) -> Iterator[News]:
    if world.exposure.capture_exposed_in == world.t:
        for p in np.flatnonzero(world.providers.submissions > 1).tolist():
            yield News("exposure", headlines(world, config, config.providers[p].name)[EXPOSED], p)


def on_play_page(seat: Seat, seen: dict[str, Any], t: int) -> Iterator[str]:
    for name, recency in seen.get("exposure_recency", {}).items():
        if recency:
            yield f"Reporters exposed {name} in round {t + 1 - round(1 / recency)}."
