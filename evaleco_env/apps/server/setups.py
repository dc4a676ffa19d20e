"""From what a request asks for to a checked description of one episode, and to its start."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from evaleco_env.apps.server.bodies import ResetBody, RunBody
from evaleco_env.apps.server.models import Models, Runner
from evaleco_env.apps.server.players import HEURISTIC, Player, player_of
from evaleco_env.apps.server.settings import Settings
from evaleco_env.apps.server.worlds import Worlds
from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.registry import get_game
from evaleco_env.engine.seat import Seat, require_agent, seats_of, select_agents
from evaleco_env.engine.task import Task, get_task
from evaleco_env.engine.terms import ROLES
from evaleco_env.envs.single_simulation import SingleSimulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import ConfigError, require_name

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

    def as_json(self) -> dict[str, str | int | None]:
        return {
            "game": self.scenario.game.id,
            "task": self.task.name if self.task else None,
            "seed": self.seed,
            "condition": self.scenario.condition,
            "rounds": self.scenario.config.rounds,
        }


class Host:
    """Starts what the operator's settings allow. No name in a request is ever given leave to import."""

    def __init__(self, settings: Settings) -> None:
        self.worlds, self.models = Worlds(settings.limits), Models(settings)

    def setup(self, body: RunBody) -> Setup:
        """An episode with nothing but a game, a seed and `text` is the game's first task."""
        is_episode = isinstance(body, ResetBody)
        is_own = body.model_dump(exclude={"game", "seed", "episode_id", "text"}, exclude_defaults=True)
        task = None if body.task is None and (is_own or not is_episode) else task_of(body.task, body.game)
        if task and (body.condition is not None or body.world):
            raise ConfigError("A task has its own world; give either `task`, or `condition` and `world`.")
        scenario = task.scenario() if task else self.worlds.scenario(body.condition, body.world, body.game)
        cast, seats, reward = seats_of(scenario.config), list[str](), {task.role: task.reward} if task else {}
        if isinstance(body, ResetBody):
            names = body.seats or (task.seats if task else [next(iter(cast))])
            seats = [*dict.fromkeys(agent for name in names for agent in _agents(name, cast))]
            if body.reward is not None:
                if task:
                    raise ConfigError("A task has its own reward; give either `task` or `reward`.")
                role = cast[seats[0]].role
                require_name(f"{role} reward", body.reward, scenario.game.rewards[role])
                reward[role] = body.reward
        seed = FIRST_DRAWN_SEED + secrets.randbelow(FIRST_DRAWN_SEED) if body.seed is None else body.seed
        chosen = {key: player_of(each, self.models, scenario.game) for key, each in body.policies.items()}
        setup = Setup(scenario, seed, task, tuple(seats), _players(task, chosen, cast, seats), reward)
        require_effective([scenario], prompts=bool(setup.model_seats or getattr(body, "text", None)))
        return setup

    def start(self, setup: Setup, kind: str) -> tuple[SingleSimulation, Runner]:
        """Its simulation after round 0, and what must run each of its steps."""
        policies = {agent: player.policy for agent, player in setup.players.items()}
        simulation = SingleSimulation(SimulationSpec((setup.scenario,), setup.seats, policies, setup.reward))
        with_models = self.models.runner(kind, bool(setup.model_seats))
        self.worlds.admit(simulation)
        with_models(lambda: simulation.reset([setup.seed]))
        return simulation, with_models


def task_of(name: str | None, game: str | None) -> Task:
    """By default, the game's first."""
    return get_task(next(iter(get_game(game).tasks), "") if name is None else name, game=game)


def _agents(name: str, cast: Mapping[str, Seat]) -> list[str]:
    agents = select_agents(name, cast)
    if not agents:
        require_agent(f"{name}_0", cast)  # says why nobody has this role
    return agents


def _players(
    task: Task | None, chosen: Mapping[str, Player], cast: Mapping[str, Seat], held: list[str]
) -> dict[str, Player]:
    """The request's choice wins over the task's, and an agent's entry over its role's."""
    for key in chosen:
        agents = set(_agents(key, cast))
        if agents <= set(held):
            raise ConfigError(f"{key!r} is played by the client, so it cannot also be given a policy.")
        if key in ROLES and agents <= {*held, *chosen}:
            raise ConfigError(f"The policy for {key!r} would play no seat: each has a player of its own.")
    return {
        agent: chosen.get(agent) or chosen.get(seat.role) or usual_player(task, seat)
        for agent, seat in cast.items()
        if agent not in held
    }


def usual_player(task: Task | None, seat: Seat) -> Player:
    """A task's `others` are not meant for its own seats."""
    others = task.others if task and seat.agent not in task.seats else {}
    name = others.get(seat.agent) or others.get(seat.role)
    return Player(name, name) if name else HEURISTIC
