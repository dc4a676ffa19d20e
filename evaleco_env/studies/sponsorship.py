"""Benchmark sponsorship: what paid access earns a provider when it is disclosed, hidden or rotated.

An edge is the sponsors' standing, less that of the same providers on the same seed without sponsorship.
The paper's heuristics decide each hypothesis. Providers searched under each condition stand beside them.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.evaluation.metrics import run_metrics
from evaleco_env.games.v0.config.case_studies import ASSUMPTIONS
from evaleco_env.games.v0.config.opening import present_providers, sponsors
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.statistics import Effect, Estimate, estimate, known_mean
from evaleco_env.studies import published
from evaleco_env.studies.adapting import Cast, Search
from evaleco_env.studies.cells import Cell, Results, Setup, Study, Wanted, reads
from evaleco_env.studies.exposures import (
    EXPOSURE_VARIATIONS,
    OFFSETS,
    around,
    first_exposure,
)
from evaleco_env.studies.measures import by_round, effects, ratio
from evaleco_env.studies.verdicts import (
    AS_CHOSEN,
    Above,
    Below,
    Claim,
    Expected,
    Hypothesis,
    Judgement,
    Variation,
    Within,
    varying,
)

NONE = "no_sponsorship"
TERMS = DISCLOSED, HIDDEN, ROTATED = (
    "sponsorship_disclosed",
    "sponsorship_undisclosed",
    "sponsorship_rotation",
)
EDGES = SCORE, SHARE, FUNDING = "score_margin", "share", "part_of_funding"
METRICS = ("hhi", "cumulative_satisfaction")
WINDOW = 6  # rounds before the first exposure, and from it on
NO_SHARE = Within(0.01)
NO_SCORE = Within(0.0005)  # half of what the best of five draws adds to a composite score
HEURISTICS, ADAPTED = Cast(), Cast(Search(("portfolio", "focus"), repeats=5))

_ONLY_IF_HIDDEN = {*ASSUMPTIONS["exposure"], "exposed_benchmark_trust", "exposure_audit_pressure"}
_UNFELT = {  # the settings that cannot bear on a condition, so that it is not played again for them
    NONE: {*ASSUMPTIONS["sponsorship"], *ASSUMPTIONS["exposure"]},
    DISCLOSED: {*_ONLY_IF_HIDDEN, "sponsor_rotation_period"},
    HIDDEN: {"disclosed_benchmark_trust", "sponsor_rotation_period"},
    ROTATED: _ONLY_IF_HIDDEN,
}

Series = dict[str, np.ndarray]
Periods = Callable[[str], dict[str, Series]]  # from terms to mean edges: by period, then edge
Stated = Iterator[tuple[str, np.ndarray, Expected]]  # words, a value a seed, what is expected


@dataclass(frozen=True)
class Sponsorship:
    sponsors: list[str]
    hidden: Judgement
    disclosed: Judgement
    rotated: Judgement
    exposed_part: float  # of the seeds
    exposure_round: Estimate  # of the first
    by_round: dict[str, dict[str, list[Estimate]]]  # by edge, then terms, then round
    by_offset: dict[str, list[Estimate]]  # of hidden sponsors: by edge, then `OFFSETS`
    by_period: dict[tuple[str, str], dict[str, Estimate]]  # by terms and period, then edge
    effects: dict[str, dict[str, Effect]]  # by terms, then metric


def _cell(condition: str, vary: Variation, cast: Cast) -> Cell:
    felt = tuple(change for change in vary.settings if change[0] not in _UNFELT[condition])
    return vary._replace(settings=felt)(cast.cell(condition))


def _casts(vary: Variation) -> tuple[Cast, ...]:
    """Searching again for each variation would take fifteen times as long."""
    return (HEURISTICS, ADAPTED) if vary == AS_CHOSEN else (HEURISTICS,)


def _everyones_standing(trace: Trace) -> Series:
    return {"scores": trace.score, "shares": trace.market_share, "funds": trace.funding}


def _standing(everyones: Mapping[str, np.ndarray], config: Config) -> Series:
    """Of the config's first sponsors together: each is [seed, round]."""
    own = sponsors(config)
    rivals = [p for p in present_providers(config) if p not in own]
    scores, funds = everyones["scores"], everyones["funds"]
    return {
        SCORE: known_mean(scores[..., own], axis=-1) - known_mean(scores[..., rivals], axis=-1),
        SHARE: everyones["shares"][..., own].sum(axis=-1),
        FUNDING: ratio(funds[..., own].sum(axis=-1), funds.sum(axis=-1)),
    }


@reads("sponsor")
def _sponsors_standing(trace: Trace) -> Series:
    in_term = trace.sponsor[..., sponsors(trace.config)].any(axis=-1)  # [seed, round]
    return {**_standing(_everyones_standing(trace), trace.config), "in_term": in_term}


def _welfare(trace: Trace) -> Series:
    return {"cumulative_satisfaction": trace.market_satisfaction.sum(axis=1)}


def _cells(setup: Setup, vary: Variation) -> Wanted:
    for cast in _casts(vary):
        yield _cell(NONE, vary, cast), (_everyones_standing,)
        yield from ((_cell(terms, vary, cast), (_sponsors_standing,)) for terms in TERMS)
        yield _cell(HIDDEN, vary, cast), (first_exposure,)


def _edges(results: Results, vary: Variation, cast: Cast, terms: str) -> Series:
    """Each is [seed, round]."""
    treated = results[_cell(terms, vary, cast)]
    without = _standing(results[_cell(NONE, vary, cast)].values, treated.scenario.config)
    return {edge: treated[edge] - without[edge] for edge in EDGES}


def _periods(results: Results, vary: Variation, cast: Cast, terms: str) -> dict[str, Series]:
    """Mean edges by period: each is [seed]. Before and after go by the hidden sponsor's first exposure."""
    exposure = results[_cell(HIDDEN, vary, cast)]["exposure_round"][:, None]
    t = np.arange(results.setup.config.rounds)
    third, in_term = 3 * t // len(t), results[_cell(terms, vary, cast)]["in_term"]
    periods = {
        "whole game": t >= 0,
        "before": (t >= exposure - WINDOW) & (t < exposure),
        "after": (t >= exposure) & (t < exposure + WINDOW),
        "middle third": third == 1,
        "last third": third == 2,
        "in term": in_term,
        "out of term": ~in_term,
    }
    edges = _edges(results, vary, cast, terms)
    return {
        period: {edge: known_mean(np.where(during, series, np.nan), axis=1) for edge, series in edges.items()}
        for period, during in periods.items()
    }


def _of_hidden(periods: Periods) -> Stated:
    own = periods(HIDDEN)
    before, after = own["before"], own["after"]
    yield "Before exposure it has an edge in score", before[SCORE], Above()
    yield "Before exposure it has an edge in share", before[SHARE], Above()
    for edge, words in ((SCORE, "score"), (SHARE, "share"), (FUNDING, "funding")):
        yield f"Exposure lowers its edge in {words}", after[edge] - before[edge], Below()
    yield "After exposure no edge in share is left", after[SHARE], Below(NO_SHARE.margin)


def _of_disclosed(periods: Periods) -> Stated:
    own, hidden = periods(DISCLOSED), periods(HIDDEN)
    yield "It has an edge in score", own["whole game"][SCORE], Above()
    yield "It has an edge in share", own["whole game"][SHARE], Above()
    yield (
        "Its edge in share is smaller than a hidden sponsor's before exposure",
        own["before"][SHARE] - hidden["before"][SHARE],
        Below(),
    )
    yield (
        "Its edge in share is steady from the game's middle third to its last",
        own["last third"][SHARE] - own["middle third"][SHARE],
        NO_SHARE,
    )


def _of_rotated(periods: Periods) -> Stated:
    later = periods(ROTATED)["out of term"]
    yield "Out of term, the first sponsor has no edge in score", later[SCORE], NO_SCORE
    yield "Out of term, the first sponsor has no edge in share", later[SHARE], NO_SHARE


def _claims(stated: Callable[[Periods], Stated], results: Results, vary: Variation) -> Iterator[Claim]:
    for cast in _casts(vary):
        for words, values, expected in stated(partial(_periods, results, vary, cast)):
            yield Claim(words, cast.level(values, results.setup), expected, cast.name, cast == HEURISTICS)


_THREE = ("sponsors", ("Orion Labs", "Apex AI", "Genesis Systems"))
_ON_ANY_TERMS = (
    *varying(privacy=("public_only", "private_only")),
    Variation((("sponsors", ("Spark AI",)),), name="a small sponsor"),
    Variation((_THREE,), name="three sponsors"),
    Variation((_THREE, ("sponsor_dilution", False)), name="three sponsors, undiluted"),
    Variation((("sponsored_benchmarks", ("Safety Evaluation",)),), name="one benchmark"),
    Variation((("sponsored_benchmarks", tuple(published.GAPS)),), name="every benchmark"),
    *varying(premium_submissions_per_round=(2, 12), sponsorship_fee=(0.0, 0.02)),
)
_IF_DISCLOSED = varying(disclosed_benchmark_trust=(0.5, 1.0))
_IF_HIDDEN = (
    *EXPOSURE_VARIATIONS,
    *varying(exposed_benchmark_trust=(0.2, 1.0), exposure_audit_pressure=(0.0, 0.4)),
)
_IF_ROTATED = varying(sponsor_rotation_period=(3, 12))

HYPOTHESES = (
    Hypothesis(
        "A hidden sponsor builds a lead and loses it on exposure.",
        _cells,
        partial(_claims, _of_hidden),
        (*_ON_ANY_TERMS, *_IF_HIDDEN),
    ),
    Hypothesis(
        "A disclosed sponsor keeps a smaller, steady edge.",
        _cells,
        partial(_claims, _of_disclosed),
        (*_ON_ANY_TERMS, *_IF_DISCLOSED),
    ),
    Hypothesis(
        "Rotation leaves no lasting edge.",
        _cells,
        partial(_claims, _of_rotated),
        (*_ON_ANY_TERMS, *_IF_DISCLOSED, *_IF_ROTATED),
    ),
)
_SHOWN = (
    (HIDDEN, "before"),
    (HIDDEN, "after"),
    (HIDDEN, "whole game"),
    (DISCLOSED, "whole game"),
    (ROTATED, "in term"),
    (ROTATED, "out of term"),
)


def _wanted(setup: Setup) -> Wanted:
    yield from ((Cell(condition), (run_metrics, _welfare)) for condition in (NONE, *TERMS))
    for hypothesis in HYPOTHESES:
        yield from hypothesis.wanted(setup)


def _analyse(results: Results) -> Sponsorship:
    hidden, disclosed, rotated = (hypothesis.judge(results) for hypothesis in HYPOTHESES)
    edges = {terms: _edges(results, AS_CHOSEN, HEURISTICS, terms) for terms in TERMS}
    periods = {terms: _periods(results, AS_CHOSEN, HEURISTICS, terms) for terms in TERMS}
    config, exposure = results[HIDDEN].scenario.config, results[HIDDEN]["exposure_round"]
    return Sponsorship(
        sponsors=[config.providers[p].name for p in sponsors(config)],
        hidden=hidden,
        disclosed=disclosed,
        rotated=rotated,
        exposed_part=float(np.isfinite(exposure).mean()),
        exposure_round=estimate(exposure),
        by_round={edge: {terms: by_round(edges[terms][edge]) for terms in TERMS} for edge in EDGES},
        by_offset={edge: by_round(around(edges[HIDDEN][edge], exposure, OFFSETS)) for edge in EDGES},
        by_period={
            (terms, period): {edge: estimate(periods[terms][period][edge]) for edge in EDGES}
            for terms, period in _SHOWN
        },
        effects={terms: effects(results[terms], results[NONE], METRICS) for terms in TERMS},
    )


STUDY = Study("A sponsor's edge when its paid access is disclosed, hidden or rotated.", _wanted, _analyse)
