"""A game's multi-agent environments, and the ids under which Gymnasium and PettingZoo find them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium
import pettingzoo

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.scenario import ConfigLike
from evaleco_env.engine.game import Game
from evaleco_env.engine.lineup import Policies
from evaleco_env.engine.mechanisms import MechanismsLike
from evaleco_env.engine.registry import one_game
from evaleco_env.engine.rewards import RewardChoice
from evaleco_env.engine.task import Task
from evaleco_env.engine.terms import ROLES
from evaleco_env.envs.batched import BatchedEnv
from evaleco_env.envs.parallel import EcosystemAECEnv, EcosystemParallelEnv
from evaleco_env.envs.spec import SimulationSpec, spec_of
from evaleco_env.errors import ConfigError


@dataclass(frozen=True)
class Environments:
    """The three forms of one game. They take the same arguments:

    - `condition`: a name such as "private_only+no_regulator"; `evaleco list` shows them.
    - `reward`: a name, a function of the batch, or a dict of those by role. One that is not keyed by role is
      the providers', unless the caller plays only another role.
    - `agents`: the agents or roles that the caller plays. The default is all of them, or the task's seat.
    - `policies`: who plays the other seats, by agent or role. The default is the heuristic.
    - `config`: the world that the condition changes: a config, a world file, or a mapping of what differs.
    - `task`: a `Task` or its name, which gives the seat, the world, the other players and the reward.
    - `mechanisms`: your own, which run between rounds.
    - `continuous_actions`: give the regulator and the evaluator a Box too; its best legal entry is played.
    - `max_cycles`: truncate after this many steps.
    - any other keyword: a setting of the config, such as `rounds=20`.
    """

    game: Game

    def parallel_env(
        self,
        condition: str = DEFAULT_CONDITION,
        *,
        reward: RewardChoice | None = None,
        agents: str | Iterable[str] | None = None,
        policies: Policies | None = None,
        config: ConfigLike = None,
        task: Task | str | None = None,
        mechanisms: MechanismsLike = (),
        continuous_actions: bool = False,
        max_cycles: int | None = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> EcosystemParallelEnv:
        """The PettingZoo `ParallelEnv`. `render_mode` is "human", "ansi" or "rgb_array"."""
        spec = self._spec(
            [condition],
            agents,
            settings,
            reward=reward,
            policies=policies,
            config=config,
            task=task,
            mechanisms=mechanisms,
            continuous_actions=continuous_actions,
        )
        return EcosystemParallelEnv(spec, max_cycles, render_mode)

    def env(self, condition: str = DEFAULT_CONDITION, **arguments: Any) -> EcosystemAECEnv:
        """The PettingZoo `AECEnv`, with the arguments of `parallel_env`."""
        return EcosystemAECEnv(self.parallel_env(condition, **arguments))

    def batched_env(
        self,
        num_worlds: int,
        condition: str | Sequence[str] = DEFAULT_CONDITION,
        *,
        reward: RewardChoice | None = None,
        agents: str | Iterable[str] | None = None,
        policies: Policies | None = None,
        config: ConfigLike = None,
        task: Task | str | None = None,
        mechanisms: MechanismsLike = (),
        continuous_actions: bool = False,
        max_cycles: int | None = None,
        **settings: Any,
    ) -> BatchedEnv:
        """Many worlds, with an array for each role. World `w` plays `condition[w % len(condition)]`."""
        players = {"reward": reward, "policies": policies, "continuous_actions": continuous_actions}
        world = {"config": config, "task": task, "mechanisms": mechanisms, "num_worlds": num_worlds}
        return BatchedEnv(self._spec(condition, agents, settings, **players, **world), max_cycles)

    def _spec(
        self, condition: Any, agents: Any, settings: dict[str, Any], **arguments: Any
    ) -> SimulationSpec:
        game = one_game(self.game, settings.pop("game", None), "The argument `game`")
        spec = spec_of(condition, agents, usual_agents=ROLES, game=game, settings=settings, **arguments)
        if not spec.agents:
            raise ConfigError(
                "agents must name at least one agent or role; `rollout` plays a game without any."
            )
        return spec


def register_game(game: Game, namespace: str | None = None) -> Environments:
    """Give it the ids `NAMESPACE/Provider-vN`, and so on for each role. The default namespace is its name."""
    forms, namespace = Environments(game), namespace or game.name
    for role in game.actions:
        gymnasium.register(
            f"{namespace}/{role.capitalize()}-v{game.version}",
            entry_point="evaleco_env.envs.single_seat:SeatEnv",
            vector_entry_point="evaleco_env.envs.vector:SeatVectorEnv",
            kwargs={"game": game.id, "role": role}
            | ({"condition": game.seated_by[role]} if role in game.seated_by else {}),
            # The environment makes these checks itself, and unwrapped it can take condition wrappers.
            order_enforce=False,
            disable_env_checker=True,
        )
    if hasattr(pettingzoo, "register"):  # from version 1.27
        for kind, make in (("parallel", forms.parallel_env), ("aec", forms.env)):
            pettingzoo.register(kind, f"{namespace}/{game.name}-v{game.version}", make)
    return forms
