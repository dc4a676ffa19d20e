"""An experiment's tasks, checked: who sits where in each, and what is measured."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.layout import layout_for
from evaleco_env.engine.lineup import assign_policies
from evaleco_env.engine.mechanisms import load_mechanisms
from evaleco_env.engine.registry import get_game
from evaleco_env.engine.rewards import load_rewards
from evaleco_env.engine.seat import Seat, require_agent, seats_of
from evaleco_env.engine.task import Task, get_task
from evaleco_env.errors import ConfigError, require_name
from evaleco_env.evaluation.comparison.experiment import Experiment, Objects
from evaleco_env.evaluation.measuring import Measures, seat_measures, usual_measures
from evaleco_env.games.suite import SUITE
from evaleco_env.runs.llm import seating

EVERY_TASK = "all"
MARKET = ("market_satisfaction", "gap", "benchmark_gap", "incidents", "hhi", "gini")


@dataclass(frozen=True, eq=False)
class Arena:
    task: Task
    scenario: Scenario
    seat: Seat
    rivals: tuple[str, ...]  # the role's agents that are not the contender's
    others: Mapping[str, str]  # the task's policy for every agent but the contender's
    measures: Measures

    @property
    def name(self) -> str:
        return self.task.name

    @property
    def description(self) -> str:
        if self.task.bar is None:
            return self.task.description or "An ad hoc task, with no pass criterion."
        return f"{self.task.description} To pass: {self.task.criterion.description}".strip()

    @cached_property
    def held_out(self) -> list[Task]:
        """The held-out tasks that this is, or is a variation of."""
        tasks = self.scenario.game.tasks.values()
        return [task for task in tasks if gives_away(task, self.scenario.config, self.others.values())]

    def lineup(self, policy: str, rival: str | None = None) -> dict[str, str]:
        """Every agent's policy. A `rival` takes all the role's other seats."""
        own = dict.fromkeys(self.task.seats, policy)
        return {**self.others, **own, **(dict.fromkeys(self.rivals, rival) if rival else {})}


def gives_away(task: Task, config: Any, players: Iterable[Any]) -> bool:
    """Whether a game has what a held-out task holds out: a policy that no training may seat, or its world."""
    if not task.held_out:
        return False
    seated = {each for each in players if isinstance(each, str)}
    if SUITE.held_out_policies & seated & {*task.others.values()}:
        return True
    return bool(task.settings or task.config or task.condition != DEFAULT_CONDITION) and task.is_part_of(
        config
    )


def arenas_of(
    experiment: Experiment, allow_import: bool, objects: Objects | None = None, added: Measures | None = None
) -> list[Arena]:
    objects = Objects() if objects is None else objects
    mechanisms = load_mechanisms([objects[name] for name in experiment.mechanisms], allow_import=allow_import)
    reward = experiment.reward and load_rewards(objects[experiment.reward], allow_import=allow_import)
    arenas: dict[str, Arena] = {}
    for task in _tasks(experiment, allow_import, objects):
        arena = _arena(task.varied(mechanisms, reward), experiment.population, objects, added or {})
        if arenas.setdefault(arena.name, arena).task != arena.task:
            raise ConfigError(f"Two tasks are called {arena.name!r}. Give one of them another name.")
        get_task(task, game=next(iter(arenas.values())).scenario.game)
    for switch in ("population", "cross_play"):
        if getattr(experiment, switch) and not any(arena.rivals for arena in arenas.values()):
            raise ConfigError(f"{switch} would have no effect: no task's role has a second seat.")
    return list(arenas.values())


def _tasks(experiment: Experiment, allow_import: bool, objects: Objects) -> Iterator[Task]:
    game = get_game(experiment.game, allow_import=allow_import) if experiment.game else None
    for name in experiment.tasks:
        if name != EVERY_TASK:
            yield get_task(objects[name], game=game, allow_import=allow_import)
            continue
        every = get_game(game).tasks.values()
        if not every:
            raise ConfigError(f"{get_game(game).id} has no tasks of its own. Name a condition or a task.")
        # A task that names its rivals is another task once the contender has taken their seats.
        yield from (task for task in every if not (experiment.population and task.role in task.others))
    for stated in experiment.ad_hoc_tasks:
        yield stated.load(game, allow_import)


def _arena(task: Task, population: bool, objects: Objects, added: Measures) -> Arena:
    scenario = task.scenario()
    layout = layout_for([scenario.config], scenario.mechanisms)
    seats = seats_of(scenario.config, layout)
    for seat in task.seats:
        require_agent(seat, seats)
    if isinstance(reward := task.rewards.get(task.role), str):
        require_name(f"{task.role} reward", reward, scenario.game.rewards[task.role])
    agents = [agent for agent in seats if agent not in task.seats]
    rivals = tuple(agent for agent in agents if seats[agent].role == task.role)
    assigned = assign_policies(task.others, agents, seats)
    others = {agent: seating.pinned(objects.name(policy)) for agent, policy in assigned.items()}
    left = [agent for agent in agents if not (population and agent in rivals)]
    used = {agent if agent in task.others else seats[agent].role for agent in left}
    if idle := [key for key in task.others if key not in used]:
        raise ConfigError(
            f"In the task {task.name!r}, the policy for {idle[0]!r} would never be used: "
            f"its world has no such seat that the contenders leave free{' under population' * population}."
        )
    own = seat_measures(task)
    judged = {"judged": own.pop("judged")}
    fitting = {name: each for name, each in added.items() if each.fits(layout.quantities)}
    measures = own | usual_measures(MARKET, layout.quantities) | judged | fitting
    return Arena(task, scenario, seats[task.seat], rivals, others, measures)
