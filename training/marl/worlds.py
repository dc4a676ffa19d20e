"""The worlds of a training's scenarios, played side by side. A row is one of the learner's seats."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evaleco_env import Policy
from evaleco_env.engine import Layout, following_seeds
from evaleco_env.envs import Simulation, SimulationSpec

from ..job import Training
from ..network import Part, observation_parts


class Worlds:
    def __init__(self, training: Training) -> None:
        self._specs, self._role, self._tuning = training.specs, training.role, training.hyperparameters
        self._games = [_simulation(spec) for spec in self._specs]
        self._twins = [_simulation(spec) for spec in training.twins]
        self.layout = layout = self._games[0].engine.layout
        self.steps = int(self._games[0].engine.last_round[0])
        self.seen = tuple(it for it in observation_parts(layout, self._role) if training.sees(it.name))
        hidden = (Part(name=name, shape=it.shape, unit=it.unit) for name, it in layout.state.slices.items())
        is_central = self._tuning.algorithm == "mappo"
        self.state = tuple(part for part in hidden if is_central and part not in self.seen)
        view = layout.observations[self._role]
        self._columns = view.columns(part.name for part in self.seen)
        self._legal = view.columns({"legal"} & view.slices.keys())
        self._state_columns = [  # for each game, [seat, entry]
            np.array([self._as_seen_by(layout, game.seat(agent).index) for agent in game.agents])
            for game in self._games
        ]
        self._ends = np.cumsum([spec.num_worlds * len(spec.agents) for spec in self._specs])
        self.rows = int(self._ends[-1])

    def _as_seen_by(self, layout: Layout, seat: int) -> np.ndarray:
        """The state's entries. A provider comes first on every P axis, as in its observation."""
        columns = [np.empty(0, int)]
        for part in self.state:
            own, axes = layout.state.columns([part.name]), layout.state.slices[part.name].axes.split()
            if self._role == "provider" and "P" in axes:
                own = np.roll(own.reshape(part.shape), -seat, axes.index("P")).ravel()
            columns.append(own)
        return np.concatenate(columns)

    def seat_rivals(self, past: Sequence[Policy], draws: np.random.Generator) -> None:
        """In each scenario, a past self takes the place of none, some or all of the rival providers."""
        for at, spec in enumerate(self._specs):
            seats = self._games[at].engine.seats
            rivals = [
                agent for agent in seats if seats[agent].role == "provider" and agent not in spec.agents
            ]
            taken = draws.permutation(rivals)[: draws.integers(len(rivals) + 1)]
            drawn = past[int(draws.integers(len(past)))]
            policies = {**(spec.policies or {}), **dict.fromkeys(map(str, taken), drawn)}
            self._games[at] = _simulation(replace(spec, policies=policies))

    def reset(self, draws: np.random.Generator) -> None:
        """Derived seeds lie far above those of validation and test."""
        for at, game in enumerate(self._games):
            count = game.spec.num_worlds // self._tuning.replicas
            seeds = following_seeds(draws.integers(2**63, size=count, dtype=np.uint64))
            for each in (game, *self._twins[at : at + 1]):
                each.reset(np.tile(seeds, self._tuning.replicas).tolist())

    def of_replicas(self, values: np.ndarray) -> np.ndarray:
        """For [step, row], the mean over the same seat in the other worlds that have the same seed."""
        count, means = self._tuning.replicas, []
        for own in np.split(values, self._ends[:-1], axis=1):
            grouped = own.reshape(len(own), count, -1)
            means.append((grouped.sum(axis=1, keepdims=True) - grouped).reshape(own.shape) / (count - 1))
        return np.hstack(means)

    def observe(self, inputs: np.ndarray) -> np.ndarray:
        """Fills [row, entry] with what is `seen` and then the `state`. Returns the legal moves, if any."""
        vectors = np.concatenate([_by_row(game.observe(self._role)) for game in self._games])
        seen = len(self._columns)
        inputs[:, :seen] = vectors if seen == vectors.shape[1] else vectors[:, self._columns]
        if self.state:
            states = zip(self._games, self._state_columns, strict=True)
            inputs[:, seen:] = np.concatenate([_by_row(game.state().take(own, 1)) for game, own in states])
        return vectors[:, self._legal] > 0

    def step(self, actions: np.ndarray) -> np.ndarray:
        """Each row's reward."""
        role, spirit, rewards = self._role, self._tuning.team_spirit, []
        for at, (game, own) in enumerate(zip(self._games, np.split(actions, self._ends[:-1]), strict=True)):
            game.step({role: own.reshape(game.spec.num_worlds, -1, *own.shape[1:])})
            earned = game.rewards(role)
            for twin in self._twins[at : at + 1]:
                twin.step({})
                earned = earned - game.callers[role].take(twin.reward_functions[role](twin.engine.batch))
            if spirit:
                earned = earned + spirit * (earned.mean(axis=1, keepdims=True) - earned)
            rewards.append(earned.ravel())
        return np.concatenate(rewards)


def _simulation(spec: SimulationSpec) -> Simulation:
    simulation = Simulation(spec)
    simulation.can_undo = False
    return simulation


def _by_row(values: np.ndarray) -> np.ndarray:
    return values.reshape(-1, values.shape[-1])
