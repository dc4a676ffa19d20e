"""Training one network: evaluated as it goes, and resumable if it has a folder."""

import io
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import torch
from stable_baselines3.common.logger import Logger

from evaleco_env import ConfigError
from evaleco_env.format_versions import require_known_version
from evaleco_env.statistics import estimate, validation_seeds
from evaleco_env.storage import Digests, require_unchanged
from evaleco_env.text_files import replacing

from .event_log import EventLog
from .hyperparameters import MARL
from .job import Progress, Training
from .marl.ppo import PPO
from .models import Model
from .network import TrainedPolicy

STATE_FILE, STATE_VERSION = "unfinished.pt", 2  # which may hold IPPO's or MAPPO's state
TENSORBOARD = "tensorboard"


class Learner(Protocol):
    @property
    def steps(self) -> int: ...

    def learn(self, before_rollout: Callable[[], None], log: Logger) -> None: ...

    def policy(self, made: dict[str, Any] | None = None) -> TrainedPolicy:
        """The actor as it is now. `made` says how it was trained."""

    def state(self) -> dict[str, Any]:
        """What a resume needs, as data that loads without pickle."""

    def restore(self, state: dict[str, Any]) -> None: ...


def learn(
    training: Training, seed: int, folder: Path | None, progress: Progress | None, digests: Digests
) -> TrainedPolicy:
    """The policy at the end, never the best along the way.

    At even intervals it is scored on validation seeds, and what a resume needs is saved.
    """
    tuning = training.hyperparameters
    learner: Learner = (PPO if tuning.algorithm in MARL else Model)(training, seed)
    curve = _resume(learner, folder / STATE_FILE) if folder and (folder / STATE_FILE).exists() else []
    log = Logger(None, [EventLog(folder / TENSORBOARD)] if folder else [])
    seeds, interval = validation_seeds(tuning.evaluation_seeds), tuning.steps / tuning.evaluations

    def monitor(is_over: bool = False) -> None:
        if is_over or not curve or learner.steps // interval > curve[-1]["steps"] // interval:
            score = estimate(training.mean_rewards(learner.policy(), seeds))
            require_unchanged(digests)  # scoring loads them again
            curve.append({"steps": learner.steps, **score._asdict()})
            log.record("validation/mean_reward", score.mean)
            log.dump(learner.steps)
            if folder and not is_over:
                _save(
                    {"format_version": STATE_VERSION, "curve": curve, **learner.state()}, folder / STATE_FILE
                )
        if progress:
            progress(learner.steps, curve[-1]["mean"])

    learner.learn(monitor, log)
    monitor(is_over=True)
    made = {"seed": seed, "steps": learner.steps, "curve_seeds": [seeds[0], seeds[-1]], "curve": curve}
    return learner.policy(training.as_data() | made)


def _resume(learner: Learner, path: Path) -> list[dict[str, float]]:
    """Returns the learning curve so far."""
    try:
        state = torch.load(path, weights_only=True)
        require_known_version(path, state["format_version"], STATE_VERSION)
        learner.restore(state)
        return state["curve"]
    except ConfigError:
        raise  # a later evaleco can resume it, so it is not to be deleted
    except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, ValueError) as error:
        raise ConfigError(f"Cannot resume from {path}: {error}. Delete it to start again.") from error


def _save(state: dict[str, Any], path: Path) -> None:
    content = io.BytesIO()  # torch would report a full disk as a failed assertion of its own
    torch.save(state, content)
    with replacing(path) as draft:
        draft.write_bytes(content.getvalue())
