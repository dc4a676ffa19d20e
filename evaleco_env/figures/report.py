"""One self-contained HTML page of paragraphs, tables and pictures. All text is escaped."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from evaleco_env.figures.style import figure_bytes
from evaleco_env.text_files import write_text

REPORT_VERSION = 1
_NUMBER = re.compile(r"[-+−<$]?\.?\d|[-–]?$")  # a cell that starts with one, or stands for a missing one


@dataclass(frozen=True)
class Table:
    """Cells are shown as `str` gives them. Columns of numbers are set to the right."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    @property
    def numeric_columns(self) -> list[bool]:
        return [
            column > 0 and all(_NUMBER.match(str(row[column])) for row in self.rows)
            for column in range(len(self.header))
        ]


@dataclass(frozen=True)
class Picture:
    caption: str
    figure: Figure

    @cached_property
    def svg(self) -> bytes:
        return figure_bytes(self.figure, "svg")


Block = str | Table | Picture


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    intro: str | Sequence[str]  # one paragraph or several
    sections: Sequence[Section]


def render_report(report: Report) -> str:
    pages = Environment(
        loader=PackageLoader("evaleco_env.figures", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.tests["table"] = lambda block: isinstance(block, Table)
    pages.filters["base64"] = lambda content: base64.b64encode(content).decode("ascii")
    return pages.get_template("report.html.j2").render(report=report, version=REPORT_VERSION)


def write_report(report: Report, path: str | Path) -> None:
    """Write the page to `path`, making its folder. A file that is there is replaced whole or not at all."""
    page, target = render_report(report), Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    write_text(target, page)
