"""The fields that follow an observation, or the state, only while their mechanism is on.

One record holds them all and each view picks its columns, so switching a mechanism on compiles no new view.
"""

from evaleco_env.engine.compiled import observer, rule, scratch
from evaleco_env.engine.game import Extras, View
from evaleco_env.engine.records import Floats
from evaleco_env.engine.slices import part
from evaleco_env.games.common.observing import listed_at
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms import StudyFields, declared
from evaleco_env.games.v0.mechanisms.capture import rules as capture
from evaleco_env.games.v0.mechanisms.media_shadow import rules as media_shadow
from evaleco_env.games.v0.mechanisms.sponsorship import rules as sponsorship
from evaleco_env.games.v0.mechanisms.transparency import rules as transparency
from evaleco_env.games.v0.mechanisms.verification import rules as verification
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import World


class ExtraFields(StudyFields):
    provider_sentiment: Floats = part("P", "Sentiment about each provider.", low=-1)


@rule
def write_extra_fields(view: ExtraFields, world: World, params: Params, first: int) -> None:
    """P axes start at the provider `first`, whose own entries are written too. What is off is zero."""
    listed = scratch(world.precedence)
    for place in range(len(listed)):
        p = listed[place] = listed_at(place, first, len(listed))
        has_sentiment = params.provider_sentiment and params.present[p]
        view.provider_sentiment[place] = world.media.sentiment_about[p] if has_sentiment else 0.0
    media_shadow.write_fields(view, world, listed)
    sponsorship.write_fields(view, world, listed)
    capture.write_fields(view, world, listed)
    verification.write_fields(view, world, params, listed)
    transparency.write_fields(view, world, params, listed)


def _switched_on(config: Config) -> frozenset[str]:
    on = {*config.mechanisms, *(["provider_sentiment"] if config.provider_sentiment else [])}
    on |= {other for mechanism, other in declared("also_shows").items() if mechanism in on}
    return frozenset(on & EXTRAS.fields.keys())


EXTRAS: Extras = Extras(
    View(ExtraFields, observer(write_extra_fields, 2048)),
    {"provider_sentiment": {"provider_sentiment": ("funder", "state")}, **declared("fields")},
    declared("actions"),
    _switched_on,
)
