"""The chapter on the media shadow."""

from typing import Any

from evaleco_env.figures.style import NEGATIVE, POSITIVE, new_figure
from evaleco_env.games.common.terms import DIMENSIONS
from evaleco_env.studies.figures import verdicts
from evaleco_env.studies.figures.chapter import Chapter, Plot, Rows, Sheet
from evaleco_env.studies.figures.marks import dots, legend_below, name_rows, side_by_side
from evaleco_env.studies.figures.wording import heading
from evaleco_env.studies.media_shadow import GROWTH_PARTS, OUTCOMES, SEARCH, MediaShadow
from evaleco_env.studies.verdicts import HEURISTIC, SEARCHED

_STYLES: dict[str, dict[str, Any]] = {
    "media_dominant": {"color": POSITIVE, "marker": "o"},
    "divergent_weights": {"color": NEGATIVE, "marker": "s"},
}
_APART = 0.3  # of a row
_PLAYERS = (SEARCHED, HEURISTIC)
_TITLES = {
    "growth_need_alignment": "Cosine of growth and needs",
    "planned_safety": "Safety allocation",
    "incidents": "Incidents in a run",
    "welfare": "Satisfaction",
    "share_tracks_satisfaction": "Share–satisfaction r",
    "hhi": "HHI",
}


def _growth(found: MediaShadow) -> Plot:
    figure, panels = new_figure(1, len(_PLAYERS), height=2.4, sharex=True, sharey=True)
    for axes, letter, players in zip(panels, "ab", _PLAYERS, strict=True):
        for index, (condition, style) in enumerate(_STYLES.items()):
            changes = [found.changes[part][players, condition] for part in GROWTH_PARTS]
            heights = side_by_side(len(changes), index, len(_STYLES), _APART)
            dots(axes, heights, changes, label=condition, **style)
        name_rows(axes, DIMENSIONS)
        axes.set(title=f"{letter}  {heading(players)} providers", xlabel="Change in the part of growth")
    legend_below(figure, *panels)
    return Plot("How each skill's part of all growth changes from baseline.", figure, "media_shadow_growth")


def _outcomes(found: MediaShadow) -> Plot:
    figure, panels = new_figure(2, len(OUTCOMES) // 2, height=2.6, sharey=True)
    for axes, metric in zip(panels.flat, OUTCOMES, strict=True):
        for index, (condition, style) in enumerate(_STYLES.items()):
            changes = [found.changes[metric][players, condition] for players in _PLAYERS]
            heights = side_by_side(len(changes), index, len(_STYLES), _APART)
            dots(axes, heights, changes, label=condition, **style)
        name_rows(axes, _PLAYERS)
        axes.locator_params(axis="x", nbins=3)
        axes.set_title(_TITLES[metric])
    legend_below(figure, *panels.flat)
    return Plot("Changes from baseline, with the same kind of providers.", figure, "media_shadow_outcomes")


def _changes(found: MediaShadow) -> Sheet:
    rows: Rows = [
        [
            _TITLES.get(metric, heading(metric)),
            players,
            found.levels[metric][players, "baseline"].mean,
            *(changes[players, condition] for condition in found.judgements),
        ]
        for metric, changes in found.changes.items()
        for players in _PLAYERS
        if metric not in GROWTH_PARTS
    ]
    header = ["Metric", "Providers", "baseline", *(f"{each} − baseline" for each in found.judgements)]
    caption = "Growth is the mean provider's over the game; r is between providers, and averaged over rounds."
    return Sheet("media_shadow_effects", caption, header, rows)


def chapter(found: MediaShadow) -> Chapter:
    judgements = found.judgements
    levels: Rows = [[name, *key, level] for name, row in found.levels.items() for key, level in row.items()]
    return Chapter(
        "Media shadow",
        " ".join(verdicts.finding(each, f"Under {name} the hypothesis") for name, each in judgements.items()),
        [
            "Estimates are changes from baseline. Searched providers each hold the portfolio and the lean "
            "toward skills that a joint search for market share found under that condition, and their "
            f"intervals are between {SEARCH.repeats} independent searches. The heuristics never change their "
            "focus, so they decide no claim about what providers build or spend.",
            _growth(found),
            _outcomes(found),
            *(block for name, judged in judgements.items() for block in verdicts.blocks(name, judged)),
            _changes(found),
            Sheet("media_shadow_levels", None, ["Metric", "Providers", "Condition", "Mean"], levels),
        ],
        list(judgements.values()),
    )
