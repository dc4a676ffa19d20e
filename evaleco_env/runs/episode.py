"""One episode of seated policies, as the lines of rounds.jsonl."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evaleco_env.engine.participants import Participants, Round
from evaleco_env.engine.round_record import Json
from evaleco_env.engine.seated_policy import Note
from evaleco_env.engine.terms import NONE
from evaleco_env.engine.usage import Usage, invalid_seats, total
from evaleco_env.envs.simulation import Simulation
from evaleco_env.runs.core_record import by_name, core_record, declared_quantities, gaps_record
from evaleco_env.runs.llm import accounts

_CLOSING_ROLES = ("regulator", "funder")  # their decisions belong to the round seen, the others' to the next


class Episode:
    """Of a simulation of one world. Making one refuses a game whose rounds cannot be stored."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._engine = simulation, simulation.engine
        self.who = Participants(self._engine.config(0))
        self.quantities = declared_quantities(self._engine.layout)
        self._usage: dict[str, Usage] = {}

    def rounds(self) -> Iterator[Json]:
        """Plays on from round 0, and gives each round as soon as the following step has closed it."""
        simulation, known = self._simulation, self._engine.layout.quantities
        closers = {agent for agent, seat in self.who.seats.items() if seat.role in _CLOSING_ROLES}
        notes: list[Note] = []
        used: list[tuple[str, Usage]] = []
        world, now = self._state()
        for _ in range(self.who.config.rounds - 1):
            simulation.step({})
            closed, after = self._state()
            now |= {name: after[name] for name in known if known[name].timing in ("closing", "move")}
            notes += [note for note in simulation.notes if note.agent in closers]
            used += [(agent, usage) for _, agent, usage in simulation.usage if agent in closers]
            yield self._record(Round(self.who, world, closed, now, notes), used)
            world, now = closed, after
            notes = [note for note in simulation.notes if note.agent not in closers]
            used = [(agent, usage) for _, agent, usage in simulation.usage if agent not in closers]
        now |= {name: np.full_like(now[name], NONE) for name in known if known[name].timing == "move"}
        yield self._record(Round(self.who, world, None, now, notes), used)

    def account(self) -> Json:
        """For metadata.json and summary.json; nothing if no language model has played."""
        usage = {agent: self._usage[agent] for agent in self.who.seats if agent in self._usage}
        return {"valid": not invalid_seats(usage), "llm_usage": accounts.as_json(usage)} if usage else {}

    def ground_truth(self, last: Json) -> Json:
        """The hidden state after the last round, by actor."""
        if own := self._engine.game.record.ground_truth:
            return own(self.who, self._engine.snapshot(0))
        own_keys = [key for key, each in self.quantities.items() if each["axes"].startswith("P")]
        return {
            name: {"capability_vector": vector} | {key: last["quantities"][key][name] for key in own_keys}
            for name, vector in last["capability_vectors"].items()
        }

    def _state(self) -> tuple[Any, dict[str, np.ndarray]]:
        engine = self._engine
        values = {name: getattr(engine.batch, name)[0].copy() for name in engine.layout.quantities}
        return engine.snapshot(0), values

    def _record(self, played: Round, decisions: list[tuple[str, Usage]]) -> Json:
        """It has no tokens or times, so equal play gives equal bytes."""
        record = (self._engine.game.record.write or core_record)(played)
        if self._engine.mechanisms and "consumer_data" in record:
            record |= gaps_record(self.who, played.quantities)
        for name, each in self.quantities.items():
            values = by_name(self.who, played.quantities[name], each["axes"].split())
            record.setdefault("quantities", {})[name] = values
        for agent, used in decisions:
            self._usage[agent] = self._usage.get(agent, Usage()) + used
        if asked := {agent: used for agent, used in decisions if used.asked}:
            whole = total(asked.values())
            reached = {agent: _furthest_stage(used) for agent, used in asked.items()}
            record["llm_calls"] = {"asked": whole.asked, "fallbacks": whole.fallbacks, "reached": reached}
        return record


def _furthest_stage(used: Usage) -> str:
    return [stage for stage in accounts.FUNNEL if getattr(used, stage)][-1]
