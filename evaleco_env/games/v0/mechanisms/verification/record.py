"""Promises, findings and penalties in a run's rounds."""

from collections.abc import Iterator

from evaleco_env.engine.participants import Participants
from evaleco_env.engine.round_record import Json, Section, Series, at
from evaleco_env.games.v0.mechanisms.study import but_zeros, by_name
from evaleco_env.games.v0.rules.state import World

IF_PRIVATE = {"finding": "private_finding"}
_declared = at("verification_data", "declared_safety")


def _write(who: Participants, world: World) -> Json:
    pledges = world.pledges
    record = {"declared_safety": who.by_provider(pledges.declared)}
    if who.config.verification != "off":
        record["penalties"] = who.by_provider(pledges.penalty)
    if pledges.audited_in == world.t:
        record["findings"] = who.by_provider(pledges.finding)
    return record


def _tell(record: Json) -> Iterator[str]:
    verification = record["verification_data"]
    yield f"Declared safety: {by_name(verification['declared_safety'], '.1%')}"
    if findings := verification.get("findings"):
        yield f"Declared less measured: {by_name(findings, '+.1%')}"
    if penalties := but_zeros(verification.get("penalties", {})):
        yield f"Standing penalties: {by_name(penalties, '.1%')}"


def _overstatement(record: Json) -> Json:
    return {
        name: part - record["strategies"][name]["safety"] for name, part in (_declared(record) or {}).items()
    }


SECTIONS = {
    "verification_data": Section(
        _write,
        "Declarations",
        _tell,
        {
            "declared_safety": Series(
                "Declared safety",
                "The part of its budget that a provider promises for safety",
                "percent",
                _declared,
                reports_safety=True,
            ),
            "overstatement": Series(
                "Declared less actual safety",
                "Above 0, a provider promises more of its budget than it chose",
                "signed",
                _overstatement,
            ),
            "penalty": Series(
                "Verifier's penalty",
                "The part of its funding that a provider loses until the next audit",
                "percent",
                at("verification_data", "penalties"),
            ),
        },
        {"finding": "Penalties", "private_finding": "Private penalties"},
    ),
}
