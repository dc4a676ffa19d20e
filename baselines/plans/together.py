"""All providers search at once, each for its own reward, in episodes that they share.

Two episodes share a seed and shift all stances by opposite amounts, and each provider steps toward the shifts
that paid it. The last shifts are a twentieth of a lever's range, so it keeps clear of cliffs: it places an
exaggeration to about 0.02 near the truth, and can fall short of a large one by a quarter or more. A long
chain of replies to replies may not settle.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evaleco_env import ConfigError
from evaleco_env.engine import (
    DEFAULT_CONDITION,
    FIRST_DERIVED_SEED,
    LARGEST_SEED,
    ConfigLike,
    Policies,
    RewardChoice,
    Scenario,
    one_game,
    seats_of,
)
from evaleco_env.envs import Simulation, SimulationSpec, play
from evaleco_env.errors import require_count, require_name
from evaleco_env.games.common import planned_safety

from .search import LARGEST_BUDGET, objective_of
from .stances import LEVER_SIZES, Candidates, Stances, as_entries, exaggeration_entry

DEFAULT_BUDGET = 2_000
GENERATIONS = 32
MOST_PAIRS = 256  # of episodes in a generation, so that one batch holds it; more budget buys more generations
FIRST_SPREAD, LAST_SPREAD = 0.5, 0.1
STEP = 2.0  # in spreads, for an entry that explains all the variation of its provider's reward
FURTHEST_MEAN = 1.1  # just beyond the box, so that a stance can settle exactly on its edge
AVERAGED_PART = 0.25  # of the generations: the last ones, whose mean is the answer


def search_together(
    levers: Sequence[str],
    condition: str = DEFAULT_CONDITION,
    *,
    repeats: int = 1,
    kept: Stances | None = None,
    reward: RewardChoice | None = None,
    policies: Policies | None = None,
    config: ConfigLike = None,
    seed: int = 0,
    budget: int = DEFAULT_BUDGET,
    **settings: Any,
) -> Stances:
    """A set of stances from each of `repeats` independent searches of about `budget` episodes.

    It is an evolution strategy. Two episodes share a seed, and shift every provider's stance by opposite
    amounts; each provider then steps toward the shifts that paid it. A provider that `policies` names as an
    agent plays that policy instead. The other levers are as in `kept`, which has a set for each repeat, or
    else as they open. No episode's seed is below 2**62.
    """
    objective = objective_of("provider", condition, policies, config, {**settings, "reward": reward})
    one_game(objective.game, Stances.game_id, "search_together")
    (scenario,), policies = objective.spec.scenarios, objective.opponents
    if "provider" in (policies or ()):
        raise ConfigError("The search plays the providers. Give a policy to single ones, such as provider_1.")
    usable = opening_stances(scenario.config, levers).entries
    if idle := [lever for lever in levers if lever not in usable]:
        raise ConfigError(
            f"The lever {idle[0]!r} does not count under this condition, so it cannot be searched."
        )
    return evolve(scenario, levers, repeats, kept, objective.spec.reward, policies, seed, budget)


def evolve(
    scenario: Scenario,
    levers: Sequence[str],
    repeats: int = 1,
    kept: Stances | None = None,
    reward: RewardChoice | None = None,
    policies: Policies | None = None,
    seed: int = 0,
    budget: int = DEFAULT_BUDGET,
) -> Stances:
    """`search_together` for one world of many: it leaves out the levers and seats that this one lacks."""
    budget = require_count("budget", budget, 1, LARGEST_BUDGET)
    repeats = require_count("repeats", repeats, 1, MOST_PAIRS)
    random = np.random.default_rng(require_count("seed", seed, 0))
    seats = [seat for seat in seats_of(scenario.config).values() if seat.role == "provider"]
    start = opening_stances(scenario.config, levers).entries
    fixed = kept.entries if kept else {}
    opening, floors = opening_stances(scenario.config, ["portfolio"]).entries, _floors(scenario.config)
    if any(len(each) != repeats for each in fixed.values()):
        raise ConfigError(f"The kept stances must have one set for each of the {repeats} repeats.")
    mean = np.concatenate([*start.values()], axis=-1).repeat(repeats, axis=0)  # [repeat, provider, entries]
    ends = np.cumsum([LEVER_SIZES[lever] for lever in start])[:-1]

    def by_lever(entries: np.ndarray) -> dict[str, np.ndarray]:
        sets = entries.reshape(-1, *mean.shape[1:]).clip(-1, 1)
        others = {lever: np.tile(each, (len(sets) // repeats, 1, 1)) for lever, each in fixed.items()}
        return others | dict(zip(start, np.split(sets, ends, axis=-1), strict=True))

    pairs, means = min(MOST_PAIRS // repeats, max(1, budget // (2 * GENERATIONS))), []
    for spread in np.geomspace(FIRST_SPREAD, LAST_SPREAD, max(1, budget // (2 * pairs))):
        shifts = np.stack([_shifts(random, pairs, one.shape) for one in mean], axis=1)  # [pair, repeat, ...]
        candidates = Candidates(by_lever(mean + spread * np.array([shifts, -shifts])))
        seeds = random.integers(FIRST_DERIVED_SEED, LARGEST_SEED, pairs * repeats, endpoint=True).tolist()
        players = {**(policies or {}), "provider": candidates}
        returns = play(scenario, 2 * seeds, players, reward, record=()).returns
        for seat in seats:
            ahead, behind = returns[seat.agent].reshape(2, pairs, repeats, 1)
            mean[:, seat.index] += STEP * spread * _slope(ahead - behind, shifts[:, :, seat.index])
        mean = mean.clip(-FURTHEST_MEAN, FURTHEST_MEAN)
        if "declaration" in start:  # below a promise of nothing there is no slope to lead back
            truth = planned_safety((opening | by_lever(mean))["portfolio"], floors)
            mean[..., -1] = np.maximum(mean[..., -1], exaggeration_entry(-truth))
        means.append(mean.copy())
    return Stances(by_lever(np.mean(means[int((1 - AVERAGED_PART) * len(means)) :], axis=0)))


def opening_stances(config: Any, levers: Sequence[str]) -> Stances:
    """Where a search starts: the opening portfolio and orientation, equal focus, and the truth.

    Levers that do not count under this config are left out.
    """
    if isinstance(levers, str):
        raise ConfigError(f'levers must be a list, such as ["portfolio"], not the text {levers!r}.')
    for lever in levers:
        require_name("lever", lever, LEVER_SIZES)
    counts = {
        "orientation": config.benchmark_orientation_mode == "adjustable",
        "declaration": config.safety_declarations,
    }
    if not (usable := [lever for lever in LEVER_SIZES if lever in levers and counts.get(lever, True)]):
        raise ConfigError(f"There is nothing to search: none of the levers {list(levers)} counts here.")
    (first := Simulation(SimulationSpec((Scenario.of(DEFAULT_CONDITION, config),)))).reset(0)
    opening = as_entries(first.engine.batch.portfolio[0], first.engine.batch.orientation[0], _floors(config))
    neutral = {lever: np.zeros((len(config.providers), size)) for lever, size in LEVER_SIZES.items()}
    return Stances({lever: opening.get(lever, neutral[lever])[None] for lever in usable})


def _floors(config: Any) -> np.ndarray:
    """0 for a provider that is absent."""
    floors = {agent: seat.safety_floor for agent, seat in seats_of(config).items()}
    return np.array([floors.get(f"provider_{p}", 0.0) for p in range(len(config.providers))])


def _shifts(random: np.random.Generator, pairs: int, shape: tuple[int, ...]) -> np.ndarray:
    """[pairs, *shape], of unit size, and orthogonal, so that rivals' shifts cancel out."""
    left, _, right = np.linalg.svd(random.standard_normal((pairs, np.prod(shape))), full_matrices=False)
    shifts = left @ right
    return (shifts / np.sqrt(np.square(shifts).mean())).reshape(pairs, *shape)


def _slope(gains: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Each entry's correlation with the gains. Ranks would not do: they overlook rare, costly incidents."""
    size = np.sqrt(np.square(gains).mean(axis=0))
    return (gains * shifts).mean(axis=0) / np.where(size > 0, size, 1)
