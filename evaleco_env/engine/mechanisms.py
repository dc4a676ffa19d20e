"""A user's own mechanism: plain NumPy that runs between rounds, on a game's named arrays."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from evaleco_env.engine.imports import build, import_named, is_import_path, split_options
from evaleco_env.engine.terms import ROLES
from evaleco_env.errors import ConfigError, briefly, require_name

_OF_WORLDS = "round present uniform normal"
_OF_A_TRACE = """any_seat at benchmark_gap benchmark_names condition config game hhi notes policies
provider_gaps provider_names quantities returns rewards seeds unchanging usage valid"""
RESERVED_NAMES = frozenset(f"{_OF_WORLDS} {_OF_A_TRACE}".split())
"""Members that would hide a field of the same name."""


class Field(NamedTuple):
    """An array that a mechanism keeps for each world. It is 0 when an episode starts."""

    axes: str = ""  # such as "P" for a value per provider, or "P 3"
    description: str = ""
    seen_by: str | tuple[str, ...] = ()  # the roles whose observations, with the state, gain it
    low: float = 0.0  # the bounds of a field that is seen
    high: float = 1.0

    @property
    def views(self) -> tuple[str, ...]:
        roles = _listed(self.seen_by)
        return (*roles, "state") if roles else ()


class Mechanism:
    """Runs after every round, round 0 included, before anyone observes it or is rewarded.

    Like a policy, it keeps nothing about an episode in itself, and treats each world on its own. Its state
    goes in `fields`, which are copied, undone and reset with the world, and which rewards and traces have.
    """

    fields: Mapping[str, Field] = {}

    def apply(self, worlds: Any) -> None:
        """`worlds` has the quantities and fields, each [worlds, ...], and `uniform` and `normal`."""
        raise NotImplementedError("A mechanism needs a method apply(self, worlds).")


class NamedMechanism(NamedTuple):
    name: str  # as `module:attribute[options]`, if it was given so
    mechanism: Mechanism


MechanismsLike = Any
"""A mechanism, its class or its name as `module:attribute`, or a list of those."""


def load_mechanisms(given: MechanismsLike, *, allow_import: bool) -> tuple[NamedMechanism, ...]:
    loaded = tuple(_load(each, allow_import) for each in _listed(given) if each is not None)
    fields_of(loaded)
    return loaded


def fields_of(mechanisms: Iterable[NamedMechanism]) -> tuple[tuple[str, Field], ...]:
    fields: dict[str, Field] = {}
    for name, mechanism in mechanisms:
        if not isinstance(mechanism.fields, Mapping):
            raise ConfigError(f"{name}: fields must be a dict, as in {{'tax': Field('P')}}.")
        for key, field in mechanism.fields.items():
            if key in fields or not key.isidentifier() or not isinstance(field, Field):
                raise ConfigError(f"{name}: {key!r} must be an evaleco_env.Field with a name of its own.")
            if not isinstance(field.axes, str):
                raise ConfigError(
                    f"{name}: the axes of {key!r} are text, as in 'P 3', not {briefly(field.axes)}."
                )
            for role in field.views[:-1]:
                require_name("role", role, ROLES)
            if not field.low <= 0 <= field.high or field.low == field.high:
                raise ConfigError(
                    f"{name}: the bounds of {key!r} must differ and hold 0, at which it starts."
                )
            fields[key] = field._replace(seen_by=field.views[:-1])
    return tuple(fields.items())


def _listed(given: Any) -> list[Any]:
    is_one = isinstance(given, str | NamedMechanism) or not isinstance(given, Iterable)
    return [given] if is_one else list(given)


def _load(given: Any, allow_import: bool) -> NamedMechanism:
    if isinstance(given, NamedMechanism):
        return given
    found, options = given, dict[str, Any]()
    if isinstance(given, str) and is_import_path((parts := split_options(given))[0]):
        found, options = import_named(parts[0], "mechanism", allow_import), parts[1]
    kind = found if inspect.isclass(found) else type(found)
    if not issubclass(kind, Mechanism):
        raise ConfigError(
            "A mechanism is an evaleco_env.Mechanism, or names one as module:attribute; "
            f"not {briefly(given)}."
        )
    name = given.strip() if isinstance(given, str) else f"{kind.__module__}:{kind.__qualname__}"
    return NamedMechanism(
        name, build(found, f"the mechanism {name!r}", options) if found is kind or options else found
    )
