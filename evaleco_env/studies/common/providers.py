"""Who plays the providers: the heuristics, or providers that adapt, for claims about what they will do.

Under `Search(("portfolio", "focus"), repeats=5).arm("media_dominant")`, all providers are searched at once
under the arm's config, each for its own market share, for `Setup.search_budget` episodes on seeds of the
search's own. What it finds plays the held-out seeds, and is read from the results like any other arm.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.lineup import Policies
from evaleco_env.engine.policy import Policy
from evaleco_env.games.v0.config.opening import present_providers
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.statistics import Estimate, estimate, held_out_seeds, known_mean, paired_effect
from evaleco_env.studies.common.arms import Arm, Setup

HEURISTIC, SEARCHED = "heuristic", "searched"


@dataclass(frozen=True)
class Providers:
    """The paper's heuristics, or those that the user seated."""

    name: ClassVar[str] = HEURISTIC

    def arm(self, condition: str) -> Arm:
        return Arm(condition)

    def independent(self, values: np.ndarray) -> np.ndarray:
        """[seed, ...] as rows that are independent of each other."""
        return values

    def level(self, values: np.ndarray) -> Estimate:
        return estimate(self.independent(values))

    def change(self, treated: np.ndarray, control: np.ndarray) -> Estimate:
        """Paired, over the rows that have both values."""
        return paired_effect(self.independent(treated), self.independent(control)).difference


HEURISTICS = Providers()


@dataclass(frozen=True)
class Search(Providers):
    """Each provider holds its `levers` constant for the game; the others stay as they open.

    The levers are `portfolio`, `focus` (a lean toward each skill), `orientation` and `declaration` (an
    exaggeration of the safety allocation). One that does not count under an arm's config is left out.
    A provider that the user seats by its agent's name keeps that policy.
    """

    name: ClassVar[str] = SEARCHED
    levers: tuple[str, ...]
    repeats: int = 1  # independent searches, which share out the held-out seeds
    effort: float = 1.0  # the part of the search budget that each gets
    keeping: Arm | None = None  # a searched arm with as many repeats, whose other levers stay as found

    def __call__(self, setup: Setup, scenario: Scenario) -> Policies:
        chosen, budget = setup.policies_in(scenario.config), math.ceil(self.effort * setup.search_budget)
        kept: Any = None
        if self.keeping and self.keeping.players:
            kept = self.keeping.players(setup, setup.scenario(self.keeping))["provider"]
        found = _found(setup.joint_search, self, scenario.config, budget, tuple(chosen.items()), kept)
        return {**chosen, "provider": found}

    def arm(self, condition: str) -> Arm:
        return Arm(condition, players=self)

    def independent(self, values: np.ndarray) -> np.ndarray:
        """Each search's mean over its seeds. An interval over these covers the searches' luck too."""
        search_of = np.array(held_out_seeds(len(values))) % self.repeats
        return np.array([known_mean(values[search_of == each], axis=0) for each in np.unique(search_of)])


@dataclass(frozen=True)
class OneOverstating:
    """What a search found, except that on each seed one provider, in turn, exaggerates `by` this much.

    Against the search's own arm, it shows whether a provider had a better reply than the one found.
    """

    search: Search
    by: float

    def __call__(self, setup: Setup, scenario: Scenario) -> Policies:
        found: dict[str, Any] = dict(self.search(setup, scenario))
        deviating = found["provider"].with_one_overstating(self.by, present_providers(scenario.config))
        return {**found, "provider": deviating}

    def deviates(self, setup: Setup, config: Config) -> np.ndarray:
        """[seed, provider] bool"""
        providers = np.array(present_providers(config))
        turn = np.array(setup.seeds) // self.search.repeats % len(providers)
        return providers[turn, None] == np.arange(len(config.providers))


@lru_cache(maxsize=64)  # a study may play what one search found in several arms
def _found(
    evolve: Callable[..., Policy], search: Search, config: Config, budget: int, chosen: Any, kept: Any
) -> Policy:
    scenario = Scenario.of("baseline", config)
    return evolve(scenario, search.levers, search.repeats, kept, policies=dict(chosen), budget=budget)
