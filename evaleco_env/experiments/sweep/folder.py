"""A sweep's folder. Whatever is in it got its name by a rename, so it is whole or it is absent."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from evaleco_env.experiments.sweep.batches import Batch, Played
from evaleco_env.experiments.sweep.manifest import Manifest, require_same_sweep
from evaleco_env.experiments.sweep.table import header
from evaleco_env.text_files import locked, require_empty, writing


class SweepFolder:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path, self._manifest = path, manifest
        self.table = path / "table.csv"
        self._manifest_file = path / "sweep.json"
        self._unfinished = path / "unfinished"  # a part for each batch played, until the table replaces them
        self._draft = path / ".sweep-draft"  # where things are written before they get their name

    def require_ours(self) -> None:
        """Raise unless the folder is new, is empty, or holds this very sweep."""
        if self._manifest_file.is_file():
            require_same_sweep(self._manifest_file, self._manifest, self.table.exists())
        else:
            require_empty(self.path, "It holds no sweep; choose another folder.")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Make the folder this sweep's, and keep other processes out of it."""
        self.path.mkdir(parents=True, exist_ok=True)
        with locked(self.path, "running a sweep"):
            self.require_ours()
            shutil.rmtree(self._draft, ignore_errors=True)
            self._draft.mkdir()
            try:
                if not self._manifest_file.exists():
                    self._publish(self._manifest_file, [json.dumps(self._manifest, indent=2).encode(), b"\n"])
                yield
            finally:
                shutil.rmtree(self._draft, ignore_errors=True)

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
        if not self.table.exists():
            parts = (self._part(batch).read_bytes() for batch in batches)
            self._publish(self.table, chain([header(self._manifest["columns"])], parts))
        for spent in (self._unfinished, self._draft):
            shutil.rmtree(spent, ignore_errors=True)

    def _part(self, batch: Batch) -> Path:
        return self._unfinished / f"{batch.first_row:08d}+{len(batch.seeds)}.part"

    def _publish(self, path: Path, chunks: Iterable[bytes]) -> None:
        with writing(path):
            _write(self._draft / "file", chunks)
        (self._draft / "file").replace(path)


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())
