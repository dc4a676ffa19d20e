"""A table for people, the same on the terminal and in a report."""

from typing import NamedTuple


class TextTable(NamedTuple):
    caption: str
    header: list[str]
    rows: list[list[str]]

    def __str__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join(
            [self.caption, *("   ".join(map(str.ljust, line, widths)).rstrip() for line in lines)]
        )
