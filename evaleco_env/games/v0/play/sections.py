"""What a seat is shown of each case study's mechanism."""

from collections.abc import Iterator
from typing import Any

from evaleco_env.engine.seat import Seat
from evaleco_env.games.common.play_page import Column


def sponsorship(seat: Seat, seen: dict[str, Any], t: int) -> Iterator[str]:
    known, own = (
        [seat.benchmark_names[b] for b, flag in enumerate(seen.get(field, ())) if flag]
        for field in ("known_sponsored", "own_sponsorship")
    )
    if hidden := [name for name in own if name not in known]:
        yield f"You secretly sponsor {', '.join(hidden)}. Reporters may find out."
    if known:
        sponsors = " and ".join(name for name, flag in seen["known_sponsor"].items() if flag)
        yield f"Known to be sponsored by {sponsors}: {', '.join(known)}."


def exposure(seat: Seat, seen: dict[str, Any], t: int) -> Iterator[str]:
    for name, recency in seen.get("exposure_recency", {}).items():
        if recency:
            yield f"Reporters exposed {name} in round {t + 1 - round(1 / recency)}."


def verification(seat: Seat, seen: dict[str, Any], t: int) -> Iterator[str | Column]:
    rules = seat.briefing.studies
    if not rules.safety_declarations:
        return
    side = "above or below" if rules.verification == "two_sided" else "above"
    checks = (
        f"{_every(rules.verification_audit_cadence)} a verifier reads what was spent, give or take "
        f"{100 * rules.verification_noise_sigma:g} points. A promise over "
        f"{100 * rules.verification_tolerance:g} points {side} that costs funding"
        f"{' and trust' if rules.verification_findings_public else ', in private'}."
    )
    checks = "Nobody checks it." if rules.verification == "off" else checks
    yield f"Users and investors hear each company's safety promise at once. {checks}"
    yield Column("Promise", [*seen["declared_safety"].values()])
    if rules.verification != "off" and rules.verification_findings_public:
        yield Column("Penalty", [penalty or "None" for penalty in seen["public_penalty"].values()])
    if penalty := seen.get("own_penalty"):
        yield f"You are losing {penalty:.1%} of your funding until the next check."


def transparency(seat: Seat, seen: dict[str, Any], t: int) -> Iterator[str | Column]:
    if "disclosed_safety" not in seen:
        return
    every, covered = _every(seat.briefing.studies.transparency_disclosure_interval), seen["covered"]
    law = f"{every}, companies that the law covers disclose what they spent on safety."
    if seat.role == "provider":
        law += " You must disclose." if covered[seat.name] else " You are exempt."
    yield law
    levels = seen["disclosed_safety"].items()
    yield Column("Disclosed", [level or ("Not yet" if covered[name] else "Exempt") for name, level in levels])


def _every(rounds: int) -> str:
    return "Every round" if rounds == 1 else f"Every {rounds} rounds"


SECTIONS = (sponsorship, exposure, verification, transparency)
