"""Policies in an ordinary PettingZoo or Gymnasium loop."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evaleco_env.envs.single_world import SingleWorld
from evaleco_env.errors import ConfigError, PolicyError
from evaleco_env.seats.lineup import Note, Policies, assign_policies, decide_together, form_teams
from evaleco_env.seats.policy import PolicyLike
from evaleco_env.seats.usage import Usage

_THE_WORLD = np.zeros(1, np.int64)


class Players:
    """Policies for an environment's agents: `env.step(players.act(observations))`.

    `policies` is one policy for every agent, or is keyed by agent or role, with the heuristic wherever it
    is silent. Call `act` once on every step; memories start afresh whenever the environment is in round 0.
    """

    def __init__(self, env: Any, policies: Policies | PolicyLike | None = None) -> None:
        inner = getattr(env, "unwrapped", env)
        if not isinstance(inner, SingleWorld):
            raise ConfigError(f"Players needs an evaleco environment of one world, not {type(env).__name__}.")
        self._game = game = inner._game
        if policies is not None and not isinstance(policies, Mapping):
            policies = dict.fromkeys(game.agents, policies)
        assigned = assign_policies(policies, game.agents, game.engine.seats)
        for key in policies or ():
            if key not in (*game.agents, *game.sides) and any(
                key in (seat.agent, seat.role) for seat in game.engine.seats.values()
            ):
                raise ConfigError(
                    f"The environment plays {key!r} itself; give it the policy with `policies=`."
                )
        self._teams = form_teams(game.engine, assigned)
        self._episode: int | None = None
        self.notes: list[Note] = []
        """What the policies said about their last decisions."""
        self.usage: dict[str, Usage] = {}
        """What each language-model seat has used in this episode."""

    def act(self, observations: Mapping[str, np.ndarray] | np.ndarray) -> Any:
        """A dict of actions for a dict of observations, or one action for a Gymnasium observation."""
        game = self._game
        game.require_started()
        if not isinstance(observations, Mapping):
            return self.act({game.agents[0]: observations})[game.agents[0]]
        episode = game.engine.version - int(game.engine.batch.round[0])  # the version at its reset
        if episode != self._episode:
            for team in self._teams:
                team.reset(_THE_WORLD)
            self._episode, self.usage = episode, {}

        actions: dict[str, Any] = {}
        vectors = [
            np.array([self._vector(observations, each) for each in team.agents]) for team in self._teams
        ]
        answers = decide_together(self._teams, vectors)
        self.notes = [note for answer in answers for note in answer.notes]
        for team, answer in zip(self._teams, answers, strict=True):
            for _, agent, used in answer.usage:
                self.usage[agent] = self.usage.get(agent, Usage()) + used
            for agent, action in zip(team.agents, answer.actions, strict=True):
                actions[agent] = game.in_callers_form(team.role, action)
        return actions

    def _vector(self, observations: Mapping[str, np.ndarray], agent: str) -> np.ndarray:
        length = self._game.engine.layout.observations[self._game.seat(agent).role].length
        if np.shape(observations.get(agent, ())) != (length,):
            raise PolicyError(f"Players needs the observation of {agent}, with shape ({length},).")
        return np.asarray(observations[agent], np.float32)
