"""Registered and ad hoc tasks in one checked form, and who sits where in them."""

from collections.abc import Mapping
from dataclasses import dataclass

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.lineup import assign_policies
from evaleco_env.engine.policy_names import make_policy
from evaleco_env.engine.seat import Seat, require_agent, seats_of
from evaleco_env.engine.task import Task, get_task
from evaleco_env.errors import ConfigError, require_name
from evaleco_env.evaluation.comparison.experiment import AdHocTask, Experiment
from evaleco_env.games.v0.rewards import REWARDS
from evaleco_env.games.v0.tasks import TASKS
from evaleco_env.runs.llm import seating

EVERY_TASK = "all"


@dataclass(frozen=True, eq=False)
class Arena:
    name: str
    description: str
    scenario: Scenario
    seat: Seat
    rivals: tuple[str, ...]  # the role's other agents
    others: Mapping[str, str]  # the task's policy for every agent but the seat's
    reward: str
    criterion: Task | None

    @property
    def judged(self) -> str:
        """In words, what its results are ranked by."""
        return self.criterion.judged if self.criterion else f"mean {self.reward}"

    @property
    def held_out(self) -> list[Task]:
        """The held-out tasks whose world this is, or is a variation of."""
        return [task for task in TASKS.values() if task.held_out and task.is_part_of(self.scenario.config)]

    def lineup(self, policy: str, rival: str | None = None) -> dict[str, str]:
        """Every agent's policy. A `rival` takes all the role's other seats."""
        return {
            **self.others,
            self.seat.agent: policy,
            **dict.fromkeys(self.rivals if rival else (), rival or ""),
        }


def arenas_of(experiment: Experiment, allow_import: bool) -> list[Arena]:
    # A task that names its rivals is another task once the contender has taken their seats.
    every = [name for name, task in TASKS.items() if not (experiment.population and task.role in task.others)]
    names = [name for given in experiment.tasks for name in (every if given == EVERY_TASK else [given])]
    arenas = [_registered(name, experiment.population) for name in dict.fromkeys(names)]
    for task in experiment.ad_hoc_tasks:
        if any(arena.name == task.title for arena in arenas):
            raise ConfigError(f"Two tasks are called {task.title!r}. Give the ad hoc one another name.")
        for policy in task.others.values():
            make_policy(policy, allow_import=allow_import)
        scenario = Scenario.of(task.condition, task.config, **task.settings)
        arenas.append(
            _arena(task, scenario, experiment.population, "An ad hoc task, with no pass criterion.")
        )
    for switch in ("population", "cross_play"):
        if getattr(experiment, switch) and not any(arena.rivals for arena in arenas):
            raise ConfigError(f"{switch} would have no effect: no task's role has a second seat.")
    return arenas


def _registered(name: str, population: bool) -> Arena:
    task = get_task(name)
    stated = AdHocTask(name=task.name, seat=task.seat, reward=task.reward, others=dict(task.others))
    description = f"{task.description} To pass: {task.criterion.description}"
    return _arena(stated, task.scenario(), population, description, task)


def _arena(
    task: AdHocTask,
    scenario: Scenario,
    population: bool,
    description: str,
    criterion: Task | None = None,
) -> Arena:
    seats = seats_of(scenario.config)
    require_agent(task.seat, seats)
    if task.seat in task.others:
        raise ConfigError(f"{task.seat!r} is the contenders' seat, so it cannot be among the others.")
    seat, agents = seats[task.seat], [agent for agent in seats if agent != task.seat]
    reward = task.reward or next(iter(REWARDS[seat.role]))
    require_name(f"{seat.role} reward", reward, REWARDS[seat.role])
    rivals = tuple(agent for agent in agents if seats[agent].role == seat.role)
    others = {
        agent: seating.pinned(str(name))
        for agent, name in assign_policies(task.others, agents, seats).items()
    }
    left = [agent for agent in agents if not (population and agent in rivals)]
    used = {agent if agent in task.others else seats[agent].role for agent in left}
    if idle := [key for key in task.others if key not in used]:
        raise ConfigError(
            f"In the task {task.title!r}, the policy for {idle[0]!r} would never be used: "
            f"its world has no such seat that the contenders leave free{' under population' * population}."
        )
    return Arena(task.title, description, scenario, seat, rivals, others, reward, criterion)
