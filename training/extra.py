"""Whether the libraries that training needs are installed."""

from importlib.util import find_spec

from evaleco_env.errors import MissingExtraError


def require_extra() -> None:
    if not all(map(find_spec, ("torch", "stable_baselines3", "sb3_contrib", "tensorboard"))):
        raise MissingExtraError.of("train", "Training")
