"""Reading a text file however the user's editor or spreadsheet saved it."""

import codecs
from pathlib import Path

from evaleco_env.errors import ConfigError


def read_text(path: Path, most_bytes: int) -> str:
    """UTF-8 or UTF-16, with or without a byte-order mark, or failing that Windows-1252."""
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > most_bytes:
        raise ConfigError(f"{path} is larger than the limit of {most_bytes / 2**20:g} MB.")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in content[:2]:
        encodings = ["utf-16-be" if content[0] == 0 else "utf-16-le"]
    else:
        encodings = ["utf-8-sig", "cp1252"]
    for encoding in encodings:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text
    raise ConfigError(f"{path} is not a text file; save it as UTF-8.")
