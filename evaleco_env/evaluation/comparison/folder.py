"""A comparison's folder: the CSV files, the Markdown table and the manifest.

A play is one assignment of policies to seats, on all the seeds. The manifest lists them, with digests taken
before they played, and its `format_version` covers the CSV files too. In those, `against` is the population
in cross-play, and the measures of an episode that is not `valid` are empty. Where a number rests on two
learned policies, its `training_seeds` and `note` are those of the one with fewer. If one training seed fails,
the contender gets no summary, and the seeds played before it stay in episodes.csv.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, product
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env.evaluation.comparison import runner, tables
from evaleco_env.evaluation.comparison.results import (
    CROSS_PLAY_MEASURES,
    UNFINISHED,
    Comparison,
    ContenderResult,
)
from evaleco_env.runs.llm import accounts
from evaleco_env.runs.llm.calling import RECORD, Calling
from evaleco_env.statistics import CONFIDENCE
from evaleco_env.storage.folders import Earlier, Kind, Output
from evaleco_env.storage.tables import csv_text
from evaleco_env.text_files import write_text
from evaleco_env.version import __version__

FORMAT, FORMAT_VERSION = "evaleco comparison", 1
MANIFEST, USAGE, REPORT = "manifest.json", "usage.csv", "report.html"
_ALWAYS = ("summary.csv", "episodes.csv", "table.md", REPORT)
_USAGE_KEYS = ("task", "play", "agent", "policy", "seed", "valid")
_WHO = ("task", "contender", "against")
Row = dict[str, Any]


def output(comparison: Comparison, folder: Path, overwrite: bool) -> Output:
    writes = [*_ALWAYS, *[USAGE] * any(runner.calling_lineups(comparison))]
    if comparison.experiment.trajectories:
        writes.append(f"{runner.TRAJECTORY_FOLDER}/play_*.npz")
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
    found["game"] = manifest["env_version"]
    later = ("others", "policy_sha256", "criteria", "code_sha256") if "others" in manifest else ()
    return found | {key: manifest[key] for key in later if key in manifest}


def play_into(
    output: Output,
    comparison: Comparison,
    progress: runner.Progress | None = None,
    calls: Calling | None = None,
) -> None:
    """Whatever was finished is written, even if the comparison was stopped."""
    from evaleco_env.evaluation.comparison.figures import (
        write_comparison_report,
    )  # Matplotlib is slow to load

    with output.draft() as draft:
        with nullcontext() if calls is None else calls.recorded_in(output.path / RECORD):
            runner.run(comparison, draft, progress)
        if comparison.stopped is not None and not comparison.plays:
            raise comparison.stopped
        _write_csv(draft / "summary.csv", summary(comparison))
        _write_csv(draft / "episodes.csv", episodes(comparison), _episode_columns(comparison))
        if any(play.usage for play in comparison.plays):
            _write_csv(draft / USAGE, _usage(comparison))
        write_text(draft / "table.md", tables.markdown(comparison))
        write_text(draft / MANIFEST, json.dumps(_manifest(comparison), indent=1) + "\n")
        write_comparison_report(comparison, draft / REPORT)


def summary(comparison: Comparison) -> Iterator[Row]:
    def row(result: ContenderResult, key: Iterable[str], numbers: Iterable[Any], reference: Any) -> Row:
        return {
            **dict(zip((*_WHO, "measure", "statistic"), (*result.key, *key), strict=True)),
            **dict(zip(("value", "low", "high"), numbers, strict=True)),
            "training_seeds": result.fewest_training_seeds(reference),
            "episode_seeds": len(comparison.seeds),
            "plays": " ".join(str(play.number) for play in result.plays),
            "reference_plays": " ".join(str(play.number) for play in (reference.plays if reference else ())),
            "status": result.status,
            "note": result.note_beside(reference),
        }

    for result in comparison.results:
        for key, estimate in result.estimates.items():
            yield row(result, key, estimate, None if key[1] in ("mean", "iqm") else result.reference)
        if not result.estimates:
            yield row(result, ("", ""), [None] * 3, None)
    for arena, measure in product(comparison.arenas, CROSS_PLAY_MEASURES):
        for own, best, gain in comparison.best_responses(arena, measure):
            yield row(best, (measure, "best_response_gain"), gain, own)


def _episode_columns(comparison: Comparison) -> list[str]:
    measures = [
        "return",
        "mean_reward",
        "pass_rate",
        *(name for a in comparison.arenas for name in a.measures),
    ]
    return [*_WHO, "play", "policy", "seed", *dict.fromkeys(measures), "valid", "training_seed"]


def episodes(comparison: Comparison) -> Iterator[Row]:
    for result in comparison.results:
        for run, play in enumerate(result.plays):
            who: Row = dict(
                zip(_WHO, result.key, strict=True), play=play.number, policy=play.lineup[play.arena.task.seat]
            )
            who["training_seed"] = run if result.training_seeds else None
            columns = {"seed": np.array(comparison.seeds), **play.measures, "valid": play.valid}
            for values in zip(*(column.tolist() for column in columns.values()), strict=True):
                yield who | dict(zip(columns, values, strict=True))


def _usage(comparison: Comparison) -> Iterator[Row]:
    """By play, not by contender, so that a column adds up to what was used."""
    for play in comparison.plays:
        for agent, by_seed in play.usage.items():
            for seed, used in zip(comparison.seeds, by_seed, strict=True):
                keys = play.arena.name, play.number, agent, play.lineup[agent], seed, used.valid
                yield dict(zip(_USAGE_KEYS, keys, strict=True)) | accounts.columns(used)


def _write_csv(path: Path, rows: Iterable[Row], header: list[str] | None = None) -> None:
    """The header is by default the first row's keys."""
    rows = rows if header else list(rows)
    header = header or list(next(iter(rows)))
    write_text(path, csv_text(chain([header], (map(row.get, header) for row in rows)), digits=10))


def _manifest(comparison: Comparison) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "evaleco": __version__,
        "env_version": comparison.arenas[0].scenario.game.id,
        "experiment": comparison.experiment.model_dump(mode="json"),
        "seeds": {"first": comparison.seeds[0], "count": len(comparison.seeds)},
        "confidence": CONFIDENCE,
        "tasks": {
            arena.name: {
                "description": arena.description,
                "condition": arena.scenario.condition,
                "mechanisms": [each.name for each in arena.scenario.mechanisms],
                "seat": arena.seat.agent,
                **({"teammates": arena.task.teammates} if arena.task.teammates else {}),
                "reward": arena.task.reward_name,
                "held_out": bool(arena.held_out),
                "judged": arena.task.judged,
                "config": arena.scenario.config.model_dump(mode="json"),
            }
            for arena in comparison.arenas
        },
        "results": [
            {
                **dict(zip(_WHO, result.key, strict=True)),
                "status": result.status,
                "note": result.note,
                "plays": [play.number for play in result.plays],
            }
            for result in comparison.results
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
        "criteria": {arena.name: arena.task.criterion.description for arena in comparison.arenas},
        "policy_sha256": comparison.digests,
        "code_sha256": comparison.code,
        "has_usage": any(play.usage for play in comparison.plays),
    }
