"""The reference model's providers, benchmarks, consumers and funders, as the defaults of a config's lists."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import Field

from evaleco_env.engine.config.frozen import Frozen

MAX_PROVIDERS = 60
MAX_BENCHMARKS = 100
MAX_PROFILES = 100
MAX_ARCHETYPES = 12
MAX_FUNDERS = 30


@cache
def _default_world() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("default_world.toml").read_text(encoding="utf-8"))


def listed(key: str, description: str, least: int, most: int, model: type[Frozen] | None = None) -> Any:
    """A list that defaults to the default world's."""

    @cache
    def default() -> tuple[Any, ...]:
        return tuple(model(**each).stating(()) if model else each for each in _default_world()[key])

    return Field(
        default_factory=lambda: default(), min_length=least, max_length=most, description=description
    )
