"""The set-up form: what it offers, and what a filled one asks of the server."""

from typing import Any

from pydantic import Field

from evaleco_env.apps.server.bodies import LONGEST_PERSONA, Name, PolicyBody, ResetBody, Seed
from evaleco_env.apps.server.play.declared import goal_of, playable_games, words_of
from evaleco_env.apps.server.play.design import Design, Form, arrival_of, has_schedule
from evaleco_env.apps.server.play.games import seat_of
from evaleco_env.apps.server.play.menu import menu
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.replies import Json
from evaleco_env.apps.server.service import Service
from evaleco_env.engine.game import Game
from evaleco_env.engine.seat import seats_of
from evaleco_env.envs.simulation import LONGEST_MESSAGE
from evaleco_env.errors import ConfigError, EvalEcoError
from evaleco_env.palette import PROVIDER_COLOURS
from evaleco_env.statistics import FIRST_HELD_OUT_SEED
from evaleco_env.storage.identity import PRETRAINED


class FilledForm(Form):
    """A task, or with none a world of one's own. The page's address holds the same."""

    task: Name | None = None
    seed: Seed = FIRST_HELD_OUT_SEED
    design: Design = Design()
    seat: Name = "provider_0"
    players: dict[Name, PolicyBody] = Field(default={})


def options(service: Service) -> Json:
    return {
        "games": {name: words_of(game) | _default_world(game) for name, game in playable_games().items()},
        **menu(),
        "seed": FIRST_HELD_OUT_SEED,
        "colours": PROVIDER_COLOURS,
        "models": service.models.names,
        "limits": dict(service.limits) | {"max_persona": LONGEST_PERSONA, "max_message": LONGEST_MESSAGE},
    }


def _default_world(game: Game) -> Json:
    default: Any = game.config()
    benchmarks = [dict(each) for each in default.benchmarks]
    if has_schedule(default):
        order = [*default.opening_benchmarks, *default.benchmark_sequence]
        for each in benchmarks:
            each["arrival"] = arrival_of(each["name"], default)
            each["place"] = [*order, each["name"]].index(each["name"])
    return {"rounds": default.rounds, "providers": default.providers, "benchmarks": benchmarks}


def reset_body(filled: FilledForm, service: Service) -> ResetBody:
    """A seat that the world no longer has is let go, since the form no longer shows it."""
    if filled.task is not None:
        if filled != FilledForm(task=filled.task, seed=filled.seed):
            raise ConfigError("A task has its own world, seat and players; give it only a seed.")
        return ResetBody(task=filled.task, seed=filled.seed)
    game, condition, world = filled.design.game, filled.design.condition(), filled.design.world()
    cast = seats_of(service.worlds.scenario(condition, world, game).config)
    seat = filled.seat if filled.seat in cast else next(iter(cast))
    policies = {agent: each for agent, each in filled.players.items() if agent in cast and agent != seat}
    return ResetBody(
        game=game, seed=filled.seed, condition=condition, world=world, seats=[seat], policies=policies
    )


def checked(filled: FilledForm, service: Service) -> Json:
    """A form in the making often has a `problem`. Its seats are still given if they can be, to mend it in."""
    found: Json = {}
    try:
        body = reset_body(filled, service)
        unseated = service.setup(body.model_copy(update={"policies": {}}))
        config, seat = unseated.scenario.config, unseated.seats[0]
        cast = seats_of(config)
        found = {"seats": [*map(seat_of, cast.values())], "yours": unseated.seats}
        found["goal"] = goal_of(cast[seat], unseated.task)
        if PRETRAINED in service.setup(body).labels.values() and not service.worlds.has_usual_sizes(config):
            raise ConfigError(
                "The trained policy knows only the usual numbers of companies and benchmarks. "
                "Give its seats to other players, or go back to those numbers."
            )
    except EvalEcoError as error:
        return found | {"problem": str(Refusal.of(error))}
    return found | {"compiles": service.worlds.is_new(config)}
