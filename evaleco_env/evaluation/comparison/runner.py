"""Planning a comparison, and playing it result by result."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np

from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.measure import load_measures
from evaleco_env.engine.policy_names import is_llm, make_policy, require_allowed
from evaleco_env.envs.rollouts import WORLDS_AT_ONCE
from evaleco_env.errors import EvalEcoError
from evaleco_env.evaluation.comparison import contenders
from evaleco_env.evaluation.comparison.arenas import Arena, arenas_of
from evaleco_env.evaluation.comparison.experiment import Experiment, Objects
from evaleco_env.evaluation.comparison.results import (
    FAILED,
    NOT_APPLICABLE,
    Comparison,
    ContenderResult,
    Play,
)
from evaleco_env.evaluation.comparison.trajectories import Recording, save_trajectories
from evaleco_env.evaluation.measuring import Measuring, tried
from evaleco_env.runs.llm import calling, seating
from evaleco_env.storage.identity import PRETRAINED, STATE, digests, digests_of, path_of, require_unchanged

TRAJECTORY_FOLDER = "trajectories"
Progress = Callable[[int, str], None]


def plan(experiment: Experiment, allow_import: bool, objects: Objects) -> Comparison:
    """Check every name, and lay out the results unplayed. Policies' files are read later."""
    added = load_measures([objects[name] for name in experiment.measures], allow_import=allow_import)
    arenas = arenas_of(experiment, allow_import, objects, added)
    comparison = Comparison(experiment, arenas, objects)
    labels, waits = comparison.labels, False
    for arena in arenas:
        names = [name for each in experiment.policies for name in contenders.training_seeds(each, arena)]
        seating.require_apart(names)
        for name in (*arena.others.values(), *names):
            if name not in comparison.digests:
                require_allowed(name, allow_import)
                if path_of(name) is None:
                    policy = make_policy(objects[name], allow_import=allow_import)
                    waits |= getattr(policy, "waits", False) is True
                comparison.digests[name] = digests(objects[name])
        first = ContenderResult(arena, labels[0])
        comparison.results += [
            first,
            *(ContenderResult(arena, label, reference=first) for label in labels[1:]),
        ]
    crossed = product([arena for arena in arenas if experiment.cross_play and arena.rivals], labels, labels)
    comparison.results += [ContenderResult(*each) for each in crossed]
    if waits and "seeds" not in experiment.model_fields_set:
        comparison.experiment = experiment.replace(seeds=calling.DEFAULT_SEEDS)
    # Only a policy of the user's own has a state, and it may read prompts too.
    prompts = any(is_llm(name) or STATE in parts for name, parts in comparison.digests.items())
    scenarios, tasks = [arena.scenario for arena in arenas], [arena.task for arena in arenas]
    own = (arena for arena in arenas if arena.task not in arena.scenario.game.tasks.values())
    require_effective([arena.scenario for arena in own], prompts=prompts)
    if PRETRAINED in comparison.digests:  # each game has its own networks
        comparison.digests[PRETRAINED] = digests_of([PRETRAINED], scenarios=scenarios)[PRETRAINED]
    measures = [*added.values(), *(task.judge for task in tasks if task.judge)]
    comparison.code = digests_of(
        scenarios=scenarios, rewards=[task.reward for task in tasks], measures=measures
    )
    tried(added, scenarios, tasks)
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
    for result in comparison.results:
        with suppress(contenders.NotApplicableError):
            for lineup in _lineups(comparison, result):
                if seating.makes_calls(lineup.values()):
                    _play(comparison, result.arena, lineup, None)


def run(comparison: Comparison, folder: Path | None = None, progress: Progress | None = None) -> None:
    """Fill the results in place, so that a stop keeps what is finished. Trajectories go to `folder`."""
    for done, result in enumerate(comparison.results, 1):
        keep_in = folder if comparison.experiment.trajectories and result.against is None else None
        play_result(comparison, result, keep_in)
        if comparison.stopped is not None:
            return
        if progress:
            progress(done, f"{result.label} on {result.arena.name}")


def play_result(comparison: Comparison, result: ContenderResult, keep_in: Path | None = None) -> None:
    """What goes wrong is kept, as the result's status or as what stopped the comparison."""
    try:
        for lineup in _lineups(comparison, result):
            result.plays.append(_play(comparison, result.arena, lineup, keep_in))
    except contenders.NotApplicableError as error:
        result.status, result.problem = NOT_APPLICABLE, str(error)
    except (EvalEcoError, KeyboardInterrupt) as error:
        result.problem = str(error)
        if isinstance(error, KeyboardInterrupt) or calling.stops_the_job(error):
            comparison.stopped = error
        else:
            result.status = FAILED
    else:
        result.judge_plays()


def _lineups(comparison: Comparison, result: ContenderResult) -> list[dict[str, str]]:
    """One for each training seed. The result is told how many those are."""
    experiment, arena, objects = comparison.experiment, result.arena, comparison.objects
    by_label = {contender.label: contender for contender in experiment.policies}
    sides = [
        contenders.members(by_label[each], arena, objects, comparison.digests)
        for each in filter(None, result.key[1:])
    ]
    learned = [
        side
        for side in sides
        if len(side) > 1 or contenders.training_of(objects[side[0]], arena.seat) is not None
    ]
    result.training_seeds = min(map(len, learned), default=None)
    names, rivals = sides[0], sides[-1]
    result.trained_on_task = any(
        contenders.trained_on(objects[name], arena, arena.held_out) for name in names
    )
    if result.against is None and not experiment.population:
        return [arena.lineup(name) for name in names]
    return [arena.lineup(names[k % len(names)], rivals[k % len(rivals)]) for k in range(max(map(len, sides)))]


def _play(comparison: Comparison, arena: Arena, lineup: dict[str, str], keep_in: Path | None) -> Play:
    """A line-up that comes again is not played again."""
    for earlier in comparison.plays:
        if earlier.arena is arena and earlier.lineup == lineup:
            return earlier
    agent, seeds, objects = arena.seat.agent, comparison.seeds, comparison.objects
    policies = {seat: objects[name] for seat, name in lineup.items()}
    if keep_in is not None:
        policies[agent] = Recording(lineup[agent], policies[agent])
    measures = {name: np.empty(len(seeds)) for name in arena.measures}
    finished = Play(len(comparison.plays), arena, lineup, measures, np.ones(len(seeds), bool), {})
    recorded = []
    for start in range(0, len(seeds), WORLDS_AT_ONCE):
        rows = slice(start, start + WORLDS_AT_ONCE)
        with calling.scope(calling.scope_of(arena.name, lineup)):
            trace = Measuring(arena.task.rewards, arena.measures).play(arena.scenario, seeds[rows], policies)
        finished.valid[rows] = trace.valid
        for name, measure in arena.measures.items():
            measures[name][rows] = np.where(finished.valid[rows], arena.task.of_team(measure, trace), np.nan)
        for seat, by_seed in trace.usage.items():
            finished.usage.setdefault(seat, []).extend(by_seed)
        if keep_in is not None:
            recorded.append(policies[agent].arrays(trace.rewards[agent], trace.seeds))
    named = {name: comparison.digests.get(name, {}) for name in lineup.values() if name not in objects}
    require_unchanged(named | comparison.code)
    if keep_in is not None and finished.valid.all():
        finished.trajectories = f"{TRAJECTORY_FOLDER}/play_{finished.number}.npz"
        labels = {
            "task": arena.name,
            "agent": agent,
            "policy": lineup[agent],
            "reward": arena.task.reward_name,
        }
        save_trajectories(keep_in / finished.trajectories, recorded, env_version=trace.game.id, **labels)
    comparison.plays.append(finished)
    return finished
