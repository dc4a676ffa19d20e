"""The tables and sentences of a validation, the same for the terminal and the report."""

from collections.abc import Iterable

import numpy as np

from evaleco_env.evaluation.text_table import TextTable
from evaleco_env.statistics import correlation_interval
from evaleco_env.studies.validation.measures import (
    FEWEST_MONTHS,
    RECORD_MARGIN,
    SATURATION_GAIN,
    SATURATION_MONTHS,
    History,
)
from evaleco_env.studies.validation.real import Real
from evaleco_env.studies.validation.results import Leaderboards, Reason
from evaleco_env.studies.validation.simulated import Simulated
from evaleco_env.studies.validation.verdicts import Comparison

LINES_SHOWN = 5

CREDIT = "The real results come from Epoch AI and from the leaderboards that its files name in each row."
METHOD = (
    "Both sides are reduced to the best score so far in each calendar month; a round is a month. A real "
    "frontier runs from its third model's release to its last, and no longer than a simulated run. "
    f"A benchmark needs {FEWEST_MONTHS} months.",
    f"A record beats the last one by at least {100 * RECORD_MARGIN:.0f} point, because a simulated score "
    "never falls and edges up nearly every month. A benchmark saturates when its frontier first gains under "
    f"{100 * SATURATION_GAIN:.0f} points in {SATURATION_MONTHS} months, at whatever level. Its median is "
    "Kaplan and Meier's, so that a benchmark that has not saturated counts only for the months seen.",
    "Pearson's correlation is taken across models. In the simulation a model is a provider in a month when "
    "holdout scores are published, and its public score is its capability on the public weights. Progress "
    "alone makes two splits correlate, so the second figure takes out each one's linear trend over time.",
)
LIMITS = (
    "A point is not the same amount of skill on the two sides, or on two real benchmarks.",
    "Real models are dated by release, often before the benchmark existed, and only those that someone chose "
    "to test appear. Simulated providers are all scored every month.",
    "A model with no known lab counts for the frontier, but not for a lab's own records.",
    "The simulated public score has no sampling noise. A real public split may be a handful of problems, "
    "which lowers its correlation even if it tests the same skills.",
    "A correlation's interval takes the models as independent, which variants of one model are not.",
)


def row_totals(boards: Leaderboards) -> str:
    read = sum(account.rows for account in boards.accounts)
    used = sum(account.used for account in boards.accounts)
    left_out = sum(len(lines) for account in boards.accounts for lines in account.left_out.values())
    unknown = sum(not result.lab for results in boards.results.values() for result in results)
    return f"{read:,} rows of scores: {used:,} kept ({unknown:,} with no known lab), {left_out:,} left out."


def row_listings(boards: Leaderboards) -> list[TextTable]:
    files, reasons = [], []
    for account in boards.accounts:
        counts = (account.rows, account.used, sum(map(len, account.left_out.values())))
        scales = ", ".join(sorted(account.scales))
        read = (account.path.name, account.score_column, scales, account.lab_source)
        files.append([*read, *(f"{n:,}" for n in counts)])
        for reason in Reason:
            if lines := sorted(account.left_out.get(reason, [])):
                shown = ", ".join(map(str, lines[:LINES_SHOWN])) + (", …" if lines[LINES_SHOWN:] else "")
                reasons.append([account.path.name, reason.value, f"{len(lines):,}", shown])
    return _filled(
        TextTable("Files", ["File", "Score column", "Scale", "Labs from", "Rows", "Kept", "Left out"], files),
        TextTable("Rows left out", ["File", "Why", "Rows", "Lines"], reasons),
    )


def benchmark_listings(boards: Leaderboards, real: Real) -> list[TextTable]:
    histories = [
        [
            history.name,
            str(len({result.model for result in boards.results[history.name]})),
            f"{real.starts[history.name]:%Y-%m}",
            str(len(history.frontier)),
            f"{100 * history.frontier[0]:.0f} to {100 * history.frontier[-1]:.0f}",
            _shown(history.progress()),
            _shown(history.months_between_records()),
            _shown(history.months_between_lab_records()),
            _shown(history.months_to_saturation(), 0),
        ]
        for history in real.histories
    ]
    pairs = [
        [
            splits.name,
            str(len(splits.month)),
            _with_interval(splits.correlation(), len(splits.month)),
            _with_interval(splits.correlation_at_equal_dates(), len(splits.month), controls=1),
        ]
        for splits in real.splits
    ]
    measures = ["Points a year", "Months between records", "Between a lab's", "Months to saturation"]
    return _filled(
        TextTable(
            "Real benchmarks", ["Benchmark", "Models", "From", "Months", "Best, %", *measures], histories
        ),
        TextTable(
            "Real pairs, with 95% intervals", ["Pair", "Models", "Correlation", "At equal dates"], pairs
        ),
        TextTable(
            "Not compared", ["Benchmark or pair", "Why"], [list(each) for each in real.set_aside.items()]
        ),
    )


def verdict_listing(comparisons: list[Comparison]) -> TextTable:
    rows = []
    for each in comparisons:
        digits = 2 if each.is_correlation else 1
        usual = inside = "-"
        if len(each.simulated):
            low, high = each.usual_range
            usual = f"{_shown(low, digits)} to {_shown(high, digits)}"
            inside = f"{((each.real >= low) & (each.real <= high)).sum()} of {len(each.real)}"
        rows.append([each.measure, *(_shown(m, digits) for m in each.medians), usual, inside, each.verdict])
    header = ["Measure", "Real", "Simulated", "Simulated 5–95%", "Real ones inside", "Verdict"]
    return TextTable("Medians over benchmarks", header, rows)


def tally(comparisons: list[Comparison]) -> str:
    kinds = [comparison.verdict.partition(":")[0] for comparison in comparisons]
    return (
        f"Of {len(kinds)} measures, the simulation agrees with the real leaderboards on "
        f"{kinds.count('agrees')} and disagrees on {kinds.count('disagrees')}"
    ) + (f"; there is no verdict on {kinds.count('no verdict')}." if "no verdict" in kinds else ".")


def any_gain(real: Real, simulated: Simulated) -> str:
    """The paper's own count, from which it takes its reporting lag."""

    def median(histories: Iterable[History]) -> str:
        gaps = [gap for history in histories for gap in history.lab_gaps(margin=0)]
        return _shown(float(np.median(gaps)) if gaps else np.nan)

    return (
        "Counting any gain as a record, the median of all gaps between a lab's records is, in months, "
        f"{median(real.histories)} real and {median(simulated.histories)} simulated."
    )


def _filled(*listings: TextTable) -> list[TextTable]:
    return [listing for listing in listings if listing.rows]


def _shown(value: float, digits: int = 1) -> str:
    return "-" if np.isnan(value) else "not yet" if np.isinf(value) else f"{value:.{digits}f}"


def _with_interval(correlation: float, models: int, controls: int = 0) -> str:
    return "-" if np.isnan(correlation) else f"{correlation_interval(correlation, models, controls):.2f}"
