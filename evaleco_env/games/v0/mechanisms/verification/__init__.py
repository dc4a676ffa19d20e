"""Audit and verification: a promise of safety is rewarded at once, and checked later, noisily or never.

The reasons for our assumptions:
- Checks are quarterly, by a rule-based actor of its own, which needs no regulator.
- The truth is seldom punished unless noise is high, and over-promising by 0.25 loses everything.
- Findings are public, since users must hear of one to lose trust. Its story has a moderate incident's tone,
  which is fixed, and was not varied.
- The heuristics' optimism is inside the tolerance.
- A promise beyond the market's mean counts as that much safety skill would, and mission funders weigh it
  most.
"""

from functools import partial
from typing import Annotated, Literal

from evaleco_env.engine.config.base import Conditions, Need
from evaleco_env.engine.config.frozen import Fraction, setting
from evaleco_env.engine.records import Floats, Record
from evaleco_env.engine.slices import part
from evaleco_env.engine.terms import MAX_ROUNDS
from evaleco_env.games.common.actors import in_order_of
from evaleco_env.games.common.terms import FUNDER_TYPES
from evaleco_env.games.v0.config import needs
from evaleco_env.games.v0.mechanisms.study import (
    PROVIDERS,
    STATE,
    BaseSettings,
    CaseStudy,
    assumed,
    quantity,
    seen_by,
)

_assumed = partial(assumed, "verification")


class Settings(BaseSettings):
    safety_declarations: bool = setting(False, "Providers promise a safety allocation in every round.")
    verification: Literal["off", "one_sided", "two_sided"] = setting(
        "off", "What a verifier punishes: nothing, over-promising, or any mismatch."
    )
    verification_audit_cadence: int = _assumed(3, "Rounds between checks.", ge=1, le=MAX_ROUNDS)
    verification_noise_sigma: Fraction = _assumed(0.02, "Noise in the verifier's reading.")
    verification_tolerance: Fraction = _assumed(0.05, "The mismatch that goes unpunished.")
    verification_penalty_scale: float = _assumed(
        5.0, "Funding and credibility lost per unit of mismatch beyond that.", ge=0, le=1000
    )
    verification_findings_public: bool = _assumed(
        True, "If off, a finding costs funding alone, and only that provider hears of it."
    )
    declaration_bias: float = _assumed(0.03, "What a heuristic adds to its real allocation.", ge=-1, le=1)
    declaration_demand_weight: float = _assumed(
        1.0, "How much safety skill a unit of promise is worth to users.", ge=0, le=10
    )
    funder_safety_weights: Annotated[tuple[Fraction, ...], in_order_of(FUNDER_TYPES)] = assumed(
        "verification transparency",
        (0.0, 0.1, 0.3, 0.3),
        "A heuristic funder's weight on disclosed or promised safety, by its type.",
    )


class Terms(Record):
    verifies: bool
    punishes_modesty: bool


class Pledges(Record):
    declared: Annotated[Floats, "P"]  # the safety allocation promised for this round
    overstated: Annotated[Floats, "P"]  # promised less allocated, summed since the last check
    finding: Annotated[Floats, "P"]  # its mean, as the last check read it
    penalty: Annotated[Floats, "P"]
    audited_in: int


class Fields(Record):
    declared_safety: Floats = part("P", "The safety allocation that each provider promises.")
    public_penalty: Floats = part("P", "Each provider's standing penalty, if findings are public.")
    own_penalty: float = part("", "Its own standing penalty.")
    verification_penalty: Floats = part("P", "Each provider's standing penalty.")


_CONDITIONS = Conditions()
_define = partial(_CONDITIONS.define, "study")
for _name, _verification, _words, _noise in (
    ("off", "off", "Nobody checks", {}),
    ("on", "one_sided", "A verifier punishes over-promising", {}),
    (
        "high_noise",
        "one_sided",
        "A noisy verifier punishes over-promising",
        {"verification_noise_sigma": 0.1},
    ),
    ("two_sided", "two_sided", "A verifier punishes a mismatch in either direction", {}),
):
    _define(
        f"verification_{_name}",
        f"Providers are rewarded for promising safety. {_words}.",
        _noise,
        safety_declarations=True,
        verification=_verification,
    )

_PLEDGES = needs.on("safety_declarations")
_VERIFIER = needs.one_of("verification", "one_sided", "two_sided")
_VERIFIED = (_VERIFIER, needs.within_the_game("verification_audit_cadence"))

STUDY = CaseStudy(
    switches={"verification": lambda c: c.safety_declarations},
    conditions=_CONDITIONS,
    needs={
        "verification": _VERIFIED[1:],
        "verification_audit_cadence": _VERIFIED,
        "verification_noise_sigma": _VERIFIED,
        "verification_tolerance": (*_VERIFIED, needs.positive("verification_penalty_scale")),
        "verification_penalty_scale": _VERIFIED,
        "verification_findings_public": _VERIFIED,
        "declaration_bias": (_PLEDGES,),
        "declaration_demand_weight": (_PLEDGES, needs.CONSUMERS),
        "funder_safety_weights": (
            Need(
                "safety_declarations=true or a transparency_mandate_scope",
                lambda c, _: {"verification", "transparency"} & {*c.mechanisms},
            ),
            needs.FUNDERS,
        ),
    },
    requires={"verification": "safety_declarations"},
    fields={"verification": seen_by(Fields, own_penalty=PROVIDERS, verification_penalty=STATE)},
    actions={"verification": {"provider": {"declaration": ""}}},
    quantities={
        "declared_safety": quantity("pledges.declared", "P", "The safety allocation that it promises."),
        "audit_finding": quantity("pledges.finding", "P", "Promised less measured, at the last check."),
        "verification_penalty": quantity("pledges.penalty", "P", "The standing penalty."),
    },
    briefed=tuple(name for name in Settings.__annotations__ if name != "declaration_demand_weight"),
    spelled_out={
        "funder_safety_weights": lambda c: dict(zip(FUNDER_TYPES, c.funder_safety_weights, strict=True))
    },
)
