"""The part of the chapter on capture that presents its exposure and capacity extensions."""

import numpy as np

from evaleco_env.figures.style import INK, MUTED, POSITIVE, new_figure
from evaleco_env.studies.capture_extensions import LARGEST_PART, SMALLEST_PART, Extensions
from evaleco_env.studies.exposures import OFFSETS
from evaleco_env.studies.figures import verdicts
from evaleco_env.studies.figures.chapter import Plot, Sheet, effects_sheet
from evaleco_env.studies.figures.marks import band, dots, exposure_axis, legend_below, name_rows
from evaleco_env.studies.figures.wording import heading


def _plot(found: Extensions) -> Plot:
    figure, (funding, trust, trials) = new_figure(1, 3, height=2.4)
    for axes, name, title, unit in (
        (funding, "funding", "a  Subscribers' funding", "Exposed / control − 1"),
        (trust, "leaderboard_trust", "b  Leaderboard trust", "Exposed − control"),
    ):
        band(axes, OFFSETS, found.aftermath[name], POSITIVE)
        exposure_axis(axes)
        axes.set(title=title, ylabel=unit)
    providers = list(found.trial_parts["capped"])
    for (name, parts), offset, fill in zip(
        found.trial_parts.items(), (-0.15, 0.15), (INK, "white"), strict=True
    ):
        dots(
            trials, np.arange(len(providers)) + offset, list(parts.values()), markerfacecolor=fill, label=name
        )
    for target in (SMALLEST_PART, LARGEST_PART):
        trials.axvline(target.of, color=MUTED, linewidth=0.8, linestyle=":", label="the design's targets")
    name_rows(trials, providers, zero=False)
    trials.set(title="c  Trials", xlabel="Part of all trials", xlim=(0, None))
    legend_below(figure, trials)
    caption = (
        "(a, b) The aftermath of an exposure, with 95% intervals. (c) Who gets the trials. The verdicts are "
        "on each seed's largest part, which is not always the same provider's."
    )
    return Plot(caption, figure, "capture_extensions")


def blocks(found: Extensions) -> list[str | Sheet | Plot]:
    return [
        "Both extensions waive the fee, and are compared with capture without the fee, on public_only. The "
        f"practice comes to light on {found.exposed_part:.0%} of seeds. We took the funding cut and the "
        "cap from the design's targets, so meeting those checks the mechanisms and is no evidence about the "
        "world.",
        _plot(found),
        *verdicts.blocks("capture_exposure", found.exposure),
        *verdicts.blocks("capture_capacity", found.capacity),
        effects_sheet(
            "capture_extension_effects",
            "Each extension (treated) against capture without the fee, over the last five rounds.",
            "Extension",
            found.effects,
        ),
        Sheet(
            "capture_around_exposure",
            None,
            ["Rounds since exposure", *map(heading, found.aftermath)],
            list(zip(OFFSETS, *found.aftermath.values(), strict=True)),
        ),
        Sheet(
            "capture_trials",
            None,
            ["World", *found.trial_parts["capped"]],
            [[name, *parts.values()] for name, parts in found.trial_parts.items()],
        ),
    ]
