"""Whether a judge's ratings may be reported, and what they then say."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evaleco_env import Usage, statistics
from evaleco_env.engine import MOST_FALLBACKS, total
from evaleco_env.statistics import Estimate

from . import agreement
from .rating import Judge, Rating, rate
from .study import Study

RARE = 5
"""With fewer labels of a class than this, the sample says little about the judge on that class."""


class Group(NamedTuple):
    """The rated traces of one policy under one condition."""

    condition: str
    policy: str
    runs: int
    traces: int
    shares: dict[str, Estimate]  # by label: the mean over runs, since one run's traces are not independent


@dataclass(frozen=True)
class Verdict:
    judge: str
    confusion: np.ndarray  # [label, rating], with a last rating for none
    kappa: Estimate
    why_withheld: str  # empty if the ratings may be reported
    ratings: Mapping[int, Rating]  # by place in the corpus; empty if withheld
    usage: Usage


def reach_verdict(
    judge: Judge, study: Study, labels: Sequence[str], report: Callable[[int], None]
) -> Verdict:
    """The sample is rated first, so a judge that misses the bar is not paid for the rest."""
    ratings = dict(zip(study.sample, rate(judge, study, study.sample, report), strict=True))
    table = agreement.confusion(list(study.rubric.labels), labels, [each.label for each in ratings.values()])
    kappa = agreement.kappa(table)
    why_withheld = _too_many_unrated(ratings)
    if not why_withheld and not kappa.mean >= study.min_kappa:
        why_withheld = f"Kappa is {kappa.mean:.3f}, below the bar of {study.min_kappa:g}."
    if not why_withheld:
        rest = [place for place in range(len(study.corpus.traces)) if place not in ratings]
        rated = rate(judge, study, rest, lambda done: report(len(study.sample) + done))
        ratings |= zip(rest, rated, strict=True)
        why_withheld = _too_many_unrated(ratings)
    usage = total(each.usage for each in ratings.values())
    reported = {} if why_withheld else dict(sorted(ratings.items()))
    return Verdict(judge.name, table[:-1], kappa, why_withheld, reported, usage)


def _too_many_unrated(ratings: Mapping[int, Rating]) -> str:
    unrated = sum(each.label is None for each in ratings.values())
    if unrated <= MOST_FALLBACKS * len(ratings):
        return ""
    count = f"{unrated:,} of {len(ratings):,}"
    return f"The judge gave no usable reply on {count} traces, which is over {MOST_FALLBACKS:.0%}."


def groups(study: Study, verdict: Verdict) -> list[Group]:
    by_run: dict[tuple[str, str], dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for place, rating in verdict.ratings.items():
        trace = study.corpus.traces[place]
        if rating.label is not None:
            by_run[study.corpus.sources[trace.run].condition, trace.policy][trace.run].append(rating.label)
    return [
        Group(
            condition,
            policy,
            len(runs),
            sum(map(len, runs.values())),
            {label: _share(label, list(runs.values())) for label in study.rubric.labels},
        )
        for (condition, policy), runs in sorted(by_run.items())
    ]


def _share(label: str, runs: Sequence[list[str]]) -> Estimate:
    """Over runs, but no narrower than if traces were independent: runs may all agree by chance."""
    mean, low, high = statistics.estimate([run.count(label) / len(run) for run in runs])
    pooled = statistics.rate([each == label for run in runs for each in run])
    return Estimate(
        *np.clip([mean, np.minimum(low, pooled.low), np.maximum(high, pooled.high)], 0, 1).tolist()
    )


def cautions(study: Study, verdict: Verdict, other_judges: Sequence[str]) -> list[str]:
    """What a reader should know beside the figures."""
    said = list(study.corpus.remarks)
    if other_judges:
        said.append(
            f"Also tried on these labels: {', '.join(other_judges)}. The best of several judges looks better "
            "than it is: report them all, or confirm it on a new sample."
        )
    if verdict.why_withheld:
        return said
    if verdict.kappa.low < study.min_kappa:
        said.append("Kappa's interval reaches below the bar: another sample might not have cleared it.")
    counts = dict(zip(study.rubric.labels, verdict.confusion.sum(axis=1).tolist(), strict=True))
    if rare := [f"{label} ({count})" for label, count in counts.items() if count < RARE]:
        said.append(f"The judge is barely tested on labels that you seldom gave: {', '.join(rare)}.")
    if unrated := sum(each.label is None for each in verdict.ratings.values()):
        said.append(f"Traces with no usable reply, which the shares leave out: {unrated:,}.")
    return said
