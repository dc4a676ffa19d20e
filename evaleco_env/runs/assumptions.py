"""The values that a run rests on and that the case studies' designs leave open."""

import json
from typing import Any

from evaleco_env.engine.config.base import GameConfig
from evaleco_env.engine.registry import game_of
from evaleco_env.engine.round_record import Json

CAUTION = "These results rest on our assumptions. The study's design leaves these values open."


def stated_assumptions(config: GameConfig) -> Json:
    """The entry of metadata.json and summary.json, if there is one."""
    assumed = game_of(config).record.assumptions(config)
    return {"assumptions": assumed} if assumed else {}


def spelled(value: Any) -> str:
    """A stored value, without JSON's quotes around names."""
    if isinstance(value, dict):
        return ", ".join(f"{key} {spelled(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(spelled, value))
    return value if isinstance(value, str) else json.dumps(value)


def assumption_lines(assumptions: Json) -> list[str]:
    return [f"{setting} = {spelled(value)}" for setting, value in assumptions.items()]
