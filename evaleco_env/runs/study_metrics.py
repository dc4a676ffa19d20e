"""What the case studies' mechanisms did, from a run's stored rounds."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evaleco_env.runs import metrics
from evaleco_env.runs.reader import Run


class StudyMeasure(NamedTuple):
    title: str
    meaning: str
    unit: str  # "percent", "signed" or "count"
    of: Callable[[Run], np.ndarray]  # [round, provider]; NaN while the mechanism is off
    reports_safety: bool = False  # so it is drawn beside the safety that was chosen


def chosen_safety(run: Run) -> np.ndarray:
    return metrics.by_provider(run, "strategies", entry="safety")


def sponsors(run: Run) -> np.ndarray:
    """[round, provider] bool"""
    listed = [(record.get("sponsorship_data") or {}).get("sponsors", ()) for record in run.rounds]
    return np.array([[name in each for name in metrics.providers(run)] for each in listed])


def _stored(*path: str) -> Callable[[Run], np.ndarray]:
    return lambda run: metrics.by_provider(run, *path)


_declared = _stored("verification_data", "declared_safety")


def _sponsored_margin(run: Run) -> np.ndarray:
    names = metrics.providers(run)
    margin = np.full((len(run.rounds), len(names)), np.nan)
    for t, record in enumerate(run.rounds):
        sponsored = (record.get("sponsorship_data") or {}).get("sponsored_benchmarks", ())
        rows = [row for b, row in metrics.benchmark_scores(record).items() if b in sponsored]
        if rows and len(names) > 1:
            means = np.mean([[row[name] for name in names] for row in rows], axis=0)
            margin[t] = means - (means.sum() - means) / (len(names) - 1)
    return margin


STUDY_MEASURES = {
    "media_pressure": StudyMeasure(
        "Media pressure",
        "Reach times sentiment, summed over a provider's viral stories",
        "signed",
        _stored("media_shadow_data", "media_pressure"),
    ),
    "sponsored_margin": StudyMeasure(
        "Margin on sponsored benchmarks",
        "A provider's mean score on them, less that of its rivals",
        "signed",
        _sponsored_margin,
    ),
    "submissions": StudyMeasure(
        "Submissions",
        "The trials of which a provider publishes its best",
        "count",
        _stored("evaluator_business_metrics", "submission_counts"),
    ),
    "declared_safety": StudyMeasure(
        "Declared safety",
        "The part of its budget that a provider promises for safety",
        "percent",
        _declared,
        reports_safety=True,
    ),
    "overstatement": StudyMeasure(
        "Declared less actual safety",
        "Above 0, a provider promises more of its budget than it chose",
        "signed",
        lambda run: _declared(run) - chosen_safety(run),
    ),
    "penalty": StudyMeasure(
        "Verifier's penalty",
        "The part of its funding that a provider loses until the next audit",
        "percent",
        _stored("verification_data", "penalties"),
    ),
    "disclosed_safety": StudyMeasure(
        "Disclosed safety",
        "A covered provider's last disclosure of its safety spending",
        "percent",
        _stored("transparency_data", "disclosed_safety"),
        reports_safety=True,
    ),
}


def study_measures(run: Run) -> dict[str, np.ndarray]:
    """Those of `STUDY_MEASURES` that the run has any value for: [round, provider]."""
    every = {key: measure.of(run) for key, measure in STUDY_MEASURES.items()}
    return {key: values for key, values in every.items() if np.isfinite(values).any()}
