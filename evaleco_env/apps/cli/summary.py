"""One stored run, summarised for the terminal."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from evaleco_env.apps.cli import terminal
from evaleco_env.apps.cli.llm_options import print_usage
from evaleco_env.engine.policy_names import DEFAULT_POLICY
from evaleco_env.games.common.terms import AREAS, LEVERS, SEVERITIES
from evaleco_env.runs import metrics
from evaleco_env.runs.assumptions import CAUTION, spelled
from evaleco_env.runs.paths import condition_in
from evaleco_env.runs.reader import Run
from evaleco_env.statistics import known_mean


def print_summary(run: Run) -> None:
    terminal.say(
        f"{condition_in(run.game, run.condition)}, seed {run.seed}, {len(run.rounds)} rounds, {_seated(run)}"
    )
    if run.valid:
        _print_outcome(run)
        _print_declared(run)
    if run.usage:
        print_usage(run.usage)
    if not run.valid:
        terminal.say(f"\nINVALID RUN, so no standings are shown. {run.why_invalid}")


def _seated(run: Run) -> str:
    policies = run.config["policies"]
    if len(names := set(policies.values())) == 1:
        return f"{'heuristics' if DEFAULT_POLICY in names else names.pop()} in every seat"
    return ", ".join(f"{agent}={name}" for agent, name in policies.items() if name != DEFAULT_POLICY)


def _print_outcome(run: Run) -> None:
    terminal.table(
        "Providers in the final round",
        ["Provider", "Share", "Mean share", "Score", "Satisfaction", "R&D/safety/product", "Incidents"],
        _provider_rows(run),
    )
    types = metrics.benchmark_types(run)
    if gaps := {name: score - matched for name, (score, matched) in metrics.score_and_matched(run).items()}:
        terminal.table(
            "Score less the satisfaction of the users that the benchmark speaks for",
            ["Benchmark", "Type", "Gap"],
            [
                [name, types[name], f"{gaps[name]:+.3f}"]
                for name in sorted(gaps, key=lambda name: -gaps[name])
            ],
        )
    terminal.say()
    if "consumer_data" in run.rounds[0]:
        for label, values in (
            ("Market satisfaction", metrics.series(run, "consumer_data", "avg_satisfaction")),
            ("Concentration (HHI)", np.square(metrics.market_shares(run)).sum(axis=1)),
        ):
            terminal.say(f"{label}: {values[0]:.3f} at first, {values[-1]:.3f} at the end")
    terminal.say(f"Incidents: {_counted((severity for *_, severity in metrics.incidents(run)), SEVERITIES)}")
    if "regulator_data" in run.rounds[0]:
        terminal.say(
            f"Interventions: {_counted((each.lever for each in metrics.interventions(run)), LEVERS)}"
        )


def _print_declared(run: Run) -> None:
    shown = metrics.summarised(run)
    for series, _, values in shown:
        if not series.axes:
            terminal.say(f"{series.title}: {values[0]:.3f} at first, {values[-1]:.3f} at the end")
    events = (kind for record in run.rounds for kind, _ in metrics.study_events(run, record))
    for kind, count in Counter(events).items():
        terminal.say(f"{kind}: {count}")
    if columns := [each for each in shown if each.series.axes == "P"]:
        means = np.array([known_mean(each.values, axis=0) for each in columns])
        terminal.table(
            "The study's mechanisms, as means over the rounds"
            if run.assumptions
            else "Means over the rounds",
            ["Provider", *(each.series.title for each in columns)],
            [[name, *map(_figure, means[:, p])] for p, name in enumerate(metrics.providers(run))],
        )
    if rows := [[setting, spelled(value)] for setting, value in run.assumptions.items()]:
        terminal.table(CAUTION, ["Setting", "Value"], rows)


def _figure(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:z.3f}"


def _provider_rows(run: Run) -> list[list[str]]:
    last, shares = run.rounds[-1], metrics.market_shares(run)
    columns = (
        shares[-1],
        shares[1:].mean(axis=0),
        metrics.by_provider(run, "scores")[-1],
        metrics.satisfaction(run)[-1],
    )
    incidents = Counter(provider for _, provider, _ in metrics.incidents(run))
    return [
        [
            name,
            *(_figure(column[p]) for column in columns),
            "/".join(f"{last['strategies'][name][area]:.2f}" for area in AREAS),
            str(incidents[name]),
        ]
        for p, name in enumerate(metrics.providers(run))
    ]


def _counted(names: Iterable[str], order: tuple[str, ...]) -> str:
    counts = Counter(names)
    return ", ".join(f"{counts[name]} {name}" for name in order if counts[name]) or "none"
