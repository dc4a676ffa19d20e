"""One episode that a client plays: its simulation, what has been played, and what was injected."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.replies import Json, Point
from evaleco_env.apps.server.setups import Host, Setup, usual_player
from evaleco_env.apps.server.worlds import require_short_narrative
from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.seat import Event, Seat
from evaleco_env.engine.trace import Trace
from evaleco_env.envs.rollouts import Recorder
from evaleco_env.errors import ActionError, ConfigError, EpisodeError, require_name, unknown_name
from evaleco_env.evaluation.grading import graded_quantities
from evaleco_env.games.common.actors import Shock
from evaleco_env.games.common.terms import MAX_SHOCKS

MOST_MESSAGES = 100  # in one episode


class Episode:
    """A method that raises has changed nothing. One caller at a time: the shelf sees to that."""

    def __init__(
        self, setup: Setup, host: Host, label: str | None = None, record: Iterable[str] = ()
    ) -> None:
        self.setup, self.label = setup, label
        self.simulation, self._with_models = host.start(setup, "episode")
        self.cast = self.simulation.engine.seats
        self.step_count, self.rewards = 0, dict[str, float]()  # the last step's, by seat
        self.shocks: list[Shock] = []  # those injected
        self.messages: list[Json] = []
        self.actions: list[dict[str, np.ndarray]] = []  # of each step, by role: [seats, ...]
        self._had_focus: list[np.ndarray | None] = []  # before each step: [P, B] bool, if focus is kept
        self.replays: dict[str, Trace] = {}  # by seat: with the heuristic in it
        recorded = graded_quantities(self.simulation.engine.layout.quantities, setup.task)
        self._recorder = Recorder(self.simulation, 1, {*recorded, *record})
        self._recorder.begin(self.simulation, slice(0, 1))
        self.points, self.events = [self._point({})], [self._heard()]  # what the client saw of each round

    @property
    def config(self) -> Any:
        """With the injected shocks."""
        return self.simulation.engine.configs[0]

    @property
    def round(self) -> int:
        """The one just played."""
        return len(self.actions)

    @property
    def done(self) -> bool:
        return self.round == self.config.rounds - 1

    @property
    def why_no_bar(self) -> str:
        """Empty if it is a task as it stands, since only then does the task's bar hold."""
        setup, task = self.setup, self.setup.task
        if task is None:
            return "Only a task has a bar."
        if setup.seats != task.seats:
            return f"The task's bar is for a client that holds {', '.join(task.seats)} alone."
        for agent, player in setup.players.items():
            if player != usual_player(task, self.cast[agent]):
                return f"The task's bar is not for a game in which {player.label} plays {agent}."
        return "The task's bar is not for a game with injected shocks." if self.shocks else ""

    def step(self, action: Any) -> None:
        """`action` is as a request gives it: the only seat's, or each seat's by agent."""
        self._require_open()
        given = {
            agent: self.simulation.encode_action(agent, each) if isinstance(each, Mapping) else each
            for agent, each in self._by_agent(action)
        }
        self._play(given)
        self.step_count, self.rewards = self.step_count + 1, self.points[-1]["rewards"]

    def added_to_view(self, agent: str) -> Json:
        """What this kind of episode shows a seat beyond its observation."""
        return {}

    def _play(self, given: Mapping[str, Any]) -> None:
        """One round, with an action for each of the client's seats."""
        simulation, engine = self.simulation, self.simulation.engine
        had_focus = engine.batch.focus[0] > 0 if "focus" in engine.game.quantities else None
        self._with_models(lambda: simulation.step_by_agent(given))
        self._had_focus.append(had_focus)
        self.actions.append({role: played[0].copy() for role, played in engine.actions.items()})
        self._recorder.add_step(simulation)
        self.points.append(self._point(simulation.rewards_by_agent()))
        self.events.append(self._heard())

    def played(self, agent: str, step: int) -> np.ndarray:
        """Any agent's action, so it is not for the client's eyes unless the seat is its own."""
        seat = self.cast[agent]
        return self.actions[step][seat.role][seat.index]

    def repeated(self, agent: str, replay: "Episode") -> np.ndarray:
        """Its action for a replay's next step. A focus that it did not have here stays as it is there."""
        seat, action = self.simulation.seat(agent), self.played(agent, replay.round).copy()
        if seat.role == "provider" and (had_focus := self._had_focus[replay.round]) is not None:
            first = seat.layout.action_slices["provider"]["focus"].start
            unchosen = first + np.flatnonzero(~had_focus[seat.index])
            action[unchosen] = replay.simulation.encode_action(agent, {})[unchosen]
        return action

    def inject_shock(self, stated: Mapping[str, Any]) -> None:
        """It happens at the start of the coming round."""
        self._require_open()
        coming = self.round + 1
        shock = Shock(**{"name": f"injected_{len(self.shocks) + 1}", "round": coming, **stated})
        if shock.round != coming:
            raise ConfigError(f"An injected shock happens in the coming round, {coming}; leave `round` out.")
        if shock.provider is not None:
            require_name("provider", shock.provider, self.points[0]["score"])
        require_short_narrative(shock)
        if len(self.config.shocks) == MAX_SHOCKS:
            raise ConfigError(f"This world has {MAX_SHOCKS} shocks already, which is the limit.")
        require_effective([Scenario(self.config.stating(()), (), {"shocks": [shock]})])
        self.simulation.add_shock(shock)
        self.shocks.append(shock)
        self.events[-1] = self._heard()  # providers hear of it before they plan

    def inject_message(self, agent: str, text: str) -> None:
        """The model reads it when it is next asked."""
        self._require_open()
        seat = self.simulation.seat(agent)
        if agent not in self.setup.model_seats:
            raise ConfigError(
                f"Only a language model reads messages, and {agent} is played by {self.setup.labels[agent]}."
            )
        if not any(t >= self.round for t in self.turns(seat)):
            raise ConfigError(f"{agent} has no decision left, so it would never read this.")
        if len(self.messages) == MOST_MESSAGES:
            raise ConfigError(f"This episode has had {MOST_MESSAGES} messages, which is the limit.")
        self.simulation.tell(agent, text)
        self.messages.append({"round": self.round + 1, "agent": agent, "text": text})

    def turns(self, seat: Seat) -> range:
        """The rounds on seeing which it decides, as far as the game says."""
        turns = seat.layout.game.turns
        return turns(self.config, seat) if turns else range(self.config.rounds - 1)

    def trace(self) -> Trace:
        """It holds hidden state, so there is none before the end."""
        if not self.done:
            raise Refusal(
                "episode_open",
                f"The episode is at round {self.round} of {self.config.rounds - 1}. Play to the end first.",
            )
        return self._recorder.trace(self.simulation, np.array([self.setup.seed]), self.setup.labels)

    def _require_open(self) -> None:
        if self.done:
            raise EpisodeError(f"The episode ended with round {self.round}. Grade it, or reset for another.")

    def _by_agent(self, action: Any) -> list[tuple[str, Any]]:
        seats = self.setup.seats
        if len(seats) == 1 and not (isinstance(action, Mapping) and action.keys() & self.cast.keys()):
            return [(seats[0], action)]
        if not isinstance(action, Mapping):
            raise ActionError(f"With several seats, the action is an object keyed by {', '.join(seats)}.")
        for agent in action:
            if agent not in seats:
                raise ActionError(f"The action is keyed by your seats. {unknown_name('seat', agent, seats)}")
        if missing := [agent for agent in seats if agent not in action]:
            raise ActionError(f"There is no action for {', '.join(missing)}.")
        return list(action.items())

    def _point(self, rewards: dict[str, float]) -> Point:
        batch = self.simulation.engine.batch
        share, score = (
            {seat.name: values[seat.index] for seat in self.cast.values() if seat.role == "provider"}
            for values in (batch.market_share[0].tolist(), batch.score[0].tolist())
        )
        reward = rewards.get(self.setup.seats[0]) if rewards else None
        return Point(round=self.round, reward=reward, rewards=rewards, market_share=share, score=score)

    def _heard(self) -> dict[str, list[Event]]:
        return {agent: self.simulation.events(agent) for agent in self.setup.seats}
