"""A sweep from start to end: check it, play what its folder lacks, and write the table.

A user's code may read files that no digest covers. So before a sweep with any is resumed or returned, the
first batch of each line-up is played again, and must give the stored rows, unless it draws random numbers of
its own. Format 1 recorded neither every setting nor the user's modules, so there that goes for every
combination.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from pathlib import Path
from typing import Any

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.scenario import ConfigLike
from evaleco_env.engine.measure import MeasuresLike, load_measures
from evaleco_env.engine.mechanisms import MechanismsLike
from evaleco_env.engine.registry import GameLike
from evaleco_env.engine.rewards import RewardChoice
from evaleco_env.engine.task import Task, get_task
from evaleco_env.engine.threads import available_cores
from evaleco_env.envs.spec import spec_of
from evaleco_env.errors import ConfigError, EvalEcoError, require_count
from evaleco_env.evaluation.sweep.batches import Batch, Draw, Played, batches_of, count_calls, rehearse
from evaleco_env.evaluation.sweep.cluster import cluster_workers
from evaleco_env.evaluation.sweep.folder import SweepFolder
from evaleco_env.evaluation.sweep.grid import grid_of
from evaleco_env.evaluation.sweep.workers import Workers, local_workers, waiting_workers
from evaleco_env.runs.llm.calling import RECORD, Calling, stops_the_job

MAX_WORKERS = 256
_SECONDS_BETWEEN_LOOKS = 1.0

Progress = Callable[[int, int, str], None]
"""Hears how many runs are finished, how many there are, and a remark that is usually empty."""


def sweep(
    out: str | os.PathLike[str],
    conditions: str | Iterable[str] = DEFAULT_CONDITION,
    *,
    seeds: Iterable[int],
    vary: Mapping[str, Iterable[Any]] | None = None,
    policies: Mapping[str, str | Iterable[str]] | str | Iterable[str] | None = None,
    config: ConfigLike = None,
    settings: Mapping[str, Any] | None = None,
    game: GameLike = None,
    task: Task | str | None = None,
    mechanisms: MechanismsLike = (),
    reward: RewardChoice | None = None,
    measures: MeasuresLike = (),
    run_folders: bool = False,
    draw: Draw | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    calls: Mapping[str, Any] | Calling | None = None,
) -> Path:
    """Play every combination on every seed, and return the path of the CSV table in the folder `out`.

    `vary` lists values for settings, and `policies` lists policy names for agents or roles. `settings` hold
    in every run. `draw` draws each run folder's dashboard. The same call again resumes an unfinished sweep.
    `calls` holds keywords of `llm_policies.Calls`, such as `max_cost`, for any language models.
    A `task` gives the world and the other seats, and a plain list of `policies` takes its seat.
    """
    if workers is not None:
        require_count("The number of workers", workers, 1, MAX_WORKERS)
        if scheduler is not None:
            raise ConfigError("Give a number of local workers or a scheduler, not both.")
    if task is not None and reward is not None:
        raise ConfigError("A task has its own reward, on which its bar is set. Give one or the other.")
    world: dict[str, Any] = {"game": game, "config": config, "mechanisms": mechanisms, "task": task}
    spec = spec_of(
        DEFAULT_CONDITION, None, usual_agents=(), reward=reward, policies=policies, settings={}, **world
    )
    task = None if task is None else get_task(task, spec.scenarios[0].game, allow_import=True)
    added = load_measures(measures, allow_import=True)
    grid = grid_of(spec, task, conditions, seeds, vary, settings or {}, added, run_folders)
    calling = calls if isinstance(calls, Calling) else Calling(**calls or {})
    if grid.makes_calls and (workers is not None or scheduler is not None):
        raise ConfigError(
            "Language models play in this process, under one budget and one record. "
            "Drop the workers or the scheduler, and set the concurrency instead."
        )
    if grid.makes_calls:
        calling.require_no_other()
    folder = SweepFolder(Path(out).expanduser(), grid)
    record = folder.path / RECORD
    report = progress or (lambda done, total, remark: None)
    if calling.retries_failed and (folder.table.exists() or any(map(folder.has, batches_of(grid, draw)))):
        raise ConfigError(
            f"The runs that {folder.path} has finished are not played again. "
            f"To retry their failed calls, choose another folder and add --replay {record}"
        )
    if folder.table.exists():
        folder.tidy()
        report(grid.runs, grid.runs, "already finished")
        return folder.table

    def missing() -> Iterator[Batch]:
        return (batch for batch in batches_of(grid, draw) if not folder.has(batch))

    def hired() -> AbstractContextManager[Workers]:
        if grid.makes_calls:
            return waiting_workers(min(calling.concurrency, MAX_WORKERS), record)
        if scheduler is not None:
            return cluster_workers(scheduler)
        return local_workers(len(list(islice(missing(), workers or available_cores()))))

    if calling.is_dry:
        with calling.dry(record):
            for batch in missing():
                count_calls(batch)
        return folder.table
    with hired() as team:
        rehearse(grid, calling)
        with folder.claimed(), calling.recorded_in(record) if grid.makes_calls else nullcontext():
            done = grid.runs - sum(len(batch.seeds) for batch in missing())
            report(done, grid.runs, "resuming" if done else "")
            for kept, remark in _play(missing(), team, folder):
                done += kept
                report(done, grid.runs, remark)
            folder.finish(batches_of(grid, draw))
    folder.tidy()
    return folder.table


def _play(batches: Iterator[Batch], team: Workers, folder: SweepFolder) -> Iterator[tuple[int, str]]:
    """Keep the workers busy and store what they return. It yields the runs just stored, and a remark."""
    out: dict[Future[Played], Batch] = {}
    stop: EvalEcoError | None = None
    while True:
        capacity = team.capacity()
        for batch in () if stop else islice(batches, max(0, max(1, capacity) - len(out))):
            out[team.submit(batch)] = batch
        if not out:
            if stop:
                raise stop
            return
        finished, _ = wait(out, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
        if not finished:
            yield 0, "" if capacity else "waiting for the scheduler to get a worker"
        for future in finished:
            batch = out.pop(future)
            if isinstance(error := future.exception(), EvalEcoError) and stops_the_job(error):
                stop = stop or error  # the calls in flight are paid for, so wait for them
                continue
            folder.keep(batch, future.result())
            yield len(batch.seeds), ""
