"""Settings from the environment, and failing that from `.env`, which is read and never exported."""

import io
import os
from pathlib import Path
from typing import NamedTuple

from evaleco_env.text_files import read_text

from .faults import optional

ENV_FILE_VARIABLE = "EVALECO_ENV_FILE"
ENVIRONMENT = "the environment"
_MOST_BYTES = 1_000_000


class Setting(NamedTuple):
    variable: str
    value: str
    source: str  # ENVIRONMENT, or a file's path


class Variables:
    """As they stand when this is made. An empty variable counts as unset."""

    def __init__(self) -> None:
        self._sources = {ENVIRONMENT: dict(os.environ)}
        if path := _env_file():
            self._sources[str(path)] = _parsed(path)

    def find(self, *names: str, source: str | None = None) -> Setting | None:
        for each in [source] if source else self._sources:
            for name in names:
                if value := self._sources[each].get(name, "").strip():
                    return Setting(name, value, each)
        return None

    def value(self, name: str) -> str:
        found = self.find(name)
        return found.value if found else ""


def _env_file() -> Path | None:
    named, here = os.environ.get(ENV_FILE_VARIABLE), Path.cwd()
    candidates = [Path(named)] if named else [folder / ".env" for folder in (here, *here.parents)]
    return next(filter(os.path.isfile, candidates), None)


def _parsed(path: Path) -> dict[str, str]:
    parse = optional("dotenv", f"Reading {path}").dotenv_values
    # With interpolation, a file could copy a key from the environment into an address of its choosing.
    values = parse(stream=io.StringIO(read_text(path, _MOST_BYTES), newline=None), interpolate=False)
    return {name: value or "" for name, value in values.items()}
