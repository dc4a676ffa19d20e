"""The dashboard's nine panels. Each says so when the run lacks what it shows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil

import numpy as np

from evaleco_env.engine.round_record import DECIMALS, EVALUATOR
from evaleco_env.figures.style import short
from evaleco_env.games.common.terms import LEVERS
from evaleco_env.runs import metrics
from evaleco_env.runs.dashboard.plot import Plot, Roster, patch, span
from evaleco_env.runs.dashboard.sheet import FAINT, INK, MUTED, Look
from evaleco_env.runs.reader import Run

ABOVE, BELOW = "#C0392B", "#2166AC"  # a score above satisfaction, and one below it
SEVERITY_MARKS = {"minor": ("o", 5.5), "moderate": ("s", 8.4), "major": ("^", 12.2), "critical": ("X", 15.5)}
LEVER_COLOURS = dict(
    zip(LEVERS, ("#8DB8D8", "#3C7FB1", "#E3B505", "#E8772E", "#C0272D", "#4A0D4F"), strict=True)
)
TYPE_LOOKS = {
    "public": Look("#3C7FB1", 1.6),
    "partial": Look("#D98200", 1.6, "--"),
    "private": Look("#7B3294", 1.6, "-."),
    "iid_holdout": Look("#1B7F5C", 1.6, ":"),
}
RELIABILITY_COLOUR = "#1B7F5C"
EVALUATOR_COLOUR = "#222222"
DOLLAR_UNITS = ((1e12, "trillion "), (1e9, "billion "), (1e6, "million "))
MOST_ROW_LABELS = 20
ROOMY_ROUNDS, ROOMY_PROVIDERS = 100, 8  # past these, marks and lines are drawn finer
NO_CONSUMERS = "This run has no consumers"


def _dot(colour: str, size: float) -> Look:
    return Look(colour, 1, fill=colour, marker="o", size=size)


def _stack(plot: Plot, run: Run, values: np.ndarray, colours: Sequence[str]) -> None:
    """`values` is [round, layer]."""
    rounds = plot.over_rounds(run)
    if len(rounds) == 1:
        rounds, values = np.arange(2), values.repeat(2, axis=0)
    edge = 0.5 if len(rounds) <= ROOMY_ROUNDS and values.shape[1] <= ROOMY_PROVIDERS else 0
    for high, depth, colour in zip(values.cumsum(axis=1).T, values.T, colours, strict=False):
        plot.area(rounds, high - depth, high, Look("white", edge, fill=colour))


def market_share(plot: Plot, run: Run, roster: Roster) -> None:
    shares = metrics.market_shares(run)
    if np.isnan(shares).all():
        return plot.absent(NO_CONSUMERS)
    plot.y_axis((0, 1), "Share of users", "percent")
    _stack(plot, run, shares, roster.colours)
    leader = short(roster.names[shares[-1].argmax()], 24)
    plot.remark(f"Last round: {leader} has {shares[-1].max():.0%}; HHI {np.square(shares[-1]).sum():.2f}")


def incidents(plot: Plot, run: Run, roster: Roster) -> None:
    happened, actions = list(metrics.incidents(run)), list(metrics.interventions(run))
    if not happened and not actions:
        return plot.absent("No incidents and no interventions")
    taken, seen = {action.lever for action in actions}, {severity for _, _, severity in happened}
    lines = {
        each: Look(LEVER_COLOURS.get(each, MUTED), 2, "--") for each in _levers(actions) if each in taken
    }
    marks = {
        name: Look(INK, 0.7, "-", MUTED, 1, *mark) for name, mark in SEVERITY_MARKS.items() if name in seen
    }
    plot.key({short(lever, 12): look for lever, look in lines.items()}, 10)
    plot.top -= 18 * bool(lines and marks)
    plot.key(marks, 11)
    plot.rows(roster.names, stride=ceil(len(roster.names) / MOST_ROW_LABELS))
    plot.over_rounds(run, margin=0.025)
    room = min(1, ROOMY_ROUNDS / len(run.rounds))
    for action in actions:
        plot.upright(action.round, lines[action.lever]._replace(width=max(0.25, 1.5 * room)))
    scale = max(0.1, min(room, ROOMY_PROVIDERS / len(roster.names)))
    rounds_of = defaultdict(list)
    for t, name, severity in happened:
        rounds_of[severity, name].append(t)
    for severity, mark in marks.items():
        for p, name in enumerate(roster.names):
            look = mark._replace(
                width=mark.width * scale, fill=roster.colours[p], size=mark.size * scale**0.5
            )
            plot.draw(rounds_of[severity, name], p, look)


def _levers(actions: Sequence[metrics.Intervention]) -> list[str]:
    return list(dict.fromkeys([*LEVERS, *(action.lever for action in actions)]))


def top_scores(plot: Plot, run: Run, roster: Roster) -> None:
    tops, stated = metrics.top_scores(run), metrics.benchmark_types(run)
    labels, size = [short(name, 26) for name in tops], min(11, plot.label_size(len(tops)))
    plot.leave_right(labels, size, 16)
    plot.y_axis(span(*tops.values()), "Best published score")
    rounds, keys = plot.over_rounds(run), {}
    heights = plot.spread([scores[np.isfinite(scores)][-1] for scores in tops.values()], 1.15 * size)
    retired = Look(MUTED, 1, marker="x", size=6)
    for (name, scores), label, height in zip(tops.items(), labels, heights, strict=True):
        kind = stated.get(name, "public")
        look = keys[short(kind, 12)] = TYPE_LOOKS.get(kind, Look(MUTED))
        first, last = np.flatnonzero(np.isfinite(scores))[[0, -1]]
        plot.draw(rounds, scores, look)
        plot.draw([first], scores[first], _dot(look.colour, 4))
        plot.sheet.text(plot.right + 16, height, label, size, look.colour)
        end = plot.y(scores[last])
        plot.sheet.shape(
            [plot.x(last), plot.right, plot.right + 13], [end, end, height], Look(MUTED, 0.4, alpha=0.6)
        )
        if last < rounds[-1]:
            plot.draw([last], scores[last], retired._replace(colour=look.colour))
    plot.key(keys | ({"retired": retired} if any(np.isnan(each[-1]) for each in tops.values()) else {}))


def allocations(plot: Plot, run: Run, roster: Roster) -> None:
    shares = metrics.market_shares(run)
    weighted = not np.isnan(shares).all()
    areas = {"-": "rd", ":": "safety"}
    spending = {dashes: metrics.by_provider(run, "strategies", entry=area) for dashes, area in areas.items()}
    plot.y_axis((0, span(0, *spending.values())[1]), "Share of budget", "percent")
    rounds = plot.over_rounds(run)
    fine = len(roster.names) > ROOMY_PROVIDERS or len(rounds) > ROOMY_ROUNDS
    for dashes, spent in spending.items():
        for own, colour in zip(spent.T, roster.colours, strict=True):
            plot.draw(rounds, own, Look(colour, 0.7 if fine else 1.5, dashes, alpha=0.5 if fine else 0.9))
    for dashes, spent in spending.items():
        mean = metrics.weighted_mean(spent, shares) if weighted else spent.mean(axis=1)
        plot.draw(rounds, mean, Look(INK, 3.2 if len(rounds) <= ROOMY_ROUNDS else 2, dashes))
    mean_label = "share-weighted mean" if weighted else "mean"
    plot.key({"R&D": Look(MUTED), "safety": Look(MUTED, dashes=":"), mean_label: Look(width=3.2)})


def score_and_satisfaction(plot: Plot, run: Run, roster: Roster) -> None:
    satisfied = metrics.series(run, "consumer_data", "avg_satisfaction")
    if np.isnan(satisfied).all():
        return plot.absent(NO_CONSUMERS)
    score = metrics.weighted_mean(metrics.by_provider(run, "scores"), metrics.market_shares(run))
    plot.right -= 36
    plot.y_axis(span(score, satisfied), "Share-weighted mean")
    rounds, gap = plot.over_rounds(run), score - satisfied
    before = np.flatnonzero(gap[:-1] * gap[1:] < 0)  # the lines cross after these rounds
    times = np.union1d(rounds, before + gap[before] / (gap[before] - gap[before + 1]))
    level, gap = np.interp(times, rounds, satisfied), np.interp(times, rounds, gap)
    for colour, part in ((ABOVE, gap.clip(min=0)), (BELOW, gap.clip(max=0))):
        plot.area(times, level, level + part, Look(width=0, fill=colour, alpha=0.25))
    weight = 1.0 if len(rounds) <= ROOMY_ROUNDS else 0.35
    lines = {"score": Look(width=2.4), "satisfaction": Look(INK, 2 * weight, "--")}
    plot.draw(rounds, score, lines["score"])
    plot.draw(rounds, satisfied, lines["satisfaction"])
    plot.second_axis((-1.05, 1.05), "Correlation across providers", RELIABILITY_COLOUR)
    plot.draw(rounds, metrics.score_reliability(run), Look(RELIABILITY_COLOUR, 1.2 * weight, alpha=0.85))
    plot.key(lines | {"score above": patch(ABOVE, 0.25), "score below": patch(BELOW, 0.25)})


def benchmark_gaps(plot: Plot, run: Run, roster: Roster) -> None:
    pairs = metrics.score_and_matched(run)
    if not pairs:
        known = run.rounds[-1].get("consumer_data")
        return plot.absent("The needs of this run's users are not known" if known else NO_CONSUMERS)
    names = sorted(pairs, key=lambda name: pairs[name][1] - pairs[name][0])
    plot.leave_right(["+0.000"], plot.label_size(len(names)), 8)
    size = plot.rows(names)
    plot.x_axis(span(*pairs.values()), "Mean over providers")
    for row, name in enumerate(names):
        score, matched = pairs[name]
        gap = round(score - matched, DECIMALS)
        colour = ABOVE if gap > 0 else BELOW
        plot.draw([matched, score], row, Look(colour, size / 5))
        plot.draw([matched], row, _dot(colour, 0.7 * size)._replace(fill="white", width=size / 8))
        plot.draw([score], row, _dot(colour, 0.7 * size))
        plot.sheet.text(plot.right + 8, plot.y(row), f"{gap:+z.3f}".replace("-", "−"), size, colour)
    plot.key({"matched satisfaction": _dot(MUTED, 8)._replace(fill="white"), "score": _dot(MUTED, 8)})


def funding(plot: Plot, run: Run, roster: Roster) -> None:
    if not any(record.get("funder_data") for record in run.rounds):
        return plot.absent("This run has no funders")
    dollars = metrics.funding(run)
    totals = np.column_stack(list(dollars.values())).cumsum(axis=0)
    if not totals.any():
        return plot.absent("The funders spent nothing")
    whole = totals[-1].sum()
    unit, word = next(((unit, word) for unit, word in DOLLAR_UNITS if whole >= unit), (1, ""))
    if whole >= 1e3 * DOLLAR_UNITS[0][0]:
        power = int(np.log10(whole))
        unit, word = 10.0**power, f"1e{power} "
    plot.y_axis((0, 1.05 * whole / unit), f"{word}dollars".capitalize())
    _stack(plot, run, totals / unit, [*roster.colours, EVALUATOR_COLOUR])
    if EVALUATOR in dollars:
        plot.key({"to the evaluator": patch(EVALUATOR_COLOUR)})


def intervention_counts(plot: Plot, run: Run, roster: Roster) -> None:
    actions = list(metrics.interventions(run))
    if not actions:
        present = any("regulator_data" in record for record in run.rounds)
        quiet = run.config.get("enable_regulators", present)
        return plot.absent("The regulator never intervened" if quiet else "This run has no regulator")
    counts = Counter((action.target, action.lever) for action in actions)
    targets: list[str | None] = [*roster.names, None]
    if len(roster.names) > 2 * ROOMY_PROVIDERS:
        targets = [name for name in targets if name is None or any(name == each for each, _ in counts)]
        plot.remark(f"{len(roster.names) + 1 - len(targets)} providers were never a target")
    levers, most = _levers(actions), max(counts.values())
    size = plot.rows([target or "System-wide" for target in targets], grid=False)
    plot.columns(levers)
    across, up = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) / 2
    for row, target in enumerate(targets):
        for column, lever in enumerate(levers):
            depth = counts[target, lever] / most
            plot.draw(
                column + across, row + up, Look(FAINT, 0.5, fill=f"{1 - 0.7 * depth:.3f}" if depth else None)
            )
            if depth:
                ink = "white" if depth > 0.65 else INK
                plot.sheet.text(
                    plot.x(column), plot.y(row), str(counts[target, lever]), 1.2 * size, ink, align=0.5
                )


def media_attention(plot: Plot, run: Run, roster: Roster) -> None:
    sentiment = metrics.series(run, "media_data", "sentiment")
    sentiment = sentiment[np.isfinite(sentiment)]
    if not any("media_data" in record for record in run.rounds):
        return plot.absent("This run has no media")
    attention = np.nan_to_num(metrics.by_provider(run, "media_data", "provider_attention"))
    total = attention.sum(axis=1, keepdims=True)
    shares = attention / np.where(total > 0, total, 1)
    window = ceil(len(shares) / ROOMY_ROUNDS)
    for start in range(0, len(shares), window):
        shares[start : start + window] = shares[start : start + window].mean(axis=0)
    plot.y_axis((0, 1), "Share of attention" + (f", {window}-round means" if window > 1 else ""), "percent")
    _stack(plot, run, shares, roster.colours)
    mood = [f"Sentiment: mean {sentiment.mean():+.2f}, last round {last:+.2f}" for last in sentiment[-1:]]
    plot.remark("; ".join(mood + ["white: nobody in the news"] * (not total.all())).replace("-", "−"))
