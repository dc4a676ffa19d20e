"""The chapter on the transparency mandate."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from evaleco_env.figures.style import MUTED, NEGATIVE, POSITIVE, new_figure
from evaleco_env.statistics import Estimate
from evaleco_env.studies.figures import verdicts
from evaleco_env.studies.figures.chapter import Chapter, Plot, Sheet
from evaleco_env.studies.figures.marks import dots, legend_below, name_rows, side_by_side
from evaleco_env.studies.figures.wording import heading, listed
from evaleco_env.studies.transparency import (
    CONTROL,
    ENTERPRISE_SHARES,
    PRICE_DRIVEN_FROM,
    READINGS,
    SAFETY_MINDED_FROM,
    SEARCH,
    WIDER,
    Transparency,
)
from evaleco_env.studies.verdicts import HEURISTIC, SEARCHED

_STYLES: dict[str, dict[str, Any]] = {
    CONTROL: {"color": MUTED, "marker": "D", "label": "no mandate"},
    "designed": {"color": POSITIVE, "marker": "o", "label": "as designed"},
    "relative": {"color": NEGATIVE, "marker": "s", "label": "relative disclosure"},
}
_APART = 0.25  # of a row
_SUBJECTS = {"designed": "As designed, the hypothesis", "relative": "With relative disclosure, it"}
_READINGS = {
    "designed": "As designed, a disclosure displaces part of a quality that is far larger, so that "
    "disclosing lowers what users expect, whatever is disclosed.",
    "relative": "With disclosure_is_relative, a disclosure displaces nothing, and users compare it with the "
    "others.",
}


def _panel(axes: Axes, series: Mapping[str, Mapping[str, Estimate]], zero: bool = True) -> None:
    """`series` is by style, then row."""
    for index, (name, rows) in enumerate(series.items()):
        heights = side_by_side(len(rows), index, len(series), _APART)
        dots(axes, heights, list(rows.values()), **_STYLES[name])
    name_rows(axes, list(rows), zero)


def _figure(found: Transparency) -> Plot:
    figure, ((groups, enterprises), spending) = new_figure(2, 2, height=4.4, height_ratios=(2, 3))
    _panel(groups, found.moves)
    net = {
        reading: {f"{share:.0%}": effects["investors_share"] for share, effects in by_share.items()}
        for reading, by_share in found.by_enterprises.items()
    }
    _panel(enterprises, net)
    groups.set(title="a  Moves by kind of user", xlabel="Change in the investors' share")
    enterprises.set(title="b  Net move by enterprise share", xlabel="Change in the investors' share")
    spending[1].sharex(spending[0])
    for axes, letter, players in zip(spending, "cd", (SEARCHED, HEURISTIC), strict=True):
        mandated = {reading: found.safety[reading, players, WIDER] for reading in READINGS}
        _panel(axes, {CONTROL: found.safety["designed", players, CONTROL], **mandated}, zero=False)
        axes.set(title=f"{letter}  {heading(players)} providers", xlabel="Safety allocation")
    legend_below(figure, *spending)
    caption = f"(a, b) Heuristic providers under transparency_mandate. (c, d) Under {WIDER}."
    return Plot(caption, figure, "transparency")


def _sheets(found: Transparency) -> Iterator[Sheet]:
    yield Sheet(
        "transparency_enterprises",
        "The effect of transparency_mandate with heuristic providers, and organisations a fixed part.",
        ["Reading", "Enterprise share", "Investors' share", "Satisfaction"],
        [
            [reading, f"{share:.0%}", *effects.values()]
            for reading, by_share in found.by_enterprises.items()
            for share, effects in by_share.items()
        ],
    )
    yield Sheet(
        "transparency_effects",
        "Each scope against no mandate. Safety is a group's mean allocation, and share is its total.",
        ["Scope", "Providers", "Metric", "No mandate", *(f"Change, {reading}" for reading in READINGS)],
        [
            [
                scope,
                players,
                heading("satisfaction" if metric == "welfare" else metric),
                level,
                *(found.changes[reading, players, scope][metric] for reading in READINGS),
            ]
            for (players, scope), levels in found.levels.items()
            for metric, level in levels.items()
            if not np.isnan(level)
        ],
    )
    yield Sheet(
        "transparency_segments",
        None,
        ["Reading", "Segment", "Change in the investors' share"],
        [[reading, *move] for reading, moves in found.segment_moves.items() for move in moves.items()],
    )
    yield Sheet(
        "transparency_safety",
        None,
        ["Reading", "Providers", "Condition", "Provider", "Safety allocation"],
        [[*key, *spent] for key, by_provider in found.safety.items() for spent in by_provider.items()],
    )


def chapter(found: Transparency) -> Chapter:
    judgements = found.judgements
    few, many = ENTERPRISE_SHARES
    return Chapter(
        "Transparency mandate",
        " ".join(verdicts.finding(judged, _SUBJECTS[reading]) for reading, judged in judgements.items()),
        [
            f"Safety-minded segments give safety at least {SAFETY_MINDED_FROM} of their needs; price-driven "
            f"ones are those of the rest with a cost sensitivity of at least {PRICE_DRIVEN_FROM}. Investors "
            "are the covered heuristics that spend more on safety than their mean when there is no mandate: "
            f"{listed(found.investors)}. The dependence on the enterprise share is the effect at {many:.0%} "
            f"less that at {few:.0%}. The margin for not moving is ours: compare it with the other moves.",
            f"Covering a further provider is {WIDER} against transparency_mandate. Searched providers each "
            "hold the portfolio that a joint search for market share found under that condition, and their "
            f"intervals are between {SEARCH.repeats} independent searches, each with {SEARCH.effort:.0%} of "
            "the search budget. The heuristics ignore a mandate, so they decide no claim about spending.",
            _figure(found),
            *(
                block
                for reading, judged in judgements.items()
                for block in (_READINGS[reading], *verdicts.blocks(f"transparency_{reading}", judged))
            ),
            *_sheets(found),
        ],
        list(judgements.values()),
    )
