"""The chapter on the privacy ladder as language models play it."""

import textwrap
from itertools import cycle

import numpy as np

from evaleco_env.engine.usage import total
from evaleco_env.evaluation.metrics import LAST_ROUNDS
from evaleco_env.figures.style import INK, POSITIVE, new_figure
from evaleco_env.runs.llm import accounts
from evaleco_env.statistics import estimate, fit
from evaleco_env.studies.figures.chapter import Chapter, Plot, Rows, Sheet
from evaleco_env.studies.figures.ladder_plots import GAP_LABEL
from evaleco_env.studies.figures.marks import dots, legend_below, name_rows, rung_style, side_by_side
from evaleco_env.studies.figures.wording import NONE_PUBLISHED, correlation, directions, heading, listed
from evaleco_env.studies.measures import headline
from evaleco_env.studies.models import MARKET, ModelLadder, Player
from evaleco_env.studies.published import RUNGS

_PANELS_IN_A_ROW = 4
_TITLE_CHARACTERS = 80  # across the page
_ROW_SPREAD = 0.7  # of a row, over all the marks in it
_MODEL_MARKS = (("#D55E00", "s"), ("#0072B2", "D"), ("#009E73", "^"), ("#CC79A7", "v"), ("#E69F00", "P"))


def _invalid(ladder: ModelLadder, player: Player) -> str:
    runs = len(RUNGS) * len(ladder.seeds)
    return f"{player.invalid_runs} of {runs} runs invalid" if player.invalid_runs else ""


def _ladders(ladder: ModelLadder) -> Plot:
    names, players = headline(ladder.benchmarks), ladder.players
    rows = -(-len(players) // _PANELS_IN_A_ROW)
    columns = -(-len(players) // rows)
    figure, grid = new_figure(
        rows, columns, height=0.5 + rows * (0.8 + 0.33 * len(names)), sharex=True, sharey=True, squeeze=False
    )
    for axes in grid.flat[len(players) :]:
        axes.set_visible(False)
    for axes, player in zip(grid.flat, players, strict=False):
        name_rows(axes, names)
        for index, rung in enumerate(RUNGS):
            gaps = ladder.by_benchmark(player.outcomes[rung]["benchmark_gap"])
            heights = side_by_side(len(names), index, len(RUNGS), _ROW_SPREAD / len(RUNGS))
            dots(axes, heights, [gaps[name] for name in names], markerfacecolor="white", **rung_style(rung))
        axes.set_title(
            textwrap.fill(player.label, _TITLE_CHARACTERS // columns, max_lines=4, placeholder="…")
        )
        axes.set_xlabel("Gap g" if columns > 2 else GAP_LABEL)
        axes.tick_params(axis="x", labelsize=6)
        if player.invalid_runs:
            axes.set_xlabel(f"{axes.get_xlabel()}\n{_invalid(ladder, player)}", color=POSITIVE)
    legend_below(figure, grid.flat[0])
    caption = (
        "The ladder once for each player: final-round gaps of the headline benchmarks, on the same seeds."
    )
    return Plot(caption, figure, "models_ladder")


def _shifts(ladder: ModelLadder) -> Plot:
    usual, players = ladder.by_benchmark(ladder.heuristic.shifts), ladder.players
    names = sorted(headline(ladder.benchmarks), key=lambda name: usual[name].mean)
    figure, axes = new_figure(height=0.9 + 0.14 * len(players) + len(names) * (0.1 + 0.07 * len(players)))
    name_rows(axes, names)
    marks = [(INK, "o"), *(mark for mark, _ in zip(cycle(_MODEL_MARKS), ladder.models))]
    for index, (player, (colour, marker)) in enumerate(zip(players, marks, strict=True)):
        shifts = ladder.by_benchmark(player.shifts)
        label = player.label + (f" ({_invalid(ladder, player)})" if player.invalid_runs else "")
        heights = side_by_side(len(names), index, len(players), _ROW_SPREAD / len(players))
        dots(axes, heights, [shifts[name] for name in names], color=colour, marker=marker, label=label)
    axes.set_xlabel("Δg: the gap under private_only less that under public_only")
    legend_below(figure, axes, columns=1)
    return Plot("What privacy does to each gap, by player, paired by seed.", figure, "models_shifts")


def _finding(ladder: ModelLadder, model: Player) -> str:
    names = headline(ladder.benchmarks)
    own, usual = (ladder.by_benchmark(player.shifts) for player in (model, ladder.heuristic))
    left_out = f" ({_invalid(ladder, model)}, and left out)" if model.invalid_runs else ""
    if all(np.isnan(own[name].mean) for name in names):
        return f"{model.label} has NO RESULT: no seed is valid at both ends of the ladder{left_out}."
    means = np.array([[each[name].mean for name in names] for each in (usual, own)])
    return (
        f"With {model.label}{left_out}, from all public to all private the gap "
        f"{directions((own[name] for name in names), 'headline benchmarks')}; mean Δg has the "
        f"heuristic's sign on {np.sum(means.prod(axis=0) > 0)} of {len(names)} ({correlation(fit(*means))})."
    )


def _shift_sheets(ladder: ModelLadder) -> list[Sheet]:
    def sheet(name: str, caption: str, players: list[Player], less: np.ndarray | float) -> Sheet:
        columns = [ladder.by_benchmark(player.shifts - less) for player in players]
        rows: Rows = [[each, *(column[each] for column in columns)] for each in ladder.benchmarks]
        return Sheet(name, caption, ["Benchmark", *(player.label for player in players)], rows)

    return [
        sheet("models_shifts", "Δg by player, paired by seed.", ladder.players, 0.0),
        sheet(
            "models_less_heuristic",
            "Each model's Δg less the heuristic's on the same seed.",
            ladder.models,
            ladder.heuristic.shifts,
        ),
    ]


def _rung_sheets(ladder: ModelLadder) -> list[Sheet]:
    cells = [(player, rung, player.outcomes[rung]) for player in ladder.players for rung in RUNGS]
    gaps: Rows = [
        [player.label, rung, name, gap]
        for player, rung, outcome in cells
        for name, gap in ladder.by_benchmark(outcome["benchmark_gap"]).items()
    ]
    market: Rows = [
        [
            player.label,
            rung,
            int(player.valid[rung].sum()),
            *(estimate(outcome[each]) for each in MARKET),
        ]
        for player, rung, outcome in cells
    ]
    return [
        Sheet("models_gaps", None, ["Player", "Rung", "Benchmark", "Gap"], gaps),
        Sheet(
            "models_market",
            f"The market over the last {LAST_ROUNDS} rounds, with providers weighed by share.",
            ["Player", "Rung", "Valid runs", *map(heading, MARKET)],
            market,
            digits=3,
        ),
    ]


def _usage_sheets(ladder: ModelLadder) -> list[Sheet]:
    runs: Rows = [
        [
            model.label,
            rung,
            seed,
            "true" if valid else "false",
            *(np.nan if value is None else value for value in accounts.columns(used).values()),
        ]
        for model in ladder.models
        for rung in RUNGS
        for seed, valid, used in zip(ladder.seeds, model.valid[rung], model.usage[rung], strict=True)
    ]
    totals: Rows = [
        [model.label, model.invalid_runs, *accounts.row(total(map(total, model.usage.values())))]
        for model in ladder.models
    ]
    return [
        Sheet(
            "models_usage",
            "What each model did and used.",
            ["Model", "Invalid runs", *accounts.HEADER],
            totals,
        ),
        Sheet("models_runs", None, ["Model", "Rung", "Seed", "Valid", *accounts.COLUMNS], runs),
    ]


def chapter(ladder: ModelLadder) -> Chapter:
    seeds = ladder.seeds
    return Chapter(
        "The privacy ladder with language models",
        " ".join(_finding(ladder, model) for model in ladder.models),
        [
            f"Each model plays the providers, the funders and the regulator on seeds {seeds[0]:,} to "
            f"{seeds[-1]:,} ({len(seeds):,} in all), but for any seat named above. So does the "
            "heuristic, whose figures in this chapter rest on those seeds alone. A run is one sample of a "
            f"model's replies, so an interval covers both the luck and the sampling. {accounts.RULE} It is "
            f"then left out, with any difference that needs it. {NONE_PUBLISHED}",
            f"Played by {listed(model.name for model in ladder.models)}.",
            _ladders(ladder),
            _shifts(ladder),
            *_shift_sheets(ladder),
            *_rung_sheets(ladder),
            *_usage_sheets(ladder),
        ],
    )
