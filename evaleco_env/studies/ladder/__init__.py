"""The privacy ladder: what hiding a benchmark does to its gap between score and satisfaction."""

import numpy as np

from evaleco_env.games.common.terms import PRIVACY_TYPES
from evaleco_env.statistics import estimate, known_mean
from evaleco_env.studies.common import published
from evaleco_env.studies.common.arms import Results, keep
from evaleco_env.studies.common.chapter import Finding, Parts, Study
from evaleco_env.studies.common.published import RUNGS, published_gaps
from evaleco_env.studies.common.series import by_name, final_gaps
from evaleco_env.studies.common.sheets import Sheet, only
from evaleco_env.studies.common.wording import NONE_PUBLISHED, correlation, directions, listed, number
from evaleco_env.studies.ladder import figures
from evaleco_env.studies.ladder.claims import HYPOTHESIS
from evaleco_env.studies.ladder.gaps import (
    CONTRASTS,
    EQUAL_START_EFFECT,
    PUBLISHED_SHIFTS,
    STEPS,
    WHOLE_EFFECT,
    Ladder,
)

RANDOMIZED = "baseline_randomized"


def _beside_published(ladder: Ladder) -> Parts:
    pairs = {
        (name, rung): (ladder.gaps[rung][name], published_gaps(rung).get(name, np.nan))
        for name in ladder.benchmarks
        for rung in RUNGS
    }
    if errors := {
        key: abs(ours.mean - gap) for key, (ours, gap) in pairs.items() if np.isfinite(ours.mean - gap)
    }:
        worst = max(errors, key=errors.__getitem__)
        yield Finding(
            f"Our {len(errors)} gaps differ from the published ones by "
            f"{number(np.sqrt(np.mean(np.square(list(errors.values())))))} in root mean square, and at most "
            f"by {number(errors[worst])} ({', '.join(worst)})."
        )
    else:
        yield Finding("None of these benchmarks has a published gap.")
    yield HYPOTHESIS
    header = ["Benchmark", *(title for rung in RUNGS for title in (rung.replace("_", " "), "publ."))]
    rows = [
        [name, *(gap for rung in RUNGS for gap in (pairs[name, rung][0].mean, pairs[name, rung][1]))]
        for name in ladder.benchmarks
    ]
    caption = (
        "Our final-round gap on each rung, and to its right the published mean of "
        f"{published.SEED_COUNT} seeds."
    )
    yield Sheet("ladder_beside_published", header, rows, caption)
    yield Sheet.long("ladder_gaps", ["Benchmark", "Rung", "Gap", "Published"], pairs)


def _contrasts(results: Results, ladder: Ladder) -> Parts:
    kept, whole, equal = ladder.headline, ladder.shifts, ladder.contrasts[EQUAL_START_EFFECT]
    sizes = {
        contrast: number(float(known_mean(np.abs([effects[name].mean for name in kept]))))
        for contrast, effects in ladder.contrasts.items()
    }
    yield (
        "On the headline benchmarks, the mean size of each step is "
        f"{listed(f'{sizes[step]} for the {step.lower()}' for step in STEPS)}. That of Δg is "
        f"{sizes[WHOLE_EFFECT]}, and {sizes[EQUAL_START_EFFECT]} from equal opening skills, where "
        f"{sum(whole[name].mean * equal[name].mean > 0 for name in kept)} of {len(kept)} keep their sign."
    )
    public = results["public_only"]["benchmark_gaps"]
    growth = np.abs(results["private_only"]["benchmark_gaps"]) - np.abs(public)
    widened = known_mean(np.where(np.isnan(growth), np.nan, growth > 0), axis=0)
    columns = {WHOLE_EFFECT: whole, "Published Δg": PUBLISHED_SHIFTS, EQUAL_START_EFFECT: equal}
    columns["Widened"] = {name: widened[b] for name, b in ladder.benchmarks.items()}
    caption = (
        "Δg, paired by seed. The published Δg is the difference of two published gaps; we have no "
        "published figure for equal starts. Widened is the part of seeds on which privacy enlarges |g|."
    )
    yield Sheet.columns("ladder_shifts", "Benchmark", columns, caption)
    caption = "The steps that sum to Δg. " + " ".join(f"{step}: {' − '.join(STEPS[step])}." for step in STEPS)
    yield Sheet.columns("ladder_contrasts", "Benchmark", only(ladder.contrasts, STEPS, whole), caption)

    types, moved = results[RANDOMIZED]["benchmark_type"], results[RANDOMIZED]["benchmark_gaps"] - public
    dealt = {
        f"Dealt {kind}": by_name(ladder.benchmarks, np.where(types == index, moved, np.nan))
        for index, kind in enumerate(PRIVACY_TYPES)
        if kind != "iid_holdout"
    }
    yield (
        "With types dealt at random, a benchmark's gap when it is private "
        f"{directions(dealt['Dealt private'].values(), 'benchmarks')}. {NONE_PUBLISHED}"
    )
    caption = f"The gap under {RANDOMIZED} less that under public_only, over the seeds that dealt each type."
    yield Sheet.columns("ladder_random_types", "Benchmark", dealt, caption)


def _market(results: Results) -> Parts:
    hhi, satisfaction = (
        {rung: estimate(results[rung][name]) for rung in RUNGS}
        for name in ("hhi_final", "market_satisfaction_final")
    )
    theirs = published.FINAL_HHI
    differences = listed(f"{number(hhi[rung].mean - theirs[rung], 3, '+')} ({rung})" for rung in theirs)
    yield (
        f"Our final HHI differs from the published one by {differences}. The published means have a "
        f"standard error of about {published.FINAL_HHI_SD / published.SEED_COUNT**0.5:.3f}."
    )
    columns = {"HHI": hhi, "Published HHI": theirs, "Market satisfaction": satisfaction}
    caption = "The market in the final round. A dash means that we have no published figure."
    yield Sheet.columns("ladder_market", "Rung", columns, caption, 3)


def _parts(results: Results) -> Parts:
    ladder = Ladder(results)
    kept, public, private = ladder.headline, ladder.gaps["public_only"], ladder.gaps["private_only"]
    shifts = directions((ladder.shifts[name] for name in kept), "headline benchmarks")
    closer = sum(abs(private[name].mean) < abs(public[name].mean) for name in kept)
    yield Finding(
        f"From all public to all private, the gap {shifts}; its mean ends closer to zero on {closer} of "
        f"{len(kept)}."
    )
    yield (
        "A benchmark's gap g is its published score less the satisfaction of the users whose needs it "
        "matches, averaged over providers. Δg is g under private_only less g under public_only. As in "
        f"the paper, the headline benchmarks are all but {listed(published.OUTLIERS)}."
    )
    yield figures.privacy_gap(ladder)
    yield (
        f"Δg against surplus gives {correlation(ladder.line)}. The same fit, which we computed from the "
        f"published gaps and surpluses, gives {correlation(ladder.published_line)}."
    )
    yield from _beside_published(ladder)
    yield figures.every_benchmark(ladder)
    yield figures.public_against_private(ladder)
    yield from _contrasts(results, ladder)
    yield from _market(results)
    columns = {"Surplus": ladder.surplus, "Published": published.SURPLUS}
    caption = "Each skill's mean under public_only, less the mean of all six."
    yield Sheet.columns("ladder_surplus", "Skill", columns, caption, 3)


_ARMS = keep([*RUNGS, RANDOMIZED, *CONTRASTS[EQUAL_START_EFFECT]], final_gaps)
_LIMITS = (
    "these claims describe the paper's heuristic market, and none says what providers will choose. All "
    "holdouts publish in the same rounds."
)
STUDY = Study("The privacy ladder", _parts, _ARMS, [HYPOTHESIS], limits=_LIMITS)
