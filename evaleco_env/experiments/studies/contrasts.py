"""One contrast under heuristic and under searched providers, and claims that name no direction."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evaleco_env.experiments.statistics import Estimate, estimate_known
from evaleco_env.experiments.studies.adapting import Search
from evaleco_env.experiments.studies.cells import Cell, Setup
from evaleco_env.experiments.studies.verdicts import (
    HEURISTIC,
    SEARCHED,
    Variation,
    Verdict,
    Within,
    difference,
)


class Cast(NamedTuple):
    """Who plays the providers. Searched ones get intervals between searches, which cover their luck too."""

    search: Search | None = None

    @property
    def name(self) -> str:
        return SEARCHED if self.search else HEURISTIC

    def cell(self, condition: str) -> Cell:
        return Cell(condition, players=self.search)

    def level(self, values: np.ndarray, setup: Setup) -> Estimate:
        return estimate_known(self._independent(values, setup))

    def change(self, treated: np.ndarray, control: np.ndarray, setup: Setup) -> Estimate:
        return difference(self._independent(treated, setup), self._independent(control, setup))

    def _independent(self, values: np.ndarray, setup: Setup) -> np.ndarray:
        return self.search.by_search(values, setup) if self.search else values


def touched(casts: Iterable[Cast], vary: Variation, heuristic_only: str) -> list[Cast]:
    """The casts to play again. Searched providers never feel the setting `heuristic_only`."""
    return [cast for cast in casts if not (cast.search and heuristic_only in dict(vary.settings))]


@dataclass(frozen=True)
class Beyond(Within):
    """Holds if the whole interval is outside the margin, on either side; contradicted if all is inside."""

    def verdict(self, found: Estimate) -> Verdict:
        inside = super().verdict(found)
        return "held" if inside == "contradicted" else "contradicted" if inside == "held" else inside

    def __str__(self) -> str:
        return f"outside {super().__str__()}" if self.margin else f"not {self.of:g}"
