"""Real results as monthly histories and pairs of splits."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np

from evaleco_env.errors import ConfigError, unknown_name
from evaleco_env.studies.validation.measures import FEWEST_MONTHS, History, Splits
from evaleco_env.studies.validation.results import Result

OPENING_MODELS = 3  # a frontier starts with the third model, so that one weak early entry is not "progress"
FEWEST_MODELS = 8


@dataclass(frozen=True)
class Real:
    histories: list[History]
    starts: dict[str, date]  # by benchmark
    splits: list[Splits]
    set_aside: dict[str, str]  # why a benchmark or a pair is not compared


def real_side(results: Mapping[str, list[Result]], pairs: Iterable[tuple[str, str]], months: int) -> Real:
    """Histories are cut to `months`, the length of a simulated run."""
    real = Real([], {}, [], {})
    names = {name.casefold(): name for name in results}
    siblings = {
        name: names[private]
        for key, name in names.items()
        if (private := re.sub(r"(?<![a-z])public(?![a-z])", "private", key)) != key and private in names
    }
    for name, rows in results.items():
        if name in siblings:
            real.set_aside[name] = "its private split stands for it, except in the correlation"
        elif len({row.model for row in rows}) < FEWEST_MODELS:
            real.set_aside[name] = f"fewer than {FEWEST_MODELS} models"
        elif len((history := _history(name, rows, months)).frontier) < FEWEST_MONTHS:
            real.set_aside[name] = f"fewer than {FEWEST_MONTHS} months from its third model to its last"
        else:
            real.histories.append(history)
            real.starts[name] = _opening(rows).day

    named = [(_benchmark(public, names), _benchmark(private, names)) for public, private in pairs]
    distinct = {frozenset(pair): pair for pair in [*sorted(named), *siblings.items()]}
    for public, private in sorted(distinct.values()):
        if public == private:
            raise ConfigError(f"--pair needs two benchmarks, and names {public!r} twice.")
        splits = _splits(f"{public} / {private}", results[public], results[private])
        if len(splits.month) < FEWEST_MODELS:
            real.set_aside[splits.name] = f"fewer than {FEWEST_MODELS} models have both scores"
        elif np.isnan(splits.correlation()):
            real.set_aside[splits.name] = f"all {len(splits.month)} models have the same score on one split"
        else:
            real.splits.append(splits)
    return real


def _benchmark(name: str, names: Mapping[str, str]) -> str:
    if name.casefold() not in names:
        raise ConfigError(unknown_name("benchmark", name, names.values()))
    return names[name.casefold()]


def _opening(rows: list[Result]) -> Result:
    """A model that was scored on several dates is still one model."""
    third = list(dict.fromkeys(row.model for row in rows))[OPENING_MODELS - 1]
    return next(row for row in rows if row.model == third)


def _month(row: Result) -> int:
    return 12 * row.day.year + row.day.month


def _best_so_far(rows: list[Result], start: int, end: int) -> np.ndarray:
    """From month `start`, or the first score if that is later, to just before `end`."""
    start = max(start, _month(rows[0]))
    best = np.zeros(max(end - start, 0))
    for row in rows:
        later = best[max(_month(row) - start, 0) :]
        np.maximum(later, row.score, out=later)
    return best


def _history(name: str, rows: list[Result], months: int) -> History:
    start = _month(_opening(rows))
    end = min(_month(rows[-1]) + 1, start + months)
    by_lab: dict[str, list[Result]] = {}
    for row in rows:
        if row.lab:
            by_lab.setdefault(row.lab, []).append(row)
    labs = [_best_so_far(own, start, end) for own in by_lab.values()]
    return History(name, _best_so_far(rows, start, end), labs)


def _splits(name: str, public_rows: list[Result], private_rows: list[Result]) -> Splits:
    public, private = (
        {row.model: row for row in sorted(rows, key=lambda row: row.score)}  # each model's best
        for rows in (public_rows, private_rows)
    )
    models = sorted(public.keys() & private.keys())
    return Splits(
        name,
        np.array([public[model].score for model in models]),
        np.array([private[model].score for model in models]),
        np.array([_month(private[model]) for model in models]),
    )
