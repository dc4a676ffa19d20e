"""Providers that adapt to a cell's condition, for claims about what providers will do.

Make a `Search` the players of a cell and of its control, and mark the claims `SEARCHED`:

    ADAPTED = Search(("portfolio", "focus"))
    treated, control = Cell("media_dominant", players=ADAPTED), Cell("baseline", players=ADAPTED)

All providers are then searched at once under the cell's config, each for its own market share, for
`Setup.search_budget` episodes on seeds of the search's own. What it finds plays the held-out seeds, and
`results[treated]` is read like any other outcome. An interval over seeds leaves out the search's own luck, so
add `*searched_again(2)` to the hypothesis's variations.
"""

from dataclasses import dataclass, replace
from functools import partial

from evaleco_env import plugins
from evaleco_env.config.scenario import Scenario
from evaleco_env.experiments.studies.cells import Players, Setup
from evaleco_env.experiments.studies.verdicts import Variation
from evaleco_env.seats.lineup import Policies


@dataclass(frozen=True)
class Search:
    """Each provider holds its `levers` constant for the game; the others stay as they open.

    The levers are `portfolio`, `focus` (a lean toward each skill), `orientation` and `declaration` (an
    exaggeration of the safety allocation). One that does not count under a cell's config is left out.
    A provider that the user seats by its agent's name keeps that policy.
    """

    levers: tuple[str, ...]
    seed: int = 0

    def __call__(self, setup: Setup, scenario: Scenario) -> Policies:
        search = plugins.load("baselines.plans.together:search_together")
        chosen = setup.policies_in(scenario.config)
        found = search(scenario, self.levers, setup.search_budget, self.seed, policies=chosen)
        return {**chosen, "provider": found}


def searched_again(times: int) -> list[Variation]:
    """Variations that change nothing but the luck of the searches."""
    seeds = range(1, times + 1)
    return [Variation(name=f"search seed {seed}", recast=partial(_with_seed, seed)) for seed in seeds]


def _with_seed(seed: int, players: Players) -> Players:
    return replace(players, seed=seed) if isinstance(players, Search) else players
