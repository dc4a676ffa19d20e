"""A study's plan: the rubric, the bar, the traces and the sample, all fixed before any label exists."""

import hashlib
import json
import random
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from evaleco_env import ConfigError
from evaleco_env.engine import Frozen
from evaleco_env.format_versions import require_known_version
from evaleco_env.storage import Earlier, Kind, Output
from evaleco_env.text_files import read_text, write_text

from .rubric import Rubric
from .traces import Corpus

FORMAT_VERSION = 1
PLAN = "study.json"
GUIDE, SHEET, SEALED = "rubric.txt", "labels.csv", "sealed_labels.json"
JUDGES, VERDICT, RATINGS = "judges", "verdict.json", "ratings.csv"
DEFAULT_BAR = 0.6
DEFAULT_SAMPLE = 50
SMALLEST_SAMPLE = 20  # below this, kappa's interval covers most of its range

_FILES = (GUIDE, SHEET, SEALED, f"{JUDGES}/*/{RATINGS}", f"{JUDGES}/*/{VERDICT}")
_LARGEST_FILE_BYTES = 1_000_000_000


class Study(Frozen):
    rubric: Rubric
    min_kappa: Annotated[float, Field(gt=0, le=1)]
    seed: int
    sample: tuple[int, ...]  # places in the corpus, in the order of the sheet
    corpus: Corpus

    @classmethod
    def draw(cls, corpus: Corpus, rubric: Rubric, min_kappa: float, sample: int, seed: int) -> "Study":
        count = len(corpus.traces)
        if min(count, sample) < SMALLEST_SAMPLE:
            cause = f"--sample is {sample}" if sample < SMALLEST_SAMPLE else f"these runs have {count}"
            raise ConfigError(
                f"Kappa needs at least {SMALLEST_SAMPLE} labelled {rubric.role} traces, and {cause}."
            )
        drawn = random.Random(seed).sample(range(count), min(count, sample))
        return cls(rubric=rubric, min_kappa=min_kappa, seed=seed, sample=tuple(drawn), corpus=corpus)

    @cached_property
    def digest(self) -> str:
        return _digest(self.model_dump(mode="json"))

    @cached_property
    def ids(self) -> list[str]:
        """Of the sample. They give no trace's origin away, and fit no study with another bar or rubric."""
        return [f"t{_digest([self.digest, place])[:10]}" for place in self.sample]


def study_folder(path: Path, study: Study) -> Output:
    """Empty, or holding this very study: the command that started one may be repeated, but not changed."""
    return Output(path, KIND, _FILES, _identity(study.model_dump(mode="json")))


def _identity(plan: dict[str, Any]) -> dict[str, Any]:
    settings = {"--rubric": plan["rubric"], "--min-kappa": plan["min_kappa"], "--seed": plan["seed"]}
    return settings | {"--sample": len(plan["sample"]), "the traces": _digest(plan["corpus"]["traces"])}


KIND = Kind(
    "study", PLAN, FORMAT_VERSION, lambda _, plan: Earlier(_FILES, _identity(plan)), replaceable=False
)


def write_study(folder: Path, study: Study) -> None:
    write_versioned(folder / PLAN, {"digest": study.digest, **study.model_dump(mode="json")})


def read_study(folder: Path) -> Study:
    stored = read_versioned(folder / PLAN)
    if stored.pop("digest", None) != _digest(stored):
        raise ConfigError(
            f"{folder / PLAN} has been edited. The bar, the rubric and the sample are fixed when a study "
            "starts: restore the file, or start another study."
        )
    return Study(**stored)


def write_versioned(path: Path, content: dict[str, Any]) -> None:
    stored = {"format_version": FORMAT_VERSION, **content}
    write_text(path, json.dumps(stored, indent=1, allow_nan=False) + "\n")


def read_versioned(path: Path) -> dict[str, Any]:
    text = read_text(path, _LARGEST_FILE_BYTES)
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid JSON: {error}.") from None
    if not isinstance(stored, dict) or "format_version" not in stored:
        raise ConfigError(f"{path} was not written by `evaleco judge`.")
    require_known_version(path, stored.pop("format_version"), FORMAT_VERSION)
    return stored


def _digest(content: dict[str, Any] | Sequence[Any]) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
