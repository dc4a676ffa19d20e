"""Who takes part, what each knows before the game, and what each hears during it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evaleco_env.engine.layout import Layout
from evaleco_env.engine.records import dtype_of
from evaleco_env.engine.seat import Event, Seat
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.shocks import shock_events
from evaleco_env.games.common.sizes import Sizes
from evaleco_env.games.common.terms import INTERVENTION_LINES, SEVERITIES
from evaleco_env.games.v1.config import Config
from evaleco_env.games.v1.focus import Pool
from evaleco_env.games.v1.rules.params import public_weights
from evaleco_env.games.v1.rules.providers import SAFETY_FLOOR
from evaleco_env.games.v1.rules.state import World


@dataclass(frozen=True)
class Briefing:
    """What every seat knows of the pool, and no vector carries."""

    benchmark_descriptions: tuple[str, ...]
    public_weights: tuple[tuple[float, ...], ...]  # [B, D]
    rotation_interval: int  # the rounds of which `until_rotation` is a fraction

    @cached_property
    def pool(self) -> np.ndarray:
        """The same, as an array of one record for compiled policies."""
        count = len(self.public_weights)
        pool = np.zeros(1, dtype_of(Pool, Sizes(0, count)))
        pool["weights"][..., :count] = np.transpose(self.public_weights)
        return pool


def take_seats(config: Config, layout: Layout) -> list[Seat]:
    shared: dict[str, Any] = {
        "layout": layout,
        "provider_names": tuple(each.name for each in config.providers),
        "benchmark_names": tuple(each.name for each in config.benchmarks),
        "funder_names": tuple(each.name for each in config.funders),
        "briefing": Briefing(
            tuple(each.description for each in config.benchmarks),
            tuple(map(tuple, public_weights(config).tolist())),
            config.benchmark_introduction_interval,
        ),
    }
    providers = [
        Seat("provider", p, each.name, safety_floor=SAFETY_FLOOR, **shared)
        for p, each in enumerate(config.providers)
    ]
    funders = [
        Seat(
            "funder", f, it.name, description=it.mission, funder_type=it.type, cooldown=it.cooldown, **shared
        )
        for f, it in enumerate(config.funders if config.enable_funders else ())
    ]
    regulators = [Seat("regulator", 0, "Regulator", **shared)] * config.enable_regulators
    return [*providers, *regulators, *funders, Seat("evaluator", 0, "Evaluator", **shared)]


def public_events(world: World, config: Config) -> list[Event]:
    events = []
    if (lever := world.regulator.lever) != NONE:
        named = None if world.regulator.target == NONE else config.providers[world.regulator.target].name
        events.append(Event("intervention", INTERVENTION_LINES[lever].format(provider=named), named))
    for b, verb in ((world.evaluator.retired, "leaves"), (world.evaluator.introduced, "joins")):
        if b != NONE:
            events.append(Event("benchmark", f"{config.benchmarks[b].name} {verb} the leaderboard"))
    for p in np.flatnonzero(world.incidents.severity):
        name, severity = config.providers[p].name, SEVERITIES[world.incidents.severity[p]]
        events.append(Event("incident", f"{name} has a {severity} incident", name))
    return events


def events_for(seat: Seat, world: World, config: Config) -> list[Event]:
    """A provider is about to plan the coming round; the others are about to close this one."""
    return shock_events(config, world.t + (seat.role == "provider")) + public_events(world, config)


def caption(world: World, config: Config) -> tuple[str, list[str]]:
    market, listed = world.market, ", ".join(config.benchmarks[b].name for b in world.evaluator.listed)
    title = f"Round {world.t} of {config.rounds - 1}   adoption {market.adoption:.3f}"
    title += f"   market satisfaction {market.mean_satisfaction:.3f}"
    return title, [f"Listed: {listed}", *(event.text for event in public_events(world, config))]
