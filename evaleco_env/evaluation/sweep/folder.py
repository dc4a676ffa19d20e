"""A sweep's folder. Whatever is in it got its name by a rename, so it is whole or it is absent.

Beside sweep.json and table.csv it may have llm_calls.jsonl, and run folders as runs/NNNN_LABEL/seed_S. Rows
are ordered by condition, values, policies and seed, each as they were given. Joining the batches into the
table needs room for a second copy of them.
"""

import csv
import io
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from math import isclose
from pathlib import Path

from evaleco_env.errors import ConfigError
from evaleco_env.evaluation.sweep.batches import Batch, Played, batches_of, recorded_rows, rows_of
from evaleco_env.evaluation.sweep.grid import Grid
from evaleco_env.evaluation.sweep.manifest import MANIFEST, TABLE, UNFINISHED, manifest_of, output_of
from evaleco_env.runs.llm import accounts
from evaleco_env.runs.llm.calling import RECORD
from evaleco_env.storage.identity import STATE
from evaleco_env.storage.tables import csv_text
from evaleco_env.text_files import writing

_OTHER_ARITHMETIC = 1e-6  # how far a figure may move on another processor


class SweepFolder:
    """Making one raises unless the folder is new, is empty, or holds this very sweep."""

    def __init__(self, path: Path, grid: Grid) -> None:
        self.path, self.table = path, path / TABLE
        self._grid, self._manifest = grid, manifest_of(grid)
        self._unfinished = path / UNFINISHED  # a part for each batch played, until the table replaces them
        self._output = output_of(path, grid, self._manifest)
        earlier = self._output.earlier
        self._is_version_1 = earlier is not None and "worlds" not in earlier.identity
        if earlier and (self._is_version_1 or any(STATE in parts for parts in grid.taken.values())):
            self._require_same_rows()

    def _require_same_rows(self) -> None:
        """No digest covers a file that a user's code opens, and version 1 missed settings too. Rows tell."""
        record, seen = self.path / RECORD, set()
        for batch, then in self._first_rows():
            if (lineup := tuple(batch.cell.policies.values())) in seen and not self._is_version_1:
                continue
            seen.add(lineup)
            if batch.cell.call_scope is None:
                now = rows_of(batch)
            elif self._is_version_1 and self.table.exists() and record.exists():
                now = recorded_rows(batch, record)
            else:
                continue
            # A policy that draws luck of its own never repeats itself, so its rows tell nothing.
            if not _agree(then, _parsed(batch, now)) and (batch.cell.call_scope or now == rows_of(batch)):
                raise ConfigError(
                    f"{self.path} holds a different sweep: its rows of {batch.cell} are not those that "
                    "these settings and policies give. Choose another folder, or repeat that job."
                )

    def _first_rows(self) -> Iterator[tuple[Batch, list[dict[str, str]]]]:
        firsts = (each for each in batches_of(self._grid, None) if each.seeds[0] == self._grid.seeds[0])
        if not self.table.exists():
            yield from (
                (each, _parsed(each, self._part(each).read_bytes())) for each in filter(self.has, firsts)
            )
            return
        with self.table.open(encoding="utf-8-sig", newline="") as file:
            table = csv.DictReader(file)
            for batch in firsts:
                rows = islice(table, len(self._grid.seeds))
                yield batch, [row for place, row in enumerate(rows) if place < len(batch.seeds)]

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Make the folder this sweep's, and keep other processes out of it."""
        with self._output.claimed(), self._output.scratch() as self._draft:
            if self._is_version_1:  # language models' rows were not checked; their record plays them again
                for batch in batches_of(self._grid, None):
                    if batch.cell.call_scope is not None:
                        self._part(batch).unlink(missing_ok=True)
            if self._is_version_1 or not self._output.resumes:
                self._publish(self.path / MANIFEST, [json.dumps(self._manifest, indent=2).encode(), b"\n"])
            yield

    def has(self, batch: Batch) -> bool:
        """Whether the batch is stored. A part that was cut short since counts as missing."""
        part = self._part(batch)
        if not part.exists() or (batch.run_folder and not (self.path / batch.run_folder).exists()):
            return False
        return part.read_bytes().count(b"\r\n") == len(batch.seeds)

    def keep(self, batch: Batch, played: Played) -> None:
        run_folder = self.path / batch.run_folder
        if batch.run_folder and not run_folder.exists():
            for name, content in played.run_files.items():
                with writing(run_folder / name):
                    _write(self._draft / "run" / name, [content])
            run_folder.parent.mkdir(parents=True, exist_ok=True)
            (self._draft / "run").rename(run_folder)
        self._unfinished.mkdir(exist_ok=True)
        self._publish(self._part(batch), [played.rows])

    def finish(self, batches: Iterable[Batch]) -> None:
        """Join the parts into the table."""
        parts = (self._part(batch).read_bytes() for batch in batches)
        self._publish(self.table, chain([csv_text([self._manifest["columns"]]).encode()], parts))

    def tidy(self) -> None:
        """Once there is a table. A sweep that was killed at its very end may have left a draft too."""
        if self._unfinished.exists() or any(self.path.glob(".sweep.*")):
            with self._output.claimed(), self._output.scratch():
                for part in self._unfinished.glob("*.part"):
                    part.unlink()
                with suppress(OSError):
                    self._unfinished.rmdir()

    def _part(self, batch: Batch) -> Path:
        return self._unfinished / f"{batch.first_row:08d}+{len(batch.seeds)}.part"

    def _publish(self, path: Path, chunks: Iterable[bytes]) -> None:
        with writing(path):
            _write(self._draft / "file", chunks)
        (self._draft / "file").replace(path)


def _parsed(batch: Batch, rows: bytes) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(rows.decode(), newline=""), batch.columns))


def _agree(stored: list[dict[str, str]], played: list[dict[str, str]]) -> bool:
    """In every figure that both have."""
    for then, now in zip(stored, played, strict=False):
        for column in (then.keys() & now.keys()).difference(accounts.COLUMNS):
            with suppress(ValueError):
                if not isclose(
                    *(float(row[column] or "inf") for row in (then, now)), abs_tol=_OTHER_ARITHMETIC
                ):
                    return False
    return len(stored) == len(played)


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())
