"""Compulsory disclosure of safety spending, under three scopes and two readings of a disclosure."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from evaleco_env.figures.style import MUTED, NEGATIVE, POSITIVE, new_figure
from evaleco_env.games.common.segments import segments
from evaleco_env.statistics import Estimate, estimate
from evaleco_env.studies.common.arms import ArmResults, Results
from evaleco_env.studies.common.chapter import Parts, Plot, Study
from evaleco_env.studies.common.marks import forest
from evaleco_env.studies.common.providers import HEURISTICS
from evaleco_env.studies.common.series import by_name, is_present, roster
from evaleco_env.studies.common.sheets import Sheet
from evaleco_env.studies.common.wording import heading, listed
from evaleco_env.studies.transparency import claims
from evaleco_env.studies.transparency.claims import CONTROL, PROVIDERS, READINGS, SEARCH, WIDER, mandated

_STYLES = {
    CONTROL: {"color": MUTED, "marker": "D", "label": "no mandate"},
    "designed": {"color": POSITIVE, "marker": "o", "label": "as designed"},
    "relative": {"color": NEGATIVE, "marker": "s", "label": "relative disclosure"},
}
_APART = 0.25  # of a row
_MOVE = "Change in the investors' share"
_READINGS = {
    "designed": "As designed, a disclosure displaces part of a quality that is far larger, so that "
    "disclosing lowers what users expect, whatever is disclosed.",
    "relative": "With disclosure_is_relative, a disclosure displaces nothing, and users compare it with the "
    "others.",
}
_MANDATES = {reading: mandated(HEURISTICS, claims.MANDATE, reading) for reading in READINGS}


def _moves(results: Results, kept: str, names: Sequence[str]) -> dict[str, dict[str, Estimate]]:
    """By reading, then group or segment."""
    moves = {reading: claims.moves(results, arm, kept) for reading, arm in _MANDATES.items()}
    return {reading: dict(zip(names, each, strict=True)) for reading, each in moves.items()}


def _by_enterprises(results: Results) -> dict[str, dict[str, tuple[Estimate, ...]]]:
    """The net move and the change in satisfaction: by reading, then the enterprises' share."""
    return {
        reading: {
            f"{share:.0%}": tuple(map(estimate, claims.net_effects(results, arm, share)))
            for share in claims.ENTERPRISE_SHARES
        }
        for reading, arm in _MANDATES.items()
    }


def _spending(results: Results) -> dict[tuple[str, str, str], dict[str, Estimate]]:
    """Safety allocations: by reading, providers and scope, then provider."""
    present, safety = roster(results.setup.config, is_present(results.setup.config)), {}
    for reading, who, scope in product(READINGS, PROVIDERS, (CONTROL, *claims.SCOPES)):
        played = results[who.arm(CONTROL) if scope == CONTROL else mandated(who, scope, reading)]
        safety[reading, who.name, scope] = by_name(present, who.independent(played["safety_of_provider"]))
    return safety


def _outcomes(played: ArmResults, covered: np.ndarray) -> dict[str, np.ndarray]:
    exempt = is_present(played.config) & ~covered
    return {
        "Covered safety": claims.mean_safety(played, covered),
        "Exempt safety": claims.mean_safety(played, exempt),
        "Covered share": claims.total(played["share_of_provider"], covered),
        "Exempt share": claims.total(played["share_of_provider"], exempt),
        "Satisfaction": played["whole_game_satisfaction"],
        "Incidents": played["incidents"],
    }


def _effects(results: Results) -> Sheet:
    rows = []
    for who, scope in product(PROVIDERS, claims.SCOPES):
        arms = [who.arm(CONTROL), *(mandated(who, scope, reading) for reading in READINGS)]
        before, *after = (_outcomes(results[arm], claims.covered_by(results.setup, scope)) for arm in arms)
        rows += [
            [scope, who.name, name, level, *(who.change(each[name], values) for each in after)]
            for name, values in before.items()
            if not np.isnan(level := who.level(values).mean)
        ]
    header = ["Scope", "Providers", "Metric", "No mandate", *(f"Change, {reading}" for reading in READINGS)]
    caption = "Each scope against no mandate. Safety is a group's mean allocation, and share is its total."
    return Sheet("transparency_effects", header, rows, caption)


def _parts(results: Results) -> Parts:
    config, (few, many) = results.setup.config, claims.ENTERPRISE_SHARES
    yield (
        f"Safety-minded segments give safety at least {claims.SAFETY_MINDED_FROM} of their needs; "
        f"price-driven ones are those of the rest with a cost sensitivity of at least "
        f"{claims.PRICE_DRIVEN_FROM}. Investors are the covered heuristics that spend more on safety than "
        f"their mean when there is no mandate: {listed(roster(config, claims.investors(results)))}. The "
        f"dependence on the enterprise share is the effect at {many:.0%} less that at {few:.0%}. The margin "
        "for not moving is ours: compare it with the other moves."
    )
    yield (
        f"Covering a further provider is {WIDER} against transparency_mandate. Searched providers each "
        "hold the portfolio that a joint search for market share found under that condition, and their "
        f"intervals are between {SEARCH.repeats} independent searches, each with {SEARCH.effort:.0%} of "
        "the search budget. The heuristics ignore a mandate, so they decide no claim about spending."
    )
    by_enterprises, safety = _by_enterprises(results), _spending(results)
    figure, ((groups, enterprises), spending) = new_figure(2, 2, height=4.4, height_ratios=(2, 3))
    forest(groups, _moves(results, "share_in_group", claims.GROUPS), _STYLES, _APART)
    net = {
        reading: {share: row[0] for share, row in each.items()} for reading, each in by_enterprises.items()
    }
    forest(enterprises, net, _STYLES, _APART)
    groups.set(title="a  Moves by kind of user", xlabel=_MOVE)
    enterprises.set(title="b  Net move by enterprise share", xlabel=_MOVE)
    spending[1].sharex(spending[0])
    for axes, letter, who in zip(spending, "cd", PROVIDERS, strict=True):
        wider = {reading: safety[reading, who.name, WIDER] for reading in READINGS}
        forest(axes, {CONTROL: safety["designed", who.name, CONTROL], **wider}, _STYLES, _APART, zero=False)
        axes.set(title=f"{letter}  {heading(who.name)} providers", xlabel="Safety allocation")
    caption = f"(a, b) Heuristic providers under transparency_mandate. (c, d) Under {WIDER}."
    yield Plot(caption, figure, "transparency")

    for reading, hypothesis in claims.HYPOTHESES.items():
        yield from (_READINGS[reading], hypothesis)
    header = ["Reading", "Enterprise share", "Investors' share", "Satisfaction"]
    caption = "The effect of transparency_mandate with heuristic providers, and organisations a fixed part."
    yield Sheet.long("transparency_enterprises", header, by_enterprises, caption)
    yield _effects(results)
    moves = _moves(results, "share_in_segment", [segment.name for segment in segments(config)])
    yield Sheet.long("transparency_segments", ["Reading", "Segment", _MOVE], moves)
    header = ["Reading", "Providers", "Condition", "Provider", "Safety allocation"]
    yield Sheet.long("transparency_safety", header, safety)


_LIMITS = (
    "in the default world the margin for price-driven users is wider than the move of safety-minded ones, so "
    "that claim is a weak test, and about half of OpenCore's shortfall is its lower safety floor. Disclosure "
    "is exact and always complied with, and a searched provider cannot time its spending."
)
STUDY = Study("Transparency mandate", _parts, hypotheses=list(claims.HYPOTHESES.values()), limits=_LIMITS)
