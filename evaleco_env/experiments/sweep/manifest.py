"""The stored description of a sweep, by which it is told from any other."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evaleco_env.config.schema import Config
from evaleco_env.errors import ConfigError
from evaleco_env.experiments.policy_files import digests, path_of
from evaleco_env.experiments.sweep.grid import Grid
from evaleco_env.experiments.sweep.table import columns_of
from evaleco_env.seats.policy_names import is_llm
from evaleco_env.version import ENV_VERSION, __version__

FORMAT_VERSION = 1
_AXES = ("conditions", "seeds", "vary", "policies", "settings", "config", "run_folders")

Manifest = dict[str, Any]


def manifest_of(grid: Grid) -> Manifest:
    cells, default = grid.cells, Config().model_dump(mode="json")
    names = sorted({name for cell in cells for name in cell.policies.values()})
    files = {name: found for name in names if (is_llm(name) or path_of(name)) and (found := digests(name))}
    return {
        "format_version": FORMAT_VERSION,
        "environment": ENV_VERSION,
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
        **({"policy_files": files} if files else {}),
        "settings": cells[0].scenario.config.model_dump(mode="json", include=set(grid.settings)),
        "config": {
            key: value for key, value in grid.base.model_dump(mode="json").items() if value != default[key]
        },
        "run_folders": grid.run_folders,
        "columns": list(columns_of(grid)),
    }


def require_same_sweep(path: Path, wanted: Manifest, finished: bool) -> None:
    """Raise unless the manifest at `path` describes `wanted`, and this evaleco can continue it."""
    try:
        stored = json.loads(path.read_bytes())
        version, files = stored["format_version"], dict(stored.get("policy_files", {}))
    except (ValueError, KeyError, TypeError):
        raise ConfigError(f"{path} is damaged, or no sweep's manifest. Choose another folder.") from None
    if version != FORMAT_VERSION:
        raise ConfigError(
            f"{path} has format version {version!r}, and this evaleco reads version {FORMAT_VERSION}."
        )
    # A finished table stays valid; half of one must not be completed with rows of another kind.
    for keys in (_AXES, () if finished else ("environment", "columns")):
        if differing := [key for key in keys if stored.get(key) != wanted[key]]:
            raise ConfigError(
                f"{path.parent} holds a different sweep: it differs in {', '.join(differing)} "
                f"(see its {path.name}). Repeat that sweep to resume it, or choose another folder."
            )
    if edited := [name for name in files if files[name] != wanted.get("policy_files", {}).get(name)]:
        raise ConfigError(
            f"The files of {', '.join(edited)} have changed or gone since the sweep in {path.parent} began. "
            "Restore them to resume it, or choose another folder."
        )


def _distinct(values: Iterable[Any]) -> list[Any]:
    return list({json.dumps(value): value for value in values}.values())


def _spans(seeds: Iterable[int]) -> list[list[int]]:
    """[first, last] of each stretch of consecutive seeds."""
    spans: list[list[int]] = []
    for seed in seeds:
        if spans and seed == spans[-1][1] + 1:
            spans[-1][1] = seed
        else:
            spans.append([seed, seed])
    return spans
