"""What a seat is told of the case studies' mechanisms. A fact of one that is off is None, or empty."""

from typing import TYPE_CHECKING

import numpy as np

from ..role import Facts

if TYPE_CHECKING:
    from .role import PaperRole

EXPOSURES_OF_EACH = 2


def study_facts(role: "PaperRole") -> Facts:
    mechanisms = role.seat.briefing.studies.mechanisms
    return {
        "recent_viral_tweets": role.latest("viral", within=1),
        "sponsorship": _sponsorship(role) if "sponsorship" in mechanisms else None,
        "exposures": role.latest_of_each("exposure", EXPOSURES_OF_EACH),
        "commitments": _commitments(role) if "verification" in mechanisms else None,
        "mandate": _mandate(role) if "transparency" in mechanisms else None,
    }


def _sponsorship(role: "PaperRole") -> Facts | None:
    """None too while the seat knows of no sponsor, since any word of it would give a hidden one away."""
    now, seat, rules = role.now, role.seat, role.seat.briefing.studies
    known = _named(seat.benchmark_names, now["known_sponsored"])
    own = _named(seat.benchmark_names, now["own_sponsorship"]) if seat.role == "provider" else []
    if not known and not own:
        return None
    return {
        "known_sponsors": _named(seat.provider_names, now["known_sponsor"]),
        "known_benchmarks": known,
        "own": own,
        "own_hidden": [name for name in own if name not in known],
        "has_fee": rules.sponsorship_fee > 0,
        "has_previews": rules.premium_pre_access > 0,
        "has_attempts": rules.premium_submissions_per_round > 1,
        "term": rules.sponsor_rotation_period if rules.sponsorship == "rotation" else None,
    }


def _commitments(role: "PaperRole") -> Facts:
    now, seat, rules = role.now, role.seat, role.seat.briefing.studies
    is_checked = rules.verification != "off"
    return {
        "is_checked": is_checked,
        "is_two_sided": rules.verification == "two_sided",
        "cadence": rules.verification_audit_cadence,
        "noise": rules.verification_noise_sigma,
        "tolerance": rules.verification_tolerance,
        "penalty_scale": rules.verification_penalty_scale,
        "findings_are_public": is_checked and rules.verification_findings_public,
        "companies": [
            {
                "name": seat.provider_names[p],
                "declared": float(now["declared_safety"][p]),
                "penalty": float(now["public_penalty"][p]),
            }
            for p in role.present
        ],
        "own_penalty": float(now["own_penalty"]) if seat.role == "provider" else None,
        "findings": role.latest_of_each("finding", within=rules.verification_audit_cadence),
    }


def _mandate(role: "PaperRole") -> Facts:
    now, seat = role.now, role.seat
    return {
        "interval": seat.briefing.studies.transparency_disclosure_interval,
        "covers_you": bool(now["covered"][seat.index]) if seat.role == "provider" else None,
        "companies": [
            {
                "name": seat.provider_names[p],
                "covered": bool(now["covered"][p]),
                "disclosed": float(now["disclosed_safety"][p]) or None,
            }
            for p in role.present
        ],
    }


def _named(names: tuple[str, ...], flags: np.ndarray) -> list[str]:
    return [names[at] for at in np.flatnonzero(flags)]
