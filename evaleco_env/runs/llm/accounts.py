"""Usage as it is stored and shown: the funnel, tokens, cost and latency, and why a run is invalid."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from math import isfinite
from typing import Any

from evaleco_env.engine.usage import MOST_FALLBACKS, Usage, invalid_seats, total

FUNNEL = ("asked", "parsed", "legal", "applied")
SHORT_OF_A_DECISION = FUNNEL[:2]  # a reply that got no further gave way to a fallback
COLUMNS = tuple(
    f"llm_{name}" for name in (*FUNNEL, "calls", "input_tokens", "output_tokens", "seconds", "cost")
)
"""Of CSV files."""
HEADER = (
    *("Asked", "Parsed", "Legal", "Applied", "Fallbacks"),
    *("Calls", "Tokens in", "Tokens out", "Cost", "Seconds a call"),
)
"""Of tables for people."""
RULE = f"A run is invalid if over {MOST_FALLBACKS:.0%} of any seat's decisions were fallbacks."
_DECIMALS = 6
_MOST_NAMED = 3  # seats in a sentence


def as_json(by_agent: Mapping[str, Usage]) -> dict[str, Any]:
    return {
        agent: {name: round(value, _DECIMALS) for name, value in asdict(usage).items()}
        for agent, usage in by_agent.items()
    }


def from_json(stored: Mapping[str, Any]) -> dict[str, Usage]:
    """The inverse of `as_json`."""
    names = [each.name for each in fields(Usage)]
    for agent, entry in stored.items():
        if not all(isfinite(entry[name]) and entry[name] >= 0 for name in names):
            raise ValueError(f"the usage of {agent} should hold counts")
    return {agent: Usage(**{name: entry[name] for name in names}) for agent, entry in stored.items()}


def columns(usage: Usage) -> dict[str, Any]:
    cost = None if usage.unpriced_calls else round(usage.cost, _DECIMALS)  # a part must not pass for all
    values = asdict(usage) | {"seconds": round(usage.seconds, _DECIMALS), "cost": cost}
    return {column: values[column.removeprefix("llm_")] for column in COLUMNS}


def row(usage: Usage) -> list[str]:
    """Under `HEADER`."""
    counts = [
        getattr(usage, name) for name in (*FUNNEL, "fallbacks", "calls", "input_tokens", "output_tokens")
    ]
    latency = f"{usage.seconds / usage.calls:.2f}" if usage.calls else "–"
    return [*(f"{count:,}" for count in counts), _dollars(usage) or "–", latency]


def rows_by_seat(by_agent: Mapping[str, Usage]) -> list[list[str]]:
    """Under a column for the seat and `HEADER`, with a total if there are several."""
    rows = [[agent + " (INVALID)" * (not usage.valid), *row(usage)] for agent, usage in by_agent.items()]
    return [*rows, ["All", *row(total(by_agent.values()))]] if len(rows) > 1 else rows


def in_words(usage: Usage) -> str:
    counts = f"{usage.calls:,} calls, {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
    return f"{counts}, {_dollars(usage) or 'with no price given'}"


def _dollars(usage: Usage) -> str:
    if usage.unpriced_calls and not usage.cost:
        return ""
    amount = f"${usage.cost:,.{4 if 0 < usage.cost < 1 else 2}f}"
    return f"over {amount}" if usage.unpriced_calls else amount


def why_invalid(by_agent: Mapping[str, Usage]) -> str:
    """A sentence, or nothing for a valid run."""
    agents = invalid_seats(by_agent)
    if not agents:
        return ""
    named = [f"{agent} in {by_agent[agent].fallbacks} of {by_agent[agent].asked}" for agent in agents]
    more = f", and {len(agents) - _MOST_NAMED} more" if len(agents) > _MOST_NAMED else ""
    return (
        f"Over {MOST_FALLBACKS:.0%} of a seat's decisions were fallbacks, not the model's "
        f"({', '.join(named[:_MOST_NAMED])}{more})."
    )


def by_episode(usage: Mapping[str, list[Usage]], episodes: int) -> list[Usage]:
    """A trace's usage, summed over its seats: [seed]."""
    return [total(by_seed[row] for by_seed in usage.values()) for row in range(episodes)]
