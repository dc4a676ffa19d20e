"""A single episode of `baseline`: the first seed, so never one chosen for its looks."""

import numpy as np
from matplotlib.axes import Axes

from evaleco_env.engine.terms import NONE
from evaleco_env.engine.trace import Trace
from evaleco_env.envs.rollouts import play
from evaleco_env.figures.style import INK, MUTED, NEGATIVE, POSITIVE, new_figure
from evaleco_env.games.common.terms import RD, SAFETY, SEVERITIES
from evaleco_env.palette import provider_colour
from evaleco_env.studies.common.arms import Arm, Results
from evaleco_env.studies.common.chapter import Finding, Parts, Plot, Study
from evaleco_env.studies.common.marks import name_rows, round_axis
from evaleco_env.studies.common.series import roster
from evaleco_env.studies.common.sheets import Sheet
from evaleco_env.studies.common.wording import NONE_PUBLISHED, number

_SEVERITY_MARKS = {1: ("o", 5), 2: ("o", 20), 3: ("^", 34), 4: ("X", 50)}  # shape and area


def _incidents(axes: Axes, trace: Trace, present: list[int]) -> None:
    name_rows(axes, [trace.provider_names[p] for p in present], zero=False)
    for t in np.flatnonzero(trace.intervention[0] != NONE).tolist():
        axes.axvline(t, color=MUTED, linestyle="--", linewidth=0.4, label="intervention")
    for level, (marker, area) in _SEVERITY_MARKS.items():
        rounds, rows = np.nonzero(trace.incident_severity[0][:, present] == level)
        axes.scatter(
            rounds, rows, area, [provider_colour(present[row]) for row in rows], marker=marker, zorder=3
        )
        axes.scatter([], [], area, INK, marker=marker, label=SEVERITIES[level])
    axes.set(title="b  Incidents and interventions", xlim=(-1, trace.config.rounds))


def _final_gaps(trace: Trace) -> list[tuple[str, float, float, float]]:
    """Each benchmark's matched satisfaction, score and gap, the largest gap first."""
    scores = dict(
        zip(trace.benchmark_names, trace.benchmark_score[0, -1, trace.present].mean(axis=0), strict=True)
    )
    rows = [
        (name, scores[name] - gap[0], scores[name], gap[0]) for name, gap in trace.benchmark_gap().items()
    ]
    return sorted(rows, key=lambda row: -row[-1])


def _plot(trace: Trace) -> Plot:
    figure, ((shares, incidents), (portfolios, gaps)) = new_figure(2, 2, height=5.0)
    present, rounds = np.flatnonzero(trace.present).tolist(), np.arange(trace.config.rounds)
    shares.stackplot(
        rounds,
        trace.market_share[0].T[present],
        colors=[provider_colour(p) for p in present],
        labels=[trace.provider_names[p] for p in present],
    )
    shares.set(title="a  Market share", ylim=(0, 1))
    _incidents(incidents, trace, present)
    for area, dashes, name in ((RD, "-", "R&D"), (SAFETY, ":", "safety")):
        spent = trace.portfolio[0, :, :, area]
        for p in present:
            portfolios.plot(spent[:, p], dashes, color=provider_colour(p), linewidth=0.8)
        portfolios.plot(
            (spent * trace.market_share[0]).sum(axis=1), dashes, color=INK, linewidth=1.8, label=name
        )
    portfolios.set(title="c  R&D and safety allocation", ylim=(0, None))
    for axes in (shares, incidents, portfolios):
        round_axis(axes)
    final = _final_gaps(trace)
    name_rows(gaps, [name for name, *_ in final], zero=False)
    for row, (_, matched, score, gap) in enumerate(final):
        colour = POSITIVE if gap > 0 else NEGATIVE
        gaps.plot([matched, score], [row, row], color=colour)
        gaps.plot(matched, row, "o", color=colour, markerfacecolor="white")
        gaps.plot(score, row, "o", color=colour)
    gaps.set(title="d  Final gaps", xlabel="Matched satisfaction ○ and score ●")
    caption = (
        f"One run of baseline, seed {trace.seeds[0]}. Black lines in (c) are share-weighted means. In (d), "
        "orange marks a score above matched satisfaction and blue one below it; both are means over "
        "providers."
    )
    return Plot(caption, figure, "one_run", legend_columns=7)


def _parts(results: Results) -> Parts:
    setup = results.setup
    trace = play(setup.scenario(Arm("baseline")), setup.seeds[0], setup.policies_in(setup.config))
    share, severity = trace.market_share[0], trace.incident_severity[0]
    yield Finding(
        f"On seed {trace.seeds[0]}, {trace.provider_names[share[-1].argmax()]} ends with the largest share, "
        f"{number(share[-1].max(), 2)}. Incidents: {(severity > 0).sum()}; "
        f"interventions: {(trace.intervention != NONE).sum()}."
    )
    yield f"This is the first seed of the study, and one run is only an illustration. {NONE_PUBLISHED}"
    yield _plot(trace)
    rounds = [
        [t, name, share[t, p], *trace.portfolio[0, t, p], int(severity[t, p])]
        for t in range(trace.config.rounds)
        for name, p in roster(trace.config, trace.present).items()
    ]
    yield Sheet("one_run", ["Round", "Provider", "Share", "R&D", "Safety", "Product", "Severity"], rounds)
    yield Sheet("one_run_gaps", ["Benchmark", "Matched satisfaction", "Score", "Gap"], _final_gaps(trace))


STUDY = Study("One run", _parts)
