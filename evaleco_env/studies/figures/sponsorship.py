"""The chapter on benchmark sponsorship."""

from evaleco_env.figures.style import new_figure
from evaleco_env.studies.exposures import OFFSETS
from evaleco_env.studies.figures import verdicts
from evaleco_env.studies.figures.chapter import Chapter, Plot, Sheet, effects_sheet
from evaleco_env.studies.figures.marks import band, exposure_axis, legend_below, round_axis
from evaleco_env.studies.figures.wording import change, heading, label, listed, number
from evaleco_env.studies.sponsorship import EDGES, HIDDEN, METRICS, TERMS, WINDOW, Sponsorship

_COLOURS = dict(zip(TERMS, ("#0072B2", "#D55E00", "#009E73"), strict=True))
_DIGITS = 5  # an edge in score is about 0.001


def _plot(found: Sponsorship) -> Plot:
    figure, (by_round, by_offset) = new_figure(2, len(EDGES), height=4.2)
    for edge, top, bottom in zip(EDGES, by_round, by_offset, strict=True):
        for terms, series in found.by_round[edge].items():
            band(top, range(len(series)), series, _COLOURS[terms], terms)
        round_axis(top)
        top.set_title(heading(edge))
        band(bottom, OFFSETS, found.by_offset[edge], _COLOURS[HIDDEN])
        exposure_axis(bottom)
    by_round[0].set_ylabel("Edge")
    by_offset[0].set_ylabel("Hidden sponsor's edge")
    legend_below(figure, by_round[0])
    caption = "The first sponsor's edge by round, and a hidden one's around its first exposure."
    return Plot(caption, figure, "sponsorship")


def _sheets(found: Sponsorship) -> list[Sheet]:
    return [
        Sheet(
            "sponsorship_edges",
            f"The first sponsor's mean edge. Before and after the first exposure are {WINDOW} rounds each.",
            ["Condition", "Period", *map(heading, EDGES)],
            [[terms, period, *edges.values()] for (terms, period), edges in found.by_period.items()],
            _DIGITS,
        ),
        effects_sheet(
            "sponsorship_market",
            "Each condition (treated) against no_sponsorship. HHI is over the last five rounds, and "
            "satisfaction is summed over all.",
            "Condition",
            found.effects,
        ),
        Sheet(
            "sponsorship_by_round",
            None,
            ["Edge", "Condition", "Round", "Mean"],
            [
                [edge, terms, t, value]
                for edge, rows in found.by_round.items()
                for terms, series in rows.items()
                for t, value in enumerate(series)
            ],
        ),
        Sheet(
            "sponsorship_around_exposure",
            None,
            ["Rounds since exposure", *map(heading, EDGES)],
            list(zip(OFFSETS, *found.by_offset.values(), strict=True)),
        ),
    ]


def chapter(found: Sponsorship) -> Chapter:
    parts = {"hidden": found.hidden, "disclosed": found.disclosed, "rotating": found.rotated}
    market = (
        f"Under {terms}, {listed(change(label(name), row[name]) for name in METRICS)}."
        for terms, row in found.effects.items()
    )
    return Chapter(
        "Benchmark sponsorship",
        " ".join(
            verdicts.finding(judged, f"The hypothesis on {name} sponsors") for name, judged in parts.items()
        ),
        [
            f"Sponsorship is assigned to {listed(found.sponsors)}. An edge is the sponsor's standing less "
            "its own on the same seed without sponsorship. The score margin is its composite score less its "
            "rivals' mean, and its part of funding is of all that providers receive. A hidden sponsorship "
            f"comes out on {found.exposed_part:.0%} of seeds, first in round "
            f"{number(found.exposure_round, 1)}.",
            "The margins of the claims of no edge were fixed beforehand. Read them beside the edges: one "
            "that is wider than the edge itself is easily met.",
            "These are claims about what a sponsor earns, and the heuristics decide them. Beside them stand "
            "providers that searched for a portfolio and a focus under each condition, with intervals "
            "between independent searches. The variations, the figure and the last tables are of heuristics.",
            _plot(found),
            *(
                block
                for name, judged in parts.items()
                for block in verdicts.blocks(f"sponsorship_{name}", judged, _DIGITS)
            ),
            " ".join(market),
            *_sheets(found),
        ],
        list(parts.values()),
    )
