"""The hypothesis on what providers promise, and the arms in which they search for it or deviate from it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.games.common.terms import FUNDER_TYPES, SAFETY
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.statistics import ROUNDING_ERROR, estimate, known_mean
from evaleco_env.studies.common.arms import Arm, Players, Results, Wanted, keep, reads
from evaleco_env.studies.common.claims import Above, Below, Claim, Expected, Within
from evaleco_env.studies.common.hypotheses import AS_CHOSEN, Hypothesis, Variation, varying
from evaleco_env.studies.common.providers import HEURISTICS, OneOverstating, Providers, Search
from evaleco_env.studies.common.series import is_present, users_lot

CONDITIONS = OFF, ONE_SIDED, NOISY, TWO_SIDED = (
    "verification_off",
    "verification_on",
    "verification_high_noise",
    "verification_two_sided",
)
SEARCH = Search(("portfolio", "declaration"), repeats=5)
SEARCH_AGAIN = replace(SEARCH, levers=("declaration",), effort=0.25)  # under a variation, for economy
PROVIDERS = (SEARCH, HEURISTICS)

# An exaggeration is the promised safety allocation less the real one, as a part of the budget.
TRUTHFUL = 0.02  # the most that counts as the truth, or as the spread of a bunch: an ordinary check's noise
MODERATE = Within(0.065, of=0.085)  # from there up to the mean opening allocation, 0.15
A_LITTLE = 0.02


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


def _arm(who: Providers, condition: str, vary: Variation = AS_CHOSEN) -> Arm:
    """Varied noise is the ordinary verifier's; the noisy one keeps its own."""
    arm = who.arm(condition)
    if who == SEARCH and vary != AS_CHOSEN:
        arm = arm._replace(players=replace(SEARCH_AGAIN, keeping=arm))
    return arm if condition == NOISY and vary.changes("verification_noise_sigma") else vary(arm)


def deviating(arm: Arm, by: float) -> Arm:
    assert isinstance(arm.players, Search)
    return arm._replace(players=OneOverstating(arm.players, by))


def _touched(vary: Variation) -> tuple[Providers, ...]:
    """Heuristics decide nothing, so they are played again only for the setting that is theirs alone."""
    return PROVIDERS if vary == AS_CHOSEN else (HEURISTICS if vary.changes("declaration_bias") else SEARCH,)


def _arms(vary: Variation) -> Wanted:
    conditions = CONDITIONS if vary == AS_CHOSEN else (ONE_SIDED, NOISY, TWO_SIDED)
    yield from keep((_arm(*each, vary) for each in product(_touched(vary), conditions)), promises, users_lot)
    if SEARCH in _touched(vary):
        yield from keep((deviating(_arm(SEARCH, NOISY, vary), by) for by in (0.0, A_LITTLE)), promises)


def exaggerations(results: Results, who: Providers, condition: str, vary: Variation) -> np.ndarray:
    """[search or seed, provider]"""
    return who.independent(results[_arm(who, condition, vary)]["exaggeration_by_provider"])


def gain(results: Results, deviant: Arm, instead_of: Arm) -> np.ndarray:
    """In share, [seed, provider]: NaN but for the provider whose turn it is to deviate."""
    players, played = deviant.players, results[deviant]
    assert isinstance(players, OneOverstating)
    gains = played["share_by_provider"] - results[instead_of]["share_by_provider"]
    return np.where(players.deviates(results.setup, played.config), gains, np.nan)


def _of_promises(results: Results, who: Providers, vary: Variation) -> Iterator[Claim]:
    one_sided, noisy, two_sided = (
        exaggerations(results, who, condition, vary) for condition in (ONE_SIDED, NOISY, TWO_SIDED)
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
        yield Claim(words, estimate(known_mean(values, axis=1)), expected, who.name, who == SEARCH)


def _claims(results: Results, vary: Variation) -> Iterator[Claim]:
    for who in _touched(vary):
        yield from _of_promises(results, who, vary)
        if who == SEARCH:
            boasting, truthful = (deviating(_arm(who, NOISY, vary), by) for by in (A_LITTLE, 0.0))
            pays = who.level(known_mean(gain(results, boasting, truthful), axis=1))
            yield Claim("Under noise a little over-promising pays", pays, Above(), who.name)


HYPOTHESIS = Hypothesis(
    "verification",
    "One-sided penalties make promises cautious, two-sided ones make them truthful, and noise makes some "
    "over-promising pay. Safety-minded providers stand apart by telling the truth, and the rest bunch at a "
    "moderate exaggeration.",
    _arms,
    _claims,
    _VARIATIONS,
)
