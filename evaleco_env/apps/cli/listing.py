"""`evaleco list`."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated

import typer

from evaleco_env.apps.cli import options, terminal
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.game import Game
from evaleco_env.engine.policy_names import named_policies
from evaleco_env.engine.registry import get_game
from evaleco_env.engine.seat import Seat, seats_of
from evaleco_env.errors import require_name
from evaleco_env.games.common.measures import MEASURES
from evaleco_env.storage.identity import PRETRAINED

Rows = Iterator[list[str]]
_ROLES = {"regulator": "Pulls at most one lever a round.", "evaluator": "Picks the benchmarks."}
_FAMILIES = {
    PRETRAINED: "The networks that come with evaleco.",
    "rl:PATH": "A network saved by `evaleco train`.",
    "rl:PATH[module=FILE:CLASS]": "Your own torch module, from PATH/seed_N/ROLE_STEPS.pt.",
    "schedule:PATH": "A constant or a fixed schedule saved by `evaleco search`.",
    "llm:VENDOR/MODEL": "A language model, in any seat of v0. Plain `llm` is the default model.",
    "package.module:attribute": "Your own policy, or a function from one observation to one action.",
}


def every_seat(game: Game) -> dict[str, Seat]:
    """Of the default world, with the conditions without which a role is no agent."""
    return seats_of(Scenario.of("+".join(["baseline", *game.seated_by.values()]), game=game).config)


def _conditions(game: Game) -> Rows:
    for name, each in game.conditions.items():
        others = (
            f" Also called {word}."
            for word, parts in game.spellings.items()
            if parts == (name,) and word != name
        )
        yield [name, each.group, each.description + "".join(others)]


def _agents(game: Game) -> Rows:
    for seat in every_seat(game).values():
        only = f" Only under {game.seated_by[seat.role]}." if seat.role in game.seated_by else ""
        yield [seat.agent, seat.name, (seat.description or _ROLES.get(seat.role, "")) + only]


def _policies(game: Game) -> Rows:
    for name, policy in named_policies(game).items():
        yield [name, (inspect.getdoc(policy) or "").partition("\n")[0]]
    yield from map(list, _FAMILIES.items())


def _rewards(game: Game) -> Rows:
    for role, named in game.rewards.items():
        for place, (name, reward) in enumerate(named.items()):
            yield [role, name if place else f"{name} (default)", reward.description]


def _tasks(game: Game) -> Rows:
    for task in game.tasks.values():
        kind = ", ".join(filter(None, [task.difficulty, "held out" * task.held_out]))
        yield [task.name, kind, task.seat, task.description, task.criterion.description]


def _measures(game: Game) -> Rows:
    for each in MEASURES.values():
        if each.fits(game.quantities):
            yield [each.name, each.title, each.description]


def _settings(game: Game) -> Rows:
    for name, value in game.config():
        if isinstance(value, tuple):
            are_numbers = value and all(isinstance(each, float) for each in value)
            value = ", ".join(f"{each:g}" for each in value) if are_numbers else f"{len(value)} entries"
        yield [name, str(value), game.config.model_fields[name].description or ""]


TOPICS: dict[str, tuple[list[str], Callable[[Game], Iterable[list[str]]]]] = {
    "conditions": (["Condition", "Group", "Effect"], _conditions),
    "agents": (["Agent", "Name", "About"], _agents),
    "policies": (["Policy", "About"], _policies),
    "rewards": (["Role", "Reward", "Per step"], _rewards),
    "tasks": (["Task", "Difficulty", "Seat", "About", "To pass"], _tasks),
    "measures": (["Measure", "Title", "About"], _measures),
    "settings": (["Setting", "Default", "Meaning"], _settings),
}


def list_names(
    topic: Annotated[str | None, typer.Argument(help=f"One of: {', '.join(TOPICS)}.")] = None,
    game: options.GameName = None,
) -> None:
    """List a game's conditions, agents, policies, rewards and tasks, or its measures or settings."""
    chosen = get_game(options.typed_game(game))
    if topic is not None:
        require_name("topic", topic, TOPICS)
    for name in [topic] if topic else [each for each in TOPICS if each not in ("measures", "settings")]:
        header, rows = TOPICS[name]
        terminal.table(f"{name.capitalize()} of {chosen.id}", header, rows(chosen))
