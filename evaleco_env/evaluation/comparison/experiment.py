"""What to compare, as flags or an experiment file state it."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.files import read_settings_file
from evaleco_env.engine.config.frozen import Frozen
from evaleco_env.errors import ConfigError

FORMAT_VERSION = 1
DEFAULT_SEEDS, MOST_SEEDS = 200, 20_000
DEFAULT_SEAT = "provider_0"
_LABELLED = re.compile(r"([^=\[:]*)=(.*)", re.DOTALL)  # an = among options or in a path is no label's

Name = Annotated[str, Field(pattern=r"\S")]


class Contender(Frozen):
    label: Name
    policy: Annotated[tuple[Name, ...], Field(min_length=1)]  # several are the training seeds of one method

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        labelled = _LABELLED.fullmatch(given)
        label, name = labelled.groups() if labelled else (given, given)
        return {"label": label.strip(), "policy": name.strip()}

    @field_validator("policy", mode="before")
    @classmethod
    def _one_or_many(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @model_validator(mode="after")
    def _counts_each_once(self) -> Self:
        _require_distinct("policy", list(self.policy))
        return self


class AdHocTask(Frozen):
    """A seat in a condition, with no pass criterion."""

    name: Name | None = None
    condition: str = DEFAULT_CONDITION
    config: Name | None = None  # a world file's path
    settings: dict[str, Any] = Field(default_factory=dict)
    seat: str = DEFAULT_SEAT
    reward: str | None = None
    others: dict[str, str] = Field(default_factory=dict)

    @property
    def title(self) -> str:
        """A changed world does not pass for the registered condition."""
        return self.name or self.condition + ("_custom" if self.config or self.settings else "")


class Experiment(Frozen):
    tasks: tuple[Name, ...] = ()
    ad_hoc_tasks: tuple[AdHocTask, ...] = ()
    policies: Annotated[tuple[Contender, ...], Field(min_length=1)]  # the first is the reference
    seeds: Annotated[int, Field(ge=1, le=MOST_SEEDS)] = DEFAULT_SEEDS
    population: bool = False
    cross_play: bool = False
    trajectories: bool = False

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if not (self.tasks or self.ad_hoc_tasks):
            raise ValueError("There is nothing to play: give tasks or ad_hoc_tasks.")
        _require_distinct("label", [contender.label for contender in self.policies])
        return self


def _require_distinct(kind: str, names: list[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"The {kind} {name!r} appears twice.")


def read_experiment(path: Path) -> Experiment:
    stated = read_settings_file(path, "experiment", "tasks and policies", FORMAT_VERSION)
    try:
        return Experiment(**stated)
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None
