"""The slices that mechanisms beyond the paper append to observations, and the writing of them.

One record holds them all and each view picks its columns, so switching a mechanism on compiles no new view.
"""

from collections.abc import Mapping

from evaleco_env.engine.compiled import observer, rule
from evaleco_env.engine.game import Extras, View
from evaleco_env.engine.records import Floats, Record
from evaleco_env.engine.slices import part
from evaleco_env.engine.terms import ROLES
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.rules import sponsorship, verification
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import NEVER, World
from evaleco_env.games.v0.views.observe import listed_at

PRESSURE_UNIT = 4.0


class ExtraFields(Record):
    """Slices that follow an observation, or the state, only when their mechanism is on."""

    provider_sentiment: Floats = part("P", "Sentiment about each provider.", low=-1)
    media_pressure: Floats = part(
        "P", "Attention × tone of the viral stories about each provider.", -4, 4, PRESSURE_UNIT
    )
    known_sponsor: Floats = part("P", "Whether each provider is known to sponsor a benchmark.")
    known_sponsored: Floats = part("B", "Whether each benchmark is known to be sponsored.")
    own_sponsorship: Floats = part("B", "Whether it sponsors each benchmark itself.")
    sponsor: Floats = part("P", "Whether each provider is a sponsor.")
    sponsored: Floats = part("B", "Whether each benchmark is sponsored.")
    exposure_recency: Floats = part("P", "1 / (1 + rounds since each provider was exposed); 0 if never.")
    declared_safety: Floats = part("P", "The safety allocation that each provider promises.")
    public_penalty: Floats = part("P", "Each provider's standing penalty, if findings are public.")
    own_penalty: float = part("", "Its own standing penalty.")
    verification_penalty: Floats = part("P", "Each provider's standing penalty.")
    covered: Floats = part("P", "Whether the mandate covers each provider.")
    disclosed_safety: Floats = part("P", "Each provider's latest disclosure; 0 until it has made one.")


_PROVIDER, _STATE = ("provider", "provider_brief"), ("state",)
_EVERYONE = (*ROLES, "provider_brief", "state")

APPENDED: Mapping[str, Mapping[str, tuple[str, ...]]] = {
    "provider_sentiment": {"provider_sentiment": ("funder", "state")},
    "media_shadow": {"media_pressure": _PROVIDER + _STATE},
    "sponsorship": {
        "known_sponsor": _EVERYONE,
        "known_sponsored": _EVERYONE,
        "own_sponsorship": _PROVIDER,
        "sponsor": _STATE,
        "sponsored": _STATE,
    },
    "exposure": {"exposure_recency": _EVERYONE},
    "verification": {
        "declared_safety": _EVERYONE,
        "public_penalty": _EVERYONE,
        "own_penalty": _PROVIDER,
        "verification_penalty": _STATE,
    },
    "transparency": {"covered": _EVERYONE, "disclosed_safety": _EVERYONE},
}
"""By mechanism: its slices, and the views that have each."""


def appending_mechanisms(config: Config) -> frozenset[str]:
    on = {*config.mechanisms, *(["provider_sentiment"] if config.provider_sentiment else [])}
    if "sponsorship" in on:
        on.add("exposure")  # one shape for all its conditions, which so gives away no secret
    return frozenset(on & APPENDED.keys())


@rule
def write_extra_fields(view: ExtraFields, world: World, params: Params, first: int) -> None:
    """P axes start at the provider `first`, whose own entries are written too. What is off is zero."""
    any_known = False
    for b in range(len(view.sponsored)):
        is_known = sponsorship.is_sponsored(world, b) and world.sponsorship.known[b] != 0
        any_known |= world.sponsorship.known[b] != 0
        view.known_sponsored[b] = is_known
        view.sponsored[b] = sponsorship.is_sponsored(world, b)
        view.own_sponsorship[b] = sponsorship.sponsors_benchmark(world, first, b)
    view.own_penalty = world.pledges.penalty[first]
    for place in range(len(view.sponsor)):
        p = listed_at(place, first, len(view.sponsor))
        has_sentiment, exposed_in = (
            params.provider_sentiment and params.present[p],
            world.exposure.exposed_in[p],
        )
        view.provider_sentiment[place] = world.media.sentiment_about[p] if has_sentiment else 0.0
        view.media_pressure[place] = world.virality.pressure[p] / PRESSURE_UNIT
        view.known_sponsor[place] = any_known and world.sponsorship.sponsor[p] != 0
        view.sponsor[place] = world.sponsorship.sponsor[p]
        view.exposure_recency[place] = 0.0 if exposed_in == NEVER else 1.0 / (1 + world.t - exposed_in)
        view.declared_safety[place] = world.pledges.declared[p]
        view.public_penalty[place] = verification.public_penalty(world, params, p)
        view.verification_penalty[place] = world.pledges.penalty[p]
        view.covered[place] = params.covered[p]
        view.disclosed_safety[place] = world.disclosures.safety[p]


EXTRAS = Extras(
    View(ExtraFields, observer(write_extra_fields, 2048)),
    APPENDED,
    {"verification": {"provider": {"declaration": ""}}},
    appending_mechanisms,
)
