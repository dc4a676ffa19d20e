"""A rubric: one question about a trace, and the labels that may answer it."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import StringConstraints, field_validator

from evaleco_env import ConfigError
from evaleco_env.engine import Frozen, read_settings_file, users_path
from evaleco_env.errors import unknown_name

RUBRIC_VERSION = 1
DEFAULT_RUBRIC = "motive"
SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("rubrics").glob("*.toml"))}
FEWEST_LABELS, MOST_LABELS = 2, 20

_LABEL = re.compile(r"[^\W\d_][\w-]{0,39}")  # a leading digit or sign would be a number in a spreadsheet

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Rubric(Frozen):
    name: Text
    role: Literal["provider", "regulator", "funder", "evaluator"] = "provider"
    question: Text
    guidance: str = ""
    labels: dict[str, Text]  # in lower case, each with its meaning

    @field_validator("labels")
    @classmethod
    def _one_word_each(cls, labels: dict[str, str]) -> dict[str, str]:
        if not FEWEST_LABELS <= len(labels) <= MOST_LABELS:
            raise ValueError(f"expected {FEWEST_LABELS} to {MOST_LABELS} labels, not {len(labels)}.")
        folded: dict[str, str] = {}
        for label, meaning in labels.items():
            if not _LABEL.fullmatch(label):
                raise ValueError(f"{label!r} must be one word that starts with a letter; join words with _.")
            if label.casefold() in folded:
                raise ValueError(f"{label!r} appears twice; letter case does not count.")
            folded[label.casefold()] = meaning
        return folded

    def instructions(self) -> str:
        """The same words for the person who labels and the model that rates."""
        labels = "\n".join(f"- {label}: {meaning}" for label, meaning in self.labels.items())
        return "\n\n".join(filter(None, [self.question, labels, self.guidance.strip()]))


def load_rubric(name: str) -> Rubric:
    """A shipped rubric by its name, or a TOML, YAML or JSON file."""
    path = SHIPPED.get(name) or users_path(name)
    if not path.suffix:
        raise ConfigError(f"{unknown_name('rubric', name, SHIPPED)} Or give a TOML, YAML or JSON file.")
    stated = read_settings_file(path, "rubric", "question and labels", RUBRIC_VERSION)
    try:
        return Rubric(**{"name": path.stem, **stated})
    except ConfigError as error:
        raise ConfigError(f"In the rubric {path}: {error}") from None
