"""`train` and `make_vec_env`. Each checks its request first, since torch takes seconds to import."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gymnasium.vector import AutoresetMode

from evaleco_env import ConfigError, make_config
from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.scenario import ConfigLike
from evaleco_env.engine.seeds import LARGEST_TRAINING_SEED
from evaleco_env.envs.vector import SeatVectorEnv
from evaleco_env.errors import require_count
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.storage.identity import digests_of

from .network import TrainedPolicy
from .recipe import Progress, Training

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

DEFAULT_ENVS, MOST_SINGLE_ENVS = 64, 1024
_FOR_SINGLE_ENVS = ("wrapper_class", "wrapper_kwargs", "vec_env_cls", "vec_env_kwargs")


def train(
    seat: str = "provider_0",
    condition: str | Sequence[str] = DEFAULT_CONDITION,
    *,
    seed: int = 0,
    reward: str | None = None,
    policies: Mapping[str, str] | None = None,
    config: ConfigLike = None,
    progress: Progress | None = None,
    **hyperparameters: Any,
) -> TrainedPolicy:
    """Train a seat, or with `seat="provider"` one network in every provider's. Nothing is written.

    Other keywords are hyperparameters, or settings of the config.
    """
    seed = require_count("The training seed", seed, 0, LARGEST_TRAINING_SEED)
    if not (config is None or isinstance(config, Mapping)):  # as plain data, to be stored with the policy
        config = make_config(config=config).model_dump(mode="json")
    settings = {key: hyperparameters.pop(key) for key in Config.model_fields if key in hyperparameters}
    stated = {
        "seat": seat,
        "conditions": (condition,) if isinstance(condition, str) else condition,
        "reward": reward,
        "opponents": policies or {},
        "world": config or {},
        "settings": settings,
        "hyperparameters": hyperparameters,
    }
    training = Training(**stated)  # type: ignore[arg-type]
    training.require_effect()
    opponents = digests_of(training.policy_names)
    training.require_opponents()
    from .trainer import learn

    return learn(training, seed, None, progress, opponents)


def make_vec_env(
    num_envs: int = DEFAULT_ENVS,
    seat: str = "provider_0",
    condition: str | Sequence[str] = DEFAULT_CONDITION,
    *,
    seed: int | None = None,
    n_envs: int | None = None,
    start_index: int = 0,
    monitor_dir: str | os.PathLike[str] | None = None,
    monitor_kwargs: Mapping[str, Any] | None = None,
    env_kwargs: Mapping[str, Any] | None = None,
    **arguments: Any,
) -> "VecEnv":
    """An environment for SB3's algorithms, with the keywords of the Gymnasium environments.

    It also takes those of SB3's function of the same name. Where they need an environment for each slot, as
    `wrapper_class` and `vec_env_cls` do, that function makes it, and it is much slower.
    """
    if isinstance(num_envs, str) or callable(num_envs) or "env_id" in arguments:
        raise ConfigError(
            "This make_vec_env takes no env_id: write make_vec_env(8, 'regulator_0'). "
            "SB3's own takes ids such as 'evaleco_env:EvalEco/Regulator-v0'."
        )
    count = _agreed("n_envs", n_envs, num_envs, DEFAULT_ENVS)
    start_index = require_count("start_index", start_index, 0)
    stock = {key: value for key in _FOR_SINGLE_ENVS if (value := arguments.pop(key, None))}
    if "wrapper_kwargs" in stock and "wrapper_class" not in stock:
        raise ConfigError("wrapper_kwargs would have no effect without wrapper_class.")
    arguments |= {"seat": seat, "condition": condition}
    defaults = {"seat": "provider_0", "condition": DEFAULT_CONDITION}
    for key, value in (env_kwargs or {}).items():
        arguments[key] = _agreed(key, value, arguments.get(key, value), defaults.get(key, value))
    arguments.setdefault("render_mode", "rgb_array")  # as SB3 does
    logged = dict(monitor_kwargs or {})
    folder = None if monitor_dir is None else str(Path(monitor_dir).expanduser())

    if stock or logged.keys() - {"info_keywords"}:
        count = require_count("The number of single environments", count, 1, MOST_SINGLE_ENVS)
        import gymnasium
        from stable_baselines3.common import env_util

        from .vec_env import guarded

        make = partial(gymnasium.make, "evaleco_env:EvalEco/Provider-v0", **arguments)
        make().close()  # a worker that fails reports only a broken pipe
        env = env_util.make_vec_env(make, count, seed, start_index, folder, monitor_kwargs=logged, **stock)
        return guarded(env)

    if "autoreset_mode" in arguments:
        raise ConfigError("SB3 always resets in the same step; leave out autoreset_mode.")
    slots = SeatVectorEnv(count, autoreset_mode=AutoresetMode.SAME_STEP, **arguments)
    from .vec_env import SeatVecEnv, monitored

    env = SeatVecEnv(slots)
    if seed is not None:
        env.seed(seed := require_count("seed", seed, 0))
        env.action_space.seed(seed + start_index)
    if folder is None and not logged:
        return env
    return monitored(env, folder and f"{folder}/{start_index}.monitor.csv", **logged)


def _agreed(name: str, value: Any, other: Any, default: Any) -> Any:
    """Of an argument that can be given in two ways. `other` may just be its default."""
    if value is None:
        return other
    if other not in (default, value):
        raise ConfigError(f"{name} is given twice, as {value!r} and as {other!r}.")
    return value
