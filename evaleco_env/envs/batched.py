"""The batched multi-agent API: many worlds, and one array for each role."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from evaleco_env.envs.adapter import Adapter
from evaleco_env.envs.game import Game, Recipe, Seeds
from evaleco_env.errors import ActionError, unknown_name
from evaleco_env.seats import validation

ByRole = dict[str, Any]


class BatchedEnv(Adapter):
    """Arrays are [worlds, agents of the role, ...], in the order of `agents[role]`.

    A world that ends starts its next episode in the same step. Make one with `ecosystem_v0.batched_env`.
    """

    def __init__(self, recipe: Recipe, max_cycles: int | None) -> None:
        self._game = game = Game(recipe, max_cycles)
        layout = game.engine.layout
        self.num_worlds = len(game.engine.worlds)
        self.agents = {role: list(side.agents) for role, side in game.sides.items()}
        # The spaces are those of one agent in one world.
        self.observation_spaces = {role: layout.observations[role].space() for role in game.sides}
        self.action_spaces = {
            role: layout.action_space(role, recipe.continuous_actions) for role in game.sides
        }
        self.state_space = layout.state.space()
        self.present = {
            role: side.blank_absent(np.ones(side.shape, bool)) for role, side in game.sides.items()
        }
        """False where a mix of conditions leaves an agent out; its observations and rewards are then 0."""

    def _rebuilt(self, recipe: Recipe) -> Self:
        return type(self)(recipe, self.max_cycles)

    @property
    def episode_seeds(self) -> np.ndarray:
        return self._game.seeds

    def reset(self, seed: Seeds = None, options: Mapping[str, Any] | None = None) -> tuple[ByRole, ByRole]:
        """Observations and infos. One seed `s` gives world `w` the seed `s + w`."""
        self._reset(seed, options)
        return self._observe()

    def step(self, actions: Mapping[str, Any]) -> tuple[ByRole, ByRole, np.ndarray, np.ndarray, ByRole]:
        """Observations, rewards, `terminated` [worlds], `truncated` [worlds] and infos.

        When any world ends, the infos also hold `final_obs`, `final_info` and `final_state`: what all the
        worlds showed before those that ended were reset.
        """
        game = self._game
        game.require_started()
        checked, restart = self._checked(actions), game.prepare_autoreset()
        game.step(checked)
        rewards = {role: game.rewards(role) for role in game.sides}
        terminated, truncated = game.endings()
        observations, infos = self._observe()
        if restart:
            final = {"final_obs": observations, "final_info": infos, "final_state": game.state()}
            restart()
            observations, infos = self._observe()
            infos.update(final)
        return observations, rewards, terminated, truncated, infos

    def state(self) -> np.ndarray:
        """The hidden truth, for central critics: [worlds, entries]."""
        return self._game.state()

    def _checked(self, actions: Mapping[str, Any]) -> dict[str, np.ndarray]:
        sides = self._game.sides
        if not isinstance(actions, Mapping):
            raise ActionError(f"step() takes a dict of actions by role, not {type(actions).__name__}.")
        for role in actions:
            if role not in sides:
                raise ActionError(unknown_name("role", role, sides))
        if missing := [role for role in sides if role not in actions]:
            raise ActionError(f"No actions for {', '.join(missing)}; every role acts on every step.")
        return {
            role: validation.as_numbers(actions[role], side.shape + side.action_shape, f"the role {role!r}")
            for role, side in sides.items()
        }

    def _observe(self) -> tuple[ByRole, ByRole]:
        observations = {role: self._game.observe(role) for role in self._game.sides}
        return observations, {role: self._game.infos(role, vectors) for role, vectors in observations.items()}
