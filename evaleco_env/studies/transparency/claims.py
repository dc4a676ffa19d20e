"""The hypothesis on compulsory disclosure, under each reading, and the moves of users that it rests on."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.games.common.segments import segments
from evaleco_env.games.common.terms import FUNDER_TYPES, SAFETY, SAFETY_DIMENSION
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms.transparency import covered_providers
from evaleco_env.statistics import ROUNDING_ERROR, Estimate, known_mean
from evaleco_env.studies.common.arms import Arm, ArmResults, Results, Setup, Wanted, keep, reads
from evaleco_env.studies.common.claims import Above, Below, Beyond, Claim, Within
from evaleco_env.studies.common.hypotheses import AS_CHOSEN, Hypothesis, Variation, varying
from evaleco_env.studies.common.providers import HEURISTICS, Providers, Search
from evaleco_env.studies.common.series import is_present, roster, users_lot

CONTROL, MANDATE, WIDER = "baseline", "transparency_mandate", "transparency_eu_scope"
SCOPES = (MANDATE, WIDER, "transparency_universal")
READINGS = {"designed": False, "relative": True}  # the value of `disclosure_is_relative`
SEARCH = Search(("portfolio",), repeats=5, effort=0.5)
PROVIDERS = (SEARCH, HEURISTICS)

SAFETY_MINDED_FROM = 0.3  # a segment's need for safety
PRICE_DRIVEN_FROM = 0.25  # the cost sensitivity of one that is not safety-minded
GROUPS = ("safety-minded", "price-driven", "other")
NO_MOVE = 0.01  # of share
NO_RISE = 0.01  # of a budget: a search's stance drifts by less
ENTERPRISE_SHARES = 0.1, 0.7

_VARIATIONS = varying(
    transparency_weight_from=["experience"],
    disclosure_praise_above=(0.01, 0.15),
    funder_safety_weights=((0,) * len(FUNDER_TYPES), (0.1, 0.3, 0.9, 0.9)),
)


def segment_groups(config: Config) -> np.ndarray:
    """[group, segment] bool, in the order of `GROUPS`."""
    market = segments(config)
    minded = np.array([each.needs[SAFETY_DIMENSION] >= SAFETY_MINDED_FROM for each in market])
    thrifty = np.array([each.archetype.cost_sensitivity >= PRICE_DRIVEN_FROM for each in market])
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


def mandated(who: Providers, scope: str, reading: str, vary: Variation = AS_CHOSEN) -> Arm:
    return vary(who.arm(scope).where(disclosure_is_relative=READINGS[reading]))


def _with_enterprises(arm: Arm, share: float) -> Arm:
    """Organisations are that part of the market in every round."""
    return arm.where(dynamic_consumer_market=True, enterprise_share_start=share, enterprise_share_end=share)


def _touched(vary: Variation) -> tuple[Providers, ...]:
    """A constant portfolio makes no news, so searched providers never feel the praise for a change."""
    return (HEURISTICS,) if vary.changes("disclosure_praise_above") else PROVIDERS


def _arms(reading: str, vary: Variation) -> Wanted:
    arms = [who.arm(CONTROL) for who in PROVIDERS]
    scopes = SCOPES if vary == AS_CHOSEN else (MANDATE, WIDER)
    arms += [mandated(who, scope, reading, vary) for who in _touched(vary) for scope in scopes]
    contrast = Arm(CONTROL), mandated(HEURISTICS, MANDATE, reading, vary)
    arms += [_with_enterprises(arm, share) for arm in contrast for share in ENTERPRISE_SHARES]
    return keep(arms, standings, users_lot)


def covered_by(setup: Setup, scope: str) -> np.ndarray:
    """[provider] bool"""
    config = setup.scenario(Arm(scope)).config
    return np.isin(range(len(config.providers)), covered_providers(config)) & is_present(config)


def total(values: np.ndarray, providers: np.ndarray) -> np.ndarray:
    """Of [seed, provider, ...] over some providers; NaN if there are none."""
    return values[:, providers].sum(axis=1) * (1.0 if providers.any() else np.nan)


def mean_safety(played: ArmResults, providers: np.ndarray) -> np.ndarray:
    return known_mean(played["safety_of_provider"][:, providers], axis=1)


def investors(results: Results) -> np.ndarray:
    """The covered providers that spend more on safety than their mean: [provider] bool.

    They are picked without the mandate and over all seeds, so that its effect cannot pick them.
    """
    covered, spending = (
        covered_by(results.setup, MANDATE),
        results[CONTROL]["safety_of_provider"].mean(axis=0),
    )
    return covered & (spending > known_mean(spending[covered]) + ROUNDING_ERROR)


def moves(results: Results, treated: Arm, kept: str) -> list[Estimate]:
    """The change in the investors' share of each group or segment."""
    after, before = (total(results[arm][kept], investors(results)).T for arm in (treated, Arm(CONTROL)))
    return list(map(HEURISTICS.change, after, before))


def net_effects(results: Results, treated: Arm, enterprises: float) -> tuple[np.ndarray, np.ndarray]:
    """On the investors' share and on satisfaction. Each is [seed]."""
    after, before = (results[_with_enterprises(arm, enterprises)] for arm in (treated, Arm(CONTROL)))
    moved = total(after["share_of_provider"] - before["share_of_provider"], investors(results))
    return moved, after["whole_game_satisfaction"] - before["whole_game_satisfaction"]


def _of_consumers(results: Results, treated: Arm) -> Iterator[Claim]:
    minded, thrifty, _ = moves(results, treated, "share_in_group")
    yield Claim("Safety-minded users move to covered providers that invest", minded, Above())
    yield Claim("Price-driven users do not move", thrifty, Within(NO_MOVE))
    few, many = (net_effects(results, treated, share) for share in ENTERPRISE_SHARES)
    moved, gained = map(HEURISTICS.change, many, few)
    yield Claim("The net move depends on the enterprise share", moved, Beyond(0))
    yield Claim("So does the change in satisfaction", gained, Beyond(0), counts=False)


def _of_the_newly_covered(results: Results, who: Providers, reading: str, vary: Variation) -> Iterator[Claim]:
    setup = results.setup
    others = covered_by(setup, MANDATE)
    added = covered_by(setup, WIDER) & ~others
    wider, narrower = (results[mandated(who, scope, reading, vary)] for scope in (WIDER, MANDATE))
    named, spending = (
        " and ".join(roster(setup.config, added)) or "a further provider",
        mean_safety(wider, added),
    )
    raised = who.change(spending, mean_safety(narrower, added))
    shortfall = who.change(mean_safety(wider, others), spending)
    either = [
        Claim(f"Covering {named} raises its safety allocation", raised, Above(NO_RISE), who.name, False),
        Claim("The others covered spend more on safety", shortfall, Above(NO_RISE), who.name, False),
    ]
    yield from either
    stronger = min(either, key=lambda claim: ("held", "unclear", "contradicted").index(claim.verdict))
    yield stronger._replace(words=f"One of those two is so for {named}", counts=who == SEARCH)
    lost = who.change(*(total(played["share_of_provider"], added) for played in (wider, narrower)))
    yield Claim("Being covered costs it share", lost, Below(), who.name, False)


def _claims(reading: str, results: Results, vary: Variation) -> Iterator[Claim]:
    yield from _of_consumers(results, mandated(HEURISTICS, MANDATE, reading, vary))
    for who in _touched(vary):
        yield from _of_the_newly_covered(results, who, reading, vary)


_SUBJECTS = {"designed": "As designed, the hypothesis", "relative": "With relative disclosure, it"}
HYPOTHESES = {
    reading: Hypothesis(
        f"transparency_{reading}",
        "Safety-minded users move to the covered providers that invest and price-driven ones stay, the net "
        "move depends on the enterprise share, and covering the open-source provider raises its safety "
        "spending or shows it to be low.",
        partial(_arms, reading),
        partial(_claims, reading),
        _VARIATIONS,
        _SUBJECTS[reading],
    )
    for reading in READINGS
}
