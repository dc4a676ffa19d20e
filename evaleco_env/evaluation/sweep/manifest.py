"""The stored description of a sweep, by which it is told from any other."""

import json
from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

from evaleco_env.engine.config.base import GameConfig
from evaleco_env.engine.config.edits import setting_of
from evaleco_env.evaluation.sweep.grid import Grid
from evaleco_env.evaluation.sweep.table import columns_of
from evaleco_env.runs.config_file import digest
from evaleco_env.storage.folders import Earlier, Kind, Output
from evaleco_env.storage.identity import by_policy
from evaleco_env.version import __version__

FORMAT_VERSION = 2
MANIFEST, TABLE, UNFINISHED = "sweep.json", "table.csv", "unfinished"
_OWN = ("task", "mechanisms", "rewards", "measures")
_AXES = ("environment", "conditions", "seeds", "vary", "policies", "run_folders")

Manifest = dict[str, Any]


def manifest_of(grid: Grid) -> Manifest:
    cells = grid.cells
    return {
        "format_version": FORMAT_VERSION,
        "environment": cells[0].scenario.game.id,
        "evaleco_version": __version__,
        "runs": grid.runs,
        "conditions": _distinct(cell.scenario.condition for cell in cells),
        "seeds": _spans(grid.seeds),
        "vary": [
            {"setting": key, "values": _distinct(cell.values[key] for cell in cells)}
            for key in cells[0].values
        ],
        "policies": [
            {"seat": seat, "names": _distinct(cell.policies[seat] for cell in cells)}
            for seat in cells[0].policies
        ],
        **grid.own,
        "policy_files": grid.taken,
        "settings": _settings(grid, (setting_of(each, type(grid.base)) for each in grid.settings)),
        "config": _changes(grid.base),
        "first_world": _changes(cells[0].scenario.config),
        "worlds": digest([digest(_changes(cell.scenario.config)) for cell in cells]),
        "run_folders": grid.run_folders,
        "columns": list(columns_of(grid)),
    }


def output_of(path: Path, grid: Grid, manifest: Manifest) -> Output:
    """Its identity has what version 1 kept in place of the worlds: the base, and plainly spelt settings."""
    default = _default(grid.cells[0].scenario.game.config)
    found: Manifest = {name: {} for cell in grid.cells for name in cell.policies.values()} | grid.taken
    typed = {"settings": _settings(grid, grid.settings), "config": manifest["config"]}
    kind = Kind("sweep", MANIFEST, FORMAT_VERSION, partial(_earlier, default), replaceable=False)
    return Output(path, kind, [TABLE], _identity(default, manifest | {"policy_files": found}, False) | typed)


def _identity(default: Manifest, manifest: Manifest, finished: bool) -> dict[str, Any]:
    # A finished table stays valid; half of one must not be completed with rows of another kind.
    identity = {key: manifest[key] for key in (*_AXES, *(() if finished else ("columns",)))}
    identity |= {key: manifest.get(key) or None for key in _OWN}
    if manifest["format_version"] == 1:
        identity |= {key: manifest[key] for key in ("settings", "config")}
    else:
        identity |= {"world": default | manifest["first_world"], "worlds": manifest["worlds"]}
    return identity | by_policy(manifest.get("policy_files", {}))


def _earlier(default: Manifest, folder: Path, manifest: Manifest) -> Earlier:
    finished = (folder / TABLE).exists()
    return Earlier([TABLE, f"{UNFINISHED}/*.part"], _identity(default, manifest, finished), finished)


@cache
def _default(model: type[GameConfig]) -> Manifest:
    return model().model_dump(mode="json")


def _changes(config: GameConfig) -> dict[str, Any]:
    default = _default(type(config))
    return {key: value for key, value in config.model_dump(mode="json").items() if value != default[key]}


def _settings(grid: Grid, keys: Iterable[str]) -> dict[str, Any]:
    return grid.cells[0].scenario.config.model_dump(mode="json", include=set(keys))


def _distinct(values: Iterable[Any]) -> list[Any]:
    return list({json.dumps(value): value for value in values}.values())


def _spans(seeds: Sequence[int]) -> list[list[int]]:
    """[first, last] of each stretch of consecutive seeds."""
    if isinstance(seeds, range):
        return [[seeds[0], seeds[-1]]]
    stretches = (list(each) for _, each in groupby(enumerate(seeds), lambda pair: pair[1] - pair[0]))
    return [[stretch[0][1], stretch[-1][1]] for stretch in stretches]
