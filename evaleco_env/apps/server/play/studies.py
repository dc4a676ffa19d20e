"""What a seat sees of the case studies' mechanisms, read from its own observation."""

from evaleco_env.apps.server.replies import Json
from evaleco_env.engine.seat import Seat
from evaleco_env.games.v0.seats import StudyRules

_BY_PROVIDER = (
    *("present", "known_sponsor", "exposure_recency"),
    *("declared_safety", "public_penalty", "covered", "disclosed_safety"),
)


def studies_of(seat: Seat, seen: Json, round_number: int) -> Json | None:
    """None while there is nothing to show, so that an empty panel gives no secret away."""
    rules = seat.briefing.studies
    first = seat.index if seat.role == "provider" else 0  # along the observation's P axes
    fields = [name for name in _BY_PROVIDER if name in seen]
    companies = [{name: seen[name][p - first] for name in fields} for p in range(len(seat.provider_names))]
    named = {name: each for name, each in zip(seat.provider_names, companies, strict=True) if each["present"]}
    notes = [*_sponsorships(seat, seen, named), *_exposures(named, round_number)]
    columns: dict[str, list[float | str]] = {}
    if rules.safety_declarations:
        notes.append(f"Users and investors hear each company's safety promise at once. {_checks(rules)}")
        columns["Promise"] = [each["declared_safety"] for each in named.values()]
        if rules.verification != "off" and rules.verification_findings_public:
            columns["Penalty"] = [each["public_penalty"] or "None" for each in named.values()]
        if penalty := seen.get("own_penalty"):
            notes.append(f"You are losing {penalty:.1%} of your funding until the next check.")
    if "transparency" in rules.mechanisms:
        notes.append(_mandate(seat, seen))
        columns["Disclosed"] = [
            each["disclosed_safety"] or ("Not yet" if each["covered"] else "Exempt")
            for each in named.values()
        ]
    if not notes:
        return None
    return {"notes": notes, "columns": [{"title": title, "cells": cells} for title, cells in columns.items()]}


def _sponsorships(seat: Seat, seen: Json, companies: Json) -> list[str]:
    known, own = (
        [seat.benchmark_names[b] for b, flag in enumerate(seen.get(field, ())) if flag]
        for field in ("known_sponsored", "own_sponsorship")
    )
    notes = []
    if hidden := [name for name in own if name not in known]:
        notes.append(f"You secretly sponsor {', '.join(hidden)}. Reporters may find out.")
    if known:
        sponsors = " and ".join(name for name, each in companies.items() if each["known_sponsor"])
        notes.append(f"Known to be sponsored by {sponsors}: {', '.join(known)}.")
    return notes


def _exposures(companies: Json, round_number: int) -> list[str]:
    return [
        f"Reporters exposed {name} in round {round_number + 1 - round(1 / recency)}."
        for name, each in companies.items()
        if (recency := each.get("exposure_recency"))
    ]


def _checks(rules: StudyRules) -> str:
    if rules.verification == "off":
        return "Nobody checks it."
    side = "above or below" if rules.verification == "two_sided" else "above"
    return (
        f"{_every(rules.verification_audit_cadence)} a verifier reads what was spent, give or take "
        f"{100 * rules.verification_noise_sigma:g} points. A promise over "
        f"{100 * rules.verification_tolerance:g} points {side} that costs funding"
        f"{' and trust' if rules.verification_findings_public else ', in private'}."
    )


def _mandate(seat: Seat, seen: Json) -> str:
    every = _every(seat.briefing.studies.transparency_disclosure_interval)
    law = f"{every}, companies that the law covers disclose what they spent on safety."
    if seat.role != "provider":
        return law
    return f"{law} {'You must disclose.' if seen['covered'][0] else 'You are exempt.'}"


def _every(rounds: int) -> str:
    return "Every round" if rounds == 1 else f"Every {rounds} rounds"
