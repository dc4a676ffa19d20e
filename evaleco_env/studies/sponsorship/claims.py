"""The hypotheses on hidden, disclosed and rotating sponsors.

An edge is the sponsors' standing, less that of the same providers on the same seed without sponsorship.
The paper's heuristics decide each hypothesis. Providers searched under each condition stand beside them.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.games.v0.config.opening import present_providers
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms import ASSUMPTIONS
from evaleco_env.games.v0.mechanisms.sponsorship import sponsors
from evaleco_env.statistics import known_mean
from evaleco_env.studies.common import published
from evaleco_env.studies.common.arms import Arm, Results, Wanted, keep, reads
from evaleco_env.studies.common.claims import Above, Below, Claim, Expected, Within
from evaleco_env.studies.common.exposures import EXPOSURE_VARIATIONS, first_exposure
from evaleco_env.studies.common.hypotheses import AS_CHOSEN, Hypothesis, Variation, varying
from evaleco_env.studies.common.providers import HEURISTICS, Providers, Search
from evaleco_env.studies.common.series import ratio

NONE = "no_sponsorship"
TERMS = DISCLOSED, HIDDEN, ROTATED = (
    "sponsorship_disclosed",
    "sponsorship_undisclosed",
    "sponsorship_rotation",
)
EDGES = SCORE, SHARE, FUNDING = "score_margin", "share", "part_of_funding"
WINDOW = 6  # rounds before the first exposure, and from it on
DIGITS = 5  # an edge in score is about 0.001
NO_SHARE = Within(0.01)
NO_SCORE = Within(0.0005)  # half of what the best of five draws adds to a composite score
SEARCH = Search(("portfolio", "focus"), repeats=5)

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


def _arm(condition: str, vary: Variation, who: Providers) -> Arm:
    felt = tuple(change for change in vary.settings if change[0] not in _UNFELT[condition])
    return vary._replace(settings=felt)(who.arm(condition))


def _touched(vary: Variation) -> tuple[Providers, ...]:
    """Searching again for each variation would take fifteen times as long."""
    return (HEURISTICS, SEARCH) if vary == AS_CHOSEN else (HEURISTICS,)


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


def _arms(vary: Variation) -> Wanted:
    for who in _touched(vary):
        yield from keep([_arm(NONE, vary, who)], _everyones_standing)
        yield from keep((_arm(terms, vary, who) for terms in TERMS), _sponsors_standing)
        yield from keep([_arm(HIDDEN, vary, who)], first_exposure)


def edges_by_round(results: Results, vary: Variation, who: Providers, terms: str) -> Series:
    """Each is [seed, round]."""
    treated = results[_arm(terms, vary, who)]
    without = _standing(results[_arm(NONE, vary, who)].values, treated.config)
    return {edge: treated[edge] - without[edge] for edge in EDGES}


def edges_by_period(results: Results, vary: Variation, who: Providers, terms: str) -> dict[str, Series]:
    """Mean edges by period: each is [seed]. Before and after go by the hidden sponsor's first exposure."""
    exposure = results[_arm(HIDDEN, vary, who)]["exposure_round"][:, None]
    t = np.arange(results.setup.config.rounds)
    third, in_term = 3 * t // len(t), results[_arm(terms, vary, who)]["in_term"]
    periods = {
        "whole game": t >= 0,
        "before": (t >= exposure - WINDOW) & (t < exposure),
        "after": (t >= exposure) & (t < exposure + WINDOW),
        "middle third": third == 1,
        "last third": third == 2,
        "in term": in_term,
        "out of term": ~in_term,
    }
    edges = edges_by_round(results, vary, who, terms)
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
    ahead = own["before"][SHARE] - hidden["before"][SHARE]
    yield "Its edge in share is smaller than a hidden sponsor's before exposure", ahead, Below()
    drift = own["last third"][SHARE] - own["middle third"][SHARE]
    yield "Its edge in share is steady from the game's middle third to its last", drift, NO_SHARE


def _of_rotated(periods: Periods) -> Stated:
    later = periods(ROTATED)["out of term"]
    yield "Out of term, the first sponsor has no edge in score", later[SCORE], NO_SCORE
    yield "Out of term, the first sponsor has no edge in share", later[SHARE], NO_SHARE


def _claims(stated: Callable[[Periods], Stated], results: Results, vary: Variation) -> Iterator[Claim]:
    for who in _touched(vary):
        for words, values, expected in stated(partial(edges_by_period, results, vary, who)):
            yield Claim(words, who.level(values), expected, who.name, who == HEURISTICS)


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
_IF_HIDDEN = EXPOSURE_VARIATIONS + varying(
    exposed_benchmark_trust=(0.2, 1.0), exposure_audit_pressure=(0.0, 0.4)
)
_IF_ROTATED = varying(sponsor_rotation_period=(3, 12))
_STATED = {
    "hidden": ("A hidden sponsor builds a lead and loses it on exposure.", _of_hidden, _IF_HIDDEN),
    "disclosed": ("A disclosed sponsor keeps a smaller, steady edge.", _of_disclosed, _IF_DISCLOSED),
    "rotating": ("Rotation leaves no lasting edge.", _of_rotated, _IF_DISCLOSED + _IF_ROTATED),
}
HYPOTHESES = [
    Hypothesis(
        f"sponsorship_{kind}",
        words,
        _arms,
        partial(_claims, stated),
        _ON_ANY_TERMS + variations,
        subject=f"The hypothesis on {kind} sponsors",
        digits=DIGITS,
    )
    for kind, (words, stated, variations) in _STATED.items()
]
