"""Sponsors and their benchmarks in a run's rounds."""

from collections.abc import Iterator

import numpy as np

from evaleco_env.engine.participants import Participants
from evaleco_env.engine.round_record import Json, Section, Series, at, benchmark_scores, rounded
from evaleco_env.games.v0.rules.state import World

IF_PRIVATE = {"sponsorship": "hidden_sponsorship"}


def _write(who: Participants, world: World) -> Json:
    state, weights = world.sponsorship, world.evaluator.credibility
    return {
        "sponsors": [name for p, name in who.providers.items() if state.sponsor[p]],
        "sponsored_benchmarks": [who.benchmarks[b] for b in np.flatnonzero(state.sponsored)],
        "known_benchmarks": {who.benchmarks[b]: rounded(weights[b]) for b in np.flatnonzero(state.known)},
    }


def _tell(record: Json) -> Iterator[str]:
    sponsorship = record["sponsorship_data"]
    yield f"Sponsors: {', '.join(sponsorship['sponsors'])}"
    known = sponsorship["known_benchmarks"]
    for name in sponsorship["sponsored_benchmarks"]:
        weight = f"known, and weighs {known[name]:.2f} with consumers" if name in known else "hidden"
        yield f"{name}: {weight}"


def _sponsored_margin(record: Json) -> Json | None:
    sponsored, names = at("sponsorship_data", "sponsored_benchmarks")(record) or (), list(record["scores"])
    rows = [row for b, row in benchmark_scores(record).items() if b in sponsored]
    if not rows or len(names) < 2:
        return None
    means = np.mean([[row[name] for name in names] for row in rows], axis=0)
    return dict(zip(names, means - (means.sum() - means) / (len(names) - 1), strict=True))


SECTIONS = {
    "sponsorship_data": Section(
        _write,
        "Sponsorship",
        _tell,
        {
            "sponsored_margin": Series(
                "Margin on sponsored benchmarks",
                "A provider's mean score on them, less that of its rivals",
                "signed",
                _sponsored_margin,
                among=("sponsors", at("sponsorship_data", "sponsors")),  # over all, its mean is 0
            )
        },
        {"sponsorship": "Announced sponsorships", "hidden_sponsorship": "Hidden sponsorships"},
    ),
}
