"""The case studies' part of `Params`. Axis letters: see records.py."""

import math
from typing import Annotated, Any

import numpy as np

from evaleco_env.engine.records import Floats, Record, Small
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.schema import Config


class StudyParams(Record):
    # Copied from the config's settings of the same name.
    media_trust: float
    leaderboard_trust: float
    media_tone_weight: float
    sponsor_rotation_period: int
    disclosed_benchmark_trust: float
    exposed_benchmark_trust: float
    capture_exposure: bool
    waive_submission_fee: bool
    exposure_base_rate: float
    investigative_pressure: float
    exposure_funding_cut: float
    exposure_trust_decay: float
    exposure_fade: float
    exposure_tone: float
    evaluator_capacity: int
    safety_declarations: bool
    verification_audit_cadence: int
    verification_noise_sigma: float
    verification_tolerance: float
    verification_penalty_scale: float
    verification_findings_public: bool
    declaration_demand_weight: float
    transparency_disclosure_interval: int
    disclosure_is_relative: bool
    disclosure_praise_above: float

    has_case_study: bool
    media_weights: Annotated[Floats, "D"]  # after the floor
    uniform_media_reach: bool

    has_sponsors: bool
    sponsors_hide: bool
    sponsors_rotate: bool
    for_sponsorship: Annotated[Small, "B"]
    sponsor_extra_draws: int  # for each sponsor, like the next two
    sponsor_previews: int
    fee_per_sponsor: float

    equal_rations: bool
    verifies: bool
    punishes_modesty: bool

    covered: Annotated[Small, "P"]
    covered_count: int
    disclosure_displaces_experience: bool


def pack_case_studies(params: Any, config: Config) -> None:
    params.has_case_study = bool(config.mechanisms)
    weights = np.maximum(config.media_weights, config.media_weight_floor)
    params.media_weights = weights / weights.sum()
    params.uniform_media_reach = config.media_reach == "uniform"
    _pack_sponsorship(params, config)
    params.equal_rations = config.capacity_rule == "equal"
    params.verifies = config.verification != "off"
    params.punishes_modesty = config.verification == "two_sided"
    covered = opening.covered_providers(config)
    params.covered[covered], params.covered_count = True, len(covered)
    params.disclosure_displaces_experience = config.transparency_weight_from == "experience"


def _pack_sponsorship(params: Any, config: Config) -> None:
    if not (sponsors := opening.sponsors(config)):
        return
    params.has_sponsors = True
    params.sponsors_hide = config.sponsorship == "undisclosed"
    params.sponsors_rotate = config.sponsorship == "rotation"
    params.for_sponsorship[opening.sponsored_benchmarks(config)] = True
    ways = len(sponsors) if config.sponsor_dilution else 1
    params.sponsor_extra_draws = math.ceil((config.premium_submissions_per_round - 1) / ways)
    params.sponsor_previews = math.ceil(config.premium_pre_access / ways)
    params.fee_per_sponsor = config.sponsorship_fee / ways
