"""Exposures and trials in a run's rounds."""

from collections.abc import Iterator

from evaleco_env.engine.participants import Participants
from evaleco_env.engine.round_record import Json, Section, Series, at
from evaleco_env.games.common.terms import NEVER
from evaleco_env.games.v0.mechanisms.study import by_name
from evaleco_env.games.v0.rules.state import World


def _exposure(who: Participants, world: World) -> Json:
    rounds = world.exposure.exposed_in
    return {"exposed_in": {name: int(rounds[p]) for p, name in who.providers.items() if rounds[p] != NEVER}}


def _capacity(who: Participants, world: World) -> Json:
    trials = world.providers.submissions[who.present].sum()
    return {"capacity": who.config.evaluator_capacity, "trials": int(trials)}


def _tell_capacity(record: Json) -> Iterator[str]:
    capacity = record["capacity_data"]
    yield f"Trials: {capacity['trials']} of {capacity['capacity']}"
    yield by_name(record["evaluator_business_metrics"]["submission_counts"], "d")


SECTIONS = {
    "exposure_data": Section(_exposure, events={"exposure": "Exposures, counted by provider named"}),
    "capacity_data": Section(
        _capacity,
        "Evaluator's capacity",
        _tell_capacity,
        {
            "submissions": Series(
                "Submissions",
                "The trials of which a provider publishes its best",
                "count",
                at("evaluator_business_metrics", "submission_counts"),
            )
        },
    ),
}
