"""summary.json and ground_truth.json: how a run ended."""

from collections import Counter

import numpy as np

from evaleco_env.games.common.terms import AREAS, DIMENSIONS
from evaleco_env.games.v0.config.presets import PRESETS
from evaleco_env.games.v0.rules.state import World
from evaleco_env.runs.cast import Cast
from evaleco_env.runs.files import Json
from evaleco_env.runs.rounding import named, rounded
from evaleco_env.statistics import rank_correlation


class Summary:
    """Takes the rounds' records one by one, and keeps only what summary.json needs of them."""

    def __init__(self) -> None:
        self._first: Json = {}
        self._last: Json = {}
        self._scores: list[list[float]] = []  # [round, provider]
        self._portfolios: list[np.ndarray] = []  # [round, provider, area]
        self._demand: list[tuple[float, float]] = []  # [round]: satisfaction and switching
        self._interventions: Counter[str] = Counter()
        self._funding = 0.0

    def add(self, record: Json) -> None:
        self._first, self._last = self._first or record, record
        self._scores.append(list(record["scores"].values()))
        self._portfolios.append(np.array([list(each.values()) for each in record["strategies"].values()]))
        if consumers := record.get("consumer_data"):
            self._demand.append((consumers["avg_satisfaction"], consumers["switching_rate"]))
        if regulator := record.get("regulator_data"):
            self._interventions.update(each["type"] for each in regulator["interventions"])
        if funders := record.get("funder_data"):
            self._funding += funders["total_funding"]

    def as_json(self) -> Json:
        last = self._last
        scores, consumers = last["scores"], last.get("consumer_data")
        summary = {
            "n_rounds": len(self._scores),
            "n_active_benchmarks": len(last["benchmark_params"]),
            "final_scores": scores,
            "final_capability_vectors": last["capability_vectors"],
            "final_strategies": last["strategies"],
            "benchmark_params": last["benchmark_params"],
            "leaderboard": sorted(scores.items(), key=lambda item: -item[1]),
            "validity_correlation": consumers and _rank_correlation(scores, consumers["market_shares"]),
            "provider_summaries": self._providers(),
        }
        if consumers:
            satisfaction, switching = rounded(np.mean(self._demand, axis=0))
            summary["consumer_summary"] = {
                "mean_satisfaction": satisfaction,
                "final_satisfaction": consumers["avg_satisfaction"],
                "avg_switching_rate": switching,
                "final_market_shares": consumers["market_shares"],
                "n_segments": len(consumers["segment_data"]),
            }
        if regulator := last.get("regulator_data"):
            summary["regulator_summary"] = {
                "n_regulators": 1,
                "total_interventions": self._interventions.total(),
                "intervention_types": dict(self._interventions),
                "active_regulations": regulator["active_regulations"],
            }
        if funders := last.get("funder_data"):
            summary["funder_summary"] = {
                "n_funders": len(funders["funder_types"]),
                "total_funding_deployed": rounded(self._funding),
                "final_provider_funding_totals": funders["provider_funding_totals"],
                "funder_types": funders["funder_types"],
            }
        return summary

    def _providers(self) -> Json:
        scores, portfolios = np.array(self._scores), np.mean(self._portfolios, axis=0)
        summaries = {}
        for p, name in enumerate(self._last["scores"]):
            initial, final = (record["capability_vectors"][name] for record in (self._first, self._last))
            before, after = (np.mean(list(vector.values())) for vector in (initial, final))
            summaries[name] = {
                "initial_capability_vector": initial,
                "final_capability_vector": final,
                "initial_capability_mean": rounded(before),
                "final_capability_mean": rounded(after),
                "capability_growth": rounded(after - before),
                "mean_score": rounded(scores[:, p].mean()),
                "score_std": rounded(scores[:, p].std()),
                **named(portfolios[p], [f"mean_{area}" for area in AREAS]),
            }
        return summaries


def _rank_correlation(first: dict[str, float], second: dict[str, float]) -> float | None:
    found = rank_correlation(list(first.values()), list(second.values()))
    return None if np.isnan(found) else rounded(float(found))


def ground_truth(cast: Cast, world: World) -> Json:
    """The hidden state after the last round, by actor."""
    truth: Json = {}
    for agent, seat in cast.seats.items():
        if seat.role == "provider":
            truth[cast.actors[agent]] = {
                "capability_vector": named(world.providers.capability[seat.index], DIMENSIONS),
                "market_share": rounded(world.market.share[seat.index]),
                "safety_incidents_caused": int(world.incidents.total[seat.index].sum()),
            }
        elif seat.role == "regulator":
            tolerance = PRESETS[cast.config.regulator_preset].risk_tolerance
            truth[cast.actors[agent]] = {"true_risk_tolerance": tolerance}
        elif seat.role == "funder":
            truth[cast.actors[agent]] = {"final_payoff": rounded(world.funders.payoff[seat.index])}
    return truth
