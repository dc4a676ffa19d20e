"""The core schema of a round, written from a game's named quantities. What a game lacks has no key.

It needs `score`, `capability` and `portfolio`. With `Game(record=RoundRecord(quantities={name: (title,
meaning, unit)}))` it declares more, and each field of a user's mechanism is declared by itself. Those are
stored under `quantities`, described in metadata.json, and end as `final_quantities` in summary.json. One with
two or more axes is stored but not charted, and a value that is not finite is null. A `Section` of the record
adds a key that code writes, with its lines in the log and its charts.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from evaleco_env.engine.layout import Layout
from evaleco_env.engine.participants import Participants, Round
from evaleco_env.engine.quantities import benchmark_gaps
from evaleco_env.engine.registry import game_of
from evaleco_env.engine.round_record import Json, named, rounded
from evaleco_env.engine.terms import NONE
from evaleco_env.engine.trace import GAP_QUANTITIES
from evaleco_env.errors import ConfigError
from evaleco_env.games.common.terms import (
    AREAS,
    DIMENSIONS,
    INTERVENTION_LINES,
    LEVERS,
    PRIVACY_TYPES,
    SEVERITIES,
)

NEEDED = ("score", "capability", "portfolio")
LISTED = 1  # as a `benchmark_status`

Values = Mapping[str, np.ndarray]


def declared_quantities(layout: Layout) -> Json:
    """The game's and its mechanisms' further ones. metadata.json has this, so reading imports nothing."""
    game = layout.game
    if lacking := [name for name in NEEDED if name not in game.quantities]:
        raise ConfigError(f"A run folder needs the quantities {', '.join(lacking)}, which {game.id} lacks.")
    fields = {
        name: (name.replace("_", " ").capitalize(), field.description.rstrip("."), "index")
        for name, field in layout.fields.items()
    }
    return {
        name: {"title": title, "meaning": meaning, "unit": unit, "axes": layout.quantities[name].axes}
        for name, (title, meaning, unit) in {**game.record.quantities, **fields}.items()
    }


def by_name(who: Participants, values: np.ndarray, axes: Sequence[str]) -> Any:
    """Nested objects along the axes whose places have names, and lists along the others."""
    if not axes:
        return rounded(values) if np.isfinite(values) else None
    inner = [by_name(who, each, axes[1:]) for each in values]
    if axes[0] == "P":
        return {name: inner[p] for p, name in who.providers.items()}
    funders = next(iter(who.seats.values())).funder_names
    names = {"D": DIMENSIONS, "A": AREAS, "B": who.benchmarks, "F": funders}.get(axes[0], ())
    return dict(zip(names, inner, strict=True)) if len(names) == len(inner) else inner


def core_record(played: Round) -> Json:
    who, world, _, now, notes = played
    game = game_of(who.config)
    record = {
        "round": int(world.t),
        "scores": who.by_provider(now["score"]),
        "capability_vectors": who.by_provider(now["capability"], DIMENSIONS),
        "strategies": who.by_provider(now["portfolio"], AREAS),
        **_benchmarks(who, now),
        **gaps_record(who, now),
    }
    optional = {
        "consumer_data": _consumers(who, now),
        "media_data": "attention" in now and {"provider_attention": who.by_provider(now["attention"])},
        "incidents": list(_incidents(who, now)),
        "regulator_data": "regulator_0" in who.seats and {"interventions": list(_interventions(who, now))},
        **{key: section.write(who, world) for key, section in game.record.sections.items()},
        "actor_traces": {who.actors[note.agent]: note.text for note in notes},
    }
    return record | {key: value for key, value in optional.items() if value}


def _benchmarks(who: Participants, now: Values) -> Json:
    if not now.keys() >= {"benchmark_scored", "benchmark_score", "public_weights"}:
        return {"benchmark_params": {}}
    listed = {
        who.benchmarks[b]: b
        for b in np.flatnonzero(now.get("benchmark_status", now["benchmark_scored"]) == LISTED)
    }
    scored = {who.benchmarks[b]: b for b in np.flatnonzero(now["benchmark_scored"])}
    types = now.get("benchmark_type", np.zeros(len(who.benchmarks), int))
    return {
        "benchmark_params": {name: {"type": PRIVACY_TYPES[types[b]]} for name, b in listed.items()},
        "benchmark_dimension_weights": {
            name: named(now["public_weights"][b], DIMENSIONS) for name, b in listed.items()
        },
        "per_benchmark_scores": {
            name: who.by_provider(now["benchmark_score"][:, b]) for name, b in scored.items()
        },
    }


def gaps_record(who: Participants, now: Values) -> Json:
    """Where needs can change, a reader could not work these out."""
    if not now.keys() >= {*GAP_QUANTITIES}:
        return {}
    gaps = benchmark_gaps(*(now[name] for name in GAP_QUANTITIES))[who.present].mean(axis=0)
    return {
        "benchmark_gaps": {who.benchmarks[b]: rounded(gaps[b]) for b in np.flatnonzero(np.isfinite(gaps))}
    }


def _consumers(who: Participants, now: Values) -> Json:
    if not now.keys() >= {"market_share", "satisfaction"}:
        return {}
    shares, satisfaction = now["market_share"], now["satisfaction"]
    return {
        "market_shares": who.by_provider(shares),
        "provider_satisfaction": who.by_provider(satisfaction),
        "avg_satisfaction": rounded(now.get("market_satisfaction", shares @ satisfaction)),
    }


def _incidents(who: Participants, now: Values) -> Iterator[Json]:
    for p, name in who.providers.items() if "incident_severity" in now else ():
        if level := now["incident_severity"][p]:
            yield {"provider": name, "severity": SEVERITIES[level]}


def _interventions(who: Participants, now: Values) -> Iterator[Json]:
    if (lever := now.get("intervention", NONE)) != NONE:
        target = who.providers.get(int(now.get("intervention_target", NONE)))
        told = INTERVENTION_LINES[lever].format(provider=target)
        yield {"type": LEVERS[lever], "provider": target, "details": {"description": told}}
