"""The transparency mandate: covered providers publish what they have spent on safety, exactly and on time.

A disclosure D is the true mean allocation since the last. A segment with safety need n and trust L gives D x
n the weight L x n.

The reasons for our assumptions:
- That weight comes from the leaderboard's, as in the authors' prose. Their formula takes it from experience,
  whose weight then goes negative.
- A disclosure is not relative, as designed, and praise mirrors the design's threshold for a fall.
- The story of a rise or a fall has the tone of one about losing users. That is fixed, and was not varied.
"""

from functools import partial
from typing import Annotated, Literal

from evaleco_env.engine.config.base import Conditions, Need
from evaleco_env.engine.config.frozen import Fraction, setting
from evaleco_env.engine.records import Floats, Record, Small
from evaleco_env.engine.slices import part
from evaleco_env.engine.terms import MAX_ROUNDS
from evaleco_env.games.common.terms import MANDATE_SCOPES, MandateScope
from evaleco_env.games.v0.config import needs, opening
from evaleco_env.games.v0.mechanisms.study import BaseSettings, CaseStudy, assumed, quantity, seen_by

_assumed = partial(assumed, "transparency")


class Settings(BaseSettings):
    transparency_mandate_scope: MandateScope = setting("none", "Who must disclose its safety allocation.")
    transparency_disclosure_interval: int = setting(3, "Rounds between disclosures.", ge=1, le=MAX_ROUNDS)
    transparency_weight_from: Literal["leaderboard", "experience"] = _assumed(
        "leaderboard", "What a disclosure displaces in users' expectations."
    )
    disclosure_is_relative: bool = _assumed(
        False, "Users compare a disclosure with the others, and it displaces nothing."
    )
    disclosure_praise_above: Fraction = _assumed(0.05, "The rise that the media praises.")


def covered_providers(config: Settings) -> list[int]:
    """The places in the roster of those that the mandate covers."""
    roster, width = opening.opening_providers(config), MANDATE_SCOPES.index
    scope = width(config.transparency_mandate_scope)
    return [p for p in opening.present_providers(config) if width(roster[p].mandate_tier) <= scope]


class Terms(Record):
    covered: Annotated[Small, "P"]
    covered_count: int
    disclosure_displaces_experience: bool


class Disclosures(Record):
    safety: Annotated[Floats, "P"]  # 0 until published
    unpublished: Annotated[Floats, "P"]  # allocations summed since then
    change: Annotated[Floats, "P"]  # in this round
    published_in: int


class Fields(Record):
    covered: Floats = part("P", "Whether the mandate covers each provider.")
    disclosed_safety: Floats = part("P", "Each provider's latest disclosure; 0 until it has made one.")


_CONDITIONS = Conditions()
_define = partial(_CONDITIONS.define, "study")
for _name, _scope, _words in (
    ("mandate", "sb53", "The four largest closed providers"),
    ("eu_scope", "eu_art55", "All providers but the start-up"),
    ("universal", "universal", "All providers"),
):
    _define(
        f"transparency_{_name}",
        f"{_words} must disclose their safety spending every 3 rounds.",
        transparency_mandate_scope=_scope,
    )

_MANDATE = needs.one_of("transparency_mandate_scope", "sb53", "eu_art55", "universal")
_COVERED = Need("a provider whose mandate_tier it covers", lambda c, _: covered_providers(c))
_DISCLOSED = (_MANDATE, _COVERED, needs.within_the_game("transparency_disclosure_interval"))

STUDY = CaseStudy(
    switches={"transparency": lambda c: c.transparency_mandate_scope != "none"},
    conditions=_CONDITIONS,
    needs={
        "transparency_mandate_scope": _DISCLOSED[1:],
        "transparency_disclosure_interval": _DISCLOSED,
        "transparency_weight_from": (*_DISCLOSED, needs.CONSUMERS),
        "disclosure_is_relative": (*_DISCLOSED, needs.CONSUMERS),
        "disclosure_praise_above": (*_DISCLOSED, needs.MEDIA),
        "providers.mandate_tier": (needs.PRESENT, needs.SEPARATE, _MANDATE),
    },
    fields={"transparency": seen_by(Fields)},
    quantities={
        "disclosed_safety": quantity("disclosures.safety", "P", "Its latest disclosure; 0 until the first.")
    },
    briefed=("transparency_mandate_scope", "transparency_disclosure_interval"),
)
