from math import nan

import pytest

from evaleco_env.statistics import Estimate
from evaleco_env.studies.common.arms import Results, Setup, keep
from evaleco_env.studies.common.claims import Above, Below, Claim, Within
from evaleco_env.studies.common.hypotheses import Contrast, Hypothesis, Judgement, Variation, varying
from evaleco_env.studies.common.verdicts import blocks, finding

STATED = Hypothesis("it", "It rises.", None, None)


@pytest.mark.parametrize(
    ("low", "high", "above", "below", "within"),
    [
        (2, 3, "held", "contradicted", "contradicted"),
        (-3, -2, "contradicted", "held", "contradicted"),
        (-0.5, 0.5, "unclear", "unclear", "held"),
        (-5, 5, "unclear", "unclear", "unclear"),  # no clear change is no proof of none
        (0.5, 1.5, "held", "contradicted", "unclear"),
        (0, 0, "contradicted", "contradicted", "held"),
        (nan, nan, "unclear", "unclear", "unclear"),
    ],
)
def test_a_verdict_follows_from_the_interval(low, high, above, below, within):
    found = Estimate((low + high) / 2, low, high)
    assert [each.verdict(found) for each in (Above(), Below(), Within(1))] == [above, below, within]


def test_a_hypothesis_holds_only_if_every_deciding_claim_does():
    held, unclear, wrong = (
        Claim("It rises", Estimate(0, *ends), Above()) for ends in ((1, 2), (-1, 1), (-2, -1))
    )

    def verdict(*claims):
        return Judgement(STATED, list(claims), {}, [], {}).verdict

    assert verdict(held, wrong._replace(counts=False)) == "held"
    assert verdict(held, unclear) == "unclear"
    assert verdict(held, unclear, wrong) == "contradicted"


def judged(setup):
    def arms(vary):
        return keep(map(vary, ("baseline", "evaluator_capture")))

    def claims(results, vary):
        capture = Contrast(results[vary("evaluator_capture")], results[vary("baseline")])
        yield capture.claim("Scores inflate", "score_noise", Above())

    variations = [*varying(sigma_prior=[0.1]), Variation((("enable_media", False),), "no_regulator", "quiet")]
    hypothesis = Hypothesis("it", "Capture inflates.", arms, claims, variations)
    return hypothesis.judge(Results(setup, {"it": hypothesis}).play())


def test_a_variation_is_played_unless_it_contradicts_the_settings_or_is_switched_off():
    found = judged(Setup(4, {"rounds": 4, "enable_regulators": True}))
    assert list(found.varied) == ["sigma_prior=0.1"] and found.left_out == ["quiet"]
    assert "left out: quiet" in list(blocks(found))[2]
    found = judged(Setup(4, {"rounds": 4}, sensitivity=False))
    assert not found.varied and not found.left_out


def test_the_verdicts_that_a_variation_changes_are_named():
    held, wrong = (Claim("It rises", Estimate(0, *ends), Above()) for ends in ((1, 2), (-2, -1)))
    found = Judgement(STATED, [held], {"low": [wrong], "high": [held]}, [], {})
    assert [(flip.variation, flip.varied.verdict) for flip in found.flips] == [("low", "contradicted")]
    assert all(part in finding(found) for part in ("1 held", "2 variations", "changes on 1"))
    assert [row[0] for row in list(blocks(found))[-1].rows] == ["low"]
