"""Whether a study's hypothesis held, and whether that turns on a value that we chose.

A study states its hypothesis once, as functions of a `Variation`, and gets verdicts and sensitivity:

    def _cells(setup, vary):
        yield Cell("no_sponsorship"), (run_metrics,)  # no varied value bears on it, so it is played once
        yield vary(Cell("sponsorship_disclosed")), (run_metrics,)

    def _claims(results, vary):
        treated, control = results[vary(Cell("sponsorship_disclosed"))], results["no_sponsorship"]
        yield Claim("HHI rises", difference(treated["hhi"], control["hhi"]), Above())
        yield Claim("Users lose nothing", difference(treated["welfare"], control["welfare"]), Within(0.01))

    HYPOTHESIS = Hypothesis("Sponsors gain for free.", _cells, _claims, varying(sponsorship_fee=(0, 0.01)))

`HYPOTHESIS.wanted(setup)` goes into the study's cells, and `HYPOTHESIS.judge(results)` into its analysis.
Under a variation `_claims` may yield only some of its claims; they are matched by words and players.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike

from evaleco_env.runs.assumptions import spelled, stated_assumptions
from evaleco_env.statistics import Estimate, paired_effect
from evaleco_env.studies.cells import Cell, Players, Results, Setup, Wanted

Verdict = Literal["held", "contradicted", "unclear"]
HEURISTIC, SEARCHED = "heuristic", "searched"


def _verdict(held: bool, contradicted: bool) -> Verdict:
    return "held" if held else "contradicted" if contradicted else "unclear"


@dataclass(frozen=True)
class Above:
    """Holds if the whole interval is above the bound, and is contradicted if none of it is."""

    bound: float = 0.0

    def verdict(self, found: Estimate) -> Verdict:
        return _verdict(found.low > self.bound, found.high <= self.bound)

    def __str__(self) -> str:
        return f"above {self.bound:g}"


@dataclass(frozen=True)
class Below:
    bound: float = 0.0

    def verdict(self, found: Estimate) -> Verdict:
        return _verdict(found.high < self.bound, found.low >= self.bound)

    def __str__(self) -> str:
        return f"below {self.bound:g}"


@dataclass(frozen=True)
class Within:
    """Holds if the whole interval is within `margin` of `of`, and is contradicted if none of it is.

    A claim of no effect needs this, with a margin chosen beforehand: a wide interval shows nothing.
    """

    margin: float
    of: float = 0.0

    def verdict(self, found: Estimate) -> Verdict:
        low, high = self.of - self.margin, self.of + self.margin
        return _verdict(low <= found.low and found.high <= high, found.high < low or found.low > high)

    def __str__(self) -> str:
        return f"{self.of - self.margin:g} to {self.of + self.margin:g}"


@dataclass(frozen=True)
class Beyond(Within):
    """Holds if the whole interval is outside the margin, on either side; contradicted if all is inside."""

    def verdict(self, found: Estimate) -> Verdict:
        inside = super().verdict(found)
        return "held" if inside == "contradicted" else "contradicted" if inside == "held" else inside

    def __str__(self) -> str:
        return f"outside {super().__str__()}" if self.margin else f"not {self.of:g}"


Expected = Above | Below | Within


class Claim(NamedTuple):
    words: str
    estimate: Estimate
    expected: Expected
    players: str = HEURISTIC
    counts: bool = True  # False for one that is only shown beside the hypothesis, and does not decide it

    @property
    def key(self) -> tuple[str, str]:
        return self.words, self.players

    @property
    def verdict(self) -> Verdict:
        """Unclear without an interval."""
        return self.expected.verdict(self.estimate)


def difference(treated: ArrayLike, control: ArrayLike) -> Estimate:
    """Paired by seed, over the seeds that have both values."""
    return paired_effect(treated, control).difference


class Variation(NamedTuple):
    """A change to our choices. Calling it on a cell gives the changed cell."""

    settings: tuple[tuple[str, Any], ...] = ()
    condition: str = ""  # added to the cell's, such as another rung
    name: str = ""  # if the settings would make a poor label
    recast: Callable[[Players], Players] | None = None  # changes the players of a cell that has its own

    def __call__(self, cell: Cell | str) -> Cell:
        plain = Cell(cell) if isinstance(cell, str) else cell
        return plain._replace(
            condition="+".join(filter(None, (plain.condition, self.condition))),
            settings=tuple({**dict(plain.settings), **dict(self.settings)}.items()),
            players=self.recast(plain.players) if self.recast and plain.players else plain.players,
        )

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
    hypothesis: str
    claims: list[Claim]
    varied: dict[str, list[Claim]]  # by the variation's label
    left_out: list[str]  # the variations that do not fit the user's world
    assumptions: dict[str, list[Any]]  # the settings that we chose, with their values in the claims' cells

    @property
    def deciding(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.counts]

    @property
    def verdict(self) -> Verdict:
        """The hypothesis holds if all its claims do, and is contradicted if one is."""
        verdicts = {claim.verdict for claim in self.deciding}
        return _verdict(verdicts == {"held"}, "contradicted" in verdicts)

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
    words: str
    cells: Callable[[Setup, Variation], Wanted]
    claims: Callable[[Results, Variation], Iterable[Claim]]
    variations: Sequence[Variation] = ()

    def wanted(self, setup: Setup) -> Wanted:
        for vary in (AS_CHOSEN, *self._fitting(setup)):
            yield from self.cells(setup, vary)

    def judge(self, results: Results) -> Judgement:
        setup = results.setup
        fitting = self._fitting(setup)
        return Judgement(
            hypothesis=self.words,
            claims=list(self.claims(results, AS_CHOSEN)),
            varied={vary.label: list(self.claims(results, vary)) for vary in fitting},
            left_out=[vary.label for vary in self.variations if setup.sensitivity and vary not in fitting],
            assumptions=self._assumptions(setup),
        )

    def _fitting(self, setup: Setup) -> list[Variation]:
        return [
            vary
            for vary in self.variations
            if setup.sensitivity and all(setup.allows(cell) for cell, _ in self.cells(setup, vary))
        ]

    def _assumptions(self, setup: Setup) -> dict[str, list[Any]]:
        assumed: dict[str, list[Any]] = {}
        for cell, _ in self.cells(setup, AS_CHOSEN):
            stated = stated_assumptions(setup.scenario(cell).config)
            for setting, value in stated.get("assumptions", {}).items():
                if value not in assumed.setdefault(setting, []):
                    assumed[setting].append(value)
        return assumed
