"""A judgement as words and tables. A chapter uses it so:

    Chapter(title, f"{summary} {finding(judged)}", [*blocks("sponsorship", judged), ...], [judged])

The folder then lists the chapter's assumptions in the report, on the terminal and in its record.
"""

from collections import Counter
from collections.abc import Iterator

from evaleco_env.studies.figures.chapter import Sheet, Value
from evaleco_env.studies.figures.wording import listed
from evaleco_env.studies.verdicts import Claim, Judgement

_HEADER = ("Claim", "Providers", "Expected", "Estimate", "Verdict")
_OVERALL = {"held": "held", "contradicted": "did not hold in full", "unclear": "is not settled"}


def finding(judged: Judgement, subject: str = "The hypothesis") -> str:
    """The verdict, who played, and how much of it turns on our values."""
    claims = judged.deciding
    tally = Counter(claim.verdict for claim in claims)
    overall = "did not hold" if tally["contradicted"] and not tally["held"] else _OVERALL[judged.verdict]
    counts = listed(f"{tally[each]} {each}" for each in ("held", "contradicted", "unclear") if tally[each])
    players = listed(dict.fromkeys(claim.players for claim in claims))
    text = f"{subject} {overall} (claims: {counts}; {players} providers)."
    if not judged.varied:
        return text
    flipped = {flip.chosen.key for flip in judged.flips if flip.chosen.counts}
    changes = f"the verdict changes on {len(flipped)} of its claims" if flipped else "no verdict changes"
    count = len(judged.varied)
    return f"{text} Over {count} variation{'s' * (count > 1)}, {changes}."


def _row(claim: Claim) -> list[Value]:
    words = claim.words if claim.counts else f"({claim.words})"
    return [words, claim.players, str(claim.expected).replace("-", "−"), claim.estimate, claim.verdict]


def _sensitivity(name: str, judged: Judgement, digits: int) -> Iterator[str | Sheet]:
    if judged.left_out:
        yield f"These variations do not fit this world, and were left out: {'; '.join(judged.left_out)}."
    if not judged.varied:
        return
    yield (
        f"The claims were judged again under each of these variations: {'; '.join(judged.varied)}. "
        f"{'' if judged.flips else 'No verdict changes. '}All estimates are in tables/{name}_sensitivity.csv."
    )
    every = [[label, *_row(claim)] for label, claims in judged.varied.items() for claim in claims]
    yield Sheet(f"{name}_sensitivity", None, ["Variation", *_HEADER], every)
    if judged.flips:
        order = [claim.key for claim in judged.claims]
        flips = sorted(judged.flips, key=lambda flip: order.index(flip.chosen.key))
        yield Sheet(
            f"{name}_changed_verdicts",
            "The verdicts that change under a variation.",
            ["Variation", *_HEADER, "As chosen"],
            [[flip.variation, *_row(flip.varied), flip.chosen.verdict] for flip in flips],
            digits,
        )


def blocks(name: str, judged: Judgement, digits: int = 4) -> list[str | Sheet]:
    """The hypothesis, its verdicts and their sensitivity. The tables' files start with `name`."""
    aside = " Those in parentheses do not decide the hypothesis." * any(
        not claim.counts for claim in judged.claims
    )
    return [
        f"Hypothesis: {judged.hypothesis}",
        Sheet(
            f"{name}_verdicts",
            "A claim held if its whole interval is as expected, and is contradicted if none of it is."
            + aside,
            _HEADER,
            [_row(claim) for claim in judged.claims],
            digits,
        ),
        *_sensitivity(name, judged, digits),
    ]
