"""What to train, and how: one validated record that flags or a file override."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from evaleco_env import ConfigError
from evaleco_env.config.conditions import DEFAULT_CONDITION
from evaleco_env.config.frozen import Fraction, Frozen
from evaleco_env.config.scenario import Scenario
from evaleco_env.config.terms import ROLES
from evaleco_env.envs.game import Game, Recipe
from evaleco_env.errors import require_name
from evaleco_env.seats.layout import DISCRETE_ROLES
from evaleco_env.seats.rewards import REWARDS
from evaleco_env.seats.seat import require_agent, seats_of

SELF_PLAY = "provider"
"""In place of a seat: one network plays every provider."""

SEATS_AT_ONCE = {"ppo": 128, "sac": 16}
SAC_RANDOM_STEPS = 2_000

Units = Annotated[int, Field(ge=1, le=4096)]


class Hyperparameters(Frozen):
    """docs/training.md explains each. Those left as None take the algorithm's own default."""

    algorithm: Literal["ppo", "sac"] = "ppo"
    steps: PositiveInt = 600_000
    worlds: Annotated[int, Field(ge=1, le=65_536)] | None = None
    network: Annotated[tuple[Units, ...], Field(max_length=8)] = (64, 64)
    activation: Literal["tanh", "relu"] = "tanh"
    frames: Annotated[int, Field(ge=1, le=64)] = 1
    ignore: tuple[str, ...] = ()
    paired_with: str | None = None
    learning_rate: PositiveFloat = 2e-3
    gamma: Fraction = 1.0
    batch_size: Annotated[int, Field(ge=2)] | None = None
    # PPO
    rollout_steps: Annotated[int, Field(ge=2)] = 39
    epochs: PositiveInt = 4
    gae_lambda: Fraction = 0.6
    clip_range: PositiveFloat = 0.2
    entropy: Annotated[float, Field(ge=0)] = 0.0
    log_std: float = 0.0
    # SAC
    buffer_size: PositiveInt = 100_000
    updates_per_step: PositiveInt = 1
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
        if self.hyperparameters.algorithm == "sac" and self.role in DISCRETE_ROLES:
            raise ConfigError(f"SAC needs a Box action; train the {self.role} with PPO, which is masked.")
        tuning = self.hyperparameters
        rollout = self.worlds * len(self.agents) * tuning.rollout_steps
        # The learning rate has reached 0 by PPO's last rollout, and SAC opens with random actions.
        if tuning.steps <= (idle := rollout if tuning.algorithm == "ppo" else SAC_RANDOM_STEPS):
            raise ConfigError(f"steps must be more than {idle:,} here, or nothing would be learned.")
        fields = casts[0][self.agents[0]].layout.observations[self.role].slices
        for name in self.hyperparameters.ignore:
            require_name("observation field", name, fields)
        return self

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

    def game(self, worlds: int) -> Recipe:
        return Recipe(self.scenarios, self.seat, self.opponents, self.reward_name, self.role, False, worlds)

    def twin_game(self, worlds: int) -> Recipe:
        """The game with the policy `paired_with` in the network's seats."""
        assert self.hyperparameters.paired_with is not None
        lineup = {**self.opponents, **dict.fromkeys(self.agents, self.hyperparameters.paired_with)}
        return replace(self.game(worlds), agents=(), policies=lineup)

    def require_opponents(self) -> None:
        """Raise unless every frozen policy loads and fits its seat."""
        Game(self.game(len(self.conditions))).reset(0)
        if self.hyperparameters.paired_with is not None:
            Game(self.twin_game(len(self.conditions))).reset(0)


def _providers(cast: Mapping[str, Any]) -> list[str]:
    return [agent for agent, seat in cast.items() if seat.role == "provider"]
