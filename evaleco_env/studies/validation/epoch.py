"""What is particular to Epoch AI's folder: its score columns, and its table of model versions."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from evaleco_env.errors import ConfigError
from evaleco_env.storage.spreadsheet_cells import DateOrder
from evaleco_env.storage.spreadsheets import Sheet
from evaleco_env.studies.validation.results import Reason
from evaleco_env.studies.validation.scales import OTHER

VERSIONS_FILE = "model_versions.csv"
EXTERNAL_PREFIX = "external_benchmark_"
MODEL_VERSION = "Model version"
VERSION_DATE = "Version release date"
RUN_SCORE = "Best score (across scorers)"

SCORE_COLUMNS = {  # each leaderboard's headline figure, where its headings alone leave a doubt
    "aider_polyglot": "Percent correct",
    "arc_ai2": "Challenge score",
    "balrog": "Average progress",
    "cadeval": "Overall pass (%)",
    "cybench": "Unguided % Solved",
    "factorio_learning_environment": "Lab Success %",
    "fictionlivebench": "120k token score",
    "geobench": "ACW Country %",
    "gso_bench": "Score OPT@1",
    "lech_mazur_writing": "Mean score",
    "livebench": "Global average",
    "mcbench": "Win rate",
    "metr": "average_score",
    "osuniverse": "Weighted Score",
    "the_agent_company": "% Resolved",
    "videomme": "Overall (no subtitles)",
}
SCALES = {"lech_mazur_writing": OTHER}  # a rating out of 10, and no share of tasks solved


class Release(NamedTuple):
    day: date | Reason
    uploader: str = ""  # on Hugging Face


def lists_versions(sheet: Sheet) -> bool:
    return sheet.find([VERSION_DATE]) is not None and sheet.find([MODEL_VERSION, "benchmark", "task"]) is None


def days_of(sheet: Sheet, column: int, order: DateOrder | None) -> list[date | Reason]:
    cells = zip(sheet.dates(column, order), sheet.texts(column), strict=True)
    return [day or (Reason.BAD_DATE if text else Reason.NO_DATE) for day, text in cells]


def releases_of(sheets: Iterable[Sheet], order: DateOrder | None) -> dict[str, Release]:
    """By model, in lower case. A model may be listed twice, but not with two dates."""
    days: dict[str, date | Reason] = {}
    uploaders: dict[str, str] = {}
    for sheet in sheets:
        column = sheet.require("id")
        listed = days_of(sheet, sheet.require(VERSION_DATE), order)
        names = sheet.texts(sheet.find(["Hugging Face developer id"]))
        for row, model in enumerate(map(str.casefold, sheet.texts(column))):
            both = {listed[row], days.get(model, listed[row])}
            dates = {day for day in both if isinstance(day, date)}
            if len(dates) > 1 and model:
                where = sheet.where(row, column)
                raise ConfigError(
                    f"{where} is listed as released on {min(dates)} and {max(dates)}. Keep one."
                )
            days[model] = min(dates or both)
            uploaders[model] = max(names[row], uploaders.get(model, ""))
    return {model: Release(day, uploaders[model]) for model, day in days.items()}
