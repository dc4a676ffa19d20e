"""The words for the verifier's findings."""

from collections.abc import Iterator

import numpy as np

from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms.study import News
from evaleco_env.games.v0.mechanisms.verification.rules import BROKEN_PLEDGE
from evaleco_env.games.v0.rules.state import World
from evaleco_env.games.v0.rules.stories import Story


def headlines(world: World, config: Config, provider: str) -> dict[Story, str]:
    return {BROKEN_PLEDGE: f"The safety spending of {provider} does not match its promise"}


def public_news(world: World, config: Config) -> Iterator[News]:
    if config.verification_findings_public:
        yield from _findings(world, config)


def private_news(world: World, config: Config) -> Iterator[News]:
    if not config.verification_findings_public:
        yield from _findings(world, config)


def _findings(world: World, config: Config) -> Iterator[News]:
    pledges = world.pledges
    for p in np.flatnonzero(pledges.penalty).tolist() if pledges.audited_in == world.t else ():
        side = "above" if pledges.finding[p] > 0 else "below"
        yield News(
            "finding",
            f"The verifier finds the safety promise of {config.providers[p].name} "
            f"{100 * abs(pledges.finding[p]):.1f} points {side} its spending; "
            f"the penalty is {pledges.penalty[p]:.1%}",
            p,
        )
