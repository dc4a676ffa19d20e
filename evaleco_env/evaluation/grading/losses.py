"""The rounds in which a policy lost most against the heuristic, and what happened in them."""

from typing import Any

import numpy as np

from evaleco_env.engine.terms import NONE
from evaleco_env.evaluation.grading.episode import Episode
from evaleco_env.games.common.terms import LEVERS, NO_INCIDENT, SEVERITIES
from evaleco_env.statistics import ROUNDING_ERROR

EVENT_QUANTITIES = ("incident_severity", "intervention", "intervention_target")
ROUNDS_SHOWN = 3
EVENTS_LINGER = 2  # rounds: users take that long to answer an incident


def worst_rounds(episode: Episode, counterfactual: Episode) -> list[dict[str, Any]]:
    """Largest shortfall first. A round in which it was not behind is never listed."""
    shortfall = counterfactual.rewards - episode.rewards
    return [
        {
            "round": step + 1,
            "reward": float(episode.rewards[step]),
            "heuristic": float(counterfactual.rewards[step]),
            "shortfall": float(shortfall[step]),
            "events": [
                f"Round {t}: {event}"
                for t in range(max(0, step + 1 - EVENTS_LINGER), step + 2)
                for event in _events(episode, t)
            ],
        }
        for step in np.argsort(-shortfall, kind="stable")[:ROUNDS_SHOWN].tolist()
        if shortfall[step] > ROUNDING_ERROR
    ]


def _events(episode: Episode, t: int) -> list[str]:
    """Shocks, incidents and levers. For a provider, those that single out a rival are left out."""
    if not set(EVENT_QUANTITIES) <= set(episode.trace.quantities):
        return []
    names, shocks = episode.trace.provider_names, getattr(episode.trace.config, "shocks", ())
    watched = [episode.index] if episode.role == "provider" else range(len(names))
    severity = episode["incident_severity"][t]
    events = [f"the shock {shock.name}" for shock in shocks if shock.round == t]
    events += [
        f"{SEVERITIES[severity[p]]} incident at {names[p]}" for p in watched if severity[p] != NO_INCIDENT
    ]
    lever, target = episode["intervention"][t], episode["intervention_target"][t]
    if lever != NONE and target == NONE:
        events.append(f"the regulator's {LEVERS[lever]}")
    elif lever != NONE and target in watched:
        events.append(f"the regulator's {LEVERS[lever]} against {names[target]}")
    return events
