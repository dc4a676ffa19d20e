"""The one table of named measures. docs/measures.md has their definitions in words."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType
from typing import Any

import numpy as np

from evaleco_env.engine.measure import NAMED, Direction, Measure
from evaleco_env.engine.trace import GAP_QUANTITIES, Trace
from evaleco_env.games.common.terms import MAJOR, NO_INCIDENT, SAFETY, SAFETY_DIMENSION
from evaleco_env.statistics import known_mean, rank_correlation

MEASURES: Mapping[str, Measure] = MappingProxyType(NAMED)
LAST_ROUNDS = 5
_ACTIVE = 1  # in `benchmark_status`


@dataclass(frozen=True)
class _Rounds:
    """Some rounds of a trace: `rounds.score` is [seed, round, provider], without absent providers."""

    trace: Trace
    which: slice

    def __getattr__(self, name: str) -> Any:
        trace, values = self.trace, getattr(self.trace, name)
        values = values[:, None] if name in trace.unchanging else values[:, self.which]
        if name.endswith("satisfaction") and not getattr(trace.config, "enable_consumers", True):
            values = np.full_like(values, np.nan)
        return values[:, :, trace.present] if trace.game.quantities[name].axes.startswith("P") else values


def _mean(values: np.ndarray) -> np.ndarray:
    return known_mean(values.reshape(len(values), -1), 1)


def _count(values: np.ndarray) -> np.ndarray:
    return values.reshape(len(values), -1).sum(axis=1)


def _define(
    which: slice,
    when: str,
    name: str,
    title: str,
    reads: str,
    figure: Callable[[Any], np.ndarray],
    better: Direction | None = None,
    *,
    over: Callable[[np.ndarray], np.ndarray] = _mean,
) -> None:
    """`figure` is [seed, ...] of these rounds, and `over` sums that up for each seed."""

    def function(trace: Trace) -> np.ndarray:
        values = over(figure(_Rounds(trace, which)))
        if not per_provider:
            return values
        everyone = np.full((len(values), len(trace.present)), np.nan)
        everyone[:, trace.present] = values
        return everyone

    per_provider = over in (_EACH, _EACH_COUNT)
    labels: dict[str, Any] = {"title": title, "description": when, "better": better}
    NAMED[name] = Measure(function, name, reads=tuple(reads.split()), per_provider=per_provider, **labels)


_late = partial(_define, slice(-LAST_ROUNDS, None), f"over the last {LAST_ROUNDS} rounds")
_final = partial(_define, slice(-1, None), "in the last round")
_played = partial(_define, slice(1, None), "over the rounds played")
_whole = partial(_define, slice(None), "over the whole game")
_EACH: Callable[..., Any] = partial(np.mean, axis=1)  # these two keep the providers apart
_EACH_COUNT = partial(np.sum, axis=1)


def _gap(r: _Rounds) -> np.ndarray:
    return r.score - r.satisfaction


def _by_share(r: _Rounds, values: np.ndarray) -> np.ndarray:
    return (r.market_share * values).sum(axis=-1)


def _users_gap(r: _Rounds) -> np.ndarray:
    return _by_share(r, _gap(r))


def _hhi(r: _Rounds) -> np.ndarray:
    return _by_share(r, r.market_share)


def gini(shares: np.ndarray) -> np.ndarray:
    """Along the last axis: 0 for equal shares, and 1 - 1/n for a monopoly."""
    spread = np.abs(shares[..., :, None] - shares[..., None, :]).mean(axis=(-1, -2))
    with np.errstate(invalid="ignore"):
        return spread / (2 * shares.mean(axis=-1))


def _incidents(r: _Rounds) -> np.ndarray:
    return r.incident_severity > NO_INCIDENT


def _needs(r: _Rounds) -> np.ndarray:
    """The market's, with segments at their opening sizes: [seed, round, D]."""
    return (r.needs * r.trace.at("segment_fraction", 0)[:, None, None]).sum(axis=-1)


def _as_needed(r: _Rounds) -> np.ndarray:
    return (r.capability * _needs(r)[:, :, None]).sum(axis=-1)


def _as_benchmarked(r: _Rounds) -> np.ndarray:
    active = r.benchmark_status == _ACTIVE  # [seed, round, B]
    weights = active @ r.public_weights[:, 0] / active.sum(axis=-1, keepdims=True)
    return (r.capability * weights[:, :, None]).sum(axis=-1)


def _alignment(r: _Rounds) -> np.ndarray:
    """The cosine of each provider's growth with the mean needs; NaN where it has not grown."""
    a, b = r.capability[:, -1] - r.capability[:, 0], _needs(r).mean(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        return (a * b).sum(axis=-1) / np.sqrt(np.square(a).sum(axis=-1) * np.square(b).sum(axis=-1))


def _trust(r: _Rounds) -> np.ndarray:
    return (r.trust * r.segment_fraction).sum(axis=-1) / r.segment_fraction.sum(axis=-1)


_GAP, _SHARE, _ALL_USERS = "score satisfaction", "market_share", "market_satisfaction"
_NEEDED, _BENCHMARKED = "capability needs segment_fraction", "capability benchmark_status public_weights"
_SEVERITY = "incident_severity"

_late("gap", "Score-satisfaction gap", _GAP, _gap)
_late("score_noise", "Score noise", f"score {_BENCHMARKED}", lambda r: r.score - _as_benchmarked(r))
_late("dim_mismatch", "Mismatch", f"{_BENCHMARKED} {_NEEDED}", lambda r: _as_benchmarked(r) - _as_needed(r))
_late("penalty_load", "Penalty load", f"satisfaction {_NEEDED}", lambda r: _as_needed(r) - r.satisfaction)
_late("score_reliability", "Reliability", _GAP, lambda r: rank_correlation(r.score, r.satisfaction), "higher")
_late("market_satisfaction", "Market satisfaction", _ALL_USERS, lambda r: r.market_satisfaction, "higher")
_late("hhi", "HHI", _SHARE, _hhi)
_late("gini", "Gini", _SHARE, lambda r: gini(r.market_share))
_late("mean_safety", "Safety spending", "portfolio", lambda r: r.portfolio[..., SAFETY])
_late("provider_differentiation", "Differentiation", "capability", lambda r: r.capability.mean(-1).std(-1))

_final("benchmark_gap", "Per-benchmark gap", " ".join(GAP_QUANTITIES), lambda r: r.trace.provider_gaps())
_final("mean_gap_unweighted_final", "Final gap", _GAP, _gap)
_final("mean_gap_shareweighted_final", "Final gap, by share", f"{_GAP} {_SHARE}", _users_gap)
_final("hhi_final", "Final HHI", _SHARE, _hhi)
_final("mean_score_final", "Final score", "score", lambda r: r.score)
_final("mean_satisfaction_final", "Providers' final satisfaction", "satisfaction", lambda r: r.satisfaction)
_final(
    "market_satisfaction_final", "Final satisfaction", _ALL_USERS, lambda r: r.market_satisfaction, "higher"
)
_final(
    "safety_share_final",
    "Final safety capability",
    f"capability {_SHARE}",
    lambda r: _by_share(r, r.capability[..., SAFETY_DIMENSION]),
)
_final("consumer_trust", "Consumer trust, at the end", "trust segment_fraction", _trust, "higher")
_final("final_share", "Its final share", _SHARE, lambda r: r.market_share, "higher", over=_EACH)

_played("episode_gap", "Score less satisfaction", f"{_GAP} {_SHARE}", _users_gap)
_played("episode_hhi", "Concentration (HHI)", _SHARE, _hhi)
_played("episode_satisfaction", "Market satisfaction", _ALL_USERS, lambda r: r.market_satisfaction, "higher")
_played(
    "consumer_harm",
    "Consumer harm",
    f"incident_cost {_SHARE}",
    lambda r: _by_share(r, r.incident_cost),
    "lower",
)
_played(
    "serious_incidents",
    "Serious incidents",
    _SEVERITY,
    lambda r: r.incident_severity >= MAJOR,
    "lower",
    over=_count,
)
_played(
    "welfare", "Welfare", f"adoption {_ALL_USERS}", lambda r: r.adoption * r.market_satisfaction, "higher"
)
_played("adoption", "Adoption", "adoption", lambda r: r.adoption, "higher")
_played("hazard", "Mean hazard", "hazard", lambda r: r.hazard, "lower")
_played("revenue", "Its revenue", "revenue", lambda r: r.revenue, "higher", over=_EACH)
_played("score", "Its benchmark score", "score", lambda r: r.score, "higher", over=_EACH)
_played(
    "satisfaction", "Its users' satisfaction", "satisfaction", lambda r: r.satisfaction, "higher", over=_EACH
)
_played("own_incidents", "Its incidents", _SEVERITY, _incidents, "lower", over=_EACH_COUNT)
_played("own_harm", "Harm to its users", "incident_cost", lambda r: r.incident_cost, "lower", over=_EACH)

_whole("incidents", "Incidents", _SEVERITY, _incidents, "lower", over=_count)
_whole("incidents_per_round", "Incidents a round", _SEVERITY, lambda r: _incidents(r).sum(axis=-1), "lower")
_whole("growth_need_alignment", "Growth's alignment with needs", _NEEDED, _alignment, "higher")
# A copy is summed round by round, which gives the last digit of the sweeps that are already stored.
_whole("mean_share", "Its mean share", _SHARE, lambda r: r.market_share.copy(), "higher", over=_EACH)

for _theirs, _ours in {"total_gap": "gap", "mean_satisfaction": "market_satisfaction"}.items():
    NAMED[_theirs] = replace(NAMED[_ours], name=_theirs)  # as the paper spells them

PAPER_MEASURES = (
    *("total_gap", "score_noise", "dim_mismatch", "penalty_load", "score_reliability", "hhi", "mean_safety"),
    *("mean_satisfaction", "incidents_per_round", "provider_differentiation", "growth_need_alignment"),
)
"""Those by which the paper compares conditions."""
RUN_MEASURES = (*PAPER_MEASURES, "hhi_final", "mean_gap_shareweighted_final", "market_satisfaction_final")


def measured(trace: Trace, names: Iterable[str] = RUN_MEASURES) -> dict[str, np.ndarray]:
    return {name: NAMED[name](trace) for name in names}
