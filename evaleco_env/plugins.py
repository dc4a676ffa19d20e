"""Loading the policy packages, which depend on this one, by name.

Many RL projects have a `baselines.py` or a `training.py` of their own. Where one hides evaleco's package,
that is imported as a submodule of this module, so its modules must import each other relatively.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_INSTALLED_IN = Path(__file__).resolve().parent.parent
__path__ = [str(_INSTALLED_IN)]


def load(entry_point: str) -> Any:
    """The object that `package.module:attribute` names, in one of evaleco's own packages."""
    module, attribute = entry_point.split(":")
    package = module.partition(".")[0]
    origin = getattr(find_spec(package), "origin", None)
    is_ours = origin is not None and Path(origin).resolve() == _INSTALLED_IN / package / "__init__.py"
    return getattr(import_module(module if is_ours else f"{__name__}.{module}"), attribute)
