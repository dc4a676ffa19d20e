"""What to train, and how."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

from pydantic_core import to_jsonable_python

from evaleco_env import ConfigError
from evaleco_env.engine import DISCRETE_ROLES, policy_label, seats_of
from evaleco_env.envs import Simulation, SimulationSpec, focus_by_skill
from evaleco_env.errors import MissingExtraError, require_name
from evaleco_env.evaluation import Objective
from evaleco_env.storage import Digests, digests_of

from .hyperparameters import MINIBATCHES, ONLY_FOR, PPO_DEFAULTS, Hyperparameters

SEATS_AT_ONCE = {"ppo": 128, "sac": 16}
SAC_RANDOM_STEPS, SAC_BATCH_SIZE, PPO_MINIBATCHES = 2_000, 256, 6
LARGEST_TRAINING_BYTES = 8 * 2**30

Progress = Callable[[int, float], None]
"""Is told the steps done so far, and the latest validation reward per step."""


def require_extra() -> None:
    if not all(map(find_spec, ("torch", "stable_baselines3", "sb3_contrib", "tensorboard"))):
        raise MissingExtraError.of("train", "Training")


class Training(Objective):
    """An objective, and the hyperparameters with which a network learns it."""

    def __init__(self, *, hyperparameters: Mapping[str, Any] = {}, **objective: Any) -> None:
        super().__init__(**objective)
        if self.task and self.task.held_out:
            raise ConfigError(f"The task {self.task.name!r} is held out from training; it tests transfer.")
        self._stated = set(hyperparameters)
        is_ppo = Hyperparameters(**hyperparameters).algorithm == "ppo"
        found = (PPO_DEFAULTS.get((self.game.id, kind or "")) for kind in (self.seat.funder_type, self.role))
        defaults = next(filter(None, found), {}) if is_ppo else {}
        self.hyperparameters = tuning = Hyperparameters(**{**defaults, **hyperparameters})
        self.worlds = tuning.worlds or max(
            SEATS_AT_ONCE[tuning.algorithm] // len(self.agents), len(self.spec.scenarios)
        )
        self.rollout = self.worlds * len(self.agents) * tuning.rollout_steps  # steps between PPO's updates
        usual = max(self.rollout // MINIBATCHES.get(self.game.id, PPO_MINIBATCHES), 2)
        self.batch_size = tuning.batch_size or (usual if is_ppo else SAC_BATCH_SIZE)
        by_skill = tuning.focus_by_skill and "focus_by_skill" not in self._unused()
        self.spec = replace(self.spec, num_worlds=self.worlds, focus_by_skill=by_skill)

    def _unused(self) -> dict[str, str]:
        """The hyperparameters that do not count, each with the reason."""
        tuning = self.hyperparameters
        unused = {"log_std": f"a {self.role} picks among moves"} if self.role in DISCRETE_ROLES else {}
        if not tuning.network:
            unused["activation"] = "the network has no hidden layer"
        if self.role != "provider" or not focus_by_skill.is_offered(self.game):
            unused["focus_by_skill"] = f"a {self.role} of {self.game.id} cannot focus by skill"
        for owner, names in ONLY_FOR.items():
            if owner != tuning.algorithm:
                reason = f"it is {owner.upper()}'s, and the algorithm is {tuning.algorithm.upper()}"
                unused |= dict.fromkeys(names, reason)
        return unused

    def require_playable(self, is_new: bool = True) -> None:
        """Call it before torch is imported, which takes seconds. What an earlier release began may go on."""
        tuning = self.hyperparameters
        if tuning.algorithm == "sac" and self.role in DISCRETE_ROLES:
            raise ConfigError(f"SAC needs a Box action; train the {self.role} with PPO, which is masked.")
        for name, reason in self._unused().items():
            if name in self._stated:
                raise ConfigError(f"{name} would have no effect: {reason}.")
        if is_new:
            self.require_effect(prompts=tuning.paired_with is not None)
        for spec in filter(None, (self.twin, self.spec)):  # every frozen policy must load, and fit its seat
            (trial := Simulation(replace(spec, num_worlds=len(spec.scenarios)))).reset(0)
        layout = trial.engine.layout
        fields = layout.observations[self.role].slices
        for name in tuning.ignore:
            require_name("observation field", name, fields)
        if not (seen := sum(math.prod(fields[name].shape) for name in fields.keys() - set(tuning.ignore))):
            raise ConfigError("ignore leaves the network nothing to see.")
        self._require_room(tuning.frames * seen, layout.action_sizes[self.role])
        # The learning rate has reached 0 by PPO's last rollout, and SAC opens with random actions.
        if tuning.steps <= (idle := self.rollout if tuning.algorithm == "ppo" else SAC_RANDOM_STEPS):
            raise ConfigError(f"steps must be more than {idle:,} here, or nothing would be learned.")
        if tuning.algorithm == "ppo" and self.batch_size > self.rollout:
            raise ConfigError(f"batch_size cannot be more than the {self.rollout:,} steps of a rollout.")
        require_extra()

    def _require_room(self, inputs: int, outputs: int) -> None:
        """By a rough count of the 4-byte numbers that SB3 holds, copies and gradients included."""
        tuning, is_ppo = self.hyperparameters, self.hyperparameters.algorithm == "ppo"
        widths = (inputs, *tuning.network, outputs)
        kept = self.rollout if is_ppo else max(tuning.buffer_size, self.worlds * len(self.agents))
        buffer = "rollout_steps, worlds or frames" if is_ppo else "buffer_size or frames"
        numbers = {
            buffer: 2 * kept * (inputs + outputs),
            "network or frames": (8 if is_ppo else 14) * sum(a * b for a, b in pairwise(widths)),
            "batch_size or network": 4 * self.batch_size * sum(widths),
        }
        if (needed := 4 * sum(numbers.values())) > LARGEST_TRAINING_BYTES:
            raise ConfigError(
                f"This training would take about {needed / 2**30:,.1f} GB, over the limit of "
                f"{LARGEST_TRAINING_BYTES // 2**30} GB. Lower {max(numbers, key=numbers.__getitem__)}."
            )

    @property
    def twin(self) -> SimulationSpec | None:
        """The same worlds, with the policy `paired_with` in the network's seats."""
        if (paired := self.hyperparameters.paired_with) is None:
            return None
        return replace(
            self.spec, agents=(), policies={**self.opponents, **dict.fromkeys(self.agents, paired)}
        )

    def digests(self) -> Digests:
        """Of the files and the user's code that it plays with."""
        policies = [*self.opponents.values(), self.hyperparameters.paired_with]
        names = [each for each in policies if isinstance(each, str)]
        return digests_of(names, scenarios=self.spec.scenarios, rewards=[self.reward])

    def as_data(self) -> dict[str, Any]:
        """What was asked for, with code by its name, and only the hyperparameters that count."""
        first = self.spec.scenarios[0]
        return {
            "game": self.game.id,
            "seat": self.name,
            "conditions": [scenario.condition for scenario in self.spec.scenarios],
            "reward": self.reward_name,
            "opponents": {key: policy_label(policy) for key, policy in self.opponents.items()},
            "world": first.base.model_dump(mode="json", exclude_defaults=True),
            "settings": to_jsonable_python(dict(first.settings), fallback=repr),
            "mechanisms": [each.name for each in first.mechanisms],
            "hyperparameters": self.hyperparameters.model_dump(mode="json", exclude=set(self._unused())),
        }

    def resolved(self) -> dict[str, Any]:
        """What decides the result, however it was spelt."""
        stated, is_ppo = self.as_data(), self.hyperparameters.algorithm == "ppo"
        batch_size = min(self.batch_size, self.rollout) if is_ppo else self.batch_size
        return {
            **{key: stated[key] for key in ("game", "seat", "reward", "mechanisms")},
            "hyperparameters": stated["hyperparameters"] | {"worlds": self.worlds, "batch_size": batch_size},
            "opponents": {
                agent: stated["opponents"].get(agent, stated["opponents"].get(seat.role, "heuristic"))
                for scenario in self.spec.scenarios
                for agent, seat in seats_of(scenario.config).items()
                if agent not in self.agents
            },
            "configs": [scenario.config.model_dump(mode="json") for scenario in self.spec.scenarios],
        }
