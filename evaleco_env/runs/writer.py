"""Playing one episode into a run folder."""

import json
import subprocess
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.lineup import policy_label
from evaleco_env.engine.round_record import Json
from evaleco_env.engine.seeds import as_seeds
from evaleco_env.envs.simulation import Simulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import EvalEcoError
from evaleco_env.runs import files
from evaleco_env.runs.assumptions import stated_assumptions
from evaleco_env.runs.config_file import config_json, provenance
from evaleco_env.runs.episode import Episode
from evaleco_env.runs.game_log import game_log
from evaleco_env.runs.llm import seating
from evaleco_env.runs.llm.calling import RECORD, Calling, scope
from evaleco_env.runs.paths import DEFAULT_BUCKET, mode_of, variant
from evaleco_env.runs.reader import Run, read_run
from evaleco_env.runs.summary import summary_of
from evaleco_env.storage.folders import Output
from evaleco_env.storage.identity import Digests, digests_of, require_unchanged
from evaleco_env.text_files import replacing, unused, write_text, writing


def write_run(
    folder: Path,
    scenario: Scenario,
    seed: int,
    policies: Mapping[str, str] | None = None,
    *,
    overwrite: bool = False,
    draw: Callable[[Run, Path], None] | None = None,
    bucket: str = DEFAULT_BUCKET,
    calling: Calling | None = None,
    call_scope: str | None = None,
    taken: Digests | None = None,
    watch: Callable[[Json], None] = lambda record: None,
    world_file: Path | None = None,
) -> None:
    """Play an episode into `folder`. Without `draw` there is no dashboard.

    Bad input is refused before anything is written. metadata.json says `complete` only at the very end.
    An unfinished run of language models is resumed: it is played again, on the replies in its record.
    `taken` has the policies' digests, if a larger job has taken them already. `watch` gets each stored round.
    """
    policies, calling = seating.all_pinned(policies or {}), calling or Calling()
    if taken is None:
        taken = digests_of(
            (name for name in policies.values() if isinstance(name, str)), scenarios=[scenario]
        )
    of_world = digests_of(scenarios=[scenario])
    simulation = Simulation(SimulationSpec((scenario,), (), policies))
    episode = Episode(simulation)
    makes_calls = any(team.waits for team in simulation.seated)
    if makes_calls:
        calling.require_ready(scenario, policies)
        simulation.engine.reset(
            as_seeds([seed]), np.arange(1)
        )  # the policies start once their record is open
    else:
        simulation.reset([seed])
    seated = {agent: policy_label(policy) for agent, policy in simulation.policies.items()}
    taken = {name: each for name, each in (of_world | taken).items() if name in (*seated.values(), *of_world)}
    require_unchanged(taken)
    config = config_json(scenario, seated, taken, simulation.engine.snapshot(0))
    metadata = _metadata(scenario, config["seed"], seated, taken, bucket) | {"actors": episode.who.actors}
    if episode.quantities:
        metadata["quantities"] = episode.quantities
    if world_file is not None:
        metadata[files.WORLD_FILE] = world_file.name
    if call_scope is not None:
        metadata["llm_scope"] = call_scope

    output = Output(
        folder, files.RUN, files.RESULTS, files.identity(config) if makes_calls else None, overwrite
    )
    with output.claimed(), ExitStack() as stack:
        if replaces := overwrite or output.earlier is not None:
            output.keep_spare(RECORD)
        is_repeat = calling.is_offline and calling.replays  # which follows what it replays
        if (makes_calls or output.earlier) and (is_repeat or not output.resumes):
            _set_record_aside(folder, calling)
        if makes_calls:
            stack.enter_context(calling.recorded_in(folder / RECORD))
            stack.enter_context(scope(call_scope))
            simulation.reset([seed])
        if replaces:
            output.clear(but=(files.METADATA, files.CONFIG) if output.resumes else ())
        try:
            _write_files(folder, episode, config, metadata, draw, watch)
        except EvalEcoError as error:
            files.write_json(folder / files.METADATA, metadata | {"stopped": str(error)})
            raise


def _write_files(
    folder: Path,
    episode: Episode,
    config: Json,
    metadata: Json,
    draw: Callable[[Run, Path], None] | None,
    watch: Callable[[Json], None],
) -> None:
    files.write_json(folder / files.METADATA, metadata)
    files.write_json(folder / files.CONFIG, config)
    with writing(path := folder / files.ROUNDS), path.open("x", encoding="utf-8", newline="\n") as rounds:
        for record in episode.rounds():
            if account := episode.account():
                metadata |= account
                files.write_json(folder / files.METADATA, metadata)
            rounds.write(json.dumps(record, separators=(",", ":"), allow_nan=False) + "\n")
            rounds.flush()
            watch(record)

    run = replace(read_run(folder, detail=False), complete=True)
    summary = episode.account() | summary_of(run.rounds) | stated_assumptions(episode.who.config)
    files.write_json(folder / files.SUMMARY, summary)
    files.write_json(folder / files.GROUND_TRUTH, episode.ground_truth(run.rounds[-1]))
    write_text(folder / files.GAME_LOG, game_log(run, summary))
    if draw is not None:
        with replacing(folder / files.DASHBOARD) as draft:
            draw(run, draft)
    files.write_json(folder / files.METADATA, metadata | {"complete": True})


def _set_record_aside(folder: Path, calling: Calling) -> None:
    """Another run's calls were paid for, so they are kept. An unfinished one's serve after any replays."""
    record = folder / RECORD
    if record.exists():
        moved = unused(folder / f"replaced_{RECORD}")
        replays = [moved if path.samefile(record) else path for path in calling.replays]
        if moved not in replays and (files.holds_unfinished(folder) or calling.retries_failed):
            replays.append(moved)
        record.rename(moved)
        calling.options["replay"] = replays


def _metadata(
    scenario: Scenario, seed: int, policies: Mapping[str, str], taken: Digests, bucket: str
) -> Json:
    mode = mode_of(policies)
    vendors, models = seating.vendors_and_models(policies.values())
    return {
        **provenance(scenario, policies, taken),
        "complete": False,
        "variant": variant(scenario, policies, taken),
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
        "llm_model": models,
        "llm_provider": vendors,
        **stated_assumptions(scenario.config),
    }


@cache
def _git_commit() -> str:
    """That of evaleco's own checkout; empty for an installed copy."""
    checkout = Path(__file__).parents[2]
    if not (checkout / ".git").exists():
        return ""
    try:
        command = ["git", "rev-parse", "--short", "HEAD"]
        return subprocess.run(
            command, cwd=checkout, capture_output=True, text=True, check=True
        ).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""
