"""`evaleco judge`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from evaleco_env import ConfigError
from evaleco_env.apps.cli import llm_options, terminal
from evaleco_env.runs.llm import RECORD, Calling
from evaleco_env.text_files import unused, write_text

from .judge import labels as sheet
from .judge.rating import Judge, rate
from .judge.report import judges_tried, report
from .judge.rubric import DEFAULT_RUBRIC, load_rubric
from .judge.study import (
    DEFAULT_BAR,
    DEFAULT_SAMPLE,
    GUIDE,
    PLAN,
    SHEET,
    Study,
    read_study,
    study_folder,
    write_study,
)
from .judge.traces import read_corpus
from .judge.verdict import reach_verdict
from .services import current_calls

STUDIES = Path("runs/judge")


@llm_options.with_llm_options
def judge(
    folders: Annotated[
        list[Path],
        typer.Argument(
            help="Runs, or folders of runs, to start a study of; or a study's folder, to rate it."
        ),
    ],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The study's folder.")] = None,
    rubric: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help=f"What to rate.  [default: {DEFAULT_RUBRIC}]")
    ] = None,
    min_kappa: Annotated[
        float | None, typer.Option(help=f"The bar, fixed when a study starts.  [default: {DEFAULT_BAR}]")
    ] = None,
    sample: Annotated[
        int | None, typer.Option(help=f"How many traces you will label.  [default: {DEFAULT_SAMPLE}]")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Draws the sample.  [default: 0]")] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The labelled sheet, if you saved it elsewhere.")
    ] = None,
    provider: llm_options.Vendor = None,
    model: llm_options.ModelName = None,
    *,
    calling: Calling,
) -> None:
    """Have a language model rate decision traces, if it agrees with your labels on a sample."""
    rater = Judge.named(provider, model)
    if any((each / PLAN).is_file() for each in folders):
        if len(folders) > 1 or out is not None:
            raise ConfigError("To go on with a study, give its folder alone, without other folders or --out.")
        out, folders = folders[0], []
    out = out or unused(STUDIES / "study")
    stored = read_study(out) if (out / PLAN).is_file() else None
    if stored is None and labels is not None:
        raise ConfigError("A study must fix its bar before there are labels; start it without --labels.")
    asked = stored.rubric if stored and rubric is None else load_rubric(rubric or DEFAULT_RUBRIC)
    usual = (
        (stored.min_kappa, len(stored.sample), stored.seed) if stored else (DEFAULT_BAR, DEFAULT_SAMPLE, 0)
    )
    study = Study.draw(
        stored.corpus if stored and not folders else read_corpus(folders, asked.role),
        asked,
        usual[0] if min_kappa is None else min_kappa,
        usual[1] if sample is None else sample,
        usual[2] if seed is None else seed,
    )
    output, study = study_folder(out, study), stored or study

    if not (stored or calling.is_dry) and (provider or model or calling.options):
        raise ConfigError(
            "Starting a study calls no model, so --model and the options for calls would do nothing. "
            "Give them once you have labelled the sample."
        )
    if not calling.is_offline:
        calling.options["retry_failed"] = True  # no later question follows from a rating
    if calling.is_dry:
        _estimate(out, study, rater, calling)
        return
    with output.claimed():
        if not output.resumes:
            write_study(out, study)
        if labels is None and not (out / SHEET).exists():
            _export(out, study)
        else:
            _rate(out, study, labels or out / SHEET, rater, calling)


def _estimate(folder: Path, study: Study, rater: Judge, calling: Calling) -> None:
    count = len(study.corpus.traces)
    with calling.dry(folder / RECORD):
        rate(rater, study, range(count), lambda done: None)
    terminal.say(
        f"{rater.name} would rate the sample of {len(study.sample):,} traces, and the other "
        f"{count - len(study.sample):,} if it clears the bar."
    )
    llm_options.print_estimate(calling)


def _export(folder: Path, study: Study) -> None:
    write_text(folder / GUIDE, study.rubric.instructions() + "\n")
    sheet.write_sheet(folder / SHEET, study)
    corpus = study.corpus
    terminal.say(f"{study.rubric.instructions()}\n")
    for remark in corpus.remarks:
        terminal.say(f"Note: {remark}")
    terminal.say(
        f"Drew {len(study.sample):,} of {len(corpus.traces):,} {study.rubric.role} traces. Runs: "
        f"{len(corpus.sources):,}. The bar is fixed: Cohen's kappa of at least {study.min_kappa:g}.\n"
        f"Fill in the label column of {folder / SHEET} by the rubric above, which is also in {GUIDE}.\n"
        f"Then run: evaleco judge {shlex.quote(str(folder))} --model VENDOR/MODEL"
    )


def _rate(folder: Path, study: Study, path: Path, rater: Judge, calling: Calling) -> None:
    labels, record = sheet.read_labels(path, study), folder / RECORD
    sheet.require_usable(path, study, labels)
    if judges_tried(folder) or (record.is_file() and record.stat().st_size):
        sheet.require_as_sealed(folder, study, labels)
    with calling.recorded_in(record):
        current_calls().require_ready(rater.model)
        sheet.seal(folder, study, labels)
        with terminal.progress("Rating traces", len(study.corpus.traces)) as progress:
            verdict = reach_verdict(rater, study, labels, progress)
    report(folder, study, verdict)
    if verdict.why_withheld:
        raise typer.Exit(llm_options.INVALID)
