"""Planning a comparison, and playing it cell by cell."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.lineup import Policies
from evaleco_env.engine.policy_names import is_llm
from evaleco_env.engine.usage import Usage
from evaleco_env.envs.rollouts import WORLDS_AT_ONCE, play
from evaleco_env.errors import EvalEcoError
from evaleco_env.evaluation.comparison import contenders
from evaleco_env.evaluation.comparison.arenas import Arena, arenas_of
from evaleco_env.evaluation.comparison.experiment import Experiment
from evaleco_env.evaluation.comparison.measures import MEASURES, measure
from evaleco_env.evaluation.comparison.results import FAILED, NOT_APPLICABLE, Cell, Comparison, Play
from evaleco_env.evaluation.comparison.trajectories import Recording, save_trajectories
from evaleco_env.runs.llm import calling, seating
from evaleco_env.storage.identity import STATE, digests, require_unchanged

TRAJECTORY_FOLDER = "trajectories"


def plan(experiment: Experiment, allow_import: bool = False) -> Comparison:
    """Check every name, and lay out the cells unplayed."""
    comparison = Comparison(experiment, arenas_of(experiment, allow_import), [], [])
    for contender in experiment.policies:
        contenders.require_known(contender, comparison.arenas, allow_import)
    labels = comparison.labels
    for arena in comparison.arenas:
        seating.require_apart(name for each in experiment.policies for name in contenders.named(each, arena))
        first = Cell(arena, labels[0])
        comparison.cells += [first, *(Cell(arena, label, reference=first) for label in labels[1:])]
        if experiment.cross_play and arena.rivals:
            comparison.cross_play += [Cell(arena, row, column) for row in labels for column in labels]
        names = [name for each in experiment.policies for name in contenders.training_seeds(each, arena)]
        for name in (*arena.others.values(), *names):
            if name not in comparison.digests:
                comparison.digests[name] = digests(name)
    # Only a policy of the user's own has a state, and it may read prompts too.
    prompts = any(is_llm(name) or STATE in parts for name, parts in comparison.digests.items())
    require_effective([arena.scenario for arena in comparison.arenas if not arena.criterion], prompts=prompts)
    return comparison


def calling_lineups(comparison: Comparison) -> Iterator[tuple[Arena, dict[str, str]]]:
    """The seats that call a language model, for each task and contender that has any."""
    for arena in comparison.arenas:
        for contender in comparison.experiment.policies:
            for name in contenders.named(contender, arena):
                lineup = arena.lineup(name)
                if found := {agent: each for agent, each in lineup.items() if seating.makes_calls([each])}:
                    yield arena, found


def rehearse(comparison: Comparison) -> None:
    """For a dry run: play what calls a language model, and keep nothing."""
    for arena in comparison.arenas:
        lineups: list[dict[str, str]] = []
        for cell in (*comparison.cells, *comparison.cross_play):
            if cell.arena is arena:
                with suppress(contenders.NotApplicableError):
                    lineups += [each for each in _lineups(comparison, cell) if each not in lineups]
        for lineup in lineups:
            if seating.makes_calls(lineup.values()):
                _play(comparison, arena, lineup, None)


def run(comparison: Comparison, folder: Path, progress: Callable[[int, str], None]) -> None:
    """Fill the cells in place, so that an interrupt keeps what is finished. Trajectories go to `folder`."""
    for done, cell in enumerate((*comparison.cells, *comparison.cross_play), 1):
        try:
            _fill(comparison, cell, folder)
        except contenders.NotApplicableError as error:
            cell.status, cell.problem = NOT_APPLICABLE, str(error)
        except EvalEcoError as error:
            if calling.stops_the_job(error):
                comparison.stopped, cell.problem = error, str(error)
                return
            cell.status, cell.problem = FAILED, str(error)
        else:
            cell.judge_plays()
        progress(done, f"{cell.label} on {cell.arena.name}")


def _lineups(comparison: Comparison, cell: Cell) -> list[dict[str, str]]:
    """One for each training seed. The cell is told how many those are."""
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
    cell.trained_on_task = any(contenders.trained_on(name, arena) for name in names)
    return lineups


def _fill(comparison: Comparison, cell: Cell, folder: Path) -> None:
    arena = cell.arena
    keep_in = folder if comparison.experiment.trajectories and cell.against is None else None
    for lineup in _lineups(comparison, cell):
        earlier = (each for each in comparison.plays if each.arena is arena and each.lineup == lineup)
        cell.plays.append(next(earlier, None) or _play(comparison, arena, lineup, keep_in))


def _play(comparison: Comparison, arena: Arena, lineup: dict[str, str], keep_in: Path | None) -> Play:
    agent, seeds = arena.seat.agent, comparison.seeds
    recording = None if keep_in is None else Recording(lineup[agent])
    policies: Policies = {**lineup, agent: recording or lineup[agent]}
    measured, recorded = [], []
    usage: dict[str, list[Usage]] = {}
    valid = np.ones(len(seeds), bool)
    label = calling.scope_of(arena.name, lineup)
    for start in range(0, len(seeds), WORLDS_AT_ONCE):
        rows = slice(start, start + WORLDS_AT_ONCE)
        with calling.scope(label):
            trace = play(arena.scenario, seeds[rows], policies, {arena.seat.role: arena.reward})
        measured.append(measure(trace, arena))
        valid[rows] = trace.valid
        for seat, by_seed in trace.usage.items():
            usage.setdefault(seat, []).extend(by_seed)
        if recording is not None:
            recorded.append(recording.arrays(trace.rewards[agent], trace.seeds))
    require_unchanged({name: comparison.digests.get(name, {}) for name in lineup.values()})
    measures = {
        key: np.where(valid, np.concatenate([each[key] for each in measured]), np.nan) for key in MEASURES
    }
    finished = Play(len(comparison.plays), arena, lineup, measures, valid, usage)
    if keep_in is not None and valid.all():
        finished.trajectories = f"{TRAJECTORY_FOLDER}/play_{finished.number}.npz"
        labels = {"task": arena.name, "agent": agent, "policy": lineup[agent], "reward": arena.reward}
        save_trajectories(keep_in / finished.trajectories, recorded, **labels)
    comparison.plays.append(finished)
    return finished
