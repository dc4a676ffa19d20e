"""The record of many whole episodes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evaleco_env.engine.lineup import Note
from evaleco_env.engine.quantities import QUANTITIES, benchmark_gaps
from evaleco_env.engine.usage import Usage
from evaleco_env.errors import require_count, unknown_name
from evaleco_env.games.v0.config.opening import present_providers
from evaleco_env.games.v0.config.schema import Config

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
    config: Config
    seeds: np.ndarray
    policies: dict[str, str]  # the name of each agent's
    quantities: dict[str, np.ndarray]
    rewards: dict[str, np.ndarray]  # by agent: [seed, step]
    notes: list[Note]
    usage: dict[str, list[Usage]] = field(default_factory=dict)  # by language-model seat: [seed]

    def __getattr__(self, name: str) -> Any:
        recorded = vars(self).get("quantities", {})
        if name in recorded:
            return recorded[name]
        if isinstance(derived := getattr(type(self), name, None), property):
            return derived.__get__(self)  # it has just failed for want of a quantity; let it say which
        if name in QUANTITIES:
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
    def provider_names(self) -> list[str]:
        return [provider.name for provider in self.config.providers]

    @property
    def benchmark_names(self) -> list[str]:
        return [benchmark.name for benchmark in self.config.benchmarks]

    @property
    def present(self) -> np.ndarray:
        """Which providers take part: [provider] bool."""
        return np.isin(np.arange(len(self.config.providers)), present_providers(self.config))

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
        gaps = benchmark_gaps(
            self.capability[:, t],
            self.benchmark_score[:, t],
            self.benchmark_scored[:, t],
            self.public_weights,
            self.needs,
            self.segment_fraction[:, t],
        )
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
