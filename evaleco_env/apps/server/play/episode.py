"""An episode that a person plays: it keeps what its seats saw, and never plays on without a model's word."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from evaleco_env.apps.server.episodes import Episode
from evaleco_env.apps.server.play.declared import words_of
from evaleco_env.apps.server.play.focus import action_with
from evaleco_env.apps.server.replies import Json
from evaleco_env.apps.server.setups import Host, Setup
from evaleco_env.engine.policy import Observations, Policy, Seats
from evaleco_env.engine.policy_names import DEFAULT_POLICY, make_policy
from evaleco_env.engine.seat import Seat
from evaleco_env.errors import ConfigError


class ModelSeat(Policy):
    """A language model in one episode's seat, until the heuristic takes over."""

    waits = immutable_memory = True

    def __init__(self, model: Any) -> None:
        self.model, self.is_replaced = model, False
        self._heuristic = make_policy(DEFAULT_POLICY)
        model.stops_at_fallback = True
        if (style := model.prompter.style).explain is None:  # the page shows its reasoning in every game
            model.prompter.style = replace(style, explain=True)

    def __repr__(self) -> str:
        return repr(self.model)

    def reset(self, seats: Seats) -> Any:
        self._heuristics_memory = self._heuristic.reset(seats)
        return self.model.reset(seats)

    def act(self, observations: Observations, memory: Any) -> Any:
        if self.is_replaced:
            return self._heuristic.act(observations, self._heuristics_memory)
        return self.model.act(observations, memory)


class PageEpisode(Episode):
    def __init__(self, setup: Setup, host: Host) -> None:
        players = dict(setup.players)
        self._models = {agent: ModelSeat(players[agent].policy) for agent in setup.model_seats}
        players |= {agent: players[agent]._replace(policy=each) for agent, each in self._models.items()}
        revealed = words_of(setup.scenario.game)["revealed"]
        super().__init__(replace(setup, players=players), host, record=revealed)
        self.seats = [self.cast[agent] for agent in setup.seats]  # all of one role
        self.focus_by_skill: Json = {}  # by seat, as last played, which its action does not tell
        self.models_left_in: int | None = None  # the first round that the heuristic played for them
        self._seen = [self._observed()]

    def seen(self, seat: Seat, t: int) -> dict[str, np.ndarray]:
        """The fields that one of its seats observed in a round."""
        return self._seen[t][seat.agent]

    def step(self, action: Any) -> None:
        super().step(action)
        self._seen.append(self._observed())

    def play(self, decisions: Mapping[str, Json], focus_by_skill: Mapping[str, list[float]]) -> None:
        """Named decisions by seat. A direction over the skills takes the place of a provider's `focus`."""
        actions = {agent: self.simulation.encode_action(agent, each) for agent, each in decisions.items()}
        for agent in actions.keys() & focus_by_skill.keys():
            actions[agent] = action_with(self.cast[agent], actions[agent], focus_by_skill[agent])
        self.step(actions)
        self.focus_by_skill.update(focus_by_skill)

    def replace_models(self) -> None:
        for each in self._models.values():
            each.is_replaced = True
        self.models_left_in = self.models_left_in or self.round + 1

    def withdraw_shock(self, place: int) -> None:
        """One of those injected, if it is still to come."""
        if place >= len(self.shocks) or self.shocks[place].round <= self.round:
            raise ConfigError("That shock has already happened, or has been withdrawn.")
        own = self.config.shocks[: -len(self.shocks)]
        del self.shocks[place]
        self.simulation.engine.reconfigure(self.config.replace(shocks=(*own, *self.shocks)))
        self.events[-1] = self._heard()

    def _observed(self) -> dict[str, dict[str, np.ndarray]]:
        vectors = self.simulation.observe(self.seats[0].role)[0]
        return {seat.agent: seat.read(vector) for seat, vector in zip(self.seats, vectors, strict=True)}
