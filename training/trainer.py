"""Training one network: evaluated as it goes, and resumable if it has a folder."""

import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from evaleco_env import ConfigError
from evaleco_env.engine import as_seeds, following_seeds
from evaleco_env.format_versions import require_known_version
from evaleco_env.statistics import estimate, validation_seeds
from evaleco_env.storage import Digests, require_unchanged
from evaleco_env.text_files import replacing

from . import models
from .event_log import EventLog
from .export import export_policy
from .job import Progress, Training
from .network import TrainedPolicy
from .vec_env import record_interface

STATE_FILE, STATE_VERSION = "unfinished.pt", 1
TENSORBOARD = "tensorboard"


def learn(
    training: Training, seed: int, folder: Path | None, progress: Progress | None, digests: Digests
) -> TrainedPolicy:
    """The policy at the end, never the best along the way."""
    model = models.make_model(training, seed)
    monitor = _Monitor(training, folder, progress, digests)
    if folder is not None:
        monitor.resume(model)
        model.set_logger(Logger(None, [EventLog(folder / TENSORBOARD)]))
    # Derived seeds lie far above the held-out ones. No two training seeds, or attempts, share any.
    assert model.env is not None
    first_episodes = following_seeds(following_seeds(as_seeds(seed)) + np.uint64(model.num_timesteps))
    model.env.seed(int(first_episodes[0]))
    model.learn(training.hyperparameters.steps - model.num_timesteps, monitor, reset_num_timesteps=False)
    curve = {"curve_seeds": [monitor.seeds[0], monitor.seeds[-1]], "curve": monitor.curve}
    return export_policy(model, training.as_data() | {"seed": seed, "steps": model.num_timesteps} | curve)


class _Monitor(BaseCallback):
    """At even intervals, scores the network on validation seeds and saves what a resume needs."""

    def __init__(
        self, training: Training, folder: Path | None, progress: Progress | None, digests: Digests
    ) -> None:
        super().__init__()
        self._training, self._progress, self._digests = training, progress, digests
        self._state_file = None if folder is None else folder / STATE_FILE
        self.seeds = validation_seeds(training.hyperparameters.evaluation_seeds)
        self.curve: list[dict[str, float]] = []

    def resume(self, model: Any) -> None:
        if self._state_file is None or not self._state_file.exists():
            return
        try:
            state = torch.load(self._state_file, weights_only=True)
            require_known_version(self._state_file, state["format_version"], STATE_VERSION)
            models.restore(model, state)
            self.curve = state["curve"]
        except ConfigError:
            raise  # a later evaleco can resume it, so it is not to be deleted
        except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, ValueError) as error:
            raise ConfigError(
                f"Cannot resume from {self._state_file}: {error}. Delete it to start again."
            ) from error

    def _on_training_start(self) -> None:
        record_interface(self.model)  # it is scored before its first step

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        tuning, steps = self._training.hyperparameters, self.model.num_timesteps
        models.pace_updates(self.model, self._training)
        interval = tuning.steps / tuning.evaluations
        if not self.curve or steps // interval > self.curve[-1]["steps"] // interval:
            self._evaluate()
            self._save()
        if self._progress:
            self._progress(steps, self.curve[-1]["mean"])

    def _on_training_end(self) -> None:
        self._evaluate()
        if self._progress:
            self._progress(self.model.num_timesteps, self.curve[-1]["mean"])

    def _evaluate(self) -> None:
        score = estimate(self._training.mean_rewards(export_policy(self.model), self.seeds))
        require_unchanged(self._digests)  # scoring loads them again
        self.curve.append({"steps": self.model.num_timesteps, **score._asdict()})
        self.logger.record("validation/mean_reward", score.mean)
        self.logger.dump(self.model.num_timesteps)

    def _save(self) -> None:
        if self._state_file is not None:
            state = {"format_version": STATE_VERSION, "curve": self.curve, **models.state_of(self.model)}
            content = io.BytesIO()  # torch would report a full disk as a failed assertion of its own
            torch.save(state, content)
            with replacing(self._state_file) as draft:
                draft.write_bytes(content.getvalue())
