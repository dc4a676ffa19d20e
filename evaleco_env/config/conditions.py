"""Every named condition, as the settings that it changes."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple


class Condition(NamedTuple):
    """A named change to the config."""

    name: str
    group: str
    description: str
    settings: Mapping[str, Any]  # `shocks` are added to the config's; any other value replaces its own


_registry: dict[str, Condition] = {}
CONDITIONS: Mapping[str, Condition] = MappingProxyType(_registry)

DEFAULT_CONDITION = "baseline"
ALIASES = {
    "full_ecosystem": "public_only",
    "initial_uniform": "initial_uniform_capability",
    "fixed_public": "cadence_static",
}
"""The reference model's other names."""


def _define(group: str, name: str, description: str, **settings: Any) -> None:
    _registry[name] = Condition(name, group, description, MappingProxyType(settings))


_define("privacy", "public_only", "Every benchmark is public.", privacy="public_only")
# It sets nothing: it is the config's default, and so any other rung replaces it.
_define("privacy", "baseline", "8 public, 3 partial and 2 private benchmarks. The default rung.")
_define("privacy", "private_dominant", "Every benchmark has a partial holdout.", privacy="private_dominant")
_define("privacy", "private_only", "Every benchmark is private.", privacy="private_only")
_define("privacy", "iid_holdout", "Holdouts that lag but measure the same skills.", privacy="iid_holdout")

_define("ablation", "no_media", "No coverage reaches anyone.", enable_media=False)
_define("ablation", "no_funders", "Budgets come from revenue alone.", enable_funders=False)
_define("ablation", "no_regulator", "There is no regulator.", enable_regulators=False)
_define("ablation", "no_incidents", "No incident occurs by chance.", enable_incidents=False)
_define("ablation", "no_opensource", "The open-source provider is removed.", enable_open_source=False)
_define("ablation", "homogeneous_consumers", "All segments have the same needs.", homogeneous_consumers=True)
_define(
    "ablation",
    "initial_uniform_capability",
    "Every provider opens with the roster's mean skills.",
    initial_market="uniform",
)
_define(
    "ablation",
    "initial_uniform_allocation",
    "Every provider opens with the roster's mean portfolio.",
    uniform_allocation=True,
)
_define(
    "ablation",
    "no_benchmark_orientation",
    "R&D follows users alone, never benchmarks.",
    benchmark_orientation=0.0,
    benchmark_orientation_mode="fixed",
)
_define("ablation", "cadence_static", "Only the opening benchmarks exist.", enable_introductions=False)
_define("ablation", "cadence_every_8", "Benchmarks arrive every 8 rounds.", benchmark_introduction_interval=8)

_define(
    "evaluator",
    "dynamic_evaluator",
    "The evaluator is an agent that introduces and retires benchmarks, all public.",
    evaluator_mode="dynamic",
    privacy="public_only",
)
