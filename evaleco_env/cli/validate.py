"""`evaleco validate`: real leaderboards beside simulated ones."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from evaleco_env.cli import options, terminal
from evaleco_env.config.conditions import DEFAULT_CONDITION
from evaleco_env.envs.rollouts import rollout
from evaleco_env.errors import ConfigError, require_count, require_name
from evaleco_env.experiments.statistics import held_out_seeds
from evaleco_env.experiments.table_cells import DateOrder, DecimalMark
from evaleco_env.experiments.text_table import TextTable
from evaleco_env.experiments.validation import findings
from evaleco_env.experiments.validation.reading import Hints, read_leaderboards
from evaleco_env.experiments.validation.real import real_side
from evaleco_env.experiments.validation.scales import Scale
from evaleco_env.experiments.validation.simulated import RECORDED, simulated_side
from evaleco_env.experiments.validation.verdicts import CRITERION, compare

MOST_SEEDS = 2_000


def validate(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE_OR_FOLDER...",
            help="Epoch AI's files, or tables of model, benchmark, score, date and optionally lab.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML report.")] = Path("validation.html"),
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Let --out replace a file.")] = False,
    condition: options.Condition = DEFAULT_CONDITION,
    seeds: Annotated[int, typer.Option(help=f"How many runs to simulate, up to {MOST_SEEDS:,}.")] = 200,
    pair: Annotated[
        list[str] | None,
        typer.Option(metavar="PUBLIC=PRIVATE", help="Two benchmarks to correlate as splits. Repeatable."),
    ] = None,
    scale: Annotated[
        list[str] | None,
        typer.Option(metavar="BENCHMARK=SCALE", help="fraction, percent, or other to leave out. Repeatable."),
    ] = None,
    score_column: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE=COLUMN", help="The column with a file's scores. Repeatable."),
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(case_sensitive=False, help="How to read 01/02/2024.")
    ] = None,
    decimal: Annotated[
        DecimalMark | None, typer.Option(case_sensitive=False, help="The decimal mark, as in 1,234.")
    ] = None,
) -> None:
    """Put real leaderboards beside simulated ones, and say where they disagree."""
    from evaleco_env.figures.report import write_report
    from evaleco_env.figures.validation import validation_report

    runs = held_out_seeds(require_count("--seeds", seeds, 1, MOST_SEEDS))
    if out.is_dir() or out.suffix.casefold() not in (".html", ".htm"):
        raise ConfigError(f"--out must name an .html file, not {out}.")
    if out.exists() and not overwrite:
        raise ConfigError(f"{out} exists. Pass --overwrite to replace it, or another --out.")
    pairs = [
        each for text in pair or () for each in options.assignments("--pair", [text], "MMLU=MMLU-Pro").items()
    ]
    columns = options.assignments("--score-column", score_column, "mmlu.csv=EM")

    boards = read_leaderboards(files, Hints(decimal, date_order, _scales(scale), columns))
    for line in [findings.row_totals(boards), *boards.remarks]:
        terminal.say(line)
    _show(findings.row_listings(boards))
    if not boards.results:
        raise ConfigError("No row is left to compare.")

    trace = rollout(condition, runs, record=RECORDED)
    real, simulated = real_side(boards.results, pairs, trace.config.rounds), simulated_side(trace)
    comparisons = compare(real, simulated)
    setting = (
        f"Simulated: {trace.condition} with the heuristic in every seat, {trace.config.rounds} rounds, "
        f"seeds {runs[0]:,} to {runs[-1]:,}."
    )
    _show([*findings.benchmark_listings(boards, real), findings.verdict_listing(comparisons)])
    terminal.say()
    for line in (findings.tally(comparisons), CRITERION, findings.any_gain(real, simulated), setting):
        terminal.say(line)
    if boards.from_epoch:
        terminal.say(findings.CREDIT)
    write_report(validation_report(boards, real, simulated, comparisons, setting), out)
    terminal.say(f"Figures, method and limits: {out}")


def _scales(texts: list[str] | None) -> dict[str, Scale]:
    scales = options.assignments("--scale", texts, "MMLU=percent")
    for name in scales.values():
        require_name("scale", name.casefold(), [scale.value for scale in Scale])
    return {benchmark: Scale(name.casefold()) for benchmark, name in scales.items()}


def _show(listings: Iterable[TextTable]) -> None:
    for listing in listings:
        terminal.table(*listing)
