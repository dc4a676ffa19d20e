"""The media shadow: users follow viral coverage, which prizes other skills than they need.

Users expect L x scores + M x opinion + (1 - L - M) x experience. The media's opinion of a provider is its
skill under `media_weights`, times 1 + `media_tone_weight` x the tone of its stories.

The reasons for our assumptions:
- The design gives L for one archetype. Scaling L and M by a segment's trust keeps the archetypes distinct.
- The design's bare product of skill and tone is zero or negative in a quiet or bad round.
- The weights have no floor, as designed. The authors also suggest 0.05.
- The design gives heuristics no rule, so their shift is as small as their other reactions.
"""

from functools import partial
from typing import Annotated, Literal

from evaleco_env.engine.config.base import Conditions, Need
from evaleco_env.engine.config.frozen import Fraction, setting
from evaleco_env.engine.records import Floats, Record, Small
from evaleco_env.engine.slices import part
from evaleco_env.errors import ConfigError
from evaleco_env.games.common.actors import Weights
from evaleco_env.games.common.terms import TIE_MARGIN
from evaleco_env.games.v0.config import needs
from evaleco_env.games.v0.mechanisms.study import PROVIDERS, STATE, BaseSettings, CaseStudy, assumed, quantity

FOLLOWER_TRUST = 0.85  # of the leaderboard followers, for whom the design's weights are written
VIRAL_STORIES = 3
PRESSURE_UNIT = 4.0

_assumed = partial(assumed, "media_shadow")


class Settings(BaseSettings):
    media_trust: Fraction = setting(0.0, "Weight of the media's opinion in what users expect; 0 is none.")
    leaderboard_trust: Fraction = setting(FOLLOWER_TRUST, "Weight of the scores, if `media_trust` is on.")
    media_weights: Weights = setting((0.15, 0.25, 0.05, 0.05, 0.20, 0.30), "The skills that make news.")
    media_reach: Literal["proportional", "uniform"] = _assumed(
        "proportional", "Whether those two weights scale with a segment's trust."
    )
    media_tone_weight: Fraction = _assumed(
        0.5, "How far the tone of a provider's stories moves the media's opinion of it."
    )
    media_weight_floor: Fraction = _assumed(0.0, "Media weights are raised to this.")
    media_pressure_response: Fraction = _assumed(
        0.1, "What a heuristic moves from product to R&D per unit of media pressure."
    )

    def require_complete(self) -> None:
        super().require_complete()
        if self.media_trust > 0 and self.media_trust + self.leaderboard_trust > 1 + TIE_MARGIN:
            raise ConfigError(
                f"media_trust ({self.media_trust:g}) and leaderboard_trust ({self.leaderboard_trust:g}) "
                "must sum to at most 1."
            )


class Terms(Record):
    newsworthiness: Annotated[Floats, "D"]  # `media_weights`, after the floor
    uniform_media_reach: bool


class Virality(Record):
    kind: Annotated[Small, f"{VIRAL_STORIES}"]  # of this round's viral stories, loudest first, or NONE
    subject: Annotated[Small, f"{VIRAL_STORIES}"]  # a provider, or NONE
    pressure: Annotated[Floats, "P"]


class Fields(Record):
    media_pressure: Floats = part(
        "P", "Attention × tone of the viral stories about each provider.", -4, 4, PRESSURE_UNIT
    )


_CONDITIONS = Conditions()
_define = partial(_CONDITIONS.define, "study")
_define(
    "media_dominant",
    "Users follow viral coverage more than benchmarks; funders do not.",
    {"media_trust": 0.70, "leaderboard_trust": 0.20},
    media_weights=(0.15, 0.25, 0.05, 0.05, 0.20, 0.30),
)
_define(
    "divergent_weights",
    "Users follow coverage that prizes only coding, communication and agentic skill.",
    {"media_trust": 0.50, "leaderboard_trust": 0.35},
    media_weights=(0.0, 0.35, 0.0, 0.0, 0.25, 0.40),
)

_SHADOW = (needs.positive("media_trust"), needs.CONSUMERS)

STUDY = CaseStudy(
    switches={"media_shadow": lambda c: c.media_trust > 0},
    conditions=_CONDITIONS,
    needs={
        "leaderboard_trust": _SHADOW,
        "media_weights": _SHADOW,
        "media_reach": _SHADOW,
        "media_tone_weight": _SHADOW,
        "media_weight_floor": (
            *_SHADOW,
            Need("a media weight below it", lambda c, _: min(c.media_weights) < c.media_weight_floor),
        ),
        "media_pressure_response": (needs.positive("media_trust"),),
    },
    requires={"media_trust": "enable_media"},
    fields={"media_shadow": {"media_pressure": PROVIDERS + STATE}},
    quantities={
        "media_pressure": quantity("virality.pressure", "P", "Attention × tone of its viral stories.")
    },
    briefed=("media_pressure_response",),
)
