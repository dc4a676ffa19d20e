"""The chapter on evaluator capture."""

from evaleco_env.figures.style import new_figure
from evaleco_env.palette import provider_colour
from evaleco_env.studies.capture import METRICS, Capture
from evaleco_env.studies.figures import capture_extensions, verdicts
from evaleco_env.studies.figures.chapter import Chapter, Plot, Sheet, effects_sheet
from evaleco_env.studies.figures.marks import dots, name_rows
from evaleco_env.studies.figures.wording import NONE_PUBLISHED, change, heading, label, listed, number

_MAIN = "public_only"


def _plot(found: Capture) -> Plot:
    figure, panels = new_figure(2, 3, height=3.6)
    for index, (axes, metric) in enumerate(zip(panels.flat, METRICS, strict=False)):
        dots(axes, range(len(found.effects)), [row[metric].difference for row in found.effects.values()])
        name_rows(axes, list(found.effects))
        axes.tick_params(labelleft=index % 3 == 0)
        axes.locator_params(axis="x", nbins=3)
        axes.set(title=heading(metric), xlabel="Captured − control")
    bought, axes = found.submissions[_MAIN], panels.flat[-1]
    axes.barh(
        range(len(bought)),
        [each.mean for each in bought.values()],
        0.6,
        color=[provider_colour(p) for p in range(len(bought))],
    )
    name_rows(axes, list(bought))
    axes.yaxis.tick_right()
    axes.set(title="Submissions", xlabel=f"A round, on {_MAIN}")
    return Plot("What capture changes against each control, and who buys the submissions.", figure, "capture")


def _summary(found: Capture, control: str) -> str:
    effects = found.effects[control]
    changes = listed(
        change(label(name), effects[name]) for name in ("score_noise", "hhi", "mean_satisfaction")
    )
    return f"With capture on {control}, {changes}."


def chapter(found: Capture) -> Chapter:
    fees = listed(f"{number(income.mean, 2)} ({control})" for control, income in found.fee_income.items())
    judgements = {
        "The hypothesis that it degrades the signal": found.judged,
        "That on its exposure": found.extensions.exposure,
        "That on a cap on trials": found.extensions.capacity,
    }
    findings = (verdicts.finding(judged, subject) for subject, judged in judgements.items())
    return Chapter(
        "Evaluator capture",
        " ".join([_summary(found, _MAIN), *findings]),
        [
            "Each captured world is compared with the same rung and lag without capture. Score noise is "
            "where the best of several submissions shows. The paper's case is public_only at lag 0. "
            f"{NONE_PUBLISHED}",
            _plot(found),
            *verdicts.blocks("capture", found.judged),
            f"{_summary(found, 'private_only')} {_summary(found, 'private_only, lag 0')}",
            f"Fee income a round, in budget units, is {fees}.",
            effects_sheet(
                "capture_effects",
                "Capture (treated) against its control, over the last five rounds.",
                "World",
                found.effects,
            ),
            Sheet(
                "capture_business",
                None,
                ["World", "Fee income", *(f"Submissions of {name}" for name in found.submissions[_MAIN])],
                [
                    [control, income, *found.submissions[control].values()]
                    for control, income in found.fee_income.items()
                ],
            ),
            *capture_extensions.blocks(found.extensions),
        ],
        list(judgements.values()),
    )
