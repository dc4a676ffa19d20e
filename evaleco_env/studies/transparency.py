"""Compulsory disclosure of safety spending, under three scopes and two readings of a disclosure."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import compress, product

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.games.common.terms import FUNDER_TYPES, SAFETY, SAFETY_DIMENSION
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.statistics import ROUNDING_ERROR, Estimate, known_mean
from evaleco_env.studies.adapting import Cast, Search, touched
from evaleco_env.studies.cells import Cell, Outcome, Results, Setup, Study, Wanted, reads
from evaleco_env.studies.measures import is_present, users_lot
from evaleco_env.studies.verdicts import (
    AS_CHOSEN,
    Above,
    Below,
    Beyond,
    Claim,
    Hypothesis,
    Judgement,
    Variation,
    Within,
    varying,
)

CONTROL, MANDATE, WIDER = "baseline", "transparency_mandate", "transparency_eu_scope"
SCOPES = (MANDATE, WIDER, "transparency_universal")
READINGS = {"designed": False, "relative": True}  # the value of `disclosure_is_relative`
SEARCH = Search(("portfolio",), repeats=5, effort=0.5)
CASTS = SEARCHERS, HEURISTICS = Cast(SEARCH), Cast()

SAFETY_MINDED_FROM = 0.3  # a segment's need for safety
PRICE_DRIVEN_FROM = 0.25  # the cost sensitivity of one that is not safety-minded
GROUPS = ("safety-minded", "price-driven", "other")
NO_MOVE = 0.01  # of share
NO_RISE = 0.01  # of a budget: a search's stance drifts by less
ENTERPRISE_SHARES = FEW, MANY = 0.1, 0.7

_VARIATIONS = varying(
    transparency_weight_from=["experience"],
    disclosure_praise_above=(0.01, 0.15),
    funder_safety_weights=((0,) * len(FUNDER_TYPES), (0.1, 0.3, 0.9, 0.9)),
)


@dataclass(frozen=True)
class Transparency:
    """A change is from the control."""

    judgements: dict[str, Judgement]  # by reading
    investors: list[str]
    levels: dict[tuple[str, str], dict[str, float]]  # the control's, by (players, scope), then metric
    changes: dict[tuple[str, str, str], dict[str, Estimate]]  # by (reading, players, scope), then metric
    safety: dict[tuple[str, str, str], dict[str, Estimate]]  # allocations: likewise, then by provider
    moves: dict[str, dict[str, Estimate]]  # change in the investors' share: by reading, then group
    segment_moves: dict[str, dict[str, Estimate]]  # by reading, then segment
    by_enterprises: dict[str, dict[float, dict[str, Estimate]]]  # by reading, their share, then metric


def segment_groups(config: Config) -> np.ndarray:
    """[group, segment] bool, in the order of `GROUPS`."""
    segments = opening.segments(config)
    minded = np.array([each.needs[SAFETY_DIMENSION] >= SAFETY_MINDED_FROM for each in segments])
    thrifty = np.array([each.archetype.cost_sensitivity >= PRICE_DRIVEN_FROM for each in segments])
    return np.array([minded, thrifty & ~minded, ~thrifty & ~minded])


@reads("segment_share")
def standings(trace: Trace) -> dict[str, np.ndarray]:
    """Means over the rounds after the opening one."""
    share = trace.segment_share[:, 1:]  # [seed, round, provider, segment]
    sizes = trace.segment_fraction[:, 1:, :, None] * segment_groups(trace.config).T  # [seed, round, S, group]
    with np.errstate(invalid="ignore"):
        in_groups = share @ sizes / sizes.sum(axis=2, keepdims=True)
    return {
        "share_in_group": in_groups.mean(axis=1),  # [seed, provider, group]
        "share_in_segment": share.mean(axis=1),  # [seed, provider, segment]
        "share_of_provider": trace.market_share[:, 1:].mean(axis=1),  # [seed, provider], like the next
        "safety_of_provider": trace.portfolio[:, 1:, :, SAFETY].mean(axis=1),
    }


def _cell(cast: Cast, scope: str, reading: str, vary: Variation = AS_CHOSEN) -> Cell:
    return vary(cast.cell(scope)._replace(settings=(("disclosure_is_relative", READINGS[reading]),)))


def _with_enterprises(cell: Cell, share: float) -> Cell:
    """Organisations are that part of the market in every round."""
    fixed = {"dynamic_consumer_market": True, "enterprise_share_start": share, "enterprise_share_end": share}
    return Variation(tuple(fixed.items()))(cell)


def _casts(vary: Variation) -> list[Cast]:
    return touched(CASTS, vary, "disclosure_praise_above")  # a constant portfolio makes no news


def _cells(reading: str, setup: Setup, vary: Variation) -> Wanted:
    cells = [cast.cell(CONTROL) for cast in CASTS]
    scopes = SCOPES if vary == AS_CHOSEN else (MANDATE, WIDER)
    cells += [_cell(cast, scope, reading, vary) for cast in _casts(vary) for scope in scopes]
    contrast = Cell(CONTROL), _cell(HEURISTICS, MANDATE, reading, vary)
    cells += [_with_enterprises(cell, share) for cell in contrast for share in ENTERPRISE_SHARES]
    return [(cell, (standings, users_lot)) for cell in cells]


def _covered(setup: Setup, scope: str) -> np.ndarray:
    """[provider] bool"""
    config = setup.scenario(Cell(scope)).config
    return np.isin(range(len(config.providers)), opening.covered_providers(config)) & is_present(config)


def _names(setup: Setup, providers: np.ndarray) -> list[str]:
    return [provider.name for provider in compress(setup.config.providers, providers)]


def _total(values: np.ndarray, providers: np.ndarray) -> np.ndarray:
    """Of [seed, provider, ...] over some providers; NaN if there are none."""
    return values[:, providers].sum(axis=1) * (1.0 if providers.any() else np.nan)


def _mean_safety(played: Outcome, providers: np.ndarray) -> np.ndarray:
    return known_mean(played["safety_of_provider"][:, providers], axis=1)


def _investors(results: Results) -> np.ndarray:
    """The covered providers that spend more on safety than their mean: [provider] bool.

    They are picked without the mandate and over all seeds, so that its effect cannot pick them.
    """
    covered, spending = _covered(results.setup, MANDATE), results[CONTROL]["safety_of_provider"].mean(axis=0)
    return covered & (spending > known_mean(spending[covered]) + ROUNDING_ERROR)


def _moves(results: Results, treated: Cell, kept: str) -> list[Estimate]:
    """The change in the investors' share of each group or segment."""
    after, before = (_total(results[cell][kept], _investors(results)).T for cell in (treated, Cell(CONTROL)))
    return [HEURISTICS.change(*pair, results.setup) for pair in zip(after, before, strict=True)]


def _net_effects(results: Results, treated: Cell, enterprises: float) -> dict[str, np.ndarray]:
    """Each is [seed]."""
    after, before = (results[_with_enterprises(cell, enterprises)] for cell in (treated, Cell(CONTROL)))
    moved = _total(after["share_of_provider"] - before["share_of_provider"], _investors(results))
    return {"investors_share": moved, "welfare": after["welfare"] - before["welfare"]}


def _of_consumers(results: Results, treated: Cell) -> Iterator[Claim]:
    minded, thrifty, _ = _moves(results, treated, "share_in_group")
    yield Claim("Safety-minded users move to covered providers that invest", minded, Above())
    yield Claim("Price-driven users do not move", thrifty, Within(NO_MOVE))
    few, many = (_net_effects(results, treated, share) for share in ENTERPRISE_SHARES)
    moved, gained = (HEURISTICS.change(many[name], few[name], results.setup) for name in many)
    yield Claim("The net move depends on the enterprise share", moved, Beyond(0))
    yield Claim("So does the change in satisfaction", gained, Beyond(0), counts=False)


def _of_the_newly_covered(results: Results, cast: Cast, reading: str, vary: Variation) -> Iterator[Claim]:
    setup = results.setup
    others = _covered(setup, MANDATE)
    added = _covered(setup, WIDER) & ~others
    wider, narrower = (results[_cell(cast, scope, reading, vary)] for scope in (WIDER, MANDATE))
    who, spending = " and ".join(_names(setup, added)) or "a further provider", _mean_safety(wider, added)
    raised = cast.change(spending, _mean_safety(narrower, added), setup)
    shortfall = cast.change(_mean_safety(wider, others), spending, setup)
    either = [
        Claim(f"Covering {who} raises its safety allocation", raised, Above(NO_RISE), cast.name, False),
        Claim("The others covered spend more on safety", shortfall, Above(NO_RISE), cast.name, False),
    ]
    yield from either
    stronger = min(either, key=lambda claim: ("held", "unclear", "contradicted").index(claim.verdict))
    yield stronger._replace(words=f"One of those two is so for {who}", counts=bool(cast.search))
    shares = (_total(played["share_of_provider"], added) for played in (wider, narrower))
    lost = cast.change(next(shares), next(shares), setup)
    yield Claim("Being covered costs it share", lost, Below(), cast.name, False)


def _claims(reading: str, results: Results, vary: Variation) -> Iterator[Claim]:
    yield from _of_consumers(results, _cell(HEURISTICS, MANDATE, reading, vary))
    for cast in _casts(vary):
        yield from _of_the_newly_covered(results, cast, reading, vary)


HYPOTHESES = {
    reading: Hypothesis(
        "Safety-minded users move to the covered providers that invest and price-driven ones stay, the net "
        "move depends on the enterprise share, and covering the open-source provider raises its safety "
        "spending or shows it to be low.",
        partial(_cells, reading),
        partial(_claims, reading),
        _VARIATIONS,
    )
    for reading in READINGS
}


def _outcomes(played: Outcome, covered: np.ndarray) -> dict[str, np.ndarray]:
    exempt = is_present(played.scenario.config) & ~covered
    return {
        "covered_safety": _mean_safety(played, covered),
        "exempt_safety": _mean_safety(played, exempt),
        "covered_share": _total(played["share_of_provider"], covered),
        "exempt_share": _total(played["share_of_provider"], exempt),
        "welfare": played["welfare"],
        "incidents": played["incidents"],
    }


def _wanted(setup: Setup) -> Wanted:
    for hypothesis in HYPOTHESES.values():
        yield from hypothesis.wanted(setup)


def _analyse(results: Results) -> Transparency:
    setup, present = results.setup, is_present(results.setup.config)
    levels, changes, safety = {}, {}, {}
    for reading, cast in product(READINGS, CASTS):
        played = {CONTROL: results[cast.cell(CONTROL)]}
        played |= {scope: results[_cell(cast, scope, reading)] for scope in SCOPES}
        for scope, outcome in played.items():
            spent = [cast.level(each, setup) for each in outcome["safety_of_provider"].T[present]]
            safety[reading, cast.name, scope] = dict(zip(_names(setup, present), spent, strict=True))
        for scope in SCOPES:
            after, before = (_outcomes(played[each], _covered(setup, scope)) for each in (scope, CONTROL))
            levels[cast.name, scope] = {name: cast.level(before[name], setup).mean for name in before}
            changes[reading, cast.name, scope] = {
                name: cast.change(after[name], before[name], setup) for name in after
            }
    mandates = {reading: _cell(HEURISTICS, MANDATE, reading) for reading in READINGS}
    segments = [segment.name for segment in opening.segments(setup.config)]
    return Transparency(
        judgements={reading: hypothesis.judge(results) for reading, hypothesis in HYPOTHESES.items()},
        investors=_names(setup, _investors(results)),
        levels=levels,
        changes=changes,
        safety=safety,
        moves={
            reading: dict(zip(GROUPS, _moves(results, cell, "share_in_group"), strict=True))
            for reading, cell in mandates.items()
        },
        segment_moves={
            reading: dict(zip(segments, _moves(results, cell, "share_in_segment"), strict=True))
            for reading, cell in mandates.items()
        },
        by_enterprises={
            reading: {
                share: {
                    name: HEURISTICS.level(effect, setup)
                    for name, effect in _net_effects(results, cell, share).items()
                }
                for share in ENTERPRISE_SHARES
            }
            for reading, cell in mandates.items()
        },
    )


STUDY = Study("Some providers must disclose their safety spending.", _wanted, _analyse)
