"""Capture without its fee, and with one of two extensions: it can come to light, or trials are capped."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.evaluation.metrics import run_metrics
from evaleco_env.statistics import Effect, Estimate, estimate
from evaleco_env.studies.cells import Cell, Results, Setup, Wanted, reads
from evaleco_env.studies.exposures import (
    EXPOSURE_VARIATIONS,
    OFFSETS,
    around,
    first_exposure,
)
from evaleco_env.studies.measures import by_round, effects, ratio
from evaleco_env.studies.verdicts import (
    AS_CHOSEN,
    Below,
    Claim,
    Hypothesis,
    Judgement,
    Variation,
    Within,
    difference,
    varying,
)

METRICS = ("total_gap", "score_noise", "hhi", "mean_satisfaction")
FUNDING_DROP = Within(0.05, of=-0.20)  # the design's range
LARGEST_PART = Within(0.05, of=0.34)  # the design's target, with our margin
SMALLEST_PART = Within(0.01, of=0.033)  # likewise

CONTROL = Cell("public_only+evaluator_capture", (("waive_submission_fee", True),))
EXPOSED = Cell("public_only+capture_exposure")
CAPPED = Cell("public_only+capture_capacity", (("evaluator_as_company", True),))  # which any cap needs


@dataclass(frozen=True)
class Extensions:
    exposure: Judgement
    capacity: Judgement
    exposed_part: float  # of the seeds
    aftermath: dict[str, list[Estimate]]  # by quantity, then `OFFSETS`: against the control
    trial_parts: dict[str, dict[str, Estimate]]  # capped and uncapped, then by provider
    effects: dict[str, dict[str, Effect]]  # by extension, then metric


@reads("trust")
def _standing(trace: Trace) -> dict[str, np.ndarray]:
    return {
        "funding_received": trace.funding,  # [seed, round, provider]
        "sentiment": trace.sentiment,  # [seed, round]
        "leaderboard_trust": (trace.trust * trace.segment_fraction).sum(axis=-1),  # [seed, round]
    }


def _trials(trace: Trace) -> dict[str, np.ndarray]:
    """Each provider's part of all trials from round 1: [seed, provider], NaN if it is absent."""
    trials = trace.submissions[:, 1:].sum(axis=1) * trace.present
    return {"trial_part": np.where(trace.present, trials / trials.sum(axis=1, keepdims=True), np.nan)}


def _aftermath(results: Results, vary: Variation) -> dict[str, np.ndarray]:
    """Against the control, by round since the exposure: [seed, offset]."""
    treated, control = results[vary(EXPOSED)], results[CONTROL]
    tainted = treated["exposed"][:, None]
    funding = ratio(*((each["funding_received"] * tainted).sum(axis=-1) for each in (treated, control))) - 1
    changes = {name: treated[name] - control[name] for name in ("sentiment", "leaderboard_trust")}
    return {
        name: around(series, treated["exposure_round"], OFFSETS)
        for name, series in {"funding": funding, **changes}.items()
    }


def _exposure_cells(setup: Setup, vary: Variation) -> Wanted:
    yield CONTROL, (_standing, run_metrics)
    yield vary(EXPOSED), (_standing, run_metrics, first_exposure)


def _exposure_claims(results: Results, vary: Variation) -> Iterator[Claim]:
    aftermath = _aftermath(results, vary)

    def after(rounds: int, name: str) -> Estimate:
        return estimate(aftermath[name][:, OFFSETS.index(rounds)])

    yield Claim(
        "Subscribers' funding falls by 15 to 25% in the next round", after(1, "funding"), FUNDING_DROP
    )
    yield Claim("Media sentiment falls in the round of the exposure", after(0, "sentiment"), Below())
    yield Claim("Trust in the leaderboard is lower six rounds later", after(6, "leaderboard_trust"), Below())
    yield Claim(
        "The risk of exposure lowers HHI",
        difference(results[vary(EXPOSED)]["hhi"], results[CONTROL]["hhi"]),
        Below(),
        counts=False,
    )


def _capacity_cells(setup: Setup, vary: Variation) -> Wanted:
    yield from ((cell, (_trials, run_metrics)) for cell in (CONTROL, vary(CAPPED)))


def _capacity_claims(results: Results, vary: Variation) -> Iterator[Claim]:
    capped = results[vary(CAPPED)]
    for words, outcome in (("Capped", capped), ("Uncapped", results[CONTROL])):
        parts, counts = outcome["trial_part"], words == "Capped"
        most, fewest = (estimate(end(parts, axis=1)) for end in (np.nanmax, np.nanmin))
        yield Claim(f"{words}, the largest part of trials is about 34%", most, LARGEST_PART, counts=counts)
        yield Claim(f"{words}, the smallest is about 3.3%", fewest, SMALLEST_PART, counts=counts)
    yield Claim(
        "The cap lowers score noise",
        difference(capped["score_noise"], results[CONTROL]["score_noise"]),
        Below(),
        counts=False,
    )


EXPOSURE = Hypothesis(
    "When the practice comes to light, coverage turns negative, funding falls by 15 to 25% and trust in the "
    "leaderboard decays.",
    _exposure_cells,
    _exposure_claims,
    [*EXPOSURE_VARIATIONS, *varying(exposure_trust_decay=(0.01, 0.15))],
)
CAPACITY = Hypothesis(
    "Under a cap, the largest provider gets about 34% of the trials and a small one about 3.3%.",
    _capacity_cells,
    _capacity_claims,
    varying(evaluator_capacity=(15, 20, 60), capacity_rule=["equal"]),
)


def wanted(setup: Setup) -> Wanted:
    yield from EXPOSURE.wanted(setup)
    yield from CAPACITY.wanted(setup)


def analyse(results: Results) -> Extensions:
    providers = [provider.name for provider in results.setup.config.providers]
    return Extensions(
        exposure=EXPOSURE.judge(results),
        capacity=CAPACITY.judge(results),
        exposed_part=float(np.isfinite(results[EXPOSED]["exposure_round"]).mean()),
        aftermath={name: by_round(series) for name, series in _aftermath(results, AS_CHOSEN).items()},
        trial_parts={
            name: dict(zip(providers, map(estimate, results[cell]["trial_part"].T), strict=True))
            for name, cell in (("capped", CAPPED), ("uncapped", CONTROL))
        },
        effects={
            name: effects(results[cell], results[CONTROL], METRICS)
            for name, cell in (("exposure", EXPOSED), ("capacity", CAPPED))
        },
    )
