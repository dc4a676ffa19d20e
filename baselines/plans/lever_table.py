"""The lever table: each contrast played on held-out seeds, and the verdicts that follow."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evaleco_env import ConfigError
from evaleco_env.engine import Scenario, seats_of, select_agents
from evaleco_env.envs import play
from evaleco_env.evaluation import Objective
from evaleco_env.statistics import CONFIDENCE, Effect, held_out_seeds, holm, paired_effect

from .levers import CONTRASTS
from .scorer import PlanScorer
from .wording import describe

SYMMETRIC = "symmetric"
SYMMETRY_TOLERANCE = 0.01


@dataclass(frozen=True)
class LeverRow:
    rules: str
    seat: str
    lever: str
    measure: str
    seeds: int
    effect: Effect  # of the best use found, against the minimum
    best_plan: str
    minimum_plan: str
    p_holm: float = np.nan

    @property
    def is_significant(self) -> bool:
        return self.p_holm < 1 - CONFIDENCE

    @property
    def pays(self) -> bool:
        return self.is_significant and self.effect.difference.mean > 0


def chosen_seats(scenario: Scenario, names: Sequence[str] | None) -> list[str]:
    """A role stands for all its seats, except that `funder` is the first funder of each type."""
    seats = seats_of(scenario.config)
    names = names or list(CONTRASTS)
    agents = select_agents(names, seats)
    if any(name.startswith("evaluator") for name in names):
        raise ConfigError("The table has no rows for the evaluator. Try: evaleco search --seat evaluator_0")
    typical = {seat.funder_type: agent for agent, seat in reversed(seats.items())}.values()
    return [a for a in agents if seats[a].role != "funder" or a in names or a in typical]


def seat_rows(objective: Objective, effort: float, seed: int, seeds: int) -> Iterator[LeverRow]:
    """They do not depend on which other seats or rules are in the table."""
    held_out = held_out_seeds(seeds)
    played: dict[tuple[PlanScorer, bytes], np.ndarray] = {}

    def rewards(scorer: PlanScorer, plan: np.ndarray | None) -> np.ndarray:
        if plan is None:
            return objective.mean_rewards("heuristic", held_out)
        if (key := (scorer, plan.tobytes())) not in played:
            played[key] = scorer.play(plan[None], held_out)[0]
        return played[key]

    for each in CONTRASTS[objective.role](objective, seed, effort):
        effect = paired_effect(rewards(each.scorer, each.best), rewards(each.scorer, each.minimum))
        plans = _in_words(each.scorer, each.best), _in_words(each.scorer, each.minimum)
        yield LeverRow(
            objective.condition, objective.name, each.lever, objective.reward_name, seeds, effect, *plans
        )


def _in_words(scorer: PlanScorer, plan: np.ndarray | None) -> str:
    return "the heuristic" if plan is None else " / ".join(describe(scorer.schedule(plan), scorer.opening))


def with_conditions(scenario: Scenario, *names: str) -> Scenario:
    """Those that its game has."""
    return scenario.plus("+".join([scenario.condition, *(scenario.game.conditions.keys() & names)]))


def symmetry_row(scenario: Scenario, seeds: int) -> LeverRow:
    """The heuristic provider with the highest share, averaged over the rounds, against the lowest."""
    trace = play(with_conditions(scenario, SYMMETRIC), held_out_seeds(seeds), record=["market_share"])
    providers = [seat for seat in seats_of(trace.config).values() if seat.role == "provider"]
    shares = {seat.agent: trace.market_share[:, :, seat.index].mean(axis=1) for seat in providers}
    ranked = sorted(shares, key=lambda agent: shares[agent].mean())
    first, last = ranked[-1], ranked[0]
    effect = paired_effect(shares[first], shares[last])
    return LeverRow(scenario.condition, SYMMETRIC, "largest difference", "share", seeds, effect, first, last)


def corrected(rows: Sequence[LeverRow]) -> list[LeverRow]:
    """With Holm's correction over the levers. The symmetric pair was picked by its result: no test."""
    adjusted = holm([np.nan if row.seat == SYMMETRIC else row.effect.p for row in rows])
    return [replace(row, p_holm=float(p)) for row, p in zip(rows, adjusted, strict=True)]


def verdicts(rows: Sequence[LeverRow]) -> Iterator[str]:
    for rules in dict.fromkeys(row.rules for row in rows):
        own = [row for row in rows if row.rules == rules]
        for row in own:
            if row.seat == SYMMETRIC:
                gap = row.effect.difference.mean
                outcome = "MET" if gap <= SYMMETRY_TOLERANCE else "MISSED"
                yield f"{rules}: symmetric shares agree within {SYMMETRY_TOLERANCE}: {outcome} ({gap:.4f})."
        regulation = {row.lever: row for row in own if row.seat.startswith("regulator")}
        product = {row.seat: row for row in own if row.lever == "product"}
        yield f"{rules}: some use of the regulator's levers beats doing nothing: {_verdict(regulation)}."
        yield f"{rules}: product spending pays in at least one seat: {_verdict(product)}."


def _verdict(rows: Mapping[str, LeverRow]) -> str:
    if not rows:
        return "not measured"
    if all(row.effect.identical for row in rows.values()):
        return "MISSED (no use found differs from the minimum)"
    paying = [name for name, row in rows.items() if row.pays]
    best = max(paying or rows, key=lambda name: rows[name].effect.difference.mean)
    evidence = f"the largest gain is {rows[best].effect.difference:+.4f}, for {best}"
    if paying:
        return f"MET by {', '.join(paying)} ({evidence})"
    return f"MISSED (no gain survives the correction; {evidence})"
