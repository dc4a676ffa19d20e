"""Loading the policy packages, which depend on this one, by name.

Many RL projects have a `baselines` or a `training` of their own. That keeps its name, however evaleco was
installed. Ours is then imported as a submodule of this module, so its modules import each other relatively.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

POLICY_PACKAGES = ("baselines", "llm_policies", "training")
INSTALLED_IN = Path(__file__).resolve().parent.parent
__path__ = [str(INSTALLED_IN)]


class _UsersFirst:
    """For our packages' names: the user's code if there is any on the path, and otherwise ours."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in POLICY_PACKAGES:
            return None
        found = PathFinder.find_spec(name, [at for at in sys.path if not Path(at, "evaleco_env").is_dir()])
        folders = map(Path, (found and found.submodule_search_locations) or ())
        is_code = found and (found.origin or any(any(folder.glob("*.py")) for folder in folders))
        if found and is_code and not found.origin:
            found.loader = self  # type: ignore[assignment]
        return found if is_code else PathFinder.find_spec(name, __path__)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        """A folder of scripts, with no `__init__.py`, has no names of its own, so it lends them to ours."""

        def lent(name: str) -> Any:
            if name.startswith("_") or name not in (ours := _imported(module.__name__)).__all__:
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
            return getattr(ours, name)

        module.__getattr__ = lent


sys.meta_path.insert(0, _UsersFirst())


def own_name(module: str) -> str:
    """The usual name of one of evaleco's modules, hidden or not. Empty for any other. Nothing is run."""
    package = module.partition(".")[0]
    if package not in POLICY_PACKAGES:
        return module.removeprefix(f"{__name__}.") if package == __package__ else ""
    origin = getattr(find_spec(package), "origin", None)
    return module if origin and Path(origin).resolve() == INSTALLED_IN / package / "__init__.py" else ""


def _imported(module: str) -> Any:
    return import_module(own_name(module) or f"{__name__}.{module}")


def load(entry_point: str) -> Any:
    """The object that `package.module:attribute` names, in one of evaleco's own packages."""
    module, attribute = entry_point.split(":")
    return getattr(_imported(module), attribute)


def __getattr__(name: str) -> Any:
    """`from evaleco_env.plugins import training` gives ours, whatever else has that name."""
    if name not in POLICY_PACKAGES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _imported(name)
