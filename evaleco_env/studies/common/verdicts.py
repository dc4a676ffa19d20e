"""A judgement as words and tables."""

from collections import Counter
from collections.abc import Iterator

from evaleco_env.studies.common.claims import Claim
from evaleco_env.studies.common.hypotheses import Judgement
from evaleco_env.studies.common.sheets import Sheet, Value
from evaleco_env.studies.common.wording import listed

_HEADER = ("Claim", "Providers", "Expected", "Estimate", "Verdict")
_OVERALL = {"held": "held", "contradicted": "did not hold in full", "unclear": "is not settled"}


def finding(judged: Judgement) -> str:
    """The verdict, who played, and how much of it turns on our values."""
    claims = judged.deciding
    tally = Counter(claim.verdict for claim in claims)
    overall = "did not hold" if tally["contradicted"] and not tally["held"] else _OVERALL[judged.verdict]
    counts = listed(f"{tally[each]} {each}" for each in ("held", "contradicted", "unclear") if tally[each])
    players = listed(dict.fromkeys(claim.players for claim in claims))
    text = f"{judged.hypothesis.subject} {overall} (claims: {counts}; {players} providers)."
    if not judged.varied:
        return text
    flipped = {flip.chosen.key for flip in judged.flips if flip.chosen.counts}
    changes = f"the verdict changes on {len(flipped)} of its claims" if flipped else "no verdict changes"
    count = len(judged.varied)
    return f"{text} Over {count} variation{'s' * (count > 1)}, {changes}."


def _row(claim: Claim) -> list[Value]:
    words = claim.words if claim.counts else f"({claim.words})"
    return [words, claim.players, str(claim.expected).replace("-", "−"), claim.estimate, claim.verdict]


def blocks(judged: Judgement) -> Iterator[str | Sheet]:
    """The hypothesis, its verdicts and their sensitivity."""
    name, digits = judged.hypothesis.name, judged.hypothesis.digits
    yield f"Hypothesis: {judged.hypothesis.words}"
    caption = "A claim held if its whole interval is as expected, and is contradicted if none of it is."
    if judged.deciding != judged.claims:
        caption += " Those in parentheses do not decide the hypothesis."
    yield Sheet(f"{name}_verdicts", _HEADER, [_row(claim) for claim in judged.claims], caption, digits)
    if judged.left_out:
        yield f"These variations do not fit this world, and were left out: {'; '.join(judged.left_out)}."
    if not judged.varied:
        return
    yield (
        f"The claims were judged again under each of these variations: {'; '.join(judged.varied)}. "
        f"{'' if judged.flips else 'No verdict changes. '}All estimates are in tables/{name}_sensitivity.csv."
    )
    every = [[label, *_row(claim)] for label, claims in judged.varied.items() for claim in claims]
    yield Sheet(f"{name}_sensitivity", ["Variation", *_HEADER], every)
    if judged.flips:
        order = [claim.key for claim in judged.claims]
        flips = sorted(judged.flips, key=lambda flip: order.index(flip.chosen.key))
        rows = [[flip.variation, *_row(flip.varied), flip.chosen.verdict] for flip in flips]
        caption = "The verdicts that change under a variation."
        yield Sheet(f"{name}_changed_verdicts", ["Variation", *_HEADER, "As chosen"], rows, caption, digits)
