"""The seven files of a run folder, and how a run is known by them.

config.json and metadata.json both have `format_version`, `env_version`, `evaleco_version`, `condition`,
`policies`, `policy_files` and any `user_mechanisms`. metadata.json adds `complete`, which turns true last,
`stopped` after an error, `mode`, `bucket`, `seed`, `variant`, `created_at`, `actors`, and `git_commit` if
evaleco runs from a checkout. It and summary.json have a case study's `assumptions` and models' `llm_usage`.

In rounds.jsonl, `llm_calls` has the round's `asked` and `fallbacks`, and under `reached` the last stage of
each agent's decision.
"""

import json
from pathlib import Path

from evaleco_env.engine.round_record import Json
from evaleco_env.storage.folders import Earlier, Kind, read_earlier, stored_object
from evaleco_env.storage.identity import by_policy
from evaleco_env.text_files import write_text

FORMAT_VERSION = 1

METADATA = "metadata.json"
CONFIG = "config.json"
ROUNDS = "rounds.jsonl"
SUMMARY = "summary.json"
GROUND_TRUTH = "ground_truth.json"
GAME_LOG = "game_log.md"
DASHBOARD = "dashboard.png"
RUN_FILES = (METADATA, CONFIG, ROUNDS, SUMMARY, GROUND_TRUTH, GAME_LOG, DASHBOARD)
RESULTS = (CONFIG, SUMMARY, GROUND_TRUTH, GAME_LOG, DASHBOARD, ROUNDS)
"""The rounds are removed first: without them no run reads as finished."""
POLICY_FILES = "policy_files"  # the digests of all the user's code, mechanisms and games included
MECHANISMS = "user_mechanisms"
WORLD_FILE = "world_file"  # in metadata.json: the name of the file that --config gave


def identity(config: Json) -> Json:
    """Of the run that a config.json describes."""
    kept = {key: config[key] for key in config if key not in ("evaleco_version", "derived", POLICY_FILES)}
    return {MECHANISMS: []} | kept | by_policy(config.get(POLICY_FILES, {}))


def _earlier(folder: Path, metadata: Json) -> Earlier | None:
    config, rounds = stored_object(folder / CONFIG), folder / ROUNDS
    present = [name for name in RESULTS if (folder / name).is_file()]
    if {"env_version", "experiment_id"} <= metadata.keys():
        return Earlier(present, identity(config), metadata["complete"] is True and rounds.is_file())
    has_lost_metadata = rounds.is_file() and not (folder / METADATA).exists()
    if has_lost_metadata and ("derived" in config or (present == [ROUNDS] and not rounds.stat().st_size)):
        return Earlier(present, identity(config), finished=False)
    return None


RUN = Kind("run", METADATA, FORMAT_VERSION, _earlier)


def holds_unfinished(folder: Path) -> bool:
    """Whether a run was begun in the folder, and then stopped or killed."""
    earlier = read_earlier(folder, RUN)
    return earlier is not None and not earlier.finished


def write_json(path: Path, content: Json) -> None:
    write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n")
