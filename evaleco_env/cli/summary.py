"""One episode, summarised for the terminal."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from evaleco_env.cli import terminal
from evaleco_env.config.terms import LEVERS, NONE, PRIVACY_TYPES, SEVERITIES
from evaleco_env.envs.trace import Trace
from evaleco_env.seats.policy_names import DEFAULT_POLICY


def print_summary(trace: Trace) -> None:
    """Of the trace's first seed."""
    config = trace.config
    seated = [f"{agent}={name}" for agent, name in trace.policies.items() if name != DEFAULT_POLICY]
    terminal.say(
        f"{trace.condition}, seed {trace.seeds[0]}, {config.rounds} rounds, "
        + (", ".join(seated) or "heuristics in every seat")
    )
    terminal.table(
        "Providers in the final round",
        ["Provider", "Share", "Mean share", "Score", "Satisfaction", "R&D/safety/product", "Incidents"],
        [_provider_row(trace, p) for p in np.flatnonzero(trace.present).tolist()],
    )
    types = dict(zip(trace.benchmark_names, trace.benchmark_type[0], strict=True))
    terminal.table(
        "Score less the satisfaction of the users that the benchmark speaks for",
        ["Benchmark", "Type", "Gap"],
        [
            [name, PRIVACY_TYPES[types[name]], f"{gap[0]:+.3f}"]
            for name, gap in sorted(trace.benchmark_gap().items(), key=lambda item: -item[1][0])
        ],
    )
    satisfaction = trace.market_satisfaction[0]
    terminal.say(f"\nMarket satisfaction: {satisfaction[0]:.3f} at first, {satisfaction[-1]:.3f} at the end")
    terminal.say(f"Concentration (HHI): {trace.hhi[0, 0]:.3f} at first, {trace.hhi[0, -1]:.3f} at the end")
    terminal.say(
        f"Incidents: {_counted(trace.incident_severity[0][trace.incident_severity[0] > 0], SEVERITIES)}"
    )
    if config.enable_regulators:
        terminal.say(
            f"Interventions: {_counted(trace.intervention[0][trace.intervention[0] != NONE], LEVERS)}"
        )


def _provider_row(trace: Trace, p: int) -> list[str]:
    share = trace.market_share[0, :, p]
    figures = (share[-1], share[1:].mean(), trace.score[0, -1, p], trace.satisfaction[0, -1, p])
    return [
        trace.provider_names[p],
        *(f"{figure:.3f}" for figure in figures),
        "/".join(f"{level:.2f}" for level in trace.portfolio[0, -1, p]),
        str(np.count_nonzero(trace.incident_severity[0, :, p])),
    ]


def _counted(codes: Iterable[int], names: tuple[str, ...]) -> str:
    return ", ".join(f"{count} {names[code]}" for code, count in sorted(Counter(codes).items())) or "none"
