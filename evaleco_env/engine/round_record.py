"""What a game declares about its run folders. runs/core_record.py has the core schema."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from evaleco_env.engine.participants import Participants, Round

Json = dict[str, Any]

DECIMALS = 4
EVALUATOR = "__EVALUATOR__"
"""Stands among the providers, for money that funders give to the evaluator."""


class Series(NamedTuple):
    """Something of each stored round that the dashboard, the explorer and the terminal show."""

    title: str
    meaning: str
    unit: str  # "percent", "index", "signed", "count" or "money"
    read: Callable[[Json], Any]  # from a round: a number, or numbers by name; None if it has none
    axes: str = "P"  # "" for the whole market, "P" by provider, or another letter
    reports_safety: bool = False  # so it is drawn beside the safety that was chosen
    among: tuple[str, Callable[[Json], Any]] | None = None  # the only providers in its mean, as "sponsors"


class Section(NamedTuple):
    """An optional key of a round. Its functions of a stored round are given the whole round."""

    write: Callable[["Participants", Any], Json]  # from a world
    title: str = ""  # in game_log.md
    log: Callable[[Json], Iterable[str]] = lambda record: ()  # for a round that has the key
    series: Mapping[str, Series] = {}
    events: Mapping[str, str] = {}  # what its types of `study_events` are called where they are counted
    news: Callable[[Json], Iterable[Json]] = lambda record: ()  # further ones, for the explorer alone


class ForeignFormat(NamedTuple):
    """Another program's run folders, which have no format version."""

    config: Callable[[Json, list[str]], Any]  # from its config.json; it adds remarks for the user
    settings: Callable[[Mapping[str, Any]], Json]  # changes, from its names to ours
    needs: Callable[[Json, str], Mapping[str, Any]]  # by use case, from its config.json and condition


class RoundRecord(NamedTuple):
    """How a game's runs differ from the core schema."""

    quantities: Mapping[str, tuple[str, str, str]] = {}  # to store and chart: title, meaning and unit
    sections: Mapping[str, Section] = {}  # by key
    write: Callable[["Round"], Json] | None = None  # a schema of its own, which holds the core and `sections`
    ground_truth: Callable[["Participants", Any], Json] | None = None  # from the last world
    assumptions: Callable[[Any], Json] = lambda config: {}  # settings whose values nothing backs
    describe: Callable[[Any, Any], Json] = lambda config, world: {}  # further keys of config.json, in round 0
    described_by: Mapping[str, str] = {}  # the setting behind each of those
    foreign: ForeignFormat | None = None

    @property
    def series(self) -> dict[str, Series]:
        return {key: each for section in self.sections.values() for key, each in section.series.items()}


def at(*path: str) -> Callable[[Json], Any]:
    """Reads what is under these keys of a round, or None."""

    def read(found: Any) -> Any:
        for key in path:
            found = None if found is None else found.get(key)
        return found

    return read


def benchmark_scores(record: Json) -> dict[str, dict[str, float]]:
    """`{benchmark: {provider: score}}`. With one benchmark, the format stores only the mean scores."""
    if scores := record.get("per_benchmark_scores"):
        return dict(scores)
    return {next(iter(record.get("benchmark_params") or ["Benchmark"])): record["scores"]}


def rounded(values: ArrayLike) -> Any:
    """A float, or nested lists of them."""
    return (np.round(np.asarray(values, np.float64), DECIMALS) + 0.0).tolist()  # + 0.0 turns -0.0 into 0.0


def named(values: ArrayLike, *axes: Sequence[str]) -> dict[str, Any]:
    """Rounded values as nested dicts, with one list of names for each axis."""
    return _nest(rounded(values), axes)


def _nest(values: list[Any], axes: tuple[Sequence[str], ...]) -> dict[str, Any]:
    inner = values if len(axes) == 1 else [_nest(each, axes[1:]) for each in values]
    return dict(zip(axes[0], inner, strict=True))
