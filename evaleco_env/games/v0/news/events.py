"""The round just played as text, limited to what a seat may know."""

from evaleco_env.engine.seat import Event, Seat
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.shocks import shock_events
from evaleco_env.games.common.terms import CATEGORIES, SEVERITIES, SILENCE
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms import parts
from evaleco_env.games.v0.mechanisms.study import News
from evaleco_env.games.v0.news import headlines
from evaleco_env.games.v0.rules.state import World


def events_for(seat: Seat, world: World, config: Config) -> list[Event]:
    events = []
    if seat.role != "evaluator":
        # A provider is about to plan the coming round; the others are about to close this one.
        events += shock_events(config, world.t + 1 if seat.role == "provider" else world.t)
    events += public_events(world, config)
    has_studies = bool(seat.layout.extras)  # quicker to know than `config.mechanisms`
    if has_studies:
        events += _as_events(study_news(world, config), config)
    for p in headlines.places(world.incidents.severity):
        if seat.role in ("regulator", "funder") or (seat.role == "provider" and seat.index == p):
            label = f"{SEVERITIES[world.incidents.severity[p]]}, {CATEGORIES[world.incidents.category[p]]}"
            text = f"{headlines.incident_text(world, config, p)} ({label.replace('_', ' ')})"
            events.append(Event("incident", text, config.providers[p].name))
    if seat.role == "provider" and has_studies:
        own = [news for news in study_news(world, config, "private") if news.subject == seat.index]
        events += _as_events(own + study_news(world, config, "providers"), config)
    return events + [Event("headline", text) for text in headlines.headlines(world, config)]


def study_news(world: World, config: Config, audience: str = "public") -> list[News]:
    """What the case studies tell the "public", all "providers", or each story's subject in "private"."""
    tellers = parts("news", f"{audience}_news") if config.mechanisms else ()
    return [news for tell in tellers for news in tell(world, config)]


def _as_events(news: list[News], config: Config) -> list[Event]:
    return [Event(kind, text, None if p == NONE else config.providers[p].name) for kind, text, p in news]


def public_events(world: World, config: Config) -> list[Event]:
    """What everyone learns even without the media."""
    events = []
    lever, target = world.regulator.lever, world.regulator.target
    if lever != NONE:
        named = None if target == NONE else config.providers[target].name
        events.append(Event("intervention", headlines.intervention_text(config, lever, target), named))
    for b, verb in ((world.evaluator.retired, "is retired"), (world.evaluator.introduced, "joins the suite")):
        if b != NONE:
            events.append(Event("benchmark", f"{config.benchmarks[b].name} {verb}"))
    for p, area in enumerate(world.providers.announcement.tolist()):
        if area != SILENCE:
            events.append(
                Event("announcement", headlines.announcement_text(config, p, area), config.providers[p].name)
            )
    return events
