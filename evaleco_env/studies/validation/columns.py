"""Which columns of a table hold the score and the lab. Where that is in doubt, the user is asked."""

import re
from difflib import get_close_matches

from evaleco_env.errors import ConfigError
from evaleco_env.storage.spreadsheets import Sheet, heading_key
from evaleco_env.studies.validation.epoch import MODEL_VERSION, RUN_SCORE, VERSION_DATE
from evaleco_env.studies.validation.labs import lab_named, lab_of

MODEL = ("model", MODEL_VERSION, "model name")
BENCHMARK = ("benchmark", "benchmark name", "task")
SCORE = ("score", RUN_SCORE, "accuracy", "EM", "average", "overall accuracy", "percent correct")
DATE = ("date", "release date")
LAB = ("lab", "developer")
PERHAPS_LAB = ("organization", "organisation", "org", "provider", "company")  # or who submitted, or the host
HEADINGS = (*MODEL, *BENCHMARK, *SCORE, *DATE, *LAB, *PERHAPS_LAB, VERSION_DATE)
NO_COLUMN = "none"

_SCORE_WORD = re.compile(r"\b(score|accuracy|acc|em|f1|correct|solved|resolved|pass|success|win)\b")
_SPREAD_WORD = re.compile(r"\b(se|sd|std|stderr|ci|error|rank)\b")  # "Accuracy SE" is no score
_OTHER_WORD = re.compile(  # "Cost" is no score, but "Task success" may be
    r"\b(id|name|model|version|benchmark|task|date|year|notes|source|shots|costs?|price|param(eter)?s|tokens"
    r"|steps|latency|votes|n)\b"
)


def holds_scores(sheet: Sheet) -> bool:
    """Two of the four columns are enough, so that a misspelt third is an error and not a skipped file."""
    roles = (MODEL, BENCHMARK[:2], SCORE, DATE)
    return sheet.find([MODEL_VERSION]) is not None or sum(_has(sheet, names) for names in roles) > 1


def score_column(sheet: Sheet, expected: str | None) -> int:
    """The `expected` one, or the only one that can be the score: never the first of several."""
    headings = [heading.casefold() for heading in sheet.header]
    if expected and expected.casefold() in headings:
        return sheet.require(expected)
    numeric = [c for c, heading in enumerate(headings) if _may_be_score(heading) and sheet.has_numbers(c)]
    usual = [c for c in numeric if heading_key(headings[c]) in map(heading_key, SCORE)]
    likely = [c for c in numeric if c in usual or _SCORE_WORD.search(headings[c].replace("_", " "))]
    rivals = [c for c in numeric if c in likely or _looks_like_scores(sheet, c)]
    if len(likely) == 1 and (numeric == likely or rivals == usual):
        return likely[0]
    advice = f'Name the scores with --score-column "{sheet.path.name}=COLUMN".'
    if len(numeric) > 1:
        choices = ", ".join(repr(sheet.header[column]) for column in numeric)
        raise ConfigError(
            f"The score of {sheet.path} is ambiguous: it may be any of {choices[:500]}. {advice}"
        )
    raise ConfigError(f"{sheet.lacks('score')} {advice}")


def lab_column(sheet: Sheet, models: list[str]) -> int | None:
    """An organisation counts as the lab only if it is the lab of every model whose family is known."""
    if (column := sheet.find(LAB)) is not None:
        return column
    advice = (
        f'Pass --lab-column "{sheet.path.name}=COLUMN", or "{sheet.path.name}={NO_COLUMN}" to go by names.'
    )
    doubtful = []
    for column, heading in enumerate(sheet.header):
        key = heading_key(heading)
        if sorted(key) == sorted("lab") or get_close_matches(key, LAB + PERHAPS_LAB, 1, 0.85):
            cells = sheet.texts(column)
            known = {
                (lab, cell) for lab, cell in zip(map(lab_of, models), cells, strict=True) if lab and cell
            }
            if known and all(lab == lab_named(cell) for lab, cell in known):
                return column
            doubtful += [heading] if any(cells) else []
    if doubtful:
        raise ConfigError(
            f"The column {doubtful[0]!r} of {sheet.path} is ambiguous: it may name a model's 'lab', "
            f"or who submitted or served it. {advice}"
        )
    return None


def _has(sheet: Sheet, names: tuple[str, ...]) -> bool:
    return not set(map(heading_key, names)).isdisjoint(map(heading_key, sheet.header))


def _may_be_score(heading: str) -> bool:
    words = heading.replace("_", " ")
    is_other = _SPREAD_WORD.search(words) or (_OTHER_WORD.search(words) and not _SCORE_WORD.search(words))
    return bool(words) and not is_other


def _looks_like_scores(sheet: Sheet, column: int) -> bool:
    heading = sheet.header[column].casefold()
    return bool(re.search(r"%|overall|total|average|mean", heading)) or "%" in "".join(sheet.texts(column))
