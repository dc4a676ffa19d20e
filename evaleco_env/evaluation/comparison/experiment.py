"""What to compare, as flags or an experiment file state it."""

import re
from itertools import count
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.files import read_settings_file
from evaleco_env.engine.config.frozen import Frozen
from evaleco_env.engine.lineup import policy_label
from evaleco_env.engine.measure import Direction, get_measure
from evaleco_env.engine.mechanisms import load_mechanisms
from evaleco_env.engine.policy_names import make_policy
from evaleco_env.engine.registry import GameLike
from evaleco_env.engine.rewards import load_rewards
from evaleco_env.engine.task import Task
from evaleco_env.errors import ConfigError

FORMAT_VERSION = 1
DEFAULT_SEEDS, MOST_SEEDS = 200, 20_000
_LABELLED = re.compile(r"([^=\[:]*)=(.*)", re.DOTALL)  # an = among options or in a path is no label's

Name = Annotated[str, Field(pattern=r"\S")]


class Objects(dict[str, Any]):
    """A program's own policies, tasks and so on, under names that an experiment and its files can hold."""

    def name(self, given: Any) -> str:
        if isinstance(given, str):
            return given
        label = str(getattr(given, "name", None) or policy_label(given)).strip("<>")
        names = (f"<{label} {number}>" if number > 1 else f"<{label}>" for number in count(1))
        return next(name for name in names if self.setdefault(name, given) is given)

    def __missing__(self, name: str) -> str:
        return name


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
    """A `Task` as a file states it."""

    name: Name | None = None
    condition: str = DEFAULT_CONDITION
    config: Name | None = None  # a world file's path
    settings: dict[str, Any] = Field(default_factory=dict)
    seat: str = Task.seat
    teammates: tuple[str, ...] = ()
    reward: str | None = None
    others: dict[str, str] = Field(default_factory=dict)
    mechanisms: tuple[Name, ...] = ()
    measure: Name | None = None
    bar: float | None = None
    better: Direction | None = None
    first_round: int = 1

    def load(self, game: GameLike, allow_import: bool) -> Task:
        """A task imports whatever it names, so each name is first tried under the user's leave."""
        for policy in self.others.values():
            make_policy(policy, allow_import=allow_import)
        load_rewards(self.reward, allow_import=allow_import)
        load_mechanisms(self.mechanisms, allow_import=allow_import)
        if self.measure:
            get_measure(self.measure, allow_import=allow_import)
        is_changed = self.config or self.settings or self.mechanisms  # so it must not pass for the condition
        stated: dict[str, Any] = dict(self, name=self.name or self.condition + "_custom" * bool(is_changed))
        return Task(**stated, game=game)


class Experiment(Frozen):
    tasks: tuple[Name, ...] = ()
    ad_hoc_tasks: tuple[AdHocTask, ...] = ()
    policies: Annotated[tuple[Contender, ...], Field(min_length=1)]  # the first is the reference
    seeds: Annotated[int, Field(ge=1, le=MOST_SEEDS)] = DEFAULT_SEEDS
    population: bool = False
    cross_play: bool = False
    trajectories: bool = False
    game: Name | None = None
    mechanisms: tuple[Name, ...] = ()  # for every task
    reward: Name | None = None  # in place of every task's
    measures: tuple[Name, ...] = ()  # beside the usual ones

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


def read_experiment(path: Path, **changes: Any) -> Experiment:
    stated = read_settings_file(path, "experiment", "tasks and policies", FORMAT_VERSION)
    try:
        return Experiment(**stated | changes)
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None
