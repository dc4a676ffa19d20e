"""Turns Epoch AI's files, and plain tables of model, benchmark, score and date, into results.

Epoch AI's own runs have `task`, `model` and `Best score (across scorers)`; an outside leaderboard has `Model
version`, and its file's name is the benchmark's. Their dates come from `release date`, or else from
model_versions.csv. A model listed twice for one benchmark and date keeps its best score.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from evaleco_env.errors import ConfigError, unknown_name
from evaleco_env.storage.spreadsheet_cells import DateOrder, DecimalMark
from evaleco_env.storage.spreadsheets import MOST_BYTES, NoHeaderError, Number, Sheet, heading_key, read_sheet
from evaleco_env.studies.validation import columns, epoch
from evaleco_env.studies.validation.labs import lab_named, lab_of
from evaleco_env.studies.validation.results import Account, Leaderboards, Reason, Result
from evaleco_env.studies.validation.scales import OTHER, PERCENT, as_fraction, infer_scale, scale_name

SUFFIXES = (".csv", ".tsv")
MOST_BENCHMARKS = 1_000  # in one table
PARTS = ("task", "subtask", "subset", "split", "metric")  # rows that differ in one are not repeats

_Hint = TypeVar("_Hint")


@dataclass(frozen=True)
class Hints:
    """What settles an ambiguous file. Names are in any letter case."""

    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    scales: Mapping[str, float] = field(default_factory=dict)  # full marks, by benchmark
    score_columns: Mapping[str, str] = field(default_factory=dict)  # by file name
    lab_columns: Mapping[str, str] = field(default_factory=dict)  # by file name


class _Row(NamedTuple):
    result: Result
    account: Account
    line: int


def read_leaderboards(paths: Iterable[Path], hints: Hints | None = None) -> Leaderboards:
    """Every row is either used or left out for a reason. The order of files and of rows plays no part."""
    hints = hints or Hints()
    sheets, skipped = _open(paths, hints)
    scored = [sheet for sheet in sheets if not epoch.lists_versions(sheet)]
    remarks = [f"Not read as tables of scores: {', '.join(skipped)}."] if skipped else []
    if not scored:
        raise ConfigError(
            " ".join(["None of these is a table of model, benchmark, score and date.", *remarks])
        )
    for by_file in (hints.score_columns, hints.lab_columns):
        _require_known("file", by_file, [sheet.path.name for sheet in scored])
    benchmarks = list(map(_benchmarks, scored))
    spelling = {name.casefold(): name for name in sorted(set().union(*benchmarks), reverse=True)}
    _require_known("benchmark", hints.scales, spelling.values())

    passed = list(filter(epoch.lists_versions, sheets))
    beside = {sheet.path.with_name(epoch.VERSIONS_FILE) for sheet in scored if _is_epochs(sheet)}
    found = [read_sheet(path, columns.HEADINGS) for path in sorted(beside) if path.is_file()]
    releases = epoch.releases_of(found, hints.date_order) | epoch.releases_of(passed, hints.date_order)

    accounts, rows = [], []
    for sheet, names in zip(scored, benchmarks, strict=True):
        account, own = _read_scores(sheet, [spelling[name.casefold()] for name in names], releases, hints)
        accounts.append(account)
        rows += own
    return Leaderboards(_best_of(rows), accounts, remarks, from_epoch=bool(releases))


def _open(paths: Iterable[Path], hints: Hints) -> tuple[list[Sheet], list[str]]:
    """The tables, and the names of the other files that a folder or a shell's pattern brought along."""
    named = set(paths)
    listed = {file for path in named if path.is_dir() for file in path.iterdir() if file.name[0] not in ".~"}
    skipped = {file.name for file in listed - named if not _is_table(file)}
    files = {*filter(_is_table, listed), *(path for path in named if not path.is_dir())}
    if sum(file.stat().st_size for file in files if file.is_file()) > MOST_BYTES:
        raise ConfigError(f"The tables are larger than the limit of {MOST_BYTES / 1e6:.0f} MB in all.")

    def wanted(sheet: Sheet) -> bool:
        name = sheet.path.name
        meant = name.startswith(epoch.EXTERNAL_PREFIX) or _look_up(hints.score_columns, name) is not None
        return meant or epoch.lists_versions(sheet) or columns.holds_scores(sheet)

    sheets = {}
    for file in sorted(files, key=lambda file: (file.name, file.resolve())):
        try:
            sheets[file.resolve()] = read_sheet(file, columns.HEADINGS, wanted)
        except NoHeaderError:
            if file in named and _is_table(file) and not file.with_name(epoch.VERSIONS_FILE).is_file():
                raise
            skipped.add(file.name)
    return list(sheets.values()), sorted(skipped)


def _is_table(path: Path) -> bool:
    return path.suffix.casefold() in SUFFIXES and path.is_file()


def _is_outside(sheet: Sheet) -> bool:
    """One outside leaderboard, as Epoch AI publishes it."""
    return sheet.find([epoch.MODEL_VERSION]) is not None and sheet.find(columns.BENCHMARK) is None


def _is_epochs(sheet: Sheet) -> bool:
    return _is_outside(sheet) or sheet.find([epoch.RUN_SCORE]) is not None


def _file_benchmark(sheet: Sheet) -> str:
    return sheet.path.stem.removeprefix(epoch.EXTERNAL_PREFIX)


def _benchmarks(sheet: Sheet) -> list[str]:
    if _is_outside(sheet):
        return [_file_benchmark(sheet)] * len(sheet.rows)
    names = [name.rstrip(".") for name in sheet.texts(sheet.require(*columns.BENCHMARK))]
    if len(set(names)) > MOST_BENCHMARKS:
        raise ConfigError(f"{sheet.path} names more than the limit of {MOST_BENCHMARKS:,} benchmarks.")
    return names


def _read_scores(
    sheet: Sheet, benchmarks: list[str], listed: Mapping[str, epoch.Release], hints: Hints
) -> tuple[Account, list[_Row]]:
    outside, epochs = _is_outside(sheet), _is_epochs(sheet)
    model_column = sheet.require(epoch.MODEL_VERSION) if outside else sheet.require(*columns.MODEL)
    models = [model.casefold() for model in sheet.texts(model_column)]
    if chosen := _look_up(hints.score_columns, sheet.path.name):
        column = sheet.require(chosen)
    elif outside:
        column = columns.score_column(sheet, epoch.SCORE_COLUMNS.get(_file_benchmark(sheet).casefold()))
    else:
        column = columns.score_column(sheet, epoch.RUN_SCORE if epochs else "score")
    if chosen := _look_up(hints.lab_columns, sheet.path.name):
        lab_column = None if chosen.casefold() == columns.NO_COLUMN else sheet.require(chosen)
    else:  # in Epoch AI's tables, an organisation is who submitted the result
        lab_column = sheet.find(columns.LAB) if epochs else columns.lab_column(sheet, models)
    written = sheet.texts(column)
    as_published = epochs and "," not in "".join(written)  # whatever --decimal says of other files
    numbers = sheet.numbers(column, None if as_published else hints.decimal)
    scales = _scales(sheet, column, benchmarks, numbers, hints)
    releases = _releases(sheet, models, listed, hints.date_order)
    labs = list(map(cache(lab_named), sheet.texts(lab_column)))
    statuses = sheet.texts(sheet.find(["Status"]) if epochs and not outside else None)
    _require_whole(sheet, list(zip(benchmarks, models, releases, strict=True)))

    def result_of(row: int) -> Result | Reason:
        model, benchmark, number, release = models[row], benchmarks[row], numbers[row], releases[row]
        if statuses[row].casefold() not in ("", "success"):
            return Reason.FAILED_RUN
        if not model:
            return Reason.NO_MODEL
        if not benchmark:
            return Reason.NO_BENCHMARK
        if number is None:
            return Reason.BAD_SCORE if written[row] else Reason.NO_SCORE
        score = as_fraction(number, scales[benchmark])
        if scales[benchmark] == OTHER or not 0 <= score <= 1:
            return Reason.OFF_SCALE
        if isinstance(release.day, Reason):
            return release.day
        return Result(benchmark, model, labs[row] or lab_of(model, release.uploader), release.day, score)

    lab_source = "model names" if lab_column is None else sheet.header[lab_column]
    account = Account(
        sheet.path, len(sheet.rows), sheet.header[column], lab_source, set(map(scale_name, scales.values()))
    )
    rows = []
    for row, line in enumerate(sheet.lines):
        result = result_of(row)
        if isinstance(result, Reason):
            account.leave_out(line, result)
        else:
            rows.append(_Row(result, account, line))
    return account, rows


def _scales(
    sheet: Sheet, column: int, benchmarks: list[str], numbers: list[Number | None], hints: Hints
) -> dict[str, float]:
    scores: dict[str, dict[int, Number]] = {}
    for row, (benchmark, number) in enumerate(zip(benchmarks, numbers, strict=True)):
        if benchmark and number is not None:
            scores.setdefault(benchmark, {})[row] = number
    known = epoch.SCALES if _is_outside(sheet) else {}
    stated = {name: _look_up(hints.scales, name) or _look_up(known, name) for name in scores}
    for name, own in scores.items():
        if stated[name] not in (None, PERCENT, OTHER) and all(number.percent for number in own.values()):
            raise ConfigError(f"{sheet.where(min(own), column)} is a percentage, against --scale for {name}.")
    unstated = [number for name, own in scores.items() if not stated[name] for number in own.values()]
    any_percent = any(number.percent or 1 < number.value <= PERCENT for number in unstated)
    return {
        name: stated[name] or infer_scale(sheet, column, name, own, any_percent)
        for name, own in scores.items()
    }


def _releases(
    sheet: Sheet, models: list[str], listed: Mapping[str, epoch.Release], order: DateOrder | None
) -> list[epoch.Release]:
    """A release date comes before a mere date, which in Epoch AI's tables is only that of submission."""
    column = sheet.find(["release date"])
    if column is None and not _is_epochs(sheet):
        column = sheet.require("date")
    if column is not None:
        return list(map(epoch.Release, epoch.days_of(sheet, column, order)))
    if not listed:
        raise ConfigError(
            f"{sheet.path} has no release dates. Pass Epoch AI's {epoch.VERSIONS_FILE} with it."
        )
    return [listed.get(model, epoch.Release(Reason.UNLISTED)) for model in models]


def _require_whole(sheet: Sheet, keys: list[tuple[str, str, epoch.Release]]) -> None:
    """A model's best part, split or metric must not stand for its score."""
    for column in (column for column, heading in enumerate(sheet.header) if heading_key(heading) in PARTS):
        first: dict[object, str] = {}
        for row, (key, part) in enumerate(zip(keys, sheet.texts(column), strict=True)):
            if all(key) and first.setdefault(key, part).casefold() != part.casefold():
                raise ConfigError(
                    f"{sheet.where(row, column)} is a second {sheet.header[column]} for one model on "
                    f"{key[0]}. Keep one, or give each its own benchmark name."
                )


def _best_of(rows: list[_Row]) -> dict[str, list[Result]]:
    """Each model's best score on a benchmark and date. Among equals, one that names its lab."""
    best: dict[tuple[str, date, str], Result] = {}
    for result, account, line in sorted(
        rows, key=lambda row: (row.result.score, row.result.lab), reverse=True
    ):
        if best.setdefault((result.benchmark.casefold(), result.day, result.model), result) is result:
            account.used += 1
        else:
            account.leave_out(line, Reason.REPEAT)
    results: dict[str, list[Result]] = {}
    for _, result in sorted(best.items()):
        results.setdefault(result.benchmark, []).append(result)
    return results


def _look_up(hints: Mapping[str, _Hint], name: str) -> _Hint | None:
    return next((hint for key, hint in hints.items() if key.casefold() == name.casefold()), None)


def _require_known(kind: str, names: Iterable[str], valid: Iterable[str]) -> None:
    known, seen = {name.casefold(): name for name in valid}, set()
    for name in names:
        if name.casefold() not in known:
            raise ConfigError(unknown_name(kind, name, known.values()))
        if name.casefold() in seen:
            raise ConfigError(f"One option names the {kind} {name!r} twice.")
        seen.add(name.casefold())
