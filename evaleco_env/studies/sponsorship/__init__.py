"""Benchmark sponsorship: what paid access earns a provider when it is disclosed, hidden or rotated."""

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.figures.style import new_figure
from evaleco_env.games.v0.mechanisms.sponsorship import sponsors
from evaleco_env.statistics import estimate
from evaleco_env.studies.common.arms import Results, keep
from evaleco_env.studies.common.chapter import Parts, Plot, Study
from evaleco_env.studies.common.exposures import around_exposure
from evaleco_env.studies.common.hypotheses import AS_CHOSEN, Contrast
from evaleco_env.studies.common.marks import band, exposure_axis
from evaleco_env.studies.common.providers import HEURISTICS
from evaleco_env.studies.common.series import by_round
from evaleco_env.studies.common.sheets import Sheet, effects_sheet
from evaleco_env.studies.common.wording import changes, headed, heading, listed, number
from evaleco_env.studies.sponsorship import claims
from evaleco_env.studies.sponsorship.claims import DISCLOSED, EDGES, HIDDEN, NONE, ROTATED, TERMS

MEASURES = ("hhi", "cumulative_satisfaction")
_COLOURS = dict(zip(TERMS, ("#0072B2", "#D55E00", "#009E73"), strict=True))
_SHOWN = {
    HIDDEN: ("before", "after", "whole game"),
    DISCLOSED: ("whole game",),
    ROTATED: ("in term", "out of term"),
}


def _welfare(trace: Trace) -> dict[str, np.ndarray]:
    return {"cumulative_satisfaction": trace.market_satisfaction.sum(axis=1)}


def _over_time(results: Results) -> Parts:
    edges = {terms: claims.edges_by_round(results, AS_CHOSEN, HEURISTICS, terms) for terms in TERMS}
    rounds = {edge: {terms: by_round(edges[terms][edge]) for terms in TERMS} for edge in EDGES}
    exposed = {
        edge: around_exposure(edges[HIDDEN][edge], results[HIDDEN]["exposure_round"]) for edge in EDGES
    }
    figure, (above, below) = new_figure(2, len(EDGES), height=4.2)
    for edge, top, bottom in zip(EDGES, above, below, strict=True):
        for terms, series in rounds[edge].items():
            band(top, series, _COLOURS[terms], terms)
        top.set_title(heading(edge))
        band(bottom, exposed[edge], _COLOURS[HIDDEN])
        exposure_axis(bottom)
    above[0].set_ylabel("Edge")
    below[0].set_ylabel("Hidden sponsor's edge")
    caption = "The first sponsor's edge by round, and a hidden one's around its first exposure."
    yield Plot(caption, figure, "sponsorship")
    yield Sheet.long("sponsorship_by_round", ["Edge", "Condition", "Round", "Mean"], rounds)
    yield Sheet.columns("sponsorship_around_exposure", "Rounds since exposure", headed(exposed))


def _parts(results: Results) -> Parts:
    config, exposure = results[HIDDEN].config, results[HIDDEN]["exposure_round"]
    yield (
        f"Sponsorship is assigned to {listed(config.providers[p].name for p in sponsors(config))}. An edge "
        "is the sponsor's standing less its own on the same seed without sponsorship. The score margin is "
        "its composite score less its rivals' mean, and its part of funding is of all that providers "
        f"receive. A hidden sponsorship comes out on {np.isfinite(exposure).mean():.0%} of seeds, first in "
        f"round {number(estimate(exposure), 1)}."
    )
    yield (
        "The margins of the claims of no edge were fixed beforehand. Read them beside the edges: one "
        "that is wider than the edge itself is easily met."
    )
    yield (
        "These are claims about what a sponsor earns, and the heuristics decide them. Beside them stand "
        "providers that searched for a portfolio and a focus under each condition, with intervals "
        "between independent searches. The variations, the figure and the last tables are of heuristics."
    )
    yield from _over_time(results)
    yield from claims.HYPOTHESES
    effects = {terms: Contrast(results[terms], results[NONE]).effects(MEASURES) for terms in TERMS}
    yield " ".join(f"Under {terms}, {changes(row, *MEASURES)}." for terms, row in effects.items())
    periods = {terms: claims.edges_by_period(results, AS_CHOSEN, HEURISTICS, terms) for terms in TERMS}
    means = {
        (terms, period): {heading(edge): estimate(periods[terms][period][edge]) for edge in EDGES}
        for terms, shown in _SHOWN.items()
        for period in shown
    }
    caption = (
        f"The first sponsor's mean edge. Before and after the first exposure are {claims.WINDOW} rounds each."
    )
    yield Sheet.wide("sponsorship_edges", ["Condition", "Period"], means, caption, claims.DIGITS)
    caption = (
        "Each condition (treated) against no_sponsorship. HHI is over the last five rounds, and "
        "satisfaction is summed over all."
    )
    yield effects_sheet("sponsorship_market", "Condition", effects, caption)


_LIMITS = (
    "no provider chooses whether to sponsor or to hide it. In the default world our margin in share is wider "
    "than any sponsor's gain, so the claims that use it are easily met, and a secret that lasts is hardly "
    "tested."
)
STUDY = Study(
    "Benchmark sponsorship", _parts, keep([NONE, *TERMS], _welfare), claims.HYPOTHESES, limits=_LIMITS
)
