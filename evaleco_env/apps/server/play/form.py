"""The set-up form: what it offers, and what a filled one asks of the server."""

from typing import Any

from pydantic import Field

from evaleco_env.apps.server.bodies import LONGEST_PERSONA, Name, PolicyBody, ResetBody, Seed
from evaleco_env.apps.server.play import words
from evaleco_env.apps.server.play.design import Design, Form, arrival_of
from evaleco_env.apps.server.play.games import goal_of, suits_the_trained
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.replies import Json
from evaleco_env.apps.server.service import Service
from evaleco_env.apps.server.setups import episode_setup
from evaleco_env.engine.seat import Seat, seats_of
from evaleco_env.engine.task import Task
from evaleco_env.engine.terms import ROLES
from evaleco_env.envs.simulation import LONGEST_MESSAGE
from evaleco_env.errors import ConfigError, EvalEcoError
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.tasks import TASKS
from evaleco_env.palette import PROVIDER_COLOURS, provider_colour
from evaleco_env.statistics import FIRST_HELD_OUT_SEED
from evaleco_env.storage.identity import PRETRAINED


class FilledForm(Form):
    """A task, or with none a world of one's own. The page's address holds the same."""

    task: Name | None = None
    seed: Seed = FIRST_HELD_OUT_SEED
    design: Design = Design()
    seat: Name = "provider_0"
    players: dict[Name, PolicyBody] = Field(default_factory=dict)


def options(service: Service) -> Json:
    default, limits = Config(), service.limits
    schedule = [*default.opening_benchmarks, *default.benchmark_sequence]
    return {
        "tasks": [_task(task) for task in TASKS.values()],
        "seed": FIRST_HELD_OUT_SEED,
        "rounds": default.rounds,
        "rules": [rule._asdict() | {"options": _listed(rule.options)} for rule in words.RULES],
        "providers": [
            each.model_dump(include={"name", "capability", "cost_advantage", "open_source"})
            for each in default.providers
        ],
        "benchmarks": [
            each.model_dump(include={"name", "weights", "baseline_type"})
            | {
                "arrival": arrival_of(each.name, default),
                "place": schedule.index(each.name) if each.name in schedule else len(schedule),
            }
            for each in default.benchmarks
        ],
        "colours": PROVIDER_COLOURS,
        "players": [
            each._asdict() | {"roles": ROLES if each.value in words.PLAYERS_OF_ANY_SEAT else ["provider"]}
            for each in words.PLAYERS
        ],
        "models": [
            {"value": name, "label": f"Language model: {name.partition(':')[2]}"}
            for name in service.models.names
        ],
        "memories": _listed(words.MEMORIES),
        "planners": _listed(words.PLANNERS),
        "most": {
            "rounds": limits.max_rounds,
            "providers": limits.max_providers,
            "benchmarks": limits.max_benchmarks,
            "persona": LONGEST_PERSONA,
            "message": LONGEST_MESSAGE,
            "idle_seconds": limits.idle_seconds,
        },
    }


def reset_body(filled: FilledForm, service: Service) -> ResetBody:
    """A seat that the world no longer has is let go, since the form no longer shows it."""
    if filled.task is not None:
        if filled != FilledForm(task=filled.task, seed=filled.seed):
            raise ConfigError("A challenge has its own world, seat and players; give it only a seed.")
        return ResetBody(task=filled.task, seed=filled.seed)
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
        unseated = episode_setup(body.model_copy(update={"policies": {}}), service.worlds, service.models)
        config, seat = unseated.scenario.config, unseated.seats[0]
        cast = seats_of(config)
        found = {
            "seats": list(map(_seat, cast.values())),
            "seat": seat,
            "goal": goal_of(cast[seat], unseated.task),
        }
        setup = episode_setup(body, service.worlds, service.models)
        if PRETRAINED in setup.labels.values() and not suits_the_trained(config):
            raise ConfigError(
                "The trained AI knows only the usual numbers of companies and benchmarks. "
                "Give its seats to other players, or go back to those numbers."
            )
    except EvalEcoError as error:
        return found | {"problem": str(Refusal.of(error))}
    return found | {"reset": body.model_dump(exclude_none=True), "compiles": service.worlds.is_new(config)}


def _listed(choices: tuple[words.Option, ...]) -> list[dict[str, Any]]:
    return [each._asdict() for each in choices]


def _task(task: Task) -> Json:
    title, story = words.task_words(task)
    return {
        "name": task.name,
        "title": title,
        "story": story,
        "difficulty": task.difficulty,
        "role": task.role,
    }


def _seat(seat: Seat) -> Json:
    colour = provider_colour(seat.index) if seat.role == "provider" else None
    return {"agent": seat.agent, "role": seat.role, "name": seat.name, "colour": colour}
