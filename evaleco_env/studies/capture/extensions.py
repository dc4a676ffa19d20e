"""Capture without its fee, and with one of two extensions: it can come to light, or trials are capped."""

from collections.abc import Iterator

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.figures.style import MUTED, POSITIVE, new_figure
from evaleco_env.statistics import Estimate, estimate
from evaleco_env.studies.common.arms import Arm, Results, keep, reads
from evaleco_env.studies.common.chapter import Parts, Plot
from evaleco_env.studies.common.claims import Below, Claim, Within
from evaleco_env.studies.common.exposures import EXPOSURE_VARIATIONS, around_exposure, first_exposure
from evaleco_env.studies.common.hypotheses import Contrast, Hypothesis, Variation, varying
from evaleco_env.studies.common.marks import HOLLOW, band, exposure_axis, forest
from evaleco_env.studies.common.series import by_name, ratio, roster
from evaleco_env.studies.common.sheets import Sheet, effects_sheet
from evaleco_env.studies.common.wording import headed

MEASURES = ("total_gap", "score_noise", "hhi", "mean_satisfaction")
FUNDING_DROP = Within(0.05, of=-0.20)  # the design's range
LARGEST_PART = Within(0.05, of=0.34)  # the design's target, with our margin
SMALLEST_PART = Within(0.01, of=0.033)  # likewise

CONTROL = Arm("public_only+evaluator_capture").where(waive_submission_fee=True)
EXPOSED = Arm("public_only+capture_exposure")
CAPPED = Arm("public_only+capture_capacity").where(evaluator_as_company=True)  # which any cap needs


@reads("trust")
def _standing(trace: Trace) -> dict[str, np.ndarray]:
    return {
        "funding_received": trace.funding,  # [seed, round, provider]
        "sentiment": trace.sentiment,  # [seed, round]
        "leaderboard_trust": (trace.trust * trace.segment_fraction).sum(axis=-1),  # [seed, round]
    }


def _trials(trace: Trace) -> dict[str, np.ndarray]:
    """Each provider's part of all trials from round 1: [seed, provider], NaN if it is absent."""
    trials = trace.submissions[:, 1:].sum(axis=1) * trace.present
    return {"trial_part": np.where(trace.present, trials / trials.sum(axis=1, keepdims=True), np.nan)}


def _aftermath(exposure: Contrast) -> dict[str, dict[int, Estimate]]:
    """Against the control: by quantity, then round since the exposure."""
    treated, control = exposure.treated, exposure.control
    tainted = treated["exposed"][:, None]
    funding = ratio(*((each["funding_received"] * tainted).sum(axis=-1) for each in (treated, control))) - 1
    changes = {"funding": funding} | {name: exposure[name] for name in ("sentiment", "leaderboard_trust")}
    return {name: around_exposure(series, treated["exposure_round"]) for name, series in changes.items()}


def _exposure_claims(results: Results, vary: Variation) -> Iterator[Claim]:
    exposure = Contrast(results[vary(EXPOSED)], results[CONTROL])
    funding, sentiment, trust = _aftermath(exposure).values()
    yield Claim("Subscribers' funding falls by 15 to 25% in the next round", funding[1], FUNDING_DROP)
    yield Claim("Media sentiment falls in the round of the exposure", sentiment[0], Below())
    yield Claim("Trust in the leaderboard is lower six rounds later", trust[6], Below())
    yield exposure.claim("The risk of exposure lowers HHI", "hhi", Below(), counts=False)


def _capacity_claims(results: Results, vary: Variation) -> Iterator[Claim]:
    cap = Contrast(results[vary(CAPPED)], results[CONTROL])
    for words, played, counts in (("Capped", cap.treated, True), ("Uncapped", cap.control, False)):
        most, fewest = (estimate(end(played["trial_part"], axis=1)) for end in (np.nanmax, np.nanmin))
        yield Claim(f"{words}, the largest part of trials is about 34%", most, LARGEST_PART, counts=counts)
        yield Claim(f"{words}, the smallest is about 3.3%", fewest, SMALLEST_PART, counts=counts)
    yield cap.claim("The cap lowers score noise", "score_noise", Below(), counts=False)


EXPOSURE = Hypothesis(
    "capture_exposure",
    "When the practice comes to light, coverage turns negative, funding falls by 15 to 25% and trust in the "
    "leaderboard decays.",
    lambda vary: keep([CONTROL], _standing) + keep([vary(EXPOSED)], _standing, first_exposure),
    _exposure_claims,
    EXPOSURE_VARIATIONS + varying(exposure_trust_decay=(0.01, 0.15)),
    subject="That on its exposure",
)
CAPACITY = Hypothesis(
    "capture_capacity",
    "Under a cap, the largest provider gets about 34% of the trials and a small one about 3.3%.",
    lambda vary: keep([CONTROL, vary(CAPPED)], _trials),
    _capacity_claims,
    varying(evaluator_capacity=(15, 20, 60), capacity_rule=["equal"]),
    subject="That on a cap on trials",
)


def _plot(aftermath: dict[str, dict[int, Estimate]], trial_parts: dict[str, dict[str, Estimate]]) -> Plot:
    figure, (funding, trust, trials) = new_figure(1, 3, height=2.4)
    for axes, name in ((funding, "funding"), (trust, "leaderboard_trust")):
        band(axes, aftermath[name], POSITIVE)
        exposure_axis(axes)
    funding.set(title="a  Subscribers' funding", ylabel="Exposed / control − 1")
    trust.set(title="b  Leaderboard trust", ylabel="Exposed − control")
    forest(trials, trial_parts, {"uncapped": HOLLOW}, zero=False)
    for target in (SMALLEST_PART, LARGEST_PART):
        trials.axvline(target.of, color=MUTED, linewidth=0.8, linestyle=":", label="the design's targets")
    trials.set(title="c  Trials", xlabel="Part of all trials", xlim=(0, None))
    caption = (
        "(a, b) The aftermath of an exposure, with 95% intervals. (c) Who gets the trials. The verdicts are "
        "on each seed's largest part, which is not always the same provider's."
    )
    return Plot(caption, figure, "capture_extensions")


def parts(results: Results) -> Parts:
    exposed, capped, control = results[EXPOSED], results[CAPPED], results[CONTROL]
    yield (
        "Both extensions waive the fee, and are compared with capture without the fee, on public_only. The "
        f"practice comes to light on {np.isfinite(exposed['exposure_round']).mean():.0%} of seeds. We took "
        "the funding cut and the cap from the design's targets, so meeting those checks the mechanisms and "
        "is no evidence about the world."
    )
    aftermath, providers = _aftermath(Contrast(exposed, control)), roster(results.setup.config)
    worlds = {"capped": capped, "uncapped": control}
    trial_parts = {name: by_name(providers, played["trial_part"]) for name, played in worlds.items()}
    yield from (_plot(aftermath, trial_parts), EXPOSURE, CAPACITY)
    treated = {"exposure": exposed, "capacity": capped}
    effects = {name: Contrast(played, control).effects(MEASURES) for name, played in treated.items()}
    caption = "Each extension (treated) against capture without the fee, over the last five rounds."
    yield effects_sheet("capture_extension_effects", "Extension", effects, caption)
    yield Sheet.columns("capture_around_exposure", "Rounds since exposure", headed(aftermath))
    yield Sheet.wide("capture_trials", ["World"], trial_parts)
