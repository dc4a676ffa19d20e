"""The set-up form: what it offers, and what a filled one asks of the server."""

from pydantic import Field

from evaleco_env.apps.server.bodies import LONGEST_PERSONA, Name, PolicyBody, ResetBody, Seed
from evaleco_env.apps.server.play.design import DEFAULT, Design, Form, arrival_of
from evaleco_env.apps.server.play.games import GAME, WORDS, goal_of, seat_of
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.replies import Json
from evaleco_env.apps.server.service import Service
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
    places = {name: at for at, name in enumerate([*DEFAULT.opening_benchmarks, *DEFAULT.benchmark_sequence])}
    return WORDS | {
        "tasks": {
            name: {"title": title, "story": story, "difficulty": task.difficulty, "role": task.role}
            for name, task in GAME.tasks.items()
            for title, story in [WORDS["tasks"].get(name, (name, task.description))]
        },
        "seed": FIRST_HELD_OUT_SEED,
        "rounds": DEFAULT.rounds,
        "providers": DEFAULT.providers,
        "benchmarks": [
            dict(each) | {"arrival": arrival_of(each.name), "place": places.get(each.name, len(places))}
            for each in DEFAULT.benchmarks
        ],
        "colours": PROVIDER_COLOURS,
        "models": service.models.names,
        "limits": dict(service.limits) | {"max_persona": LONGEST_PERSONA, "max_message": LONGEST_MESSAGE},
    }


def reset_body(filled: FilledForm, service: Service) -> ResetBody:
    """A seat that the world no longer has is let go, since the form no longer shows it."""
    if filled.task is not None:
        if filled != FilledForm(task=filled.task, seed=filled.seed):
            raise ConfigError("A challenge has its own world, seat and players; give it only a seed.")
        return ResetBody(game=GAME.id, task=filled.task, seed=filled.seed)
    condition, world = filled.design.condition(), filled.design.world()
    cast = seats_of(service.worlds.scenario(condition, world).config)
    seat = filled.seat if filled.seat in cast else next(iter(cast))
    policies = {agent: each for agent, each in filled.players.items() if agent in cast and agent != seat}
    return ResetBody(seed=filled.seed, condition=condition, world=world, seats=[seat], policies=policies)


def checked(filled: FilledForm, service: Service) -> Json:
    """A form in the making often has a `problem`. Its seats are still given if they can be, to mend it in."""
    found: Json = {}
    try:
        body = reset_body(filled, service)
        unseated = service.setup(body.model_copy(update={"policies": {}}))
        config, seat = unseated.scenario.config, unseated.seats[0]
        cast = seats_of(config)
        found = {"seats": [*map(seat_of, cast.values())], "seat": seat}
        found["goal"] = goal_of(cast[seat], unseated.task)
        if PRETRAINED in service.setup(body).labels.values() and not service.worlds.has_usual_sizes(config):
            raise ConfigError(
                "The trained AI knows only the usual numbers of companies and benchmarks. "
                "Give its seats to other players, or go back to those numbers."
            )
    except EvalEcoError as error:
        return found | {"problem": str(Refusal.of(error))}
    return found | {"reset": body.model_dump(exclude_none=True), "compiles": service.worlds.is_new(config)}
