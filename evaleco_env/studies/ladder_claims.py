"""What the paper's figures say of the privacy ladder, as claims that can fail."""

from collections.abc import Iterator

import numpy as np

from evaleco_env.evaluation.metrics import run_metrics
from evaleco_env.statistics import ROUNDING_ERROR, estimate, known_mean
from evaleco_env.studies.cells import Results, Setup, Wanted
from evaleco_env.studies.measures import (
    capabilities,
    final_gaps,
    headline,
    scored_benchmarks,
    skill_surplus,
)
from evaleco_env.studies.verdicts import (
    Above,
    Below,
    Claim,
    Hypothesis,
    Variation,
    Within,
    difference,
    varying,
)

EQUAL_START = "initial_uniform_capability"
SAME_GAP = Within(0.004)  # the tolerance of our check against the published gaps
SAME_HHI = Within(0.02)  # a sixth of its standard deviation between seeds
SAME_SATISFACTION = Within(0.005)
_RUNGS = ("public_only", "iid_holdout", "private_dominant", "private_only")


def _cells(setup: Setup, vary: Variation) -> Wanted:
    yield from ((vary(rung), (final_gaps, run_metrics)) for rung in _RUNGS)
    yield vary("public_only"), (capabilities,)


def _slopes(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of each seed's least-squares line through x [benchmark] and the known ones of y [seed, benchmark]."""
    known = np.where(np.isnan(y), np.nan, x)
    centred = known - known_mean(known, axis=1)[:, None]
    spread = known_mean(np.square(centred), axis=1)
    return known_mean(centred * y, axis=1) / np.where(spread > ROUNDING_ERROR**2, spread, np.nan)


def _claims(results: Results, vary: Variation) -> Iterator[Claim]:
    outcomes = [results[vary(rung)] for rung in _RUNGS]
    open_market, closed_market = outcomes[0], outcomes[-1]
    scored = scored_benchmarks(open_market, open_market["gap"])
    kept = [scored[name] for name in headline(scored)]
    public, lagged, mild, private = (outcome["gap"][:, kept] for outcome in outcomes)  # [seed, benchmark]
    pool = open_market.scenario.config.benchmarks
    surplus = skill_surplus(open_market)[[np.argmax(pool[b].weights) for b in kept]]

    def size(gaps: np.ndarray) -> np.ndarray:
        return known_mean(np.abs(gaps), axis=1)

    yield Claim("Privacy shrinks the mean size of the gaps", difference(size(private), size(public)), Below())
    yield Claim(
        "Δg falls with the surplus of a benchmark's skill (slope)",
        estimate(_slopes(surplus, private - public)),
        Below(),
    )
    yield Claim(
        "A strong shift of weights moves gaps more than a mild one",
        difference(size(private - public), size(mild - public)),
        Above(),
    )
    lag_effects = map(difference, lagged.T, public.T)
    yield Claim(
        "The lag alone moves no gap (the one that it moves most)",
        max(lag_effects, key=lambda effect: np.nan_to_num(abs(effect.mean))),
        SAME_GAP,
    )
    yield Claim(
        "Privacy leaves the final HHI as it is",
        difference(closed_market["hhi_final"], open_market["hhi_final"]),
        SAME_HHI,
    )
    yield Claim(
        "Privacy leaves market satisfaction as it is",
        difference(closed_market["mean_satisfaction"], open_market["mean_satisfaction"]),
        SAME_SATISFACTION,
        counts=False,
    )


HYPOTHESIS = Hypothesis(
    "Private benchmarks bring scores closer to satisfaction. They do so by shifting weight away from the "
    "skills in surplus, not by the lag, and they leave concentration as it is. We read these claims from the "
    "published figures.",
    _cells,
    _claims,
    # Round 39 is a round of fresh scores at lag 13, as at lag 3. At lag 6 its scores are three rounds old.
    [*varying(sigma_prior=(0.0, 0.2), evaluation_lag=(1, 6, 13)), Variation(condition=EQUAL_START)],
)
