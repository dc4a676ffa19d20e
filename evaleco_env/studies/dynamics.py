"""The five rungs over time: the market's gap, the first provider's path, and safety."""

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.figures.style import INK, MUTED, new_figure
from evaleco_env.games.common.terms import CRITICAL, MAJOR
from evaleco_env.palette import provider_colour
from evaleco_env.statistics import Trajectory, fit, paired_effect, trajectory
from evaleco_env.studies.common.arms import Results, keep
from evaleco_env.studies.common.chapter import Finding, Parts, Plot, Study
from evaleco_env.studies.common.marks import RUNG_STYLES, paths, round_axis
from evaleco_env.studies.common.published import RUNGS
from evaleco_env.studies.common.series import EXPOSURE_WINDOW, SEVERITY_WEIGHTS, market_series
from evaleco_env.studies.common.sheets import EFFECT_HEADER, Sheet, trajectory_sheet
from evaleco_env.studies.common.wording import (
    NONE_PUBLISHED,
    changes,
    correlation,
    headed,
    heading,
    listed,
    number,
)

SERIES = ("market_gap", "incident_exposure", "safety_allocation", "safety_capability")
PATHS_DRAWN, PATHS_HIGHLIGHTED = 50, 3
_PATH_RUNGS = ("public_only", "baseline", "private_only")


def _first_provider(trace: Trace) -> dict[str, np.ndarray]:
    return {"first_share": trace.market_share[..., 0], "first_severity": trace.incident_severity[..., 0]}


def _gap_over_time(series: dict[str, Trajectory]) -> Plot:
    figure, panels = new_figure(2, 3, height=3.9, sharex=True, sharey=True)
    shown = {"All rungs": series} | {rung: {rung: path} for rung, path in series.items()}
    for axes, (title, rungs) in zip(panels.flat, shown.items(), strict=True):
        paths(axes, rungs, RUNG_STYLES, banded=[title])
        axes.axhline(0, color=MUTED, linewidth=0.6)
        axes.set(title=title, ylabel="Score − satisfaction")
        axes.label_outer()
    caption = (
        "The share-weighted gap over time. Lines are means over seeds, and bands run from the 10th to the "
        "90th percentile."
    )
    return Plot(caption, figure, "gap_over_time")


def _path_dependence(results: Results) -> Parts:
    provider, seeds = results.setup.config.providers[0].name, results.setup.seeds[:PATHS_DRAWN]
    final = results["baseline"]["first_share"][:, -1]
    low, high = np.percentile(final, (10, 90))
    line = fit((results["baseline"]["first_severity"] >= MAJOR).sum(axis=1), final)
    yield (
        f"Under baseline, the final share of {provider} runs from {number(low, 2)} at the 10th percentile to "
        f"{number(high, 2)} at the 90th. Against its count of major and critical incidents it has "
        f"{correlation(line)}."
    )
    figure, panels = new_figure(1, len(_PATH_RUNGS), height=2.7, sharey=True)
    drawn: dict[tuple[str, int, int], tuple[float, int]] = {}
    for axes, rung in zip(panels, _PATH_RUNGS, strict=True):
        share, severity = (results[rung][name][:PATHS_DRAWN] for name in ("first_share", "first_severity"))
        drawn |= {(rung, seeds[s], t): (each, int(severity[s, t])) for (s, t), each in np.ndenumerate(share)}
        axes.plot(share.T, color="#C9CDD2", linewidth=0.4)
        for row, seed in enumerate(seeds[:PATHS_HIGHLIGHTED]):
            axes.plot(share[row], color=provider_colour(row), label=f"seed {seed}")
        style = {"color": INK, "markersize": 4.5, "markeredgewidth": 0, "clip_on": False, "in_layout": False}
        for level, marker, name in ((MAJOR, "^", "major incident"), (CRITICAL, "X", "critical incident")):
            rows, rounds = np.nonzero(severity[:PATHS_HIGHLIGHTED] == level)
            axes.plot(rounds, share[rows, rounds], marker, label=name, **style)
        axes.set(title=rung, ylim=(0, 1))
        round_axis(axes)
    panels[0].set_ylabel(f"Share of {provider}")
    caption = (
        f"Path dependence: the share of {provider} on the first {len(seeds)} seeds, with its worst incidents "
        "marked on the coloured ones. The paper draws this for language-model runs."
    )
    yield Plot(caption, figure, "path_dependence")
    yield Sheet.long("path_dependence", ["Rung", "Seed", "Round", "Share", "Severity"], drawn)


def _safety(series: dict[str, dict[str, Trajectory]]) -> Plot:
    figure, panels = new_figure(1, 3, height=2.5)
    for axes, letter, name in zip(panels, "abc", SERIES[1:], strict=True):
        paths(axes, series[name], RUNG_STYLES, banded=["baseline"])
        axes.set_title(f"{letter}  {heading(name)}")
    caption = (
        "Safety outcomes, weighted by market share. Exposure weighs minor to critical incidents "
        f"{listed(map(str, SEVERITY_WEIGHTS[1:]))}, as a mean of {EXPOSURE_WINDOW} rounds. "
        "Lines are means over seeds, and the band runs from the 10th to the 90th percentile of baseline."
    )
    return Plot(caption, figure, "safety_outcomes")


def _parts(results: Results) -> Parts:
    series = {name: {rung: trajectory(results[rung][name]) for rung in RUNGS} for name in SERIES}
    private, public = results["private_only"], results["public_only"]
    effects = {name: paired_effect(private[name].mean(axis=1), public[name].mean(axis=1)) for name in SERIES}
    yield Finding(f"From all public to all private, over all rounds, {changes(effects, *SERIES[:2])}.")
    yield NONE_PUBLISHED
    yield _gap_over_time(series["market_gap"])
    yield from _path_dependence(results)
    yield _safety(series)
    caption = "Means over all rounds: private_only (treated) against public_only (control)."
    yield Sheet.long("dynamics_effects", ["Quantity", *EFFECT_HEADER], headed(effects), caption)
    yield trajectory_sheet("dynamics_by_round", series)


STUDY = Study("The ladder over time", _parts, keep(RUNGS, market_series, _first_provider))
