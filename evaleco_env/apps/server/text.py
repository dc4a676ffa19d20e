"""An episode that is played in prompts and replies, through the text environment."""

from dataclasses import replace
from typing import Any

from evaleco_env import plugins
from evaleco_env.apps.server.bodies import TextBody
from evaleco_env.apps.server.episodes import Episode
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.replies import Json
from evaleco_env.apps.server.setups import Host, Setup
from evaleco_env.engine.trace import Trace
from evaleco_env.engine.usage import Usage
from evaleco_env.errors import ConfigError, require_name

_SHOWN = ("messages", "schema", "fault", "fallback", "funnel")  # the rest of an `info` may be hidden truth


class TextEpisode(Episode):
    """The text environment leads. Each round that it plays is played here too, to be shown and graded."""

    def __init__(self, setup: Setup, host: Host, label: str | None, options: TextBody) -> None:
        if setup.model_seats:
            raise Refusal(
                "forbidden_policy",
                f"The server calls no model in a text episode. Add {', '.join(setup.model_seats)} to "
                "`seats`, and send the replies yourself.",
            )
        given = options.model_dump(exclude_none=True)
        if options.memory is not None:  # any other name would be imported
            require_name("memory", options.memory, plugins.load("llm_policies.parts:NAMED_PARTS")["memory"])
        penalty, text = given.pop("penalty", 0.0), plugins.llm_policies.text
        prompter = text.Prompter(**given)
        super().__init__(setup, host, label)
        roles = {self.cast[agent].role for agent in setup.seats}
        spec = replace(self.simulation.spec, reward={r: setup.reward[r] for r in roles & setup.reward.keys()})
        self._env = text.ParallelTextEnv(spec, prompter, penalty=penalty)
        self._env.on_round = self._play
        self._prompts, self._infos = self._env.reset(setup.seed)

    def step(self, action: Any) -> None:
        """`action` is the only seat's reply, or the replies by agent of the seats that are asked."""
        self._require_open()
        seats = self.setup.seats
        is_by_agent = len(seats) > 1 or (isinstance(action, dict) and action.keys() & self.cast.keys())
        replies = action if is_by_agent else {seats[0]: action}
        self._prompts, self.rewards, _, _, self._infos = self._env.step(replies)
        self.step_count += 1

    def added_to_view(self, agent: str) -> Json:
        prompt, info = self._prompts[agent], self._infos[agent]
        return {"prompt": prompt, "deciding": bool(prompt), **{key: info[key] for key in _SHOWN}}

    def inject_shock(self, stated: Any) -> None:
        raise ConfigError("A text episode's prompts are already written. Schedule the shock in its `world`.")

    def trace(self) -> Trace:
        """Too many fallbacks make it invalid, as they do a policy's."""
        usage = {agent: [Usage(**info["funnel"])] for agent, info in self._infos.items()}
        return replace(super().trace(), usage=usage)
