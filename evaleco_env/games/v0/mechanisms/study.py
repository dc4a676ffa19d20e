"""What a case study declares, and the helpers to declare it with."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from evaleco_env.engine.config.base import Condition, Need
from evaleco_env.engine.config.frozen import Frozen, setting
from evaleco_env.engine.quantities import Quantity
from evaleco_env.engine.records import Record
from evaleco_env.engine.terms import ROLES

if TYPE_CHECKING:  # a study's settings meet the paper's in `Config`; doing so here would slow the import
    from evaleco_env.games.v0.config.settings import WorldSettings

    BaseSettings = WorldSettings
else:
    BaseSettings = Frozen

Views = tuple[str, ...]
PROVIDERS, STATE = ("provider", "provider_brief"), ("state",)
_EVERYONE = (*ROLES, "provider_brief", "state")

ASSUMED_FOR = "assumed_for"


class CaseStudy(NamedTuple):
    switches: Mapping[str, Callable[[Any], bool]]  # by mechanism: whether a config turns it on
    conditions: Mapping[str, Condition]
    needs: Mapping[str, tuple[Need, ...]]  # by setting, for it to have an effect
    fields: Mapping[str, Mapping[str, Views]]  # by mechanism: what it adds to observations
    quantities: Mapping[str, Quantity]
    briefed: tuple[str, ...] = ()  # the settings that seats may know, or that their heuristics follow
    requires: Mapping[str, str] = {}  # by setting: the switch without which a change to it is refused
    actions: Mapping[str, Mapping[str, Mapping[str, str]]] = {}  # by mechanism and role: the entries it adds
    also_shows: Mapping[str, str] = {}  # by mechanism: another, whose fields come with its own
    spelled_out: Mapping[str, Callable[[Any], Any]] = {}  # by setting: its value in full, for a run's record


class News(NamedTuple):
    kind: str
    text: str
    subject: int  # a provider, or NONE


def assumed(mechanisms: str, default: Any, description: str, **limits: Any) -> Any:
    """A setting whose value the study's design leaves open. Its module gives the reason."""
    mark = {ASSUMED_FOR: mechanisms.split()}
    return setting(default, f"{description} Our assumption.", json_schema_extra=mark, **limits)


def seen_by(fields: type[Record], **restricted: Views) -> dict[str, Views]:
    """The views that have each of the fields: all of them, unless it is restricted."""
    return dict.fromkeys(fields.__annotations__, _EVERYONE) | restricted


def quantity(path: str, axes: str, description: str) -> Quantity:
    return Quantity(path, axes, description, by_default=False)


def by_name(values: dict[str, Any], form: str) -> str:
    return ", ".join(f"{name} {value:{form}}" for name, value in values.items())


def but_zeros(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}


def every(rounds: int) -> str:
    return "Every round" if rounds == 1 else f"Every {rounds} rounds"
