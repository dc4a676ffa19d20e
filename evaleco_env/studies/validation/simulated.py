"""Simulated runs as monthly histories and pairs of splits."""

from dataclasses import dataclass

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.games.common.terms import PUBLIC
from evaleco_env.studies.validation.measures import FEWEST_MONTHS, History, Splits

RECORDED = ("benchmark_score", "benchmark_scored", "benchmark_type", "capability", "public_weights")


@dataclass(frozen=True)
class Simulated:
    histories: list[History]  # one for each seed and benchmark that is scored for long enough
    splits: list[Splits]  # one for each of those that has a holdout


def simulated_side(trace: Trace) -> Simulated:
    simulated = Simulated([], [])
    names, present = trace.benchmark_names, trace.present
    for seed, b in np.argwhere(trace.benchmark_scored.sum(axis=1) >= FEWEST_MONTHS):
        months = np.flatnonzero(trace.benchmark_scored[seed, :, b])
        scores = trace.benchmark_score[seed, months, :, b][:, present]  # [month, provider]
        best = np.maximum.accumulate(scores, axis=0)
        simulated.histories.append(History(names[b], best.max(axis=1), list(best.T)))
        if trace.benchmark_type[seed, b] != PUBLIC:
            # A provider counts as a new model whenever holdout scores are published.
            fresh = months % max(trace.config.evaluation_lag, 1) == 0
            public = trace.capability[seed, months[fresh]][:, present] @ trace.public_weights[seed, b]
            month = np.repeat(months[fresh], present.sum())
            simulated.splits.append(Splits(names[b], public.ravel(), scores[fresh].ravel(), month))
    return simulated
