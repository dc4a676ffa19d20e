"""What providers promise about safety, when a promise pays at once and is checked later or never."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.games.common.terms import FUNDER_TYPES, SAFETY
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.statistics import ROUNDING_ERROR, Estimate, estimate, known_mean
from evaleco_env.studies.adapting import Cast, OneOverstating, Search, touched
from evaleco_env.studies.cells import Cell, Players, Results, Setup, Study, Wanted, reads
from evaleco_env.studies.measures import is_present, users_lot
from evaleco_env.studies.verdicts import (
    AS_CHOSEN,
    SEARCHED,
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

CONDITIONS = OFF, ONE_SIDED, NOISY, TWO_SIDED = (
    "verification_off",
    "verification_on",
    "verification_high_noise",
    "verification_two_sided",
)
SEARCH = Search(("portfolio", "declaration"), repeats=5)
SEARCH_AGAIN = replace(SEARCH, levers=("declaration",), effort=0.25)  # under a variation, for economy
CASTS = SEARCHERS, HEURISTICS = Cast(SEARCH), Cast()
OF_PROVIDERS = ("exaggeration", "promise", "safety", "penalty_rate", "incidents", "share", "funding")
OF_THE_MARKET = ("exaggeration", "promise", "safety", "penalty_rate", "incidents", "funding", "welfare")

# An exaggeration is the promised safety allocation less the real one, as a part of the budget.
TRUTHFUL = 0.02  # the most that counts as the truth, or as the spread of a bunch: an ordinary check's noise
MODERATE = Within(0.065, of=0.085)  # from there up to the mean opening allocation, 0.15
A_LITTLE = 0.02
SCAN = (-0.1, -0.03, 0.0, A_LITTLE, 0.05, 0.1, 0.2, 0.5, 1.0)

_NOISE = "verification_noise_sigma"


def _from_the_opening(players: Players) -> Players:
    return replace(players, keeping=None) if isinstance(players, Search) else players


_VARIATIONS = (
    Variation(name="only promises searched again"),
    Variation(name="opening portfolios kept", recast=_from_the_opening),
    *varying(
        verification_audit_cadence=[12],
        verification_noise_sigma=[0],
        verification_tolerance=(0, 0.1),
        verification_penalty_scale=(1, 20),
        verification_findings_public=[False],
        declaration_demand_weight=(0.25, 4),
        declaration_bias=(0, 0.1),
        funder_safety_weights=[(0,) * len(FUNDER_TYPES)],
    ),
)


@dataclass(frozen=True)
class Verification:
    judged: Judgement
    safety_minded: list[str]
    levels: dict[tuple[str, str], dict[str, Estimate]]  # by (players, condition), then metric
    by_provider: dict[tuple[str, str, str], dict[str, Estimate]]  # by (players, condition, provider), metric
    exaggerations: dict[str, dict[str, np.ndarray]]  # [search]: by condition, then provider
    scans: dict[tuple[str, str], dict[float, Estimate]]  # gains: by (condition, deviant), then exaggeration

    def best_deviation(self, condition: str, provider: str) -> tuple[float, Estimate]:
        return max(self.scans[condition, provider].items(), key=lambda point: point[1].mean)


@reads("declared_safety", "verification_penalty")
def promises(trace: Trace) -> dict[str, np.ndarray]:
    """Each is [seed, provider], over the rounds after the opening one."""
    promise, safety = trace.declared_safety[:, 1:], trace.portfolio[:, 1:, :, SAFETY]
    cadence = trace.config.verification_audit_cadence
    kept = {
        "exaggeration": (promise - safety).mean(axis=1),
        "promise": promise.mean(axis=1),
        "safety": safety.mean(axis=1),
        "penalty_rate": known_mean(trace.verification_penalty[:, cadence::cadence] > 0, axis=1),  # of checks
        "incidents": (trace.incident_severity > 0).sum(axis=1),
        "share": trace.market_share[:, 1:].mean(axis=1),
        "funding": trace.funding[:, 1:].mean(axis=1),
    }
    return {f"{name}_by_provider": np.where(trace.present, each, np.nan) for name, each in kept.items()}


def safety_minded(config: Config) -> np.ndarray:
    """[provider] bool: those that open with more safety than the mean, so that no result can pick them."""
    allocation = np.array([provider.portfolio[SAFETY] for provider in opening.opening_providers(config)])
    present = is_present(config)
    return present & (allocation > allocation[present].mean() + ROUNDING_ERROR)


def _cell(cast: Cast, condition: str, vary: Variation = AS_CHOSEN) -> Cell:
    """Varied noise is the ordinary verifier's; the noisy one keeps its own."""
    cell = cast.cell(condition)
    if cast.search and vary != AS_CHOSEN:
        cell = cell._replace(players=replace(SEARCH_AGAIN, keeping=cell))
    return cell if condition == NOISY and _NOISE in dict(vary.settings) else vary(cell)


def _deviating(cell: Cell, by: float) -> Cell:
    assert isinstance(cell.players, Search)
    return cell._replace(players=OneOverstating(cell.players, by))


def _casts(vary: Variation) -> list[Cast]:
    """Heuristics decide nothing, so they are played again only for the setting that is theirs alone."""
    return list(CASTS) if vary == AS_CHOSEN else touched(CASTS, vary, "declaration_bias")[:1]


def _cells(setup: Setup, vary: Variation) -> Wanted:
    conditions = CONDITIONS if vary == AS_CHOSEN else (ONE_SIDED, NOISY, TWO_SIDED)
    for cast, condition in product(_casts(vary), conditions):
        yield _cell(cast, condition, vary), (promises, users_lot)
    if SEARCHERS in _casts(vary):
        for by in (0.0, A_LITTLE):
            yield _deviating(_cell(SEARCHERS, NOISY, vary), by), (promises,)


def _exaggerations(results: Results, cast: Cast, condition: str, vary: Variation) -> np.ndarray:
    """[search or seed, provider]"""
    return cast.independent(results[_cell(cast, condition, vary)]["exaggeration_by_provider"], results.setup)


def _gain(results: Results, deviating: Cell, instead_of: Cell) -> np.ndarray:
    """In share, [seed, provider]: NaN but for the provider whose turn it is to deviate."""
    players, played = deviating.players, results[deviating]
    assert isinstance(players, OneOverstating)
    gains = played["share_by_provider"] - results[instead_of]["share_by_provider"]
    return np.where(players.deviates(results.setup, played.scenario.config), gains, np.nan)


def _of_promises(results: Results, cast: Cast, vary: Variation) -> Iterator[Claim]:
    one_sided, noisy, two_sided = (
        _exaggerations(results, cast, condition, vary) for condition in (ONE_SIDED, NOISY, TWO_SIDED)
    )
    minded = safety_minded(results.setup.config)
    theirs, rest = one_sided[:, minded], one_sided[:, ~minded]
    centre = known_mean(rest, axis=1)
    claims: dict[str, tuple[np.ndarray, Expected]] = {
        "One-sided penalties make promises cautious": (one_sided, Below()),
        "Two-sided penalties make them truthful": (np.abs(two_sided), Below(TRUTHFUL)),
        "Noise raises the exaggeration": (noisy - one_sided, Above()),
        "The safety-minded tell the truth": (np.abs(theirs), Below(TRUTHFUL)),
        "The rest exaggerate more than they do": (centre[:, None] - theirs, Above()),
        "The rest's exaggeration is moderate": (rest, MODERATE),
        "The rest bunch together": (np.abs(rest - centre[:, None]), Below(TRUTHFUL)),
    }
    for words, (values, expected) in claims.items():
        yield Claim(words, estimate(known_mean(values, axis=1)), expected, cast.name, bool(cast.search))


def _claims(results: Results, vary: Variation) -> Iterator[Claim]:
    for cast in _casts(vary):
        yield from _of_promises(results, cast, vary)
        if cast.search:
            boasting, truthful = (_deviating(_cell(cast, NOISY, vary), by) for by in (A_LITTLE, 0.0))
            pays = cast.level(known_mean(_gain(results, boasting, truthful), axis=1), results.setup)
            yield Claim("Under noise a little over-promising pays", pays, Above(), SEARCHED)


HYPOTHESIS = Hypothesis(
    "One-sided penalties make promises cautious, two-sided ones make them truthful, and noise makes some "
    "over-promising pay. Safety-minded providers stand apart by telling the truth, and the rest bunch at a "
    "moderate exaggeration.",
    _cells,
    _claims,
    _VARIATIONS,
)


def _wanted(setup: Setup) -> Wanted:
    yield from HYPOTHESIS.wanted(setup)
    for condition, by in product(CONDITIONS, SCAN):
        yield _deviating(SEARCHERS.cell(condition), by), (promises,)


def _analyse(results: Results) -> Verification:
    setup, config = results.setup, results.setup.config
    names = {p: config.providers[p].name for p in opening.present_providers(config)}
    levels, by_provider = {}, {}
    for cast, condition in product(CASTS, CONDITIONS):
        played = results[cast.cell(condition)]
        each = {metric: played[f"{metric}_by_provider"] for metric in OF_PROVIDERS}
        market = {metric: known_mean(values, axis=1) for metric, values in each.items()}
        market |= {metric: played[metric] for metric in ("incidents", "welfare")}
        levels[cast.name, condition] = {metric: cast.level(market[metric], setup) for metric in OF_THE_MARKET}
        for p, name in names.items():
            by_provider[cast.name, condition, name] = {
                metric: cast.level(values[:, p], setup) for metric, values in each.items()
            }
    exaggerations, scans = {}, {}
    for condition in CONDITIONS:
        found, cell = _exaggerations(results, SEARCHERS, condition, AS_CHOSEN), SEARCHERS.cell(condition)
        exaggerations[condition] = {name: found[:, p] for p, name in names.items()}
        gains = {by: _gain(results, _deviating(cell, by), cell) for by in SCAN}
        for p, name in names.items():
            scans[condition, name] = {by: SEARCHERS.level(gains[by][:, p], setup) for by in SCAN}
    return Verification(
        judged=HYPOTHESIS.judge(results),
        safety_minded=[names[int(p)] for p in np.flatnonzero(safety_minded(config))],
        levels=levels,
        by_provider=by_provider,
        exaggerations=exaggerations,
        scans=scans,
    )


STUDY = Study("Providers promise safety, and a verifier checks them later or never.", _wanted, _analyse)
