"""What a training or a search maximises: a seat's mean reward in some worlds, against frozen opponents."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.scenario import ConfigLike
from evaleco_env.engine.lineup import Policies, require_seated
from evaleco_env.engine.policy import PolicyLike
from evaleco_env.engine.seat import require_agent, seats_of, select_agents
from evaleco_env.engine.task import Task, get_task
from evaleco_env.envs.rollouts import play
from evaleco_env.envs.spec import spec_of
from evaleco_env.errors import ConfigError, require_name

ALL_PROVIDERS = "provider"
"""In place of a seat."""


class Objective:
    """`others` are an environment's `game`, `mechanisms` and `reward`. Names may import code."""

    def __init__(
        self,
        seat: str | None = None,
        conditions: str | Sequence[str] = DEFAULT_CONDITION,
        *,
        opponents: Policies | None = None,
        world: ConfigLike = None,
        settings: Mapping[str, Any] = {},
        task: Task | str | None = None,
        **others: Any,
    ) -> None:
        spec = spec_of(
            conditions,
            seat,
            usual_agents="provider_0",
            policies=opponents,
            config=world,
            settings=settings,
            task=task,
            **others,
        )
        rosters = [seats_of(scenario.config) for scenario in spec.scenarios]
        for seats in rosters:
            if spec.agents != ALL_PROVIDERS:
                require_agent(spec.agents, seats, also=[ALL_PROVIDERS])
            elif select_agents(spec.agents, seats) != select_agents(spec.agents, rosters[0]):
                raise ConfigError("In self-play, every condition of a mix needs the same providers.")
        self.name, self.agents = str(spec.agents), select_agents(spec.agents, rosters[0])
        self.seat, self.game = rosters[0][self.agents[0]], spec.scenarios[0].game  # the first, if it has many
        self.task = get_task(task, game=self.game, allow_import=True) if task else None
        self.role, self.opponents = self.seat.role, dict(spec.policies or {})

        named = self.game.rewards[self.role]
        by_role = dict(spec.reward) if isinstance(spec.reward, Mapping) else {self.role: spec.reward}
        self.reward: Any = next(iter(named)) if (own := by_role.pop(self.role, None)) is None else own
        for role in by_role:
            raise ConfigError(f"This is for a {self.role}, so a reward for {role!r} would have no effect.")
        if callable(self.reward):
            self.reward_name = getattr(self.reward, "__name__", type(self.reward).__name__)
        else:
            require_name(f"{self.role} reward", self.reward, named)
            self.reward_name = self.reward
        self.spec = replace(spec, reward={self.role: self.reward}, reward_role=self.role)

    def plus(self, condition: str) -> Self:
        changed = copy(self)
        changed.spec = self.spec.plus(condition)
        return changed

    @property
    def condition(self) -> str:
        return ", ".join(scenario.condition for scenario in self.spec.scenarios)

    @property
    def yardsticks(self) -> list[str]:
        """The policies that a result is shown beside. The first is the one to beat."""
        return [*{"blind"} & self.game.policies.keys(), "heuristic", "random"]

    def require_effect(self, prompts: bool = False) -> None:
        """Raise if a setting or an opponent would count in none of the worlds."""
        require_seated(self.opponents, (scenario.config for scenario in self.spec.scenarios))
        require_effective(self.spec.scenarios, prompts=prompts or bool(self.opponents))

    def mean_rewards(self, policy: PolicyLike, seeds: Iterable[int]) -> np.ndarray:
        """The mean reward per step on each seed, averaged over the conditions.

        A policy for all providers is not scored against itself, where shares would sum to 1 whatever it
        did. It takes each seat in turn, with the heuristic in the other providers'.
        """
        seeds = list(seeds)
        played = [
            play(scenario, seeds, {**self.opponents, agent: policy}, self.spec.reward, ()).rewards[agent]
            for scenario in self.spec.scenarios
            for agent in self.agents
        ]
        return np.mean([rewards.mean(axis=1) for rewards in played], axis=0)
