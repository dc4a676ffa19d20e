"""The values that a run rests on and that the case studies' designs leave open."""

import json
from typing import Any

from evaleco_env.games.common.terms import FUNDER_TYPES
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.case_studies import assumptions_in
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.runs.files import Json

CAUTION = "These results rest on our assumptions. The study's design leaves these values open."


def stated_assumptions(config: Config) -> Json:
    """The entry of metadata.json and summary.json, if there is one. Defaults are spelled out."""
    in_full = {
        "sponsors": [config.providers[p].name for p in opening.sponsors(config)],
        "sponsored_benchmarks": [config.benchmarks[b].name for b in opening.sponsored_benchmarks(config)],
        "funder_safety_weights": dict(zip(FUNDER_TYPES, config.funder_safety_weights, strict=True)),
    }
    assumed = {setting: in_full.get(setting, value) for setting, value in assumptions_in(config).items()}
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
