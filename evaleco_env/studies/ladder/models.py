"""The privacy ladder played by language models, beside the heuristic on the same seeds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.imports import split_options
from evaleco_env.engine.policy_names import DEFAULT_POLICY
from evaleco_env.engine.trace import Trace
from evaleco_env.engine.usage import Usage
from evaleco_env.envs.rollouts import play
from evaleco_env.errors import ConfigError, require_count
from evaleco_env.games.common.measures import LAST_ROUNDS, MEASURES
from evaleco_env.games.common.terms import SAFETY
from evaleco_env.runs.llm import accounts, calling, seating
from evaleco_env.statistics import held_out_seeds
from evaleco_env.studies.common.arms import Arm, ArmResults, Setup
from evaleco_env.studies.common.published import RUNGS
from evaleco_env.studies.common.series import final_gaps

MOST_SEEDS = 500
MARKET = ("Score", "Satisfaction", "Gap", "HHI", "Safety allocation")


@dataclass(frozen=True)
class Player:
    """A model or the heuristic. Each dict is by rung, and an invalid run's figures are NaN."""

    name: str
    label: str
    played: dict[str, ArmResults]
    valid: dict[str, np.ndarray]  # [seed]
    usage: dict[str, list[Usage]]  # [seed], summed over seats

    @property
    def invalid_runs(self) -> int:
        return sum(int(np.sum(~valid)) for valid in self.valid.values())

    @property
    def shifts(self) -> np.ndarray:
        """Δg: [seed, benchmark]."""
        return self.played["private_only"]["benchmark_gaps"] - self.played["public_only"]["benchmark_gaps"]


class Models:
    """The models to play. Making it checks their names."""

    def __init__(self, setup: Setup, models: Sequence[str], seed_count: int) -> None:
        prefix = f"{seating.FAMILY}:"
        self.names = [seating.pinned(prefix + model.strip().removeprefix(prefix)) for model in models]
        for name in self.names:
            if self.names.count(name) > 1:
                raise ConfigError(f"{name} is named twice. For a second sample, add [replicate=1] to one.")
        seating.require_apart(self.names)
        self.seeds = held_out_seeds(
            require_count("The number of the models' seeds", seed_count, 1, MOST_SEEDS)
        )
        self._setup = setup

    @property
    def episode_count(self) -> int:
        return len(self.names) * len(RUNGS) * len(self.seeds)

    def rungs(self, name: str) -> Iterator[tuple[str, Scenario, dict[str, str]]]:
        """Each with its line-up: `name` in every seat that the user gave to nobody else."""
        for rung in RUNGS:
            scenario = self._setup.scenario(Arm(rung))
            yield rung, scenario, seating.in_every_seat(name) | self._setup.policies_in(scenario.config)

    def _label(self, name: str) -> str:
        """Without its options, unless they alone tell it from another."""
        bare = split_options(name)[0]
        is_shared = sum(split_options(each)[0] == bare for each in self.names) > 1
        return (name if is_shared else bare).removeprefix(f"{seating.FAMILY}:")

    def play(self, report: Callable[[int, str], None] = lambda done, rung: None) -> list[Player]:
        """The heuristic comes first."""
        players, done = [], 0
        for name in (DEFAULT_POLICY, *self.names):
            players.append(player := Player(name, self._label(name), {}, {}, {}))
            for rung, scenario, policies in self.rungs(name):
                with calling.scope(calling.scope_of(rung, policies)):
                    trace = play(scenario, self.seeds, policies)
                player.played[rung] = ArmResults(scenario, values=_kept(trace))
                player.valid[rung] = trace.valid
                player.usage[rung] = accounts.by_episode(trace.usage, len(self.seeds))
                done += len(self.seeds) * (name != DEFAULT_POLICY)
                report(done, f"{player.label} on {rung}")
        return players


def _kept(trace: Trace) -> dict[str, np.ndarray]:
    def late(values: np.ndarray) -> np.ndarray:
        """Over the last rounds, with providers weighed by share."""
        return (trace.market_share * values).sum(axis=-1)[:, -LAST_ROUNDS:].mean(axis=1)

    score, satisfaction = late(trace.score), late(trace.satisfaction)
    market = (
        score,
        satisfaction,
        score - satisfaction,
        MEASURES["hhi"](trace),
        late(trace.portfolio[..., SAFETY]),
    )
    kept = dict(zip(MARKET, market, strict=True), benchmark_gaps=final_gaps(trace)["benchmark_gaps"])
    for values in kept.values():
        values[~trace.valid] = np.nan
    return kept
