"""Rewards: a named one or a function of the batch, for each role."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evaleco_env.engine.imports import import_named, is_import_path
from evaleco_env.engine.quantities import Batch
from evaleco_env.engine.terms import ROLES
from evaleco_env.errors import ConfigError, require_name

if TYPE_CHECKING:
    from evaleco_env.engine.layout import Layout

RewardFunction = Callable[[Batch], np.ndarray]
"""Gives [W, seats of the role], absent seats included, or [W] for a reward that they all share."""
RewardChoice = str | RewardFunction | Mapping[str, str | RewardFunction]


class Reward(NamedTuple):
    function: RewardFunction
    description: str


@dataclass(frozen=True)
class UsersReward:
    """A user's reward function, with its answer checked."""

    function: RewardFunction
    role: str
    seats: int

    def __call__(self, batch: Batch) -> np.ndarray:
        rewards, worlds = np.asarray(self.function(batch)), len(batch.round)
        if rewards.dtype.kind not in "fiub" or rewards.shape not in ((worlds,), (worlds, self.seats)):
            raise ConfigError(
                f"The {self.role} reward function must return numbers of shape ({worlds}, {self.seats}) "
                f"or ({worlds},), not {rewards.dtype} of shape {rewards.shape}."
            )
        if not np.isfinite(rewards).all():
            raise ConfigError(f"The {self.role} reward function returned NaN or infinity.")
        return rewards.astype(np.float64)


def load_rewards(choice: RewardChoice | None, *, allow_import: bool) -> RewardChoice | None:
    """With the function in place of each `module:attribute`."""
    if isinstance(choice, Mapping):
        return {role: load_rewards(each, allow_import=allow_import) for role, each in choice.items()}  # type: ignore[misc]
    if isinstance(choice, str) and is_import_path(choice):
        return import_named(choice, "reward function", allow_import, Callable)
    return choice


def reward_functions(
    choice: RewardChoice | None, layout: "Layout", for_role: str = "provider"
) -> dict[str, RewardFunction]:
    """Each role's reward. A choice that is not keyed by role is that of `for_role`."""
    choice = load_rewards(choice, allow_import=False)
    chosen = choice if isinstance(choice, Mapping) else {for_role: choice}
    for role in chosen:
        require_name("role", role, ROLES)
    functions: dict[str, RewardFunction] = {}
    for role, named in layout.game.rewards.items():
        reward = chosen.get(role)
        if callable(reward):
            functions[role] = UsersReward(reward, role, layout.seat_counts[role])
        else:
            name = next(iter(named)) if reward is None else reward
            require_name(f"{role} reward", name, named)
            functions[role] = named[name].function
    return functions
