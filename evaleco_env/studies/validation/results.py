"""Real results, and the account of the rows that they came from."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Result(NamedTuple):
    benchmark: str
    model: str
    lab: str  # "" if unknown
    day: date
    score: float  # from 0 to 1


class Reason(StrEnum):
    """Why a row is left out. It counts under the first that applies."""

    FAILED_RUN = "the run did not succeed"
    NO_MODEL = "no model"
    NO_BENCHMARK = "no benchmark"
    NO_SCORE = "no score"
    BAD_SCORE = "the score is not a number"
    OFF_SCALE = "the score is no share from 0 to 100%"
    UNLISTED = "the model is not among the model versions"
    NO_DATE = "no date"
    BAD_DATE = "the date is not readable"
    REPEAT = "repeats a model; its best score is kept"


@dataclass
class Account:
    """What became of one file's rows."""

    path: Path
    rows: int
    score_column: str
    lab_source: str
    scales: set[str] = field(default_factory=set)
    used: int = 0
    left_out: dict[Reason, list[int]] = field(default_factory=dict)  # the lines, by reason

    def leave_out(self, line: int, reason: Reason) -> None:
        self.left_out.setdefault(reason, []).append(line)


@dataclass(frozen=True)
class Leaderboards:
    results: dict[str, list[Result]]  # by benchmark, in order of date
    accounts: list[Account]
    remarks: list[str]
    from_epoch: bool
