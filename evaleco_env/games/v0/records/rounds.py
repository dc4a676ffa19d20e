"""One line of rounds.jsonl, under the reference model's key names."""

import numpy as np

from evaleco_env.engine.participants import Participants, Round
from evaleco_env.engine.round_record import Json, named, rounded
from evaleco_env.engine.seated_policy import Note
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import AREAS, DIMENSIONS, DYNAMIC, LEVERS
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.records import demand, oversight, studies
from evaleco_env.games.v0.records.barrier import barrier_to_entry
from evaleco_env.games.v0.rules.state import World

BENCHMARK_WEIGHT = 1.0  # in the composite score, for every benchmark


def round_record(played: Round) -> Json:
    who, world, closed, _, notes = played
    config = who.config
    record = {"round": int(world.t), **_scores(who, world), **_providers(who, world), **_suite(who, world)}
    record["total_market_size"] = rounded(world.market.growth)
    if config.enable_consumers:
        record |= demand.consumers(who, world)
    if config.enable_media:
        record |= demand.media(who, world)
    record |= demand.incidents(who, world)
    if config.enable_regulators:
        record |= oversight.regulator(who, world, closed)
    if config.enable_funders:
        record |= oversight.funders(who, world if closed is None else closed)
    if config.evaluator_as_company:
        record |= oversight.evaluator_business(who, world, world if closed is None else closed)
    record |= studies.studies(who, world)
    record["barrier_to_entry"] = barrier_to_entry(who, world, record.get("funder_data"))
    if traces := {who.actors[note.agent]: _trace(who, world, closed, note) for note in notes}:
        record["actor_traces"] = traces
    return record


def _scores(who: Participants, world: World) -> Json:
    evaluator = world.evaluator
    record = {"scores": who.by_provider(evaluator.composite)}
    scored = [b for b in _active(world) if evaluator.scored[b]]
    if not evaluator.active_count == len(scored) == 1:
        record["per_benchmark_scores"] = {
            who.benchmarks[b]: who.by_provider(evaluator.score[:, b]) for b in scored
        }
    return record


def _providers(who: Participants, world: World) -> Json:
    providers, roster = world.providers, opening.opening_providers(who.config)

    def by_benchmark(values: np.ndarray, held: np.ndarray, *axes: tuple[str, ...]) -> Json:
        places = {p: np.flatnonzero(held[p]) for p in who.present}
        return {
            name: named(values[p, places[p]], [who.benchmarks[b] for b in places[p]], *axes)
            for p, name in who.providers.items()
        }

    open_source = {
        name: named([roster[p].openness, roster[p].cost_advantage], ("openness_level", "cost_advantage"))
        for p, name in who.providers.items()
        if roster[p].open_source
    }
    return {
        "capability_vectors": who.by_provider(providers.capability, DIMENSIONS),
        "capability_gains": who.by_provider(providers.gain, DIMENSIONS) if world.t else {},
        "consumer_signals": who.by_provider(providers.signal, DIMENSIONS),
        "strategies": who.by_provider(providers.portfolio, AREAS),
        "effective_strategies": who.by_provider(providers.spending, AREAS),
        "benchmark_orientations": who.by_provider(providers.orientation),
        "focus_levels": by_benchmark(providers.focus, providers.focus),
        "inferred_benchmark_weights": by_benchmark(providers.belief, providers.has_belief, DIMENSIONS),
        "product_data": who.by_provider(
            np.column_stack([providers.product_budget, providers.fidelity]),
            ("product_budget", "consumer_signal_fidelity"),
        ),
        "open_source_data": open_source or None,
    }


def _suite(who: Participants, world: World) -> Json:
    evaluator, active = world.evaluator, _active(world)
    record: Json = {
        "benchmark_params": {who.benchmarks[b]: _benchmark_params(who, b) for b in active},
        "benchmark_dimension_weights": named(
            evaluator.public_weights[active], [who.benchmarks[b] for b in active], DIMENSIONS
        ),
    }
    if (b := evaluator.introduced) != NONE:
        arrival = {"name": who.benchmarks[b], **_benchmark_params(who, b), "trigger": _trigger(who, world)}
        if evaluator.retired != NONE:
            arrival["retired"] = who.benchmarks[evaluator.retired]
        record |= {"new_benchmarks": [arrival], "new_benchmark": arrival}
    if saturated := np.flatnonzero(evaluator.saturated_in == world.t).tolist():
        record["saturated_benchmarks"] = [
            {"name": who.benchmarks[b], "max_score": rounded(evaluator.top_score[b])} for b in saturated
        ]
    return record


def _active(world: World) -> list[int]:
    return world.evaluator.active[: world.evaluator.active_count].tolist()


def _benchmark_params(who: Participants, b: int) -> Json:
    return {"noise": rounded(who.config.benchmarks[b].noise_sigma), "weight": BENCHMARK_WEIGHT}


def _trigger(who: Participants, world: World) -> str:
    if who.params.mode == DYNAMIC:
        return "dynamic_gap_based"
    if (b := world.evaluator.introduced_for) != NONE:
        return f"saturation:{who.benchmarks[b]}={world.evaluator.top_score[b]:.4f}"
    return f"periodic_introduction:round_{world.t}"


def _trace(who: Participants, world: World, closed: World | None, note: Note) -> str:
    """The regulator's and the evaluator's start with the decision that took effect."""
    role, evaluator = who.seats[note.agent].role, world.evaluator
    if role == "regulator" and closed is not None:
        lever = closed.regulator.lever
        return f"{'none' if lever == NONE else LEVERS[lever]}: {note.text}"
    if role == "evaluator":
        move = (
            "introduce" if evaluator.introduced != NONE else "retire" if evaluator.retired != NONE else "none"
        )
        return f"{move}: {note.text}"
    return note.text
