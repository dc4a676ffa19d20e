"""The folder that `evaleco reproduce` writes: the report, its figures and tables, and how it was made."""

import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from evaleco_env.figures.report import write_report
from evaleco_env.figures.style import figure_bytes
from evaleco_env.storage.folders import Earlier, Kind
from evaleco_env.storage.identity import require_unchanged
from evaleco_env.studies.common.arms import Results
from evaleco_env.studies.common.chapter import Chapter, Plot
from evaleco_env.studies.common.hypotheses import Judgement
from evaleco_env.studies.common.sheets import Sheet
from evaleco_env.studies.ladder.models import Models
from evaleco_env.studies.report.page import page
from evaleco_env.version import __version__

REPORT, RECORD = "report.html", "reproduction.json"
FORMAT_VERSION = 1


def _earlier(folder: Path, record: dict[str, Any]) -> Earlier | None:
    return Earlier([REPORT, *record["files"]]) if {"evaleco_version", "studies"} <= record.keys() else None


KIND = Kind("reproduction", RECORD, FORMAT_VERSION, _earlier)


def _files(chapter: Chapter) -> Iterator[tuple[str, bytes]]:
    for block in chapter.blocks:
        if isinstance(block, Plot):
            yield f"figures/{block.name}.svg", block.svg
            block.figure.set_layout_engine(None)  # laying it out again would cost more than drawing it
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
    return {"hypothesis": judged.hypothesis.words, "verdict": judged.verdict, "claims": claims}


def write_folder(
    folder: Path,
    results: Results,
    chapters: Mapping[str, Chapter],
    report: Callable[[int, str], None],
    models: Models | None = None,
) -> None:
    files: dict[str, bytes] = {}
    for done, (name, chapter) in enumerate(chapters.items(), start=1):
        files.update(_files(chapter))
        report(done, name)
    setup = results.setup
    require_unchanged(results.digests)
    record = {
        "format_version": FORMAT_VERSION,
        "evaleco_version": __version__,
        "env_version": results.game.id,
        "studies": list(chapters),
        "first_seed": setup.seeds[0],
        "seed_count": setup.seed_count,
        "policies": dict(setup.policies),
        "policy_sha256": results.digests,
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
    for name, content in {RECORD: json.dumps(record, indent=1).encode(), **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    write_report(page(results, chapters, models), folder / REPORT)
