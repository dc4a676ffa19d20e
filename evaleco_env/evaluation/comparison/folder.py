"""A comparison's folder: the CSV files, the Markdown table and the manifest."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from evaleco_env.evaluation.comparison import tables
from evaleco_env.evaluation.comparison.measures import MEASURES
from evaleco_env.evaluation.comparison.results import CROSS_PLAY_MEASURES, UNFINISHED, Cell, Comparison
from evaleco_env.evaluation.comparison.runner import TRAJECTORY_FOLDER
from evaleco_env.games.v0.game import ENV_VERSION
from evaleco_env.runs.llm import accounts
from evaleco_env.statistics import CONFIDENCE
from evaleco_env.storage.folders import Earlier, Kind, Output
from evaleco_env.storage.tables import csv_text
from evaleco_env.text_files import write_text
from evaleco_env.version import __version__

FORMAT, FORMAT_VERSION = "evaleco comparison", 1
MANIFEST, USAGE, REPORT = "manifest.json", "usage.csv", "report.html"
_ALWAYS = ("summary.csv", "episodes.csv", "table.md", REPORT)
_USAGE_KEYS = ("task", "play", "agent", "policy", "seed", "valid")
_SUMMARY_COLUMNS = (
    *("task", "contender", "against", "measure", "statistic", "value", "low", "high"),
    *("training_seeds", "episode_seeds", "plays", "reference_plays", "status", "note"),
)


def output(comparison: Comparison, folder: Path, overwrite: bool, makes_calls: bool) -> Output:
    writes = [*_ALWAYS, *[USAGE] * makes_calls]
    if comparison.experiment.trajectories:
        writes.append(f"{TRAJECTORY_FOLDER}/play_*.npz")
    kind = Kind("comparison", MANIFEST, FORMAT_VERSION, _earlier)
    return Output(folder, kind, writes, _identity(_manifest(comparison)), overwrite)


def _earlier(folder: Path, manifest: dict[str, Any]) -> Earlier | None:
    if manifest["format"] != FORMAT:
        return None
    files = [*_ALWAYS, *(play["trajectories"] for play in manifest["plays"] if play["trajectories"])]
    if manifest["has_usage"] if "has_usage" in manifest else _is_usage(folder / USAGE):
        files.append(USAGE)
    return Earlier(
        files, _identity(manifest), all(each["status"] != UNFINISHED for each in manifest["results"])
    )


def _is_usage(path: Path) -> bool:
    """For a manifest that does not say whether it wrote one."""
    return path.is_file() and path.read_bytes().startswith(",".join(_USAGE_KEYS).encode())


def _identity(manifest: dict[str, Any]) -> dict[str, Any]:
    """The resolved tasks stand for their names and files. The first manifests had no digests until a play."""
    found = {key: value for key, value in manifest["experiment"].items() if key != "ad_hoc_tasks"}
    tasks = manifest["tasks"].items()
    found["tasks"] = {name: {key: task[key] for key in ("seat", "reward", "config")} for name, task in tasks}
    return found | {key: manifest[key] for key in ("others", "policy_sha256") if "others" in manifest}


def write_results(comparison: Comparison, folder: Path) -> None:
    _write_csv(folder / "summary.csv", _SUMMARY_COLUMNS, _summary(comparison))
    columns = ("task", "contender", "against", "play", "policy", "seed", *MEASURES, "valid")
    _write_csv(folder / "episodes.csv", columns, _episodes(comparison))
    if any(play.usage for play in comparison.plays):
        _write_csv(folder / USAGE, (*_USAGE_KEYS, *accounts.COLUMNS), _usage(comparison))
    write_text(folder / "table.md", tables.markdown(comparison))
    write_text(folder / MANIFEST, json.dumps(_manifest(comparison), indent=1) + "\n")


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
        for measure in CROSS_PLAY_MEASURES:
            for own, best, gain in comparison.best_responses(arena, measure):
                yield row(best, measure, "best_response_gain", gain, own)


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
    write_text(path, csv_text([header, *rows], digits=10))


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
                "held_out": bool(arena.held_out),
                "judged": arena.judged,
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
        "others": {arena.name: dict(arena.others) for arena in comparison.arenas},
        "policy_sha256": comparison.digests,
        "has_usage": any(play.usage for play in comparison.plays),
    }
