"""The leaderboard: the results files in `rows/`, and the page and the README table that are made of them."""

import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from evaleco_env.errors import ConfigError
from evaleco_env.evaluation.benchmark.results import (
    TRACK_HEADER,
    Results,
    is_finished,
    read_results,
    require_repeatable,
    shown,
    track_row,
)
from evaleco_env.evaluation.comparison.results import PLAYED
from evaleco_env.evaluation.text_table import TextTable
from evaleco_env.games.suite import SUITE
from evaleco_env.plugins import INSTALLED_IN
from evaleco_env.runs.llm import accounts
from evaleco_env.runs.llm.calling import RECORD
from evaleco_env.storage.tables import Markdown, escaped, markdown_table
from evaleco_env.text_files import write_text

ROWS, REPOSITORY = Path(__file__).with_name("rows"), INSTALLED_IN
PAGE, PICTURE = "docs/leaderboard.md", "images/profiles.png"
SEEDS_KEPT = 20  # a row keeps the values of so many episodes, for the play page
_IN_README = re.compile(r"(?<=<!-- leaderboard -->\n).*(?=<!-- /leaderboard -->)", re.DOTALL)
_FIGURE = re.compile(r"[-\d.,% \[\]]+")
_UNRANKED = " †"


def entries() -> list[Results]:
    return [read_results(path) for path in sorted(ROWS.glob("*.json"))]


def as_row(results: Results) -> Results:
    """Without most episodes' values, which would make the package large."""
    row = Results(results)
    if values := row.pop("values", None):
        row["first_values"] = {name: [run[:SEEDS_KEPT] for run in runs] for name, runs in values.items()}
    return row


def record_of(path: Path) -> Path:
    """The recorded replies that go with a results file or folder. A row has its own, under its name."""
    own = path.with_name(f"{path.stem}.{RECORD}") if path.is_file() else path / RECORD
    return own if own.is_file() or path.is_dir() else path.with_name(RECORD)


def add(results: Results, record: Path | None = None, overwrite: bool = False) -> Path:
    """A language model's `record` is stored too, since its row cannot be checked without."""
    _require_repository()
    if results["seeds"] != "test" or not is_finished(results) or not _scored([results], *SUITE.tracks):
        raise ConfigError(
            f"{results['name']} cannot be listed: that takes a finished benchmark on the test seeds."
        )
    require_repeatable(results)
    try:
        page([results])  # a row that cannot be shown would break every later page
    except (LookupError, TypeError, ValueError) as error:
        raise ConfigError(f"{results['name']} cannot be listed: its file is damaged ({error!r}).") from None
    path = ROWS / f"{re.sub('[^a-z0-9]+', '_', results['name'].lower()).strip('_')[:60] or 'row'}.json"
    if path.exists() and not overwrite:
        raise ConfigError(
            f"{path} holds {read_results(path)['name']} already. Pass --overwrite, or use another name."
        )
    ROWS.mkdir(exist_ok=True)
    if results.usage().asked:
        if record is None or not record.is_file():
            raise ConfigError(
                f"{results['name']} is listed with its replies, and there is no {record or RECORD}."
            )
        with suppress(shutil.SameFileError):
            shutil.copyfile(record, path.with_suffix(f".{RECORD}"))
    write_text(path, as_row(results).text())
    return path


def overview(rows: Sequence[Results]) -> TextTable:
    def cells(row: Results) -> list[str]:
        return [
            shown(each) if each["status"] == PLAYED else "–" for each in map(row["tracks"].get, SUITE.tracks)
        ]

    return TextTable(
        f"Suite {SUITE.version}: 0 is random and 1 is blind, with 95% intervals",
        ["Policy", *(track.capitalize() for track in SUITE.tracks)],
        [[_name(row), *cells(row)] for row in _scored(rows, *SUITE.tracks)],
    )


def remarks(rows: Sequence[Results]) -> list[str]:
    return [f"† {row['name']} is not ranked. {' '.join(row['marks'])}" for row in rows if row["marks"]]


def page(rows: Sequence[Results]) -> str:
    parts = [
        "# Leaderboard",
        f"Scores on the test seeds of [suite {SUITE.version}](benchmark.md), with 95% intervals: 0 is "
        "`random` and 1 is `blind`. This page is generated: [add a row](benchmark.md#the-leaderboard).",
        f"![Performance profiles]({PICTURE})",
    ]
    for track in SUITE.tracks:
        table = [
            [_name(row), *track_row(each), len(each["by_training_seed"]) if each["learned"] else "–"]
            for row in _scored(rows, track)
            for each in [row["tracks"][track]]
        ]
        parts += [
            f"## {track.capitalize()}",
            _markdown(["Policy", *TRACK_HEADER[1:], "Training seeds"], table),
        ]
    commands = [[row["name"], row["command"] or "From Python"] for row in _scored(rows, *SUITE.tracks)]
    parts += map(escaped, remarks(rows))
    if models := [[row["name"], *accounts.row(row.usage())] for row in rows if row.usage().asked]:
        parts += ["## Language models", _markdown(["Policy", *accounts.HEADER], models)]
    parts += ["## Commands", _markdown(["Policy", "Command"], commands)]
    return "\n\n".join(parts) + "\n"


def readme(text: str, rows: Sequence[Results]) -> str:
    _, header, table = overview(rows)
    note = f"\n† Not ranked: [see why]({PAGE}).\n" * any(row["marks"] for row in rows)
    return _IN_README.sub(lambda _: f"\n{_markdown(header, table)}\n{note}\n", text)


def write_pages() -> None:
    from evaleco_env.evaluation.benchmark.profile import save_profile  # Matplotlib is slow to load

    _require_repository()
    rows, front = entries(), REPOSITORY / "README.md"
    write_text(REPOSITORY / PAGE, page(rows))
    write_text(front, readme(front.read_text(encoding="utf-8"), rows))
    save_profile(_scored(rows, *SUITE.tracks), REPOSITORY / "docs" / PICTURE)


def _markdown(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return markdown_table(
        header, [[Markdown(c) if _FIGURE.fullmatch(str(c)) else c for c in row] for row in rows]
    )


def _require_repository() -> None:
    if not (REPOSITORY / PAGE).is_file():
        raise ConfigError(
            "The leaderboard is kept in evaleco's repository. Clone it, and run `pip install -e .`."
        )


def _name(row: Results) -> str:
    return f"{row['name']}{_UNRANKED * bool(row['marks'])}"


def _scored(rows: Sequence[Results], *tracks: str) -> list[Results]:
    """Those with a score on any of the tracks: the best on the first comes first, and the unranked last."""

    def order(row: Results) -> tuple[object, ...]:
        scores = [row["tracks"][track]["score"] for track in tracks]
        return bool(row["marks"]), *((score is None, -(score or 0)) for score in scores)

    return sorted(
        (row for row in rows if any(row["tracks"][each]["status"] == PLAYED for each in tracks)), key=order
    )
