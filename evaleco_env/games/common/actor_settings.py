"""The lists of actors that the config of either game has, and the checks that they agree."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

from pydantic import model_validator

from evaleco_env.engine.config.base import GameConfig
from evaleco_env.engine.config.frozen import setting
from evaleco_env.errors import unknown_name
from evaleco_env.games.common.actors import (
    Archetype,
    Benchmark,
    Funder,
    Profile,
    Provider,
    Shock,
    following_its_weights,
    require_tagged,
)
from evaleco_env.games.common.default_world import (
    MAX_ARCHETYPES,
    MAX_BENCHMARKS,
    MAX_FUNDERS,
    MAX_PROFILES,
    MAX_PROVIDERS,
    listed,
)
from evaleco_env.games.common.terms import MAX_SHOCKS

MOST_POPULATION_RATIO = 1e8  # past this, head counts have been mixed with fractions


class ActorSettings(GameConfig):
    providers: tuple[Provider, ...] = listed("providers", "The roster.", 2, MAX_PROVIDERS, Provider)
    benchmarks: tuple[Benchmark, ...] = listed(
        "benchmarks", "The evaluator's pool.", 1, MAX_BENCHMARKS, Benchmark
    )
    profiles: tuple[Profile, ...] = listed("profiles", "Consumers' use cases.", 1, MAX_PROFILES, Profile)
    archetypes: tuple[Archetype, ...] = listed(
        "archetypes", "Consumers' ways of choosing.", 1, MAX_ARCHETYPES, Archetype
    )
    funders: tuple[Funder, ...] = listed("funders", "The funders.", 1, MAX_FUNDERS, Funder)
    shocks: tuple[Shock, ...] = setting((), "Scheduled outside events.", max_length=MAX_SHOCKS)

    enable_media: bool = setting(True, "Whether coverage reaches anyone.")
    enable_funders: bool = setting(True, "Whether the funders take part.")
    enable_regulators: bool = setting(True, "Whether the regulator takes part.")
    enable_incidents: bool = setting(True, "Whether incidents occur by chance.")
    enable_introductions: bool = setting(True, "If off, only the opening benchmarks ever exist.")
    homogeneous_consumers: bool = setting(False, "Every segment has the same needs.")

    synonyms: ClassVar[Mapping[str, str]] = {"segments": "profiles", "n_rounds": "rounds"}

    @model_validator(mode="after")
    def _actors_agree(self) -> Self:
        for key in ("providers", "benchmarks", "profiles", "archetypes", "funders"):
            require_distinct(key, (entry.name for entry in getattr(self, key)))
        shocked = [shock.provider for shock in self.shocks if shock.provider is not None]
        require_known("shocks", "provider", shocked, [provider.name for provider in self.providers])
        populations = [profile.population for profile in self.profiles]
        if max(populations) > MOST_POPULATION_RATIO * min(populations):
            raise ValueError(
                f"populations are relative, and {max(populations):g} is over {MOST_POPULATION_RATIO:g} "
                f"times {min(populations):g}. State them all in one unit."
            )
        classes = {archetype.consumer_class for archetype in self.archetypes}
        for profile in self.profiles:
            if profile.consumer_class not in classes:
                raise ValueError(
                    f"the profile {profile.name!r} needs an archetype of class {profile.consumer_class!r}."
                )
        return self

    def edited(self, values: dict[str, Any]) -> Self:
        if "benchmarks" in values:
            values["benchmarks"] = tuple(following_its_weights(each, self) for each in values["benchmarks"])
        edited = self.replace(**values)
        require_tagged(edited, self)
        return edited


def require_distinct(where: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{where}: {name!r} appears {count} times; expected each name once.")


def require_known(where: str, kind: str, names: Iterable[str], valid: list[str]) -> None:
    for name in names:
        if name not in valid:
            raise ValueError(f"{where}: {unknown_name(kind, name, valid)}")
