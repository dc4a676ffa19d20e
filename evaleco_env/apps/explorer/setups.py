"""A set-up is all that describes a run but its seed. Only runs of one set-up are ever pooled."""

import json
from collections import defaultdict
from functools import cache
from typing import Any

from evaleco_env.apps.explorer.differences import differences
from evaleco_env.apps.explorer.private import public_model, public_policy
from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.game import Game
from evaleco_env.engine.policy_names import DEFAULT_POLICY
from evaleco_env.engine.registry import games, get_game
from evaleco_env.engine.round_record import Json
from evaleco_env.errors import ConfigError
from evaleco_env.palette import provider_colour
from evaleco_env.runs import metrics
from evaleco_env.runs.assumptions import spelled
from evaleco_env.runs.config_file import digest
from evaleco_env.runs.files import MECHANISMS, POLICY_FILES, WORLD_FILE
from evaleco_env.runs.llm.seating import player
from evaleco_env.runs.reader import Run
from evaleco_env.runs.registry import bucket_of
from evaleco_env.storage.identity import PRETRAINED

MOST_SEATS_NAMED = 2
DIGEST_LENGTH = 6  # tells one changed list, such as a roster, from another


def setup_of(run: Run, path: str) -> Json:
    places = metrics.roster_places(run)
    assumed = {setting: spelled(value) for setting, value in run.assumptions.items()}
    return {
        "condition": run.condition + _of_game(run.game),
        **({"game": run.game} if _of_game(run.game) else {}),
        "variant": run.variant,
        "changes": list(_changes(run)),
        **({"assumptions": assumed} if assumed else {}),
        "bucket": bucket_of(run, path),
        "mode": run.mode,
        "model": public_model(str(run.metadata.get("llm_model") or "")),
        **_players(run),
        "rounds": run.planned_rounds,
        "providers": [
            {"name": name, "colour": provider_colour(places[name])} for name in metrics.providers(run)
        ],
    }


def in_words(run: Run) -> Json:
    """What the pages show in place of a set-up's `changes`. Unlike those, it is no part of its identity."""
    told = [each for said in _changes(run).values() for each in said]
    told.sort(key=lambda each: "." in each.partition("=")[0])  # the details of one entry come last
    return {"differences": told, "world_file": str(run.metadata.get(WORLD_FILE) or "")}


def _of_game(game: str) -> str:
    return "" if game == get_game().id else f" ({game})"


def _known(setup: Json) -> tuple[str, Game | None]:
    """Its condition as it was stored, and its game if this process has it."""
    game = setup.get("game", get_game().id)
    return setup["condition"].removesuffix(_of_game(game)), next(
        (each for each in games() if each.id == game), None
    )


def place_of(setup: Json) -> int:
    """That of its condition in its game's catalogue. Any other comes last."""
    condition, game = _known(setup)
    known = [DEFAULT_CONDITION, *(game.conditions if game else ())]
    return [*known, condition].index(condition)


def about(setup: Json) -> Json:
    """What the catalogue of conditions says of the parts that it knows."""
    condition, game = _known(setup)
    parts = [
        game.conditions[name]
        for word in condition.replace("__", "+").split("+")
        if game
        for name in ([word] if word in game.conditions else game.spellings.get(word, ()))
    ]
    return {
        "game": setup.get("game", get_game().id),
        "groups": list(dict.fromkeys(part.group for part in parts)),
        "description": " ".join(part.description for part in parts),
    }


def _players(run: Run) -> Json:
    """`players` says who sat where. `focus` is the provider that alone had a policy of its own, if any."""
    policies, actors = run.metadata.get("policies"), run.metadata.get("actors") or {}
    if not policies:
        return {"players": public_model(run.model), "focus": None}
    seats: dict[str, list[str]] = defaultdict(list)  # by policy
    for agent, policy in policies.items():
        if policy != DEFAULT_POLICY:
            seats[_label(str(policy), run)].append(agent)
    told = [f"{policy} {_where(agents, list(policies), actors)}" for policy, agents in seats.items()]
    own = [agent for agents in seats.values() for agent in agents if _role(agent) == "provider"]
    focus = str(actors.get(own[0], "")) if len(own) == 1 else None
    return {"players": "; ".join(told) or DEFAULT_POLICY, "focus": focus}


def _label(policy: str, run: Run) -> str:
    """With a digest where the name alone would not tell two policies apart."""
    name = player(policy)
    shown, made_of = public_policy(name), (run.metadata.get(POLICY_FILES) or {}).get(policy)
    if name == PRETRAINED or not (made_of or shown != name.replace(" ", "")):
        return shown
    return f"{shown} #{digest(made_of or name)[:DIGEST_LENGTH]}"


def _role(agent: str) -> str:
    return agent.rpartition("_")[0]


def _where(agents: list[str], everyone: list[str], actors: Json) -> str:
    if len(agents) == len(everyone):
        return "in every seat"
    told = []
    for role in dict.fromkeys(map(_role, agents)):
        held = [agent for agent in agents if _role(agent) == role]
        if len(held) > 1 and held == [agent for agent in everyone if _role(agent) == role]:
            told.append(f"every {role}")
        else:
            told += (
                [str(actors.get(agent, agent)) for agent in held] if len(held) <= MOST_SEATS_NAMED else held
            )
    return f"as {', '.join(told)}"


@cache
def _plain_settings(game: str, condition: str) -> dict[str, Any]:
    try:
        return Scenario.of(condition, game=get_game(game)).config.model_dump(mode="json")
    except ConfigError:
        return {}


def _changes(run: Run) -> dict[str, list[str]]:
    """How the run's world differs from its plain condition: each change as it is known, and in words.

    The reference model's configs do not say.
    """
    plain = _plain_settings(run.game, run.condition)
    changes: dict[str, list[str]] = {}

    def add(change: str, words: list[str] | None = None) -> None:
        changes[change] = words or [change]

    if run.planned_rounds != plain.get("rounds"):
        add(f"{run.planned_rounds} rounds")
    if "format_version" not in run.config:
        return changes
    lists = run.config.get("world") or {}
    for key, default in plain.items():
        if isinstance(default, list | dict):
            if (own := lists.get(key, default)) != default:
                add(f"own {key} #{digest(own)[:DIGEST_LENGTH]}", differences(key, own, default))
        elif run.config.get(key, default) != default:
            add(f"{key}={json.dumps(run.config[key])}".replace('"', ""))
    for name in run.config.get(MECHANISMS) or ():
        made_of = (run.config.get(POLICY_FILES) or {}).get(f"mechanism {name}")
        add(f"{public_policy(name)} #{digest(made_of)[:DIGEST_LENGTH]}")
    return changes
