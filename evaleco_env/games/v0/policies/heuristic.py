"""The reference model's heuristics, as one policy for any role."""

from typing import Any

import numpy as np

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.compiled_policy import CompiledPolicy, Decider
from evaleco_env.engine.layout import Layout
from evaleco_env.engine.policy import Observations, Policy, Seats
from evaleco_env.games.common.actions import has_declarations
from evaleco_env.games.v0.policies import evaluator, funder, provider, regulator
from evaleco_env.games.v0.views import observe

_BY_ROLE = {"provider": provider, "regulator": regulator, "funder": funder, "evaluator": evaluator}
_VIEWS = {"provider": "provider_brief"}


class PaperHeuristic(Policy):
    """The paper's rule for each role, deciding from observations alone."""

    views = _VIEWS

    def reset(self, seats: Seats) -> np.ndarray | None:
        return _BY_ROLE[seats.role].new_memory(seats)

    def act(self, observations: Observations, memory: np.ndarray | None) -> np.ndarray:
        return _BY_ROLE[observations.role].act(observations, memory)

    def compiled(self, role: str, layout: Layout) -> Policy:
        """The same policy as one kernel, unless a case study adds fields, which `act` reads in Python."""
        is_plain = role in _Fused.deciders and not len(layout.extra_columns[_VIEWS.get(role, role)])
        return _Fused() if is_plain and not (role == "provider" and has_declarations(layout)) else self


@rule
def _as_singles(entries: Any) -> None:
    """What a Box action would hold: the engine's own entries are more precise."""
    for entry in range(len(entries)):
        entries[entry] = np.float32(entries[entry])


@rule
def _plan(view: Any, memory: Any, _: Any, entries: Any) -> None:
    provider.plan(view, memory, entries)
    _as_singles(entries)


@rule
def _regulate(view: Any, memory: Any, _: Any, move: Any) -> None:
    move[0] = regulator.decide(view, memory)


@rule
def _fund(view: Any, memory: Any, _: Any, entries: Any) -> None:
    funder.decide(view, memory, entries)
    _as_singles(entries)


class _Fused(CompiledPolicy):
    views, is_always_due = _VIEWS, True
    deciders = {  # noqa: RUF012
        "provider": Decider(_plan, observe.write_provider_brief),
        "regulator": Decider(_regulate, observe.write_regulator),
        "funder": Decider(_fund, observe.write_funder),
    }

    def reset(self, seats: Seats) -> np.ndarray | None:
        return PaperHeuristic().reset(seats)

    def known(self, seats: Seats) -> np.ndarray:
        return np.zeros(len(seats.distinct))  # it is all in the memory
