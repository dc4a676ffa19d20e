"""The chapter on the privacy ladder."""

import numpy as np

from evaleco_env.statistics import known_mean
from evaleco_env.studies import published
from evaleco_env.studies.figures import ladder_plots, verdicts
from evaleco_env.studies.figures.chapter import Chapter, Rows, Sheet
from evaleco_env.studies.figures.wording import NONE_PUBLISHED, correlation, directions, listed, number
from evaleco_env.studies.ladder import (
    CONTRASTS,
    EQUAL_START_EFFECT,
    WHOLE_EFFECT,
    Ladder,
    published_shifts,
)
from evaleco_env.studies.measures import headline
from evaleco_env.studies.published import RUNGS, published_gaps


def _agreement(ladder: Ladder) -> str:
    errors = {cell: error for cell, error in ladder.errors.items() if np.isfinite(error)}
    if not errors:
        return "None of these benchmarks has a published gap."
    rung, name = max(errors, key=lambda cell: abs(errors[cell]))
    return (
        f"Our {len(errors)} gaps differ from the published ones by "
        f"{number(np.sqrt(np.mean(np.square(list(errors.values())))))} in root mean square, and at most by "
        f"{number(abs(errors[rung, name]))} ({name}, {rung})."
    )


def _concentration(ladder: Ladder) -> str:
    theirs = published.FINAL_HHI
    differences = listed(
        f"{number(ladder.hhi[rung].mean - hhi, 3, '+')} ({rung})" for rung, hhi in theirs.items()
    )
    return (
        f"Our final HHI differs from the published one by {differences}. The published means have a "
        f"standard error of about {published.FINAL_HHI_SD / published.SEED_COUNT**0.5:.3f}."
    )


def _gap_sheets(ladder: Ladder) -> list[Sheet]:
    beside: Rows = [
        [
            name,
            *(
                gap
                for rung in RUNGS
                for gap in (ladder.gaps[rung][name].mean, published_gaps(rung).get(name, np.nan))
            ),
        ]
        for name in ladder.benchmarks
    ]
    in_full: Rows = [
        [name, rung, ladder.gaps[rung][name], published_gaps(rung).get(name, np.nan)]
        for name in ladder.benchmarks
        for rung in RUNGS
    ]
    return [
        Sheet(
            "ladder_beside_published",
            "Our final-round gap on each rung, and to its right the published mean of "
            f"{published.SEED_COUNT} seeds.",
            ["Benchmark", *(title for rung in RUNGS for title in (rung.replace("_", " "), "publ."))],
            beside,
        ),
        Sheet("ladder_gaps", None, ["Benchmark", "Rung", "Gap", "Published"], in_full),
    ]


def _contrasts(ladder: Ladder) -> list[str | Sheet]:
    kept, shifts = headline(ladder.benchmarks), published_shifts()
    steps = [name for name in CONTRASTS if name not in (WHOLE_EFFECT, EQUAL_START_EFFECT)]
    sizes = {
        contrast: number(float(known_mean(np.abs([effects[name].mean for name in kept]))))
        for contrast, effects in ladder.contrasts.items()
    }
    whole, equal = ladder.contrasts[WHOLE_EFFECT], ladder.contrasts[EQUAL_START_EFFECT]
    return [
        "On the headline benchmarks, the mean size of each step is "
        f"{listed(f'{sizes[step]} for the {step.lower()}' for step in steps)}. That of Δg is "
        f"{sizes[WHOLE_EFFECT]}, and {sizes[EQUAL_START_EFFECT]} from equal opening skills, where "
        f"{sum(whole[name].mean * equal[name].mean > 0 for name in kept)} of {len(kept)} keep their sign.",
        Sheet(
            "ladder_shifts",
            "Δg, paired by seed. The published Δg is the difference of two published gaps; we have no "
            "published figure for equal starts. Widened is the part of seeds on which privacy enlarges |g|.",
            ["Benchmark", WHOLE_EFFECT, "Published Δg", EQUAL_START_EFFECT, "Widened"],
            [
                [name, whole[name], shifts.get(name, np.nan), equal[name], ladder.widening[name]]
                for name in ladder.benchmarks
            ],
        ),
        Sheet(
            "ladder_contrasts",
            "The steps that sum to Δg. "
            + " ".join(f"{step}: {' − '.join(CONTRASTS[step])}." for step in steps),
            ["Benchmark", *steps],
            [[name, *(ladder.contrasts[step][name] for step in steps)] for name in ladder.benchmarks],
        ),
        f"With types dealt at random, a benchmark's gap when it is private "
        f"{directions(ladder.type_effects['private'].values(), 'benchmarks')}. {NONE_PUBLISHED}",
        Sheet(
            "ladder_random_types",
            "The gap under baseline_randomized less that under public_only, over the seeds that dealt each "
            "type.",
            ["Benchmark", *(f"Dealt {kind}" for kind in ladder.type_effects)],
            [
                [name, *(effects[name] for effects in ladder.type_effects.values())]
                for name in ladder.benchmarks
            ],
        ),
    ]


def chapter(ladder: Ladder) -> Chapter:
    kept, public, private = (
        headline(ladder.benchmarks),
        ladder.gaps["public_only"],
        ladder.gaps["private_only"],
    )
    shifts = directions((ladder.contrasts[WHOLE_EFFECT][name] for name in kept), "headline benchmarks")
    closer = sum(abs(private[name].mean) < abs(public[name].mean) for name in kept)
    return Chapter(
        "The privacy ladder",
        f"From all public to all private, the gap {shifts}; its mean ends closer to zero on {closer} of "
        f"{len(kept)}. {_agreement(ladder)} {verdicts.finding(ladder.judged)}",
        [
            "A benchmark's gap g is its published score less the satisfaction of the users whose needs it "
            "matches, averaged over providers. Δg is g under private_only less g under public_only. As in "
            f"the paper, the headline benchmarks are all but {listed(published.OUTLIERS)}.",
            ladder_plots.privacy_gap(ladder),
            f"Δg against surplus gives {correlation(ladder.surplus_fit)}. The same fit, which we computed "
            f"from the published gaps and surpluses, gives {correlation(ladder.published_fit)}.",
            *verdicts.blocks("ladder", ladder.judged),
            *_gap_sheets(ladder),
            ladder_plots.every_benchmark(ladder),
            ladder_plots.public_against_private(ladder),
            *_contrasts(ladder),
            _concentration(ladder),
            Sheet(
                "ladder_market",
                "The market in the final round. A dash means that we have no published figure.",
                ["Rung", "HHI", "Published HHI", "Market satisfaction"],
                [
                    [rung, ladder.hhi[rung], published.FINAL_HHI.get(rung, np.nan), ladder.satisfaction[rung]]
                    for rung in RUNGS
                ],
                digits=3,
            ),
            Sheet(
                "ladder_surplus",
                "Each skill's mean under public_only, less the mean of all six.",
                ["Skill", "Surplus", "Published"],
                [[skill, surplus, published.SURPLUS[skill]] for skill, surplus in ladder.surplus.items()],
                digits=3,
            ),
        ],
        [ladder.judged],
    )
