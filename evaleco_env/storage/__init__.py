"""Stored work: output folders, and the identity of the job that fills one."""

from evaleco_env.storage.checkpoints import checkpoints_at
from evaleco_env.storage.folders import Earlier, FileKind, Kind, Output, output_file, read_earlier
from evaleco_env.storage.identity import PROMPT_FILES, Digests, digests_of, require_unchanged
from evaleco_env.storage.spreadsheets import read_sheet
from evaleco_env.storage.tables import Markdown, csv_text, markdown_table

__all__ = [
    "PROMPT_FILES",
    "Digests",
    "Earlier",
    "FileKind",
    "Kind",
    "Markdown",
    "Output",
    "checkpoints_at",
    "csv_text",
    "digests_of",
    "markdown_table",
    "output_file",
    "read_earlier",
    "read_sheet",
    "require_unchanged",
]
