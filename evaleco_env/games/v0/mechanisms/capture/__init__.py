"""Two extensions of evaluator capture.

Exposure: a paid advantage comes to light. It serves hidden sponsorship too.
Capacity: a company evaluator can run only so many trials, and the biggest spenders get most of them.

The reasons for our assumptions:
- A secret is likely, but not certain, to come out within 40 rounds. Losses halve in two rounds.
- The funding cut is the middle of the design's 15 to 25%, and the tone is that of a major incident's story.
  The design gives the loss of trust no size.
- A capacity of 30 is five a provider, which is under what they order; one trial in 30 is the design's 3.3%.
  Trials go by spending because the design gives paying providers an outsized part.
"""

from functools import partial
from typing import Annotated, Literal, Self

from pydantic import model_validator

from evaleco_env.engine.config.base import Conditions, Need
from evaleco_env.engine.config.frozen import Fraction, setting
from evaleco_env.engine.records import Floats, Ints, Record
from evaleco_env.engine.slices import part
from evaleco_env.games.v0.config import needs, opening
from evaleco_env.games.v0.config.presets import COMPANY_TERMS
from evaleco_env.games.v0.mechanisms.study import BaseSettings, CaseStudy, assumed, quantity, seen_by


class Settings(BaseSettings):
    capture_exposure: bool = setting(False, "The sale of submissions can come to light.")
    waive_submission_fee: bool = setting(False, "Providers order as many submissions, and pay nothing.")
    exposure_base_rate: Fraction = assumed("exposure", 0.01, "Chance a round that a secret comes out.")
    investigative_pressure: Fraction = assumed(
        "exposure", 0.1, "What is added to that if the practice covers the whole field."
    )
    exposure_funding_cut: Fraction = assumed("exposure", 0.2, "Funding lost in the round after exposure.")
    exposure_trust_decay: Fraction = assumed(
        "exposure", 0.05, "Trust in the leaderboard lost in the round in which capture is exposed."
    )
    exposure_fade: Fraction = assumed("exposure", 0.7, "What is left of those two losses a round later.")
    exposure_tone: float = assumed("exposure", -0.25, "Tone of the story of an exposure.", ge=-1, le=0)

    evaluator_capacity: int = assumed(
        "capacity", 0, "Most trials a round, for all providers together; 0 is no cap.", ge=0, le=10_000
    )
    capacity_rule: Literal["by_spending", "equal"] = assumed(
        "capacity", "by_spending", "Who gets the trials beyond each provider's first."
    )

    @model_validator(mode="after")
    def _everyone_has_a_trial(self) -> Self:
        present = opening.present_providers(self)
        if 0 < self.evaluator_capacity < len(present):
            raise ValueError(
                f"evaluator_capacity is {self.evaluator_capacity}, and each of the {len(present)} providers "
                "needs a trial."
            )
        return self


class Terms(Record):
    equal_rations: bool


class Exposure(Record):
    exposed_in: Annotated[Ints, "P"]  # the latest round, or NEVER
    capture_exposed_in: int


class Fields(Record):
    exposure_recency: Floats = part("P", "1 / (1 + rounds since each provider was exposed); 0 if never.")


_CONDITIONS = Conditions()
_define = partial(_CONDITIONS.define, "study")
_define(
    "capture_exposure",
    "Evaluator capture without the fee. It can come to light, at a cost in coverage, funding and trust.",
    {**COMPANY_TERMS, "waive_submission_fee": True},
    evaluator_as_company=True,
    capture_exposure=True,
)
_define(
    "capture_capacity",
    "Evaluator capture without the fee. Trials are capped, and big spenders get most of them.",
    {**COMPANY_TERMS, "waive_submission_fee": True, "evaluator_capacity": 30},
    evaluator_as_company=True,
)

_SECRET = Need("capture_exposure=true or sponsorship=undisclosed", lambda c, _: "exposure" in c.mechanisms)
EXPOSED = (
    _SECRET,
    Need(
        "exposure_base_rate or investigative_pressure above 0",
        lambda c, _: c.exposure_base_rate + c.investigative_pressure > 0,
    ),
)

STUDY = CaseStudy(
    switches={"exposure": lambda c: c.capture_exposure, "capacity": lambda c: c.evaluator_capacity > 0},
    conditions=_CONDITIONS,
    needs={
        "capture_exposure": (*needs.SOLD, *EXPOSED[1:]),
        "waive_submission_fee": needs.SOLD,
        "exposure_base_rate": (_SECRET,),
        "investigative_pressure": (_SECRET,),
        "exposure_funding_cut": (*EXPOSED, needs.FUNDERS),
        "exposure_trust_decay": (needs.on("capture_exposure"), *needs.SOLD, *EXPOSED, needs.CONSUMERS),
        "exposure_fade": EXPOSED,
        "exposure_tone": (*EXPOSED, needs.MEDIA),
        "evaluator_capacity": needs.SOLD,
        "capacity_rule": (needs.positive("evaluator_capacity"), *needs.SOLD),
    },
    requires={"capture_exposure": "evaluator_as_company", "evaluator_capacity": "evaluator_as_company"},
    fields={"exposure": seen_by(Fields)},
    quantities={
        "exposed_in": quantity(
            "exposure.exposed_in", "P", "The round of its latest exposure; negative if none."
        )
    },
)
