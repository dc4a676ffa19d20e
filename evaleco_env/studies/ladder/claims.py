"""What the paper's figures say of the privacy ladder, as claims that can fail."""

from collections.abc import Iterator

import numpy as np

from evaleco_env.statistics import ROUNDING_ERROR, Estimate, estimate, known_mean
from evaleco_env.studies.common.arms import Results, keep
from evaleco_env.studies.common.claims import Above, Below, Claim, Within
from evaleco_env.studies.common.hypotheses import Contrast, Hypothesis, Variation, varying
from evaleco_env.studies.common.providers import HEURISTICS
from evaleco_env.studies.common.series import (
    capabilities,
    final_gaps,
    headline,
    scored_benchmarks,
    skill_surplus,
)

EQUAL_START = "initial_uniform_capability"
SAME_GAP = Within(0.004)  # the tolerance of our check against the published gaps
SAME_HHI = Within(0.02)  # a sixth of its standard deviation between seeds
SAME_SATISFACTION = Within(0.005)
_RUNGS = ("public_only", "iid_holdout", "private_dominant", "private_only")


def _slopes(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of each seed's least-squares line through x [benchmark] and the known ones of y [seed, benchmark]."""
    known = np.where(np.isnan(y), np.nan, x)
    centred = known - known_mean(known, axis=1)[:, None]
    spread = known_mean(np.square(centred), axis=1)
    return known_mean(centred * y, axis=1) / np.where(spread > ROUNDING_ERROR**2, spread, np.nan)


def _claims(results: Results, vary: Variation) -> Iterator[Claim]:
    played = [results[vary(rung)] for rung in _RUNGS]
    privacy = Contrast(played[-1], played[0])
    kept = list(headline(scored_benchmarks(played[0], played[0]["benchmark_gaps"])).values())
    public, lagged, mild, private = (each["benchmark_gaps"][:, kept] for each in played)  # [seed, benchmark]
    surplus = skill_surplus(played[0])[[np.argmax(played[0].config.benchmarks[b].weights) for b in kept]]

    def growth(gaps: np.ndarray, others: np.ndarray) -> Estimate:
        return HEURISTICS.change(known_mean(np.abs(gaps), axis=1), known_mean(np.abs(others), axis=1))

    yield Claim("Privacy shrinks the mean size of the gaps", growth(private, public), Below())
    slope = estimate(_slopes(surplus, private - public))
    yield Claim("Δg falls with the surplus of a benchmark's skill (slope)", slope, Below())
    further = growth(private - public, mild - public)
    yield Claim("A strong shift of weights moves gaps more than a mild one", further, Above())
    most = max(map(HEURISTICS.change, lagged.T, public.T), key=lambda each: np.nan_to_num(abs(each.mean)))
    yield Claim("The lag alone moves no gap (the one that it moves most)", most, SAME_GAP)
    yield privacy.claim("Privacy leaves the final HHI as it is", "hhi_final", SAME_HHI)
    words = "Privacy leaves market satisfaction as it is"
    yield privacy.claim(words, "mean_satisfaction", SAME_SATISFACTION, counts=False)


HYPOTHESIS = Hypothesis(
    "ladder",
    "Private benchmarks bring scores closer to satisfaction. They do so by shifting weight away from the "
    "skills in surplus, not by the lag, and they leave concentration as it is. We read these claims from the "
    "published figures.",
    lambda vary: (
        keep([vary(rung) for rung in _RUNGS], final_gaps) + keep([vary("public_only")], capabilities)
    ),
    _claims,
    # Round 39 is a round of fresh scores at lag 13, as at lag 3. At lag 6 its scores are three rounds old.
    [*varying(sigma_prior=(0.0, 0.2), evaluation_lag=(1, 6, 13)), Variation(condition=EQUAL_START)],
)
