"""For trainers that do not read `info["action_mask"]`: a warning, and the mask in the observation."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import VectorWrapper
from gymnasium.vector.utils import batch_space
from pettingzoo.utils import BaseParallelWrapper

from evaleco_env.engine.engine import Engine
from evaleco_env.engine.layout import Layout
from evaleco_env.errors import MaskedMoveWarning


def warn_of_masked_moves(engine: Engine, roles: Iterable[str]) -> bool:
    """Whether any of these roles has made one in the episodes being played.

    The text has no counts, so that Python shows it once for any number of environments.
    """
    for role in roles:
        counter = engine.game.logged.get(role, {}).get("masked_actions")
        if counter and getattr(engine.batch, counter).any():
            warnings.warn(
                f"The {role} made illegal moves, which did nothing; info['masked_actions'] counts them. "
                "A trainer must choose among info['action_mask']. If yours cannot, make the environment with "
                "continuous_actions=True, which plays the best legal move, or wrap it in "
                "evaleco_env.wrappers.MaskInObservation for one that reads masks there.",
                MaskedMoveWarning,
                stacklevel=2,
            )
            return True
    return False


class MaskBeside:
    """Turns a role's vectors into PettingZoo's usual dict of `observation` and `action_mask`."""

    def __init__(self, layout: Layout, role: str) -> None:
        vector = layout.observations[role]
        self._legal = vector.entries("legal")
        mask = spaces.Box(0, 1, (layout.action_sizes[role],), np.int8)
        self.space = spaces.Dict(observation=vector.space(), action_mask=mask)

    def __call__(self, vectors: np.ndarray) -> dict[str, np.ndarray]:
        return {"observation": vectors, "action_mask": vectors[..., self._legal].astype(np.int8)}


class ParallelWithMasks(BaseParallelWrapper):
    """A Box agent keeps its plain vector: PettingZoo's checkers would sample its action with any mask."""

    def __init__(self, env: Any, masks: dict[str, MaskBeside]) -> None:
        super().__init__(env)
        self._masks = masks
        self.observation_spaces = env.observation_spaces | {
            agent: each.space for agent, each in masks.items()
        }

    def observation_space(self, agent: str) -> spaces.Space:
        return self._masks[agent].space if agent in self._masks else self.env.observation_space(agent)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, ...]:
        return self._with_masks(*self.env.reset(seed=seed, options=options))

    def step(self, actions: Any) -> tuple[Any, ...]:
        return self._with_masks(*self.env.step(actions))

    def _with_masks(self, seen: dict[str, Any], *rest: Any) -> tuple[Any, ...]:
        return seen | {agent: mask(seen[agent]) for agent, mask in self._masks.items()}, *rest


class VectorWithMasks(VectorWrapper):
    """Gymnasium's own observation wrappers refuse the same-step autoreset."""

    def __init__(self, env: Any, mask: MaskBeside) -> None:
        super().__init__(env)
        self._mask, self.autoreset_mode = mask, env.autoreset_mode
        self.single_observation_space = mask.space
        self.observation_space = batch_space(mask.space, env.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, Any]:
        seen, infos = self.env.reset(seed=seed, options=options)
        return self._mask(seen), infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Any]:
        seen, rewards, terminated, truncated, infos = self.env.step(actions)
        for slot in np.flatnonzero(infos.get("_final_obs", ())):
            infos["final_obs"][slot] = self._mask(infos["final_obs"][slot])
        return self._mask(seen), rewards, terminated, truncated, infos
