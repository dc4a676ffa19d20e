"""Turns Epoch AI's files, and plain tables of model, benchmark, score and date, into results."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple, TypeVar

from evaleco_env.errors import ConfigError, unknown_name
from evaleco_env.experiments.table_cells import DateOrder, DecimalMark
from evaleco_env.experiments.tables import NoHeaderError, Number, Sheet, heading_key, read_sheet
from evaleco_env.experiments.validation.labs import lab_of
from evaleco_env.experiments.validation.results import Account, Leaderboards, Reason, Result
from evaleco_env.experiments.validation.scales import Scale, as_fraction, infer_scale

SUFFIXES = (".csv", ".tsv")
VERSIONS_FILE = "model_versions.csv"
EXTERNAL_PREFIX = "external_benchmark_"

MODEL_VERSION = "Model version"
RELEASE_DATE = "Version release date"
RUN_SCORE = "Best score (across scorers)"
MODEL = ("model", MODEL_VERSION, "model name")
BENCHMARK = ("benchmark", "task", "benchmark name")
DATE = ("date", "release date")
LAB = ("lab", "organization", "organisation", "provider", "developer")
SCORE = ("score", RUN_SCORE, "accuracy", "EM", "Percent correct", "Overall accuracy", "Global average")
NOT_SCORES = ("id", "name", "shots", "cost", "rank", "year", "notes", "source", *MODEL, *DATE)
HEADINGS = (*MODEL, *BENCHMARK, *DATE, *LAB, *SCORE, RELEASE_DATE)

_Hint = TypeVar("_Hint")


@dataclass(frozen=True)
class Hints:
    """What settles an ambiguous file."""

    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    scales: Mapping[str, Scale] = field(default_factory=dict)  # by benchmark
    score_columns: Mapping[str, str] = field(default_factory=dict)  # by file name


class _Release(NamedTuple):
    day: date | Reason
    developer: str


def read_leaderboards(paths: Iterable[Path], hints: Hints | None = None) -> Leaderboards:
    """Every row of the files, and of the tables in the folders, is either used or left out for a reason."""
    reader = _Reader(hints or Hints())
    sheets = list(reader.open(paths))
    scored = [sheet for sheet in sheets if not _lists_versions(sheet)]
    if not scored:
        raise ConfigError(" ".join(["None of these files holds scores.", *reader.remarks]))
    _require_known("file", reader.hints.score_columns, [sheet.path.name for sheet in scored])
    for sheet in filter(_lists_versions, sheets):
        reader.add_releases(sheet)
    accounts = [reader.add_scores(sheet) for sheet in scored]
    _require_known("benchmark", reader.hints.scales, reader.benchmarks.values())

    results: dict[str, list[Result]] = {}
    for _, (result, account, _line) in sorted(reader.best.items()):
        account.used += 1
        results.setdefault(result.benchmark, []).append(result)
    return Leaderboards(results, accounts, reader.remarks, from_epoch=bool(reader.releases))


class _Reader:
    def __init__(self, hints: Hints) -> None:
        self.hints = hints
        self.remarks: list[str] = []
        self.releases: dict[str, _Release] = {}  # by model; every key here is in lower case
        self.benchmarks: dict[str, str] = {}  # the first spelling of each
        self.best: dict[tuple[str, date, str], tuple[Result, Account, int]] = {}  # with its line

    def open(self, paths: Iterable[Path]) -> Iterator[Sheet]:
        seen = set()
        for path in paths:
            in_folder = path.is_dir()
            files = sorted(f for f in path.iterdir() if _is_table(f)) if in_folder else [path]
            if not files:
                raise ConfigError(f"{path} holds no .csv or .tsv file.")
            for file in files:
                if file.resolve() in seen:
                    continue
                seen.add(file.resolve())
                try:
                    yield read_sheet(file, HEADINGS)
                except NoHeaderError as error:
                    if not in_folder:
                        raise
                    self.remarks.append(f"Skipped: {error}")

    def add_releases(self, sheet: Sheet) -> None:
        models = sheet.texts(sheet.require("id"))
        days = self._days(sheet, sheet.require(RELEASE_DATE))
        developers = sheet.texts(sheet.find(["Hugging Face developer id"]))
        for model, day, developer in zip(models, days, developers, strict=True):
            if isinstance(day, date) or model.casefold() not in self.releases:
                self.releases[model.casefold()] = _Release(day, developer)
        dated = sum(isinstance(day, date) for day in days)
        self.remarks.append(f"{sheet.path.name} gives release dates for {dated:,} of {len(days):,} models.")

    def add_scores(self, sheet: Sheet) -> Account:
        outside = sheet.find([MODEL_VERSION]) is not None and sheet.find(BENCHMARK) is None
        own_runs = sheet.find([RUN_SCORE]) is not None
        models = sheet.texts(sheet.require(MODEL_VERSION) if outside else sheet.require(*MODEL))
        benchmarks = self._benchmarks(sheet, outside)
        column = self._score_column(sheet, outside)
        written, numbers = sheet.texts(column), sheet.numbers(column, self.hints.decimal)
        scales = self._scales(sheet, column, benchmarks, numbers)
        releases = self._releases(sheet, models, joined=outside or own_runs)
        labs = sheet.texts(_lab_column(sheet))
        statuses = sheet.texts(sheet.find(["Status"]) if own_runs else None)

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
            if scales[benchmark] is Scale.OTHER or not 0 <= score <= 1:
                return Reason.OFF_SCALE
            if isinstance(release.day, Reason):
                return release.day
            lab = labs[row] or lab_of(model) or release.developer
            return Result(benchmark, model.casefold(), lab.casefold(), release.day, score)

        account = Account(sheet.path, len(sheet.rows), sheet.header[column], set(scales.values()))
        for row, line in enumerate(sheet.lines):
            result = result_of(row)
            if isinstance(result, Reason):
                account.leave_out(line, result)
            else:
                self._keep_best(result, account, line)
        return account

    def _keep_best(self, result: Result, account: Account, line: int) -> None:
        key = (result.benchmark.casefold(), result.day, result.model)
        entry = (result, account, line)
        if rival := self.best.get(key):
            entry, (_, loser, lost_line) = sorted([rival, entry], key=lambda each: -each[0].score)
            loser.leave_out(lost_line, Reason.REPEAT)
        self.best[key] = entry

    def _benchmarks(self, sheet: Sheet, outside: bool) -> list[str]:
        if outside:
            names = [sheet.path.stem.removeprefix(EXTERNAL_PREFIX)] * len(sheet.rows)
        else:
            names = [name.rstrip(".") for name in sheet.texts(sheet.require(*BENCHMARK))]
        return [name and self.benchmarks.setdefault(name.casefold(), name) for name in names]

    def _score_column(self, sheet: Sheet, outside: bool) -> int:
        if chosen := _look_up(self.hints.score_columns, sheet.path.name):
            return sheet.require(chosen)
        if not outside or sheet.find(SCORE) is not None:
            return sheet.require(*SCORE)
        barred = {"", *map(heading_key, NOT_SCORES)}
        numeric = [
            column
            for column, heading in enumerate(sheet.header)
            if heading_key(heading) not in barred and sheet.share_of_numbers(column) > 0.5
        ]
        advice = f'--score-column "{sheet.path.name}=COLUMN"'
        if not numeric:
            raise ConfigError(f"{sheet.path} has no column of numbers. Name its scores with {advice}.")
        if len(numeric) > 1:
            first, *others = (repr(sheet.header[column]) for column in numeric)
            self.remarks.append(
                f"{sheet.path.name}: the score is taken to be {first}, the first column of numbers. "
                f"For {' or '.join(others)}, pass {advice}."
            )
        return numeric[0]

    def _scales(
        self, sheet: Sheet, column: int, benchmarks: list[str], numbers: list[Number | None]
    ) -> dict[str, Scale]:
        scores: dict[str, dict[int, Number]] = {}
        for row, (benchmark, number) in enumerate(zip(benchmarks, numbers, strict=True)):
            if benchmark and number is not None:
                scores.setdefault(benchmark, {})[row] = number
        stated = {name: _look_up(self.hints.scales, name) for name in scores}
        any_percent = any(
            number.percent or 1 < number.value <= 100
            for name, own in scores.items()
            if not stated[name]
            for number in own.values()
        )
        return {
            name: stated[name] or infer_scale(sheet, column, name, own, any_percent)
            for name, own in scores.items()
        }

    def _releases(self, sheet: Sheet, models: list[str], joined: bool) -> list[_Release]:
        """A plain table dates its own rows. Epoch AI's take release dates from the model versions."""
        if joined and not self.releases and (beside := sheet.path.with_name(VERSIONS_FILE)).is_file():
            self.add_releases(read_sheet(beside, HEADINGS))
        if joined and self.releases:
            return [self.releases.get(model.casefold(), _Release(Reason.UNLISTED, "")) for model in models]
        if joined and sheet.find(DATE) is None:
            raise ConfigError(f"{sheet.path} has no release dates. Pass Epoch AI's {VERSIONS_FILE} with it.")
        return [_Release(day, "") for day in self._days(sheet, sheet.require(*DATE))]

    def _days(self, sheet: Sheet, column: int) -> list[date | Reason]:
        cells = zip(sheet.dates(column, self.hints.date_order), sheet.texts(column), strict=True)
        return [day or (Reason.BAD_DATE if text else Reason.NO_DATE) for day, text in cells]


def _is_table(path: Path) -> bool:
    return path.suffix.casefold() in SUFFIXES and not path.name.startswith((".", "~$")) and path.is_file()


def _lists_versions(sheet: Sheet) -> bool:
    return sheet.find([RELEASE_DATE]) is not None and sheet.find([MODEL_VERSION, *BENCHMARK]) is None


def _lab_column(sheet: Sheet) -> int | None:
    """It is optional, so a misspelling would otherwise pass unseen."""
    column = sheet.find(LAB)
    for heading in sheet.header if column is None else ():
        key = heading_key(heading)
        if sorted(key) == sorted("lab") or get_close_matches(key, LAB, 1, 0.85):
            raise ConfigError(f"{sheet.path} has a column {heading!r}. Did you mean 'lab'? Rename it.")
    return column


def _look_up(hints: Mapping[str, _Hint], name: str) -> _Hint | None:
    return next((hint for key, hint in hints.items() if key.casefold() == name.casefold()), None)


def _require_known(kind: str, names: Iterable[str], valid: Iterable[str]) -> None:
    known = {name.casefold(): name for name in valid}
    for name in names:
        if name.casefold() not in known:
            raise ConfigError(unknown_name(kind, name, known.values()))
