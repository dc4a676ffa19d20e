"""Scoring many plans for one seat at once, on shared seeds."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from evaleco_env import ConfigError
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.lineup import Policies
from evaleco_env.engine.rewards import RewardChoice
from evaleco_env.engine.seat import require_agent, seats_of
from evaleco_env.engine.seeds import FIRST_DERIVED_SEED, LARGEST_SEED
from evaleco_env.engine.terms import DISCRETE_ROLES
from evaleco_env.envs.rollouts import WORLDS_AT_ONCE
from evaleco_env.envs.simulation import Simulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.games.common.actions import has_declarations

from .schedule import Schedule, phase_at, when_legal
from .stances import declare

Progress = Callable[[int], None]
"""Is told how many more episodes have been played."""


def require_own_reward(reward: RewardChoice | None, role: str) -> None:
    if isinstance(reward, Mapping) and (others := [key for key in reward if key != role]):
        raise ConfigError(f"The search is for a {role}, so a reward for {others[0]!r} would have no effect.")


class Arena:
    """One seat of one scenario. A plan is an array of that seat's actions, one for each phase.

    In place of a declaration a plan holds an exaggeration, which stays as true when the portfolio changes.
    """

    def __init__(
        self,
        agent: str,
        scenario: Scenario,
        seed: int = 0,
        *,
        policies: Policies | None = None,
        reward: RewardChoice | None = None,
        progress: Progress | None = None,
    ) -> None:
        seats = seats_of(scenario.config)
        require_agent(agent, seats)
        self.seat, self.scenario = seats[agent], scenario
        require_own_reward(reward, self.seat.role)
        self.random = np.random.default_rng(seed)  # the one source of a search's luck
        self._policies, self._reward, self._progress = policies, reward, progress
        self._simulation: Simulation | None = None

    def play(self, plans: np.ndarray, seeds: Sequence[int]) -> np.ndarray:
        """The mean reward per step of every plan on every seed: [plans, seeds]."""
        plans = self._actions(plans)
        plan_of, seed_of = np.divmod(np.arange(len(plans) * len(seeds)), len(seeds))
        batches = (slice(start, start + WORLDS_AT_ONCE) for start in range(0, len(plan_of), WORLDS_AT_ONCE))
        means = [self._episodes(plans[plan_of[rows]], [seeds[s] for s in seed_of[rows]]) for rows in batches]
        return np.concatenate(means).reshape(len(plans), len(seeds))

    def score(self, plans: np.ndarray, seeds: int) -> np.ndarray:
        """[plans]: their means over this many fresh search seeds, the same for all."""
        fresh = self.random.integers(FIRST_DERIVED_SEED, LARGEST_SEED, seeds, endpoint=True)
        return self.play(plans, fresh.tolist()).mean(axis=1)

    def schedule(self, plan: np.ndarray) -> Schedule:
        return Schedule.of_actions(self.seat, self._actions(plan))

    def _actions(self, plans: np.ndarray) -> np.ndarray:
        if self.seat.role == "provider" and has_declarations(self.seat.layout):
            plans = plans.copy()
            declare(plans, self.seat.safety_floor)
        return plans

    def _episodes(self, plans: np.ndarray, seeds: list[int]) -> np.ndarray:
        role, steps = self.seat.role, self.scenario.config.rounds - 1
        if self._simulation is None or self._simulation.spec.num_worlds != len(seeds):
            self._simulation = Simulation(
                SimulationSpec(
                    (self.scenario,), self.seat.agent, self._policies, self._reward, role, False, len(seeds)
                )
            )
        game, total = self._simulation, np.zeros(len(seeds))
        game.reset(seeds)
        for step in range(steps):
            actions = plans[:, phase_at(1 - step / steps, plans.shape[1])]
            if role in DISCRETE_ROLES:
                actions = when_legal(actions, game.action_masks(role)[:, 0])
            game.step({role: actions[:, None]})
            total += game.rewards(role)[:, 0]
        if self._progress:
            self._progress(len(seeds))
        return total / steps
