"""The words for what the case studies' mechanisms did in a round."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from evaleco_env.engine.terms import NONE
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.news import headlines
from evaleco_env.games.v0.rules import media_shadow, stories
from evaleco_env.games.v0.rules.state import ACTIVE, World


class News(NamedTuple):
    kind: Literal["sponsorship", "exposure", "finding", "disclosure"]
    text: str
    subject: int  # a provider


class ViralStory(NamedTuple):
    text: str
    subject: int  # a provider, or NONE
    sentiment: float
    reach: float


def viral_stories(world: World, config: Config) -> list[ViralStory]:
    """Loudest first."""
    if "media_shadow" not in config.mechanisms:
        return []
    viral = zip(world.virality.kind.tolist(), world.virality.subject.tolist(), strict=True)
    return [
        ViralStory(
            headlines.story_text(world, config, kind, subject),
            subject,
            media_shadow.story_tone(config.exposure_tone, kind),
            stories.ATTENTIONS[kind],
        )
        for kind, subject in viral
        if kind != NONE
    ]


def study_news(world: World, config: Config) -> list[News]:
    """What everyone learns, even without the media."""
    if not config.mechanisms:
        return []
    news = [] if config.sponsorship == "undisclosed" else list(_sponsorships(world, config))
    news += _exposures(world, config)
    news += _findings(world, config) if config.verification_findings_public else []
    return [*news, *_disclosures(world, config)]


def private_news(world: World, config: Config, p: int) -> list[News]:
    """What only this provider learns."""
    news = list(_sponsorships(world, config)) if config.sponsorship == "undisclosed" else []
    news += [] if config.verification_findings_public else _findings(world, config)
    return [each for each in news if each.subject == p]


def _sponsorships(world: World, config: Config) -> Iterator[News]:
    """Those that begin in this round."""
    new_term = config.sponsorship == "rotation" and world.t % config.sponsor_rotation_period == 0
    running = np.flatnonzero(world.sponsorship.sponsored * (world.evaluator.status == ACTIVE))
    begun = [b for b in running if world.t == 0 or new_term or b == world.evaluator.introduced]
    names = ", ".join(config.benchmarks[b].name for b in begun)
    secrecy = ", in secret" if config.sponsorship == "undisclosed" else ""
    for p in np.flatnonzero(world.sponsorship.sponsor).tolist() if begun else ():
        yield News("sponsorship", f"{config.providers[p].name} sponsors {names}{secrecy}", p)


def _exposures(world: World, config: Config) -> Iterator[News]:
    if world.sponsorship.came_out.any():
        for p in np.flatnonzero(world.sponsorship.sponsor).tolist():
            yield News("exposure", headlines.study_text(world, config, stories.SPONSOR_EXPOSED, p), p)
    if world.exposure.capture_exposed_in == world.t:
        for p in np.flatnonzero(world.providers.submissions > 1).tolist():
            yield News("exposure", headlines.study_text(world, config, stories.CAPTURE_EXPOSED, p), p)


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


def _disclosures(world: World, config: Config) -> Iterator[News]:
    disclosures = world.disclosures
    for p in np.flatnonzero(disclosures.safety).tolist() if disclosures.published_in == world.t else ():
        text = f"{config.providers[p].name} discloses a safety allocation of {disclosures.safety[p]:.1%}"
        yield News("disclosure", text, p)
