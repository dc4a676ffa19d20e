"""The native Gymnasium vector environment: one seat in many worlds of one engine."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from evaleco_env.config.conditions import DEFAULT_CONDITION
from evaleco_env.config.scenario import ConfigLike
from evaleco_env.envs.adapter import Adapter
from evaleco_env.envs.game import Game, Recipe, Seeds
from evaleco_env.envs.single_seat import require_seat, seat_recipe
from evaleco_env.errors import ConfigError, EpisodeError, require_name
from evaleco_env.seats import validation
from evaleco_env.seats.lineup import Policies
from evaleco_env.seats.rewards import RewardChoice

Infos = dict[str, Any]


class SeatVectorEnv(Adapter, VectorEnv):
    """`SeatEnv` many times over. Given a list of conditions, slot `i` plays number `i` modulo their count."""

    def __init__(
        self,
        num_envs: int = 1,
        seat: str = "provider_0",
        condition: str | Sequence[str] = DEFAULT_CONDITION,
        *,
        reward: RewardChoice | None = None,
        policies: Policies | None = None,
        config: ConfigLike = None,
        continuous_actions: bool = False,
        max_cycles: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: None = None,
        **settings: Any,
    ) -> None:
        if render_mode is not None:
            raise ConfigError("A vector environment does not render; replay a seed in a single environment.")
        if not isinstance(autoreset_mode, AutoresetMode):
            require_name("autoreset mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        recipe = seat_recipe(
            seat, condition, reward, policies, config, continuous_actions, settings, num_envs
        )
        self._build(recipe, max_cycles, AutoresetMode(autoreset_mode))

    def _build(self, recipe: Recipe, max_cycles: int | None, autoreset_mode: AutoresetMode) -> None:
        self._game = Game(recipe, max_cycles)
        (self._side,) = self._game.sides.values()
        layout = self._game.engine.layout
        self.num_envs = len(self._game.engine.worlds)
        self.metadata = {"autoreset_mode": autoreset_mode, "render_modes": []}
        self.single_observation_space = layout.observations[self._side.role].space()
        self.single_action_space = layout.action_space(self._side.role, recipe.continuous_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._ended = np.zeros(self.num_envs, bool)  # and not reset yet

    @classmethod
    def _of(cls, recipe: Recipe, max_cycles: int | None, autoreset_mode: AutoresetMode) -> Self:
        require_seat(recipe)
        env = object.__new__(cls)
        env._build(recipe, max_cycles, autoreset_mode)
        return env

    def _rebuilt(self, recipe: Recipe) -> Self:
        return self._of(recipe, self.max_cycles, self.metadata["autoreset_mode"])

    @property
    def episode_seeds(self) -> np.ndarray:
        return self._game.seeds

    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, Infos]:
        """One seed `s` gives slot `i` the seed `s + i`. `options["reset_mask"]` limits it to some slots."""
        mask = (options or {}).get("reset_mask")
        if mask is not None and np.shape(mask) != (self.num_envs,):
            raise ConfigError(f"reset_mask must have shape ({self.num_envs},), not {np.shape(mask)}.")
        worlds = None if mask is None or np.all(mask) else np.flatnonzero(mask)
        self._game.reset(seed, worlds)
        super().reset(seed=None if seed is None else int(self._game.seeds[0]))
        self._ended[slice(None) if worlds is None else worlds] = False
        return self._observe()

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Infos]:
        game, side, mode = self._game, self._side, self.metadata["autoreset_mode"]
        game.require_started()
        restarting = np.flatnonzero(self._ended)
        if len(restarting) and mode is AutoresetMode.DISABLED:
            raise EpisodeError(f"The episode in slot {restarting[0]} is over, and autoreset is disabled.")
        actions = validation.as_numbers(actions, (self.num_envs, *side.action_shape), side.agents[0])
        if len(restarting) < self.num_envs:
            game.step({side.role: actions[:, None]})
        if len(restarting):
            game.reset(worlds=restarting)
        rewards = game.rewards(side.role)[:, 0]
        rewards[restarting] = 0.0
        terminated, truncated = game.endings()
        self._ended = ended = terminated | truncated
        observations, infos = self._observe()

        if mode is AutoresetMode.SAME_STEP and ended.any():
            final_observations = np.full(self.num_envs, None, object)
            for slot in np.flatnonzero(ended):
                final_observations[slot] = observations[slot]
            final_infos = {
                key: ended.copy() if key.startswith("_") else value for key, value in infos.items()
            }
            observations, infos = self.reset(options={"reset_mask": ended.copy()})
            ended = terminated | truncated
            infos.update(
                final_obs=final_observations,
                _final_obs=ended,
                final_info=final_infos,
                _final_info=ended.copy(),
            )
        return observations, rewards, terminated, truncated, infos

    def action_masks(self) -> np.ndarray:
        """The legal moves of a regulator or an evaluator: [num_envs, moves] bool."""
        return self._game.action_masks(self._side.role)[:, 0].astype(bool)

    def state(self) -> np.ndarray:
        """The hidden truth, for central critics: [num_envs, entries]."""
        return self._game.state()

    def _observe(self) -> tuple[np.ndarray, Infos]:
        vectors = self._game.observe(self._side.role)
        infos = {}
        for key, values in self._game.infos(self._side.role, vectors).items():
            infos[key], infos[f"_{key}"] = values[:, 0], np.ones(self.num_envs, bool)
        return vectors[:, 0], infos
