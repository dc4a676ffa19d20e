"""The chapter on the open-weight release."""

from evaleco_env.figures.style import MUTED, NEGATIVE, new_figure
from evaleco_env.studies.figures.chapter import EFFECT_HEADER, Chapter, Plot, Sheet, effect_values
from evaleco_env.studies.figures.marks import band, round_axis
from evaleco_env.studies.figures.wording import NONE_PUBLISHED, change, heading, label, listed
from evaleco_env.studies.shock import CONTROL, RELEASE, RESPONSE_ROUNDS, Shock

_TITLE = "The open-weight shock"


def _heading(quantity: str) -> str:
    return heading(quantity).replace("Own", f"{RELEASE.provider}'s")


def _plot(found: Shock) -> Plot:
    figure, panels = new_figure(2, 3, height=3.7, sharex=True)
    for axes, (name, differences) in zip(panels.flat, found.differences.items(), strict=True):
        band(axes, range(len(differences)), differences, NEGATIVE)
        axes.axvline(RELEASE.round, color=MUTED, linewidth=0.6, linestyle="--")
        axes.set_title(_heading(name))
        round_axis(axes)
    for top in panels[0]:
        top.set_xlabel("")
    for axes in panels[:, 0]:
        axes.set_ylabel("Shocked − control")
    return Plot("The paired difference that the release (dashed) makes, with its interval.", figure, "shock")


def chapter(found: Shock) -> Chapter:
    if not found.effects:
        return Chapter(_TITLE, f"The game ends before the release in round {RELEASE.round}.", [])
    last = max(found.effects)
    final, soon = found.effects[last], min(last, RELEASE.round + RESPONSE_ROUNDS)
    changes = [
        change(_heading("own_share"), final["own_share"]),
        *(change(label(name), final[name]) for name in ("market_hhi", "market_satisfaction")),
    ]
    return Chapter(
        _TITLE,
        f"By round {last}, {listed(changes)}.",
        [
            f"In round {RELEASE.round}, {RELEASE.provider} rises to {RELEASE.catch_up:.0%} of its best "
            f"rival in {listed(RELEASE.dimensions)}. Both worlds are {CONTROL}. {NONE_PUBLISHED}",
            _plot(found),
            f"By round {soon}, {change(label('rivals_rd'), found.effects[soon]['rivals_rd'])}. The paper "
            "tests for a response with language models, which read the news of the release; heuristics do "
            "not read it.",
            Sheet(
                "shock_effects",
                "The shocked world (treated) against its control.",
                ["Quantity", "Round", *EFFECT_HEADER],
                [
                    [_heading(name), t, *effect_values(row[name])]
                    for name in final
                    for t, row in found.effects.items()
                ],
            ),
            Sheet(
                "shock_by_round",
                None,
                ["Quantity", "Round", "Difference"],
                [
                    [name, t, each]
                    for name, series in found.differences.items()
                    for t, each in enumerate(series)
                ],
            ),
        ],
    )
