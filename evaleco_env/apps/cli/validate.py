"""`evaleco validate`: real leaderboards beside simulated ones."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from evaleco_env.apps.cli import options, terminal
from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.envs.rollouts import play
from evaleco_env.errors import ConfigError, require_count
from evaleco_env.evaluation.text_table import TextTable
from evaleco_env.statistics import held_out_seeds
from evaleco_env.storage.folders import output_file
from evaleco_env.storage.spreadsheet_cells import DateOrder, DecimalMark
from evaleco_env.studies.validation import findings
from evaleco_env.studies.validation.reading import Hints, read_leaderboards
from evaleco_env.studies.validation.real import real_side
from evaleco_env.studies.validation.scales import scale_named
from evaleco_env.studies.validation.simulated import RECORDED, simulated_side
from evaleco_env.studies.validation.verdicts import CRITERION, compare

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
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier validation report.")
    ] = False,
    condition: options.Condition = DEFAULT_CONDITION,
    seeds: Annotated[int, typer.Option(help=f"How many runs to simulate, up to {MOST_SEEDS:,}.")] = 200,
    pair: Annotated[
        list[str] | None,
        typer.Option(metavar="PUBLIC=PRIVATE", help="Two benchmarks to correlate as splits. Repeatable."),
    ] = None,
    scale: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BENCHMARK=SCALE",
            help="fraction, percent, full marks such as 10, or other to leave out. Repeatable.",
        ),
    ] = None,
    score_column: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE=COLUMN", help="The column with a file's scores. Repeatable."),
    ] = None,
    lab_column: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE=COLUMN", help="The column with a file's labs, or none. Repeatable."),
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(case_sensitive=False, help="How to read 01/02/2024.")
    ] = None,
    decimal: Annotated[
        DecimalMark | None, typer.Option(case_sensitive=False, help="The decimal mark, as in 1,234.")
    ] = None,
) -> None:
    """Put real leaderboards beside simulated ones, and say where they disagree."""
    runs = held_out_seeds(require_count("--seeds", seeds, 1, MOST_SEEDS))
    if out.suffix.casefold() not in (".html", ".htm"):
        raise ConfigError(f"--out must name an .html file, not {out}.")
    scenario = Scenario.of(condition)
    pairs = [
        each for text in pair or () for each in options.assignments("--pair", [text], "MMLU=MMLU-Pro").items()
    ]
    scales = options.assignments("--scale", scale, "MMLU=percent")
    hints = Hints(
        decimal,
        date_order,
        {benchmark: scale_named(name) for benchmark, name in scales.items()},
        options.assignments("--score-column", score_column, "mmlu.csv=EM"),
        options.assignments("--lab-column", lab_column, "mmlu.csv=Organization"),
    )
    boards = read_leaderboards(files, hints)
    real = real_side(boards.results, pairs, scenario.config.rounds)

    from evaleco_env.figures.report import write_report  # after the refusals, since matplotlib loads slowly
    from evaleco_env.studies.validation.figures import REPORT, validation_report

    with output_file(out, REPORT, overwrite) as draft:
        for line in [findings.row_totals(boards), *boards.remarks]:
            terminal.say(line)
        _show(findings.row_listings(boards))
        if not boards.results:
            raise ConfigError("No row is left to compare.")
        simulated = simulated_side(play(scenario, runs, record=RECORDED))
        comparisons = compare(real, simulated)
        setting = (
            f"Simulated: {scenario.condition} with the heuristic in every seat, "
            f"{scenario.config.rounds} rounds, seeds {runs[0]:,} to {runs[-1]:,}."
        )
        write_report(validation_report(boards, real, simulated, comparisons, setting), draft)
    _show([*findings.benchmark_listings(boards, real), findings.verdict_listing(comparisons)])
    terminal.say()
    for line in (findings.tally(comparisons), CRITERION, findings.any_gain(real, simulated), setting):
        terminal.say(line)
    if boards.from_epoch:
        terminal.say(findings.CREDIT)
    terminal.say(f"Figures, method and limits: {out}")


def _show(listings: Iterable[TextTable]) -> None:
    for listing in listings:
        terminal.table(*listing)
