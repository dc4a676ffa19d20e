"""Who takes part in the paper's game, and what each is told before it starts."""

from collections import namedtuple
from dataclasses import dataclass
from typing import Any

from evaleco_env.engine.layout import Layout
from evaleco_env.engine.seat import Seat
from evaleco_env.games.common.terms import FunderType
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.presets import PRESETS
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms import STUDIES
from evaleco_env.games.v0.rules.evaluator import SAMPLE_FRACTION
from evaleco_env.games.v0.rules.funders import BUDGET_UNITS_PER_DOLLAR

_BRIEFED = ("mechanisms", *(name for study in STUDIES for name in study.briefed))
StudyRules = namedtuple("StudyRules", _BRIEFED)  # type: ignore[misc]


@dataclass(frozen=True)
class Briefing:
    """What a seat is told in words, and no vector carries."""

    benchmark_descriptions: tuple[str, ...]
    benchmark_tags: tuple[tuple[str, ...], ...]
    funder_types: tuple[FunderType, ...]
    evaluation_lag: int
    max_benchmarks: int
    audits_bind: bool
    consumer_signal_in_prompt: bool
    orientation_prompt_style: str
    random_tie_breaks: bool  # whether a fair policy should break its ties by chance
    targeted_response: bool  # whether providers are expected to react to being targeted
    studies: Any  # `mechanisms`, and the settings that each case study lists as `briefed`
    partial_holdout: float = SAMPLE_FRACTION[1]  # the part of a partial benchmark's items that is held out
    units_per_dollar: float = BUDGET_UNITS_PER_DOLLAR

    @classmethod
    def of(cls, config: Config) -> "Briefing":
        return cls(
            tuple(each.description for each in config.benchmarks),
            tuple(each.tags for each in config.benchmarks),
            tuple(each.type for each in config.funders),
            config.evaluation_lag,
            config.max_benchmarks,
            config.binding_audits and PRESETS[config.regulator_preset].audit_is_binding,
            config.consumer_signal_in_prompt,
            config.orientation_prompt_style,
            config.random_tie_breaks,
            config.targeted_response,
            StudyRules(*(getattr(config, name) for name in _BRIEFED)),
        )


def take_seats(config: Config, layout: Layout) -> list[Seat]:
    """The agents that take part: providers, regulator, funders, evaluator."""
    shared: dict[str, Any] = {
        "layout": layout,
        "provider_names": tuple(each.name for each in config.providers),
        "benchmark_names": tuple(each.name for each in config.benchmarks),
        "funder_names": tuple(each.name for each in config.funders),
        "preset": PRESETS[config.regulator_preset],
        "briefing": Briefing.of(config),
    }
    seats, roster = [], opening.opening_providers(config)
    for p in opening.present_providers(config):
        provider = roster[p]
        seats.append(
            Seat(
                "provider",
                p,
                provider.name,
                description=provider.description,
                **shared,
                safety_floor=provider.safety_floor,
            )
        )
    if config.enable_regulators:
        seats.append(Seat("regulator", 0, "Regulator", **shared))
    for f, funder in enumerate(config.funders if config.enable_funders else ()):
        seats.append(
            Seat(
                "funder",
                f,
                funder.name,
                description=funder.mission,
                **shared,
                funder_type=funder.type,
                cooldown=funder.cooldown,
            )
        )
    if config.evaluator_mode == "dynamic":
        seats.append(Seat("evaluator", 0, "Evaluator", **shared))
    return seats
