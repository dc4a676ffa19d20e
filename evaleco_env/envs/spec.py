"""What an environment is made from, and how a user's arguments become that."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.scenario import ConfigLike, Scenario
from evaleco_env.engine.copies import QuickCopy
from evaleco_env.engine.lineup import Policies
from evaleco_env.engine.mechanisms import MechanismsLike, load_mechanisms
from evaleco_env.engine.policy_names import DEFAULT_POLICY
from evaleco_env.engine.registry import GameLike, get_game
from evaleco_env.engine.rewards import RewardChoice, load_rewards
from evaleco_env.engine.task import Task, get_task
from evaleco_env.engine.terms import ROLES
from evaleco_env.errors import ConfigError


@dataclass(frozen=True)
class SimulationSpec(QuickCopy):
    """Everything needed to build a simulation again, as a condition wrapper does."""

    _shared = frozenset({"agents"})

    scenarios: tuple[Scenario, ...]
    agents: str | tuple[str, ...] = ROLES  # the caller's seats, by agent or role
    policies: Policies | None = None
    reward: RewardChoice | None = None
    reward_role: str = "provider"  # whose it is, unless keyed by role or the caller plays only another
    continuous_actions: bool = False
    num_worlds: int = 1
    focus_by_skill: bool = False  # in the actions of the caller's providers

    def plus(self, condition: str) -> "SimulationSpec":
        return replace(self, scenarios=tuple(scenario.plus(condition) for scenario in self.scenarios))


def spec_of(
    condition: str | Sequence[str],
    agents: str | Iterable[str] | None,
    *,
    usual_agents: str | tuple[str, ...],
    game: GameLike = None,
    task: Task | str | None = None,
    mechanisms: MechanismsLike = (),
    reward: RewardChoice | None = None,
    policies: Any = None,
    config: ConfigLike = None,
    continuous_actions: bool = False,
    num_worlds: int = 1,
    settings: Mapping[str, Any],
) -> SimulationSpec:
    """From a program's own arguments, whose names may therefore import code.

    A task gives the seat, the world, the other seats' policies and the reward. Conditions, settings,
    mechanisms and policies add to its own, and a reward replaces its own.
    """
    for slip, keyword in (("mechanism", "mechanisms"), ("rewards", "reward"), ("policy", "policies")):
        if slip in settings:
            raise ConfigError(f"Unknown keyword {slip!r}. Did you mean {keyword!r}?")
    game = None if game is None else get_game(game, allow_import=True)
    conditions: Sequence[Any] = (
        condition if isinstance(condition, list | tuple) and condition else [condition]
    )
    if isinstance(conditions[0], Task):
        raise ConfigError(f"{conditions[0].name!r} is a task, not a condition. Pass it as task=.")
    loaded, role = load_mechanisms(mechanisms, allow_import=True), "provider"
    if isinstance(agents, Iterable) and not isinstance(agents, str):
        agents = tuple(agents)  # an iterator would be spent by the time a wrapper needs it
    if task is None:
        scenarios = [
            Scenario.of(each, config, game=game, mechanisms=loaded, **settings) for each in conditions
        ]
    else:
        task = get_task(task, game=game, allow_import=True)
        own, role = task.scenario(), task.role
        if config is not None:
            raise ConfigError(
                f"The task {task.name!r} has its own world. Give settings as keywords, not config."
            )
        own = replace(
            own,
            settings={**own.settings, **settings},
            mechanisms=load_mechanisms((*own.mechanisms, *loaded), allow_import=False),
        )
        scenarios = [own if each == DEFAULT_CONDITION else own.plus(each) for each in conditions]
        if task.teammates and isinstance(usual_agents, str) and agents is None:
            raise ConfigError(
                f"The task {task.name!r} is for several seats. Use parallel_env, or parallel_text_env."
            )
        usual_agents = (task.seats if task.teammates else task.seat) if usual_agents else ()
        played = _as_tuple(usual_agents if agents is None else agents)
        if played and not {*task.seats, role} & {*played}:
            raise ConfigError(
                f"The task {task.name!r} is for {task.seat}, not for {', '.join(map(str, played))}."
            )
        if policies is not None and not isinstance(policies, Mapping):
            policies = dict.fromkeys(task.seats, policies)
        own_seat = {seat: DEFAULT_POLICY for seat in task.seats if not played or task.teammates}
        policies = _beside({**task.others, **own_seat}, policies or {}, played)
        if task.reward is not None and (reward is None or isinstance(reward, Mapping)):
            reward = {role: task.reward, **(reward or {})}
    return SimulationSpec(
        tuple(scenarios),
        usual_agents if agents is None else agents,
        policies,
        load_rewards(reward, allow_import=True),
        role,
        continuous_actions,
        num_worlds,
    )


def _as_tuple(agents: Any) -> tuple[Any, ...]:
    return agents if isinstance(agents, tuple) else (agents,)


def _beside(others: Policies, given: Policies, played: tuple[str, ...]) -> Policies:
    """A task's policies, but for the seats that the caller plays or gives another."""
    taken = {*played, *given}
    return {key: each for key, each in others.items() if not {key, key.partition("_")[0]} & taken} | dict(
        given
    )
