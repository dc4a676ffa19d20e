"""Providers that adapt to a cell's condition, for claims about what providers will do.

    ADAPTED = Cast(Search(("portfolio", "focus"), repeats=5))
    treated, control = ADAPTED.cell("media_dominant"), ADAPTED.cell("baseline")

All providers are then searched at once under each cell's config, each for its own market share, for
`Setup.search_budget` episodes on seeds of the search's own. What it finds plays the held-out seeds, and
`results[treated]` is read like any other outcome. `ADAPTED.change` estimates a difference, and
`ADAPTED.name` is the players of its claim.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from evaleco_env import plugins
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.lineup import Policies
from evaleco_env.engine.policy import Policy
from evaleco_env.games.v0.config.opening import present_providers
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.statistics import Estimate, estimate, known_mean
from evaleco_env.studies.cells import Cell, Setup
from evaleco_env.studies.verdicts import HEURISTIC, SEARCHED, Variation, difference


@dataclass(frozen=True)
class Search:
    """Each provider holds its `levers` constant for the game; the others stay as they open.

    The levers are `portfolio`, `focus` (a lean toward each skill), `orientation` and `declaration` (an
    exaggeration of the safety allocation). One that does not count under a cell's config is left out.
    A provider that the user seats by its agent's name keeps that policy.
    """

    levers: tuple[str, ...]
    repeats: int = 1  # independent searches, which share out the held-out seeds; see `by_search`
    effort: float = 1.0  # the part of the search budget that each gets
    keeping: Cell | None = None  # a searched cell with as many repeats, whose other levers stay as found

    def __call__(self, setup: Setup, scenario: Scenario) -> Policies:
        chosen = setup.policies_in(scenario.config)
        budget = math.ceil(self.effort * setup.search_budget)
        found = _found(self, scenario.config, budget, tuple(chosen.items()), self._kept(setup))
        return {**chosen, "provider": found}

    def _kept(self, setup: Setup) -> Any:
        if self.keeping is None or self.keeping.players is None:
            return None
        return self.keeping.players(setup, setup.scenario(self.keeping))["provider"]

    def by_search(self, values: np.ndarray, setup: Setup) -> np.ndarray:
        """[seed, ...] as each search's mean over its seeds. An interval over these covers their luck."""
        search_of = np.array(setup.seeds) % self.repeats
        return np.array([known_mean(values[search_of == each], axis=0) for each in np.unique(search_of)])


@dataclass(frozen=True)
class OneOverstating:
    """What a search found, except that on each seed one provider, in turn, exaggerates `by` this much.

    Against the search's own cell, it shows whether a provider had a better reply than the one found.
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


@lru_cache(maxsize=64)  # a study may play what one search found in several cells
def _found(
    search: Search, config: Config, budget: int, chosen: tuple[tuple[str, str], ...], kept: Policy | None
) -> Policy:
    evolve, scenario = plugins.load("baselines.plans.together:evolve"), Scenario.of("baseline", config)
    return evolve(scenario, search.levers, search.repeats, kept, policies=dict(chosen), budget=budget)


class Cast(NamedTuple):
    """Who plays the providers. Searched ones get intervals between searches, which cover their luck too."""

    search: Search | None = None

    @property
    def name(self) -> str:
        return SEARCHED if self.search else HEURISTIC

    def cell(self, condition: str) -> Cell:
        return Cell(condition, players=self.search)

    def level(self, values: np.ndarray, setup: Setup) -> Estimate:
        return estimate(self.independent(values, setup))

    def change(self, treated: np.ndarray, control: np.ndarray, setup: Setup) -> Estimate:
        return difference(self.independent(treated, setup), self.independent(control, setup))

    def independent(self, values: np.ndarray, setup: Setup) -> np.ndarray:
        """[seed, ...] as [search or seed, ...]: each row is independent of the others."""
        return self.search.by_search(values, setup) if self.search else values


def touched(casts: Iterable[Cast], vary: Variation, heuristic_only: str) -> list[Cast]:
    """The casts to play again. Searched providers never feel the setting `heuristic_only`."""
    return [cast for cast in casts if not (cast.search and heuristic_only in dict(vary.settings))]
