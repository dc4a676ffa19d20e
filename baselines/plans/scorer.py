"""Scoring many plans for one seat at once, on shared seeds."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from evaleco_env.engine import DISCRETE_ROLES, FIRST_DERIVED_SEED, LARGEST_SEED
from evaleco_env.envs import WORLDS_AT_ONCE, Simulation, focus_by_skill
from evaleco_env.evaluation import Objective
from evaleco_env.games.common import has_declarations

from .schedule import Schedule, phase_at, when_legal
from .stances import declare

Progress = Callable[[int], None]
"""Is told how many more episodes have been played."""


class PlanScorer:
    """A plan is an array of one seat's actions, one for each phase.

    Its focus is by skill where the game has that. In place of a declaration it holds an exaggeration, which
    stays as true when the portfolio changes.
    """

    def __init__(self, objective: Objective, seed: int = 0, progress: Progress | None = None) -> None:
        self.objective, self.seat, self._progress = objective, objective.seat, progress
        self.random = np.random.default_rng(seed)  # the one source of a search's luck
        self._simulation = Simulation(objective.spec)
        self.layout = layout = self._simulation.engine.layout
        self._by_skill = self.seat.role == "provider" and focus_by_skill.is_offered(layout.game)
        self.size = focus_by_skill.SIZE if self._by_skill else layout.action_sizes[self.seat.role]
        self.steps = objective.spec.scenarios[0].config.rounds - 1

    @cached_property
    def opening(self) -> dict[str, np.ndarray]:
        """The seat's first observation, which tells which of its levers count."""
        self._simulation.reset(0)
        return self.layout.observations[self.seat.role].unpack(self._simulation.observe(self.seat.role)[0, 0])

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
        actions = self._actions(plan).copy()
        if "may_fund" in self.opening:  # the game would drop these weights
            actions[:, np.flatnonzero(self.opening["may_fund"] == 0)] = -1
        return Schedule.of_actions(self.seat, actions)

    def _actions(self, plans: np.ndarray) -> np.ndarray:
        if self.seat.role == "provider" and has_declarations(self.layout):
            plans = plans.copy()
            declare(plans, self.seat.safety_floor)
        return focus_by_skill.in_full(plans, [self.seat]) if self._by_skill else plans

    def _episodes(self, plans: np.ndarray, seeds: list[int]) -> np.ndarray:
        if self._simulation.spec.num_worlds != len(seeds):
            self._simulation = Simulation(replace(self.objective.spec, num_worlds=len(seeds)))
        simulation, role, total = self._simulation, self.seat.role, np.zeros(len(seeds))
        simulation.reset(seeds)
        for step in range(self.steps):
            actions = plans[:, phase_at(1 - step / self.steps, plans.shape[1])]
            if role in DISCRETE_ROLES:
                actions = when_legal(actions, simulation.action_masks(role)[:, 0])
            simulation.step({role: actions[:, None]})
            total += simulation.rewards(role)[:, 0]
        if self._progress:
            self._progress(len(seeds))
        return total / self.steps
