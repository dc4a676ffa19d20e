"""Writing over a run. A finished one stays whole in a hidden folder until its successor is finished too."""

import os
import shutil
from pathlib import Path

from evaleco_env.experiments.llm.calling import RECORD
from evaleco_env.experiments.runs import files
from evaleco_env.text_files import writing

SPARE = ".replaced"
_DRAFT = ".replaced.draft"  # what the spare is called while it is made or removed


def keep_spare(folder: Path) -> None:
    """An unfinished run gets none, so a spare from before its start stays."""
    if not files.holds_finished(folder):
        return
    drop_spare(folder)
    draft = folder / _DRAFT
    draft.mkdir()
    for name in (*files.RUN_FILES, RECORD):
        if (folder / name).is_file():
            _link_or_copy(folder / name, draft / name)
    draft.rename(folder / SPARE)


def drop_spare(folder: Path) -> None:
    shutil.rmtree(folder / _DRAFT, ignore_errors=True)
    if (folder / SPARE).is_dir():
        shutil.rmtree((folder / SPARE).rename(folder / _DRAFT))


def clear(folder: Path, is_resumed: bool) -> None:
    """Without its rounds no run reads as finished, and by its metadata it is still known to be a run."""
    headers = (files.CONFIG, files.METADATA)
    results = [name for name in files.RUN_FILES if name not in (files.ROUNDS, *headers)]
    for name in (files.ROUNDS, *results, *(() if is_resumed else headers)):
        (folder / name).unlink(missing_ok=True)


def _link_or_copy(source: Path, target: Path) -> None:
    """A link takes no room, and is safe because no file of a finished run is ever changed in place."""
    try:
        os.link(source.resolve(), target)
    except OSError:
        with writing(target):
            shutil.copy2(source, target)
