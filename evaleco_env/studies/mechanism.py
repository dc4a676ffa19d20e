"""Why privacy moves the gap: because the same skills are scored anew, or because skills change."""

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.figures.style import MUTED, new_figure
from evaleco_env.palette import provider_colour
from evaleco_env.statistics import estimate, fit, known_mean
from evaleco_env.studies.common.arms import ArmResults, Results, keep
from evaleco_env.studies.common.chapter import Finding, Parts, Plot, Study
from evaleco_env.studies.common.hypotheses import Contrast
from evaleco_env.studies.common.series import (
    by_name,
    capabilities,
    gaps_by_round,
    headline,
    ratio,
    scored_benchmarks,
)
from evaleco_env.studies.common.sheets import Sheet
from evaleco_env.studies.common.wording import NONE_PUBLISHED, number

RIDGE_PENALTY = 1.0
FOLDS = 5
_TITLES = ("a  Structural prediction, all rounds", "b  Null model, final round")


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


def _forecast_rescoring(private: ArmResults) -> np.ndarray:
    """[seed, provider, benchmark]"""
    features = np.concatenate([private["opening_capability"], private["mean_portfolio"]], axis=-1)
    final = private["final_capability"]
    forecasts = [out_of_fold_forecast(features[:, p], final[:, p]) for p in range(final.shape[1])]
    return np.stack(forecasts, axis=1) @ private["weight_shift"].swapaxes(-1, -2)


def _agreement(predicted: np.ndarray, observed: np.ndarray) -> str:
    if np.isnan(predicted).all():
        return "too few seeds"
    line = fit(predicted, observed)
    return f"r = {number(line.r, 3)}, RMSE = {number(line.rmse)}"


def _predictions(privacy: Contrast, benchmarks: dict[str, int]) -> Parts:
    by_seed = {
        "structural": (privacy.treated["mean_rescoring"], privacy["mean_provider_gap"]),
        "null": (_forecast_rescoring(privacy.treated), privacy["final_provider_gap"]),
    }
    models = {  # predicted and observed, each [provider, benchmark]
        name: [known_mean(each, axis=0)[:, list(benchmarks.values())] for each in pair]
        for name, pair in by_seed.items()
    }
    structural, null = (_agreement(*pair) for pair in models.values())
    yield Finding(f"Structural prediction of Δg: {structural}. Null model: {null}.")
    figure, panels = new_figure(1, 2, height=3.5)
    points = []
    for axes, title, (model, (predicted, observed)) in zip(panels, _TITLES, models.items(), strict=True):
        axes.axline((0, 0), slope=1, color=MUTED, linewidth=0.6, linestyle="--")
        for p, provider in enumerate(privacy.control.config.providers):
            x, y, name = predicted[p], observed[p], provider.name
            points += [[model, name, *point] for point in zip(benchmarks, x, y, strict=True)]
            if np.isfinite(y).any():
                axes.plot(x, y, "o", color=provider_colour(p), markerfacecolor="none", label=name)
        axes.text(0.04, 0.93, _agreement(predicted, observed), transform=axes.transAxes)
        axes.set(title=title, xlabel="Predicted Δg: c · (holdout − public)", ylabel="Observed Δg")
    caption = (
        "Observed against predicted Δg, a point for each provider and benchmark; the RMSE is from the "
        "diagonal. (a) c is the capability under private_only in the rounds with a score. (b) c is "
        f"forecast from opening capability and mean portfolio alone (ridge with penalty {RIDGE_PENALTY:g}, "
        f"{FOLDS} folds by seed). Opening capability is much the same on every seed, so this forecast is "
        "close to the provider's mean on other seeds."
    )
    yield Plot(caption, figure, "structural_prediction")
    yield Sheet("structural_prediction", ["Model", "Provider", "Benchmark", "Predicted", "Observed"], points)


def _parts(results: Results) -> Parts:
    private, public = results["private_only"], results["public_only"]
    privacy = Contrast(private, public)
    benchmarks = scored_benchmarks(public, privacy["final_provider_gap"])
    skills, public_skills = (known_mean(each["final_capability"], axis=1) for each in (private, public))
    terms = {  # each [seed, benchmark]
        "Δg": known_mean(privacy["final_provider_gap"], axis=1),
        "S": np.einsum("sd,sbd->sb", skills, private["weight_shift"]),
        "K": np.einsum("sd,sbd->sb", skills - public_skills, public["public_weights"]),
        "Δ matched": privacy["matched"],
    }
    kept = list(headline(benchmarks).values())
    scoring, behaviour = (
        np.nansum(np.abs(np.where(np.isnan(terms["Δg"]), np.nan, term)[:, kept]), axis=1)
        for term in (terms["S"], terms["K"] - terms["Δ matched"])
    )
    share = estimate(ratio(scoring, scoring + behaviour))
    yield Finding(f"Rescoring's share of the movement on the headline benchmarks is {number(share, 3)}.")
    yield (
        "A holdout can move a gap by weighing the same skills anew, or by changing what is built. "
        f"{NONE_PUBLISHED}"
    )
    yield from _predictions(privacy, benchmarks)
    caption = (
        "Rescoring in the final round. S = C_private · (holdout − public) and K = (C_private − C_public) · "
        "public, where C is mean capability. Rescoring's share is Σ|S| / (Σ|S| + Σ|K − Δ matched|), by seed."
    )
    columns = {term: by_name(benchmarks, values) for term, values in terms.items()}
    yield Sheet.columns("rescoring", "Benchmark", columns, caption)


STUDY = Study(
    "Why privacy moves the gap", _parts, keep(["public_only", "private_only"], _scoring, capabilities)
)
