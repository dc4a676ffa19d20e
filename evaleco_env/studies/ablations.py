"""Each ablation, variant and evaluator mode against its control, seed for seed."""

import numpy as np

from evaleco_env.figures.style import new_figure
from evaleco_env.games.common.measures import PAPER_MEASURES
from evaleco_env.games.v0.config.conditions import CONDITIONS
from evaleco_env.statistics import CONFIDENCE, Effect, holm
from evaleco_env.studies.common.arms import Arm, Results, Setup, Wanted, keep
from evaleco_env.studies.common.chapter import Finding, Parts, Plot, Study
from evaleco_env.studies.common.hypotheses import Contrast
from evaleco_env.studies.common.marks import forest, heat_map
from evaleco_env.studies.common.sheets import EFFECT_HEADER, Sheet
from evaleco_env.studies.common.wording import NONE_PUBLISHED, headed, heading, label, listed, number

_FEATURED = ("total_gap", "hhi", "mean_satisfaction")
_ALL_PUBLIC = ("dynamic_evaluator", "eval_randomized_pool")
CONTROLS = {
    **{name: "baseline" for name, each in CONDITIONS.items() if each.group in ("ablation", "variant")},
    **dict.fromkeys(_ALL_PUBLIC, "public_only"),
}
_LARGEST_D = 2.0  # on the colour scale


def _playable(setup: Setup) -> list[tuple[str, str]]:
    return [pair for pair in CONTROLS.items() if all(setup.allows(Arm(name)) for name in pair)]


def _arms(setup: Setup) -> Wanted:
    return keep(name for pair in _playable(setup) for name in pair)


def _effect_sizes(effects: dict[str, dict[str, Effect]], clear: np.ndarray) -> Plot:
    figure, axes = new_figure(height=1.3 + 0.18 * len(effects))
    sizes = np.array([[effect.d for effect in row.values()] for row in effects.values()])
    texts = [
        [
            "=" if effect.identical else number(effect.d, 2) + "*" * int(is_clear)
            for effect, is_clear in zip(row.values(), stars, strict=True)
        ]
        for row, stars in zip(effects.values(), clear, strict=True)
    ]
    mesh = heat_map(axes, sizes, texts, _LARGEST_D, 6)
    axes.set_yticks(range(len(sizes)), effects)
    axes.set_xticks(
        range(len(PAPER_MEASURES)),
        map(heading, PAPER_MEASURES),
        rotation=35,
        ha="right",
        rotation_mode="anchor",
    )
    figure.colorbar(mesh, ax=axes, shrink=0.5, pad=0.02, extend="both", label="Cohen's d")
    caption = (
        "Effect sizes: the mean difference over the pooled standard deviation between seeds. A star marks "
        "a paired t-test with p < 0.05 after Holm's adjustment over the whole table; = marks the same "
        "value on every seed."
    )
    return Plot(caption, figure, "ablation_effect_sizes")


def _parts(results: Results) -> Parts:
    effects = {
        name: Contrast(results[name], results[control]).effects(PAPER_MEASURES)
        for name, control in _playable(results.setup)
    }
    featured = {each: {name: row[each].difference for name, row in effects.items()} for each in _FEATURED}
    largest = {each: max(row.items(), key=lambda item: abs(item[1].mean)) for each, row in featured.items()}
    winners = (f"{name} for {label(each)} ({number(by, 3, '+')})" for each, (name, by) in largest.items())
    yield Finding(f"The largest differences are those of {listed(winners)}.")
    yield (
        f"The control is baseline, or public_only for {listed(_ALL_PUBLIC)}, whose benchmarks are all "
        "public. Metrics are means of the last five rounds, except incidents and growth, which span "
        f"the run. {NONE_PUBLISHED}"
    )
    figure, panels = new_figure(1, len(featured), height=0.8 + 0.15 * len(effects), sharey=True)
    for axes, (title, differences) in zip(panels, headed(featured).items(), strict=True):
        forest(axes, {"": differences}, markersize=3)
        axes.set(title=title, xlabel="Difference from control")
    yield Plot("Each condition's paired difference from its control.", figure, "ablation_differences")

    adjusted = holm([[effect.p for effect in row.values()] for row in effects.values()])
    tests, clear = np.isfinite(adjusted).sum(), adjusted < 1 - CONFIDENCE
    note = (
        f"{clear.sum()} of {tests} tests pass Holm's adjustment."
        if tests
        else "There are too few seeds for a test."
    )
    if inert := [name for name, row in effects.items() if all(each.identical for each in row.values())]:
        note += f" No metric changes on any seed under {listed(inert)}."
    if left_out := [name for name in CONTROLS if name not in effects]:
        note += f" Left out, because they contradict the settings given: {listed(left_out)}."
    yield note
    yield _effect_sizes(effects, clear)
    caption = "Paired differences from the control; tables/ablation_effects.csv has every metric and test."
    yield Sheet.columns("ablation_differences", "Condition", headed(featured), caption)
    tested = {
        (name, CONTROLS[name], measure): (effects[name][measure], p)
        for name, row in zip(effects, adjusted, strict=True)
        for measure, p in zip(PAPER_MEASURES, row, strict=True)
    }
    yield Sheet.long("ablation_effects", ["Condition", "Against", "Metric", *EFFECT_HEADER, "Holm p"], tested)


STUDY = Study("Ablations", _parts, _arms)
