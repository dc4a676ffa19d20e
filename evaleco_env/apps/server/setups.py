"""From what a request asks for to a checked description of one episode."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from evaleco_env.apps.server.bodies import ResetBody, RunBody
from evaleco_env.apps.server.models import Models
from evaleco_env.apps.server.players import HEURISTIC, Player, player_of
from evaleco_env.apps.server.worlds import Worlds
from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.seat import Seat, require_agent, seats_of, select_agents
from evaleco_env.engine.task import Task, get_task
from evaleco_env.engine.terms import ROLES
from evaleco_env.envs.single_simulation import SingleSimulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import ConfigError

DEFAULT_TASK = "incumbent"
CLIENT = "client"
"""In place of a policy's name, for a seat that the client holds."""
FIRST_DRAWN_SEED = 2**52
"""Drawn seeds are far above the held-out ones, and below twice this, which JavaScript reads exactly."""


@dataclass(frozen=True)
class Setup:
    scenario: Scenario
    seed: int
    task: Task | None
    seats: tuple[str, ...]  # the client's; the first leads
    players: Mapping[str, Player]  # for every other agent
    reward: Mapping[str, str]  # by role, where it is not the default

    @property
    def labels(self) -> dict[str, str]:
        """Who plays each agent."""
        return dict.fromkeys(self.seats, CLIENT) | {agent: each.label for agent, each in self.players.items()}

    @property
    def model_seats(self) -> list[str]:
        return [agent for agent, player in self.players.items() if player.is_model]

    def game(self) -> SingleSimulation:
        policies = {agent: player.policy for agent, player in self.players.items()}
        return SingleSimulation(SimulationSpec((self.scenario,), self.seats, policies, self.reward))


def episode_setup(body: ResetBody, worlds: Worlds, models: Models) -> Setup:
    """With nothing but a seed, it is the default task."""
    is_own = body.policies or any(
        part is not None for part in (body.condition, body.world, body.seats, body.reward)
    )
    task = get_task(body.task) if body.task is not None else None if is_own else get_task(DEFAULT_TASK)
    if task and body.reward is not None:
        raise ConfigError("A task has its own reward; give either `task` or `reward`.")
    scenario = _scenario(task, body, worlds)
    cast = seats_of(scenario.config)
    seats = _held(body.seats or [task.seat if task else next(iter(cast))], cast)
    reward = {task.role: task.reward} if task else {}
    if body.reward is not None:
        reward[cast[seats[0]].role] = body.reward
    return _effective(
        Setup(scenario, _seed(body), task, seats, _players(task, body, cast, seats, models), reward)
    )


def run_setup(body: RunBody, worlds: Worlds, models: Models) -> Setup:
    task = None if body.task is None else get_task(body.task)
    scenario = _scenario(task, body, worlds)
    players = _players(task, body, seats_of(scenario.config), (), models)
    return _effective(Setup(scenario, _seed(body), task, (), players, {}))


def _effective(setup: Setup) -> Setup:
    require_effective([setup.scenario], prompts=bool(setup.model_seats))
    return setup


def _seed(body: RunBody) -> int:
    return FIRST_DRAWN_SEED + secrets.randbelow(FIRST_DRAWN_SEED) if body.seed is None else body.seed


def _scenario(task: Task | None, body: RunBody, worlds: Worlds) -> Scenario:
    if task is None:
        return worlds.scenario(body.condition, body.world)
    if body.condition is not None or body.world:
        raise ConfigError("A task has its own world; give either `task`, or `condition` and `world`.")
    return task.scenario()


def _held(names: list[str], cast: Mapping[str, Seat]) -> tuple[str, ...]:
    """In the order given, with each role's agents in its place."""
    return tuple(dict.fromkeys(agent for name in names for agent in _agents(name, cast)))


def _agents(name: str, cast: Mapping[str, Seat]) -> list[str]:
    agents = select_agents(name, cast)
    if not agents:
        require_agent(f"{name}_0", cast)  # says why nobody has this role
    return agents


def _players(
    task: Task | None, body: RunBody, cast: Mapping[str, Seat], held: tuple[str, ...], models: Models
) -> dict[str, Player]:
    """The request's choice wins over the task's, and an agent's entry over its role's."""
    players = {agent: HEURISTIC for agent in cast if agent not in held}
    for_task = {key: Player.named(name) for key, name in task.others.items()} if task else {}
    for_request = {key: player_of(choice, models) for key, choice in body.policies.items()}
    for chosen in (for_task, for_request):
        for key in sorted(chosen, key=lambda key: key not in ROLES):
            agents = _agents(key, cast) if chosen is for_request else select_agents(key, cast)
            if chosen is for_request and set(agents) <= set(held):
                raise ConfigError(f"{key!r} is played by the client, so it cannot also be given a policy.")
            if chosen is for_request and key not in agents and set(agents) <= {*held, *chosen}:
                raise ConfigError(f"The policy for {key!r} would play no seat: each has a player of its own.")
            players |= {agent: chosen[key] for agent in agents if agent not in held}
    if task and task.seat not in {*held, *for_request} and task.role not in for_request:
        players[task.seat] = HEURISTIC  # a task's `others` are not meant for its own seat
    return players
