"""`train` and `make_vec_env`. Each checks its request first, since torch takes seconds to import."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium

from evaleco_env import ConfigError, Task
from evaleco_env.engine import (
    DEFAULT_CONDITION,
    LARGEST_TRAINING_SEED,
    ConfigLike,
    GameLike,
    MechanismsLike,
    Policies,
    RewardChoice,
    get_game,
    get_task,
    names_a_setting,
)
from evaleco_env.envs import SeatVectorEnv
from evaleco_env.errors import require_count
from evaleco_env.wrappers import FocusBySkill

from .job import Progress, Training
from .network import TrainedPolicy

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

DEFAULT_ENVS, MOST_SINGLE_ENVS = 64, 1024
_FOR_SINGLE_ENVS = ("wrapper_class", "wrapper_kwargs", "vec_env_cls", "vec_env_kwargs")


def train(
    seat: str | None = None,
    condition: str | Sequence[str] = DEFAULT_CONDITION,
    *,
    seed: int = 0,
    reward: RewardChoice | None = None,
    policies: Policies | None = None,
    config: ConfigLike = None,
    game: GameLike = None,
    task: Task | str | None = None,
    track: str | None = None,
    on_held_out: bool = False,
    mechanisms: MechanismsLike = (),
    progress: Progress | None = None,
    **hyperparameters: Any,
) -> TrainedPolicy:
    """Train a seat, or with `seat="provider"` one network in every provider's. Nothing is written.

    The default seat is the task's, or `provider_0`. Other keywords are hyperparameters or settings.
    """
    seed = require_count("The training seed", seed, 0, LARGEST_TRAINING_SEED)
    game = game and get_game(game, allow_import=True)  # so that its settings are known
    task = task and get_task(task, game=game, allow_import=True)
    settings = {key: hyperparameters.pop(key) for key in list(hyperparameters) if names_a_setting(key)}
    training = Training(
        seat=seat,
        conditions=condition,
        reward=reward,
        opponents=policies,
        world=config,
        settings=settings,
        game=game,
        task=task,
        track=track,
        on_held_out=on_held_out,
        mechanisms=mechanisms,
        hyperparameters=hyperparameters,
    )
    digests = training.digests()
    training.require_playable()
    from .trainer import learn

    return learn(training, seed, None, progress, digests)


def make_vec_env(
    num_envs: int = DEFAULT_ENVS,
    seat: str | None = None,
    condition: str | Sequence[str] = DEFAULT_CONDITION,
    *,
    seed: int | None = None,
    focus_by_skill: bool = False,
    n_envs: int | None = None,
    start_index: int = 0,
    monitor_dir: str | os.PathLike[str] | None = None,
    monitor_kwargs: Mapping[str, Any] | None = None,
    env_kwargs: Mapping[str, Any] | None = None,
    **arguments: Any,
) -> "VecEnv":
    """An environment for SB3's algorithms, with the keywords of the Gymnasium environments.

    It also takes those of SB3's function of the same name. Where they need an environment for each slot, as
    `wrapper_class` and `vec_env_cls` do, that function makes it, and it is much slower. Otherwise
    `monitor_dir` gets one file for all slots, `get_attr` gives each slot's `condition`, `config` and
    `episode_seed`, and `set_attr` sets only `max_cycles`: for a curriculum, call `model.set_env`.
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
    defaults = {"seat": None, "condition": DEFAULT_CONDITION}
    for key, value in (env_kwargs or {}).items():
        arguments[key] = _agreed(key, value, arguments.get(key, value), defaults.get(key, value))
    arguments.setdefault("render_mode", "rgb_array")  # as SB3 does
    logged = dict(monitor_kwargs or {})
    folder = None if monitor_dir is None else str(Path(monitor_dir).expanduser())

    if stock or logged.keys() - {"info_keywords"}:
        count = require_count("The number of single environments", count, 1, MOST_SINGLE_ENVS)
        from stable_baselines3.common import env_util

        from .vec_env import guarded

        make = partial(_single_env, focus_by_skill, arguments)
        make().close()  # a worker that fails reports only a broken pipe
        env = env_util.make_vec_env(make, count, seed, start_index, folder, monitor_kwargs=logged, **stock)
        return guarded(env)

    if "autoreset_mode" in arguments:
        raise ConfigError("SB3 always resets in the same step; leave out autoreset_mode.")
    like = SeatVectorEnv(count, **arguments)
    like = FocusBySkill(like) if focus_by_skill else like
    from .vec_env import SeatVecEnv, monitored

    env = SeatVecEnv(like.simulation_spec, like.max_cycles, like.render_mode)
    if seed is not None:
        env.seed(seed := require_count("seed", seed, 0))
        env.action_space.seed(seed + start_index)
    if folder is None and not logged:
        return env
    return monitored(env, folder and f"{folder}/{start_index}.monitor.csv", **logged)


def _single_env(focus_by_skill: bool, arguments: Mapping[str, Any]) -> gymnasium.Env:
    single = gymnasium.make("evaleco_env:EvalEco/Provider-v1", **{"game": None, **arguments})  # any game's
    return FocusBySkill(single) if focus_by_skill else single


def _agreed(name: str, value: Any, other: Any, default: Any) -> Any:
    """Of an argument that can be given in two ways. `other` may just be its default."""
    if value is None:
        return other
    if other not in (default, value):
        raise ConfigError(f"{name} is given twice, as {value!r} and as {other!r}.")
    return value
