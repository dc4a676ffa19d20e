"""An evaluator that sells submissions and early access, against the same world with one that does not."""

from collections.abc import Iterator

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.figures.style import new_figure
from evaleco_env.palette import provider_colour
from evaleco_env.statistics import Effect, Estimate, estimate
from evaleco_env.studies.capture import extensions
from evaleco_env.studies.common.arms import Arm, Results, keep
from evaleco_env.studies.common.chapter import Finding, Parts, Plot, Study
from evaleco_env.studies.common.claims import Above, Below, Claim
from evaleco_env.studies.common.hypotheses import Contrast, Hypothesis, Variation, varying
from evaleco_env.studies.common.marks import forest, name_rows
from evaleco_env.studies.common.series import by_name, roster
from evaleco_env.studies.common.sheets import Sheet, effects_sheet
from evaleco_env.studies.common.wording import NONE_PUBLISHED, changes, heading, listed, number

MEASURES = ("total_gap", "score_noise", "dim_mismatch", "hhi", "mean_satisfaction")
CAPTURED = Variation(condition="evaluator_capture")
MAIN = "public_only"
CONTROLS = {
    "public_only": Arm("public_only"),
    "public_only, lag 0": Arm("public_only").where(evaluation_lag=0),
    "baseline": Arm("baseline"),
    "private_only": Arm("private_only"),
    "private_only, lag 0": Arm("private_only").where(evaluation_lag=0),
}
_JUDGED = Arm("baseline").where(privacy=MAIN)  # by a setting, which a variation can change


def _business(trace: Trace) -> dict[str, np.ndarray]:
    """Means from round 1, when the selling starts."""
    return {name: getattr(trace, name)[:, 1:].mean(axis=1) for name in ("submissions", "fee_income")}


def _claims(results: Results, vary: Variation) -> Iterator[Claim]:
    capture = Contrast(results[CAPTURED(vary(_JUDGED))], results[vary(_JUDGED)])
    yield capture.claim("Scores are inflated (score noise)", "score_noise", Above())
    yield capture.claim("The gap between score and satisfaction widens", "total_gap", Above())
    yield capture.claim("Scores rank providers less as users would", "score_reliability", Below())
    yield capture.claim("The market concentrates (HHI)", "hhi", Above(), counts=False)
    yield capture.claim("Users are less satisfied", "mean_satisfaction", Below(), counts=False)


HYPOTHESIS = Hypothesis(
    "capture",
    "An evaluator that earns from the providers it ranks degrades the signal, even when nobody cheats.",
    lambda vary: keep([CAPTURED(vary(_JUDGED)), vary(_JUDGED)]),
    _claims,
    varying(privacy=("baseline", "private_only"), waive_submission_fee=[True]),
    subject="The hypothesis that it degrades the signal",
)


def _plot(effects: dict[str, dict[str, Effect]], bought: dict[str, Estimate]) -> Plot:
    figure, panels = new_figure(2, 3, height=3.6)
    for index, (axes, name) in enumerate(zip(panels.flat, MEASURES, strict=False)):
        forest(axes, {"": {world: row[name].difference for world, row in effects.items()}})
        axes.tick_params(labelleft=index % 3 == 0)
        axes.locator_params(axis="x", nbins=3)
        axes.set(title=heading(name), xlabel="Captured − control")
    axes, rows = panels.flat[-1], range(len(bought))
    axes.barh(rows, [each.mean for each in bought.values()], 0.6, color=list(map(provider_colour, rows)))
    name_rows(axes, list(bought))
    axes.yaxis.tick_right()
    axes.set(title="Submissions", xlabel=f"A round, on {MAIN}")
    return Plot("What capture changes against each control, and who buys the submissions.", figure, "capture")


def _parts(results: Results) -> Parts:
    worlds = {name: Contrast(results[CAPTURED(arm)], results[arm]) for name, arm in CONTROLS.items()}
    effects = {name: each.effects(MEASURES) for name, each in worlds.items()}
    providers = roster(results.setup.config)
    bought = {name: by_name(providers, each.treated["submissions"]) for name, each in worlds.items()}
    income = {name: estimate(each.treated["fee_income"]) for name, each in worlds.items()}

    def summary(world: str) -> str:
        return (
            f"With capture on {world}, {changes(effects[world], 'score_noise', 'hhi', 'mean_satisfaction')}."
        )

    yield Finding(summary(MAIN))
    yield (
        "Each captured world is compared with the same rung and lag without capture. Score noise is where "
        f"the best of several submissions shows. The paper's case is public_only at lag 0. {NONE_PUBLISHED}"
    )
    yield _plot(effects, bought[MAIN])
    yield HYPOTHESIS
    yield f"{summary('private_only')} {summary('private_only, lag 0')}"
    fees = listed(f"{number(each.mean, 2)} ({world})" for world, each in income.items())
    yield f"Fee income a round, in budget units, is {fees}."
    caption = "Capture (treated) against its control, over the last five rounds."
    yield effects_sheet("capture_effects", "World", effects, caption)
    header = ["World", "Fee income", *(f"Submissions of {name}" for name in providers)]
    yield Sheet("capture_business", header, [[name, income[name], *bought[name].values()] for name in worlds])
    yield from extensions.parts(results)


_ARMS = keep(CONTROLS.values()) + keep([CAPTURED(arm) for arm in CONTROLS.values()], _business)
_LIMITS = (
    "submissions follow a formula of revenue, so the study cannot say whether providers would buy. The "
    "design's third extension, a shared loss of trust as the practice spreads, has no formula and is not "
    "built."
)
STUDY = Study(
    "Evaluator capture", _parts, _ARMS, [HYPOTHESIS, extensions.EXPOSURE, extensions.CAPACITY], limits=_LIMITS
)
