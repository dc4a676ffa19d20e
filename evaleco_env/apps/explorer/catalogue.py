"""The site's index: every run under its set-up, with what the card page shows of each."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from evaleco_env.apps.explorer import featured, measures, setups
from evaleco_env.engine.round_record import Json
from evaleco_env.runs.paths import short_digest
from evaleco_env.runs.reader import Run
from evaleco_env.runs.registry import Skipped
from evaleco_env.statistics import known_mean
from evaleco_env.version import __version__

SITE_VERSION = 1
LONGEST_SLUG = 48
MEAN_DECIMALS = 8  # enough that rounding again for display gives what the compare page shows


class Listing(NamedTuple):
    """What the index needs of one run."""

    id: str
    path: str
    seed: int
    setup: Json
    words: Json  # `setups.in_words`
    fault: str  # "invalid", "incomplete" or "repeat" keeps it out of every mean and band
    why: str
    last: Json  # the last round of `measures.series_of`
    measures: Json  # what its own quantities add to the compare page


def identifier(words: str, identity: str) -> str:
    """Safe in a URL and in any file system, and the same in every build."""
    slug = re.sub(r"[^a-z0-9_]+", "-", words.lower())[-LONGEST_SLUG:].strip("-_")
    return f"{slug}-{short_digest(identity)}".lstrip("-")


def run_id(path: str) -> str:
    return identifier("/".join(path.split("/")[-2:]), path)


def listing_of(run: Run, path: str, series: Json) -> Listing:
    fault, why = "", ""
    if not run.valid:
        fault, why = "invalid", run.why_invalid
    elif not run.complete:
        fault, why = "incomplete", f"It has {len(run.rounds)} of {run.planned_rounds} rounds."
    last = {
        "market": {key: values[-1] for key, values in series["market"].items()},
        "shares": [values[-1] for values in series["providers"]["share"]],
    }
    return Listing(
        run_id(path),
        path,
        run.seed,
        setups.setup_of(run, path),
        setups.in_words(run),
        fault,
        why,
        last,
        measures.declared(featured.own_series(run)),
    )


def by_setup(listings: Iterable[Listing]) -> dict[str, list[Listing]]:
    """Keyed by the set-up's id, in the order of the page. A seed counts once in a set-up."""
    grouped: dict[str, list[Listing]] = defaultdict(list)
    counted: dict[tuple[str, int], str] = {}
    for each in sorted(listings, key=_order):
        name = identifier(f"{each.setup['condition']}-{each.setup['mode']}", json.dumps(each.setup))
        if not each.fault and (first := counted.setdefault((name, each.seed), each.path)) != each.path:
            each = each._replace(fault="repeat", why=f"{first} has the same set-up and seed.")
        grouped[name].append(each)
    return grouped


def _order(listing: Listing) -> tuple:
    setup = listing.setup
    return (
        "game" not in setup,  # the benchmark game comes before the paper's
        setup.get("game", ""),
        setups.place_of(setup),
        setup["condition"],
        setup["changes"],
        setup["mode"] != "heuristic",
        setup["players"],
        setup["bucket"],
        listing.seed,
        listing.path,
    )


def index_of(title: str, grouped: dict[str, list[Listing]], skipped: list[Skipped]) -> Json:
    conditions = {runs[0].setup["condition"]: runs[0].setup for runs in grouped.values()}
    return {
        "site_version": SITE_VERSION,
        "evaleco_version": __version__,
        "title": title,
        "measures": measures.listed(run.measures for runs in grouped.values() for run in runs),
        "first_measures": featured.FIRST,
        "conditions": [
            {"id": identifier(name, name), "name": name, **setups.about(each)}
            for name, each in conditions.items()
        ],
        "setups": [_setup_entry(name, runs) for name, runs in grouped.items()],
        "skipped": [each._asdict() for each in skipped],
    }


def _setup_entry(name: str, runs: list[Listing]) -> Json:
    pooled = [each.last for each in runs if not each.fault]
    means = None
    if pooled:
        keys = list(dict.fromkeys(key for each in pooled for key in each["market"]))
        market = _mean([[each["market"].get(key) for key in keys] for each in pooled])
        means = dict(zip(keys, market, strict=True), shares=_mean([each["shares"] for each in pooled]))
    words = max((each.words for each in runs), key=lambda told: told["world_file"])
    return {"id": name, **runs[0].setup, **words, "last": means, "runs": [_run_entry(each) for each in runs]}


def _mean(rows: list[list[float | None]]) -> list:
    return measures.as_json(known_mean(np.array(rows, float), axis=0), MEAN_DECIMALS)


def _run_entry(run: Listing) -> Json:
    """The seed is text, because JavaScript would round one above 2**53."""
    entry = {"id": run.id, "seed": str(run.seed), "path": run.path}
    return entry | {"fault": run.fault, "why": run.why} if run.fault else entry
