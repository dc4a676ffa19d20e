"""Playing one episode into a run folder."""

import json
import subprocess
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path

from evaleco_env.config.scenario import Scenario
from evaleco_env.envs.game import Game, Recipe
from evaleco_env.experiments.runs import files
from evaleco_env.experiments.runs.cast import Cast
from evaleco_env.experiments.runs.config_file import config_json, provenance
from evaleco_env.experiments.runs.files import Json
from evaleco_env.experiments.runs.game_log import GameLog
from evaleco_env.experiments.runs.outcome import Summary, ground_truth
from evaleco_env.experiments.runs.paths import DEFAULT_BUCKET, mode_of, run_name
from evaleco_env.experiments.runs.reader import Run, read_run
from evaleco_env.experiments.runs.round_record import round_record
from evaleco_env.seats.lineup import Note, policy_label
from evaleco_env.text_files import locked, replacing, write_text

_CLOSING_ROLES = ("regulator", "funder")  # their decisions belong to the round seen, the others' to the next


def write_run(
    folder: Path,
    scenario: Scenario,
    seed: int,
    policies: Mapping[str, str] | None = None,
    *,
    overwrite: bool = False,
    draw: Callable[[Run, Path], None] | None = None,
    bucket: str = DEFAULT_BUCKET,
) -> None:
    """Play an episode into `folder`. Without `draw` there is no dashboard.

    Bad input is refused before anything is written. metadata.json says `complete` only at the very end.
    """
    files.require_room(folder, overwrite)
    game = Game(Recipe((scenario,), (), policies))
    game.reset([seed])
    seated = {agent: policy_label(policy) for agent, policy in game.policies.items()}
    config = config_json(scenario, seated, game.engine.snapshot(0))
    metadata = _metadata(scenario, config["seed"], seated, bucket)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder, "writing a run"):
        files.require_room(folder, overwrite)  # again: compiling may have taken a while
        if overwrite:
            _clear(folder, metadata)
        _write_files(folder, game, config, metadata, draw)


def _write_files(
    folder: Path, game: Game, config: Json, metadata: Json, draw: Callable[[Run, Path], None] | None
) -> None:
    cast, summary, log = Cast(game.engine.config(0)), Summary(), GameLog(metadata)
    # Only one of two runs that start together can create this file.
    with (folder / files.ROUNDS).open("x", encoding="utf-8", newline="\n") as rounds:
        files.write_json(folder / files.METADATA, metadata)
        files.write_json(folder / files.CONFIG, config)
        for record in _play(game, cast):
            rounds.write(json.dumps(record, separators=(",", ":"), allow_nan=False) + "\n")
            rounds.flush()
            summary.add(record)
            log.add(record)

    outcome = summary.as_json()
    files.write_json(folder / files.SUMMARY, outcome)
    files.write_json(folder / files.GROUND_TRUTH, ground_truth(cast, game.engine.snapshot(0)))
    write_text(folder / files.GAME_LOG, log.as_markdown(outcome))
    metadata["complete"] = True
    if draw is not None:
        with replacing(folder / files.DASHBOARD) as draft:
            draw(replace(read_run(folder, detail=False), metadata=metadata, complete=True), draft)
    files.write_json(folder / files.METADATA, metadata)


def _clear(folder: Path, metadata: Json) -> None:
    """Remove an earlier run's files, having first withdrawn its claim to be complete."""
    files.write_json(folder / files.METADATA, metadata)
    for name in files.RUN_FILES:
        if name != files.METADATA:
            (folder / name).unlink(missing_ok=True)


def _play(game: Game, cast: Cast) -> Iterator[Json]:
    """Each round's record, as soon as the following step has completed it."""
    world = game.engine.snapshot(0)
    opening_notes: list[Note] = []
    for _ in range(cast.config.rounds - 1):
        game.step({})
        closed = game.engine.snapshot(0)
        closing_notes = [note for note in game.notes if cast.seats[note.agent].role in _CLOSING_ROLES]
        yield round_record(cast, world, closed, opening_notes + closing_notes)
        world, opening_notes = closed, [note for note in game.notes if note not in closing_notes]
    yield round_record(cast, world, None, opening_notes)


def _metadata(scenario: Scenario, seed: int, policies: Mapping[str, str], bucket: str) -> Json:
    mode = mode_of(policies)
    return {
        **provenance(scenario, policies),
        "complete": False,
        "variant": run_name(scenario, policies),
        "mode": mode,
        "bucket": bucket,
        "experiment_id": f"seed_{seed}",
        "name": f"seed_{seed}",
        "description": f"{scenario.condition}, {scenario.config.rounds} rounds",
        "tags": [],
        "created_at": datetime.now().astimezone().isoformat(timespec="seconds"),
        "git_commit": _git_commit(),
        "seed": seed,
        "llm_mode": mode == "llm",
        "notes": "",
        "llm_model": "",
        "llm_provider": "",
    }


@cache
def _git_commit() -> str:
    """That of evaleco's own checkout; empty for an installed copy."""
    checkout = Path(__file__).parents[3]
    if not (checkout / ".git").exists():
        return ""
    try:
        command = ["git", "rev-parse", "--short", "HEAD"]
        return subprocess.run(
            command, cwd=checkout, capture_output=True, text=True, check=True
        ).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""
