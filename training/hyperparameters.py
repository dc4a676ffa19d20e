"""How a network is trained: one validated record, which flags or a file override.

v1's defaults were chosen on seeds 20,000 to 20,599, with about twenty trainings for the provider and a few
for each other role. v0's were chosen in `provider_0` on validation seeds: PPO's `learning_rate` and
`gae_lambda` among six candidates, and SAC's `return_steps` and `first_entropy` among four. SAC learns nothing
with Stable-Baselines3's own 1 for both. The other values are not tuned.

A low `gae_lambda` helps because incidents make returns noisy; where a decision pays many rounds later, try
0.9. `paired_with` helps where the seat moves its reward far less than chance does, as a public funder does,
but a provider of v1 learns far worse with it.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat

from evaleco_env.engine import Fraction, Frozen

MARL = ("ippo", "mappo")
"""The algorithms of `training.marl`. The others are Stable-Baselines3's."""
ONLY_FOR = {
    ("ppo",): ("rollout_steps",),
    ("ppo", "sac"): ("frames",),
    ("ppo", *MARL): ("epochs", "gae_lambda", "clip_range", "entropy", "log_std"),
    ("sac",): ("buffer_size", "updates_per_step", "return_steps", "first_entropy"),
    MARL: ("memory", "symmetry", "rivals", "team_spirit", "replicas", "open_loop"),
}
_V1: dict[str, Any] = {
    "steps": 2_000_000,
    "learning_rate": 1.5e-3,
    "gamma": 0.8,
    "rollout_steps": 20,
    "epochs": 3,
}
_PUBLIC_FUNDER = _V1 | {"gamma": 0.85, "gae_lambda": 0.8, "paired_with": "constant"}
PPO_DEFAULTS: Mapping[tuple[str, str], Mapping[str, Any]] = {
    ("ecosystem_v1", "provider"): _V1,
    ("ecosystem_v1", "regulator"): _V1 | {"gamma": 0.92, "gae_lambda": 0.7},
    ("ecosystem_v1", "funder"): _V1 | {"steps": 1_000_000, "gae_lambda": 0.8},
    ("ecosystem_v1", "gov"): _PUBLIC_FUNDER,
    ("ecosystem_v1", "foundation"): _PUBLIC_FUNDER,
    ("ecosystem_v1", "evaluator"): _V1 | {"steps": 1_000_000, "gamma": 0.9, "gae_lambda": 0.9},
}
"""By game, and by role or a funder's type, where they differ from those below."""
MARL_DEFAULTS: Mapping[str, Any] = {"activation": "relu", "epochs": 2, "learning_rate": 3e-3}  # over those
MINIBATCHES = {"ecosystem_v1": 4}  # in a rollout, by game, where it is not the usual number

Units = Annotated[int, Field(ge=1, le=4096)]


class Hyperparameters(Frozen):
    """docs/training.md explains each. Those left as None take the algorithm's own default."""

    algorithm: Literal["ppo", "sac", "ippo", "mappo"] = "ppo"
    steps: Annotated[int, Field(ge=1, le=10**12)] = 600_000
    worlds: Annotated[int, Field(ge=1, le=65_536)] | None = None
    network: Annotated[tuple[Units, ...], Field(max_length=8)] = (64, 64)
    activation: Literal["tanh", "relu"] = "tanh"
    frames: Annotated[int, Field(ge=1, le=64)] = 1
    ignore: tuple[str, ...] = ()
    focus_by_skill: bool = True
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
    # IPPO and MAPPO
    memory: Annotated[int, Field(ge=0, le=1024)] = 0
    symmetry: Annotated[float, Field(ge=0, lt=1)] = 0.0
    rivals: Literal["given", "self", "population"] = "given"
    team_spirit: Fraction = 0.0
    replicas: Annotated[int, Field(ge=1, le=64)] = 1
    open_loop: bool = False
    # SAC
    buffer_size: Annotated[int, Field(ge=1, le=10**8)] = 100_000
    updates_per_step: Annotated[int, Field(ge=1, le=65_536)] = 1
    return_steps: Annotated[int, Field(ge=1, le=1000)] = 10
    first_entropy: PositiveFloat = 0.001
    # Validation while training
    evaluations: Annotated[int, Field(ge=1, le=10_000)] = 10
    evaluation_seeds: Annotated[int, Field(ge=2, le=100_000)] = 100
