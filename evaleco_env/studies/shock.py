"""The open-weight release, against the same seeds without it."""

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.figures.style import MUTED, NEGATIVE, new_figure
from evaleco_env.games.common.terms import RD
from evaleco_env.games.v0.config.conditions import CONDITIONS
from evaleco_env.statistics import Effect, paired_effect
from evaleco_env.studies.common.arms import Results, keep
from evaleco_env.studies.common.chapter import Finding, Parts, Plot, Study
from evaleco_env.studies.common.marks import band
from evaleco_env.studies.common.series import by_round
from evaleco_env.studies.common.sheets import EFFECT_HEADER, Sheet
from evaleco_env.studies.common.wording import NONE_PUBLISHED, change, heading, label, listed

CONTROL, SHOCKED = "public_only", "public_only+ev1_deepseek_shock"
(RELEASE,) = CONDITIONS["ev1_deepseek_shock"].settings["shocks"]
RESPONSE_ROUNDS = 3
SERIES = ("own_capability", "own_score", "own_share", "rivals_rd", "market_satisfaction", "market_hhi")


def _series(trace: Trace) -> dict[str, np.ndarray]:
    """Each is [seed, round]. "Own" is the provider that makes the release."""
    own = trace.provider_names.index(RELEASE.provider)
    rivals = trace.present & (np.arange(len(trace.present)) != own)
    return {
        "own_capability": trace.capability[:, :, own].mean(axis=-1),
        "own_score": trace.score[..., own],
        "own_share": trace.market_share[..., own],
        "rivals_rd": trace.portfolio[..., RD][..., rivals].mean(axis=-1),
        "market_satisfaction": trace.market_satisfaction,
        "market_hhi": trace.hhi,
    }


def _heading(quantity: str) -> str:
    return heading(quantity).replace("Own", f"{RELEASE.provider}'s")


def _parts(results: Results) -> Parts:
    control, shocked, last = results[CONTROL], results[SHOCKED], results.setup.config.rounds - 1
    if last < RELEASE.round:
        yield Finding(f"The game ends before the release in round {RELEASE.round}.")
        return

    def effect(name: str, t: int) -> Effect:
        return paired_effect(shocked[name][:, t], control[name][:, t])

    market = [change(label(name), effect(name, last)) for name in ("market_hhi", "market_satisfaction")]
    changes = listed([change(_heading("own_share"), effect("own_share", last)), *market])
    yield Finding(f"By round {last}, {changes}.")
    yield (
        f"In round {RELEASE.round}, {RELEASE.provider} rises to {RELEASE.catch_up:.0%} of its best "
        f"rival in {listed(RELEASE.dimensions)}. Both worlds are {CONTROL}. {NONE_PUBLISHED}"
    )
    differences = {name: by_round(shocked[name] - control[name]) for name in SERIES}
    figure, panels = new_figure(2, 3, height=3.7, sharex=True)
    for axes, (name, series) in zip(panels.flat, differences.items(), strict=True):
        band(axes, series, NEGATIVE)
        axes.axvline(RELEASE.round, color=MUTED, linewidth=0.6, linestyle="--")
        axes.set_title(_heading(name))
    for top in panels[0]:
        top.set_xlabel("")
    for axes in panels[:, 0]:
        axes.set_ylabel("Shocked − control")
    yield Plot("The paired difference that the release (dashed) makes, with its interval.", figure, "shock")
    soon = min(last, RELEASE.round + RESPONSE_ROUNDS)
    yield (
        f"By round {soon}, {change(label('rivals_rd'), effect('rivals_rd', soon))}. The paper tests for a "
        "response with language models, which read the news of the release; heuristics do not read it."
    )
    effects = {(_heading(name), t): effect(name, t) for name in SERIES for t in (RELEASE.round, soon, last)}
    caption = "The shocked world (treated) against its control."
    yield Sheet.long("shock_effects", ["Quantity", "Round", *EFFECT_HEADER], effects, caption)
    yield Sheet.long("shock_by_round", ["Quantity", "Round", "Difference"], differences)


STUDY = Study("The open-weight shock", _parts, keep([CONTROL, SHOCKED], _series))
