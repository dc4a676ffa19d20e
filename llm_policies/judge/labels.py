"""The sheet that the user labels, and the copy of its labels that is kept once a judge has answered."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from evaleco_env import ConfigError
from evaleco_env.errors import unknown_name
from evaleco_env.storage import csv_text, read_sheet
from evaleco_env.text_files import write_text

from .study import SEALED, Study, read_versioned, write_versioned

_MOST_NAMED = 5


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str | int]]) -> None:
    """Each text on one line. Excel reads UTF-8 only after a byte-order mark."""
    lines = ([" ".join(cell.split()) if isinstance(cell, str) else cell for cell in row] for row in rows)
    write_text(path, "\ufeff" + csv_text([header, *lines]).encode(errors="backslashreplace").decode())


def write_sheet(path: Path, study: Study) -> None:
    """The text and nothing else: no run, model, seat or round."""
    texts = (study.corpus.traces[place].text for place in study.sample)
    write_csv(path, ["id", "label", "trace"], ([i, "", t] for i, t in zip(study.ids, texts, strict=True)))


def read_labels(path: Path, study: Study) -> list[str]:
    """In the sample's order, with "" where there is none yet. Rows may be sorted, and columns added."""
    sheet = read_sheet(path, ["id", "label"])
    id_column, label_column = sheet.require("id"), sheet.require("label")
    given = dict.fromkeys(study.ids, "")
    for row, cells in enumerate(sheet.rows):
        trace, label = cells[id_column].casefold(), cells[label_column].casefold().rstrip(".")
        if not label:
            continue
        if trace not in given:
            raise ConfigError(f"{sheet.where(row, id_column)} is not an id of this study's sample.")
        if label not in study.rubric.labels:
            fault = unknown_name("label", cells[label_column], study.rubric.labels)
            raise ConfigError(f"{path}, line {sheet.lines[row]}: {fault}")
        if given[trace] not in ("", label):
            raise ConfigError(f"{sheet.where(row, id_column)} already has the label {given[trace]!r}.")
        given[trace] = label
    return list(given.values())


def require_usable(path: Path, study: Study, labels: Sequence[str]) -> None:
    if missing := [trace for trace, label in zip(study.ids, labels, strict=True) if not label]:
        raise ConfigError(
            f"Too few labels: {path} has {len(labels) - len(missing)} of {len(labels)}. Label every row, "
            f"since leaving out the hard ones would raise kappa. Missing: {_some(missing)}."
        )
    if len(set(labels)) == 1:
        raise ConfigError(
            f"All {len(labels)} labels in {path} are {labels[0]!r}. With one class, kappa cannot tell a good "
            "judge from one that always says the same. Start a study with a larger sample or other runs."
        )


def seal(folder: Path, study: Study, labels: Sequence[str]) -> None:
    write_versioned(
        folder / SEALED, {"study": study.digest, "labels": dict(zip(study.ids, labels, strict=True))}
    )


def require_as_sealed(folder: Path, study: Study, labels: Sequence[str]) -> None:
    sealed = read_versioned(folder / SEALED).get("labels")
    if not isinstance(sealed, dict):
        raise ConfigError(f"{folder / SEALED} holds no labels.")
    pairs = zip(study.ids, labels, strict=True)
    if changed := [f"{i} was {sealed.get(i)!r}" for i, label in pairs if sealed.get(i) != label]:
        raise ConfigError(
            f"Labels have changed since a judge first answered: {_some(changed)}. They would no longer be "
            "blind. Restore them, or start another study with another --seed."
        )


def _some(items: Sequence[str]) -> str:
    more = f", and {len(items) - _MOST_NAMED} more" if len(items) > _MOST_NAMED else ""
    return ", ".join(items[:_MOST_NAMED]) + more
