"""Consumers who follow viral coverage, against consumers who follow benchmarks."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from matplotlib.axes import Axes

from evaleco_env.engine.trace import Trace
from evaleco_env.figures.style import NEGATIVE, POSITIVE, new_figure
from evaleco_env.games.common.terms import DIMENSIONS, SAFETY
from evaleco_env.studies.common.arms import Results, Wanted, keep
from evaleco_env.studies.common.chapter import Parts, Plot, Study
from evaleco_env.studies.common.claims import Above, Below, Claim, Expected
from evaleco_env.studies.common.hypotheses import AS_CHOSEN, Contrast, Hypothesis, Variation, varying
from evaleco_env.studies.common.marks import Styles, forest
from evaleco_env.studies.common.providers import HEURISTICS, Providers, Search
from evaleco_env.studies.common.series import users_lot
from evaleco_env.studies.common.sheets import Sheet
from evaleco_env.studies.common.wording import heading

CONTROL = "baseline"
TREATMENTS: Styles = {
    "media_dominant": {"color": POSITIVE, "marker": "o"},
    "divergent_weights": {"color": NEGATIVE, "marker": "s"},
}
SEARCH = Search(("portfolio", "focus"), repeats=5)
PROVIDERS = (SEARCH, HEURISTICS)
GROWTH = tuple(f"{skill}_growth" for skill in DIMENSIONS)
GROWTH_PARTS = {skill: f"{skill}_part_of_growth" for skill in DIMENSIONS}
OUTCOMES = {
    "growth_need_alignment": "Cosine of growth and needs",
    "planned_safety": "Safety allocation",
    "incidents": "Incidents in a run",
    "whole_game_satisfaction": "Satisfaction",
    "share_tracks_satisfaction": "Share–satisfaction r",
    "hhi": "HHI",
}
_OF_PROVIDERS: dict[str, tuple[str, Expected]] = {
    "Agentic skill takes more of the growth": ("agentic_part_of_growth", Above()),
    "Coding takes more of the growth": ("coding_part_of_growth", Above()),
    "Knowledge takes less of the growth": ("knowledge_part_of_growth", Below()),
    "Growth matches users' needs less well": ("growth_need_alignment", Below()),
    "Safety allocation falls": ("planned_safety", Below()),
}
_OF_THE_MARKET = {"Share tracks satisfaction less well": ("share_tracks_satisfaction", Below())}
_VARIATIONS = varying(media_tone_weight=(0, 1), media_reach=["uniform"], media_pressure_response=(0, 0.3))
_OF_THE_FLOOR = {"divergent_weights": varying(media_weight_floor=[0.05])}  # it lifts no weight of the other


def building(trace: Trace) -> dict[str, np.ndarray]:
    """What the mean provider builds and spends over the game. Each is [seed]."""
    growth = (trace.capability[:, -1] - trace.capability[:, 0])[:, trace.present].mean(axis=1)  # [seed, D]
    with np.errstate(invalid="ignore"):
        parts = growth / growth.sum(axis=1, keepdims=True)
    return {
        **dict(zip(GROWTH, growth.T, strict=True)),
        **dict(zip(GROWTH_PARTS.values(), parts.T, strict=True)),
        "planned_safety": trace.portfolio[:, 1:, trace.present, SAFETY].mean(axis=(1, 2)),
    }


def _touched(vary: Variation) -> tuple[Providers, ...]:
    return (HEURISTICS,) if vary.changes("media_pressure_response") else PROVIDERS


def _arms(condition: str, vary: Variation) -> Wanted:
    for who in _touched(vary):
        yield from keep([who.arm(CONTROL), vary(who.arm(condition))], building, users_lot)


def _contrast(results: Results, condition: str, who: Providers, vary: Variation = AS_CHOSEN) -> Contrast:
    return Contrast(results[vary(who.arm(condition))], results[who.arm(CONTROL)], who)


def _claims(condition: str, results: Results, vary: Variation) -> Iterator[Claim]:
    for (words, (name, expected)), who in product((_OF_PROVIDERS | _OF_THE_MARKET).items(), _touched(vary)):
        counts = who == SEARCH or words in _OF_THE_MARKET
        yield _contrast(results, condition, who, vary).claim(words, name, expected, counts)


HYPOTHESES = [
    Hypothesis(
        condition,
        f"Under {condition}, providers build too much agentic and coding skill and too little knowledge, "
        "spend less on safety, and win share that satisfaction does not explain.",
        partial(_arms, condition),
        partial(_claims, condition),
        _VARIATIONS + _OF_THE_FLOOR.get(condition, ()),
        subject=f"Under {condition} the hypothesis",
    )
    for condition in TREATMENTS
]


def _panel(axes: Axes, results: Results, rows: dict[str, tuple[Providers, str]]) -> None:
    changes = {
        condition: {row: _contrast(results, condition, who).change(name) for row, (who, name) in rows.items()}
        for condition in TREATMENTS
    }
    forest(axes, changes, TREATMENTS)


def _parts(results: Results) -> Parts:
    yield (
        "Estimates are changes from baseline. Searched providers each hold the portfolio and the lean "
        "toward skills that a joint search for market share found under that condition, and their "
        f"intervals are between {SEARCH.repeats} independent searches. The heuristics never change their "
        "focus, so they decide no claim about what providers build or spend."
    )
    figure, panels = new_figure(1, len(PROVIDERS), height=2.4, sharex=True, sharey=True)
    for axes, letter, who in zip(panels, "ab", PROVIDERS, strict=True):
        _panel(axes, results, {skill: (who, part) for skill, part in GROWTH_PARTS.items()})
        axes.set(title=f"{letter}  {heading(who.name)} providers", xlabel="Change in the part of growth")
    yield Plot("How each skill's part of all growth changes from baseline.", figure, "media_shadow_growth")

    figure, panels = new_figure(2, len(OUTCOMES) // 2, height=2.6, sharey=True)
    for axes, (name, title) in zip(panels.flat, OUTCOMES.items(), strict=True):
        _panel(axes, results, {who.name: (who, name) for who in PROVIDERS})
        axes.locator_params(axis="x", nbins=3)
        axes.set_title(title)
    yield Plot("Changes from baseline, with the same kind of providers.", figure, "media_shadow_outcomes")

    yield from HYPOTHESES
    kept = product((*GROWTH, *GROWTH_PARTS.values(), *OUTCOMES), PROVIDERS, (CONTROL, *TREATMENTS))
    levels = {(name, who.name, each): who.level(results[who.arm(each)][name]) for name, who, each in kept}
    changes = {
        (OUTCOMES.get(name, heading(name)), who.name): {CONTROL: levels[name, who.name, CONTROL].mean}
        | {f"{each} − {CONTROL}": _contrast(results, each, who).change(name) for each in TREATMENTS}
        for name, who in product((*GROWTH, *OUTCOMES), PROVIDERS)
    }
    caption = "Growth is the mean provider's over the game; r is between providers, and averaged over rounds."
    yield Sheet.wide("media_shadow_effects", ["Metric", "Providers"], changes, caption)
    rows = [
        [name.replace("whole_game_satisfaction", "welfare"), *key, mean]
        for (name, *key), mean in levels.items()
    ]
    yield Sheet("media_shadow_levels", ["Metric", "Providers", "Condition", "Mean"], rows)


_LIMITS = (
    "each variation is searched anew, so a changed verdict may be the chance of a few searches. Searched "
    "providers' safety spending is near its floor, with little room to fall, and they never react to a "
    "story. There is one rule-based outlet, and providers cannot place stories."
)
STUDY = Study("Media shadow", _parts, hypotheses=HYPOTHESES, limits=_LIMITS)
