"""Consumer segments: who they are, how many, and which benchmarks they heed."""

from typing import NamedTuple

import numpy as np

from evaleco_env.games.common.actor_settings import ActorSettings
from evaleco_env.games.common.actors import Archetype, Benchmark, Profile
from evaleco_env.games.common.sizes import Sizes
from evaleco_env.games.common.terms import Category

AVERAGE_NEEDS = (0.22, 0.09, 0.23, 0.17, 0.26, 0.05)  # sums to 1.02, as in the reference model
UNMATCHED_RELEVANCE = 0.1
FIELD_RELEVANCE = 1.5
INDIVIDUALS_EXPOSED_TO: tuple[Category, ...] = ("misinformation", "misuse")


class Segment(NamedTuple):
    """The consumers who share a use case and a way of choosing."""

    profile: Profile
    archetype: Archetype
    needs: tuple[float, ...]  # [D]

    @property
    def name(self) -> str:
        return f"{self.profile.name}_{self.archetype.name}"

    @property
    def is_organization(self) -> bool:
        return self.profile.consumer_class == "organization"

    def is_exposed_to(self, category: Category) -> bool:
        return category in self.profile.exposed_to or (
            category in INDIVIDUALS_EXPOSED_TO and not self.is_organization
        )


def segments(config: ActorSettings) -> list[Segment]:
    return [
        Segment(profile, archetype, AVERAGE_NEEDS if config.homogeneous_consumers else profile.needs)
        for profile in config.profiles
        for archetype in config.archetypes
        if archetype.consumer_class == profile.consumer_class
    ]


def sizes_of(config: ActorSettings) -> Sizes:
    return Sizes(len(config.providers), len(config.benchmarks), len(segments(config)), len(config.funders))


def segment_fractions(config: ActorSettings) -> np.ndarray:
    """Each segment's part of the market: [S]."""
    class_mix = {
        kind: sum(each.mix for each in config.archetypes if each.consumer_class == kind)
        for kind in ("individual", "organization")
    }
    people = np.array(
        [
            each.profile.population * each.archetype.mix / class_mix[each.profile.consumer_class]
            for each in segments(config)
        ]
    )
    return people / people.sum()


def relevance(profile: Profile, benchmark: Benchmark) -> float:
    """How much a use case cares for a benchmark, from the keywords found in its tags."""
    tags = (" ".join(benchmark.tags) or benchmark.name).lower()
    matched = [weight for word, weight in profile.benchmark_preferences.items() if word.lower() in tags]
    in_its_field = profile.consumer_class == "organization" and any(
        word.lower() in tags for word in profile.field_keywords
    )
    return max(matched, default=UNMATCHED_RELEVANCE) * (FIELD_RELEVANCE if in_its_field else 1.0)


def relevances(config: ActorSettings) -> np.ndarray:
    """[B, S]."""
    by_profile = {each.name: [relevance(each, b) for b in config.benchmarks] for each in config.profiles}
    return np.transpose([by_profile[segment.profile.name] for segment in segments(config)])
