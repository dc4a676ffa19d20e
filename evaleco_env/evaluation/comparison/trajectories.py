"""What a seat saw and did, as arrays for offline RL.

A file loads without pickle, and also names its `task`, `agent`, `policy`, `reward`, `env_version` and
`format_version`. A step's next observation is the following step's; the last step is terminal, and has none.
"""

from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env.engine.policy import Decisions, Observations, Policy, PolicyLike, Seats
from evaleco_env.engine.policy_names import make_policy
from evaleco_env.engine.terms import DISCRETE_ROLES

FORMAT_VERSION = 1


class Recording(Policy):
    """Plays one seat as a policy does, and keeps every step of the episodes that it last began."""

    def __init__(self, name: str, policy: PolicyLike) -> None:
        self.__name__, self._policy = name, make_policy(policy)
        self.waits = getattr(self._policy, "waits", False)
        self._steps: list[tuple[np.ndarray, Any, np.ndarray | None]] = []

    def reset(self, seats: Seats) -> np.ndarray | None:
        self._steps = []
        return self._policy.reset(seats)

    def act(self, observations: Observations, memory: Any) -> Any:
        seen = observations.vectors.copy()
        mask = observations.action_mask if observations.role in DISCRETE_ROLES else None
        answer = self._policy.act(observations, memory)
        self._steps.append(
            (seen, deepcopy(answer.actions if isinstance(answer, Decisions) else answer), mask)
        )
        return answer

    def arrays(self, rewards: np.ndarray, seeds: np.ndarray) -> dict[str, np.ndarray]:
        """Each is [episode, step, ...], but for the seeds."""
        seen, answers, masks = zip(*self._steps, strict=True)
        actions = np.stack(answers, axis=1)
        arrays = {"observations": np.stack(seen, axis=1), "rewards": rewards, "seeds": seeds}
        arrays["terminations"] = np.broadcast_to(np.arange(len(seen)) == len(seen) - 1, rewards.shape)
        if masks[0] is None:
            return arrays | {"actions": actions.clip(-1, 1).astype(np.float32)}
        return arrays | {"actions": actions.astype(np.int64), "action_masks": np.stack(masks, 1)}


def save_trajectories(path: Path, chunks: list[dict[str, np.ndarray]], **labels: str) -> None:
    stored: dict[str, Any] = {key: np.concatenate([chunk[key] for chunk in chunks]) for key in chunks[0]}
    path.parent.mkdir(exist_ok=True)
    np.savez_compressed(path, format_version=FORMAT_VERSION, **(stored | labels))  # type: ignore[arg-type]
