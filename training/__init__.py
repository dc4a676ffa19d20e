"""Training with Stable-Baselines3, and trained networks as policies.

Loading and playing a trained policy needs no torch. The other names import it when first used.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from evaleco_env.errors import MissingExtraError
from training.checkpoint import load_policy, save_policy
from training.network import TrainedPolicy

if TYPE_CHECKING:
    from training.export import export_policy
    from training.trainer import train
    from training.vec_env import make_vec_env

__all__ = ["TrainedPolicy", "export_policy", "load_policy", "make_vec_env", "save_policy", "train"]

_NEEDING_TORCH = {"export_policy": "export", "make_vec_env": "vec_env", "train": "trainer"}


def require_extra() -> None:
    if not all(map(find_spec, ("torch", "stable_baselines3", "sb3_contrib", "tensorboard"))):
        raise MissingExtraError.of("train", "Training")


def __getattr__(name: str) -> Any:
    if name not in _NEEDING_TORCH:
        raise AttributeError(f"module 'training' has no attribute {name!r}")
    require_extra()
    return getattr(import_module(f"training.{_NEEDING_TORCH[name]}"), name)
