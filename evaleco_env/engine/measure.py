"""A measure: a number for each episode of a trace."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal

import numpy as np

from evaleco_env.engine.imports import import_named, is_import_path
from evaleco_env.engine.quantities import Quantity
from evaleco_env.engine.trace import Trace
from evaleco_env.errors import ConfigError, EvalEcoError, briefly, require_name, unknown_name

Direction = Literal["higher", "lower"]
MeasureLike = Any
"""A `Measure`, a function of a trace, or the name of either: evaleco's own, or `module:attribute`."""
MeasuresLike = Any
"""One of those, a list of them, or a dict that gives them names."""


@dataclass(frozen=True)
class Measure:
    """Its function gives [seed], or [seed, provider] for a figure of each provider. NaN is "undefined"."""

    function: Callable[[Trace], Any]
    name: str = ""  # by default the function's
    _: KW_ONLY
    reads: tuple[str, ...] | None = None  # quantities; None stands for those that `rollout` records unasked
    better: Direction | None = None
    title: str = field(default="", compare=False)  # in a table's heading; by default its name
    description: str = ""
    per_provider: bool = False  # tools find this out for themselves

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise ConfigError(
                f"A measure is a function of a trace, or names one; not {briefly(self.function)}."
            )
        if self.better is not None:
            require_name("direction", self.better, ("higher", "lower"))
        name = self.name or getattr(self.function, "__name__", type(self.function).__name__)
        reads = self.reads and ((self.reads,) if isinstance(self.reads, str) else self.reads)
        vars(self).update(name=name, title=self.title or name, reads=None if reads is None else tuple(reads))

    def __call__(self, trace: Trace, agent: str | None = None) -> np.ndarray:
        """Given an `agent`, a figure of each provider is that agent's, or NaN if it is no provider."""
        try:
            values = np.asarray(self.function(trace))
        except EvalEcoError:
            raise
        except Exception as error:
            quantity = getattr(error, "name", None) if isinstance(error, AttributeError) else None
            if quantity in trace.game.quantities and quantity not in (self.reads or ()):
                raise ConfigError(
                    f"The measure {self.name!r} must say that it reads {quantity!r}, "
                    f"as in evaleco_env.Measure(function, reads=[{quantity!r}, ...])."
                ) from None
            raise ConfigError(f"The measure {self.name!r} failed: {type(error).__name__}: {error}") from error
        seeds, providers = len(trace.seeds), len(trace.present)
        if values.dtype.kind not in "fiub" or values.shape not in ((seeds,), (seeds, providers)):
            raise ConfigError(
                f"The measure {self.name!r} must return a number for each seed, of shape ({seeds},) or "
                f"({seeds}, {providers}), not {values.dtype} of shape {values.shape}."
            )
        values = np.where(trace.present if values.ndim == 2 else True, values.astype(np.float64), np.nan)
        if np.isinf(values).any():
            raise ConfigError(f"The measure {self.name!r} returned infinity. Give NaN where it is undefined.")
        if agent is None or values.ndim == 1:
            return values
        role, _, index = agent.partition("_")
        return values[:, int(index)] if role == "provider" else np.full(seeds, np.nan)

    def fits(self, quantities: Iterable[str]) -> bool:
        """Whether a game, with its mechanisms, has all that it reads."""
        return set(self.reads or ()) <= set(quantities)


NAMED: dict[str, Measure] = {}
"""evaleco's own, which `games.common.measures` defines."""


def get_measure(given: MeasureLike, *, allow_import: bool = False) -> Measure:
    if isinstance(given, str) and is_import_path(given):
        found = get_measure(import_named(given, "measure", allow_import, Callable))
        name = given.partition(":")[2]  # a lambda has none of its own
        return found if found.name.isidentifier() else replace(found, name=name, title="")
    if isinstance(given, str):
        require_name("measure", given, NAMED)
        return NAMED[given]
    return given if isinstance(given, Measure) else Measure(given)


def load_measures(given: MeasuresLike, *, allow_import: bool) -> dict[str, Measure]:
    """By the names that head their columns, none of which may have another meaning."""
    listed = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    loaded: dict[str, Measure] = {}
    for name, each in given.items() if isinstance(given, Mapping) else ((None, each) for each in listed):
        measure = get_measure(each, allow_import=allow_import)
        measure = measure if name is None else replace(measure, name=str(name), title="")
        if not measure.name.isidentifier() or (NAMED | loaded).get(measure.name, measure) != measure:
            raise ConfigError(
                f"The measure {measure.name!r} needs a name of its own, made of letters, digits and _. "
                "Give it one, as in evaleco_env.Measure(function, 'my_name')."
            )
        loaded[measure.name] = replace(measure, title="") if measure.name in NAMED else measure  # as typed
    return loaded


def quantities_read(measures: Iterable[Measure], quantities: Mapping[str, Quantity]) -> list[str]:
    """What to record for them, of a world that has these quantities."""
    usual = [name for name, quantity in quantities.items() if quantity.by_default]
    names = set[str]()
    for measure in measures:
        if lacking := [name for name in measure.reads or () if name not in quantities]:
            reason = unknown_name("quantity", lacking[0], quantities)
            raise ConfigError(f"The measure {measure.name!r} reads what this world does not have. {reason}")
        names.update(usual if measure.reads is None else measure.reads)
    return sorted(names)
