"""The chapter on the EU and US presets."""

from evaleco_env.figures.style import MUTED, NEGATIVE, POSITIVE, new_figure
from evaleco_env.games.common.terms import LEVERS, SEVERITIES
from evaleco_env.studies.figures import verdicts
from evaleco_env.studies.figures.chapter import Chapter, Plot, Sheet, trajectory_sheet
from evaleco_env.studies.figures.marks import dots, legend_below, name_rows, paths, side_by_side
from evaleco_env.studies.figures.wording import NONE_PUBLISHED, change, heading, listed
from evaleco_env.studies.regulation import INCIDENTS, PRESETS, Regulation

_COLOURS = {"us": POSITIVE, "balanced": MUTED, "eu": NEGATIVE}
_BAR = 0.26  # of a row
_SUBJECTS = {
    "interventions": "the number of interventions",
    "incidents": "the number of incidents",
    "hhi": "HHI",
    "mean_satisfaction": "mean satisfaction",
}
_OUTCOMES = {
    "incidents": "Incidents",
    "mean_safety": "Safety allocation",
    "capability_growth": "Skill growth",
    "hhi": "HHI",
    "mean_satisfaction": "Satisfaction",
}


def _oversight(found: Regulation) -> Plot:
    figure, ((levers, incidents), timelines) = new_figure(2, 2, height=4.4)
    for axes, metrics, names in ((levers, LEVERS, LEVERS), (incidents, INCIDENTS, SEVERITIES[1:])):
        for index, preset in enumerate(PRESETS):
            rows = side_by_side(len(names), index, len(PRESETS), _BAR)
            counts = [found.levels[name][preset] for name in metrics]
            axes.barh(rows, [count.mean for count in counts], _BAR, color=_COLOURS[preset])
            dots(axes, rows, counts, marker="")
        name_rows(axes, names)
        axes.set_xlabel("Count in a run")
    levers.set_title("a  Interventions by lever")
    incidents.set_title("b  Incidents by severity")
    for axes, letter, (name, series) in zip(timelines, "cd", found.series.items(), strict=True):
        paths(axes, series, _COLOURS, banded=("us", "eu"))
        axes.set_title(f"{letter}  {heading(name)}")
    legend_below(figure, timelines[0])
    caption = (
        "What each regulator does. Bands run from the 10th to the 90th percentile; (d) is share-weighted."
    )
    return Plot(caption, figure, "regulation")


def _outcomes(found: Regulation) -> Plot:
    figure, panels = new_figure(1, len(_OUTCOMES), height=1.3, sharey=True)
    for axes, (metric, title) in zip(panels, _OUTCOMES.items(), strict=True):
        for row, (preset, level) in enumerate(found.levels[metric].items()):
            dots(axes, [row], [level], color=_COLOURS[preset])
        name_rows(axes, list(PRESETS), zero=False)
        axes.locator_params(axis="x", nbins=3)
        axes.set_title(title)
    caption = "Outcomes under each preset. These intervals are unpaired; the table has the paired ones."
    return Plot(caption, figure, "regulation_outcomes")


def chapter(found: Regulation) -> Chapter:
    changes = listed(change(subject, found.effects[name], 3) for name, subject in _SUBJECTS.items())
    return Chapter(
        "EU against US",
        f"From the US preset to the EU one, {changes}. "
        + verdicts.finding(
            found.judgement, "The hypothesis that the markets differ by more than our margins"
        ),
        [
            "Only the regulator's thresholds and sanction terms differ. The presets are stylised, and say "
            f"nothing about real laws. {NONE_PUBLISHED}",
            "The design asks a question and names no direction, so the claims and their margins are ours. "
            "Estimates are eu less us. No provider is searched, so nothing here says how providers would "
            "adapt to either regulator.",
            *verdicts.blocks("regulation", found.judgement),
            _oversight(found),
            _outcomes(found),
            Sheet(
                "regulation_effects",
                "Means under each preset, and the paired difference. Levers and incidents are counts in a "
                "run.",
                ["Metric", *PRESETS, "eu − us", "Cohen's d", "Paired d"],
                [
                    [
                        heading(name),
                        *(level.mean for level in found.levels[name].values()),
                        effect.difference,
                        effect.d,
                        effect.d_paired,
                    ]
                    for name, effect in found.effects.items()
                ],
                digits=3,
            ),
            Sheet(
                "regulation_levels",
                None,
                ["Metric", *PRESETS],
                [[name, *row.values()] for name, row in found.levels.items()],
            ),
            trajectory_sheet("regulation_by_round", found.series),
        ],
        [found.judgement],
    )
