"""The chapter on ablations."""

import numpy as np

from evaleco_env.figures.style import new_figure
from evaleco_env.studies.ablations import CONTROLS, METRICS, Ablations
from evaleco_env.studies.figures.chapter import EFFECT_HEADER, Chapter, Plot, Sheet, effect_values
from evaleco_env.studies.figures.marks import dots, heat_map, name_rows
from evaleco_env.studies.figures.wording import NONE_PUBLISHED, heading, label, listed, number

_FEATURED = ("total_gap", "hhi", "mean_satisfaction")
_LARGEST_D = 2.0  # on the colour scale


def _differences(found: Ablations) -> Plot:
    figure, panels = new_figure(1, len(_FEATURED), height=0.8 + 0.15 * len(found.effects), sharey=True)
    for axes, metric in zip(panels, _FEATURED, strict=True):
        dots(
            axes,
            range(len(found.effects)),
            [row[metric].difference for row in found.effects.values()],
            markersize=3,
        )
        name_rows(axes, list(found.effects))
        axes.set(title=heading(metric), xlabel="Difference from control")
    return Plot("Each condition's paired difference from its control.", figure, "ablation_differences")


def _effect_sizes(found: Ablations) -> Plot:
    figure, axes = new_figure(height=1.3 + 0.18 * len(found.effects))
    sizes = np.array([[effect.d for effect in row.values()] for row in found.effects.values()])
    texts = [
        [
            "=" if effect.identical else number(effect.d, 2) + "*" * int(clear)
            for effect, clear in zip(row.values(), marks, strict=True)
        ]
        for row, marks in zip(found.effects.values(), found.clear, strict=True)
    ]
    mesh = heat_map(axes, sizes, texts, _LARGEST_D, 6)
    axes.set_yticks(range(len(sizes)), found.effects)
    axes.set_xticks(
        range(len(METRICS)), map(heading, METRICS), rotation=35, ha="right", rotation_mode="anchor"
    )
    figure.colorbar(mesh, ax=axes, shrink=0.5, pad=0.02, extend="both", label="Cohen's d")
    caption = (
        "Effect sizes: the mean difference over the pooled standard deviation between seeds. A star marks "
        "a paired t-test with p < 0.05 after Holm's adjustment over the whole table; = marks the same "
        "value on every seed."
    )
    return Plot(caption, figure, "ablation_effect_sizes")


def _largest(found: Ablations, metric: str) -> str:
    name = max(found.effects, key=lambda name: abs(found.effects[name][metric].difference.mean))
    return f"{name} for {label(metric)} ({number(found.effects[name][metric].difference, 3, '+')})"


def chapter(found: Ablations) -> Chapter:
    effects = found.effects
    inert = [name for name, row in effects.items() if all(effect.identical for effect in row.values())]
    tests = np.isfinite(found.adjusted_p).sum()
    notes = [
        f"{found.clear.sum()} of {tests} tests pass Holm's adjustment."
        if tests
        else "There are too few seeds for a test.",
        f"No metric changes on any seed under {listed(inert)}." if inert else "",
        f"Left out, because they contradict the settings given: {listed(found.left_out)}."
        if found.left_out
        else "",
    ]
    public = [name for name, control in CONTROLS.items() if control == "public_only"]
    return Chapter(
        "Ablations",
        f"The largest differences are those of {listed(_largest(found, metric) for metric in _FEATURED)}.",
        [
            f"The control is baseline, or public_only for {listed(public)}, whose benchmarks are all "
            "public. Metrics are means of the last five rounds, except incidents and growth, which span "
            f"the run. {NONE_PUBLISHED}",
            _differences(found),
            " ".join(filter(None, notes)),
            _effect_sizes(found),
            Sheet(
                "ablation_differences",
                "Paired differences from the control; tables/ablation_effects.csv has every metric and test.",
                ["Condition", *map(heading, _FEATURED)],
                [[name, *(row[metric].difference for metric in _FEATURED)] for name, row in effects.items()],
            ),
            Sheet(
                "ablation_effects",
                None,
                ["Condition", "Against", "Metric", *EFFECT_HEADER, "Holm p"],
                [
                    [name, CONTROLS[name], metric, *effect_values(row[metric]), p]
                    for (name, row), adjusted in zip(effects.items(), found.adjusted_p, strict=True)
                    for metric, p in zip(METRICS, adjusted, strict=True)
                ],
            ),
        ],
    )
