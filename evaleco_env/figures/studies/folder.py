"""The folder that `evaleco reproduce` writes: the report, its figures and tables, and how it was made."""

import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from evaleco_env.experiments import published
from evaleco_env.experiments.llm import calling
from evaleco_env.experiments.studies.cells import Results, Setup
from evaleco_env.experiments.studies.models import Models
from evaleco_env.experiments.studies.verdicts import SEARCHED, Judgement
from evaleco_env.figures.report import Report, Section, Table, write_report
from evaleco_env.figures.studies.chapter import Chapter, Plot, Sheet
from evaleco_env.figures.studies.wording import listed
from evaleco_env.figures.style import figure_bytes
from evaleco_env.text_files import require_empty, require_folder
from evaleco_env.version import ENV_VERSION, __version__

REPORT, RECORD = "report.html", "reproduction.json"
FORMAT_VERSION = 1
THE_REST = (
    "`evaleco reproduce cases` runs all seven case studies, with the four that the paper only designed."
)
FEW_SEEDS = 30  # the reference model's smallest heuristic batch


def require_free(folder: Path, overwrite: bool) -> None:
    require_folder(folder)
    if not overwrite:  # a record alone is a stopped reproduction's, which this one resumes
        require_empty(folder, "Choose another --out, or pass --overwrite.", but=[calling.RECORD])


def cautions(setup: Setup) -> Iterator[str]:
    """What a reader must know before trusting the numbers."""
    if setup.seed_count == 1:
        yield "One seed is too few for an interval, so none is given and no direction is stated."
    elif setup.seed_count < FEW_SEEDS:
        yield f"{setup.seed_count} seeds are too few for reliable intervals; use at least {FEW_SEEDS}."
    if not setup.is_the_papers:
        changes = [f"{key}={value}" for key, value in (*setup.settings.items(), *setup.policies.items())]
        changes += ["a world of your own"] * (setup.world is not None)
        yield (
            f"This is a variation, with {listed(changes)}. The published figures describe the default world "
            "with heuristics in every seat, so a difference from them is no failure to reproduce."
        )


def _report(results: Results, chapters: Mapping[str, Chapter], models: Models | None) -> Report:
    setup = results.setup
    heuristic_seats = (
        "every seat" if set(setup.policies.values()) <= {"heuristic"} else "the seats not named above"
    )
    claims = [claim for each in chapters.values() for judged in each.judgements for claim in judged.claims]
    searches = (
        f", except where providers are called searched (a budget of {setup.search_budget:,} episodes a "
        "search, and intervals between independent searches)"
        if any(claim.players.startswith(SEARCHED) for claim in claims)
        else ""
    )
    method = (
        f"Made by evaleco {__version__} ({ENV_VERSION}). Each condition was played for {setup.config.rounds} "
        f"rounds on seeds {setup.seeds[0]:,} to {setup.seeds[-1]:,} ({setup.seed_count:,} in all), with "
        f"heuristics in {heuristic_seats}{searches}. Brackets and error bars are 95% Student's intervals "
        "over seeds, and differences are paired by seed. A quantity is said to rise or fall only if "
        "its interval excludes zero; intervals are not adjusted for the number of comparisons."
    )
    credit = f"{published.CREDIT} The figures follow descriptions of the paper's, not the printed ones. " + (
        "Its comparison of language models is not repeated here."
        if models is None
        else "Language models play in the last chapter only, which states its own seeds."
    )
    findings = Table(
        "The main result of each study.",
        ["Study", "Finding"],
        [
            [each.title, each.finding + " It rests in part on our assumptions." * bool(each.caveat)]
            for each in chapters.values()
        ],
    )
    sections = [
        Section(
            each.title,
            [text for text in (each.finding, each.caveat) if text]
            + [
                block.table() if isinstance(block, Sheet) else block
                for block in each.blocks
                if not isinstance(block, Sheet) or block.caption
            ],
        )
        for each in chapters.values()
    ]
    return Report(
        "The evaluation ecosystem: the paper's studies",
        [*cautions(setup), method, credit],
        [Section("Findings", [findings]), *sections] if len(sections) > 1 else sections,
    )


def _files(chapter: Chapter) -> Iterator[tuple[str, bytes]]:
    for block in chapter.blocks:
        if isinstance(block, Plot):
            yield f"figures/{block.name}.svg", block.svg
            yield f"figures/{block.name}.pdf", figure_bytes(block.figure, "pdf")
        elif isinstance(block, Sheet):
            yield f"tables/{block.name}.csv", block.csv()


def _verdicts(judged: Judgement) -> dict[str, Any]:
    claims = [
        {
            "claim": claim.words,
            "providers": claim.players,
            "decides": claim.counts,
            "verdict": claim.verdict,
            "changes_under": [flip.variation for flip in judged.flips if flip.chosen.key == claim.key],
        }
        for claim in judged.claims
    ]
    return {"hypothesis": judged.hypothesis, "verdict": judged.verdict, "claims": claims}


def _earlier_files(folder: Path) -> list[Path]:
    """The figures and tables that an earlier reproduction in this folder says are its own."""
    try:
        names = set(json.loads((folder / RECORD).read_text("utf-8"))["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return []
    found = (*folder.glob("figures/*"), *folder.glob("tables/*"))
    return [path for path in found if path.relative_to(folder).as_posix() in names]


def write_folder(
    folder: Path,
    results: Results,
    chapters: Mapping[str, Chapter],
    report: Callable[[int, str], None],
    models: Models | None = None,
) -> None:
    """All is drawn before anything is written. The report comes last: a folder that has it is whole."""
    files: dict[str, bytes] = {}
    for done, (name, chapter) in enumerate(chapters.items(), start=1):
        files.update(_files(chapter))
        report(done, name)
    setup = results.setup
    record = {
        "format_version": FORMAT_VERSION,
        "evaleco_version": __version__,
        "env_version": ENV_VERSION,
        "studies": list(chapters),
        "first_seed": setup.seeds[0],
        "seed_count": setup.seed_count,
        "policies": dict(setup.policies),
        **({} if models is None else {"models": models.names, "model_seed_count": len(models.seeds)}),
        "settings": dict(setup.settings),
        "search_budget": setup.search_budget,
        "sensitivity": setup.sensitivity,
        "hypotheses": {
            name: list(map(_verdicts, each.judgements)) for name, each in chapters.items() if each.judgements
        },
        "assumptions": {name: each.assumptions for name, each in chapters.items() if each.assumptions},
        "files": list(files),
        "config": setup.config.model_dump(mode="json"),
    }
    page = _report(results, chapters, models)
    for path in (folder / REPORT, *_earlier_files(folder)):
        path.unlink(missing_ok=True)
    for name, content in {RECORD: json.dumps(record, indent=1).encode(), **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    write_report(page, folder / REPORT)
