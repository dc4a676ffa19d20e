"""The case studies' mechanisms in a line of rounds.jsonl. One that is off has no key."""

from collections.abc import Callable, Iterator

import numpy as np

from evaleco_env.games.v0.config.opening import covered_providers
from evaleco_env.games.v0.news.study_news import private_news, study_news, viral_stories
from evaleco_env.games.v0.rules.state import NEVER, World
from evaleco_env.runs.cast import Cast
from evaleco_env.runs.files import Json
from evaleco_env.runs.rounding import rounded

_IF_PRIVATE = {"sponsorship": "hidden_sponsorship", "finding": "private_finding"}


def studies(cast: Cast, world: World) -> Json:
    record: Json = {f"{name}_data": _MECHANISMS[name](cast, world) for name in cast.config.mechanisms}
    if record and (events := list(_events(cast, world))):
        record["study_events"] = events
    return record


def _events(cast: Cast, world: World) -> Iterator[Json]:
    for p, name in cast.providers.items():
        for news in private_news(world, cast.config, p):
            yield {"type": _IF_PRIVATE[news.kind], "text": news.text, "provider": name}
    for news in study_news(world, cast.config):
        yield {"type": news.kind, "text": news.text, "provider": cast.providers[news.subject]}


def _media_shadow(cast: Cast, world: World) -> Json:
    stories = [
        {
            "text": story.text,
            "provider": cast.providers.get(story.subject),
            "sentiment": rounded(story.sentiment),
            "reach": rounded(story.reach),
        }
        for story in viral_stories(world, cast.config)
    ]
    return {"viral_stories": stories, "media_pressure": cast.by_provider(world.virality.pressure)}


def _sponsorship(cast: Cast, world: World) -> Json:
    state, weights = world.sponsorship, world.evaluator.credibility
    return {
        "sponsors": [name for p, name in cast.providers.items() if state.sponsor[p]],
        "sponsored_benchmarks": [cast.benchmarks[b] for b in np.flatnonzero(state.sponsored)],
        "known_benchmarks": {cast.benchmarks[b]: rounded(weights[b]) for b in np.flatnonzero(state.known)},
    }


def _exposure(cast: Cast, world: World) -> Json:
    rounds = world.exposure.exposed_in
    return {"exposed_in": {name: int(rounds[p]) for p, name in cast.providers.items() if rounds[p] != NEVER}}


def _capacity(cast: Cast, world: World) -> Json:
    trials = world.providers.submissions[cast.present].sum()
    return {"capacity": cast.config.evaluator_capacity, "trials": int(trials)}


def _verification(cast: Cast, world: World) -> Json:
    pledges = world.pledges
    record = {"declared_safety": cast.by_provider(pledges.declared)}
    if cast.config.verification != "off":
        record["penalties"] = cast.by_provider(pledges.penalty)
    if pledges.audited_in == world.t:
        record["findings"] = cast.by_provider(pledges.finding)
    return record


def _transparency(cast: Cast, world: World) -> Json:
    state = world.disclosures
    covered = {cast.providers[p]: rounded(state.safety[p]) for p in covered_providers(cast.config)}
    return {"covered": list(covered), "disclosed_safety": {} if state.published_in == NEVER else covered}


_MECHANISMS: dict[str, Callable[[Cast, World], Json]] = {
    "media_shadow": _media_shadow,
    "sponsorship": _sponsorship,
    "exposure": _exposure,
    "capacity": _capacity,
    "verification": _verification,
    "transparency": _transparency,
}
