"""A seat: an agent's name and public settings, and the translation between its decisions and actions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from evaleco_env.engine.layout import Layout, layout_for
from evaleco_env.errors import ConfigError, unknown_name
from evaleco_env.games.common import decisions
from evaleco_env.games.common.terms import ROLES, FunderType
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.presets import PRESETS, Preset
from evaleco_env.games.v0.config.schema import Config


@dataclass(frozen=True)
class StudyRules:
    """The settings of the case studies that seats may know, or that their heuristics follow."""

    mechanisms: tuple[str, ...]
    media_pressure_response: float
    sponsorship: str  # "undisclosed" is only for a sponsor to hear
    premium_pre_access: int
    premium_submissions_per_round: int
    sponsorship_fee: float
    sponsor_rotation_period: int
    exposure_audit_pressure: float
    safety_declarations: bool
    verification: str
    verification_audit_cadence: int
    verification_noise_sigma: float
    verification_tolerance: float
    verification_penalty_scale: float
    verification_findings_public: bool
    declaration_bias: float
    funder_safety_weights: tuple[float, ...]
    transparency_mandate_scope: str
    transparency_disclosure_interval: int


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
    studies: StudyRules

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
            StudyRules(*(getattr(config, each.name) for each in fields(StudyRules))),
        )


@dataclass(frozen=True)
class Seat:
    """What is known about a seat before the game starts. Nothing hidden is here."""

    role: str
    index: int
    name: str  # for display, such as "Orion Labs"
    description: str
    layout: Layout
    provider_names: tuple[str, ...]  # in roster order, absent ones too
    benchmark_names: tuple[str, ...]
    funder_names: tuple[str, ...]
    preset: Preset  # the regulator's
    random_tie_breaks: bool  # whether a fair policy should break its ties by chance
    targeted_response: bool  # whether providers are expected to react to being targeted
    briefing: Briefing
    safety_floor: float = 0.0  # a provider's
    funder_type: FunderType | None = None
    cooldown: int = 0  # rounds between a funder's decisions

    @property
    def agent(self) -> str:
        return f"{self.role}_{self.index}"

    def read(self, observation: np.ndarray) -> dict[str, np.ndarray]:
        """An observation by field name, in real units."""
        vector, shape = self.layout.observations[self.role], np.shape(observation)
        if shape[-1:] != (vector.length,):
            raise ConfigError(f"An observation of {self.agent} has shape ({vector.length},), not {shape}.")
        return vector.unpack(np.asarray(observation))

    def encode(self, decision: Mapping[str, Any], observation: np.ndarray | None = None) -> Any:
        """The action for a named decision. What a provider leaves out stays as it is in `observation`."""
        return decisions.encode(self, decision, observation)

    def decode(self, action: Any) -> dict[str, Any]:
        """The named decision that an action stands for, before the engine divides by any sum."""
        return decisions.decode(self, action)


def seats_of(config: Config, layout: Layout | None = None) -> dict[str, Seat]:
    """The agents that take part: providers, regulator, funders, evaluator."""
    shared: dict[str, Any] = {
        "layout": layout or layout_for([config]),
        "provider_names": tuple(each.name for each in config.providers),
        "benchmark_names": tuple(each.name for each in config.benchmarks),
        "funder_names": tuple(each.name for each in config.funders),
        "preset": PRESETS[config.regulator_preset],
        "random_tie_breaks": config.random_tie_breaks,
        "targeted_response": config.targeted_response,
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
                provider.description,
                **shared,
                safety_floor=provider.safety_floor,
            )
        )
    if config.enable_regulators:
        seats.append(Seat("regulator", 0, "Regulator", "", **shared))
    for f, funder in enumerate(config.funders if config.enable_funders else ()):
        seats.append(
            Seat(
                "funder",
                f,
                funder.name,
                funder.mission,
                **shared,
                funder_type=funder.type,
                cooldown=funder.cooldown,
            )
        )
    if config.evaluator_mode == "dynamic":
        seats.append(Seat("evaluator", 0, "Evaluator", "", **shared))
    return {seat.agent: seat for seat in seats}


def select_agents(names: str | Iterable[str], seats: Mapping[str, Seat]) -> list[str]:
    """The agents that some agents' and roles' names stand for, in the game's order."""
    wanted = [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
    for name in wanted:
        if name not in ROLES:
            require_agent(name, seats, also=ROLES)
    return [agent for agent, seat in seats.items() if agent in wanted or seat.role in wanted]


def require_agent(name: object, seats: Mapping[str, Seat], also: Iterable[str] = ()) -> None:
    if isinstance(name, str) and name in seats:
        return
    message = unknown_name("agent", name, [*seats, *also])
    if name == "evaluator_0":
        message = "The evaluator is an agent only under the condition 'dynamic_evaluator'."
    elif name in _removed_agents(seats):
        message = f"The agent {name!r} does not take part here. The agents are: {', '.join(seats)}."
    raise ConfigError(message)


def _removed_agents(seats: Mapping[str, Seat]) -> list[str]:
    counts = next(iter(seats.values())).layout.seat_counts
    return [f"{role}_{index}" for role in ROLES for index in range(counts[role])]
