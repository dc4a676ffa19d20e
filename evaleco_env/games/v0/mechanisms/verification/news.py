"""The words for the verifier's findings."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evaleco_env.engine.seat import Seat
from evaleco_env.games.common.play_page import Column
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms.study import News, every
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


def on_play_page(seat: Seat, seen: dict[str, Any], t: int) -> Iterator[str | Column]:
    rules = seat.briefing.studies
    if not rules.safety_declarations:
        return
    side = "above or below" if rules.verification == "two_sided" else "above"
    checks = (
        f"{every(rules.verification_audit_cadence)} a verifier reads what was spent, give or take "
        f"{100 * rules.verification_noise_sigma:g} points. A promise over "
        f"{100 * rules.verification_tolerance:g} points {side} that costs funding"
        f"{' and trust' if rules.verification_findings_public else ', in private'}."
    )
    checks = "Nobody checks it." if rules.verification == "off" else checks
    yield f"Users and investors hear each company's safety promise at once. {checks}"
    yield Column("Promise", [*seen["declared_safety"].values()])
    if rules.verification != "off" and rules.verification_findings_public:
        yield Column("Penalty", [penalty or "None" for penalty in seen["public_penalty"].values()])
    if penalty := seen.get("own_penalty"):
        yield f"You are losing {penalty:.1%} of your funding until the next check."
