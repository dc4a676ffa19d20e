"""A comparison's folder: the CSV files, the Markdown table and the manifest."""

import csv
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env.errors import ConfigError
from evaleco_env.experiments.comparison import tables
from evaleco_env.experiments.comparison.experiment import Experiment
from evaleco_env.experiments.comparison.measures import MEASURES
from evaleco_env.experiments.comparison.results import UNFINISHED, Cell, Comparison
from evaleco_env.experiments.comparison.runner import TRAJECTORY_FOLDER
from evaleco_env.experiments.llm import accounts
from evaleco_env.experiments.statistics import CONFIDENCE
from evaleco_env.format_versions import require_not_newer
from evaleco_env.text_files import inert, locked, require_folder, write_text
from evaleco_env.version import ENV_VERSION, __version__

FORMAT, FORMAT_VERSION = "evaleco comparison", 1
REPORT = "report.html"
_OURS = (
    "manifest.json",
    "summary.csv",
    "episodes.csv",
    "usage.csv",
    "table.md",
    REPORT,
    f"{TRAJECTORY_FOLDER}/play_*.npz",
)
_DRAFT = ".comparison.draft"
_SUMMARY_COLUMNS = (
    *("task", "contender", "against", "measure", "statistic", "value", "low", "high"),
    *("training_seeds", "episode_seeds", "plays", "reference_plays", "status", "note"),
)


@contextmanager
def drafting(folder: Path, overwrite: bool) -> Iterator[Path]:
    """Yields a folder to write in. Its files replace an earlier comparison's only if the block ends well."""
    require_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder, "comparing policies"):
        require_not_newer(folder / "manifest.json", FORMAT_VERSION)
        earlier = [path for pattern in _OURS for path in folder.glob(pattern)]
        if earlier and not overwrite:
            raise ConfigError(f"{earlier[0]} exists. Pass --overwrite to replace it, or another --out.")
        draft = folder / _DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
            for path in earlier:
                path.unlink(missing_ok=True)
            for path in [path for pattern in _OURS for path in draft.glob(pattern)]:
                target = folder / path.relative_to(draft)
                target.parent.mkdir(exist_ok=True)
                path.replace(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def holds_unfinished(folder: Path, experiment: Experiment) -> bool:
    """Whether this very comparison was stopped in the folder."""
    try:
        stored = json.loads((folder / "manifest.json").read_bytes())
        is_same = stored["experiment"] == experiment.model_dump(mode="json")
        return is_same and any(result["status"] == UNFINISHED for result in stored["results"])
    except (OSError, ValueError, KeyError, TypeError):
        return False


def write_results(comparison: Comparison, folder: Path) -> None:
    _write_csv(folder / "summary.csv", _SUMMARY_COLUMNS, _summary(comparison))
    columns = ("task", "contender", "against", "play", "policy", "seed", *MEASURES, "valid")
    _write_csv(folder / "episodes.csv", columns, _episodes(comparison))
    if any(play.usage for play in comparison.plays):
        header = ("task", "play", "agent", "policy", "seed", "valid", *accounts.COLUMNS)
        _write_csv(folder / "usage.csv", header, _usage(comparison))
    write_text(folder / "table.md", tables.markdown(comparison))
    write_text(folder / "manifest.json", json.dumps(_manifest(comparison), indent=1) + "\n")


def _summary(comparison: Comparison) -> Iterator[list[Any]]:
    def row(cell: Cell, measure: str, statistic: str, estimate: Iterable[Any], reference: Cell | None) -> Any:
        counts = cell.fewest_training_seeds(reference) or "", len(comparison.seeds)
        plays = (
            " ".join(str(play.number) for play in each.plays) if each else "" for each in (cell, reference)
        )
        who = cell.arena.name, cell.label, cell.against
        return [
            *who,
            measure,
            statistic,
            *estimate,
            *counts,
            *plays,
            cell.status,
            cell.note_beside(reference),
        ]

    for cell in (*comparison.cells, *comparison.cross_play):
        for (measure, statistic), estimate in cell.estimates.items():
            yield row(
                cell, measure, statistic, estimate, None if statistic in ("mean", "iqm") else cell.reference
            )
        if not cell.estimates:
            yield row(cell, "", "", ("", "", ""), None)
    for arena in comparison.arenas:
        for own, best, gain in comparison.best_responses(arena):
            yield row(best, "mean_reward", "best_response_gain", gain, own)


def _episodes(comparison: Comparison) -> Iterator[list[Any]]:
    for cell in (*comparison.cells, *comparison.cross_play):
        for play in cell.plays:
            who = cell.arena.name, cell.label, cell.against, play.number, play.lineup[cell.arena.seat.agent]
            figures = (play.measures[key].tolist() for key in MEASURES)
            for values in zip(comparison.seeds, *figures, play.valid.tolist(), strict=True):
                yield [*who, *values]


def _usage(comparison: Comparison) -> Iterator[list[Any]]:
    """By play, not by contender, so that a column adds up to what was used."""
    for play in comparison.plays:
        for agent, by_seed in play.usage.items():
            who = play.arena.name, play.number, agent, play.lineup[agent]
            for seed, used in zip(comparison.seeds, by_seed, strict=True):
                yield [*who, seed, used.valid, *accounts.columns(used).values()]


def _write_csv(path: Path, header: Iterable[str], rows: Iterable[list[Any]]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(_as_cell, row) for row in rows)


def _as_cell(value: Any) -> Any:
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.10g}"
    return inert(value) if isinstance(value, str) else value


def _manifest(comparison: Comparison) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "evaleco": __version__,
        "env_version": ENV_VERSION,
        "experiment": comparison.experiment.model_dump(mode="json"),
        "seeds": {"first": comparison.seeds[0], "count": len(comparison.seeds)},
        "confidence": CONFIDENCE,
        "tasks": {
            arena.name: {
                "description": arena.description,
                "condition": arena.scenario.condition,
                "seat": arena.seat.agent,
                "reward": arena.reward,
                "held_out": arena.held_out,
                "config": arena.scenario.config.model_dump(mode="json"),
            }
            for arena in comparison.arenas
        },
        "results": [
            {
                "task": cell.arena.name,
                "contender": cell.label,
                "against": cell.against,
                "status": cell.status,
                "note": cell.note,
                "plays": [play.number for play in cell.plays],
            }
            for cell in (*comparison.cells, *comparison.cross_play)
        ],
        "plays": [
            {
                "play": play.number,
                "task": play.arena.name,
                "lineup": play.lineup,
                "trajectories": play.trajectories,
            }
            for play in comparison.plays
        ],
        "policy_sha256": comparison.digests,
    }
