"""Finding the policy packages by name. The environment never imports them until one is asked for."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from evaleco_env.errors import PolicyError

_INSTALLED_IN = Path(__file__).resolve().parent.parent


def load(entry_point: str) -> Any:
    """The object that `package.module:attribute` names, in one of evaleco's own packages."""
    module, attribute = entry_point.split(":")
    package = module.partition(".")[0]
    spec = find_spec(package)
    if spec is None:
        raise PolicyError(f"evaleco's package {package!r} is missing; install evaleco again.")
    found = Path(spec.origin or next(iter(spec.submodule_search_locations or ()), package)).resolve()
    if found != _INSTALLED_IN / package / "__init__.py":
        raise PolicyError(
            f"{found} shadows evaleco's own package {package!r}. Rename it, or run from another folder."
        )
    return getattr(import_module(module), attribute)
