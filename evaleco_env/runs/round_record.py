"""One line of rounds.jsonl, under the reference model's key names."""

from collections.abc import Iterable

import numpy as np

from evaleco_env.engine.lineup import Note
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import AREAS, DIMENSIONS, DYNAMIC, LEVERS
from evaleco_env.games.v0.rules.state import World
from evaleco_env.runs import demand_record, oversight_record, study_record
from evaleco_env.runs.barrier import barrier_to_entry
from evaleco_env.runs.cast import Cast
from evaleco_env.runs.files import Json
from evaleco_env.runs.rounding import named, rounded

BENCHMARK_WEIGHT = 1.0  # in the composite score, for every benchmark


def round_record(cast: Cast, world: World, closed: World | None, notes: Iterable[Note]) -> Json:
    """`closed` is the world one step on, which knows how this round was closed; the last has none."""
    config = cast.config
    record = {"round": int(world.t), **_scores(cast, world), **_providers(cast, world), **_suite(cast, world)}
    record["total_market_size"] = rounded(world.market.growth)
    if config.enable_consumers:
        record |= demand_record.consumers(cast, world)
    if config.enable_media:
        record |= demand_record.media(cast, world)
    record |= demand_record.incidents(cast, world)
    if config.enable_regulators:
        record |= oversight_record.regulator(cast, world, closed)
    if config.enable_funders:
        record |= oversight_record.funders(cast, world if closed is None else closed)
    if config.evaluator_as_company:
        record |= oversight_record.evaluator_business(cast, world, world if closed is None else closed)
    record |= study_record.studies(cast, world)
    record["barrier_to_entry"] = barrier_to_entry(cast, world, record.get("funder_data"))
    if traces := {cast.actors[note.agent]: _trace(cast, world, closed, note) for note in notes}:
        record["actor_traces"] = traces
    return record


def _scores(cast: Cast, world: World) -> Json:
    evaluator = world.evaluator
    record = {"scores": cast.by_provider(evaluator.composite)}
    scored = [b for b in _active(world) if evaluator.scored[b]]
    if not evaluator.active_count == len(scored) == 1:
        record["per_benchmark_scores"] = {
            cast.benchmarks[b]: cast.by_provider(evaluator.score[:, b]) for b in scored
        }
    return record


def _providers(cast: Cast, world: World) -> Json:
    providers, roster = world.providers, cast.roster

    def by_benchmark(values: np.ndarray, held: np.ndarray, *axes: tuple[str, ...]) -> Json:
        places = {p: np.flatnonzero(held[p]) for p in cast.present}
        return {
            name: named(values[p, places[p]], [cast.benchmarks[b] for b in places[p]], *axes)
            for p, name in cast.providers.items()
        }

    open_source = {
        name: named([roster[p].openness, roster[p].cost_advantage], ("openness_level", "cost_advantage"))
        for p, name in cast.providers.items()
        if roster[p].open_source
    }
    return {
        "capability_vectors": cast.by_provider(providers.capability, DIMENSIONS),
        "capability_gains": cast.by_provider(providers.gain, DIMENSIONS) if world.t else {},
        "consumer_signals": cast.by_provider(providers.signal, DIMENSIONS),
        "strategies": cast.by_provider(providers.portfolio, AREAS),
        "effective_strategies": cast.by_provider(providers.spending, AREAS),
        "benchmark_orientations": cast.by_provider(providers.orientation),
        "focus_levels": by_benchmark(providers.focus, providers.focus),
        "inferred_benchmark_weights": by_benchmark(providers.belief, providers.has_belief, DIMENSIONS),
        "product_data": cast.by_provider(
            np.column_stack([providers.product_budget, providers.fidelity]),
            ("product_budget", "consumer_signal_fidelity"),
        ),
        "open_source_data": open_source or None,
    }


def _suite(cast: Cast, world: World) -> Json:
    evaluator, active = world.evaluator, _active(world)
    record: Json = {
        "benchmark_params": {cast.benchmarks[b]: _benchmark_params(cast, b) for b in active},
        "benchmark_dimension_weights": named(
            evaluator.public_weights[active], [cast.benchmarks[b] for b in active], DIMENSIONS
        ),
    }
    if (b := evaluator.introduced) != NONE:
        arrival = {"name": cast.benchmarks[b], **_benchmark_params(cast, b), "trigger": _trigger(cast, world)}
        if evaluator.retired != NONE:
            arrival["retired"] = cast.benchmarks[evaluator.retired]
        record |= {"new_benchmarks": [arrival], "new_benchmark": arrival}
    if saturated := np.flatnonzero(evaluator.saturated_in == world.t).tolist():
        record["saturated_benchmarks"] = [
            {"name": cast.benchmarks[b], "max_score": rounded(evaluator.top_score[b])} for b in saturated
        ]
    return record


def _active(world: World) -> list[int]:
    return world.evaluator.active[: world.evaluator.active_count].tolist()


def _benchmark_params(cast: Cast, b: int) -> Json:
    return {"noise": rounded(cast.config.benchmarks[b].noise_sigma), "weight": BENCHMARK_WEIGHT}


def _trigger(cast: Cast, world: World) -> str:
    if cast.params.mode == DYNAMIC:
        return "dynamic_gap_based"
    if (b := world.evaluator.introduced_for) != NONE:
        return f"saturation:{cast.benchmarks[b]}={world.evaluator.top_score[b]:.4f}"
    return f"periodic_introduction:round_{world.t}"


def _trace(cast: Cast, world: World, closed: World | None, note: Note) -> str:
    """The regulator's and the evaluator's start with the decision that took effect."""
    role, evaluator = cast.seats[note.agent].role, world.evaluator
    if role == "regulator" and closed is not None:
        lever = closed.regulator.lever
        return f"{'none' if lever == NONE else LEVERS[lever]}: {note.text}"
    if role == "evaluator":
        move = (
            "introduce" if evaluator.introduced != NONE else "retire" if evaluator.retired != NONE else "none"
        )
        return f"{move}: {note.text}"
    return note.text
