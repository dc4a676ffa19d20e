"""The text environment of several seats, on which the other forms are built."""

import json
import math
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Self

import gymnasium

from evaleco_env import ActionError, ConfigError, EpisodeError, Players, Usage
from evaleco_env.engine import Event
from evaleco_env.envs import EcosystemParallelEnv, SimulationSpec
from evaleco_env.errors import unknown_name

from ..asking import NoAnswer, Question
from ..diary import Months
from ..prompter import Outcome, Prompter
from ..replies import LONGEST_REPLY
from ..roles import roles_of
from ..roles.role import Move, Role
from ..services import Reply
from ..services.protocols import chat
from ..turn import Turn

ByAgent = dict[str, Any]
_FREE = Usage()
_STAGES = ("asked", "parsed", "legal", "applied")


class AnyText(gymnasium.spaces.Text):
    """Every string, in any script. A sample is short nonsense."""

    def __init__(self) -> None:
        super().__init__(LONGEST_REPLY, min_length=0, charset=string.printable)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return super().sample((20, None) if mask is None and probability is None else mask, probability)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


@dataclass
class _Player:
    """One of the caller's seats, in the round that the game stands at."""

    role: Role
    outcome: Outcome
    asked: tuple[Turn, Question[Move]] | None = None  # while it owes a reply
    funnel: dict[str, int] = field(default_factory=lambda: dict.fromkeys(_STAGES, 0))  # of this episode
    earned: float = 0.0  # since the last step returned
    messages: list[Event] = field(default_factory=list)  # told after it saw this round


class ParallelTextEnv(EcosystemParallelEnv):
    """A step plays on until some seat is asked. The others have the prompt "", and need give no reply.

    After a bad reply with attempts left, the game waits, and only that seat is asked again.
    """

    on_round: Callable[[ByAgent], None] | None = None  # is given the seats' actions of each round played
    observation_spaces: ByAgent
    action_spaces: ByAgent
    _prompter: Prompter
    _penalty: float
    _teaching: Any
    _teacher: Players | None
    _is_open: bool  # whether the seats have seen the round that the game stands at

    def __init__(
        self,
        spec: SimulationSpec,
        prompter: Prompter,
        max_cycles: int | None = None,
        render_mode: str | None = None,
        penalty: float = 0.0,
        teacher: Any = None,
    ) -> None:
        if not isinstance(penalty, Real) or not 0 <= penalty < math.inf:
            raise ConfigError(f"penalty is taken off the reward, and is a number from 0 up, not {penalty!r}.")
        if spec.focus_by_skill:
            raise ConfigError("FocusBySkill is for actions that are arrays. A reply is by skill already.")
        super().__init__(spec, max_cycles, render_mode)
        roles_of(self.layout.game)
        prompter.require_use([self.seat(agent) for agent in self.possible_agents], "This environment")
        self._prompter, self._penalty, self._teaching = prompter, float(penalty), teacher
        self.observation_spaces = {agent: AnyText() for agent in self.possible_agents}
        self.action_spaces = {agent: AnyText() for agent in self.possible_agents}
        self._teacher = None if teacher is None else Players(self, teacher)
        self._players: dict[str, _Player] = {}
        self._heard: ByAgent | None = None  # what became of the replies, while a step is under way
        self._is_open = False

    def _rebuilt(self, spec: SimulationSpec) -> Self:
        return type(self)(
            spec, self._prompter, self.max_cycles, self.render_mode, self._penalty, self._teaching
        )

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        self._vectors, self._infos = super().reset(seed, options)
        self._players, self._heard, self._is_open = {}, None, False
        self._terminated = self._truncated = dict.fromkeys(self.agents, False)
        play_on([self])
        if not self.agents:
            raise ConfigError(f"No decision ever falls to {', '.join(self.possible_agents)} in this episode.")
        return self._show_prompts({})

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        self.require_replies(actions)
        self.hear(actions)
        play_on([self])
        return self.end_step()

    def tell(self, agent: str, text: str) -> None:
        """The prompt at hand is already written, so the message is in that agent's next."""
        super().tell(agent, text)
        if agent in self._players:
            self._players[agent].messages.append(Event("message", text))

    def require_replies(self, replies: Any) -> None:
        """Any text is a reply, however bad. Anything else is the caller's mistake, and changes nothing."""
        if self._heard is not None:
            return
        if not self.agents:
            raise EpisodeError(
                "The episode is over; call reset()." if self._players else "Call reset() first."
            )
        if not isinstance(replies, Mapping):
            raise ActionError(f"step() takes a dict of replies by agent, not {type(replies).__name__}.")
        for agent in replies.keys() - self._players.keys():
            raise ActionError(unknown_name("agent", agent, self._players))
        for agent, player in self._players.items():
            if player.asked and not isinstance(reply := replies.get(agent), str):
                raise ActionError(f"The reply of {agent} must be a string, not {type(reply).__name__}.")

    def hear(self, replies: Mapping[str, Any]) -> None:
        """The start of a step. If the last one failed, as another seat's policy may, its replies stand."""
        if self._heard is None:
            asked = {agent: player for agent, player in self._players.items() if player.asked}
            self._heard = {agent: self._hear(player, replies[agent]) for agent, player in asked.items()}

    def end_step(self) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        prompts, infos = self._show_prompts(self._heard or {})
        rewards, self._heard = {}, None
        for agent, player in self._players.items():
            rewards[agent], player.earned = player.earned, 0.0
        return prompts, rewards, dict(self._terminated), dict(self._truncated), infos

    def _hear(self, player: _Player, text: str) -> ByAgent:
        assert player.asked
        turn, question = player.asked
        result: Move | NoAnswer | None
        try:
            is_good = question.hear(Reply(text, "finished" if text.strip() else "empty", "", _FREE))
            result = question.value if is_good else None
        except NoAnswer as failure:
            result = failure
        if result is not None:
            player.asked, player.outcome = None, Outcome.of(player.role, turn, result, _FREE)
            for stage in _STAGES:
                player.funnel[stage] += getattr(player.outcome.usage, stage)
        player.earned -= self._penalty * bool(question.fault)
        return {"fault": question.fault, "fallback": isinstance(result, NoAnswer)}

    def _needs_no_reply(self) -> bool:
        return bool(self.agents) and not (
            self._is_open and any(player.asked for player in self._players.values())
        )

    def _play_round(self) -> None:
        if not self._is_open:
            return
        actions = {
            agent: player.role.action(player.outcome.decision, self._vectors[agent])
            for agent, player in self._players.items()
        }
        self._vectors, rewards, self._terminated, self._truncated, self._infos = super().step(actions)
        self._is_open = False
        for agent, player in self._players.items():
            player.earned += rewards[agent]
        if self.on_round:
            self.on_round(actions)

    def _observe_round(self) -> None:
        """Doing it again, after a failure, changes nothing."""
        self._lessons = self._teacher.act(self._vectors) if self._teacher and self.agents else {}
        self._roles = {}
        for agent in self.agents:
            player = self._players.get(agent)
            earlier: Months = (*player.role.months[:-1], player.outcome.month) if player else ()
            events = (player.messages if player else []) + self.events(agent)
            self._roles[agent] = self._prompter.role(
                self._seats[agent], earlier, self._vectors[agent], events
            )

    def _open_round(self) -> None:
        turns = {
            agent: Turn(role, self._prompter, _no_other_question)
            for agent, role in self._roles.items()
            if role.is_asked()
        }
        for turn in turns.values():
            self._prompter.recall(turn)
        asked = {agent: (turn, turn.decision()) for agent, turn in turns.items()}
        for agent, role in self._roles.items():
            outcome = Outcome.held(role)
            player = self._players.get(agent) or self._players.setdefault(agent, _Player(role, outcome))
            player.role, player.outcome, player.asked, player.messages = role, outcome, asked.get(agent), []
        self._is_open = True

    def _show_prompts(self, heard: ByAgent) -> tuple[ByAgent, ByAgent]:
        prompts, infos = {}, {}
        for agent, player in self._players.items():
            request = player.asked[1].request if player.asked else None
            messages = chat(request) if request else []
            prompts[agent] = "\n\n".join(message["content"] for message in messages)
            infos[agent] = info = self._infos[agent] | {
                "messages": messages,
                "schema": player.role.reader.new_schema() if request else None,
                "round": player.role.now.number + (not self.agents),
                "funnel": dict(player.funnel),
                "fault": "",
                "fallback": False,
                **heard.get(agent, {}),
            }
            info.pop("action_mask", None)  # PettingZoo would sample a text with it
            if self._teacher and request:
                values = dict.fromkeys(player.role.form, "") | player.role.values_for(self._lessons[agent])
                info["teacher_reply"] = json.dumps(values)
        return prompts, infos


def play_on(games: Sequence[ParallelTextEnv]) -> None:
    """Until each has asked a seat or ended. Going stage by stage keeps the processor's caches warm."""
    stages = ParallelTextEnv._play_round, ParallelTextEnv._observe_round, ParallelTextEnv._open_round
    while games := [game for game in games if game._needs_no_reply()]:
        for stage in stages:
            for game in games:
                stage(game)


def _no_other_question(label: str, question: Question[Any]) -> Any:
    raise ConfigError("In a text environment, a memory cannot put questions to the model.")
