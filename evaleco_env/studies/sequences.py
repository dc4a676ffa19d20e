"""Every order of benchmarks on every rung. Gaps are means over providers and all rounds with a score."""

from collections import defaultdict

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.figures.style import MUTED, new_figure, new_panels
from evaleco_env.games.v0.config.sequences import SEQUENCES
from evaleco_env.statistics import Estimate, estimate, known_mean
from evaleco_env.studies.common.arms import Results, keep
from evaleco_env.studies.common.chapter import Finding, Parts, Plot, Study
from evaleco_env.studies.common.marks import RUNG_STYLES, forest, heat_map, name_rows
from evaleco_env.studies.common.published import RUNGS
from evaleco_env.studies.common.series import by_name, gaps_by_round, scored_benchmarks
from evaleco_env.studies.common.sheets import Sheet, transposed
from evaleco_env.studies.common.wording import NONE_PUBLISHED, directions, listed, number

SHIFT = "Shift"  # private_only less public_only
_ENDS = ("public_only", "private_only")
_COLUMNS = 3

Gaps = dict[str, dict[str, dict[str, Estimate]]]  # by sequence, then benchmark, then rung or `SHIFT`


def _mean_gaps(trace: Trace) -> dict[str, np.ndarray]:
    gaps = gaps_by_round(trace)
    return {"mean_gap": known_mean(gaps, axis=(1, 2)), "overall_gap": known_mean(gaps, axis=(1, 2, 3))}


def _by_rung(results: Results, sequence: str, name: str) -> dict[str, np.ndarray]:
    gaps = {rung: results[f"{sequence}+{rung}"][name] for rung in RUNGS}
    return gaps | {SHIFT: gaps["private_only"] - gaps["public_only"]}


def _heat_maps(gaps: Gaps) -> Plot:
    figure, panels = new_panels(len(gaps), _COLUMNS, 2.0, 1.0, sharex=True)
    grids = [
        np.array([[row[rung].mean for rung in RUNGS] for row in each.values()]) for each in gaps.values()
    ]
    limit = max(np.nanmax(np.abs(grid)) for grid in grids)
    for axes, (sequence, benchmarks), grid in zip(panels, gaps.items(), grids, strict=True):
        mesh = heat_map(axes, grid, [[number(1000 * gap, 0) for gap in row] for row in grid], limit, 5)
        axes.set_yticks(range(len(grid)), benchmarks, fontsize=6)
        axes.set_xticks(range(len(RUNGS)), RUNGS, rotation=45, ha="right", rotation_mode="anchor", fontsize=6)
        axes.set_title(sequence)
    figure.colorbar(mesh, ax=panels, location="bottom", shrink=0.4, aspect=30, pad=0.01, label="Gap g")
    caption = "Each benchmark's all-round gap by rung, in order of arrival. The cells give it in thousandths."
    return Plot(caption, figure, "sequence_heat_maps")


def _ends(gaps: Gaps) -> Plot:
    figure, panels = new_panels(len(gaps), _COLUMNS, 2.0, 0.4, sharex=True)
    for axes, (sequence, benchmarks) in zip(panels, gaps.items(), strict=True):
        name_rows(axes, list(benchmarks))
        rows = range(len(benchmarks))
        ends = {rung: [row[rung].mean for row in benchmarks.values()] for rung in _ENDS}
        axes.hlines(rows, *ends.values(), color=MUTED, linewidth=0.7)
        for rung, means in ends.items():
            axes.plot(means, rows, linestyle="none", markersize=3, label=rung, **RUNG_STYLES[rung])
        axes.tick_params(labelsize=6)
        axes.locator_params(axis="x", nbins=4, steps=[1, 2, 5, 10])
        axes.set_title(sequence)
    for axes in panels[-_COLUMNS:]:
        axes.set_xlabel("Gap g")
    return Plot("Each benchmark's all-round gap at the two ends of the ladder.", figure, "sequence_ends")


def _consistency(gaps: Gaps) -> str:
    signs = defaultdict(list)
    for benchmarks in gaps.values():
        for name, row in benchmarks.items():
            signs[name].append(row[SHIFT].mean > 0)
    shared = [name for name, each in signs.items() if len(each) > 1]
    mixed = [name for name in shared if len(set(signs[name])) > 1]
    return (
        f"Of the {len(shared)} benchmarks that several sequences share, {len(shared) - len(mixed)} have a "
        "mean shift of the same sign in all of them"
        + (f"; the sign varies for {listed(mixed)}." if mixed else ".")
    )


def _parts(results: Results) -> Parts:
    overall, gaps = {}, {}
    for name in SEQUENCES:
        overall[name] = {key: estimate(each) for key, each in _by_rung(results, name, "overall_gap").items()}
        by_rung = _by_rung(results, name, "mean_gap")
        benchmarks = scored_benchmarks(results[f"{name}+public_only"], by_rung["public_only"])
        gaps[name] = transposed({key: by_name(benchmarks, each) for key, each in by_rung.items()})
    rungs = transposed(overall)
    shifts = rungs.pop(SHIFT)
    yield Finding(f"From all public to all private, the mean gap {directions(shifts.values(), 'sequences')}.")
    yield Finding(_consistency(gaps))
    yield (
        "Gaps here are means over all the rounds in which a benchmark had a score, outliers included. "
        f"{NONE_PUBLISHED}"
    )
    figure, (left, right) = new_figure(1, 2, height=3.6, sharey=True, width_ratios=(2, 1))
    forest(left, rungs, RUNG_STYLES, 0.15, markersize=3)
    forest(right, {"": shifts})
    left.set(title="a  Mean gap", xlabel="g over all rounds, providers and benchmarks")
    right.set(title="b  Shift", xlabel="private_only − public_only")
    yield Plot("Sequence robustness: the mean gap in each cell of the grid.", figure, "sequence_robustness")
    yield Sheet.wide("sequence_grid", ["Sequence"], overall)
    yield _heat_maps(gaps)
    yield _ends(gaps)
    yield Sheet.wide("sequence_benchmarks", ["Sequence", "Benchmark"], gaps)


STUDY = Study(
    "Sequences", _parts, keep((f"{name}+{rung}" for name in SEQUENCES for rung in RUNGS), _mean_gaps)
)
