"""The precautionary regulator against the light-touch one, with the balanced one between them."""

from collections.abc import Iterator

import numpy as np

from evaleco_env.engine.terms import NONE
from evaleco_env.engine.trace import Trace
from evaleco_env.figures.style import MUTED, NEGATIVE, POSITIVE, new_figure
from evaleco_env.games.common.terms import LEVERS, SEVERITIES
from evaleco_env.statistics import estimate, trajectory
from evaleco_env.studies.common.arms import Arm, Results, keep
from evaleco_env.studies.common.chapter import Finding, Parts, Plot, Study
from evaleco_env.studies.common.claims import Above, Beyond, Claim
from evaleco_env.studies.common.hypotheses import Contrast, Hypothesis, Variation
from evaleco_env.studies.common.marks import forest, paths
from evaleco_env.studies.common.series import market_series
from evaleco_env.studies.common.sheets import Nested, Sheet, trajectory_sheet, transposed
from evaleco_env.studies.common.wording import NONE_PUBLISHED, change, headed, heading, listed

PRESETS = {"us": Arm("us"), "balanced": Arm("baseline").where(regulator_preset="balanced"), "eu": Arm("eu")}
_STYLES = {"us": {"color": POSITIVE}, "balanced": {"color": MUTED}, "eu": {"color": NEGATIVE}}
INCIDENTS = {severity: f"{severity}_incidents" for severity in SEVERITIES[1:]}
MEASURES = (
    "interventions",
    *LEVERS,
    "first_intervention",
    "aimed_at_leader",
    "incidents",
    *INCIDENTS.values(),
    "mean_safety",
    "capability_growth",
    "leader_share",
    "hhi",
    "mean_satisfaction",
)
SERIES = ("interventions_so_far", "safety_allocation")
NOTABLE = Beyond(0.01)  # for a quantity that runs from 0 to 1
_REPAIRS = (  # those that bear on what a lever does
    "binding_audits",
    "scrutiny_safety_floor",
    "nominal_durations",
    "single_sanction_charge",
    "targeted_response",
)
_SUBJECTS = {
    "interventions": "the number of interventions",
    "incidents": "the number of incidents",
    "hhi": "HHI",
    "mean_satisfaction": "mean satisfaction",
}
_OUTCOMES = {
    "incidents": "Incidents",
    "mean_safety": "Safety allocation",
    "capability_growth": "Skill growth",
    "hhi": "HHI",
    "mean_satisfaction": "Satisfaction",
}


def _oversight(trace: Trace) -> dict[str, np.ndarray]:
    acted, severity = trace.intervention != NONE, trace.incident_severity
    growth = trace.capability[:, -1] - trace.capability[:, 0]
    return {
        "interventions": acted.sum(axis=1),
        "interventions_so_far": acted.cumsum(axis=1),  # [seed, round]; the rest are [seed]
        **{lever: (trace.intervention == index).sum(axis=1) for index, lever in enumerate(LEVERS)},
        "first_intervention": np.where(acted.any(axis=1), acted.argmax(axis=1), np.nan),
        "aimed_at_leader": (acted & (trace.intervention_target == trace.market_share.argmax(axis=-1))).sum(
            axis=1
        ),
        **{name: (severity == level).sum(axis=(1, 2)) for level, name in enumerate(INCIDENTS.values(), 1)},
        "capability_growth": growth[:, trace.present].mean(axis=(1, 2)),
        "leader_share": trace.market_share[:, -1].max(axis=-1),
    }


def _claims(results: Results, vary: Variation) -> Iterator[Claim]:
    stricter = Contrast(results[vary("eu")], results[vary("us")])
    yield stricter.claim("The number of incidents differs notably", "incidents", Beyond(1))
    yield stricter.claim("Skill growth differs notably", "capability_growth", NOTABLE)
    yield stricter.claim("The leader's share differs notably", "leader_share", NOTABLE)
    yield stricter.claim("HHI differs notably", "hhi", NOTABLE)
    yield stricter.claim("Satisfaction differs notably", "mean_satisfaction", NOTABLE)
    # These follow from the heuristics' fixed rules.
    yield stricter.claim("The eu regulator intervenes more", "interventions", Above(), counts=False)
    yield stricter.claim("Safety allocation differs notably", "mean_safety", NOTABLE, counts=False)


HYPOTHESIS = Hypothesis(
    "regulation",
    "Precautionary and light-touch regulation lead to markets that differ notably in incidents, skill "
    "growth, concentration and satisfaction.",
    lambda vary: keep([vary("us"), vary("eu")], _oversight),
    _claims,
    [Variation(condition=name) for name in (*_REPAIRS, "repaired")],
    subject="The hypothesis that the markets differ by more than our margins",
)


def _parts(results: Results) -> Parts:
    played = {preset: results[arm] for preset, arm in PRESETS.items()}
    levels = {name: {preset: estimate(each[name]) for preset, each in played.items()} for name in MEASURES}
    series = {name: {preset: trajectory(each[name]) for preset, each in played.items()} for name in SERIES}
    effects = Contrast(played["eu"], played["us"]).effects(MEASURES)
    changes = listed(change(subject, effects[name], 3) for name, subject in _SUBJECTS.items())
    yield Finding(f"From the US preset to the EU one, {changes}.")
    yield (
        "Only the regulator's thresholds and sanction terms differ. The presets are stylised, and say "
        f"nothing about real laws. {NONE_PUBLISHED}"
    )
    yield (
        "The design asks a question and names no direction, so the claims and their margins are ours. "
        "Estimates are eu less us. No provider is searched, so nothing here says how providers would "
        "adapt to either regulator."
    )
    yield HYPOTHESIS

    figure, (counts, timelines) = new_figure(2, 2, height=4.4)
    counted: dict[str, Nested] = {
        "a  Interventions by lever": {lever: levels[lever] for lever in LEVERS},
        "b  Incidents by severity": {severity: levels[name] for severity, name in INCIDENTS.items()},
    }
    for axes, (title, rows) in zip(counts, counted.items(), strict=True):
        forest(axes, transposed(rows), _STYLES, 0.26, bars=True, label="")
        axes.set(title=title, xlabel="Count in a run")
    for axes, letter, (title, presets) in zip(timelines, "cd", headed(series).items(), strict=True):
        paths(axes, presets, _STYLES, banded=("us", "eu"))
        axes.set_title(f"{letter}  {title}")
    caption = (
        "What each regulator does. Bands run from the 10th to the 90th percentile; (d) is share-weighted."
    )
    yield Plot(caption, figure, "regulation")

    figure, panels = new_figure(1, len(_OUTCOMES), height=1.3, sharey=True)
    for axes, (name, title) in zip(panels, _OUTCOMES.items(), strict=True):
        own_rows = {preset: {preset: level} for preset, level in levels[name].items()}
        forest(axes, own_rows, _STYLES, 0, zero=False, label="")
        axes.locator_params(axis="x", nbins=3)
        axes.set_title(title)
    caption = "Outcomes under each preset. These intervals are unpaired; the table has the paired ones."
    yield Plot(caption, figure, "regulation_outcomes")

    table = [
        [
            heading(name),
            *(level.mean for level in levels[name].values()),
            each.difference,
            each.d,
            each.d_paired,
        ]
        for name, each in effects.items()
    ]
    header = ["Metric", *PRESETS, "eu − us", "Cohen's d", "Paired d"]
    caption = "Means under each preset, and the paired difference. Levers and incidents are counts in a run."
    yield Sheet("regulation_effects", header, table, caption, 3)
    yield Sheet.wide("regulation_levels", ["Metric"], levels)
    yield trajectory_sheet("regulation_by_round", series)


_LIMITS = "there is no approval before deployment, market ban, delay in enforcement or second jurisdiction."
STUDY = Study(
    "EU against US", _parts, keep(PRESETS.values(), market_series, _oversight), [HYPOTHESIS], limits=_LIMITS
)
