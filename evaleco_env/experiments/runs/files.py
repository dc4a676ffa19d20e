"""The seven files of a run folder, and how each is put in place without losing anything."""

import json
import os
from pathlib import Path
from typing import Any

from evaleco_env.errors import ConfigError
from evaleco_env.text_files import require_folder, write_text

FORMAT_VERSION = 1

METADATA = "metadata.json"
CONFIG = "config.json"
ROUNDS = "rounds.jsonl"
SUMMARY = "summary.json"
GROUND_TRUTH = "ground_truth.json"
GAME_LOG = "game_log.md"
DASHBOARD = "dashboard.png"
RUN_FILES = (METADATA, CONFIG, ROUNDS, SUMMARY, GROUND_TRUTH, GAME_LOG, DASHBOARD)

Json = dict[str, Any]


def require_room(folder: Path, overwrite: bool) -> None:
    """Raise unless a run can be written here at no cost but, if asked, that of an earlier run."""
    require_folder(folder)
    taken = _taken(folder)
    if not taken or holds_false_start(folder):
        return
    if not _holds_a_run(folder) or any((folder / name).is_dir() for name in taken):
        raise ConfigError(
            f"{folder} is not a run folder, but has its own {', '.join(taken)}. Choose another folder."
        )
    if not overwrite:
        state = "" if holds_finished(folder) else ", which is unfinished"
        raise ConfigError(f"{folder} already holds a run{state}. Choose another folder, or pass --overwrite.")


def _taken(folder: Path) -> list[str]:
    return [name for name in RUN_FILES if os.path.lexists(folder / name)]


def _says_complete(folder: Path) -> bool | None:
    """None without readable metadata. The reference model's does not say, and counts as complete."""
    try:
        return json.loads((folder / METADATA).read_bytes()).get("complete") is not False
    except (OSError, ValueError, AttributeError):
        return None


def holds_false_start(folder: Path) -> bool:
    """Whether a run was stopped here before it had its config or a round, so that nothing can be lost."""
    taken = _taken(folder)
    is_bare = taken == [ROUNDS] or (taken == [METADATA, ROUNDS] and _says_complete(folder) is False)
    return is_bare and (folder / ROUNDS).is_file() and not (folder / ROUNDS).stat().st_size


def _holds_a_run(folder: Path) -> bool:
    metadata = folder / METADATA
    return (folder / ROUNDS).is_file() or (metadata.is_file() and b'"experiment_id"' in metadata.read_bytes())


def holds_finished(folder: Path) -> bool:
    """Whether a run in the folder says that it reached its end. Its rounds are not read."""
    return bool(_says_complete(folder)) and (folder / ROUNDS).is_file()


def holds_unfinished(folder: Path, config: Json | None = None) -> bool:
    """Whether a run, or with `config` this very one, was begun in the folder and then stopped or killed."""
    try:
        metadata, stored = (json.loads((folder / name).read_bytes()) for name in (METADATA, CONFIG))
        ours = json.loads(json.dumps(config or stored)) | {"evaleco_version": stored["evaleco_version"]}
        return metadata["complete"] is False and stored == ours
    except (OSError, ValueError, KeyError, TypeError):
        return False


def write_json(path: Path, content: Json) -> None:
    write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n")
