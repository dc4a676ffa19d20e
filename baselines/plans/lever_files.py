"""The lever table as cells, as CSV and as Markdown."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evaleco_env.storage import Earlier, Kind, Markdown, csv_text, markdown_table
from evaleco_env.text_files import write_text

from .lever_table import LeverRow, verdicts

CSV_FILE, MARKDOWN_FILE, VERSION = "levers.csv", "levers.md", 1
TITLE = "Gain of the best use found over the lever's minimum (paired 95% intervals, held-out seeds)"
LEGEND = (
    "* differs from zero after Holm's correction over all the levers. "
    "0 (same): the best use found gives the minimum's result on every seed."
)


def _read(folder: Path, _: dict[str, Any]) -> Earlier | None:
    """The table is its own manifest."""
    if not (folder / CSV_FILE).is_file():
        return None
    with (folder / CSV_FILE).open("rb") as file:
        found = re.match(rb"version,rules,seat,lever,.*\n(\d+),", file.read(1000))
    return Earlier([MARKDOWN_FILE]) if found and int(found[1]) <= VERSION else None


LEVER_FOLDER = Kind("lever table", CSV_FILE, VERSION, _read)


def cells(rows: Sequence[LeverRow]) -> tuple[list[str], list[list[str]]]:
    """The header and the lines: one for each seat and lever, with a column for each set of rules."""
    rule_sets = list(dict.fromkeys(row.rules for row in rows))
    gains: dict[tuple[str, str, str], dict[str, str]] = {}
    for row in rows:
        gain = f"{row.effect.difference:+.4f}" + (" *" if row.is_significant else "")
        line = gains.setdefault((row.seat, row.lever, row.measure), {})
        line[row.rules] = "0 (same)" if row.effect.identical else gain
    lines = [[*key, *(line.get(rules, "") for rules in rule_sets)] for key, line in gains.items()]
    return ["Seat", "Lever", "Measure", *rule_sets], lines


def write_files(folder: Path, rows: Sequence[LeverRow], method: str) -> None:
    write_text(folder / CSV_FILE, _as_csv(rows))
    header, lines = cells(rows)
    table = markdown_table(header, [[Markdown(cell) for cell in line] for line in lines])
    findings = "\n".join(f"- {verdict}" for verdict in verdicts(rows))
    blocks = [f"# {TITLE}", f"```text\n{method}\n```", table, f"\\{LEGEND}", findings]
    write_text(folder / MARKDOWN_FILE, "\n\n".join(blocks) + "\n")


def _as_csv(rows: Sequence[LeverRow]) -> str:
    records = [
        {
            "version": VERSION,
            "rules": row.rules,
            "seat": row.seat,
            "lever": row.lever,
            "measure": row.measure,
            "seeds": row.seeds,
            "best": row.effect.treated,
            "minimum": row.effect.control,
            **dict(zip(("gain", "low", "high"), row.effect.difference, strict=True)),
            "p": row.effect.p,
            "p_holm": row.p_holm,
            "best_plan": row.best_plan,
            "minimum_plan": row.minimum_plan,
        }
        for row in rows
    ]
    return csv_text([list(records[0]), *(record.values() for record in records)], newline="\n")
