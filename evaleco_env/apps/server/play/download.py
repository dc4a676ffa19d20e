"""A world as a file that `evaleco run --config` opens."""

import json
import shlex

import yaml
from fastapi import Response

from evaleco_env.apps.server.setups import Setup
from evaleco_env.engine.config.base import GameConfig
from evaleco_env.engine.config.files import FORMAT_VERSION
from evaleco_env.engine.policy_names import DEFAULT_POLICY

FILE_NAME = "world.yaml"
_SCHEDULE = ("opening_benchmarks", "benchmark_sequence")


def world_file(setup: Setup, config: GameConfig) -> Response:
    """Every setting that differs from the default world, so that no condition has to be named."""
    default, stated = type(config)().model_dump(mode="json"), config.model_dump(mode="json")
    kept = {key for key in stated if stated[key] != default[key]}
    if "benchmarks" in kept:
        kept.update(_SCHEDULE)  # or else it would be inferred from the pool
    settings: dict[str, object] = {"format_version": FORMAT_VERSION, "game": setup.scenario.game.id}
    settings["rounds"] = config.rounds
    settings |= {key: value for key, value in stated.items() if key in kept}
    # Lists of numbers go on one line, but the file itself never does.
    style = None if any(isinstance(value, list) for value in settings.values()) else False
    text = "".join(f"# {line}\n" for line in _remarks(setup))
    text += yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, default_flow_style=style)
    headers = {"Content-Disposition": f'attachment; filename="{FILE_NAME}"'}
    return Response(text, media_type="application/yaml", headers=headers)


def _remarks(setup: Setup) -> list[str]:
    """A world file does not say who sits where, so the command does."""
    held = " and ".join(setup.seats)
    command = ["evaleco", "run", "--config", FILE_NAME, "--seed", str(setup.seed)]
    personas = []
    for agent, player in setup.players.items():
        if player.label != DEFAULT_POLICY:
            command += ["--seat", f"{agent}={player.label}"]
        if persona := (player.persona or "").strip():
            personas.append(f"To give {agent} its persona, save this text and add the option persona=FILE:")
            personas.append(f"  {json.dumps(persona)}")
    opening = f"A world from evaleco's play page. This runs it, with the heuristic as {held}:"
    return [opening, f"  {shlex.join(command)}", *personas]
