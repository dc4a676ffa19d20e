"""Where the commands save their results. It is settled first, so that a bad path costs no time."""

import os
from pathlib import Path

from evaleco_env import ConfigError
from evaleco_env.text_files import require_empty, require_folder


def claim_file(path: Path) -> Path:
    if os.path.lexists(path):
        raise ConfigError(f"{path} exists; choose a new name, so that nothing is overwritten.")
    _make_writable_folder(path.parent)
    return path


def claim_folder(path: Path) -> Path:
    require_empty(path)
    _make_writable_folder(path)
    return path


def _make_writable_folder(path: Path) -> None:
    require_folder(path)
    path.mkdir(parents=True, exist_ok=True)
    if not os.access(path, os.W_OK):
        raise ConfigError(f"Cannot write in {path}.")
