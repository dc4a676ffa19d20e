"""What to train, and how: one validated record that flags or a file override."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from evaleco_env import ConfigError
from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.frozen import Fraction, Frozen
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.lineup import require_seated
from evaleco_env.engine.policy_names import DEFAULT_POLICY
from evaleco_env.engine.seat import require_agent, seats_of
from evaleco_env.engine.terms import DISCRETE_ROLES, ROLES
from evaleco_env.envs.simulation import Simulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import require_name
from evaleco_env.games.v0.rewards import REWARDS

SELF_PLAY = "provider"
"""In place of a seat: one network plays every provider."""

SEATS_AT_ONCE = {"ppo": 128, "sac": 16}
SAC_RANDOM_STEPS, SAC_BATCH_SIZE, PPO_MINIBATCHES = 2_000, 256, 6
OWN_HYPERPARAMETERS = {
    "ppo": ("rollout_steps", "epochs", "gae_lambda", "clip_range", "entropy", "log_std"),
    "sac": ("buffer_size", "updates_per_step", "return_steps", "first_entropy"),
}
LARGEST_TRAINING_BYTES = 8 * 2**30

Progress = Callable[[int, float], None]
"""Is told the steps done so far, and the latest validation reward per step."""

Units = Annotated[int, Field(ge=1, le=4096)]


class Hyperparameters(Frozen):
    """docs/training.md explains each. Those left as None take the algorithm's own default."""

    algorithm: Literal["ppo", "sac"] = "ppo"
    steps: Annotated[int, Field(ge=1, le=10**12)] = 600_000
    worlds: Annotated[int, Field(ge=1, le=65_536)] | None = None
    network: Annotated[tuple[Units, ...], Field(max_length=8)] = (64, 64)
    activation: Literal["tanh", "relu"] = "tanh"
    frames: Annotated[int, Field(ge=1, le=64)] = 1
    ignore: tuple[str, ...] = ()
    paired_with: str | None = None
    learning_rate: PositiveFloat = 2e-3
    gamma: Fraction = 1.0
    batch_size: Annotated[int, Field(ge=2, le=10**8)] | None = None
    # PPO
    rollout_steps: Annotated[int, Field(ge=2, le=100_000)] = 39
    epochs: Annotated[int, Field(ge=1, le=1000)] = 4
    gae_lambda: Fraction = 0.6
    clip_range: PositiveFloat = 0.2
    entropy: Annotated[float, Field(ge=0)] = 0.0
    log_std: Annotated[float, Field(ge=-20, le=20)] = 0.0
    # SAC
    buffer_size: Annotated[int, Field(ge=1, le=10**8)] = 100_000
    updates_per_step: Annotated[int, Field(ge=1, le=65_536)] = 1
    return_steps: Annotated[int, Field(ge=1, le=1000)] = 10
    first_entropy: PositiveFloat = 0.001
    # Validation while training
    evaluations: Annotated[int, Field(ge=1, le=10_000)] = 10
    evaluation_seeds: Annotated[int, Field(ge=2, le=100_000)] = 100


class Training(Frozen):
    """The game that a network is trained in, and its hyperparameters. It is plain data, to be stored."""

    seat: str = "provider_0"
    conditions: Annotated[tuple[str, ...], Field(min_length=1)] = (DEFAULT_CONDITION,)
    reward: str | None = None
    opponents: Mapping[str, str] = {}  # frozen policies by agent or role; heuristics elsewhere
    world: Mapping[str, Any] = {}  # what differs from the default world
    settings: Mapping[str, Any] = {}
    hyperparameters: Hyperparameters = Hyperparameters()

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        casts = [seats_of(scenario.config) for scenario in self.scenarios]
        for cast in casts:
            if self.seat != SELF_PLAY:
                require_agent(self.seat, cast, also=[SELF_PLAY])
            elif _providers(cast) != _providers(casts[0]):
                raise ConfigError("In self-play, every condition of a mix needs the same providers.")
        require_name(f"{self.role} reward", self.reward_name, REWARDS[self.role])
        tuning = self.hyperparameters
        if tuning.algorithm == "sac" and self.role in DISCRETE_ROLES:
            raise ConfigError(f"SAC needs a Box action; train the {self.role} with PPO, which is masked.")
        for name, reason in self.unused_hyperparameters.items():
            if name in tuning.model_fields_set:
                raise ConfigError(f"{name} would have no effect: {reason}.")
        layout = casts[0][self.agents[0]].layout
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
        return self

    def _require_room(self, inputs: int, outputs: int) -> None:
        """By a rough count of the 4-byte numbers that SB3 holds, copies and gradients included."""
        tuning, is_ppo = self.hyperparameters, self.hyperparameters.algorithm == "ppo"
        widths = (inputs, *tuning.network, outputs)
        kept = max(tuning.buffer_size, self.worlds * len(self.agents)) if not is_ppo else self.rollout
        numbers = {
            "rollout_steps, worlds or frames" if is_ppo else "buffer_size or frames": kept
            * 2
            * (inputs + outputs),
            "network or frames": (8 if is_ppo else 14) * sum(a * b for a, b in pairwise(widths)),
            "batch_size or network": 4 * self.batch_size * sum(widths),
        }
        if (needed := 4 * sum(numbers.values())) > LARGEST_TRAINING_BYTES:
            raise ConfigError(
                f"This training would take about {needed / 2**30:,.1f} GB, over the limit of "
                f"{LARGEST_TRAINING_BYTES // 2**30} GB. Lower {max(numbers, key=numbers.__getitem__)}."
            )

    @property
    def unused_hyperparameters(self) -> dict[str, str]:
        """Each with the reason."""
        tuning = self.hyperparameters
        unused = {"log_std": f"a {self.role} picks among moves"} if self.role in DISCRETE_ROLES else {}
        if not tuning.network:
            unused["activation"] = "the network has no hidden layer"
        for owner, names in OWN_HYPERPARAMETERS.items():
            if owner != tuning.algorithm:
                reason = f"it is {owner.upper()}'s, and the algorithm is {tuning.algorithm.upper()}"
                unused |= dict.fromkeys(names, reason)
        return unused

    def as_data(self) -> dict[str, Any]:
        """With the reward by name, and only the hyperparameters that count."""
        unused = {"hyperparameters": set(self.unused_hyperparameters)}
        return self.model_dump(mode="json", exclude=unused, warnings=False) | {"reward": self.reward_name}

    def resolved(self) -> dict[str, Any]:
        """What decides the result, however it was spelt."""
        stated, scenarios, own = self.as_data(), self.scenarios, self.agents
        sizes = {"worlds": self.worlds, "batch_size": self.batch_size}
        if self.hyperparameters.algorithm == "ppo":
            sizes["batch_size"] = min(self.batch_size, self.rollout)
        return {
            "seat": self.seat,
            "reward": self.reward_name,
            "hyperparameters": stated["hyperparameters"] | sizes,
            "opponents": {
                agent: self.opponents.get(agent, self.opponents.get(seat.role, DEFAULT_POLICY))
                for scenario in scenarios
                for agent, seat in seats_of(scenario.config).items()
                if agent not in own
            },
            "configs": [scenario.config.model_dump(mode="json") for scenario in scenarios],
        }

    @property
    def policy_names(self) -> list[str]:
        return [*self.opponents.values(), *filter(None, [self.hyperparameters.paired_with])]

    @property
    def rollout(self) -> int:
        """The steps between PPO's updates."""
        return self.worlds * len(self.agents) * self.hyperparameters.rollout_steps

    @property
    def batch_size(self) -> int:
        tuning = self.hyperparameters
        usual = max(self.rollout // PPO_MINIBATCHES, 2) if tuning.algorithm == "ppo" else SAC_BATCH_SIZE
        return tuning.batch_size or usual

    @property
    def role(self) -> str:
        return next(role for role in ROLES if self.seat.startswith(role))

    @property
    def reward_name(self) -> str:
        return self.reward or next(iter(REWARDS[self.role]))

    @property
    def scenarios(self) -> tuple[Scenario, ...]:
        return tuple(Scenario.of(condition, self.world, **self.settings) for condition in self.conditions)

    @property
    def agents(self) -> list[str]:
        """The seats that the network plays."""
        return _providers(seats_of(self.scenarios[0].config)) if self.seat == SELF_PLAY else [self.seat]

    @property
    def worlds(self) -> int:
        tuning = self.hyperparameters
        return tuning.worlds or max(SEATS_AT_ONCE[tuning.algorithm] // len(self.agents), len(self.conditions))

    def game(self, worlds: int) -> SimulationSpec:
        return SimulationSpec(
            self.scenarios, self.seat, self.opponents, self.reward_name, self.role, False, worlds
        )

    def twin_game(self, worlds: int) -> SimulationSpec:
        """The game with the policy `paired_with` in the network's seats."""
        assert self.hyperparameters.paired_with is not None
        lineup = {**self.opponents, **dict.fromkeys(self.agents, self.hyperparameters.paired_with)}
        return replace(self.game(worlds), agents=(), policies=lineup)

    def require_effect(self) -> None:
        """Raise if a setting or an opponent would count in none of the worlds."""
        require_seated(self.opponents, (scenario.config for scenario in self.scenarios))
        require_effective(self.scenarios, prompts=bool(self.policy_names))

    def require_opponents(self) -> None:
        """Raise unless every frozen policy loads and fits its seat."""
        Simulation(self.game(len(self.conditions))).reset(0)
        if self.hyperparameters.paired_with is not None:
            Simulation(self.twin_game(len(self.conditions))).reset(0)


def _providers(cast: Mapping[str, Any]) -> list[str]:
    return [agent for agent, seat in cast.items() if seat.role == "provider"]
