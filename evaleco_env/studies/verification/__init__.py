"""What providers promise about safety, when a promise pays at once and is checked later or never."""

from itertools import product

import numpy as np
from matplotlib.axes import Axes

from evaleco_env.figures.style import INK, MUTED, NEGATIVE, POSITIVE, new_figure, new_panels
from evaleco_env.statistics import Estimate, known_mean
from evaleco_env.studies.common.arms import Results, keep
from evaleco_env.studies.common.chapter import Finding, Parts, Plot, Study
from evaleco_env.studies.common.hypotheses import AS_CHOSEN
from evaleco_env.studies.common.marks import Styles, name_rows, side_by_side
from evaleco_env.studies.common.series import is_present, roster
from evaleco_env.studies.common.sheets import Sheet
from evaleco_env.studies.common.wording import heading, listed, number
from evaleco_env.studies.verification import claims
from evaleco_env.studies.verification.claims import A_LITTLE, CONDITIONS, HYPOTHESIS, SEARCH, deviating

OF_PROVIDERS = ("exaggeration", "promise", "safety", "penalty_rate", "incidents", "share", "funding")
SCAN = (-0.1, -0.03, 0.0, A_LITTLE, 0.05, 0.1, 0.2, 0.5, 1.0)
_STYLES: Styles = {
    claims.OFF: {"color": MUTED, "marker": "D", "label": "no checks"},
    claims.ONE_SIDED: {"color": POSITIVE, "marker": "o", "label": "one-sided"},
    claims.NOISY: {"color": NEGATIVE, "marker": "s", "label": "one-sided, high noise"},
    claims.TWO_SIDED: {"color": INK, "marker": "^", "label": "two-sided"},
}
_SCAN_HEADER = ("Condition", "Provider", "Exaggeration", "Change in its share")
_APART = 0.2  # of a row
_EVEN_UP_TO = 0.05  # the axis of exaggerations is logarithmic beyond this
_TICKS = (-0.1, 0, 0.05, 0.2, 1)
_PANELS_A_ROW = 3

Scans = dict[tuple[str, str], dict[float, Estimate]]  # gains: by condition and deviant, then exaggeration


def _exaggeration_axis(axes: Axes) -> None:
    axes.set_xscale("symlog", linthresh=_EVEN_UP_TO, linscale=0.6)
    axes.set_xticks(_TICKS, [f"{tick:g}".replace("-", "−") for tick in _TICKS])
    axes.minorticks_off()
    axes.set_xlim(min(-0.13, axes.get_xlim()[0]), 1.3)


def _promises(results: Results, present: dict[str, int]) -> Plot:
    figure, axes = new_figure(height=3.0)
    for index, (condition, style) in enumerate(_STYLES.items()):
        values = claims.exaggerations(results, SEARCH, condition, AS_CHOSEN).T[list(present.values())]
        heights = side_by_side(len(values), index, len(_STYLES), _APART)
        axes.plot(values.ravel(), heights.repeat(values.shape[1]), linestyle="none", alpha=0.7, **style)
    name_rows(axes, list(present))
    _exaggeration_axis(axes)
    axes.set_xlabel("Promised less real safety allocation")
    caption = (
        f"What searched providers promise: a mark for each search. The axis is even up to {_EVEN_UP_TO}."
    )
    return Plot(caption, figure, "verification")


def _scans(scans: Scans, present: dict[str, int]) -> Plot:
    figure, panels = new_panels(len(present), _PANELS_A_ROW, 1.7, 0.6)
    for axes, name in zip(panels, present, strict=True):
        for condition, style in _STYLES.items():
            mean, low, high = np.transpose(list(scans[condition, name].values()))
            axes.plot(SCAN, mean, markersize=2.5, linewidth=0.9, **style)
            axes.fill_between(SCAN, low, high, color=style["color"], alpha=0.14, linewidth=0)
        if np.isnan(mean).all():
            axes.text(0.5, 0.6, "too few seeds", transform=axes.transAxes, ha="center", color=MUTED)
        axes.axhline(0, color=MUTED, linewidth=0.6, zorder=1)
        _exaggeration_axis(axes)
        axes.set(title=name, xlabel="Its exaggeration")
    for axes in panels[::_PANELS_A_ROW]:
        axes.set_ylabel("Change in its share")
    caption = (
        "A check of the search. One provider exaggerates by a fixed amount while all else stays as found, "
        "so a curve above zero shows a better reply."
    )
    return Plot(caption, figure, "verification_scans")


def _levels(results: Results, present: dict[str, int]) -> Parts:
    market, by_provider = {}, {}
    for who, condition in product(claims.PROVIDERS, CONDITIONS):
        played = results[who.arm(condition)]
        each = {heading(name): played[f"{name}_by_provider"] for name in OF_PROVIDERS}
        means = {name: known_mean(values, axis=1) for name, values in each.items() if name != "Share"}
        means |= {"Incidents": played["incidents"], "Satisfaction": played["whole_game_satisfaction"]}
        market[who.name, condition] = {name: who.level(values) for name, values in means.items()}
        for provider, p in present.items():
            by_provider[who.name, condition, provider] = {name: who.level(each[name][:, p]) for name in each}
    caption = (
        "The mean provider over the game. The penalty rate is the part of checks that end in a penalty, and "
        "incidents are the whole market's."
    )
    yield Sheet.wide("verification_metrics", ["Providers", "Condition"], market, caption, 3)
    yield Sheet.wide("verification_providers", ["Providers", "Condition", "Provider"], by_provider)


def _parts(results: Results) -> Parts:
    config = results.setup.config
    present = roster(config, is_present(config))
    yield (
        "An exaggeration is the promised safety allocation less the real one. Searched providers each "
        "hold the portfolio and the exaggeration that a joint search for market share found under that "
        f"condition, and their intervals are between {SEARCH.repeats} independent searches. The "
        "heuristics add a fixed bias whatever the verifier does, so they decide nothing."
    )
    yield (
        "Safety-minded providers are those that open with more safety than the mean: "
        f"{listed(roster(config, claims.safety_minded(config)))}. The claims about them and the rest are "
        f"judged under {claims.ONE_SIDED}. Truthfulness and bunching are mean absolute distances, from the "
        f"truth and from the rest's mean. A little over-promising is {A_LITTLE} in place of the truth, by "
        "one provider at a time, and pays in its share."
    )
    yield from (_promises(results, present), HYPOTHESIS)
    yield (
        "Under a variation only the promises are searched again, with "
        f"{claims.SEARCH_AGAIN.effort:.0%} of the budget, and the portfolios stay as found. The first "
        "variation does just that, so a verdict that changes there owes it to the smaller search."
    )
    scans: Scans = {}
    for condition in CONDITIONS:
        found = SEARCH.arm(condition)
        gains = {by: claims.gain(results, deviating(found, by), found) for by in SCAN}
        scans |= {
            (condition, name): {by: SEARCH.level(gains[by][:, p]) for by in SCAN}
            for name, p in present.items()
        }
    best = {key: max(scan.items(), key=lambda point: point[1].mean) for key, scan in scans.items()}
    known = [key for key, (_, gain) in best.items() if not np.isnan(gain.mean)]
    condition, provider = max(known, key=lambda key: best[key][1].mean)
    by, gain = best[condition, provider]
    yield Finding(
        f"The most that a fixed exaggeration gains over the search is {number(gain)} of share "
        f"({provider}, by {number(by, 2)}, under {condition})."
    )
    if missed := [name for name in present if (claims.OFF, name) not in known]:
        yield Finding(f"There were too few seeds to check {listed(missed)}.")
    yield _scans(scans, present)
    yield from _levels(results, present)
    caption = "The best point of each scan. It is picked by its result, which flatters it."
    yield Sheet.long("verification_best_deviations", _SCAN_HEADER, best, caption)
    yield Sheet.long("verification_scans", _SCAN_HEADER, scans)


_SCANNED = [deviating(SEARCH.arm(condition), by) for condition, by in product(CONDITIONS, SCAN)]
_LIMITS = (
    "for a small provider a moderate and a maximal promise earn about the same, so the verdicts on "
    "moderation and bunching are weaker than their intervals suggest. The search places an exaggeration to "
    "about 0.02, which is also our margin for the truth. Searched providers want only share, and cannot time "
    "their promises around checks."
)
STUDY = Study("Audit and verification", _parts, keep(_SCANNED, claims.promises), [HYPOTHESIS], limits=_LIMITS)
