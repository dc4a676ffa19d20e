"""The chapter on why privacy moves the gap."""

import numpy as np

from evaleco_env.figures.style import MUTED, new_figure
from evaleco_env.palette import provider_colour
from evaleco_env.studies.figures.chapter import Chapter, Plot, Sheet
from evaleco_env.studies.figures.marks import legend_below
from evaleco_env.studies.figures.wording import NONE_PUBLISHED, number
from evaleco_env.studies.mechanism import FOLDS, RIDGE_PENALTY, Mechanism, Prediction


def _agreement(prediction: Prediction) -> str:
    if np.isnan(prediction.predicted).all():
        return "too few seeds"
    return f"r = {number(prediction.agreement.r, 3)}, RMSE = {number(prediction.agreement.rmse)}"


def _plot(found: Mechanism) -> Plot:
    figure, panels = new_figure(1, 2, height=3.5)
    shown = {
        "a  Structural prediction, all rounds": found.structural,
        "b  Null model, final round": found.null,
    }
    for axes, (title, prediction) in zip(panels, shown.items(), strict=True):
        axes.axline((0, 0), slope=1, color=MUTED, linewidth=0.6, linestyle="--")
        for p, name in enumerate(found.providers):
            if np.isfinite(prediction.observed[p]).any():
                axes.plot(
                    prediction.predicted[p],
                    prediction.observed[p],
                    "o",
                    color=provider_colour(p),
                    markerfacecolor="none",
                    label=name,
                )
        axes.text(0.04, 0.93, _agreement(prediction), transform=axes.transAxes)
        axes.set(title=title, xlabel="Predicted Δg: c · (holdout − public)", ylabel="Observed Δg")
    legend_below(figure, panels[0])
    caption = (
        "Observed against predicted Δg, a point for each provider and benchmark; the RMSE is from the "
        "diagonal. (a) c is the capability under private_only in the rounds with a score. (b) c is "
        f"forecast from opening capability and mean portfolio alone (ridge with penalty {RIDGE_PENALTY:g}, "
        f"{FOLDS} folds by seed). Opening capability is much the same on every seed, so this forecast is "
        "close to the provider's mean on other seeds."
    )
    return Plot(caption, figure, "structural_prediction")


def chapter(found: Mechanism) -> Chapter:
    points = [
        [model, provider, name, prediction.predicted[p, b], prediction.observed[p, b]]
        for model, prediction in (("structural", found.structural), ("null", found.null))
        for p, provider in enumerate(found.providers)
        for b, name in enumerate(found.benchmarks)
    ]
    return Chapter(
        "Why privacy moves the gap",
        f"Rescoring's share of the movement on the headline benchmarks is {number(found.scoring_share, 3)}. "
        f"Structural prediction of Δg: {_agreement(found.structural)}. Null model: {_agreement(found.null)}.",
        [
            "A holdout can move a gap by weighing the same skills anew, or by changing what is built. "
            f"{NONE_PUBLISHED}",
            _plot(found),
            Sheet(
                "structural_prediction",
                None,
                ["Model", "Provider", "Benchmark", "Predicted", "Observed"],
                points,
            ),
            Sheet(
                "rescoring",
                "Rescoring in the final round. S = C_private · (holdout − public) and K = (C_private − "
                "C_public) · public, where C is mean capability. Rescoring's share is Σ|S| / (Σ|S| + Σ|K − "
                "Δ matched|), by seed.",
                ["Benchmark", *found.rescoring],
                [[name, *(term[name] for term in found.rescoring.values())] for name in found.benchmarks],
            ),
        ],
    )
