"""The chapter on the privacy ladder as language models play it. The first player is the heuristic."""

import math
import textwrap
from collections.abc import Iterator
from itertools import cycle, product

import numpy as np

from evaleco_env.engine.usage import total
from evaleco_env.figures.style import POSITIVE, new_figure, new_panels
from evaleco_env.games.common.measures import LAST_ROUNDS
from evaleco_env.runs.llm import accounts
from evaleco_env.statistics import Estimate, estimate, fit
from evaleco_env.studies.common.chapter import Chapter, Finding, Plot
from evaleco_env.studies.common.marks import HOLLOW, RUNG_STYLES, forest
from evaleco_env.studies.common.published import RUNGS
from evaleco_env.studies.common.series import by_name, headline, scored_benchmarks
from evaleco_env.studies.common.sheets import Sheet, only
from evaleco_env.studies.common.wording import (
    NONE_PUBLISHED,
    correlation,
    directions,
    listed,
    seed_range,
)
from evaleco_env.studies.ladder.figures import GAP_LABEL
from evaleco_env.studies.ladder.models import MARKET, Player

_PANELS_IN_A_ROW = 4
_TITLE_CHARACTERS = 80  # across the page
_ROW_SPREAD = 0.7  # of a row, over all the marks in it
_MODEL_MARKS = (("#D55E00", "s"), ("#0072B2", "D"), ("#009E73", "^"), ("#CC79A7", "v"), ("#E69F00", "P"))


def _invalid(player: Player, wording: str) -> str:
    runs = sum(map(len, player.valid.values()))
    return wording.format(f"{player.invalid_runs} of {runs} runs invalid") if player.invalid_runs else ""


def _gaps(player: Player, benchmarks: dict[str, int]) -> dict[str, dict[str, Estimate]]:
    return {rung: by_name(benchmarks, played["benchmark_gaps"]) for rung, played in player.played.items()}


def _ladders(players: list[Player], kept: dict[str, int]) -> Plot:
    columns = math.ceil(len(players) / math.ceil(len(players) / _PANELS_IN_A_ROW))
    figure, panels = new_panels(len(players), columns, 0.8 + 0.33 * len(kept), 0.5, sharex=True, sharey=True)
    for axes, player in zip(panels, players, strict=True):
        forest(axes, _gaps(player, kept), RUNG_STYLES, _ROW_SPREAD / len(RUNGS), **HOLLOW)
        title = textwrap.fill(player.label, _TITLE_CHARACTERS // columns, max_lines=4, placeholder="…")
        axes.set(title=title, xlabel=("Gap g" if columns > 2 else GAP_LABEL) + _invalid(player, "\n{}"))
        axes.tick_params(axis="x", labelsize=6)
        if player.invalid_runs:
            axes.xaxis.label.set_color(POSITIVE)
    caption = (
        "The ladder once for each player: final-round gaps of the headline benchmarks, on the same seeds."
    )
    return Plot(caption, figure, "models_ladder")


def _shifts(players: list[Player], kept: dict[str, int]) -> Plot:
    shifts = {player.label + _invalid(player, " ({})"): by_name(kept, player.shifts) for player in players}
    heuristic, *models = shifts
    names = sorted(kept, key=lambda name: shifts[heuristic][name].mean)
    figure, axes = new_figure(height=0.9 + 0.14 * len(players) + len(names) * (0.1 + 0.07 * len(players)))
    styles = {name: {"color": hue, "marker": mark} for name, (hue, mark) in zip(models, cycle(_MODEL_MARKS))}
    forest(axes, only(shifts, shifts, names), styles, _ROW_SPREAD / len(players))
    axes.set_xlabel("Δg: the gap under private_only less that under public_only")
    return Plot(
        "What privacy does to each gap, by player, paired by seed.", figure, "models_shifts", legend_columns=1
    )


def _finding(model: Player, heuristic: Player, kept: dict[str, int]) -> str:
    usual, own = (by_name(kept, player.shifts).values() for player in (heuristic, model))
    means = np.array([[shift.mean for shift in each] for each in (usual, own)])
    left_out = _invalid(model, " ({}, and left out)")
    if np.isnan(means[1]).all():
        return f"{model.label} has NO RESULT: no seed is valid at both ends of the ladder{left_out}."
    return (
        f"With {model.label}{left_out}, from all public to all private the gap "
        f"{directions(own, 'headline benchmarks')}; mean Δg has the heuristic's sign on "
        f"{np.sum(means.prod(axis=0) > 0)} of {len(kept)} ({correlation(fit(*means))})."
    )


def _sheets(players: list[Player], benchmarks: dict[str, int], seeds: range) -> Iterator[Sheet]:
    heuristic, *models = players
    shifts = {each.label: by_name(benchmarks, each.shifts) for each in players}
    yield Sheet.columns("models_shifts", "Benchmark", shifts, "Δg by player, paired by seed.")
    shifts = {each.label: by_name(benchmarks, each.shifts - heuristic.shifts) for each in models}
    caption = "Each model's Δg less the heuristic's on the same seed."
    yield Sheet.columns("models_less_heuristic", "Benchmark", shifts, caption)
    gaps = {each.label: _gaps(each, benchmarks) for each in players}
    yield Sheet.long("models_gaps", ["Player", "Rung", "Benchmark", "Gap"], gaps)
    market = {
        (each.label, rung, int(each.valid[rung].sum())): {
            name: estimate(each.played[rung][name]) for name in MARKET
        }
        for each, rung in product(players, RUNGS)
    }
    caption = f"The market over the last {LAST_ROUNDS} rounds, with providers weighed by share."
    yield Sheet.wide("models_market", ["Player", "Rung", "Valid runs"], market, caption, 3)
    totals = [
        [each.label, each.invalid_runs, *accounts.row(total(map(total, each.usage.values())))]
        for each in models
    ]
    yield Sheet(
        "models_usage", ["Model", "Invalid runs", *accounts.HEADER], totals, "What each model did and used."
    )
    runs = [
        [each.label, rung, seed, valid, *accounts.columns(used).values()]
        for each, rung in product(models, RUNGS)
        for seed, valid, used in zip(seeds, each.valid[rung], each.usage[rung], strict=True)
    ]
    yield Sheet("models_runs", ["Model", "Rung", "Seed", "Valid", *accounts.COLUMNS], runs)


def chapter(players: list[Player], seeds: range) -> Chapter:
    heuristic, *models = players
    public = heuristic.played["public_only"]
    benchmarks = scored_benchmarks(public, public["benchmark_gaps"])
    kept = headline(benchmarks)
    parts: list[str | Plot | Sheet] = [
        *(Finding(_finding(model, heuristic, kept)) for model in models),
        f"Each model plays the providers, the funders and the regulator on {seed_range(seeds)}, but for any "
        "seat named above. So does the heuristic, whose figures in this chapter rest on those seeds alone. A "
        "run is one sample of a model's replies, so an interval covers both the luck and the sampling. "
        f"{accounts.RULE} It is then left out, with any difference that needs it. {NONE_PUBLISHED}",
        f"Played by {listed(model.name for model in models)}.",
        _ladders(players, kept),
        _shifts(players, kept),
        *_sheets(players, benchmarks, seeds),
    ]
    return Chapter("The privacy ladder with language models", parts)
