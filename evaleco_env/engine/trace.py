"""The record of many whole episodes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from evaleco_env.engine.game import Game
from evaleco_env.engine.quantities import benchmark_gaps
from evaleco_env.engine.registry import game_of
from evaleco_env.engine.seat import Seat, seats_of
from evaleco_env.engine.seated_policy import Note
from evaleco_env.engine.usage import Usage
from evaleco_env.errors import require_count, unknown_name

GAP_QUANTITIES = (
    "capability",
    "benchmark_score",
    "benchmark_scored",
    "public_weights",
    "needs",
    "segment_fraction",
)
"""What `benchmark_gap` needs to have been recorded."""


@dataclass(frozen=True, repr=False, eq=False)
class Trace:
    """What `rollout` returns. Each recorded quantity is an attribute with axes [seed, round, ...].

    Those that never change in an episode have no round axis. An absent provider's entries are 0.
    """

    condition: str
    config: Any  # of its game's own class
    seeds: np.ndarray
    policies: dict[str, str]  # the name of each agent's
    quantities: dict[str, np.ndarray]
    rewards: dict[str, np.ndarray]  # by agent: [seed, step]
    notes: list[Note]
    usage: dict[str, list[Usage]] = field(default_factory=dict)  # by language-model seat: [seed]
    unchanging: frozenset[str] = frozenset()  # the quantities that have no round axis

    def __getattr__(self, name: str) -> Any:
        recorded = vars(self).get("quantities", {})
        if name in recorded:
            return recorded[name]
        if isinstance(derived := getattr(type(self), name, None), property):
            return derived.__get__(self)  # it has just failed for want of a quantity; let it say which
        if "config" in vars(self) and name in self.game.quantities:
            raise AttributeError(f"{name!r} was not recorded; pass record=[{name!r}, ...] to rollout.")
        raise AttributeError(unknown_name("quantity", name, recorded))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.quantities]

    def __repr__(self) -> str:
        invalid = "" if self.valid.all() else f", {np.sum(~self.valid)} INVALID"
        return f"<Trace of {self.condition}: {len(self.seeds)} seeds{invalid}, {self.config.rounds} rounds>"

    @property
    def valid(self) -> np.ndarray:
        """False where a language-model seat fell back too often for the result to be its own: [seed]."""
        valid = np.ones(len(self.seeds), bool)
        for by_seed in self.usage.values():
            valid &= [usage.valid for usage in by_seed]
        return valid

    @property
    def game(self) -> Game:
        return game_of(self.config)

    @cached_property
    def any_seat(self) -> Seat:
        return next(iter(seats_of(self.config).values()))

    def at(self, quantity: str, round: int) -> np.ndarray:
        """A quantity in one round, whether or not it can change: [seed, ...]."""
        values = getattr(self, quantity)
        return values if quantity in self.unchanging else values[:, round]

    @property
    def provider_names(self) -> list[str]:
        return list(self.any_seat.provider_names)

    @property
    def benchmark_names(self) -> list[str]:
        return list(self.any_seat.benchmark_names)

    @property
    def present(self) -> np.ndarray:
        """Which providers take part: [provider] bool."""
        return np.array(
            [f"provider_{p}" in self.rewards for p in range(self.any_seat.layout.seat_counts["provider"])]
        )

    @property
    def returns(self) -> dict[str, np.ndarray]:
        """Each agent's summed reward: [seed]."""
        return {agent: rewards.sum(axis=1) for agent, rewards in self.rewards.items()}

    @property
    def hhi(self) -> np.ndarray:
        """The sum of squared market shares: [seed, round]."""
        return np.square(self.market_share).sum(axis=-1)

    def provider_gaps(self, round: int = -1) -> np.ndarray:
        """Score less matched satisfaction: [seed, provider, benchmark], NaN where there is no score."""
        t = require_count("round", round, -self.config.rounds, self.config.rounds - 1)
        gaps = benchmark_gaps(*(self.at(name, t) for name in GAP_QUANTITIES))
        gaps[:, ~self.present] = np.nan
        return gaps

    def benchmark_gap(self, round: int = -1) -> dict[str, np.ndarray]:
        """The paper's per-benchmark gap, averaged over providers: {benchmark: [seed]}.

        It lists the benchmarks that have scores in that round on any seed, with NaN on the other seeds.
        """
        gaps = self.provider_gaps(round)[:, self.present].mean(axis=1)
        return {
            name: gaps[:, b] for b, name in enumerate(self.benchmark_names) if np.isfinite(gaps[:, b]).any()
        }
