"""The words for an exposure of capture."""

from collections.abc import Iterator

import numpy as np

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
