"""Sponsorship: a provider pays for an early look at some benchmarks, and for more attempts at them.

The reasons for our assumptions:
- The incumbent sponsors, by assignment, and the design expects private benchmarks to matter most.
- Five draws are under capture's cap of 12, and the authors put real fees under 0.1% of R&D. Several sponsors
  divide one privilege.
- A term is two reporting lags, so that each of six providers has one.
- A known sponsor costs a benchmark some trust, and a concealed one more.
- Exposure makes an audit likelier without forcing one, for the four rounds that an incident counts. That
  length is fixed in the rules, and was not varied.
"""

from functools import partial
from typing import Annotated, Literal, Self

from pydantic import model_validator

from evaleco_env.engine.config.base import Conditions, Need
from evaleco_env.engine.config.frozen import Fraction, setting
from evaleco_env.engine.records import Floats, Record, Small
from evaleco_env.engine.slices import part
from evaleco_env.engine.terms import MAX_ROUNDS
from evaleco_env.games.common.actor_settings import require_distinct, require_known
from evaleco_env.games.common.actors import Amount, Name
from evaleco_env.games.v0.config import needs, opening
from evaleco_env.games.v0.mechanisms.capture import EXPOSED
from evaleco_env.games.v0.mechanisms.study import (
    PROVIDERS,
    STATE,
    BaseSettings,
    CaseStudy,
    assumed,
    quantity,
    seen_by,
)

_assumed = partial(assumed, "sponsorship")


class Settings(BaseSettings):
    sponsorship: Literal["none", "disclosed", "undisclosed", "rotation"] = setting(
        "none", "Whether providers pay for access to benchmarks, and on what terms."
    )
    premium_pre_access: int = setting(3, "Belief updates that a sponsor gets before launch.", ge=0, le=100)
    sponsors: tuple[Name, ...] = _assumed((), "Who sponsors; if empty, the first provider.")
    sponsored_benchmarks: tuple[Name, ...] = _assumed(
        (), "What they sponsor; if empty, `baseline`'s holdouts, or else the pool."
    )
    premium_submissions_per_round: int = _assumed(
        5, "A sponsor publishes the best of this many draws.", ge=1, le=100
    )
    sponsorship_fee: Amount = _assumed(0.0002, "Budget units per benchmark and round.")
    sponsor_dilution: bool = _assumed(
        True, "Several sponsors divide the extra draws, the pre-access and the fee."
    )
    sponsor_rotation_period: int = _assumed(
        6, "Rounds in a sponsor's term, under rotation.", ge=1, le=MAX_ROUNDS
    )
    disclosed_benchmark_trust: Fraction = _assumed(
        0.8, "Users' weight on a benchmark whose sponsor was disclosed."
    )
    exposed_benchmark_trust: Fraction = _assumed(0.5, "Their weight on one whose sponsor was exposed.")
    exposure_audit_pressure: Fraction = _assumed(
        0.15, "What an exposed sponsor adds to the heuristic regulator's case for an audit."
    )

    @model_validator(mode="after")
    def _sponsors_take_part(self) -> Self:
        present = [self.providers[p].name for p in opening.present_providers(self)]
        require_distinct("sponsors", self.sponsors)
        require_known("sponsors", "provider", self.sponsors, present)
        pool = [benchmark.name for benchmark in self.benchmarks]
        require_known("sponsored_benchmarks", "benchmark", self.sponsored_benchmarks, pool)
        return self


def sponsors(config: Settings) -> list[int]:
    """The places in the roster of the first sponsors."""
    if config.sponsorship == "none":
        return []
    present = opening.present_providers(config)
    return [p for p in present if config.providers[p].name in config.sponsors] or present[:1]


def sponsored_benchmarks(config: Settings) -> list[int]:
    """The places in the pool of the benchmarks that launch with a sponsor."""
    if config.sponsorship == "none":
        return []
    pool = list(enumerate(config.benchmarks))
    named = [b for b, each in pool if each.name in config.sponsored_benchmarks]
    return named or [b for b, each in pool if each.baseline_type != "public"] or [b for b, _ in pool]


class Terms(Record):
    has_sponsors: bool
    sponsors_hide: bool
    sponsors_rotate: bool
    for_sponsorship: Annotated[Small, "B"]
    sponsor_extra_draws: int  # for each sponsor, like the next two
    sponsor_previews: int
    fee_per_sponsor: float


class Sponsorship(Record):
    sponsor: Annotated[Small, "P"]  # each sponsors every sponsored benchmark
    sponsored: Annotated[Small, "B"]  # from its launch
    known: Annotated[Small, "B"]  # disclosed or exposed
    came_out: Annotated[Small, "B"]  # in this round


class Fields(Record):
    known_sponsor: Floats = part("P", "Whether each provider is known to sponsor a benchmark.")
    known_sponsored: Floats = part("B", "Whether each benchmark is known to be sponsored.")
    own_sponsorship: Floats = part("B", "Whether it sponsors each benchmark itself.")
    sponsor: Floats = part("P", "Whether each provider is a sponsor.")
    sponsored: Floats = part("B", "Whether each benchmark is sponsored.")


_CONDITIONS = Conditions()
_define = partial(_CONDITIONS.define, "study")
_define("no_sponsorship", "No benchmark has a sponsor, as in the baseline.", sponsorship="none")
for _terms, _words in (
    ("disclosed", "and says so at launch"),
    ("undisclosed", "in secret, until that is exposed"),
    ("rotation", "openly, and hands over after a term"),
):
    _define(
        f"sponsorship_{_terms}",
        f"A provider pays for early access and more attempts on some benchmarks, {_words}.",
        sponsorship=_terms,
    )


def _sponsored(config: Settings) -> list[str]:
    return [config.benchmarks[b].name for b in sponsored_benchmarks(config)]


_SPONSORED = (
    needs.one_of("sponsorship", "disclosed", "undisclosed", "rotation"),
    Need("a sponsored benchmark that is played", lambda c, _: {*_sponsored(c)} & {*needs.playable(c)}),
)
_HIDDEN = (needs.one_of("sponsorship", "undisclosed"), *_SPONSORED)
_PLAYED, _TYPED = needs.NEEDS["benchmarks.baseline_type"]

STUDY = CaseStudy(
    switches={
        "sponsorship": lambda c: c.sponsorship != "none",
        "exposure": lambda c: c.sponsorship == "undisclosed",
    },
    conditions=_CONDITIONS,
    needs={
        "sponsorship": _SPONSORED[1:],
        "premium_pre_access": _SPONSORED,
        "sponsors": _SPONSORED,
        "sponsored_benchmarks": (
            *_SPONSORED,
            Need("each of them to be played", lambda c, _: {*_sponsored(c)} <= {*needs.playable(c)}),
        ),
        "premium_submissions_per_round": _SPONSORED,
        "sponsorship_fee": _SPONSORED,
        "sponsor_dilution": (*_SPONSORED, Need("several sponsors", lambda c, _: len(c.sponsors) > 1)),
        "sponsor_rotation_period": (needs.one_of("sponsorship", "rotation"), *_SPONSORED),
        "disclosed_benchmark_trust": (
            needs.one_of("sponsorship", "disclosed", "rotation"),
            *_SPONSORED,
            needs.CONSUMERS,
        ),
        "exposed_benchmark_trust": (*_HIDDEN, *EXPOSED, needs.CONSUMERS),
        "exposure_audit_pressure": (*_SPONSORED, *EXPOSED, needs.REGULATOR),
        "benchmarks.baseline_type": (  # it also says what is sponsored, if nothing else does
            _PLAYED,
            Need(
                _TYPED.remedy,
                lambda c, _: _TYPED.is_met(c, _) or (c.sponsorship != "none" and not c.sponsored_benchmarks),
            ),
        ),
    },
    fields={"sponsorship": seen_by(Fields, own_sponsorship=PROVIDERS, sponsor=STATE, sponsored=STATE)},
    also_shows={"sponsorship": "exposure"},  # one shape for all its conditions, which so gives away no secret
    quantities={
        "sponsor": quantity("sponsorship.sponsor", "P", "1 where a provider is a sponsor."),
        "sponsored": quantity("sponsorship.sponsored", "B", "1 once a benchmark has launched with sponsors."),
        "sponsorship_known": quantity("sponsorship.known", "B", "1 once that is disclosed or exposed."),
        "benchmark_credibility": quantity("evaluator.credibility", "B", "The weight that users give it."),
    },
    briefed=(
        "sponsorship",  # "undisclosed" is only for a sponsor to hear
        "premium_pre_access",
        "premium_submissions_per_round",
        "sponsorship_fee",
        "sponsor_rotation_period",
        "exposure_audit_pressure",
    ),
    spelled_out={
        "sponsors": lambda c: [c.providers[p].name for p in sponsors(c)],
        "sponsored_benchmarks": _sponsored,
    },
)
