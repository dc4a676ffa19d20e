"""Whether a study's hypothesis held, and whether that turns on a value that we chose.

A hypothesis is stated once, as functions of a `Variation`, and gets verdicts and sensitivity from that:

    def _arms(vary):
        return keep(["no_sponsorship", vary("sponsorship_disclosed")])  # no varied value bears on the first

    def _claims(results, vary):
        sponsored = Contrast(results[vary("sponsorship_disclosed")], results["no_sponsorship"])
        yield sponsored.claim("HHI rises", "hhi", Above())
        yield sponsored.claim("Users lose nothing", "mean_satisfaction", Within(0.01))

    Hypothesis("free_lunch", "Sponsors gain for free.", _arms, _claims, varying(sponsorship_fee=(0, 0.01)))

Under a variation `_claims` may yield only some of its claims; they are matched by words and players.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.runs.assumptions import spelled, stated_assumptions
from evaleco_env.statistics import Effect, Estimate, paired_effect
from evaleco_env.studies.common.arms import Arm, ArmResults, Players, Results, Setup, Wanted, as_arm
from evaleco_env.studies.common.claims import Claim, Expected, Verdict, verdict_of
from evaleco_env.studies.common.providers import HEURISTICS, Providers


@dataclass(frozen=True)
class Contrast:
    """A treated arm against its control, seed for seed. `contrast[name]` is their difference."""

    treated: ArmResults
    control: ArmResults
    providers: Providers = HEURISTICS

    def __getitem__(self, name: str) -> np.ndarray:
        return self.treated[name] - self.control[name]

    def effects(self, names: Iterable[str]) -> dict[str, Effect]:
        return {name: paired_effect(self.treated[name], self.control[name]) for name in names}

    def change(self, name: str) -> Estimate:
        return self.providers.change(self.treated[name], self.control[name])

    def claim(self, words: str, name: str, expected: Expected, counts: bool = True) -> Claim:
        return Claim(words, self.change(name), expected, self.providers.name, counts)


class Variation(NamedTuple):
    """A change to our choices. Calling it on an arm gives the changed arm."""

    settings: tuple[tuple[str, Any], ...] = ()
    condition: str = ""  # added to the arm's, such as another rung
    name: str = ""  # if the settings would make a poor label
    recast: Callable[[Players], Players] | None = None  # changes the players of an arm that has its own

    def __call__(self, arm: Arm | str) -> Arm:
        plain = as_arm(arm).where(**dict(self.settings))
        return plain._replace(
            condition="+".join(filter(None, (plain.condition, self.condition))),
            players=self.recast(plain.players) if self.recast and plain.players else plain.players,
        )

    def changes(self, setting: str) -> bool:
        return setting in dict(self.settings)

    @property
    def label(self) -> str:
        changes = [self.condition, *(f"{setting}={spelled(value)}" for setting, value in self.settings)]
        return self.name or ", ".join(filter(None, changes))


AS_CHOSEN = Variation()


def varying(**values: Iterable[Any]) -> tuple[Variation, ...]:
    """One variation for each value of each setting."""
    return tuple(Variation(((setting, value),)) for setting, each in values.items() for value in each)


class Flip(NamedTuple):
    variation: str
    chosen: Claim
    varied: Claim


@dataclass(frozen=True)
class Judgement:
    hypothesis: "Hypothesis"
    claims: list[Claim]
    varied: dict[str, list[Claim]]  # by the variation's label
    left_out: list[str]  # the variations that do not fit the user's world
    assumptions: dict[str, list[Any]]  # the settings that we chose, with their values in the claims' arms

    @property
    def deciding(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.counts]

    @property
    def verdict(self) -> Verdict:
        """The hypothesis holds if all its claims do, and is contradicted if one is."""
        verdicts = {claim.verdict for claim in self.deciding}
        return verdict_of(verdicts == {"held"}, "contradicted" in verdicts)

    @property
    def flips(self) -> list[Flip]:
        chosen = {claim.key: claim for claim in self.claims}
        return [
            Flip(label, chosen[claim.key], claim)
            for label, claims in self.varied.items()
            for claim in claims
            if claim.verdict != chosen[claim.key].verdict
        ]


@dataclass(frozen=True)
class Hypothesis:
    name: str  # what its tables' files start with
    words: str
    arms: Callable[[Variation], Wanted]
    claims: Callable[[Results, Variation], Iterable[Claim]]
    variations: Sequence[Variation] = ()
    subject: str = "The hypothesis"  # of the sentence that gives its verdict
    digits: int = 4  # of its estimates on the page

    def wanted(self, setup: Setup) -> Wanted:
        for vary in (AS_CHOSEN, *self._fitting(setup)):
            yield from self.arms(vary)

    def judge(self, results: Results) -> Judgement:
        setup = results.setup
        fitting = self._fitting(setup)
        return Judgement(
            hypothesis=self,
            claims=list(self.claims(results, AS_CHOSEN)),
            varied={vary.label: list(self.claims(results, vary)) for vary in fitting},
            left_out=[vary.label for vary in self.variations if setup.sensitivity and vary not in fitting],
            assumptions=self._assumptions(setup),
        )

    def _fitting(self, setup: Setup) -> list[Variation]:
        return [
            vary
            for vary in self.variations
            if setup.sensitivity and all(setup.allows(arm) for arm, _ in self.arms(vary))
        ]

    def _assumptions(self, setup: Setup) -> dict[str, list[Any]]:
        assumed: dict[str, list[Any]] = {}
        for arm, _ in self.arms(AS_CHOSEN):
            stated = stated_assumptions(setup.scenario(arm).config)
            for setting, value in stated.get("assumptions", {}).items():
                if value not in assumed.setdefault(setting, []):
                    assumed[setting].append(value)
        return assumed
