"""One episode that a client plays: its game, what has been played, and what was injected."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.apps.server.models import Models
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.setups import Setup
from evaleco_env.apps.server.worlds import Worlds, require_short_narrative
from evaleco_env.engine import validation
from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.policy_names import DEFAULT_POLICY
from evaleco_env.engine.seat import Event, Seat
from evaleco_env.engine.trace import Trace
from evaleco_env.envs.rollouts import Recorder
from evaleco_env.errors import ActionError, ConfigError, EpisodeError, require_name, unknown_name
from evaleco_env.evaluation.grading import GRADE_QUANTITIES
from evaleco_env.games.common.actions import FOCUS_AT
from evaleco_env.games.common.actors import Shock
from evaleco_env.games.common.terms import MAX_SHOCKS
from evaleco_env.games.v0.config.opening import present_providers
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.rules.funders import NOTIONAL_FIRST_DECISION

MOST_MESSAGES = 100  # in one episode


class Message(NamedTuple):
    round: int  # the one that was to come
    agent: str
    text: str


class Round(NamedTuple):
    """What the client was shown of a round."""

    rewards: dict[str, float]  # of its seats; none in round 0
    market_share: dict[str, float]  # by provider
    score: dict[str, float]
    events: dict[str, list[Event]]  # of its seats


class Episode:
    """A method that raises has changed nothing. One caller at a time: the shelf sees to that."""

    def __init__(self, setup: Setup, worlds: Worlds, models: Models, label: str | None = None) -> None:
        self.setup, self.label = setup, label
        self.game = game = setup.game()
        self.shocks: list[Shock] = []  # those injected
        self.messages: list[Message] = []
        self.actions: list[dict[str, np.ndarray]] = []  # of each step, by role: [seats, ...]
        self._had_focus: list[np.ndarray] = []  # before each step: [P, B] bool
        self.replays: dict[str, Trace] = {}  # by seat: with the heuristic in it
        self._with_models = models.runner("episode", bool(setup.model_seats))
        self._providers = {p: self.config.providers[p].name for p in present_providers(self.config)}
        worlds.admit(game)
        self._with_models(lambda: game.reset([setup.seed]))
        self._recorder = Recorder(game, 1, list(GRADE_QUANTITIES))
        self._recorder.begin(game, slice(0, 1))
        self.rounds = [self._shown({})]

    @property
    def config(self) -> Config:
        """With the injected shocks."""
        return self.game.engine.configs[0]

    @property
    def round(self) -> int:
        """The one just played, which is also the number of steps taken."""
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
        if setup.seats != (task.seat,):
            return f"The task's bar is for a client that holds {task.seat} alone."
        for agent, player in setup.players.items():
            usual = task.others.get(agent, task.others.get(self.game.seat(agent).role, DEFAULT_POLICY))
            if player.label != usual:
                return f"The task's bar is not for a game in which {player.label} plays {agent}."
        return "The task's bar is not for a game with injected shocks." if self.shocks else ""

    def step(self, action: Any) -> None:
        """`action` is as a request gives it: the only seat's, or each seat's by agent."""
        self._require_open()
        game = self.game
        given = {agent: self._as_numbers(game.seat(agent), each) for agent, each in self._by_agent(action)}
        by_role = {
            role: np.array([[given[agent] for agent in side.agents]]) for role, side in game.callers.items()
        }
        had_focus = game.engine.batch.focus[0] > 0
        self._with_models(lambda: game.step(by_role))
        self._had_focus.append(had_focus)
        self.actions.append({role: played[0].copy() for role, played in game.engine.actions.items()})
        self._recorder.add_step(game)
        self.rounds.append(self._shown(game.rewards_by_agent()))

    def played(self, agent: str, step: int) -> np.ndarray:
        """Any agent's action, so it is not for the client's eyes unless the seat is its own."""
        seat = self.game.seat(agent)
        return self.actions[step][seat.role][seat.index]

    def repeated(self, agent: str, replay: "Episode") -> np.ndarray:
        """Its action for a replay's next step. A focus that it did not have here stays as it is there."""
        seat, action = self.game.seat(agent), self.played(agent, replay.round).copy()
        if seat.role == "provider":
            unchosen = FOCUS_AT + np.flatnonzero(~self._had_focus[replay.round][seat.index])
            action[unchosen] = replay.game.encode_action(agent, {})[unchosen]
        return action

    def inject_shock(self, stated: Mapping[str, Any]) -> None:
        """It happens at the start of the coming round."""
        self._require_open()
        coming = self.round + 1
        shock = Shock(**{"name": f"injected_{len(self.shocks) + 1}", "round": coming, **stated})
        if shock.round != coming:
            raise ConfigError(f"An injected shock happens in the coming round, {coming}; leave `round` out.")
        if shock.provider is not None:
            require_name("provider", shock.provider, self._providers.values())
        require_short_narrative(shock)
        if len(self.config.shocks) == MAX_SHOCKS:
            raise ConfigError(f"This world has {MAX_SHOCKS} shocks already, which is the limit.")
        require_effective([Scenario(self.config.stating(()), (), {"shocks": [shock]})])
        self.game.add_shock(shock)
        self.shocks.append(shock)
        self.rounds[-1] = self._shown(self.rounds[-1].rewards)  # providers hear of it before they plan

    def inject_message(self, agent: str, text: str) -> None:
        """The model reads it when it is next asked."""
        self._require_open()
        self.game.seat(agent)
        if agent not in self.setup.model_seats:
            raise ConfigError(
                f"Only a language model reads messages, and {agent} is played by {self.setup.labels[agent]}."
            )
        if not self._decides_again(self.game.seat(agent)):
            raise ConfigError(f"{agent} has no decision left, so it would never read this.")
        if len(self.messages) == MOST_MESSAGES:
            raise ConfigError(f"This episode has had {MOST_MESSAGES} messages, which is the limit.")
        self.game.tell(agent, text)
        self.messages.append(Message(self.round + 1, agent, text))

    def trace(self) -> Trace:
        """It holds hidden state, so there is none before the end."""
        if not self.done:
            raise Refusal(
                "episode_open",
                f"The episode is at round {self.round} of {self.config.rounds - 1}. Play to the end first.",
            )
        return self._recorder.trace(self.game, np.array([self.setup.seed]), self.setup.labels)

    def _require_open(self) -> None:
        if self.done:
            raise EpisodeError(f"The episode ended with round {self.round}. Grade it, or reset for another.")

    def _decides_again(self, seat: Seat) -> bool:
        left = range(self.round, self.config.rounds - 1)
        if seat.role == "funder":
            return any((t - NOTIONAL_FIRST_DECISION) % seat.cooldown == 0 for t in left)
        period = self.config.benchmark_introduction_interval if seat.role == "evaluator" else 1
        return any((t + 1) % period == 0 for t in left)

    def _by_agent(self, action: Any) -> list[tuple[str, Any]]:
        seats, everyone = self.setup.seats, self.game.engine.seats
        if len(seats) == 1 and not (isinstance(action, Mapping) and action.keys() & everyone.keys()):
            return [(seats[0], action)]
        if not isinstance(action, Mapping):
            raise ActionError(f"With several seats, the action is an object keyed by {', '.join(seats)}.")
        for agent in action:
            if agent not in seats:
                raise ActionError(f"The action is keyed by your seats. {unknown_name('seat', agent, seats)}")
        if missing := [agent for agent in seats if agent not in action]:
            raise ActionError(f"There is no action for {', '.join(missing)}.")
        return list(action.items())

    def _as_numbers(self, seat: Seat, action: Any) -> np.ndarray:
        if isinstance(action, Mapping):
            action = self.game.encode_action(seat.agent, action)
        return validation.as_numbers(action, seat.layout.action_shape(seat.role), seat.agent)

    def _shown(self, rewards: dict[str, float]) -> Round:
        batch = self.game.engine.batch
        share, score = (
            {name: values[p] for p, name in self._providers.items()}
            for values in (batch.market_share[0].tolist(), batch.score[0].tolist())
        )
        return Round(rewards, share, score, {agent: self.game.events(agent) for agent in self.setup.seats})
