"""Reading users' text files, and writing ours so that nothing is lost or misread."""

import os
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from evaleco_env.errors import ConfigError


def read_text(path: Path, most_bytes: int) -> str:
    """UTF-8, with or without a byte-order mark."""
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except (FileNotFoundError, IsADirectoryError):
        raise ConfigError(f"There is no file at {path}.") from None
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > most_bytes:
        raise ConfigError(f"{path} is larger than the limit of {most_bytes / 1e6:.0f} MB.")
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := content.decode("utf-8-sig")):
            return text
    raise ConfigError(f'{path} is not text in UTF-8. Save it as UTF-8; a spreadsheet calls that "CSV UTF-8".')


def without_repeats(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    """For JSON and YAML parsers, which would silently keep the last of two equal keys."""
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if not isinstance(key, str):
            raise ValueError("a key must be plain text.")
        if key in mapping:
            raise ValueError(f"the key {key!r} appears twice.")
        mapping[key] = value
    return mapping


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """A failed write does not say which file it was for. This adds that to its error."""
    try:
        yield
    except OSError as error:
        if error.errno is not None and error.filename is None:
            error.filename = str(path)
        raise


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft's path. The draft takes the file's place only if the block ends well."""
    draft = path.with_name(f".{path.stem}.draft{path.suffix}")
    draft.unlink(missing_ok=True)
    try:
        with writing(path):
            yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """The file is replaced whole or not at all."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


@contextmanager
def locked(folder: Path, activity: str, name: str = "evaleco") -> Iterator[None]:
    """Keeps out whoever asks for the same `name` in the folder. A holder that dies lets go."""
    from filelock import FileLock, Timeout  # slow to import, and no environment needs it

    path = folder / f".{name}.lock"
    try:
        held = FileLock(path).acquire(blocking=False)
    except Timeout:
        raise ConfigError(f"Another process is {activity} in {folder}.") from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # on Windows the library removes it
                path.unlink()


def require_folder(path: Path) -> Path:
    """The nearest folder that exists. It raises if a file stands where this one, or one above, would be."""
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise ConfigError(f"{nearest} is a file, not a folder.")
    return nearest


def require_empty(folder: Path, advice: str = "Choose another folder.", *, but: Container[str] = ()) -> None:
    """Raise unless the folder is new or empty. Hidden files, such as a kill's drafts, do not count."""
    require_folder(folder)
    if folder.exists() and any(each.name[0] != "." and each.name not in but for each in folder.iterdir()):
        raise ConfigError(f"{folder} is not empty. {advice}")


def unused(path: Path) -> Path:
    """`path`, or the first of `path_2`, `path_3`, ... that does not exist."""
    candidates = (path if n == 1 else path.with_stem(f"{path.stem}_{n}") for n in count(1))
    return next(each for each in candidates if not os.path.lexists(each))
