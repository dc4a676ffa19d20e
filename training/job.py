"""What to train, and how."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

from pydantic_core import to_jsonable_python

from evaleco_env import ConfigError
from evaleco_env.engine import (
    DISCRETE_ROLES,
    policy_label,
    seats_of,
    select_agents,
)
from evaleco_env.envs import Simulation, SimulationSpec, focus_by_skill
from evaleco_env.errors import MissingExtraError, require_name
from evaleco_env.evaluation import ALL_PROVIDERS
from evaleco_env.storage import Digests, digests_of

from .curriculum import Curriculum
from .hyperparameters import MARL, MARL_DEFAULTS, MINIBATCHES, ONLY_FOR, PPO_DEFAULTS, Hyperparameters

SEATS_AT_ONCE = {"ppo": 128, "sac": 16, "ippo": 192, "mappo": 192}
SAC_RANDOM_STEPS, SAC_BATCH_SIZE, PPO_MINIBATCHES = 2_000, 256, 6
LARGEST_TRAINING_BYTES = 8 * 2**30
LEAST_VARIANCE = 1e-3  # so that a field that was constant in training does not explode when it changes

Progress = Callable[[int, float], None]
"""Is told the steps done so far, and the latest validation reward per step."""


def require_extra() -> None:
    if not all(map(find_spec, ("torch", "stable_baselines3", "sb3_contrib", "tensorboard"))):
        raise MissingExtraError.of("train", "Training")


class Training(Curriculum):
    """What a network is to learn, and the hyperparameters with which it does."""

    def __init__(self, *, hyperparameters: Mapping[str, Any] = {}, **curriculum: Any) -> None:
        super().__init__(**curriculum)
        is_plain = not self.track and not self.has_team
        self._stated = set(hyperparameters)
        self.hyperparameters = tuning = self._with_defaults(
            {"algorithm": "ppo" if is_plain else "ippo", **hyperparameters}
        )
        if not (is_plain or tuning.algorithm in MARL):
            raise ConfigError(f"A track or a team needs the algorithm ippo or mappo, not {tuning.algorithm}.")

        self.specs = self._specs()
        """The worlds that it learns in, with its seats by name."""
        self.worlds = sum(spec.num_worlds for spec in self.specs)
        self.spec = replace(self.specs[0], agents=self.spec.agents)
        length = (
            self.spec.scenarios[0].config.rounds - 1 if tuning.algorithm in MARL else tuning.rollout_steps
        )
        self.rollout = length * sum(it.num_worlds * len(it.agents) for it in self.specs)  # between updates
        usual = max(self.rollout // MINIBATCHES.get(self.game.id, PPO_MINIBATCHES), 2)
        self.batch_size = tuning.batch_size or (SAC_BATCH_SIZE if tuning.algorithm == "sac" else usual)

    def _with_defaults(self, stated: Mapping[str, Any]) -> Hyperparameters:
        algorithm = Hyperparameters(**stated).algorithm
        found = (PPO_DEFAULTS.get((self.game.id, kind or "")) for kind in (self.seat.funder_type, self.role))
        defaults = {} if algorithm == "sac" else next(filter(None, found), {})
        return Hyperparameters(**{**defaults, **(MARL_DEFAULTS if algorithm in MARL else {}), **stated})

    def _specs(self) -> list[SimulationSpec]:
        tuning = self.hyperparameters
        by_skill = tuning.focus_by_skill and "focus_by_skill" not in self._unused()
        specs = [replace(spec, focus_by_skill=by_skill) for spec in self.seatings(tuning.rivals == "self")]
        for at, spec in enumerate(specs):
            usual = SEATS_AT_ONCE[tuning.algorithm] // len(specs) // len(spec.agents)
            stated = tuning.worlds and -(-tuning.worlds // len(specs))
            worlds, group = stated or max(usual, len(spec.scenarios)), tuning.replicas * len(spec.scenarios)
            specs[at] = replace(
                spec, num_worlds=worlds if tuning.replicas == 1 else -(-worlds // group) * group
            )
        return specs

    def _unused(self) -> dict[str, str]:
        """The hyperparameters that do not count, each with the reason."""
        tuning = self.hyperparameters
        unused = {"log_std": f"a {self.role} picks among moves"} if self.role in DISCRETE_ROLES else {}
        if not tuning.network:
            unused["activation"] = "the network has no hidden layer"
        if self.role != "provider" or not focus_by_skill.is_offered(self.game):
            unused["focus_by_skill"] = f"a {self.role} of {self.game.id} cannot focus by skill"
        if self.role != "regulator" and ("focus_by_skill" in unused or not tuning.focus_by_skill):
            unused["symmetry"] = "it is for the regulator, and for providers that focus by skill"
        if self.role != "provider":
            unused["rivals"] = "it is for providers"
        if not self.has_team and self.name != ALL_PROVIDERS and tuning.rivals != "self":
            unused["team_spirit"] = "the network has only one seat"
        for owners, names in ONLY_FOR.items():
            if tuning.algorithm not in owners:
                reason = f"it is {owners[0].upper()}'s, and the algorithm is {tuning.algorithm.upper()}"
                unused |= dict.fromkeys(names, reason)
        return unused

    def sees(self, field: str) -> bool:
        """Whether the network does."""
        tuning = self.hyperparameters
        return field not in tuning.ignore and (field == "time_left" or not tuning.open_loop)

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
        if tuning.algorithm in MARL:
            self._require_alike_worlds()
        for spec in (*self.twins, *self.specs):  # every frozen policy must load, and fit its seat
            (trial := Simulation(replace(spec, num_worlds=len(spec.scenarios)))).reset(0)
        layout = trial.engine.layout
        fields = layout.observations[self.role].slices
        for name in tuning.ignore:
            require_name("observation field", name, fields)
        if not (seen := sum(math.prod(fields[name].shape) for name in filter(self.sees, fields))):
            raise ConfigError("ignore leaves the network nothing to see.")
        self._require_room(tuning.frames * seen, layout.action_sizes[self.role])
        # The learning rate has reached 0 by PPO's last rollout, and SAC opens with random actions.
        idle = {"ppo": self.rollout, "sac": SAC_RANDOM_STEPS}.get(tuning.algorithm, 2 * self.rollout - 1)
        if tuning.steps <= idle:
            raise ConfigError(f"steps must be more than {idle:,} here, or nothing would be learned.")
        if tuning.algorithm != "sac" and self.batch_size > self.rollout:
            raise ConfigError(f"batch_size cannot be more than the {self.rollout:,} steps of a rollout.")
        require_extra()

    def _require_alike_worlds(self) -> None:
        rivals, configs = self.hyperparameters.rivals, [it.config for it in self.spec.scenarios]
        if len({config.rounds for config in configs}) > 1:
            raise ConfigError("IPPO and MAPPO play whole episodes, so a mix needs one number of rounds.")
        rosters = {tuple(select_agents(self.role, seats_of(config))) for config in configs}
        if rivals != "given" and len(rosters) > 1:
            raise ConfigError(f"With rivals={rivals}, every condition of a mix needs the same providers.")
        if rivals == "population" and all(spec.agents in rosters for spec in self.specs):
            raise ConfigError("rivals=population would have no effect: the network plays every provider.")

    def _require_room(self, inputs: int, outputs: int) -> None:
        """By a rough count of the 4-byte numbers that SB3 holds, copies and gradients included."""
        tuning, is_ppo = self.hyperparameters, self.hyperparameters.algorithm != "sac"
        widths = (inputs, *[4 * tuning.memory] * bool(tuning.memory), *tuning.network, outputs)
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
    def twins(self) -> list[SimulationSpec]:
        """The same worlds, with the policy `paired_with` in the network's seats, if there is one."""
        paired = self.hyperparameters.paired_with
        return [
            replace(spec, agents=(), policies={**(spec.policies or {}), **dict.fromkeys(spec.agents, paired)})
            for spec in self.specs
            if paired is not None
        ]

    def digests(self) -> Digests:
        """Of the files and the user's code that it plays with."""
        opponents = (policy for each in self.objectives for policy in each.opponents.values())
        names = [each for each in (*opponents, self.hyperparameters.paired_with) if isinstance(each, str)]
        return digests_of(names, scenarios=self.spec.scenarios, rewards=[self.reward])

    def as_data(self) -> dict[str, Any]:
        """What was asked for, with code by its name, and only the hyperparameters that count."""
        first = self.spec.scenarios[0]
        return {
            "game": self.game.id,
            "seat": self.name,
            **({"tasks": [task.name for task in self.tasks]} if self.tasks else {}),
            **({"on_held_out": True} if self.is_on_held_out else {}),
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
        stated, is_ppo = self.as_data(), self.hyperparameters.algorithm != "sac"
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
