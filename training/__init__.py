"""Training by PPO, SAC, IPPO and MAPPO, and trained networks as policies.

Loading and playing a trained policy needs no torch. The other names import it when first used.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING, Any

from .checkpoint import load_policy, save_policy
from .network import TrainedPolicy

if TYPE_CHECKING:
    from .api import make_vec_env, train
    from .export import export_policy
    from .modules import TorchPolicy

__all__ = [
    "TorchPolicy",
    "TrainedPolicy",
    "export_policy",
    "load_policy",
    "make_vec_env",
    "save_policy",
    "train",
]

_NEEDING_TORCH = {"export_policy": "export", "make_vec_env": "api", "train": "api"}


def __getattr__(name: str) -> Any:
    if name == "TorchPolicy":  # whoever has a module has torch, and it needs nothing else
        return _import_module(".modules", __name__).TorchPolicy
    if name not in _NEEDING_TORCH:
        raise AttributeError(f"module 'training' has no attribute {name!r}")
    _import_module(".job", __name__).require_extra()
    return getattr(_import_module(f".{_NEEDING_TORCH[name]}", __name__), name)
