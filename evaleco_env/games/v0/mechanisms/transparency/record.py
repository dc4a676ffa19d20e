"""Disclosures in a run's rounds."""

from collections.abc import Iterator

from evaleco_env.engine.participants import Participants
from evaleco_env.engine.round_record import Json, Section, Series, at, rounded
from evaleco_env.games.common.terms import NEVER
from evaleco_env.games.v0.mechanisms.study import by_name
from evaleco_env.games.v0.mechanisms.transparency import covered_providers
from evaleco_env.games.v0.rules.state import World


def _write(who: Participants, world: World) -> Json:
    state = world.disclosures
    covered = {who.providers[p]: rounded(state.safety[p]) for p in covered_providers(who.config)}
    return {"covered": list(covered), "disclosed_safety": {} if state.published_in == NEVER else covered}


def _tell(record: Json) -> Iterator[str]:
    mandate = record["transparency_data"]
    if disclosed := mandate["disclosed_safety"]:
        yield f"Disclosed safety: {by_name(disclosed, '.1%')}"
    else:
        yield f"Covered: {', '.join(mandate['covered']) or 'nobody'}"


SECTIONS = {
    "transparency_data": Section(
        _write,
        "Transparency mandate",
        _tell,
        {
            "disclosed_safety": Series(
                "Disclosed safety",
                "A covered provider's last disclosure of its safety spending",
                "percent",
                at("transparency_data", "disclosed_safety"),
                reports_safety=True,
            )
        },
        {"disclosure": "Disclosures"},
    ),
}
