"""The words for disclosures."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evaleco_env.engine.seat import Seat
from evaleco_env.games.common.play_page import Column
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms.study import News, every
from evaleco_env.games.v0.mechanisms.transparency.rules import SAFETY_CUT, SAFETY_RAISED
from evaleco_env.games.v0.rules.state import World
from evaleco_env.games.v0.rules.stories import Story


def headlines(world: World, config: Config, provider: str) -> dict[Story, str]:
    return {
        SAFETY_CUT: f"A filing shows that {provider} has cut its safety spending",
        SAFETY_RAISED: f"A filing shows that {provider} has raised its safety spending",
    }


def public_news(world: World, config: Config) -> Iterator[News]:
    disclosures = world.disclosures
    for p in np.flatnonzero(disclosures.safety).tolist() if disclosures.published_in == world.t else ():
        text = f"{config.providers[p].name} discloses a safety allocation of {disclosures.safety[p]:.1%}"
        yield News("disclosure", text, p)


def on_play_page(seat: Seat, seen: dict[str, Any], t: int) -> Iterator[str | Column]:
    if "disclosed_safety" not in seen:
        return
    often, covered = every(seat.briefing.studies.transparency_disclosure_interval), seen["covered"]
    law = f"{often}, companies that the law covers disclose what they spent on safety."
    if seat.role == "provider":
        law += " You must disclose." if covered[seat.name] else " You are exempt."
    yield law
    levels = seen["disclosed_safety"].items()
    yield Column("Disclosed", [level or ("Not yet" if covered[name] else "Exempt") for name, level in levels])
