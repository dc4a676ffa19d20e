"""Why privacy moves the gap: because the same skills are scored anew, or because skills change."""

from dataclasses import dataclass

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.statistics import Estimate, Fit, estimate, fit, known_mean
from evaleco_env.studies.cells import Cell, Outcome, Results, Setup, Study, Wanted
from evaleco_env.studies.measures import capabilities, gaps_by_round, headline, scored_benchmarks

RIDGE_PENALTY = 1.0
FOLDS = 5


@dataclass(frozen=True)
class Prediction:
    predicted: np.ndarray  # [provider, benchmark], like the next
    observed: np.ndarray

    @property
    def agreement(self) -> Fit:
        return fit(self.predicted, self.observed)


@dataclass(frozen=True)
class Mechanism:
    providers: list[str]
    benchmarks: list[str]
    structural: Prediction  # on all-round means
    null: Prediction  # of the final round, from forecast capability; NaN with fewer seeds than folds
    rescoring: dict[str, dict[str, Estimate]]  # by term, then benchmark
    scoring_share: Estimate  # over the headline benchmarks


def _scoring(trace: Trace) -> dict[str, np.ndarray]:
    gaps = gaps_by_round(trace)
    shift = trace.scoring_weights - trace.public_weights
    rescored = trace.capability @ shift[:, None].swapaxes(-1, -2)
    return {
        "mean_provider_gap": known_mean(gaps, axis=1),  # [seed, provider, benchmark], like the next two
        "final_provider_gap": gaps[:, -1],
        "mean_rescoring": known_mean(np.where(np.isnan(gaps), np.nan, rescored), axis=1),
        "matched": known_mean(trace.benchmark_score[:, -1] - gaps[:, -1], axis=1),  # [seed, benchmark]
        "public_weights": trace.public_weights,  # [seed, benchmark, dimension], like the next
        "weight_shift": shift,
        "mean_portfolio": trace.portfolio.mean(axis=1),  # [seed, provider, area]
    }


def out_of_fold_forecast(features: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Ridge forecasts of [seed, target] from [seed, feature], each by a fit that never saw its seed."""
    forecast = np.full(targets.shape, np.nan)
    if len(targets) < FOLDS or np.isnan(targets).any():
        return forecast
    for fold in range(FOLDS):
        held_out = np.arange(len(targets)) % FOLDS == fold
        x, y = features[~held_out], targets[~held_out]
        centred = x - x.mean(axis=0)
        slopes = np.linalg.solve(centred.T @ centred + RIDGE_PENALTY * np.eye(x.shape[1]), centred.T @ y)
        forecast[held_out] = y.mean(axis=0) + (features[held_out] - x.mean(axis=0)) @ slopes
    return forecast


def _forecast_rescoring(private: Outcome) -> np.ndarray:
    """[seed, provider, benchmark]"""
    features = np.concatenate([private["opening_capability"], private["mean_portfolio"]], axis=-1)
    final = private["final_capability"]
    forecasts = [out_of_fold_forecast(features[:, p], final[:, p]) for p in range(final.shape[1])]
    return np.stack(forecasts, axis=1) @ private["weight_shift"].swapaxes(-1, -2)


def _wanted(setup: Setup) -> Wanted:
    return [(Cell(rung), (_scoring, capabilities)) for rung in ("public_only", "private_only")]


def _analyse(results: Results) -> Mechanism:
    public, private = results["public_only"], results["private_only"]
    final_shift = private["final_provider_gap"] - public["final_provider_gap"]
    benchmarks = scored_benchmarks(public, final_shift)

    def prediction(predicted: np.ndarray, observed: np.ndarray) -> Prediction:
        return Prediction(
            *(known_mean(each, axis=0)[:, list(benchmarks.values())] for each in (predicted, observed))
        )

    skills, public_skills = (known_mean(each["final_capability"], axis=1) for each in (private, public))
    observed = known_mean(final_shift, axis=1)
    terms = {  # each [seed, benchmark]
        "Δg": observed,
        "S": np.einsum("sd,sbd->sb", skills, private["weight_shift"]),
        "K": np.einsum("sd,sbd->sb", skills - public_skills, public["public_weights"]),
        "Δ matched": private["matched"] - public["matched"],
    }
    kept = [benchmarks[name] for name in headline(benchmarks)]
    scoring, behaviour = (
        np.nansum(np.abs(np.where(np.isnan(observed), np.nan, term)[:, kept]), axis=1)
        for term in (terms["S"], terms["K"] - terms["Δ matched"])
    )
    with np.errstate(invalid="ignore"):
        share = scoring / (scoring + behaviour)
    return Mechanism(
        providers=[provider.name for provider in public.scenario.config.providers],
        benchmarks=list(benchmarks),
        structural=prediction(
            private["mean_rescoring"], private["mean_provider_gap"] - public["mean_provider_gap"]
        ),
        null=prediction(_forecast_rescoring(private), final_shift),
        rescoring={
            term: {name: estimate(values[:, b]) for name, b in benchmarks.items()}
            for term, values in terms.items()
        },
        scoring_share=estimate(share),
    )


STUDY = Study("The structural prediction of Δg, its null model, and the rescoring table.", _wanted, _analyse)
