"""The parts of a world: providers, benchmarks, consumers, funders and shocks."""

import reprlib
import unicodedata
from collections.abc import Mapping, Set
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from evaleco_env.engine.config.frozen import Fraction, Frozen, FrozenMap, frozen_map, refuse_switches
from evaleco_env.engine.terms import MAX_ROUNDS
from evaleco_env.errors import ConfigError, unknown_name
from evaleco_env.games.common.terms import (
    AREAS,
    DIMENSIONS,
    FOCUS_RANGE,
    Category,
    Dimension,
    FunderType,
    MandateTier,
    PrivacyType,
    Severity,
)
from evaleco_env.text_files import without_repeats

_UNPRINTABLE = ("Cc", "Cs", "Zl", "Zp")  # control characters, half characters and line breaks
_SMALLEST_PART = 1e-9  # of the market; the product of two far smaller ones would be 0
_SUM_TOLERANCE = 0.025  # the reference model's own homogeneous needs sum to 1.02


def in_order_of(axis: tuple[str, ...]) -> BeforeValidator:
    """Takes a vector as a list in the order of `axis`, or as a mapping with those names."""

    def as_vector(value: Any) -> Any:
        if isinstance(value, Mapping):
            value = without_repeats((str(key).lower(), level) for key, level in value.items())
            for key in value:
                if key not in axis:
                    raise ValueError(unknown_name("entry", key, axis))
            value = [value.get(name, 0.0) for name in axis]
        if isinstance(value, str | bytes | Set) or not hasattr(value, "__len__") or len(value) != len(axis):
            raise ValueError(
                f"expected {len(axis)} numbers, for {', '.join(axis)} (got {reprlib.repr(value)})."
            )
        refuse_switches(value)
        return list(value)

    return BeforeValidator(as_vector)


def _sums_to_one(values: tuple[float, ...]) -> tuple[float, ...]:
    if abs(sum(values) - 1) > _SUM_TOLERANCE:
        raise ValueError(f"expected numbers that sum to 1 (these sum to {sum(values):g}).")
    return values


def _printable(name: str) -> str:
    if not name.strip() or any(unicodedata.category(letter) in _UNPRINTABLE for letter in name):
        raise ValueError(f"expected a name of printable characters on one line (got {name!r}).")
    return name


Name = Annotated[str, Field(max_length=80), AfterValidator(_printable)]
Skills = Annotated[tuple[Fraction, ...], in_order_of(DIMENSIONS)]
Weights = Annotated[Skills, AfterValidator(_sums_to_one)]
Portfolio = Annotated[tuple[Fraction, ...], in_order_of(AREAS), AfterValidator(_sums_to_one)]
FocusLevel = Annotated[float, Field(ge=FOCUS_RANGE[0], le=FOCUS_RANGE[1])]
Amount = Annotated[float, Field(ge=0, le=1e15)]
ConsumerClass = Literal["individual", "organization"]


class Provider(Frozen):
    """A model provider as it enters round 0."""

    axes = {"capability": DIMENSIONS, "portfolio": AREAS}  # noqa: RUF012

    name: Name
    description: str = ""
    capability: Skills
    portfolio: Portfolio = (0.55, 0.15, 0.30)
    focus: Annotated[Mapping[str, FocusLevel], *frozen_map()] = Field(default_factory=FrozenMap)
    benchmark_orientation: Fraction = 0.8
    cost_advantage: Fraction = 0.0
    brand_recognition: Annotated[float, Field(gt=0, le=1)] = 0.5
    belief_learning_rate: Fraction = 0.15
    open_source: bool = False
    openness: Fraction = 1.0  # how much an open-source provider's release teaches its rivals
    budget_floor: Amount = 0.0
    discretionary_budget: Amount = 0.0  # counts only towards submissions to a company evaluator
    mandate_tier: MandateTier = "sb53"  # the narrowest transparency mandate that covers it

    @property
    def safety_floor(self) -> float:
        """The least that it may plan to spend on safety."""
        return 0.10 if self.open_source else 0.15


class Benchmark(Frozen):
    """An entry of the evaluator's pool."""

    axes = dict.fromkeys(("weights", "holdout_anchor"), DIMENSIONS)

    name: Name
    description: str = ""
    tags: tuple[str, ...] = ()
    weights: Weights
    holdout_anchor: Weights | None = None  # what a partial holdout measures; `weights` if left out
    noise_sigma: Fraction = 0.07
    samples: Annotated[int, Field(ge=1, le=10**9)] = 1000
    baseline_type: PrivacyType = "public"  # its type on the `baseline` rung


class Profile(Frozen):
    """A use case. With each archetype of its class it forms one consumer segment."""

    axes = {"needs": DIMENSIONS}  # noqa: RUF012

    name: Name
    consumer_class: ConsumerClass = "individual"
    population: Annotated[float, Field(ge=_SMALLEST_PART, le=1e12)]
    needs: Weights
    benchmark_preferences: Annotated[Mapping[str, Annotated[float, Field(gt=0, le=1)]], *frozen_map()] = (
        Field(default_factory=FrozenMap)
    )
    field_keywords: tuple[str, ...] = ()
    exposed_to: tuple[Category, ...] = ()  # incidents of these kinds hurt it twice as much


class Archetype(Frozen):
    """A way of choosing a provider."""

    name: Name
    consumer_class: ConsumerClass = "individual"
    mix: Annotated[float, Field(ge=_SMALLEST_PART, le=1)]
    initial_trust: Fraction
    switching_cost: Fraction
    switching_threshold: Fraction
    cost_sensitivity: Fraction
    heeds_advisories: bool = False


class Funder(Frozen):
    """A source of money that decides every `cooldown` rounds."""

    name: Name
    type: FunderType
    mission: str = ""
    capital: Amount  # dollars
    deployment_fraction: Fraction = 0.1
    cooldown: Annotated[int, Field(ge=1, le=100)] = 4
    growth_rate: Fraction = 0.07


class Shock(Frozen):
    """An outside event at the start of a round: a story, a change to one provider, or both."""

    name: Name
    round: Annotated[int, Field(ge=1, lt=MAX_ROUNDS)]
    narrative: str = ""  # shown to providers, funders and the regulator
    narrative_rounds: Annotated[int, Field(ge=1, le=MAX_ROUNDS)] = 3
    provider: Name | None = None
    dimensions: Annotated[tuple[Dimension, ...], Field(min_length=1)] = DIMENSIONS
    catch_up: Annotated[float, Field(ge=0, le=10)] = 0.0  # rise to this multiple of the best rival
    boost: Annotated[float, Field(ge=-1, le=1)] = 0.0  # then add this
    incident: Severity = "none"  # an incident of this severity, in place of the round's draw

    @model_validator(mode="after")
    def _has_an_effect(self) -> Self:
        changes_a_provider = bool(self.catch_up or self.boost or self.incident != "none")
        if changes_a_provider and self.provider is None:
            raise ValueError("a shock with catch_up, boost or incident must name its provider.")
        if not changes_a_provider and not self.narrative:
            raise ValueError("a shock needs a narrative, catch_up, boost or incident.")
        return self


def require_tagged(edited: Any, before: Any) -> None:
    """A new preference for a word that no benchmark is tagged with would silently count for nothing."""
    known = {word for profile in before.profiles for word in profile.benchmark_preferences}
    tags = [tag.lower() for benchmark in edited.benchmarks for tag in benchmark.tags or [benchmark.name]]
    all_tags = " ".join(tags)
    for profile in edited.profiles:
        for word in profile.benchmark_preferences.keys() - known:
            if word.lower() not in all_tags:
                problem = unknown_name("benchmark tag", word, dict.fromkeys(tags))
                raise ConfigError(f"In the benchmark_preferences of {profile.name!r}: {problem}")


def following_its_weights(benchmark: Benchmark, before: Any) -> Benchmark:
    """A holdout is scored on its anchor, so an inherited one would leave new weights unscored."""
    if "weights" not in benchmark.stated or "holdout_anchor" in benchmark.stated:
        return benchmark
    if (benchmark.weights, benchmark.holdout_anchor) in [
        (b.weights, b.holdout_anchor) for b in before.benchmarks
    ]:
        return benchmark
    return benchmark.replace(holdout_anchor=None).stating(benchmark.stated)
