"""A table for people, the same on the terminal and in a report."""

from typing import NamedTuple


class TextTable(NamedTuple):
    caption: str
    header: list[str]
    rows: list[list[str]]
