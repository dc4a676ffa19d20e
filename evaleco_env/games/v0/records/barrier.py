"""The barrier to entry: a logged index that feeds nothing."""

import numpy as np

from evaleco_env.engine.participants import Participants
from evaleco_env.engine.round_record import Json, rounded
from evaleco_env.games.v0.rules.state import World

ENTRANT_CAPABILITY = 0.40
ASSUMED_OPEN_CAPABILITY = 0.45  # where no provider is open source
LEAST_DIVISOR = 0.01
LOCK_IN_PER_ROUND, MOST_TENURE_LOCK_IN, FULL_LOCK_IN = 0.02, 0.1, 0.525


def barrier_to_entry(who: Participants, world: World, funder_data: Json | None) -> Json:
    """Four parts, each null if its actor is off, and their mean."""
    has_consumers = who.config.enable_consumers
    parts = {
        "market_concentration": _concentration(world.market.share[who.present]) if has_consumers else None,
        "capability_gap": _capability_gap(who, world),
        "funding_lock_in": _funding_lock_in(who, funder_data) if funder_data else None,
        "consumer_lock_in": _consumer_lock_in(who, world) if has_consumers else None,
    }
    composite = np.mean([part for part in parts.values() if part is not None])
    return {
        "composite": rounded(composite),
        **{name: None if part is None else rounded(part) for name, part in parts.items()},
    }


def _concentration(amounts: np.ndarray) -> float:
    """The HHI, from 0 for equal amounts to 1."""
    if not amounts.sum():
        return 0.0
    even = 1 / len(amounts)
    return (np.square(amounts / amounts.sum()).sum() - even) / max(LEAST_DIVISOR, 1 - even)


def _capability_gap(who: Participants, world: World) -> float:
    means = world.providers.capability.mean(axis=1)
    best = means[who.present].max()
    best_open = max(
        (means[p] for p in who.present if who.params.open_source[p]), default=ASSUMED_OPEN_CAPABILITY
    )
    return np.clip((best - best_open) / max(LEAST_DIVISOR, best - ENTRANT_CAPABILITY), 0, 1)


def _funding_lock_in(who: Participants, funder_data: Json) -> float:
    totals = funder_data["provider_funding_totals"]
    return _concentration(
        np.array([totals[name] for p, name in who.providers.items() if not who.params.open_source[p]])
    )


def _consumer_lock_in(who: Participants, world: World) -> float:
    tenure = world.consumers.tenure[who.present].mean(axis=0)
    friction = who.params.switching_cost + np.minimum(MOST_TENURE_LOCK_IN, LOCK_IN_PER_ROUND * tenure)
    return min(1.0, float(world.consumers.fraction @ friction) / FULL_LOCK_IN)
