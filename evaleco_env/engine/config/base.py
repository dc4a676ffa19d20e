"""What every game's config and conditions have in common."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self

from evaleco_env.engine.config.frozen import Frozen, setting
from evaleco_env.engine.terms import MAX_ROUNDS

DEFAULT_CONDITION = "baseline"


class GameConfig(Frozen):
    """Everything that defines a world, apart from the seed and who plays. Each game has a subclass."""

    rounds: int = setting(40, "Length of the game; it takes one step fewer.", ge=2, le=MAX_ROUNDS)

    synonyms: ClassVar[Mapping[str, str]] = {"n_rounds": "rounds"}

    def edited(self, values: dict[str, Any]) -> Self:
        """`replace`, with whatever a user's changes imply for the other settings."""
        return self.replace(**values)

    def require_complete(self) -> None:
        """The checks that wait until a world file, keywords and conditions have all been applied."""


class Condition(NamedTuple):
    """A named change to the config."""

    name: str
    group: str
    description: str
    settings: Mapping[str, Any]  # `shocks` are added to the config's; any other value replaces its own
    adjustable: Mapping[str, Any]  # settings too, but a keyword or a world file may give others


class Conditions(dict[str, Condition]):
    def define(
        self,
        group: str,
        name: str,
        description: str,
        adjustable: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        self[name] = Condition(
            name, group, description, MappingProxyType(settings), MappingProxyType(adjustable or {})
        )


class Need(NamedTuple):
    """Something that must hold for a setting to have an effect."""

    remedy: str  # completes "it needs …"; it may name a field of the {entry}
    is_met: Callable[[Any, Any], object]  # of the config, and of the list's entry if it is about one


PROMPTS = Need("a language model in a seat", lambda c, _: True)  # only the job can tell
