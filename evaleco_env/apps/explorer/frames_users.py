"""Who uses which provider, for the run page."""

from collections.abc import Callable

import numpy as np

from evaleco_env.apps.explorer.measures import as_json
from evaleco_env.engine.round_record import Json
from evaleco_env.runs import metrics
from evaleco_env.runs.reader import Run

DOTS = 200
SHARE_DECIMALS = 3


def dots(record: Json, providers: list[str], has_size: bool) -> list[int]:
    """How many of the `DOTS` each provider has. Empty without consumers.

    If the market has a size, a last entry counts those who use no provider.
    """
    stored = (record.get("consumer_data") or {}).get("market_shares")
    if not stored:
        return []
    shares = np.array([stored[name] for name in providers], float)
    if not np.isfinite(shares).all() or shares.min() < 0 or not shares.any():
        raise ValueError(f"the market shares of round {record['round']} are not parts of a whole")
    exact = DOTS * shares / shares.sum()
    if has_size:
        size = record["quantities"]["adoption"]
        exact = np.append(size * exact, (1 - size) * DOTS)
    counts = exact.astype(int)
    counts[np.argsort(counts - exact, kind="stable")[: DOTS - counts.sum()]] += 1  # the largest remainders
    return counts.tolist()


def groups(run: Run) -> list[Json]:
    """Each use case, with the providers' `shares` of it: [round][provider]. Empty without segments."""
    segments = [(record.get("consumer_data") or {}).get("segment_data") for record in run.rounds]
    if not all(segments):
        return []
    providers = metrics.providers(run)

    def table(read: Callable[[Json], object]) -> np.ndarray:
        return np.array([[read(now[name]) for name in first] for now in segments if now], float)

    first: Json = segments[0] or {}
    sizes = table(lambda segment: segment["market_fraction"])  # [round, segment]
    shares = table(lambda segment: [segment["provider_shares"][name] for name in providers])
    use_cases = np.array([str(segment["use_case"]) for segment in first.values()])
    listed = []
    for name in dict.fromkeys(use_cases.tolist()):
        own = use_cases == name
        pooled = metrics.weighted_mean(shares[:, own].swapaxes(1, 2), sizes[:, None, own])
        listed.append({"name": name, "shares": as_json(pooled, SHARE_DECIMALS)})
    return listed
