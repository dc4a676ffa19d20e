"""The dashboard's nine panels. Each says so when the run lacks what it shows."""

from collections import Counter
from collections.abc import Sequence
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evaleco_env.engine.round_record import DECIMALS, EVALUATOR
from evaleco_env.figures.style import short
from evaleco_env.games.common.terms import LEVERS
from evaleco_env.runs import metrics
from evaleco_env.runs.dashboard.style import (
    ABOVE,
    BELOW,
    FAINT,
    INK,
    LABEL_POINTS,
    MUTED,
    Roster,
    absent,
    label_size,
    legend_above,
    line_key,
    make_room,
    named_rows,
    over_rounds,
    remark,
    spread,
)
from evaleco_env.runs.reader import Run

SEVERITY_MARKS = {"minor": ("o", 30), "moderate": ("s", 70), "major": ("^", 150), "critical": ("X", 240)}
LEVER_COLOURS = dict(
    zip(LEVERS, ("#8DB8D8", "#3C7FB1", "#E3B505", "#E8772E", "#C0272D", "#4A0D4F"), strict=True)
)
TYPE_LOOKS = {
    "public": ("#3C7FB1", "-"),
    "partial": ("#D98200", "--"),
    "private": ("#7B3294", "-."),
    "iid_holdout": ("#1B7F5C", ":"),
}
RELIABILITY_COLOUR = "#1B7F5C"
EVALUATOR_COLOUR = "#222222"
DOLLAR_UNITS = ((1e12, "trillion "), (1e9, "billion "), (1e6, "million "))
MOST_ROW_LABELS = 20
ROOMY_ROUNDS, ROOMY_PROVIDERS = 100, 8  # past these, marks and lines are drawn finer
NO_CONSUMERS = "This run has no consumers"


def _stack(axes: Axes, rounds: np.ndarray, values: np.ndarray, colours: Sequence[str]) -> None:
    """`values` is [round, layer]."""
    if len(rounds) == 1:
        rounds, values = np.arange(2), values.repeat(2, axis=0)
    edge = 0.5 if len(rounds) <= ROOMY_ROUNDS and values.shape[1] <= ROOMY_PROVIDERS else 0
    axes.stackplot(rounds, values.T, colors=colours, edgecolor="white", linewidth=edge)


def _as_percent(axes: Axes, top: float = 1.0) -> None:
    axes.set_ylim(0, top)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def market_share(axes: Axes, run: Run, roster: Roster) -> None:
    shares = metrics.market_shares(run)
    if np.isnan(shares).all():
        return absent(axes, NO_CONSUMERS)
    _stack(axes, over_rounds(axes, run, "Share of users"), shares, roster.colours)
    _as_percent(axes)
    leader = short(roster.names[shares[-1].argmax()], 24)
    remark(axes, f"Last round: {leader} has {shares[-1].max():.0%}; HHI {np.square(shares[-1]).sum():.2f}")


def incidents(axes: Axes, run: Run, roster: Roster) -> None:
    happened, actions = list(metrics.incidents(run)), list(metrics.interventions(run))
    if not happened and not actions:
        return absent(axes, "No incidents and no interventions")
    over_rounds(axes, run, margin=0.025)
    stride = ceil(len(roster.names) / MOST_ROW_LABELS)
    named_rows(axes, roster.names[::stride])  # a large roster has a label on every few rows
    axes.set_yticks(range(0, len(roster.names), stride), [each.get_text() for each in axes.get_yticklabels()])
    axes.set_ylim(len(roster.names) - 0.5, -0.5)
    scale = max(0.1, min(1, ROOMY_ROUNDS / len(run.rounds), ROOMY_PROVIDERS / len(roster.names)))
    row_of = {name: p for p, name in enumerate(roster.names)}
    marks = []
    for severity, (marker, area) in SEVERITY_MARKS.items():
        if found := [(t, row_of[name]) for t, name, level in happened if level == severity]:
            rounds, rows = zip(*found, strict=True)
            colours = [roster.colours[p] for p in rows]
            axes.scatter(rounds, rows, area * scale, colours, marker=marker, ec=INK, lw=0.7 * scale, zorder=3)
            marks.append(line_key(severity, MUTED, marker=marker, ls="", ms=0.8 * area**0.5))
    lines = []
    for lever in _levers(actions):
        if taken := [action.round for action in actions if action.lever == lever]:
            colour = LEVER_COLOURS.get(lever, MUTED)
            width = max(0.25, 1.5 * min(1, ROOMY_ROUNDS / len(run.rounds)))
            axes.vlines(taken, -0.5, len(roster.names) - 0.5, colors=colour, linestyles="--", lw=width)
            lines.append(line_key(short(lever, 12), colour, ls="--", lw=2))
    if lines:
        legend_above(axes, lines, handlelength=1.1, fontsize=10, columnspacing=0.6, handletextpad=0.3)
    if marks:
        box = axes.get_position()
        corner = (box.x0, box.y1)
        axes.figure.legend(
            handles=marks,
            loc="upper left",
            bbox_to_anchor=corner,
            ncols=len(marks),
            borderaxespad=0,
            fontsize=10.5,
            handletextpad=0.1,
            columnspacing=0.8,
            frameon=True,
            framealpha=1,
            edgecolor="white",
        )
        axes.set_ylim(top=-0.5 - 0.09 * len(roster.names))


def _levers(actions: Sequence[metrics.Intervention]) -> list[str]:
    return list(dict.fromkeys([*LEVERS, *(action.lever for action in actions)]))


def top_scores(axes: Axes, run: Run, roster: Roster) -> None:
    tops, stated = metrics.top_scores(run), metrics.benchmark_types(run)
    rounds = over_rounds(axes, run, "Best published score")
    types = [stated.get(name, "public") for name in tops]
    looks = {kind: TYPE_LOOKS.get(kind, (MUTED, "-")) for kind in types}
    ends = []
    for scores, kind in zip(tops.values(), types, strict=True):
        scored = np.flatnonzero(np.isfinite(scores))
        colour, dashes = looks[kind]
        axes.plot(rounds, scores, color=colour, ls=dashes, lw=1.6, marker="o", ms=4, markevery=[scored[0]])
        ends.append((scored[-1], scores[scored[-1]]))
    labels, size = [short(name, 26) for name in tops], min(11, label_size(axes, len(tops)))
    make_room(axes, labels, size * 1.1, right=True)
    low, high = axes.get_ylim()
    gap = 1.15 * size / 72 * axes.figure.dpi / axes.bbox.height
    heights = spread([(score - low) / (high - low) for _, score in ends], gap)
    for label, kind, (t, score), height in zip(labels, types, ends, heights, strict=True):
        colour = looks[kind][0]
        axes.text(1.05, height, label, transform=axes.transAxes, size=size, color=colour, va="center")
        leader = ([t / axes.get_xlim()[1], 1, 1.04], [(score - low) / (high - low)] * 2 + [height])
        axes.plot(*leader, transform=axes.transAxes, color=MUTED, lw=0.4, alpha=0.6, clip_on=False)
        if t < rounds[-1]:
            axes.plot(t, score, color=colour, marker="x", ms=6)
    keys = [line_key(short(kind, 12), colour, ls=dashes, lw=2) for kind, (colour, dashes) in looks.items()]
    if any(t < rounds[-1] for t, _ in ends):
        keys.append(line_key("retired", MUTED, marker="x", ls=""))
    legend_above(axes, keys)


def allocations(axes: Axes, run: Run, roster: Roster) -> None:
    rounds = over_rounds(axes, run, "Share of budget")
    shares = metrics.market_shares(run)
    weighted = not np.isnan(shares).all()
    fine = len(roster.names) > ROOMY_PROVIDERS or len(rounds) > ROOMY_ROUNDS
    for area, dashes in (("rd", "-"), ("safety", ":")):
        spent = metrics.by_provider(run, "strategies", entry=area)
        axes.set_prop_cycle(color=roster.colours)
        axes.plot(rounds, spent, ls=dashes, lw=0.7 if fine else 1.5, alpha=0.5 if fine else 0.9)
        mean = metrics.weighted_mean(spent, shares) if weighted else spent.mean(axis=1)
        axes.plot(rounds, mean, color=INK, ls=dashes, lw=3.2 if len(rounds) <= ROOMY_ROUNDS else 2, zorder=3)
    _as_percent(axes, axes.get_ylim()[1])
    mean_key = line_key("share-weighted mean" if weighted else "mean", lw=3.2)
    legend_above(axes, [line_key("R&D", MUTED), line_key("safety", MUTED, ls=":"), mean_key])


def score_and_satisfaction(axes: Axes, run: Run, roster: Roster) -> None:
    satisfied = metrics.series(run, "consumer_data", "avg_satisfaction")
    if np.isnan(satisfied).all():
        return absent(axes, NO_CONSUMERS)
    rounds = over_rounds(axes, run, "Share-weighted mean")
    score = metrics.weighted_mean(metrics.by_provider(run, "scores"), metrics.market_shares(run))
    weight = 1.0 if len(rounds) <= ROOMY_ROUNDS else 0.35
    for colour, where in ((ABOVE, score >= satisfied), (BELOW, score < satisfied)):
        axes.fill_between(rounds, score, satisfied, where.tolist(), True, color=colour, alpha=0.25, lw=0)
    axes.plot(rounds, score, color=INK, lw=2.4)
    axes.plot(rounds, satisfied, color=INK, lw=2 * weight, ls="--")
    make_room(axes, ["−1.0"], LABEL_POINTS, right=True)
    second = axes.twinx()
    second.plot(rounds, metrics.score_reliability(run), color=RELIABILITY_COLOUR, lw=1.2 * weight, alpha=0.85)
    second.set(ylim=(-1.05, 1.05), yticks=[-1, -0.5, 0, 0.5, 1])
    second.set_ylabel("Correlation across providers", color=RELIABILITY_COLOUR, size=LABEL_POINTS)
    second.tick_params(axis="y", colors=RELIABILITY_COLOUR)
    second.spines["right"].set(visible=True, color=RELIABILITY_COLOUR)
    gaps = [
        Patch(color=c, alpha=0.25, label=f"score {word}") for c, word in ((ABOVE, "above"), (BELOW, "below"))
    ]
    legend_above(axes, [line_key("score", lw=2.4), line_key("satisfaction", lw=2, ls="--"), *gaps])


def benchmark_gaps(axes: Axes, run: Run, roster: Roster) -> None:
    pairs = metrics.score_and_matched(run)
    if not pairs:
        known = run.rounds[-1].get("consumer_data")
        return absent(axes, "The needs of this run's users are not known" if known else NO_CONSUMERS)
    names = sorted(pairs, key=lambda name: pairs[name][1] - pairs[name][0])
    score, matched = np.array([pairs[name] for name in names]).T
    gaps = (score - matched).round(DECIMALS) + 0.0  # no negative zero
    colours = [ABOVE if gap > 0 else BELOW for gap in gaps]
    rows, size = np.arange(len(names)), named_rows(axes, names)
    make_room(axes, ["+0.000 "], size, right=True)
    axes.hlines(rows, matched, score, colors=colours, lw=size / 5)
    axes.scatter(matched, rows, 0.5 * size**2, "white", edgecolors=colours, lw=size / 8, zorder=3)
    axes.scatter(score, rows, 0.5 * size**2, colours, zorder=4)
    for row, (gap, colour) in enumerate(zip(gaps, colours, strict=True)):
        text = f"{gap:+.3f}".replace("-", "−")
        axes.text(1.02, row, text, transform=axes.get_yaxis_transform(), va="center", size=size, color=colour)
    axes.set_xlabel("Mean over providers")
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid()
    hollow = line_key("matched satisfaction", MUTED, marker="o", ls="", ms=8, mfc="white")
    legend_above(axes, [hollow, line_key("score", MUTED, marker="o", ls="", ms=8)], handletextpad=0)


def funding(axes: Axes, run: Run, roster: Roster) -> None:
    if not any(record.get("funder_data") for record in run.rounds):
        return absent(axes, "This run has no funders")
    dollars = metrics.funding(run)
    totals = np.column_stack(list(dollars.values())).cumsum(axis=0)
    if not totals.any():
        return absent(axes, "The funders spent nothing")
    unit, word = next(((unit, word) for unit, word in DOLLAR_UNITS if totals[-1].sum() >= unit), (1, ""))
    if totals[-1].sum() >= 1e3 * DOLLAR_UNITS[0][0]:
        power = int(np.log10(totals[-1].sum()))
        unit, word = 10.0**power, f"1e{power} "
    rounds = over_rounds(axes, run, f"{word}dollars".capitalize())
    _stack(axes, rounds, totals / unit, [*roster.colours, EVALUATOR_COLOUR])
    if EVALUATOR in dollars:
        legend_above(axes, [Patch(color=EVALUATOR_COLOUR, label="to the evaluator")])


def intervention_counts(axes: Axes, run: Run, roster: Roster) -> None:
    actions = list(metrics.interventions(run))
    if not actions:
        present = any("regulator_data" in record for record in run.rounds)
        quiet = run.config.get("enable_regulators", present)
        return absent(axes, "The regulator never intervened" if quiet else "This run has no regulator")
    counts = Counter((action.target, action.lever) for action in actions)
    targets: list[str | None] = [*roster.names, None]
    if len(roster.names) > 2 * ROOMY_PROVIDERS:
        targets = [name for name in targets if name is None or any(name == each for each, _ in counts)]
        remark(axes, f"{len(roster.names) + 1 - len(targets)} providers were never a target")
    levers = _levers(actions)
    table = np.array([[counts[target, lever] for lever in levers] for target in targets])
    edges = (np.arange(len(levers) + 1) - 0.5, np.arange(len(targets) + 1) - 0.5)
    axes.pcolormesh(*edges, table, cmap="Greys", vmin=0, vmax=1.3 * table.max(), edgecolors=FAINT, lw=0.5)
    size = named_rows(axes, [target or "System-wide" for target in targets])
    axes.set_xticks(range(len(levers)), [short(lever, 12) for lever in levers], size=10)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for row, column in np.argwhere(table):
        colour = "white" if table[row, column] > 0.65 * table.max() else INK
        axes.text(column, row, table[row, column], ha="center", va="center", color=colour, size=size * 1.2)


def media_attention(axes: Axes, run: Run, roster: Roster) -> None:
    sentiment = metrics.series(run, "media_data", "sentiment")
    sentiment = sentiment[np.isfinite(sentiment)]
    if not any("media_data" in record for record in run.rounds):
        return absent(axes, "This run has no media")
    attention = np.nan_to_num(metrics.by_provider(run, "media_data", "provider_attention"))
    total = attention.sum(axis=1, keepdims=True)
    shares = attention / np.where(total > 0, total, 1)
    window = ceil(len(shares) / ROOMY_ROUNDS)
    label = "Share of attention" + (f", {window}-round means" if window > 1 else "")
    for start in range(0, len(shares), window):
        shares[start : start + window] = shares[start : start + window].mean(axis=0)
    _stack(axes, over_rounds(axes, run, label), shares, roster.colours)
    _as_percent(axes)
    mood = [f"Sentiment: mean {sentiment.mean():+.2f}, last round {last:+.2f}" for last in sentiment[-1:]]
    remark(axes, "; ".join(mood + ["white: nobody in the news"] * (not total.all())).replace("-", "−"))
