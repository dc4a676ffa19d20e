"""Finding the runs in a tree, and describing each in one line of the registry."""

import os
from collections.abc import Callable
from math import isfinite
from pathlib import Path
from typing import NamedTuple

from evaleco_env.engine.game import Game
from evaleco_env.engine.registry import get_game
from evaleco_env.engine.round_record import DECIMALS, Json
from evaleco_env.engine.usage import total
from evaleco_env.errors import ConfigError
from evaleco_env.runs import metrics
from evaleco_env.runs.files import CONFIG, MECHANISMS, METADATA, ROUNDS
from evaleco_env.runs.llm import accounts
from evaleco_env.runs.reader import Run, read_run, reporting_damage
from evaleco_env.runs.summary import disagreements
from evaleco_env.storage.folders import stored_object

REGISTRY_VERSION = 1
NO_BUCKET = "unsorted"


class Skipped(NamedTuple):
    path: str
    reason: str

    @classmethod
    def of(cls, folder: Path, path: str, error: Exception) -> "Skipped":
        """The reason is published, so it must not carry the user's own directories."""
        reason = f"{error.strerror}." if isinstance(error, OSError) else str(error)
        return cls(path, reason.replace(str(folder), path, 1) if folder.parts else reason)


class Registry(NamedTuple):
    entries: list[Json]
    skipped: list[Skipped]


def find_runs(tree: Path, game: Game | None = None) -> list[Path]:
    """Every folder that holds a run, or part of one. Links are followed once; hidden folders are not.

    With a `game`, the runs that say they are another's are left out.
    """
    if not tree.is_dir():
        raise ConfigError(f"{tree} is not a folder.")
    found, seen = [], set()
    for name, inner, files in os.walk(
        tree, followlinks=True, onerror=lambda e: found.append(Path(e.filename))
    ):
        folder = Path(name)
        if (real := folder.resolve()) in seen:
            inner.clear()
            continue
        seen.add(real)
        inner[:] = sorted(each for each in inner if not each.startswith("."))
        named_as_a_run = METADATA in files or folder.name.startswith("seed_")
        if ROUNDS in files or (CONFIG in files and named_as_a_run):
            found.append(folder)
    if game is None:
        return found
    return [
        each for each in found if stored_object(each / CONFIG).get("env_version", get_game().id) == game.id
    ]


def require_runs(tree: Path, game: Game | None = None) -> list[Path]:
    if folders := find_runs(tree, game):
        return folders
    if game and find_runs(tree):
        raise ConfigError(f"None of the runs under {tree} is of {game.id}.")
    raise ConfigError(f"There are no runs under {tree}: no folder there has a rounds.jsonl.")


def build_registry(tree: Path, folders: list[Path], report: Callable[[int], None] | None = None) -> Registry:
    """Reads one run at a time. A folder that cannot be read is listed as skipped, with the reason."""
    registry = Registry([], [])
    for done, folder in enumerate(folders, 1):
        path = folder.relative_to(tree).as_posix()
        try:
            run = read_run(folder, detail=False)
            with reporting_damage(run):
                registry.entries.append(_entry(run, path))
        except (ConfigError, OSError) as error:
            registry.skipped.append(Skipped.of(folder, path, error))
        if report:
            report(done)
    registry.entries.sort(key=lambda e: (e["tier"], e["model"], e["variant"], e["seed"], e["path"]))
    return registry


def bucket_of(run: Run, path: str) -> str:
    """The folders above the mode's, for a run that does not name its bucket."""
    if stated := run.metadata.get("bucket"):
        return str(stated)
    parts = path.split("/")
    above = parts[: parts.index(run.mode)] if run.mode in parts else []
    return "/".join(above) or NO_BUCKET


def _entry(run: Run, path: str) -> Json:
    bucket = bucket_of(run, path)
    figures = metrics.final_figures(run) if run.complete and run.valid and run.rounds else {}
    conflicts = disagreements(run) if figures else []
    lag = run.config.get("evaluation_lag")
    return {
        "tier": bucket.partition("/")[0],
        "bucket": bucket,
        "mode": run.mode,
        "model": run.model,
        "condition": run.condition,
        "variant": run.variant,
        "seed": run.seed,
        "path": path,
        "evaluation_lag": None if lag is None else int(lag),
        "git_commit": str(run.metadata.get("git_commit") or ""),
        "created_at": str(run.metadata.get("created_at") or ""),
        "n_rounds": len(run.rounds),
        **{name: _rounded(figures.get(name)) for name in metrics.FINAL_FIGURES},
        "llm_fallbacks": sum((record.get("llm_calls") or {}).get("fallbacks", 0) for record in run.rounds),
        **(accounts.columns(total(run.usage.values())) if run.usage else dict.fromkeys(accounts.COLUMNS)),
        "policies": run.metadata.get("policies"),
        **({MECHANISMS: run.metadata[MECHANISMS]} if MECHANISMS in run.metadata else {}),
        "assumptions": run.assumptions or None,
        "env_version": str(run.metadata.get("env_version") or "") or None,
        "complete": run.complete,
        "valid": run.valid,
        "summary_agrees": not conflicts if figures and run.summary else None,
        "summary_disagreements": conflicts,
        "registry_version": REGISTRY_VERSION,
    }


def _rounded(figure: float | None) -> float | None:
    return round(figure, DECIMALS) if figure is not None and isfinite(figure) else None
