"""What the environments that hold one world offer beyond their library's API."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evaleco_env.engine.seat import Event, Seat
from evaleco_env.envs.adapter import Adapter
from evaleco_env.envs.rendering import render
from evaleco_env.envs.single_simulation import SingleSimulation
from evaleco_env.errors import require_name

RENDER_MODES = ("human", "ansi", "rgb_array")


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None:
        require_name("render mode", mode, RENDER_MODES)
    return mode


class SingleAdapter(Adapter):
    _simulation: SingleSimulation
    render_mode: str | None

    @property
    def condition(self) -> str:
        return self._simulation.spec.scenarios[0].condition

    @property
    def config(self) -> Any:
        return self._simulation.engine.configs[0]

    @property
    def episode_seed(self) -> int:
        """Give this to `reset` or `rollout` to play the current episode again."""
        return int(self._simulation.seeds[0])

    def seat(self, agent: str) -> Seat:
        """An agent's display name and public settings."""
        return self._simulation.seat(agent)

    def events(self, agent: str) -> list[Event]:
        """What the agent has heard in the round just played, as text."""
        return self._simulation.events(agent)

    def tell(self, agent: str, text: str) -> None:
        """Add a message to that agent's events for this round. A language model reads it when next asked."""
        self._simulation.tell(agent, text)

    def encode_action(self, agent: str, decision: Mapping[str, Any]) -> Any:
        """The action for a named decision. What a provider leaves out stays as it is now."""
        return self._simulation.encode_action(agent, decision)

    def decode_action(self, agent: str, action: Any) -> dict[str, Any]:
        """The named decision that an action stands for."""
        return self._simulation.decode_action(agent, action)

    def render(self) -> Any:
        """`ansi` returns the scoreboard as text, `human` prints it, and `rgb_array` draws it.

        All show hidden truth, such as satisfaction and rivals' budgets, so keep `ansi` out of prompts.
        """
        return None if self.render_mode is None else render(self._simulation, self.render_mode, 0)

    def state(self) -> np.ndarray:
        """The hidden truth, for central critics."""
        return self._simulation.state()[0]

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()
