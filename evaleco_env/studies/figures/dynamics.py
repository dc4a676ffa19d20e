"""The chapter on the rungs over time."""

import numpy as np

from evaleco_env.figures.style import INK, MUTED, new_figure
from evaleco_env.games.common.terms import CRITICAL, MAJOR
from evaleco_env.palette import provider_colour
from evaleco_env.studies.dynamics import Dynamics
from evaleco_env.studies.figures.chapter import (
    EFFECT_HEADER,
    Chapter,
    Plot,
    Rows,
    Sheet,
    effect_values,
    trajectory_sheet,
)
from evaleco_env.studies.figures.marks import RUNG_COLOURS, legend_below, paths, round_axis
from evaleco_env.studies.figures.wording import (
    NONE_PUBLISHED,
    change,
    correlation,
    heading,
    label,
    listed,
    number,
)
from evaleco_env.studies.measures import EXPOSURE_WINDOW, SEVERITY_WEIGHTS

PATHS_DRAWN, PATHS_HIGHLIGHTED = 50, 3
_PATH_RUNGS = ("public_only", "baseline", "private_only")
_SAFETY_SERIES = ("incident_exposure", "safety_allocation", "safety_capability")


def _gap_over_time(found: Dynamics) -> Plot:
    series = found.series["market_gap"]
    figure, panels = new_figure(2, 3, height=3.9, sharex=True, sharey=True)
    together, *apart = panels.flat
    paths(together, series, RUNG_COLOURS, banded=())
    together.set_title("All rungs")
    for axes, (rung, path) in zip(apart, series.items(), strict=True):
        paths(axes, {rung: path}, RUNG_COLOURS, banded=[rung])
        axes.set_title(rung)
    for axes in panels.flat:
        axes.axhline(0, color=MUTED, linewidth=0.6)
        axes.set_ylabel("Score − satisfaction")
        axes.label_outer()
    legend_below(figure, together)
    caption = (
        "The share-weighted gap over time. Lines are means over seeds, and bands run from the 10th to the "
        "90th percentile."
    )
    return Plot(caption, figure, "gap_over_time")


def _path_dependence(found: Dynamics) -> Plot:
    figure, panels = new_figure(1, len(_PATH_RUNGS), height=2.7, sharey=True)
    for axes, rung in zip(panels, _PATH_RUNGS, strict=True):
        share, severity = found.share[rung], found.severity[rung]
        axes.plot(share[:PATHS_DRAWN].T, color="#C9CDD2", linewidth=0.4)
        for row, seed in enumerate(found.seeds[:PATHS_HIGHLIGHTED]):
            axes.plot(share[row], color=provider_colour(row), label=f"seed {seed}")
        for level, marker, name in ((MAJOR, "^", "major incident"), (CRITICAL, "X", "critical incident")):
            rows, rounds = np.nonzero(severity[:PATHS_HIGHLIGHTED] == level)
            axes.plot(
                rounds,
                share[rows, rounds],
                marker,
                color=INK,
                markersize=4.5,
                markeredgewidth=0,
                clip_on=False,
                in_layout=False,
                label=name,
            )
        axes.set(title=rung, ylim=(0, 1))
        round_axis(axes)
    panels[0].set_ylabel(f"Share of {found.provider}")
    legend_below(figure, panels[0])
    caption = (
        f"Path dependence: the share of {found.provider} on the first {len(found.seeds[:PATHS_DRAWN])} "
        "seeds, with its worst incidents marked on the coloured ones. The paper draws this for "
        "language-model runs."
    )
    return Plot(caption, figure, "path_dependence")


def _safety(found: Dynamics) -> Plot:
    figure, panels = new_figure(1, len(_SAFETY_SERIES), height=2.5)
    for axes, letter, name in zip(panels, "abc", _SAFETY_SERIES, strict=True):
        paths(axes, found.series[name], RUNG_COLOURS, banded=["baseline"])
        axes.set_title(f"{letter}  {heading(name)}")
    legend_below(figure, panels[0])
    caption = (
        "Safety outcomes, weighted by market share. Exposure weighs minor to critical incidents "
        f"{listed(map(str, SEVERITY_WEIGHTS[1:]))}, as a mean of {EXPOSURE_WINDOW} rounds. "
        "Lines are means over seeds, and the band runs from the 10th to the 90th percentile of baseline."
    )
    return Plot(caption, figure, "safety_outcomes")


def chapter(found: Dynamics) -> Chapter:
    effects = found.privacy_effects
    low, high = np.percentile(found.share["baseline"][:, -1], (10, 90))
    drawn: Rows = [
        [rung, seed, t, share, int(found.severity[rung][row, t])]
        for rung in _PATH_RUNGS
        for row, seed in enumerate(found.seeds[:PATHS_DRAWN])
        for t, share in enumerate(found.share[rung][row])
    ]
    return Chapter(
        "The ladder over time",
        "From all public to all private, over all rounds, "
        f"{listed(change(label(name), effects[name]) for name in ('market_gap', 'incident_exposure'))}.",
        [
            NONE_PUBLISHED,
            _gap_over_time(found),
            f"Under baseline, the final share of {found.provider} runs from {number(low, 2)} at the 10th "
            f"percentile to {number(high, 2)} at the 90th. Against its count of major and critical "
            f"incidents it has {correlation(found.incident_fit)}.",
            _path_dependence(found),
            _safety(found),
            Sheet(
                "dynamics_effects",
                "Means over all rounds: private_only (treated) against public_only (control).",
                ["Quantity", *EFFECT_HEADER],
                [[heading(name), *effect_values(effect)] for name, effect in effects.items()],
            ),
            trajectory_sheet("dynamics_by_round", found.series),
            Sheet("path_dependence", None, ["Rung", "Seed", "Round", "Share", "Severity"], drawn),
        ],
    )
