"""Planning a comparison, and playing it cell by cell."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from evaleco_env.envs.rollouts import WORLDS_AT_ONCE, play
from evaleco_env.errors import EvalEcoError
from evaleco_env.experiments.comparison import contenders
from evaleco_env.experiments.comparison.arenas import Arena, arenas_of
from evaleco_env.experiments.comparison.experiment import Experiment
from evaleco_env.experiments.comparison.measures import MEASURES, measure
from evaleco_env.experiments.comparison.results import FAILED, NOT_APPLICABLE, PLAYED, Cell, Comparison, Play
from evaleco_env.experiments.comparison.trajectories import Recording, save_trajectories
from evaleco_env.seats.lineup import Policies

TRAJECTORY_FOLDER = "trajectories"


def plan(experiment: Experiment, allow_import: bool = False) -> Comparison:
    """Check every name, and lay out the cells unplayed."""
    comparison = Comparison(experiment, arenas_of(experiment, allow_import), [], [])
    for contender in experiment.policies:
        contenders.require_known(contender, comparison.arenas, allow_import)
    labels = comparison.labels
    for arena in comparison.arenas:
        first = Cell(arena, labels[0])
        comparison.cells += [first, *(Cell(arena, label, reference=first) for label in labels[1:])]
        if experiment.cross_play and arena.rivals:
            comparison.cross_play += [Cell(arena, row, column) for row in labels for column in labels]
    return comparison


def run(comparison: Comparison, folder: Path, progress: Callable[[int, str], None]) -> None:
    """Fill the cells in place, so that an interrupt keeps what is finished. Trajectories go to `folder`."""
    for done, cell in enumerate((*comparison.cells, *comparison.cross_play), 1):
        try:
            _fill(comparison, cell, folder)
        except contenders.NotApplicableError as error:
            cell.status, cell.problem = NOT_APPLICABLE, str(error)
        except EvalEcoError as error:
            cell.status, cell.problem = FAILED, str(error)
        else:
            cell.status = PLAYED
        progress(done, f"{cell.label} on {cell.arena.name}")


def _fill(comparison: Comparison, cell: Cell, folder: Path) -> None:
    experiment, arena = comparison.experiment, cell.arena
    by_label = {contender.label: contender for contender in experiment.policies}
    names = contenders.members(by_label[cell.label], arena)
    sides = [names]
    if cell.against is None:
        lineups = [arena.lineup(name, name if experiment.population else None) for name in names]
    else:
        rivals = contenders.members(by_label[cell.against], arena)
        sides.append(rivals)
        pairs = range(max(len(names), len(rivals)))
        lineups = [arena.lineup(names[k % len(names)], rivals[k % len(rivals)]) for k in pairs]
    cell.training_seeds = min((len(side) for side in sides if contenders.is_learned(side)), default=None)
    cell.trained_on_task = arena.held_out and any(contenders.trained_on(name, arena) for name in names)
    keep_in = folder if experiment.trajectories and cell.against is None else None
    for lineup in lineups:
        earlier = (each for each in comparison.plays if each.arena is arena and each.lineup == lineup)
        cell.plays.append(next(earlier, None) or _play(comparison, arena, lineup, keep_in))


def _play(comparison: Comparison, arena: Arena, lineup: dict[str, str], keep_in: Path | None) -> Play:
    agent, seeds = arena.seat.agent, comparison.seeds
    recording = None if keep_in is None else Recording(lineup[agent])
    policies: Policies = {**lineup, agent: recording or lineup[agent]}
    measured, recorded = [], []
    for start in range(0, len(seeds), WORLDS_AT_ONCE):
        trace = play(
            arena.scenario, seeds[start : start + WORLDS_AT_ONCE], policies, {arena.seat.role: arena.reward}
        )
        measured.append(measure(trace, arena))
        if recording is not None:
            recorded.append(recording.arrays(trace.rewards[agent], trace.seeds))
    measures = {key: np.concatenate([chunk[key] for chunk in measured]) for key in MEASURES}
    finished = Play(len(comparison.plays), arena, lineup, measures)
    if keep_in is not None:
        finished.trajectories = f"{TRAJECTORY_FOLDER}/play_{finished.number}.npz"
        labels = {"task": arena.name, "agent": agent, "policy": lineup[agent], "reward": arena.reward}
        save_trajectories(keep_in / finished.trajectories, recorded, **labels)
    for name in lineup.values():
        if name not in comparison.digests:
            comparison.digests[name] = contenders.digests(name)
    comparison.plays.append(finished)
    return finished
